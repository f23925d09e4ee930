"""Things as Grit and Wit counts them: each takes a slot, and silver is kept apart."""

from collections.abc import Iterable

from pbp.game import things
from pbp.game.names import fold

_MEASURES = (*things.MEASURES, "day")  # “3 days’ rations” take one slot


class Gear(things.Lot):
    @property
    def is_silver(self) -> bool:
        return things.singular(fold(self.name)) in ("silver", "silver piece", "silver coin", "sp")

    @property
    def is_purse(self) -> bool:
        """Whether this is a purse. Purses are worked out from the silver, and never listed."""
        return things.singular(fold(self.name)) in ("purse", "coin purse")

    @property
    def as_listed(self) -> str:
        """The plainest words for it that read back the same."""
        forms = (self.name, f"{self.name} x{self.quantity}")
        return next((form for form in forms if lot(form) == self), f"{self.quantity} {self.name}")


def lot(text: str) -> Gear:
    return Gear(*things.lot(text, _MEASURES))


def lots(text: str, known: Iterable[str]) -> list[Gear]:
    return [Gear(*each) for each in things.lots(text, known, _MEASURES)]
