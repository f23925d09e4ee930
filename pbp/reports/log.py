"""Searching the ledger, as one reader may see it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any

from pbp.campaign.campaign import Transaction
from pbp.commands.undo import undone
from pbp.game.audience import EVERYONE, OUTSIDER
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.game.names import choose, find, fold
from pbp.store import views

KINDS: dict[str, Callable[[Entry], bool]] = {
    "story": lambda entry: entry.is_story,
    "roll": lambda entry: bool(entry.rolls),
    "award": lambda entry: entry.is_award,
    "ruling": lambda entry: bool(entry.undoes or entry.rerules),
    "secret": lambda entry: not entry.aside and any(n.audience != EVERYONE for n in entry.notes),
    "refused": lambda entry: entry.refused,
}
"""Any command's name is a kind too."""


@dataclass(frozen=True)
class Query:
    character: str | None = None
    kind: str | None = None
    scene: str | None = None
    since: date | None = None
    until: date | None = None
    search: str | None = None


@dataclass(frozen=True)
class StandingScene:
    number: int
    """Counting from 1."""
    title: str
    opened_by: int
    posts: range


def search(tx: Transaction, reader: Member, query: Query, *, newest_first: bool) -> Iterator[Post]:
    """The matching posts, each with only its matching entries."""
    table, zone = tx.table(reader), tx.settings.zone
    sheet = table.character(query.character) if query.character else None
    kind = choose("kind", query.kind, [*KINDS, *table.ruleset.vocabulary]) if query.kind else None
    verb = table.ruleset.vocabulary[kind].name if kind and kind not in KINDS else None
    words = [fold(word) for word in (query.search or "").split()]
    stretches = _posts_of_scene(tx, query.scene) if query.scene else ()
    span = views.Span(
        verb=verb,
        holding=" ".join(words).split(),
        after=stretches[0].start - 1 if stretches else 0,
        through=stretches[-1][-1] if stretches else None,
        since=datetime.combine(query.since, time(), zone) if query.since else None,
        until=datetime.combine(query.until, time(), zone) + timedelta(1) if query.until else None,
    )

    def mentions(*texts: str | None) -> bool:
        folded = fold(" ".join(filter(None, texts))) if words else ""
        return all(word in folded for word in words)

    for post in views.posts(tx.session, reader.key, span, newest_first=newest_first):
        if stretches and not any(post.id in stretch for stretch in stretches):
            continue
        theirs = not sheet or post.speaker == sheet.name
        in_prose = bool(post.prose) and mentions(post.prose)
        entries = [
            entry
            for entry in post.entries
            if (not sheet or entry.character == sheet.key or (theirs and not entry.character))
            and (not kind or (entry.verb == verb if verb else KINDS[kind](entry)))
            and (in_prose or mentions(entry.command, *_words_of(entry)))
        ]
        if entries or (in_prose and theirs and kind in (None, "story")):
            yield post.only(entries)


def _words_of(entry: Entry) -> list[str | None]:
    return [*(note.text for note in entry.notes), *(roll.label for roll in entry.rolls)]


def scenes(tx: Transaction) -> list[StandingScene]:
    """The posts of one that was undone belong to the one before. A post opens at most one."""
    taken_back = undone(tx.state)
    openings = {
        post.id: entry
        for post in views.posts(tx.session, OUTSIDER, views.Span(verb="scene"))
        for entry in post.entries
        if entry.verb == "scene" and entry.id not in taken_back
    }
    bounds = pairwise([*openings, tx.ledger.last_post + 1])
    return [
        StandingScene(number, openings[first].notes[0].text, openings[first].id, range(first, end))
        for number, (first, end) in enumerate(bounds, start=1)
    ]


def _posts_of_scene(tx: Transaction, typed: str) -> tuple[range, ...]:
    standing = scenes(tx)
    partly = [scene for scene in standing if fold(typed) in fold(scene.title)]
    if partly and not typed.isdigit():
        return tuple(scene.posts for scene in partly)
    numbered = [(str(scene.number), scene) for scene in standing]
    titled = [(scene.title, scene) for scene in standing]
    return ((dict(numbered).get(typed) or find("scene", typed, titled + numbered)).posts,)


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
                    "total": roll.total,
                    "target": roll.target,
                    "success": roll.success,
                }
                for roll in entry.rolls
            ],
        }
        for entry in post.entries
    ]
