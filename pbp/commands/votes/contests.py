"""Finding the winner among one task's options, by the ballot's method."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from pbp.commands.votes.ballots import Method
from pbp.commands.votes.choices import Choice, Marker
from pbp.commands.votes.ranking import (
    InstantRunoff,
    Ranking,
    favourites,
    head_to_head,
    schulze_defeats,
)
from pbp.commands.votes.voters import Voter

MAX_RANKED = 50


@dataclass(eq=False)
class SubVote:
    label: str
    depth: int
    voters: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Option:
    key: str
    choice: Choice
    task: str
    label: str
    """The option in the QM's words, or else in those of its first voter."""
    details: list[str]
    """The steps, if it is a named plan."""
    voters: list[str] = field(default_factory=list)
    sub_votes: list[SubVote] = field(default_factory=list)
    """The sub-votes, each followed by those nested under it."""
    points: float = 0
    """What the ballot's method gives it: votes, scores, approvals or victories."""

    @property
    def title(self) -> str:
        return f"{self.task}: {self.label}" if self.task else self.label


@dataclass(frozen=True)
class RunoffRound:
    votes: list[tuple[str, float]]
    dropped: list[str]


@dataclass(frozen=True)
class Contest:
    task: str
    options: list[Option]
    """The options, with the winner first."""
    winners: list[Option]
    """The winning options. There are several only in a tie that the QM has not broken."""
    by_casting_vote: bool = False
    rounds: list[RunoffRound] = field(default_factory=list)
    pairings: list[tuple[str, int, str, int]] = field(default_factory=list)
    """Two options, each with the number of voters who put it above the other."""


Markers = Mapping[Option, Mapping[Voter, Marker]]
"""For each option, how each voter marked it."""


def decide(markers: Markers, method: Method, favoured: Collection[str]) -> Contest:
    if method in ("ranked", "schulze"):
        most_ranked = sorted(markers, key=lambda option: -len(markers[option]))[:MAX_RANKED]
        options = {option.key: option for option in markers if option in most_ranked}
        rankings = _rankings({option: markers[option] for option in options.values()})
        count = _runoff if method == "ranked" else _schulze
        return count(options, rankings, list(markers), favoured)
    for option, marked in markers.items():
        if method == "scored":
            option.points = sum(marker.points for marker in marked.values())
        else:
            against = len(marked) - len(option.voters) if method == "approval" else 0
            option.points = len(option.voters) - against
    best = max(option.points for option in markers)
    return _contest(list(markers), [each for each in markers if each.points == best], favoured)


def _contest(options: list[Option], ahead: list[Option], favoured: Collection[str]) -> Contest:
    """Build a contest's result, applying any casting vote. Options that tie keep their order."""
    chosen = [option for option in ahead if option.key in favoured][:1]
    winners = chosen or ahead
    options = sorted(options, key=lambda option: (option not in winners, -option.points))
    return Contest(options[0].task, options, winners, by_casting_vote=bool(chosen and ahead[1:]))


def _rankings(markers: Markers) -> Mapping[Voter, Ranking]:
    """Turn markers into each voter's ranking. A tick is first place, and scores follow ranks."""
    rankings: dict[Voter, dict[str, int]] = defaultdict(dict)
    for option, marked in markers.items():
        for voter, marker in marked.items():
            if not marker.against:
                is_score = marker.score is not None
                rankings[voter][option.key] = 200 - marker.points if is_score else marker.rank or 1
    return rankings


def _runoff(
    options: dict[str, Option],
    rankings: Mapping[Voter, Ranking],
    every: list[Option],
    favoured: Collection[str],
) -> Contest:
    runoff = InstantRunoff(list(options), list(rankings.values()))
    ahead = [option for key, option in options.items() if key in runoff.winners]
    winners = _contest(every, ahead, favoured).winners
    counts = runoff.rounds(None if winners[1:] else winners[0].key)
    rounds = []
    for votes, following in zip(counts, [*counts[1:], counts[-1]], strict=True):
        for key, number in votes.items():
            options[key].points, options[key].voters = round(float(number), 2), []
        for voter, ranking in rankings.items():  # each keeps the voters of its last round
            for key in favourites(ranking, votes):
                options[key].voters.append(voter.name)
        standing = sorted(map(options.__getitem__, votes), key=lambda option: -option.points)
        dropped = [option.label for option in standing if option.key not in following]
        rounds.append(RunoffRound([(each.label, each.points) for each in standing], dropped))
    contest = _contest(every, ahead, favoured)
    contest.rounds.extend(rounds)
    return contest


def _schulze(
    options: dict[str, Option],
    rankings: Mapping[Voter, Ranking],
    every: list[Option],
    favoured: Collection[str],
) -> Contest:
    preferred = head_to_head(list(options), list(rankings.values()))
    defeats = schulze_defeats(list(options), preferred)
    for key, option in options.items():
        option.points = len(options) - 1 - defeats[key]
    contest = _contest(every, [each for key, each in options.items() if not defeats[key]], favoured)
    first, *others = (option for option in contest.options if option.key in options)
    contest.pairings.extend(
        (first.label, preferred[first.key, each.key], each.label, preferred[each.key, first.key])
        for each in others
    )
    return contest
