"""Opening a campaign's database, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from time import monotonic

from sqlalchemy import URL, Connection, Dialect, Engine, QueuePool, create_engine, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.util import LRUCache
from sqlmodel import Session

from pbp import private_files
from pbp.refusal import Refusal

SCHEMA = "0002"
"""The newest migration. Knowing it here saves importing Alembic on every run."""
BUSY_SECONDS = 30
_GIVE_BACK_ROOM = "PRAGMA auto_vacuum = FULL"
"""Makes the file shrink when mail is dropped, so that it and its backups hold no free pages."""

# All of a server's campaigns share one dialect and its compiled statements, saving 1 MB each.
_SHARED = {"compiled_cache": LRUCache[object, object](500)}


class StorageFault(Refusal):
    """The database cannot be used just now, for a reason that has nothing to do with the post."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        private_files.create(path)  # SQLite gives its journal files the same mode
        url = URL.create("sqlite", database=str(path))
        pool = QueuePool(self._connect, pool_size=2, max_overflow=-1)  # type: ignore[arg-type]
        self._engine = Engine(pool, _dialect(), url, execution_options=_SHARED)
        event.listen(self._engine, "begin", _begin)
        with self._faults():
            self._migrate()

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[Session]:
        """One transaction, holding the write lock from its start.

        One that is not `durable` survives a crash, but perhaps not a power cut.
        """
        with self._session(synchronous="FULL" if durable else "NORMAL") as session:
            yield session
            session.commit()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """Open a read-only snapshot, which does not block writers."""
        with self._session(synchronous=None) as session:
            yield session

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy, even while others write."""
        private_files.create(path)
        with self._faults(), closing(self._connect()) as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _session(self, *, synchronous: str | None) -> Iterator[Session]:
        """Open a session: for writing with this `synchronous` setting, or for reading if None."""
        with self._faults(), self._engine.connect() as connection:
            connection.info["synchronous"] = synchronous
            with Session(connection, expire_on_commit=False) as session:
                session.connection()  # begin now, not at the first query
                yield session

    def _connect(self) -> sqlite3.Connection:
        # The driver's own transactions lose concurrent updates, so `_begin` starts them instead.
        db = sqlite3.connect(
            self.path, isolation_level=None, timeout=BUSY_SECONDS, check_same_thread=False
        )
        db.execute("PRAGMA foreign_keys = ON")
        # in pages; enough for several batches of mail
        db.execute("PRAGMA wal_autocheckpoint = 4000")
        db.execute("PRAGMA journal_size_limit = 4000000")  # bytes that the log shrinks back to
        # Some builds zero all deleted data, which is slow. Erasing wipes the file separately.
        db.execute("PRAGMA secure_delete = FAST")
        return db

    def _migrate(self) -> None:
        with closing(self._connect()) as db:
            stamp = _stamp(db)
            if stamp == SCHEMA:
                return
            if stamp and stamp > SCHEMA:
                raise Refusal(
                    f"{self.path} was written by a newer version of pbp, and has not been touched. "
                    "Upgrade pbp to open it."
                )
            db.execute(_GIVE_BACK_ROOM)
            db.execute("PRAGMA journal_mode = WAL")
        if stamp:
            self.copy_to(self.path.with_suffix(f".before-{SCHEMA}.sqlite"))
        from pbp.store.migrations import upgrade

        with self.writing() as session:
            upgrade(session.connection())
        if stamp:  # an existing file takes the new setting only when it is rebuilt
            with closing(self._connect()) as db:
                db.executescript(f"{_GIVE_BACK_ROOM}; VACUUM")

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if type(cause) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise
            cure = "Check the disk's free space and the file's permissions."
            if type(cause) is sqlite3.DatabaseError:
                cure = "Bring back a backup with “pbp restore”."
            raise StorageFault(f"Cannot use {self.path}: {cause}. {cure}") from error


@cache
def _dialect() -> Dialect:
    engine = create_engine("sqlite://")
    engine.connect().close()  # the first connection tells the dialect what this SQLite can do
    engine.dispose()
    return engine.dialect


def driver(db: Connection) -> sqlite3.Connection:
    found = db.connection.driver_connection
    assert isinstance(found, sqlite3.Connection)
    return found


def _begin(connection: Connection) -> None:
    db = driver(connection)
    if synchronous := connection.info["synchronous"]:
        db.execute(f"PRAGMA synchronous = {synchronous}")
        _take_write_lock(db)
    else:
        db.execute("BEGIN")


def _take_write_lock(db: sqlite3.Connection) -> None:
    """Begin a write transaction, retrying every few milliseconds while the database is busy.

    SQLite's own wait retries only ten times a second, and misses the gaps between a backlog's
    batches.
    """
    give_up = monotonic() + BUSY_SECONDS
    db.execute("PRAGMA busy_timeout = 8")
    try:
        while not db.in_transaction:
            try:
                db.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if "BUSY" not in error.sqlite_errorname or monotonic() > give_up:
                    raise
    finally:
        db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")


def _stamp(db: sqlite3.Connection) -> str | None:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
        return None
    (stamp,) = db.execute("SELECT version_num FROM alembic_version").fetchone()
    return str(stamp)
