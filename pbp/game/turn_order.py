"""What a ruleset says of the fight in hand, so that shared code can keep it moving."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from pbp.game.audience import Thread
from pbp.game.sheet import Sheet
from pbp.game.state import Record, State


class FightRecord(Record):
    """A ruleset's record of a fight. Each thread has its own, under the thread's key."""


def whispered_fights(state: State) -> list[Thread]:
    """The private threads that have had a fight without a scene of their own."""
    kinds = (kind for kind, model in Record.kinds.items() if issubclass(model, FightRecord))
    keys = (key for kind in kinds for key in state.records(kind, Thread(()).key))
    return [Thread.with_key(key) for key in keys]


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
