"""An index of what each entry changed and relied on, so that undo need not read every entry."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby
from zlib import crc32

from sqlalchemy import Connection

from pbp.game.ledger import Change, Entry, Trail
from pbp.store import sql


def add(db: Connection, entries: Iterable[Entry]) -> None:
    rows = [(mark, entry.id) for entry in entries for mark in set(_marks_left(entry))]
    sql.execute_many(db, "INSERT INTO trail_mark (mark, entry) VALUES (?, ?)", rows)


def rebuild(db: Connection) -> None:
    db.exec_driver_sql("DELETE FROM trail_mark")
    for stored in db.exec_driver_sql("SELECT entry FROM entry").scalars().partitions(1000):
        add(db, map(Entry.model_validate_json, stored))


def entries_after(db: Connection, number: int, trail: Trail) -> Iterator[int]:
    """The numbers of the later entries that are on a trail, newest first."""
    query = "SELECT entry FROM trail_mark WHERE mark = ? AND entry > ? ORDER BY entry DESC"
    found = (db.exec_driver_sql(query, (m, number)).scalars() for m in set(_marks_sought(trail)))
    return (entry for entry, _ in groupby(merge(*found, reverse=True)))


def _marks_left(entry: Entry) -> Iterator[int]:
    if entry.character:
        yield _mark("character", entry.character)
    for how, changes in (("changed", entry.changes), ("relied on", entry.relies_on)):
        for change in changes:
            *holders, field = _nesting(change)
            yield _mark(how, *field)
            yield from (_mark(how, "part of", *holder) for holder in holders)


def _marks_sought(trail: Trail) -> Iterator[int]:
    """Yield the index marks to look up for a trail, including those of overlapping fields."""
    yield from (_mark("character", key) for key in trail.characters)
    for how, changes in (("changed", trail.changing), ("relied on", trail.relying_on)):
        for change in changes:
            nesting = _nesting(change)
            yield from (_mark(how, *field) for field in nesting)
            yield _mark(how, "part of", *nesting[-1])


def _nesting(change: Change) -> list[tuple[str, ...]]:
    """Return the path of the changed record, and of each field down to the one that changed."""
    return [
        (change.kind, change.key, *change.path[:depth]) for depth in range(len(change.path) + 1)
    ]


def _mark(*names: str) -> int:
    """Hash names to a small number for the index. A collision only costs reading one more entry."""
    return crc32("\n".join(names).encode())
