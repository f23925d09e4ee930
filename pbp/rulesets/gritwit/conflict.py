"""A Fight or a Parley: who is in it, how they fare and who is up. All of it is house rules.

The round and whose turn it is are worked out from who has acted, and never stored. So undoing an
action gives back the turn, and undoing the last blow takes up the Fight again.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import BaseModel, NonNegativeInt

from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.invocation import Invocation
from pbp.game.names import matching, no_one_called
from pbp.game.plain import snapshot
from pbp.game.sheet import Name
from pbp.game.table import Table
from pbp.game.turn_order import FightRecord
from pbp.game.values import Reads
from pbp.refusal import Refusal
from pbp.rulesets.bands import endings, for_advice, kind_of, names_of_foe, readings
from pbp.rulesets.gritwit.house import Foe, GritWitHouse
from pbp.rulesets.gritwit.sheet import Adventurer
from pbp.rulesets.gritwit.wounds import set_wounds

ConflictForm = Literal["fight", "parley"]


class Wave(IntEnum):
    BEFORE = 0
    FOES = 1
    AFTER = 2


class LastHarm(BaseModel):
    """The latest harm that someone took, and how they stood before it."""

    entry: int
    pool: int
    hurts: int
    hurts_after: int


class Combatant(BaseModel):
    name: Name
    place: Wave
    pool: NonNegativeInt
    character: str | None = None
    figures: Foe | None = None
    """The foe's figures, if it has no sheet."""
    hurts: NonNegativeInt = 0
    """Concessions, or the Wounds of a foe with no sheet."""
    left: bool = False
    acted: int = 0
    """The latest round in which they have had their turn."""
    acted_in_post: int = 0
    moved: int = 0
    """The latest round in which they moved."""
    in_hand: str | None = None
    """The weapon that they last attacked with."""
    order: Invocation | None = None
    second_order: Invocation | None = None
    last_blow: LastHarm | None = None

    @property
    def orders(self) -> list[Invocation]:
        """What the QM has a foe do when its turn comes: an action and a move, at most."""
        return [order for order in (self.order, self.second_order) if order]

    @orders.setter
    def orders(self, orders: list[Invocation]) -> None:
        self.order, self.second_order = [*orders, None, None][:2]

    @property
    def foe(self) -> bool:
        return self.place is Wave.FOES

    @property
    def audience(self) -> Audience:
        """Who may see their figures and their rolls."""
        return QM_ONLY if self.foe else EVERYONE


class Conflict(FightRecord):
    """A thread's latest Fight or Parley. It is kept when over, so its last blow can be ruled on."""

    kind: ClassVar[str] = "conflict"

    number: int
    """The number of the entry that began it."""
    form: ConflictForm
    combatants: dict[str, Combatant] = {}
    auto: bool = False
    """The foes attack by themselves."""
    ended: bool = False


def absorb(pool: int, harm: int) -> tuple[int, bool]:
    """What is left of a pool, and whether the harm went past it: one Wound, or one Concession."""
    return max(0, pool - harm), harm > pool


class FraySummary(NamedTuple):
    """What the macros are told of a Fight or a Parley."""

    fight: bool
    title: str
    pool_name: str
    round: int


