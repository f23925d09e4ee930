"""Counting a ballot. A line and its sub-votes are one option, and each task is its own contest."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from pbp.commands.votes.ballots import Ballot
from pbp.commands.votes.likeness import resembled
from pbp.commands.votes.plans import Plans, plan_name
from pbp.commands.votes.vote_lines import MAX_LINES, Choice, wording
from pbp.commands.votes.voters import Voter, by_name, name_meant, voters_in
from pbp.game.table import Table

OPTIONS_COMPARED = 25


@dataclass(eq=False)
class Option:
    key: str
    choice: Choice
    task: str
    label: str
    """In the words of the QM, or else of the first to vote for it."""
    details: list[str]
    """The steps, if it is a named plan."""
    voters: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"{self.task}: {self.label}" if self.task else self.label


@dataclass(frozen=True)
class Contest:
    task: str
    options: list[Option]
    """Most votes first."""
    winners: list[Option]
    """Several, in a tie that the QM has not broken."""


@dataclass(frozen=True)
class Tally:
    ballot: Ballot
    voters: int
    contests: list[Contest]
    offered: list[Option]
    """By the QM, whether or not anyone voted for them."""

    @property
    def options(self) -> list[Option]:
        """Of every contest, most votes first."""
        options = (option for contest in self.contests for option in contest.options)
        return sorted(options, key=lambda option: -len(option.voters))

    @property
    def tied(self) -> list[Option]:
        return [o for contest in self.contests if contest.winners[1:] for o in contest.winners]

    @property
    def lookalikes(self) -> list[tuple[Option, Option]]:
        """Each leading write-in that looks like an offered or better-backed option, with that."""
        originals, pairs = {option.key: option for option in self.offered}, []
        for option in self.options[:OPTIONS_COMPARED]:
            if like := resembled(option.choice, [each.choice for each in originals.values()]):
                pairs.append((option, originals[like.key]))
            else:
                originals[option.key] = option
        return pairs


def tally(table: Table, ballot: Ballot) -> Tally:
    voters = voters_in(table, ballot)
    box = _Box(ballot, voters)
    backing = box.backing()
    for voter in voters:
        for option in backing[voter]:
            option.voters.append(voter.name)
    by_task: dict[str, list[Option]] = defaultdict(list)
    for option in box.options.values():
        if option.voters:
            rivals = by_task[wording(option.task)]
            option.task = rivals[0].task if rivals else option.task
            rivals.append(option)
    contests = [_contest(ballot, options) for options in by_task.values()]
    return Tally(ballot, sum(bool(backing[voter]) for voter in voters), contests, box.offered)


def label(choice: Choice) -> str:
    return f"{choice.words} ({'; '.join(choice.details)})" if choice.details else choice.words


def _contest(ballot: Ballot, options: list[Option]) -> Contest:
    options = sorted(options, key=lambda o: (-len(o.voters), o.key not in ballot.favoured))
    ahead = [option for option in options if len(option.voters) == len(options[0].voters)]
    return Contest(
        options[0].task, options, ahead[:1] if ahead[0].key in ballot.favoured else ahead
    )


class _Box:
    """Works out which options each voter backs."""

    def __init__(self, ballot: Ballot, voters: list[Voter]) -> None:
        self._ballot, self._named, self._plans = ballot, by_name(voters), Plans()
        self.options: dict[str, Option] = {}
        self._own: dict[Voter, list[Option]] = {voter: [] for voter in voters}
        self._followers: dict[Voter, list[tuple[Voter, str]]] = defaultdict(list)

        casts = sorted(((c, v) for v in voters for c in v.casts), key=lambda pair: pair[0].written)
        read = [(cast, voter, self._plans.read(voter, cast.choices)) for cast, voter in casts]
        for cast, voter, choices in read:
            for choice in choices:
                self._sort(voter, choice, stands=cast is voter.casts[-1])
        offered = [self._option(choice, None) for choice in ballot.offered]
        for choice, option in zip(ballot.offered, offered, strict=True):
            option.label = option.label if option.details else label(choice)
        self.offered = [self._merged(option) for option in offered]

    def backing(self) -> dict[Voter, set[Option]]:
        """Each option passes from voter to follower once, so chains are quick and rings end."""
        backing: dict[Voter, set[Option]] = {voter: set() for voter in self._own}
        waiting = deque((voter, self._merged(o)) for voter, own in self._own.items() for o in own)
        while waiting:
            voter, option = waiting.popleft()
            if option not in backing[voter] and len(backing[voter]) < MAX_LINES:
                backing[voter].add(option)
                for follower, task in self._followers.get(voter, ()):
                    if not task or task == wording(option.task):
                        waiting.append((follower, option))
        return backing

    def _sort(self, voter: Voter, choice: Choice, *, stands: bool) -> None:
        plan = self._plans.named_by(choice)
        if plan or not (leader := self._leader(voter, choice)):
            # Even one that has lost its voters may be what others were merged into.
            option = self._option(choice, plan)
            if stands:
                self._own[voter].append(option)
        elif stands:
            self._followers[leader].append((voter, wording(choice.task)))

    def _leader(self, voter: Voter, choice: Choice) -> Voter | None:
        if choice.details:
            return None
        words = plan_name(choice) or choice.words
        if wording(words.removeprefix("@")) not in self._named:
            return None
        leader = self._named.get(name_meant(self._ballot, words) or "")
        return leader if leader is not voter else None

    def _option(self, choice: Choice, plan: Choice | None) -> Option:
        task = (plan or choice).task
        choice = choice.model_copy(update={"task": task}) if plan else choice
        key = choice.key
        if key not in self.options:
            words, steps = (plan.words, plan.details) if plan else (label(choice), [])
            self.options[key] = Option(key, choice, task, words, steps)
        return self.options[key]

    def _merged(self, option: Option) -> Option:
        return self.options.get(self._ballot.merged.get(option.key, ""), option)
