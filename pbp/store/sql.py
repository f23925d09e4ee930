"""Plain SQL, for the few simple statements that run for every post.

SQLAlchemy takes ten times as long over such a statement as SQLite does. Nothing is converted on the
way, so these are only for columns of text and numbers.
"""

from collections.abc import Iterable, Sequence
from sqlite3 import Cursor
from typing import Any

from sqlalchemy import Connection

from pbp.store.database import driver

Value = str | int | None


def execute(db: Connection, statement: str, *values: Value) -> Cursor:
    return driver(db).execute(statement, values)


def execute_many(db: Connection, statement: str, rows: Iterable[Sequence[Value]]) -> None:
    driver(db).executemany(statement, rows)


def scalar(db: Connection, query: str, *values: Value) -> Any:
    """The one value that a query finds, or None."""
    rows = execute(db, query, *values).fetchall()
    return rows[0][0] if rows else None