@dataclass
class Fray:
    """A conflict, read together with the sheets of those in it."""

    table: Table
    conflict: Conflict

    @classmethod
    def latest(cls, table: Table) -> "Fray | None":
        conflict = table.state.get(Conflict, table.thread.key)
        return cls(table, conflict) if conflict else None

    @classmethod
    def going_on(cls, table: Table) -> "Fray":
        if not (fray := cls.latest(table)) or fray.over:
            cure = "Start one: [[fight 3 wolves]]." if table.by_qm else "The QM starts one."
            raise Refusal(f"No Fight or Parley is going on. {cure}")
        return fray

    @property
    def house(self) -> GritWitHouse:
        return self.table.rules(GritWitHouse)

    @property
    def fight(self) -> bool:
        return self.conflict.form == "fight"

    @property
    def title(self) -> str:
        return self.conflict.form.title()

    @property
    def pool_name(self) -> str:
        return "Grit" if self.fight else "Wit"

    # Who is in it

    @property
    def everyone(self) -> list[Combatant]:
        return list(self.conflict.combatants.values())

    def sheet(self, one: Combatant) -> Adventurer | None:
        return self.table.sheet(one.character, Adventurer) if one.character else None

    def playing(self, character: str | None) -> Combatant | None:
        return next((one for one in self.everyone if one.character == character), None)

    def stands(self, one: Combatant) -> bool:
        sheet = self.sheet(one)
        if one.left or (sheet and sheet.status != "active"):
            return False
        return bool(sheet and self.fight) or one.hurts < self.limit(one)

    def standing(self, *, foes: bool) -> list[Combatant]:
        return [one for one in self.everyone if one.foe == foes and self.stands(one)]

    @property
    def over(self) -> bool:
        return self.conflict.ended or not (self.standing(foes=True) and self.standing(foes=False))

    def named(self, typed: str) -> Combatant:
        """Find a combatant by name. “Wolf” is the first wolf that is up, or else still standing."""
        names = [(name, one) for one in self.everyone for name in self._names(one)]
        for words in readings(typed):
            found = matching(words, names) or matching(words, endings(names))
            if len(kinds := {kind_of(one.name) for _, one in found}) == 1:
                alike = [one for one in self.everyone if kind_of(one.name) in kinds]
                ones = [found[0][1]] if words[-1:].isdigit() else alike
                return min(ones, key=lambda one: (not self.stands(one), one not in self.up))
            if found:
                raise Refusal(f"“{typed}” could be {' or '.join(sorted(kinds))}. Say which.")
        known = [(name, one) for name, one in names if one.foe or self.table.by_qm]
        raise no_one_called(f"one in the {self.title}", typed, for_advice(known))

    def _names(self, one: Combatant) -> list[str]:
        if one.foe and not one.character:
            return names_of_foe(one.name)
        sheet = None if one.foe else self.sheet(one)
        return [one.name, *(sheet.aliases if sheet else [])]

    # How they fare

    def hurts(self, one: Combatant) -> int:
        sheet = self.sheet(one)
        return sheet.wounds if sheet and self.fight else one.hurts

    def limit(self, one: Combatant) -> int:
        if sheet := self.sheet(one):
            return sheet.wound_limit if self.fight else sheet.concession_limit
        assert one.figures
        return one.figures.limit

    def set_hurts(self, one: Combatant, hurts: int) -> None:
        if (sheet := self.sheet(one)) and self.fight:
            set_wounds(sheet, hurts)
        else:
            one.hurts = hurts

    def harm(self, one: Combatant, harm: int, entry: int) -> bool:
        """Take harm off the pool, and say whether it went past."""
        pool, hurts = one.pool, self.hurts(one)
        one.pool, hurt = absorb(pool, harm)
        if hurt:
            self.set_hurts(one, hurts + 1)
        one.last_blow = LastHarm(entry=entry, pool=pool, hurts=hurts, hurts_after=self.hurts(one))
        return hurt

    # Whose turn it is

    @property
    def round(self) -> int:
        acted = [one.acted for one in self.everyone if self.stands(one)] or [0]
        return max(min(acted) + 1, *acted)  # one who is back on their feet may be rounds behind

    @property
    def up(self) -> list[Combatant]:
        """The combatants whose turn it is: the earliest wave in which some have yet to act."""
        now = self.round
        waiting = [one for one in self.everyone if one.acted < now and self.stands(one)]
        place = min((one.place for one in waiting), default=None)
        return [one for one in waiting if one.place is place]

    def slot_in(self, one: Combatant) -> None:
        """Add a combatant. If their wave has gone by in this round, they wait for the next."""
        if not self.over:
            one.acted = self.round if one.place < self.up[0].place else self.round - 1
        self.conflict.combatants[f"{self.table.entry.id}.{len(self.everyone)}"] = one

    # Telling of it

    @property
    def summary(self) -> FraySummary:
        return FraySummary(self.fight, self.title, self.pool_name, self.round)

    def shown(self, one: Combatant) -> Any:
        """A combatant as the macros get them, with how they fare."""
        return snapshot(one, hurts=self.hurts(one), limit=self.limit(one), stands=self.stands(one))

    def facts(self, **more: Any) -> dict[str, Any]:
        """A note's facts: the conflict, and these, with each combatant as they now stand."""
        shown = {name: self.shown(one) for name, one in more.items() if isinstance(one, Combatant)}
        return {"fray": self.summary, **more, **shown}


Someone = Annotated[Combatant, Reads(lambda table, words: Fray.going_on(table).named(words))]
