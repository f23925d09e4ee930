"""Reading the foes of a Fight or a Parley, and their figures."""

from dataclasses import dataclass
from typing import Annotated

from pbp.game.table import Table
from pbp.game.values import MAX_LINE, Reads, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.amounts import Amount
from pbp.rulesets.bands import checked_band, clauses

_FIELDS = {"grit": "pool", "wounds": "limit", "score": "score", "harm": "harm"}

FoeFigure = Annotated[int, between(1, 99)]


@dataclass
class Band:
    """Foes of one kind."""

    name: str
    size: int
    given: dict[str, str | int]
    """The fields of a Foe that the QM gave."""


@verb("fight", synonyms={"wit": "grit", "pool": "grit", "concessions": "wounds", "limit": "wounds"})
def one_kind(
    table: Table,
    name: str,
    *,
    grit: Amount | None = None,
    wounds: FoeFigure | None = None,
    score: FoeFigure | None = None,
    harm: Amount | None = None,
) -> None:
    """The grammar of one kind of foe, in `fight` or `parley`. It is read, and never run.

    [[fight 3 wolves grit 2d6 wounds 1 score 12 harm 1d6]]
    """


def _bands(table: Table, words: str) -> list[Band]:
    if len(words) > MAX_LINE:
        raise Refusal(f"That list is over {MAX_LINE:,} characters long.")
    bands = []
    for figures in clauses(table, words, one_kind):
        name, size = checked_band(figures.pop("name"), one_kind)
        bands.append(Band(name, size, {_FIELDS[word]: value for word, value in figures.items()}))
    if not bands:
        raise Refusal("Name the foes, such as “3 wolves grit 2d6, ogre”.")
    return bands


Bands = Annotated[list[Band], Reads(_bands, greedy=True)]
