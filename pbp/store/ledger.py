"""Storing the game's records, posts and entries. Nothing else writes them."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime

from pydantic_core import to_json
from sqlalchemy import bindparam, delete, func
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session, col, select

from pbp.game.ledger import Entry, Post, Trail
from pbp.game.state import Fields, State
from pbp.store import search_index, sql, trail_index
from pbp.store.tables import Address, EntryRow, PostRow, RecordRow
from pbp.store.views import stored_posts

_OF_KIND = col(RecordRow.kind) == bindparam("kind")
_WITH_KEY = col(RecordRow.key) == bindparam("key")
_RECORDS = (
    select(RecordRow.key, RecordRow.fields)
    .where(_OF_KIND, col(RecordRow.key).between(bindparam("first"), bindparam("last")))
    .order_by(col(RecordRow.id))
)
_SAVE = insert(RecordRow).on_conflict_do_update(
    index_elements=["kind", "key"], set_={"fields": insert(RecordRow).excluded.fields}
)
_REMOVE = delete(RecordRow).where(_OF_KIND, _WITH_KEY)
_RECENT = col(PostRow.at) > bindparam("since")
_COUNT_RECENT = (
    select(PostRow.author, func.count())
    .where(col(PostRow.author).in_(select(Address.member)), _RECENT)
    .group_by(PostRow.author)
)
_ADD_POST = insert(PostRow)
_ADD_ENTRY = "INSERT INTO entry (id, post, verb, entry) VALUES (?, ?, ?, ?)"
_RECORD = "SELECT fields FROM record WHERE kind = ? AND key = ?"


class Ledger:
    """The game's Archive and History, within one transaction."""

    def __init__(self, session: Session) -> None:
        self._db = session.connection()
        self.in_play: list[Entry] = []
        """The entries so far of the post that is being played."""
        self._read: dict[tuple[str, str], Mapping[str, Fields]] = {}
        self._recent_posts: Counter[str] | None = None
        self.last_post: int = self._db.scalar(select(func.max(PostRow.id))) or 0
        self._last_entry: int = self._db.scalar(select(func.max(EntryRow.id))) or 0

    def record(self, kind: str, key: str) -> Fields | None:
        fields = sql.scalar(self._db, _RECORD, kind, key)
        return json.loads(fields) if fields else None

    def records(self, kind: str, prefix: str = "") -> Mapping[str, Fields]:
        if (kind, prefix) not in self._read:
            wanted = {"kind": kind, "first": prefix, "last": f"{prefix}\U0010ffff"}
            rows = self._db.execute(_RECORDS, wanted)
            self._read[kind, prefix] = {key: json.loads(text) for key, text in rows}
        return self._read[kind, prefix]

    def save(self, state: State) -> None:
        self._read.clear()
        rows = [
            {"kind": kind, "key": key, "fields": fields and json.dumps(fields)}
            for (kind, key), fields in state.unsaved.items()
        ]
        if kept := [row for row in rows if row["fields"]]:
            self._db.execute(_SAVE, kept)
        if removed := [row for row in rows if not row["fields"]]:
            self._db.execute(_REMOVE, removed)
        state.unsaved.clear()

    @property
    def next_entry(self) -> int:
        return self._last_entry + len(self.in_play) + 1

    def append(self, entry: Entry) -> None:
        self.in_play.append(entry)

    def entry(self, number: int) -> Entry | None:
        if stored := sql.scalar(self._db, "SELECT entry FROM entry WHERE id = ?", number):
            return Entry.model_validate_json(stored)
        return next((entry for entry in self.in_play if entry.id == number), None)

    def entries_after(self, number: int, trail: Trail) -> Iterator[Entry]:
        yield from (entry for entry in reversed(self.in_play) if entry.id > number)
        yield from filter(None, map(self.entry, trail_index.entries_after(self._db, number, trail)))

    def entries_of(self, verb: str) -> Iterator[Entry]:
        query = select(EntryRow.entry).where(EntryRow.verb == verb).order_by(col(EntryRow.id))
        yield from map(Entry.model_validate_json, self._db.scalars(query))
        yield from (entry for entry in self.in_play if entry.verb == verb)

    def post(self, number: int) -> Post | None:
        return next(stored_posts(self._db, select(PostRow).where(PostRow.id == number)), None)

    def post_with_key(self, *keys: str) -> Post | None:
        """The first post to have any of these keys."""
        query = select(PostRow).where(col(PostRow.key).in_(keys)).order_by(col(PostRow.id))
        return next(stored_posts(self._db, query), None)

    def posts_by(self, author: str) -> Iterator[Post]:
        theirs = select(PostRow).where(PostRow.author == author)
        return stored_posts(
            self._db, theirs.order_by(col(PostRow.at).desc(), col(PostRow.id).desc())
        )

    def add_post(self, post: Post, key: str, fingerprint: str) -> None:
        parts = to_json([part if isinstance(part, str) else part.id for part in post.parts])
        row = {**vars(post), "key": key, "fingerprint": fingerprint, "parts": parts.decode()}
        self._db.execute(_ADD_POST, row)
        sql.execute_many(self._db, _ADD_ENTRY, [_entry_row(each, post.id) for each in self.in_play])
        search_index.add(self._db, post.id, post.prose, post.entries)
        trail_index.add(self._db, self.in_play)
        if self._recent_posts is not None:
            self._recent_posts[post.author] += 1
        self.last_post, self._last_entry, self.in_play = post.id, self.next_entry - 1, []

    def fingerprint_of(self, key: str) -> str | None:
        """Return the fingerprint of the post that was played under this key, if there is one."""
        stored: str | None = sql.scalar(self._db, "SELECT fingerprint FROM post WHERE key = ?", key)
        return stored

    def nth_latest_post(self, author: str, nth: int, since: datetime) -> datetime | None:
        """Return when an author's nth latest post was made, if they have made that many `since`.

        The counts are cached, so every call in a transaction must pass the same `since`.
        """
        recent = {"since": since}
        if self._recent_posts is None:
            self._recent_posts = Counter(dict(self._db.execute(_COUNT_RECENT, recent).all()))
        if self._recent_posts[author] < nth:
            return None
        theirs = select(PostRow.at).where(PostRow.author == author, _RECENT)
        latest = theirs.order_by(col(PostRow.at).desc())
        return self._db.scalar(latest.offset(nth - 1).limit(1), recent)


def _entry_row(entry: Entry, post: int) -> tuple[sql.Value, ...]:
    return entry.id, post, entry.verb, entry.model_dump_json(exclude_defaults=True)
