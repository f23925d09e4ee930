"""Reading the game's history for a reader. Only what `seen_by` lets through is returned."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from heapq import merge
from itertools import groupby, islice
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, func
from sqlmodel import Session, col, select

from pbp.game.audience import Reader, may_see
from pbp.game.ledger import Change, Draw, Entry, Post
from pbp.game.names import plainly
from pbp.game.revisions import Revision, quoting_none_of, retracted_words
from pbp.game.scene import SplitScene
from pbp.game.sheet import Sheet
from pbp.game.state import Fields, Record
from pbp.game.viewpoints import Viewpoints
from pbp.store import search_index
from pbp.store.tables import EntryRow, Picture, PostRow, RecordRow

PAGE = 200
SEARCHED_AT_ONCE = 50

_ENTRIES = select(EntryRow.id, EntryRow.entry).where(col(EntryRow.post).in_(bindparam("posts")))
_PICTURED = select(Picture.post).where(col(Picture.post).in_(bindparam("posts")))
_RECORDS = select(RecordRow.key, RecordRow.fields).where(RecordRow.kind == bindparam("kind"))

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
    scenes: tuple[int, int] | None = None
    """Only posts made in a scene whose number is in this range, inclusive."""
    holding: Sequence[str] = ()
    """Only posts that the search index says may have all these words, from `search_words`."""

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        yield col(PostRow.id) > self.after
        if self.through is not None:
            yield col(PostRow.id) <= self.through
        if self.numbers is not None:
            yield col(PostRow.id).in_(self.numbers)
        if self.scenes:
            yield col(PostRow.scene).between(*self.scenes)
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
    session: Session,
    reader: Reader,
    span: Span | None = None,
    *,
    newest_first: bool = False,
    first_words: bool = False,
) -> Iterator[Post]:
    """The posts in which this reader may see anything, if only a picture.

    They are as edited or retracted, unless a QM asks for their `first_words`.
    """
    is_whole = first_words and reader.is_qm
    found = _as_they_stand(session.connection(), span or Span(), newest_first, is_whole)
    return (seen for post in found if (seen := _seen(session, post, reader)))


class SharedPosts:
    """Posts that are read once, to be shown to several readers."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._posts: dict[int, Viewpoints] = {}

    def read(self, numbers: Iterable[int]) -> None:
        if unread := tuple(set(numbers) - self._posts.keys()):
            found = _as_they_stand(self._session.connection(), Span(numbers=unread))
            self._posts |= {post.id: Viewpoints(post) for post in found}

    def viewpoint(self, reader: Reader, number: int) -> Reader:
        """Return `OUTSIDER` if that is shown the same of a post, or else the reader."""
        views = self._posts.get(number)
        # Pictures may have an audience of their own.
        return views.of(reader) if views and not views.post.has_pictures else reader

    def seen_by(self, reader: Reader, number: int) -> Post | None:
        views = self._posts.get(number)
        return _seen(self._session, views.post, reader) if views else None


def _seen(session: Session, post: Post, reader: Reader) -> Post | None:
    seen = post.seen_by(reader)
    if seen.has_pictures and not pictures(session, post.id, reader, most=1):
        seen = replace(seen, has_pictures=False)
    return seen if seen.entries or seen.prose or seen.has_pictures else None


def _as_they_stand(
    db: Connection, span: Span, newest_first: bool = False, is_whole: bool = False
) -> Iterator[Post]:
    """Posts with all their secrets, after any edit, retraction or revealing of their scene."""
    order = col(PostRow.id).desc() if newest_first else col(PostRow.id)
    query = select(PostRow).where(*span.conditions()).order_by(order)
    revealed, revisions = _revealed(db), _revisions(db)
    retracted = {} if is_whole else retracted_words(revisions.values())
    queries: Iterable[Select[Any]] = [query]
    if span.holding:
        batches = _may_hold(db, span.holding, revisions, newest_first=newest_first)
        queries = (query.where(col(PostRow.id).in_(numbers)) for numbers in batches)
    for post in (post for each in queries for post in stored_posts(db, each)):
        if revision := revisions.get(post.id):
            post = revision.noted_on(post) if is_whole else revision.applied_to(post)
        if retracted:
            post = quoting_none_of(retracted, post)
        yield post.revealing(revealed) if revealed else post


