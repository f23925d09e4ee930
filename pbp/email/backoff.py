"""Trying again later: after a pause that grows, and with one line in the log for each trouble."""

import logging
from dataclasses import dataclass, field
from threading import Lock
from time import monotonic

from pbp.email.protocol.transport.account import LoginRefused
from pbp.refusal import in_words

PAUSES = (1, 2, 4, 8, 15, 30, 60)
LOGIN_PAUSES = (60, 300, 900)
"""Seconds to wait after each refused login. The last pause is repeated."""


@dataclass
class Backoff:
    """A run of failures at one thing."""

    problem: Exception
    failures: int = 1
    began: float = field(default_factory=monotonic)

    @property
    def left(self) -> float:
        """Seconds until the next try."""
        pauses = LOGIN_PAUSES if isinstance(self.problem, LoginRefused) else PAUSES
        return max(self.began + pauses[min(self.failures, len(pauses)) - 1] - monotonic(), 0)

    @classmethod
    def after(cls, last: "Backoff | None", problem: Exception) -> "Backoff":
        if last and type(last.problem) is type(problem):
            return cls(problem, last.failures + 1)
        return cls(problem)


class Backoffs:
    """What is failing for one campaign or mailbox, by the name of the task."""

    def __init__(self, whose: str) -> None:
        self.whose = whose
        self._failing: dict[str, Backoff] = {}
        self._alarms: set[str] = set()
        self._lock = Lock()

    def pause(self, task: str) -> float:
        """Seconds until the task may be tried."""
        backoff = self._failing.get(task)
        return backoff.left if backoff else 0

    def fail(self, task: str, problem: Exception) -> None:
        with self._lock:
            known = {str(backoff.problem) for backoff in self._failing.values()}
            backoff = self._failing[task] = Backoff.after(self._failing.get(task), problem)
            self._alarms.add(task)
        if backoff.failures == 1 and str(problem) not in known:
            self._log(f"{task} failed. {in_words(problem)} pbp will try again by itself.")
            logging.getLogger("pbp").debug("while %s", task, exc_info=problem)

    def succeed(self, task: str) -> None:
        with self._lock:
            ended = self._failing.pop(task, None)
            self._alarms.discard(task)
        if ended:
            self._log(f"{task} works again")

    def lapsed(self) -> bool:
        """Whether a pause has run out since this was last asked."""
        with self._lock:
            over = {task for task in self._alarms if not self.pause(task)}
            self._alarms -= over
        return bool(over)

    def start_afresh(self) -> None:
        """Forget all failures, so each task is tried at once and its problems logged again."""
        with self._lock:
            self._failing.clear()
            self._alarms.clear()

    def _log(self, words: str) -> None:
        logging.getLogger("pbp").warning("%s: %s", self.whose, " ".join(words.split()))
