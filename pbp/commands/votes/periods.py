"""Which stretch of a forum's thread answers a ballot: from the QM's update to the next one.

An update belongs to the ballot that it fits best and, among equals, to the one opened nearest to it
in time. A ballot starts at the best of its updates, or if it has none, when it was opened.
"""

from bisect import bisect
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum

from pbp.commands.votes.ballots import Ballot, Deletion, ForumUpdate, all_ballots
from pbp.commands.votes.choices import Choice, Reason, wording
from pbp.commands.votes.likeness import is_part_of
from pbp.game.state import State

SOON = timedelta(days=1)
"""The most time that is expected between a QM's opening a ballot and posting its update."""


class _Fit(IntEnum):
    UNLIKE = -1
    UNKNOWN = 0
    SAME_OPTIONS = 1
    EXPORTED = 2
    CHOSEN = 3


@dataclass(frozen=True)
class Period:
    ballot: Ballot
    start: datetime | None
    update: ForumUpdate | None
    offered: list[Choice]
    near_from: datetime | None = None
    """The ballot's start or, if that is earlier, the end of the ballot before it."""
    next_start: datetime | None = None
    next_update: ForumUpdate | None = None
    """A later update, with another question, for which there is no ballot."""

    @property
    def voting_from(self) -> datetime | None:
        """When its moratorium ends."""
        if not isinstance(moratorium := self.ballot.moratorium, timedelta):
            return moratorium
        posted = self.update.written if self.update else self.ballot.start
        return (posted or self.ballot.opened) + moratorium

    @property
    def cut_short_at(self) -> datetime | None:
        """Where the next ballot starts, if that is before this one's own end."""
        return (
            None if not self.next_start or self.ballot.is_late(self.next_start) else self.next_start
        )

    def is_near(self, written: datetime) -> bool:
        """Whether a vote at this time is in this ballot, or just outside it and in no other."""
        is_earlier = self.near_from is not None and written < self.near_from
        return not is_earlier and not (self.next_start and written >= self.next_start)

    def fault(self, written: datetime) -> Reason | None:
        """Why a forum post of this time is not in the period."""
        if self.start and written < self.start:
            return "before_start"
        return "late" if self.ballot.is_late(written) or not self.is_near(written) else None

    def offers(self, choice: Choice) -> bool:
        return wording(choice.words) in _options(self.offered)


