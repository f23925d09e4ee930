"""Edits and retractions. The ledger keeps a post as it was sent, and readers get it as revised."""

from dataclasses import replace
from typing import ClassVar

from pbp.game.grammar import split_free_text
from pbp.game.ledger import Entry, Note, Post
from pbp.game.state import Record

LEFT_OUT = "…"
_ONLY_WORDS = ("speech", "notebook")


class Revision(Record):
    """What has become of the post whose number is the key."""

    kind: ClassVar[str] = "revision"

    prose: str | None = None
    retracted: bool = False

    def noted_on(self, post: Post) -> Post:
        """The post in its first words, marked with what became of them."""
        return replace(post, edited=self.prose or "", retracted=self.retracted)

    def applied_to(self, post: Post) -> Post:
        if self.retracted:
            entries = (entry for entry in map(_without_story, post.entries) if entry.notes)
            return replace(post, parts=tuple(entries), has_pictures=False, retracted=True)
        if self.prose is None:
            return post
        entries_below: tuple[str | Entry, ...] = ("\n\n", *post.entries) if post.entries else ()
        return replace(post, parts=(self.prose, *entries_below), edited=self.prose)


def _without_story(entry: Entry) -> Entry:
    """What the command rolled and changed stands, but not the words that came with it."""
    words = " ".join(split_free_text(entry.command or "")[1].split())

    def bare(note: Note) -> Note:
        rolls = tuple(
            roll.but(label=None) if roll.label and roll.label in (entry.command or "") else roll
            for roll in note.rolls
        )
        text = note.text.replace(words, LEFT_OUT) if words else note.text
        return note.model_copy(update={"text": text, "rolls": rolls})

    kept = [] if entry.refused else [bare(n) for n in entry.notes if n.category not in _ONLY_WORDS]
    return entry.model_copy(update={"notes": kept, "command": entry.command and entry.verb})
