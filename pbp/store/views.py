"""The one reader of the game's history. It returns only what `seen_by` lets through."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Session, col, select

from pbp.game.audience import OUTSIDER
from pbp.game.ledger import Change, Draw, Entry, Post
from pbp.game.names import plainly
from pbp.game.sheet import Sheet
from pbp.store.tables import EntryRow, Picture, PostRow, RecordRow

PAGE = 200

_ENTRIES = select(EntryRow.id, EntryRow.entry).where(col(EntryRow.post).in_(bindparam("posts")))
_PICTURED = select(Picture.post).where(col(Picture.post).in_(bindparam("posts")))

_Parts = list[str | int]
"""A stored post's prose, with its entries' numbers in their places."""


@dataclass(frozen=True)
class Span:
    """Which posts to read. Each field that is set narrows it."""

    after: int = 0
    numbers: tuple[int, ...] | None = None
    through: int | None = None
    since: datetime | None = None
    until: datetime | None = None
    verb: str | None = None
    entry: int | None = None
    holding: Sequence[str] = ()
    """Folded words. A post is passed over unparsed if it surely lacks one of them."""

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        yield col(PostRow.id) > self.after
        if self.through is not None:
            yield col(PostRow.id) <= self.through
        if self.numbers is not None:
            yield col(PostRow.id).in_(self.numbers)
        if self.since:
            yield col(PostRow.at) >= self.since
        if self.until:
            yield col(PostRow.at) < self.until
        of_entry = {"verb": self.verb, "id": self.entry}
        if wanted := {name: value for name, value in of_entry.items() if value}:
            yield col(PostRow.id).in_(select(EntryRow.post).filter_by(**wanted))


@dataclass(frozen=True)
class SheetChange:
    """A change to a sheet, with the entry and the post that made it."""

    post: int
    at: datetime
    entry: int
    change: Change


def posts(
    session: Session, reader: str, span: Span | None = None, *, newest_first: bool = False
) -> Iterator[Post]:
    """The posts in which this reader may see anything, if only a picture."""
    db = session.connection()
    order = col(PostRow.id).desc() if newest_first else col(PostRow.id)
    span = span or Span()
    query = select(PostRow).where(*span.conditions()).order_by(order)
    for page in db.execute(query).partitions(PAGE):
        numbers = {"posts": [row.id for row in page]}
        stored = dict(db.execute(_ENTRIES, numbers).all())
        pictured = set(db.scalars(_PICTURED, numbers))
        for row in page:
            parts = json.loads(row.parts)
            if span.holding and not _may_hold(span.holding, parts, stored):
                continue
            post = _post(row, parts, stored).seen_by(reader)
            if post.entries or post.prose or post.id in pictured:
                yield post


def pictures(session: Session, post: int) -> list[Picture]:
    """Only pictures that everyone may see are stored."""
    return list(session.exec(select(Picture).where(Picture.post == post)))


def posts_with_pictures(session: Session) -> set[int]:
    return set(session.exec(select(Picture.post)))


def sheet_changes(session: Session, after: int = 0) -> list[SheetChange]:
    """What became of the players' sheets after that post. Every player can read those.

    Nothing is told of an NPC, nor of the time when a character was one.
    """
    sheets = select(RecordRow.key, RecordRow.fields).where(RecordRow.kind == Sheet.kind)
    told: dict[str, list[SheetChange]] = {
        key: [] for key, fields in session.exec(sheets) if not json.loads(fields)["npc"]
    }
    for post, at, entry in _whole_entries(session, f'"kind":"{Sheet.kind}"', after):
        changes = [c for c in entry.changes if c.kind == Sheet.kind and c.key in told]
        for change in changes:
            told[change.key].append(SheetChange(post, at, entry.id, change))
        for change in filter(_ends_time_as_npc, changes):
            told[change.key].clear()
    return sorted((each for found in told.values() for each in found), key=lambda each: each.entry)


def open_draws(session: Session) -> Iterator[tuple[str, Draw]]:
    """The dice drawn in front of everyone, each time with the member who drew them."""
    for _, _, entry in _whole_entries(session, '"draws":'):
        if entry.draws and entry.seen_by(OUTSIDER):
            yield from ((entry.author, draw) for draw in entry.draws if not draw.secret)


def _ends_time_as_npc(change: Change) -> bool:
    before = change.before
    if change.path:
        return change.path == ("npc",) and bool(before)
    return isinstance(before, dict) and bool(before["npc"])


def _whole_entries(
    session: Session, holding: str, after: int = 0
) -> Iterator[tuple[int, datetime, Entry]]:
    """Parsing is the cost, so those whose JSON lacks `holding` are not fetched."""
    query = (
        select(PostRow.id, PostRow.at, EntryRow.entry)
        .join(EntryRow, col(EntryRow.post) == PostRow.id)
        .where(EntryRow.post > after, col(EntryRow.entry).contains(holding))
        .order_by(col(EntryRow.post), col(EntryRow.id))
    )
    for post, at, text in session.connection().execute(query):
        yield post, at, Entry.model_validate_json(text)


def _may_hold(words: Sequence[str], parts: _Parts, stored: dict[int, str]) -> bool:
    prose = "".join([part for part in parts if isinstance(part, str)])
    entries = (stored[part] for part in parts if isinstance(part, int))
    text = " ".join(map(plainly, [prose, *entries]))
    return all(word in text for word in words)


def _post(row: Any, parts: _Parts, stored: dict[int, str]) -> Post:
    read = (p if isinstance(p, str) else Entry.model_validate_json(stored[p]) for p in parts)
    return Post(
        row.id, row.author, row.speaker, row.at, row.scene, row.source, row.message_id, (*read,)
    )
