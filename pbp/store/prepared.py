"""A statement that runs for every post goes straight to SQLite, in a tenth of the time.

It takes and gives only text, numbers and bytes, and does not see rows that are still pending.
"""

import sqlite3
from functools import cached_property
from typing import Any

from sqlalchemy import ClauseElement, Compiled, Connection
from sqlalchemy.dialects import sqlite


class Prepared:
    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement

    def run(self, db: Connection, **values: object) -> sqlite3.Cursor:
        sql, constants = self._compiled
        return driver(db).execute(sql, constants | values)

    def value(self, db: Connection, **values: object) -> Any:
        """The first column of the first row, if there is one."""
        row = self.run(db, **values).fetchone()
        return row and row[0]

    @cached_property
    def _compiled(self) -> tuple[str, dict[str, object]]:
        compiled: Compiled = self._statement.compile(dialect=sqlite.dialect(paramstyle="named"))
        return str(compiled), dict(compiled.params or {})


def driver(db: Connection) -> sqlite3.Connection:
    found = db.connection.driver_connection
    assert isinstance(found, sqlite3.Connection)
    return found
