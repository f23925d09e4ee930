"""Noticing that a database has been written to, cheaply enough to ask every second."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from threading import Lock


class Changes:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=0, check_same_thread=False)
        self._lock = Lock()
        self._version = None
        self.happened()

    def happened(self) -> bool:
        """Whether anyone has committed since this was last asked."""
        before = self._version
        # A locked or damaged database is reported by the code that goes on to use it.
        with self._lock, suppress(sqlite3.Error):
            (self._version,) = self._db.execute("PRAGMA data_version").fetchall()
        return self._version != before

    def close(self) -> None:
        with self._lock:
            self._db.close()
