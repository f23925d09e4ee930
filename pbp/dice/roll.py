"""A roll as a value: every die, every modifier, the target and the verdict."""

from collections.abc import Callable
from typing import Self

from pydantic import BaseModel, ConfigDict, JsonValue

Source = Callable[[int], int]
"""Given a die's number of sides, returns a number from 1 to that."""


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Die(_Value):
    sides: int
    face: int
    kept: bool = True
    """False when dropped or rerolled, or when it misses in a count of successes."""


class Pool(_Value):
    """Dice thrown together, such as the `4d6kh3` of a longer sum, in the order drawn."""

    notation: str
    dice: tuple[Die, ...]

    def dropped(self) -> Self:
        dice = tuple(Die(sides=die.sides, face=die.face, kept=False) for die in self.dice)
        return self.model_copy(update={"dice": dice})


class Modifier(_Value):
    value: int
    source: str
    by_hand: bool = False
    """Added by a player or the QM, rather than by the rules."""


class Roll(_Value):
    notation: str
    terms: tuple[Pool | str, ...]
    """The sum as it reads: pools, and the arithmetic between them, such as `+ 1`."""
    subtotal: int
    """What the terms come to, before modifiers."""
    modifiers: tuple[Modifier, ...] = ()
    label: str | None = None
    target: int | None = None
    under: bool = False
    """Success is at or under the target, rather than at or over."""
    natural: bool | None = None
    """A verdict that the die settles whatever the target, such as a natural 20."""
    verdict: bool | None = None
    """A verdict that the rules gave, which needs no target."""
    rank: int | None = None
    """How good the roll is, where the rules read its dice one by one. Higher is better."""
    hidden_target: bool = False
    """Only the QM is shown the target and the verdict."""
    basis: dict[str, JsonValue] = {}
    """What a ruleset needs in order to re-rule it. Never shown."""

    @property
    def dice(self) -> list[Die]:
        return [die for term in self.terms if isinstance(term, Pool) for die in term.dice]

    @property
    def faces(self) -> list[int]:
        return [die.face for die in self.dice]

    @property
    def total(self) -> int:
        return self.subtotal + sum([modifier.value for modifier in self.modifiers])

    @property
    def success(self) -> bool | None:
        if self.target is None:
            return None if self.hidden_target else self.verdict
        if self.verdict is not None:
            return self.verdict
        if self.natural is not None:
            return self.natural
        return self.total <= self.target if self.under else self.total >= self.target

    def but(self, **changes: object) -> Self:
        """Return a copy with these fields changed, such as the same dice against a new target."""
        return self.model_validate({**self.__dict__, **changes})
