"""Each member's dice, against what fair dice would give."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import Literal

from pbp.campaign.campaign import Transaction
from pbp.game.members import Member
from pbp.store import views

ENOUGH_DICE = 30
"""The fewest dice whose average is judged. With fewer, the bell curve is a poor guide."""
MOST_BARS = 20
MOST_CHARTS = 4
_19_IN_20 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Throws:
    """One member's dice of one size."""

    sides: int
    faces: Counter[int]

    @property
    def count(self) -> int:
        return self.faces.total()

    @property
    def average(self) -> float:
        return sum(face * times for face, times in self.faces.items()) / self.count

    @property
    def expected(self) -> float:
        return (self.sides + 1) / 2

    @property
    def margin(self) -> float:
        """How far from expected the average of this many fair dice stays, 19 times in 20."""
        return _19_IN_20 * sqrt((self.sides**2 - 1) / 12 / self.count)

    @property
    def verdict(self) -> Literal["few", "usual", "high", "low"]:
        if self.count < ENOUGH_DICE:
            return "few"
        if abs(self.average - self.expected) <= self.margin:
            return "usual"
        return "high" if self.average > self.expected else "low"

    @property
    def faces_to_a_bar(self) -> int | None:
        """How many faces share one bar of the chart, or None if they cannot be shared evenly."""
        if 1 < self.sides <= MOST_BARS:
            return 1
        return self.sides // 10 if self.sides % 10 == 0 else None

    @property
    def bars(self) -> list[tuple[int, int]]:
        """Each bar's highest face, and how often its faces came up."""
        width = self.faces_to_a_bar or 1
        times = dict.fromkeys(range(width, self.sides + 1, width), 0)
        for face, seen in self.faces.items():
            times[face + -face % width] += seen
        return list(times.items())


@dataclass(frozen=True)
class Luck:
    member: Member
    charted: list[Throws]
    """The sizes of dice that the member threw most often."""
    dice: int


def luck(tx: Transaction) -> list[Luck]:
    thrown: dict[str, dict[int, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
    for author, draw in views.open_draws(tx.session):
        for sides, face in zip(draw.sides, draw.faces, strict=True):
            thrown[author][sides][face] += 1

    found = []
    for member in sorted(tx.state.read_all(Member).values(), key=lambda member: member.role):
        if sizes := [Throws(sides, faces) for sides, faces in thrown[member.key].items()]:
            sizes.sort(key=lambda throws: (-throws.count, throws.sides))
            charted = [throws for throws in sizes if throws.faces_to_a_bar][:MOST_CHARTS]
            found.append(Luck(member, charted, sum(throws.count for throws in sizes)))
    return found
