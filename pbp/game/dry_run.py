"""A copy of the table on which commands can be tried, with nothing kept and no real dice."""

from collections.abc import Iterable
from copy import copy
from itertools import chain, count

from pbp.game.ledger import Entry, History, Post, Trail
from pbp.game.table import Table


def trial_table(table: Table) -> Table:
    """Copy the table as it stood before the running command, and give the copy fake dice."""
    trial, throws = copy(table), count(table.post)
    trial.state, trial.history = table.state.fork(), _TrialHistory(table.history)
    trial.dice = lambda place, secret: lambda sides: next(throws) % sides + 1
    trial.follow_ups, trial.dry_run = [], True
    return trial


class _TrialHistory:
    def __init__(self, real: History) -> None:
        self._real = real
        self._tried: list[Entry] = []

    @property
    def next_entry(self) -> int:
        return self._real.next_entry + len(self._tried)

    def entry(self, number: int) -> Entry | None:
        return next((e for e in self._tried if e.id == number), None) or self._real.entry(number)

    def entries_after(self, number: int, trail: Trail) -> Iterable[Entry]:
        tried = (entry for entry in reversed(self._tried) if entry.id > number)
        return chain(tried, self._real.entries_after(number, trail))

    def entries_of(self, verb: str) -> Iterable[Entry]:
        return chain(self._real.entries_of(verb), (e for e in self._tried if e.verb == verb))

    def post(self, number: int) -> Post | None:
        return self._real.post(number)

    def posts_by(self, author: str) -> Iterable[Post]:
        return self._real.posts_by(author)

    def append(self, entry: Entry) -> None:
        self._tried.append(entry)
