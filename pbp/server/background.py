"""Work that is done on a thread of its own whenever it is asked for."""

import logging
from collections.abc import Callable
from threading import Event, Lock, Thread


class BackgroundTask:
    """Runs a function on its own thread each time it is woken, but never twice at once.

    A wake-up that comes during a run causes one more run.
    """

    def __init__(self, work: Callable[[], None]) -> None:
        self.idle = Event()
        self.idle.set()
        self._work = work
        self._wanted = False
        self._lock = Lock()

    def wake(self) -> None:
        with self._lock:
            self._wanted = True
            if self.idle.is_set():
                # Not from a pool: a hanging server must neither fill it nor hold up our exit.
                Thread(target=self._run, daemon=True).start()
                self.idle.clear()

    def _run(self) -> None:
        while self._is_wanted():
            try:
                self._work()
            except BaseException as panic:  # a panic in a native library is not an Exception
                logging.getLogger("pbp").error("pbp has a fault (%r), and is carrying on.", panic)

    def _is_wanted(self) -> bool:
        with self._lock:
            wanted, self._wanted = self._wanted, False
            if not wanted:
                self.idle.set()
            return wanted
