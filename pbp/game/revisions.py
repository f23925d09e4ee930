"""Edits and retractions. The ledger keeps a post as it was sent, and readers get it as revised."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import ClassVar

from pbp.game.grammar import split_free_text
from pbp.game.ledger import Entry, Note, Post
from pbp.game.state import Record, State

LEFT_OUT = "…"
_ONLY_WORDS = ("speech", "notebook")
_ENOUGH_TO_KNOW = 20
"""A text that has this many of the retracted words' first characters is taken to quote them."""


class Revision(Record):
    """The edit or retraction of a post, keyed by the post's number."""

    kind: ClassVar[str] = "revision"

    prose: str | None = None
    retracted: bool = False
    words: dict[str, str] = {}
    """For a retracted post, the free text of each command, keyed by its entry's number."""

    def retract(self, post: Post) -> None:
        self.retracted = True
        self.words = {str(e.id): words for e in post.entries if (words := _words_of(e))}

    def noted_on(self, post: Post) -> Post:
        """Return the post as it was first sent, marked as edited or retracted."""
        return replace(post, edited=self.prose or "", retracted=self.retracted)

    def applied_to(self, post: Post) -> Post:
        if self.retracted:
            entries = (entry for entry in map(_without_story, post.entries) if entry.notes)
            return replace(post, parts=tuple(entries), has_pictures=False, retracted=True)
        if self.prose is None:
            return post
        entries_below: tuple[str | Entry, ...] = ("\n\n", *post.entries) if post.entries else ()
        return replace(post, parts=(self.prose, *entries_below), edited=self.prose)


def retracted_words(revisions: Iterable[Revision]) -> dict[str, str]:
    return {entry: words for revision in revisions for entry, words in revision.words.items()}


def less_retracted(state: State, entry: str, text: str) -> str:
    """Remove an entry's retracted words from text that it left behind, such as a call's summary."""
    return _less(text, retracted_words(state.read_all(Revision).values()).get(entry, ""))


def quoting_none_of(retracted: Mapping[str, str], post: Post) -> Post:
    """Remove retracted words from a post's undos, rulings and approvals, which may quote them."""

    def unquoted(entry: Entry) -> Entry:
        about = {str(entry.undoes), str(entry.rerules), *(change.key for change in entry.changes)}
        for words in (retracted[key] for key in sorted(about & retracted.keys())):
            entry = entry.with_notes([_bare(note, words) for note in entry.notes])
        return entry

    return replace(post, parts=tuple(p if isinstance(p, str) else unquoted(p) for p in post.parts))


def bare_label(label: str | None, words: str) -> str | None:
    """Remove the author's words from a roll's label: “Hunt (for the traitor)” becomes “Hunt”."""
    if not label or label == words:
        return None
    return _less(label, words).removesuffix(f" ({LEFT_OUT})")


def _words_of(entry: Entry) -> str:
    if entry.notes and all(note.category in _ONLY_WORDS for note in entry.notes):
        return entry.notes[0].text.partition("\n")[0].rstrip(".")  # as an undo would quote it
    command = " ".join((entry.command or "").split())
    labels = (roll.label for roll in entry.rolls if roll.label and roll.label in command)
    return split_free_text(command)[1].strip() or next(labels, "")


def _less(text: str, words: str) -> str:
    start = re.escape(words[:_ENOUGH_TO_KNOW]) + r"(?!\w)" * (len(words) <= _ENOUGH_TO_KNOW)
    if not (found := words and re.search(rf"(?<!\w){start}", text)):
        return text
    rest = text[found.start() :]
    differing = (at for at, letter in enumerate(words) if rest[at : at + 1] != letter)
    return text[: found.start()] + LEFT_OUT + _less(rest[next(differing, len(words)) :], words)


def _bare(note: Note, words: str) -> Note:
    rolls = tuple(roll.but(label=bare_label(roll.label, words)) for roll in note.rolls)
    return note.model_copy(update={"text": _less(note.text, words), "rolls": rolls})


def _without_story(entry: Entry) -> Entry:
    """Remove the author's words from an entry, and keep what it rolled and changed."""
    notes = [] if entry.refused else [n for n in entry.notes if n.category not in _ONLY_WORDS]
    kept = [_bare(note, _words_of(entry)) for note in notes]
    return entry.model_copy(update={"notes": kept, "command": entry.command and entry.verb})
