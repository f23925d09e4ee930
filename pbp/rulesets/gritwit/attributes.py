"""What the rulebook derives from the six attributes. Every division rounds up."""

from collections.abc import Iterable
from math import ceil
from statistics import median_low

from pbp.rulesets.attributes import Attribute

BODY: tuple[Attribute, ...] = ("str", "dex", "con")
MIND: tuple[Attribute, ...] = ("cha", "int", "wis")
IN_ORDER = BODY + MIND
"""The six attributes, in the rulebook's order."""


def pool_dice(scores: Iterable[int]) -> int:
    """The middle score of three gives the Grit or Wit dice: one to 8, two to 12, then three."""
    middle = median_low(scores)
    return 1 if middle <= 8 else 2 if middle <= 12 else 3


def speed(dexterity: int) -> int:
    """A sixth of DEX, doubled. The sixth is rounded first, so speed is always even."""
    return ceil(dexterity / 6) * 2


def endurance(score: int) -> int:
    """A sixth of CON is the Wound limit, and a sixth of WIS the Concession limit."""
    return ceil(score / 6)


def repertoire(score: int) -> int:
    """A third of INT is the skill limit, and a third of the Prime Requisite the special limit."""
    return ceil(score / 3)
