"""Counting ranked votes, by instant runoff or by Schulze's method. Neither uses chance."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate

Ranking = Mapping[str, int]
"""One voter's rank for each option that they ranked. The lowest is best, and ranks may be equal."""
Votes = dict[str, Fraction]

MAX_ROUNDS_TRIED = 1_000


class InstantRunoff:
    """Drops the weakest option, round by round, until one has most of the votes that are left.

    Where several tie for last, each is tried in turn. If that changes the winner, the result is a
    tie. A voter who ranks options equally shares their vote among them.
    """

    def __init__(self, options: Sequence[str], rankings: Sequence[Ranking]) -> None:
        self._options = tuple(options)
        self._ballots = [
            (dict(ranks), voters)
            for ranks, voters in Counter(frozenset(each.items()) for each in rankings).items()
        ]
        self._winners: dict[tuple[str, ...], set[str]] = {}
        self.winners = self._winners_among(self._options)

    def rounds(self, winner: str | None) -> list[Votes]:
        """The rounds that lead to this winner or, with none, up to the tie."""
        rounds, standing = [], self._options
        while True:
            rounds.append(votes := self._votes(standing))
            ways = self._next_rounds(votes)
            if len(ways) > 1:
                ways = [way for way in ways if winner in self._winners.get(way, ())]
            if not ways:
                return rounds
            standing = ways[0]

    def _winners_among(self, standing: tuple[str, ...]) -> set[str]:
        if standing not in self._winners:
            votes = self._votes(standing)
            if not (ways := self._next_rounds(votes)):
                winners = {max(votes, key=votes.__getitem__)}
            elif ways[1:] and len(self._winners) > MAX_ROUNDS_TRIED:
                winners = set(standing)
            else:
                winners = set().union(*map(self._winners_among, ways))
            self._winners[standing] = winners
        return self._winners[standing]

    def _votes(self, standing: tuple[str, ...]) -> Votes:
        votes = dict.fromkeys(standing, Fraction())
        piles: Counter[frozenset[str]] = Counter()
        for ranking, voters in self._ballots:
            piles[favourites(ranking, votes)] += voters
        for sharing, voters in piles.items():
            for option in sharing:
                votes[option] += Fraction(voters, len(sharing))
        return votes

    def _next_rounds(self, votes: Votes) -> list[tuple[str, ...]]:
        """Each set of options that could go on to the next round."""
        if len(votes) == 1 or 2 * max(votes.values()) > sum(votes.values()):
            return []
        rising = sorted(votes, key=votes.__getitem__)
        sums = list(accumulate(votes[option] for option in rising))
        # Drop at once the options that could not overtake the next even with all their votes
        # together.
        hopeless = max(
            (n for n in range(1, len(rising)) if sums[n - 1] < votes[rising[n]]), default=0
        )
        last = {option for option in rising if votes[option] == sums[0]}
        out = set(rising[:hopeless]) or (self._unlinked(last, votes) if last < set(votes) else None)
        drops = [out] if out else [{option} for option in votes if option in last]
        return [tuple(option for option in votes if option not in drop) for drop in drops]

    def _unlinked(self, last: set[str], votes: Votes) -> set[str]:
        """Return the last-placed options that can go in any order, since they share no voter."""
        unlinked = set(last)
        for ranking, _ in self._ballots:
            shared = last.intersection(ranking)
            if len(shared) > 1 and last & favourites(ranking, votes):
                unlinked -= shared
        return unlinked


def favourites(ranking: Ranking, standing: Collection[str]) -> frozenset[str]:
    """The options that this voter ranks highest of those still standing."""
    left = {option: rank for option, rank in ranking.items() if option in standing}
    best = min(left.values(), default=0)
    return frozenset(option for option, rank in left.items() if rank == best)


def head_to_head(options: Sequence[str], rankings: Sequence[Ranking]) -> Counter[tuple[str, str]]:
    """How many voters put each option above each other. An unranked one is below all the rest."""
    preferred: Counter[tuple[str, str]] = Counter()
    for ranking in rankings:
        for option, rank in ranking.items():
            preferred.update((option, o) for o in options if ranking.get(o, rank + 1) > rank)
    return preferred


def schulze_defeats(options: Sequence[str], preferred: Counter[tuple[str, str]]) -> dict[str, int]:
    """How many options beat each one, by the strongest paths. A winner has none."""
    path = {
        a: {b: preferred[a, b] if preferred[a, b] > preferred[b, a] else 0 for b in options}
        for a in options
    }
    for via in options:
        for a in options:
            for b in options:
                path[a][b] = max(path[a][b], min(path[a][via], path[via][b]))
    return {a: sum(path[b][a] > path[a][b] for b in options) for a in options}
