"""What a ruleset says of the fight in hand, so that shared code can keep it moving."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from pbp.game.sheet import Sheet


class TurnOrder(ABC):
    @property
    @abstractmethod
    def round(self) -> int: ...

    @abstractmethod
    def fighting(self) -> Sequence[Sheet]:
        """The characters who can still act."""

    @abstractmethod
    def up(self) -> Sequence[Sheet]:
        """The characters whose turn it is."""

    @abstractmethod
    def pass_turn(self, sheets: Sequence[Sheet]) -> None:
        """End their turn with nothing done."""

    @abstractmethod
    def say_away(self, sheets: Sequence[Sheet]) -> None:
        """Tell the table that their turn has passed because their players are away."""

    @abstractmethod
    def advance(self) -> bool:
        """Start the next turn if this one is over. Returns whether there is more to look at."""

    def play_foe(self) -> bool:
        """Follow up with what the QM has ordered for one foe who is up, if there is anything."""
        return False
