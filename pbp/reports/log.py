"""Searching the ledger, as one reader may see it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from sys import maxsize
from typing import Any

from pbp.campaign.campaign import Transaction
from pbp.commands.scenes import NumberedScene, all_scenes, scene_of
from pbp.game.audience import EVERYONE, may_see
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.game.names import choose, find, fold
from pbp.store import views
from pbp.store.search_index import is_lookup, mentions, search_words, texts_of

KINDS: dict[str, Callable[[Entry], bool]] = {
    "story": lambda entry: entry.is_story,
    "roll": lambda entry: bool(entry.rolls),
    "award": lambda entry: entry.is_award,
    "ruling": lambda entry: bool(entry.undoes or entry.rerules),
    "secret": lambda entry: not entry.aside and any(n.audience != EVERYONE for n in entry.notes),
    "refused": lambda entry: entry.refused,
}
"""The kinds of entry that the log can be filtered by. Any command's name will do too."""


@dataclass(frozen=True)
class Query:
    character: str | None = None
    kind: str | None = None
    scene: str | None = None
    since: date | None = None
    until: date | None = None
    search: str | None = None


def search(tx: Transaction, reader: Member, query: Query, *, newest_first: bool) -> Iterator[Post]:
    """The matching posts, each with only its matching entries."""
    table, zone = tx.table(reader), tx.settings.zone
    sheet = table.character(query.character) if query.character else None
    kind = choose("kind", query.kind, [*KINDS, *table.ruleset.vocabulary]) if query.kind else None
    verb = table.ruleset.vocabulary[kind].name if kind and kind not in KINDS else None
    words = search_words(query.search or "")
    scenes = all_scenes(table) if query.scene else []
    wanted = _scenes_meant(scenes, reader, query.scene) if query.scene else []
    span = views.Span(
        verb=verb,
        holding=words,
        scenes=_played_during(scenes, wanted),
        since=datetime.combine(query.since, time(), zone) if query.since else None,
        until=datetime.combine(query.until, time(), zone) + timedelta(1) if query.until else None,
    )

    for post in views.posts(tx.session, reader, span, newest_first=newest_first, first_words=True):
        if wanted and scene_of(scenes, post.thread, post.scene) not in wanted:
            continue
        theirs = not sheet or post.character == sheet.key
        in_prose = bool(post.prose) and mentions(words, post.prose, post.edited)
        entries = [
            entry
            for entry in post.entries
            if (not sheet or entry.character == sheet.key or (theirs and not entry.character))
            and (not kind or (entry.verb == verb if verb else KINDS[kind](entry)))
            and (in_prose or mentions(words, *texts_of(entry)))
        ]
        if entries or (in_prose and theirs and kind in (None, "story")):
            yield _without_lookups(post.only(entries))


def _played_during(
    scenes: list[NumberedScene], wanted: list[NumberedScene]
) -> tuple[int, int] | None:
    """Return the range of scene numbers to read, or None if a private scene rules that out.

    A private scene can outlast any number of the table's.
    """
    if not wanted or any(scene.split for scene in wanted):
        return None
    later = (each.opened_by for each in scenes[wanted[-1].number :] if not each.split)
    return wanted[0].opened_by, next(later, maxsize)


def _without_lookups(post: Post) -> Post:
    """Drop the answers to look-ups, since they may quote words that were later retracted."""
    parts = (p.with_notes([]) if isinstance(p, Entry) and is_lookup(p) else p for p in post.parts)
    return replace(post, parts=tuple(parts))


def _scenes_meant(scenes: list[NumberedScene], reader: Member, typed: str) -> list[NumberedScene]:
    known = [s for s in scenes if not s.split or may_see(reader, s.split.thread.audience)]
    partly = [scene for scene in known if fold(typed) in fold(scene.title)]
    if partly and not typed.isdigit():
        return partly
    numbered = [(str(scene.number), scene) for scene in known]
    titled = [(scene.title, scene) for scene in known]
    return [dict(numbered).get(typed) or find("scene", typed, titled + numbered)]


def as_json(tx: Transaction, post: Post, taken_back: dict[int, int]) -> list[dict[str, Any]]:
    members = tx.state.read_all(Member)
    return [
        {
            "id": entry.id,
            "post": post.id,
            "at": post.at.isoformat(),
            "author": members[entry.author].name if entry.author in members else post.speaker,
            "who": entry.who,
            "message_id": post.message_id,
            "command": entry.command,
            "refused": entry.refused,
            "undone_by": taken_back.get(entry.id),
            "notes": [note.text for note in entry.notes if note.text],
            "rolls": [
                {
                    "label": roll.label,
                    "notation": roll.notation,
                    "faces": roll.faces,
                    "modifiers": [{"value": m.value, "source": m.source} for m in roll.modifiers],
                    "total": roll.total if roll.rank is None else None,
                    "target": roll.target,
                    "success": roll.success,
                }
                for roll in entry.rolls
            ],
        }
        for entry in post.entries
    ]
