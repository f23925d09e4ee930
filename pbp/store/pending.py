"""New rows wait to be inserted together, which on a backlog is several times cheaper.

They go in before SQLAlchemy runs any other statement, so no reader can miss them. The ORM would do
the same, but making its objects costs more than is saved.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from sqlalchemy import Insert, event
from sqlmodel import Session

from pbp.refusal import Refusal

MOST = 2_000

Row = dict[str, Any]


class Pending:
    def __init__(self, session: Session) -> None:
        self._db = session.connection()
        self._rows: dict[Insert, list[Row | Callable[[], Row]]] = defaultdict(list)
        self._count = 0
        event.listen(self._db, "before_cursor_execute", self._before)

    def add(self, statement: Insert, row: Row | Callable[[], Row]) -> None:
        """A row that is costly to make can be given as the function that makes it."""
        self._rows[statement].append(row)
        self._count += 1
        if self._count >= MOST:
            self.flush()

    def flush(self) -> None:
        waiting, self._rows, self._count = self._rows, defaultdict(list), 0
        for statement, rows in waiting.items():
            self._db.execute(statement, [_made(row) for row in rows])

    def _before(self, *_: object) -> None:
        if self._count:
            self.flush()


def pending(session: Session) -> Pending:
    if "pending" not in session.info:
        session.info["pending"] = Pending(session)
    found: Pending = session.info["pending"]
    return found


def _made(row: Row | Callable[[], Row]) -> Row:
    try:
        return row() if callable(row) else row
    except Refusal as refusal:
        # It must end the transaction, and not pass for a refusal of whatever is running now.
        raise RuntimeError(refusal) from refusal
