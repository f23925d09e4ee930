"""Dice of one kind thrown together, with their rerolls, explosions, keeps and counts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from pbp.dice.limits import MAX_THROWS
from pbp.dice.roll import Die, Pool, Source

FUDGE = range(-1, 2)


@dataclass(frozen=True)
class Selection:
    keeps: bool
    highest: bool
    count: int

    def survivors(self, ranked: list[int]) -> list[int]:
        """What is left of dice that are ranked from lowest to highest."""
        split = max(len(ranked) - self.count, 0) if self.highest else self.count
        return ranked[split:] if self.keeps == self.highest else ranked[:split]


@dataclass(frozen=True)
class Dice:
    """A pool before it is thrown. Each condition is the range of faces that meets it."""

    notation: str
    count: int
    faces: range
    rerolls: tuple[range, ...] = ()
    rerolls_once: tuple[range, ...] = ()
    explosions: tuple[range, ...] = ()
    selections: tuple[Selection, ...] = ()
    successes: range | None = None

    def throw(self, source: Source) -> tuple[Pool, int]:
        """The dice as they fell, and what they come to."""
        throws = [throw for _ in range(self.count) for throw in self._throw_one(source)]
        faces = [face for face, _ in throws]
        kept = [place for place, (_, stands) in enumerate(throws) if stands]
        kept.sort(key=faces.__getitem__)
        for selection in self.selections:
            kept = selection.survivors(kept)
        if self.successes is None:
            total = sum(faces[place] for place in kept)
        else:
            kept = [place for place in kept if faces[place] in self.successes]
            total = len(kept)
        sides, counted = len(self.faces), set(kept)
        dice = [Die(sides=sides, face=face, kept=at in counted) for at, face in enumerate(faces)]
        return Pool(notation=self.notation, dice=tuple(dice)), total

    def _throw_one(self, source: Source) -> Iterator[tuple[int, bool]]:
        """One die and all that it sets off: each face, and whether it stands."""
        second_chance = True
        for throws_left in reversed(range(MAX_THROWS)):
            face = self.faces[source(len(self.faces)) - 1]
            if throws_left and _meets(face, self.rerolls):
                yield face, False
            elif throws_left and second_chance and _meets(face, self.rerolls_once):
                second_chance = False
                yield face, False
            else:
                yield face, True
                if not _meets(face, self.explosions):
                    return
                second_chance = True

    def read(self, pool: Pool) -> list[int]:
        """What each kept die of a throw came to, with its explosions.

        A count or a keep takes each explosion for a new die, and in a count the misses matter too.
        """
        if self.successes is not None:
            return [die.face for die in pool.dice]
        values, goes_on = list[int](), False
        for face in (die.face for die in pool.dice if die.kept):
            values.append(face + (values.pop() if goes_on else 0))
            goes_on = not self.selections and _meets(face, self.explosions)
        return values

    @property
    def bounds(self) -> tuple[int, int]:
        """The lowest and highest totals that these dice could come to."""
        fewest, most = self.count, self.count * (MAX_THROWS if self.explosions else 1)
        for selection in self.selections:
            if selection.keeps:
                fewest, most = min(fewest, selection.count), min(most, selection.count)
            else:
                fewest, most = max(fewest - selection.count, 0), max(most - selection.count, 0)
        if self.successes is not None:
            return 0, most
        return min(fewest * self.faces[0], most * self.faces[0]), most * self.faces[-1]

    @cached_property
    def mean_throws(self) -> Fraction | None:
        """How often each die is thrown on average, or None if it would never stop."""
        if not (self.rerolls or self.rerolls_once or self.explosions):
            return Fraction(1)
        clear = self._count_clear(lambda face: True)
        if not clear:
            return None

        def chance(test: Callable[[int], bool]) -> Fraction:
            return Fraction(self._count_clear(test), clear)

        retried = chance(lambda face: _meets(face, self.rerolls_once))
        stops = chance(lambda face: not _meets(face, self.explosions))
        stops_at_once = chance(lambda face: not _meets(face, self.explosions + self.rerolls_once))
        if not stops:
            return None
        throws_to_stand = Fraction(len(self.faces), clear) * (1 + retried)
        return throws_to_stand / (stops_at_once + retried * stops)

    def _count_clear(self, test: Callable[[int], bool]) -> int:
        """How many faces pass the test, of those that `r` lets stand."""
        # Between the conditions' edges all faces behave alike, so a d1000000 is as quick as a d6.
        spans = (self.faces, *self.rerolls, *self.rerolls_once, *self.explosions)
        edges = sorted({edge for span in spans for edge in (span.start, span.stop)})
        return sum(
            stop - start
            for start, stop in pairwise(edges)
            if test(start) and not _meets(start, self.rerolls)
        )


def _meets(face: int, conditions: tuple[range, ...]) -> bool:
    return any(face in condition for condition in conditions)