class Periods:
    def __init__(self, state: State) -> None:
        self._ballots = all_ballots(state)
        keys = {ballot.key for ballot in self._ballots}
        self._leading = [each for each in self._ballots if each.beside not in keys]
        self._times = [ballot.opened for ballot in self._leading]
        deleted = state.read_all(Deletion)
        updates = sorted(state.read_all(ForumUpdate).items())
        self._updates = [update for key, update in updates if key not in deleted]

    def of(self, ballot: Ballot) -> Period:
        """Work out a ballot's period. `ballot` may be an edited copy of the stored one."""
        place = max(sum(int(each.key) <= int(ballot.key) for each in self._leading) - 1, 0)
        update = self._update(ballot, place)
        start = self._start(ballot, place)
        offered = [*ballot.offered, *(update.offered if update else ())]
        last_end = start if ballot.beside else self._leading[place - 1].ended if place else None
        following = self._leading[place + 1] if self._leading[place + 1 :] else None
        next_start = self._start(following, place + 1) if following else None
        return Period(
            ballot,
            start,
            update,
            offered,
            near_from=start and last_end and min(start, last_end),
            next_start=next_start,
            next_update=self._next_update(ballot, start, offered),
        )

    def beside(self, ballot: Ballot) -> list[Period]:
        """The periods of the other ballots that were open with it."""
        lead = ballot.beside or ballot.key
        others = (b for b in self._ballots if lead in (b.key, b.beside) and b.key != ballot.key)
        return [self.of(other) for other in others]

    def _start(self, ballot: Ballot, place: int) -> datetime | None:
        if ballot.key != self._leading[place].key and ballot.early and not ballot.start:
            return self._start(self._leading[place], place)
        update = self._update(ballot, place)
        return ballot.start or (update.written if update else ballot.since)

    def _update(self, ballot: Ballot, place: int) -> ForumUpdate | None:
        if ballot.start:
            return next((each for each in self._updates if each.written == ballot.start), None)
        if ballot.beside or ballot.is_counted_the_old_way:
            return None
        own = [
            update
            for update in self._updates
            if abs(bisect(self._times, update.written) - place) <= 1
            and self._owner(update) == place
        ]
        own = [each for at, each in enumerate(own) if not _adds_to(each, own[:at])]
        return max(
            own, key=lambda u: (_fit(u, ballot), -abs(u.written - ballot.opened)), default=None
        )

    def _owner(self, update: ForumUpdate) -> int | None:
        at = bisect(self._times, update.written)
        claims = []
        for place in range(max(at - 1, 0), min(at + 2, len(self._leading))):
            ballot = self._leading[place]
            fit, is_timely = _fit(update, ballot), self._is_timely(update, place)
            is_asked_first = fit == _Fit.SAME_OPTIONS and update.written < ballot.opened
            claim = (
                fit,
                is_timely,
                self._is_due(update, place),
                -abs(update.written - ballot.opened),
            )
            is_exported = fit >= _Fit.EXPORTED and not ballot.is_late(update.written)
            may_start = is_exported or is_asked_first or (is_timely and fit != _Fit.UNLIKE)
            # claim a reminder too, so that no later ballot takes it
            if may_start or fit == _Fit.SAME_OPTIONS:
                claims.append((claim, place if may_start else None))
        return max(claims, key=lambda pair: pair[0])[1] if claims else None

    def _is_timely(self, update: ForumUpdate, place: int) -> bool:
        ballot, written = self._leading[place], update.written
        is_soon = abs(written - ballot.opened) <= SOON
        if written >= min(ballot.since or ballot.opened, ballot.opened):
            return is_soon and not ballot.is_late(written)
        return not place or ballot.early or (is_soon and self._leading[place - 1].is_late(written))

    def _is_due(self, update: ForumUpdate, place: int) -> bool:
        """Whether this ballot was opened early, and the one before has had its own update."""
        if not place or not self._leading[place].early:
            return False
        opened = self._leading[place - 1].opened
        soon = (each for each in self._updates if abs(each.written - opened) <= SOON)
        return opened < update.written and any(each.written < update.written for each in soon)

    def _next_update(
        self, ballot: Ballot, start: datetime | None, offered: list[Choice]
    ) -> ForumUpdate | None:
        if ballot.start or ballot.is_counted_the_old_way:
            return None
        known = _options(offered)
        for update in self._updates:
            if update.written > (start or ballot.opened) and ballot.key not in update.ballots:
                options = _options(update.offered)
                asks_anew = update.is_threadmark or bool(known and len(options) > 1)
                if asks_anew and not options & known:
                    return update
        return None


def _adds_to(update: ForumUpdate, earlier: list[ForumUpdate]) -> bool:
    """Whether an update only adds an option to an earlier one, or repeats a threadmark's."""
    if update.is_threadmark or update.ballots or not earlier:
        return False
    repeats = earlier[-1].is_threadmark and _options(update.offered) & _options(earlier[-1].offered)
    return len(update.offered) == 1 or bool(repeats)


def _options(offered: list[Choice]) -> set[str]:
    return {wording(choice.words) for choice in offered}


def _fit(update: ForumUpdate, ballot: Ballot) -> _Fit:
    if update.written == ballot.start:
        return _Fit.CHOSEN
    if update.ballots:
        return _Fit.EXPORTED if ballot.key in update.ballots else _Fit.UNLIKE
    known = _options(ballot.offered)
    for choice in update.offered:
        if wording(choice.words) in known or is_part_of(choice.words, ballot.question):
            return _Fit.SAME_OPTIONS
    return _Fit.UNLIKE if known and update.offered else _Fit.UNKNOWN


def meant_for(choice: Choice, periods: list[Period]) -> Period | None:
    """Which of several open ballots a line answers, if only one can be meant."""
    tests = (
        lambda period: choice.task.removeprefix("#") == period.ballot.key,
        lambda period: period.offers(choice),
        lambda period: any(is_part_of(choice.words, each.words) for each in period.offered),
        lambda period: is_part_of(choice.task or choice.words, period.ballot.question),
        lambda period: not period.offered,
    )
    for test in tests:
        if fitting := list(filter(test, periods)):
            return None if fitting[1:] else fitting[0]
    return None if periods[1:] else periods[0]
