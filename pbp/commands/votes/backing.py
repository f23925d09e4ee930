"""What each voter backs, once plans, missing tasks and votes for other voters are worked out."""

from collections import defaultdict, deque

from pbp.commands.votes.choices import TICK, Choice, wording
from pbp.commands.votes.periods import Period
from pbp.commands.votes.plans import Plans, plan_name
from pbp.commands.votes.vote_lines import MAX_LINES
from pbp.commands.votes.voters import Voter, by_name, name_meant


class Backing:
    def __init__(self, period: Period, voters: list[Voter]) -> None:
        self._period, self._plans = period, Plans()
        self._is_old = period.ballot.is_counted_the_old_way
        casts = sorted(((c, v) for v in voters for c in v.casts), key=lambda pair: pair[0].written)
        read = [(cast, voter, self._plans.read(voter, cast.choices)) for cast, voter in casts]
        standing: dict[Voter, list[Choice]] = {}
        self.mentioned: list[Choice] = []
        """Every line ever cast, oldest first, since a merge may name one with no voters now."""
        for cast, voter, choices in read:
            self.mentioned += (choices := [self._spelt_out(choice) for choice in choices])
            if cast in voter.drafts:
                continue
            if choices and all(choice.marker.against for choice in choices):
                choices = _amended(standing.get(voter, []), choices)
            standing[voter] = choices

        self._named = by_name([voter for voter in standing if standing[voter] or self._is_old])
        self._tasks = {} if self._is_old else _tasks(period.offered, list(standing.values()))
        self.choices, self.unled = self._followed(standing)

    def in_its_task(self, choice: Choice) -> Choice:
        task = self._tasks.get(_place(choice))
        return choice if task is None else choice.but(task=task)

    def plan_of(self, choice: Choice) -> Choice | None:
        """The plan that a line names, with or without the word “plan”."""
        if name := plan_name(choice):
            return self._plans.called(name)
        return (
            None
            if self._is_old or self._period.offers(choice)
            else self._plans.called(choice.words)
        )

    def _spelt_out(self, choice: Choice) -> Choice:
        if not (plan := self.plan_of(choice)):
            return choice
        if choice.details:
            return choice if self._is_old else choice.but(words=plan.words, task=plan.task)
        return plan.but(marker=choice.marker)

    def _followed(
        self, standing: dict[Voter, list[Choice]]
    ) -> tuple[dict[Voter, list[Choice]], list[tuple[Voter, Choice]]]:
        """Resolve votes for other voters, by giving each follower their leader's choices.

        A choice passes to each voter only once, so voters who follow each other cause no loop.
        """
        followers: dict[Voter, list[tuple[Voter, Choice]]] = defaultdict(list)
        waiting: deque[tuple[Voter, Choice]] = deque()
        for voter, choices in standing.items():
            for choice in choices:
                if leader := self._leader(voter, choice):
                    followers[leader].append((voter, choice))
                else:
                    waiting.append((voter, self.in_its_task(choice)))

        backing: dict[Voter, dict[tuple[str, ...], Choice]] = {voter: {} for voter in standing}
        led = set()
        while waiting:
            voter, choice = waiting.popleft()
            key = (choice.task, choice.words, *choice.details)
            if key in backing[voter] or len(backing[voter]) == MAX_LINES:
                continue
            backing[voter][key] = choice
            for follower, line in followers.get(voter, ()):
                if wording(line.task) not in ("", wording(choice.task)):
                    continue
                led.add(id(line))
                if line.marker == TICK:
                    waiting.append((follower, choice))
                elif choice.marker.is_support:  # as in “[80%] Ann”
                    waiting.append((follower, choice.but(marker=line.marker)))
        unled = [pair for pairs in followers.values() for pair in pairs if id(pair[1]) not in led]
        return {voter: list(choices.values()) for voter, choices in backing.items()}, unled

    def _leader(self, voter: Voter, choice: Choice) -> Voter | None:
        words = plan_name(choice) or choice.words
        if choice.details or wording(words) not in self._named:
            return None
        leader = self._named.get(name_meant(self._period, words) or "")
        return leader if leader is not voter else None


def _amended(earlier: list[Choice], against: list[Choice]) -> list[Choice]:
    """Apply a post of only `[-]` lines, which withdraws those votes and leaves the others."""
    taken_back = {wording(choice.words) for choice in against}
    return [choice for choice in earlier if wording(choice.words) not in taken_back] + against


Homes = dict[tuple[str, str], str]
"""Maps a line's (task, wording) to the task in which it is counted."""


def _place(choice: Choice) -> tuple[str, str]:
    return wording(choice.task), wording(choice.words)


def _tasks(offered: list[Choice], votes: list[list[Choice]]) -> Homes:
    """Work out the task of each line whose voter has left it out, or made one up."""
    lines = [choice for choices in votes for choice in choices]
    # If all who vote for the QM's plain options give them one task, that is its name.
    plain = {wording(choice.words) for choice in offered if not choice.task}
    given = {wording(line.task): line.task for line in lines[::-1] if wording(line.words) in plain}
    name = "" if len(given) != 1 else max(given.values())

    tasks_of: dict[str, dict[str, str]] = defaultdict(dict)
    for choice in offered:
        tasks_of[wording(choice.words)][wording(choice.task or name)] = choice.task or name
    by_the_qm = set(tasks_of)
    for task, words in ((line.task, wording(line.words)) for line in lines):
        if task and words not in by_the_qm:
            tasks_of[words].setdefault(wording(task), task)

    homes: Homes = {}
    for task, words in map(_place, [*lines, *offered]):
        if len(tasks_of[words]) == 1 and (not task or words in by_the_qm):
            (homes[task, words],) = tasks_of[words].values()
    return _as_one_question(homes, offered, votes) or homes


def _as_one_question(homes: Homes, offered: list[Choice], votes: list[list[Choice]]) -> Homes:
    """Put all lines in one contest, if there is one task and no one votes both in and out of it."""
    lists = [offered, *votes]
    tasks = [[homes.get(_place(choice), choice.task) for choice in each] for each in lists]
    names = {wording(task): task for each in tasks for task in each}
    is_split = any(len(set(map(bool, each))) > 1 for each in tasks)
    if not homes or is_split or len(names) != 2 or "" not in names:
        return {}
    task = tasks[0][0] if offered else max(names.values())
    return {_place(choice): task for each in lists for choice in each}