def _may_hold(
    db: Connection, words: Sequence[str], revisions: dict[int, Revision], *, newest_first: bool
) -> Iterator[list[int]]:
    """The numbers of the posts that may have these words, a few at a time.

    The index has each post as it was sent, so those that an edit gave such a word are added.
    """
    indexed = search_index.posts_with(db, words, newest_first=newest_first)
    prose = {number: plainly(each.prose) for number, each in revisions.items() if each.prose}
    edited = [number for number in prose if any(word in prose[number] for word in words)]
    merged = merge(indexed, sorted(edited, reverse=newest_first), reverse=newest_first)
    numbers = (number for number, _ in groupby(merged))
    while batch := list(islice(numbers, SEARCHED_AT_ONCE)):
        yield batch


def stored_posts(db: Connection, query: Select[Any]) -> Iterator[Post]:
    """Yield posts as they were played, with all their secrets. Never show these unfiltered."""
    for page in db.execute(query).partitions(PAGE):
        numbers = {"posts": [row.id for row in page]}
        stored = dict(db.execute(_ENTRIES, numbers).all())
        pictured = set(db.scalars(_PICTURED, numbers))
        for row in page:
            yield _post(row, json.loads(row.parts), stored, has_pictures=row.id in pictured)


def pictures(session: Session, post: int, reader: Reader, most: int | None = None) -> list[Picture]:
    """A post's pictures, if this reader may see them. They all have the same thread."""
    found = list(session.exec(select(Picture).where(Picture.post == post).limit(most)))
    if not found or may_see(reader, found[0].thread.audience):
        return found
    return found if found[0].thread.scene in _revealed(session.connection()) else []


def _revealed(db: Connection) -> set[int]:
    return {int(key) for key, fields in _records(db, SplitScene) if fields["revealed"]}


def _revisions(db: Connection) -> dict[int, Revision]:
    return {int(key): Revision(**fields) for key, fields in _records(db, Revision)}


def _records(db: Connection, model: type[Record]) -> Iterator[tuple[str, Fields]]:
    return ((key, json.loads(fields)) for key, fields in db.execute(_RECORDS, {"kind": model.kind}))


def sheet_changes(session: Session, after: int = 0) -> list[SheetChange]:
    """Return the changes to heroes' sheets since a post. Every player may read these.

    Changes made while a character was an NPC are left out.
    """
    sheets = _records(session.connection(), Sheet)
    told: dict[str, list[SheetChange]] = {key: [] for key, fields in sheets if not fields["npc"]}
    for post, at, entry, made in _changes_to(session, Sheet.kind, after):
        changes = [c for c in made if c.kind == Sheet.kind and c.key in told]
        for change in changes:
            told[change.key].append(SheetChange(post, at, entry, change))
        for change in filter(_ends_time_as_npc, changes):
            told[change.key].clear()
    return sorted((each for found in told.values() for each in found), key=lambda each: each.entry)


def open_draws(session: Session) -> Iterator[tuple[str, Draw]]:
    """Yield each public draw of dice, with the key of the member who drew it."""
    # parsing whole entries is slow
    fields = select(func.json_extract(EntryRow.entry, "$.author", "$.draws"))
    for author, draws in map(json.loads, session.connection().scalars(fields)):
        yield from ((author, Draw(**draw)) for draw in draws or () if not draw["secret"])


def _ends_time_as_npc(change: Change) -> bool:
    before = change.before
    if change.path:
        return change.path == ("npc",) and bool(before)
    return isinstance(before, dict) and bool(before["npc"])


def _changes_to(
    session: Session, kind: str, after: int
) -> Iterator[tuple[int, datetime, int, list[Change]]]:
    """Yield the entries that may have changed a kind of record. SQLite filters them, for speed."""
    changes = func.json_extract(EntryRow.entry, "$.changes")
    query = (
        select(PostRow.id, PostRow.at, EntryRow.id, changes)
        .join(EntryRow, col(EntryRow.post) == PostRow.id)
        .where(EntryRow.post > after, changes.contains(f'"kind":"{kind}"'))
        .order_by(col(EntryRow.post), col(EntryRow.id))
    )
    for post, at, entry, text in session.connection().execute(query):
        yield post, at, entry, [Change(**each) for each in json.loads(text)]


def _post(row: Any, parts: _Parts, stored: dict[int, str], *, has_pictures: bool) -> Post:
    return Post(
        id=row.id,
        author=row.author,
        speaker=row.speaker,
        at=row.at,
        scene=row.scene,
        source=row.source,
        message_id=row.message_id,
        parts=tuple(
            p if isinstance(p, str) else Entry.model_validate_json(stored[p]) for p in parts
        ),
        thread=row.thread,
        by_qm=row.by_qm,
        character=row.character,
        has_pictures=has_pictures,
    )
