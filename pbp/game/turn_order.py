"""The interface to a ruleset's fight, through which shared code moves the turns along."""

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
        """End these characters' turns with nothing done."""

    @abstractmethod
    def say_away(self, sheets: Sequence[Sheet]) -> None:
        """Tell the table that these characters' turns passed because their players are away."""

    @abstractmethod
    def advance(self) -> bool:
        """Start the next turn if this one is over. Returns whether there is more to look at."""

    def play_foe(self) -> bool:
        """Queue the QM's standing order for one foe whose turn it is. Returns whether it did."""
        return False
