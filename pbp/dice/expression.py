"""A roll that has been parsed and checked, and is ready to be thrown."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from pbp.dice import tree
from pbp.dice.pool import Dice
from pbp.dice.roll import Roll, Source


@dataclass(frozen=True)
class Expression:
    root: tree.Node
    pools: tuple[Dice, ...]
    label: str | None = None
    target: int | None = None

    def roll(self, source: Source) -> Roll:
        """Throw the pools from left to right. This never refuses."""
        thrown, totals = zip(*(dice.throw(source) for dice in self.pools), strict=True)
        unused = tree.passed_over(self.root, totals)
        thrown = tuple(pool.dropped() if at in unused else pool for at, pool in enumerate(thrown))
        return Roll(
            notation=self.notation,
            terms=tuple(t if isinstance(t, str) else thrown[t.pool] for t in self._terms),
            subtotal=tree.evaluate(self.root, totals),
            label=self.label,
            target=self.target,
        )

    @cached_property
    def notation(self) -> str:
        """The sum in its standard spelling, without target or label."""
        return tree.notation(self.root, self.pools)

    @cached_property
    def _terms(self) -> list[str | tree.Thrown]:
        terms: list[str | tree.Thrown] = []
        for kind, run in groupby(tree.spell(self.root, gap=" "), key=type):
            pieces = list(run)
            terms += ["".join(map(str, pieces)).strip()] if kind is str else pieces
        return terms
