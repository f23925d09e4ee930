"""Counting a ballot. Lines are grouped into options, and each task is its own contest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from pbp.commands.votes.backing import Backing
from pbp.commands.votes.ballots import Ballot, Grouping
from pbp.commands.votes.choices import Choice, Marker, Reason, exact_wording, wording
from pbp.commands.votes.contests import Contest, Option, SubVote, decide
from pbp.commands.votes.likeness import resembled
from pbp.commands.votes.periods import Period, Periods
from pbp.commands.votes.voters import Turnout, Uncounted, Voter
from pbp.game.table import Table

OPTIONS_COMPARED = 25


@dataclass(frozen=True)
class Tally:
    ballot: Ballot
    voters: int
    contests: list[Contest]
    offered: list[Option]
    """What the QM offered, whether or not anyone voted for it."""
    uncounted: list[Uncounted]
    first_post: int | None
    """The number of the update on the forum from which it counts."""
    voting_from: datetime | None
    """When its moratorium ends."""

    @property
    def options(self) -> list[Option]:
        """The options of every contest. Where votes are simply added up, most votes come first."""
        options = [option for contest in self.contests for option in contest.options]
        is_plain = self.ballot.method == "plain"
        return sorted(options, key=lambda option: -len(option.voters)) if is_plain else options

    @property
    def unbacked(self) -> list[Option]:
        counted = self.options
        return [option for option in self.offered if option not in counted]

    @property
    def tied(self) -> list[Option]:
        return [o for contest in self.contests if contest.winners[1:] for o in contest.winners]

    def lookalikes(self) -> list[tuple[Option, Option]]:
        """Pair each leading write-in with an offered or better-backed option that it resembles."""
        originals, pairs = list(self.offered), []
        for option in self.options[:OPTIONS_COMPARED]:
            choices = [each.choice for each in originals]
            if like := resembled(option.choice, choices):
                pairs.append((option, originals[choices.index(like)]))
            elif option not in originals:
                originals.append(option)
        return pairs


def tally(table: Table, ballot: Ballot, by: Grouping | None = None) -> Tally:
    periods = Periods(table.state)
    period = periods.of(ballot)
    turnout = Turnout(table, period, periods.beside(ballot))
    backing = Backing(period, turnout.voters)
    options = _Options(period, backing, by or ballot.grouping)

    markers: dict[Option, dict[Voter, Marker]] = defaultdict(dict)
    for voter in turnout.voters:
        counted = []
        for choice in backing.choices.get(voter, ()):
            if reason := unfit(choice.marker, ballot):
                turnout.leave_out(voter, choice, reason)
            elif is_abstention(choice, period):
                turnout.leave_out(voter, choice, "abstained")
            elif ballot.method != "plain" or choice.marker.is_support:
                counted.append(choice)
        for option, choice in options.backed_by(counted):
            is_first = voter not in markers[option]
            markers[option].setdefault(voter, choice.marker)
            if choice.marker.is_support or choice.marker.rank:
                option.voters += [voter.name] * is_first
                options.add_sub_votes(option, choice, voter.name)
    for voter, choice in backing.unled:
        turnout.leave_out(voter, choice, "no_leader")

    by_task: dict[str, dict[Option, dict[Voter, Marker]]] = defaultdict(dict)
    for option in filter(markers.__contains__, options.every):
        rivals = by_task[wording(option.task)]
        option.task = next(iter(rivals), option).task
        option.sub_votes = options.sub_votes(option)
        rivals[option] = markers[option]
    favoured = [options.key_now(key) for key in ballot.favoured]
    return Tally(
        ballot,
        voters=len({voter for marked in markers.values() for voter in marked}),
        contests=[decide(rivals, ballot.method, favoured) for rivals in by_task.values()],
        offered=options.offered,
        uncounted=turnout.uncounted,
        first_post=period.update.number if period.update else None,
        voting_from=period.voting_from,
    )


def is_abstention(choice: Choice, period: Period) -> bool:
    """Whether a line backs nothing. If the QM offered “Abstain”, it is an option like any other."""
    if wording(choice.words) not in ("abstain", "iabstain"):
        return False
    return not (period.ballot.is_counted_the_old_way or period.offers(choice))


def unfit(marker: Marker, ballot: Ballot) -> Reason | None:
    """Why a line with this marker is no vote in this kind of ballot."""
    if marker.is_support or marker.against or ballot.method in ("ranked", "schulze"):
        return None
    return "not_ranked" if marker.rank else "low_score" if ballot.method == "plain" else None


class _Options:
    """Groups lines into options, and follows the QM's merges."""

    def __init__(self, period: Period, backing: Backing, by: Grouping) -> None:
        self._backing, self._by = backing, by
        self._wording = exact_wording if period.ballot.is_counted_the_old_way else wording
        self._options: dict[str, Option] = {}
        self._sub_votes: dict[Option, dict[tuple[str, ...], SubVote]] = defaultdict(dict)
        self._merged = {self.key_now(a): self.key_now(b) for a, b in period.ballot.merged.items()}
        for choice in backing.mentioned:
            self._option(backing.in_its_task(choice))
        offered = [backing.in_its_task(choice) for choice in period.offered]
        for choice in reversed(offered):
            if not backing.plan_of(choice):
                self._option(choice).label = self._label(choice)
        self.offered = list(dict.fromkeys(self._merge(self._option(c)) for c in offered))

    @property
    def every(self) -> list[Option]:
        return list(self._options.values())

    def key_now(self, key: str) -> str:
        """Bring an option's stored key up to date, as its task may since have been found."""
        task, words, *details = key.split("\n")
        return self._key(self._backing.in_its_task(Choice(task=task, words=words)), details)

    def backed_by(self, choices: list[Choice]) -> Iterator[tuple[Option, Choice]]:
        """The options that one voter's lines are votes for."""
        if self._by == "line":
            choices = [
                choice.but(words=words, details=[], depths=[])
                for choice in choices
                for words in (choice.words, *choice.details)
            ]
        elif self._by == "post" and len(choices) > 1:
            choices = sorted(choices, key=lambda choice: wording(choice.title))
            whole = " + ".join(choice.but(words=choice.title).label for choice in choices)
            choices = [Choice(words=whole)]
        for choice in choices:
            yield self._merge(self._option(choice)), choice

    def add_sub_votes(self, option: Option, choice: Choice, voter: str) -> None:
        path: tuple[str, ...] = ()
        for depth, words in choice.steps if self._by == "nested" else ():
            path = (*path[: depth - 1], wording(words))
            sub_vote = self._sub_votes[option].setdefault(path, SubVote(words, len(path)))
            if sub_vote.voters[-1:] != [voter]:
                sub_vote.voters.append(voter)

    def sub_votes(self, option: Option) -> list[SubVote]:
        """List an option's sub-votes, each under its parent, with the best backed first."""
        found = self._sub_votes[option]
        order = {path: (-len(each.voters), at) for at, (path, each) in enumerate(found.items())}
        paths = sorted(found, key=lambda path: [order[path[: n + 1]] for n in range(len(path))])
        return [found[path] for path in paths]

    def _option(self, choice: Choice) -> Option:
        plan = self._backing.plan_of(choice)
        if plan and self._by != "nested" and plan.details != choice.details:
            plan = None
        is_whole = self._by in ("block", "post") and not plan
        key = self._key(choice, choice.details if is_whole else [])
        if key not in self._options:
            label, steps = (plan.words, plan.details) if plan else (self._label(choice), [])
            bare = choice if is_whole else choice.but(details=[], depths=[])
            self._options[key] = Option(key, bare, choice.task, label, steps)
        return self._options[key]

    def _key(self, choice: Choice, details: list[str]) -> str:
        return "\n".join(map(self._wording, [choice.task, choice.words, *details]))

    def _label(self, choice: Choice) -> str:
        return choice.label if self._by in ("block", "post") else choice.words

    def _merge(self, option: Option) -> Option:
        return self._options.get(self._merged.get(option.key, ""), option)
