"""Work on the database as a file: checking it, and wiping what was deleted."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import ColumnElement, func, update
from sqlmodel import Session, col

from pbp.store import search_index
from pbp.store.database import BUSY_SECONDS, StorageFault, driver
from pbp.store.tables import (
    EntryRow,
    FactRow,
    Inbound,
    Outbound,
    Picture,
    PostRow,
    RecordRow,
)

_WORDS = (
    (EntryRow, EntryRow.entry),
    (PostRow, PostRow.parts),
    (PostRow, PostRow.message_id),
    (RecordRow, RecordRow.fields),
    (Picture, Picture.name),
    (Inbound, Inbound.subject),
    (Inbound, Inbound.why),
    (Outbound, Outbound.why),
    (FactRow, FactRow.value),
)
"""The columns that hold people's words, apart from raw mail and the dice chain's hashed labels."""


def damage(path: Path) -> str | None:
    """The first fault in a database, if it has one."""
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as db:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def reword(session: Session, edit: Callable[[str], str]) -> None:
    """Apply `edit` to stored text. Only erasing an address may edit the ledger like this."""
    db = session.connection()
    driver(db).create_function("edit", 1, lambda text: text and edit(text))
    for table, words in _WORDS:
        edited: ColumnElement[str] = func.edit(col(words))
        db.execute(update(table).where(col(words) != edited).values({words: edited}))
    search_index.rebuild(db)


def wipe_deleted(path: Path) -> None:
    """Wipe deleted rows from the file's free pages and from the write-ahead log."""
    try:
        with closing(sqlite3.connect(path, isolation_level=None, timeout=BUSY_SECONDS)) as db:
            db.execute("VACUUM")
            busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.DatabaseError as error:
        busy = error
    if busy:
        cause = busy if isinstance(busy, Exception) else "another program is reading it"
        raise StorageFault(
            f"What was erased is not yet wiped from {path} ({cause}). "
            "It is tried again before the next backup, or you can repeat the command."
        )
