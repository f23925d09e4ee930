"""Keeping a Fight or a Parley moving by mail: early turns, the foes' turns, and who is up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from pbp.commands.early import drop_all_held
from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.invocation import Invocation
from pbp.game.members import Role
from pbp.game.sheet import Sheet
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.turn_order import TurnOrder
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attendance import is_being_undone, keep_moving
from pbp.rulesets.gritwit.blows import argue, attack
from pbp.rulesets.gritwit.conflict import Combatant, Conflict, Fray, Someone, Wave
from pbp.rulesets.gritwit.sheet import Adventurer
from pbp.rulesets.gritwit.turns import give_order


class Announced(Record):
    """What the table has been told, so that it is told once. Undo leaves it alone."""

    kind: ClassVar[str] = "announced"
    on_ledger: ClassVar[bool] = False

    stage: str | None = None
    """The stage of the conflict that was last announced, or None if there is no conflict."""
    played: dict[str, str] = {}
    """The stage at which each turn was last auto-played, so an undone turn is not replayed."""


@dataclass
class Waves(TurnOrder):
    """The turn order of a conflict: the quicker heroes, then the foes, then the other heroes."""

    fray: Fray

    @classmethod
    def of(cls, table: Table) -> Self | None:
        fray = Fray.latest(table)
        return cls(fray) if fray and not fray.over else None

    @property
    def round(self) -> int:
        return self.fray.round

    def fighting(self) -> list[Adventurer]:
        return self._heroes(self.fray.standing(foes=False))

    def up(self) -> list[Adventurer]:
        return self._heroes(self.fray.up)

    def pass_turn(self, sheets: Sequence[Sheet]) -> None:
        now = self.round
        for one in self._playing(sheets):
            one.acted = now

    def say_away(self, sheets: Sequence[Sheet]) -> None:
        _tell_passed(self.fray, self._playing(sheets), away=True)

    def play_foe(self) -> bool:
        fray, played = self.fray, self._announced.played
        for one in (one for one in fray.up if one.foe):
            orders, one.orders = one.orders, []
            if not orders and fray.conflict.auto and played.get(one.name) != self._stage:
                played[one.name] = self._stage
                orders = [_attack_by(fray, one, None)]
            for order in orders:
                fray.table.follow_up(order)
            if orders:
                return True
        return False

    def advance(self) -> bool:
        """Announce who is up, if that has changed. It is worked out from who has already acted."""
        if self._announced.stage != self._stage:
            self._announced.stage = self._stage
            _tell_order(self.fray, EVERYONE)
            _tell_of_foes(self.fray, QM_ONLY)
        return False

    @property
    def _announced(self) -> Announced:
        return self.fray.table.state.ensure(Announced, self.fray.table.thread.key)

    @property
    def _stage(self) -> str:
        return f"{self.fray.conflict.number} {self.round} {self.fray.up[0].place}"

    def _heroes(self, ones: list[Combatant]) -> list[Adventurer]:
        return [sheet for one in ones if not one.foe and (sheet := self.fray.sheet(one))]

    def _playing(self, sheets: Sequence[Sheet]) -> list[Combatant]:
        return [one for sheet in sheets if (one := self.fray.playing(sheet.key))]


def move_the_conflict_on(table: Table) -> None:
    if not (order := Waves.of(table)):
        _wind_up(table, Fray.latest(table))
    elif is_being_undone(table, Conflict.kind):
        order.advance()
    else:
        keep_moving(table, order)


def _tell_order(fray: Fray, audience: Audience) -> None:
    standing = [fray.shown(one) for one in fray.everyone if fray.stands(one)]
    waves = [[one for one in standing if one.place is wave] for wave in Wave]
    facts = fray.facts(up=[one.name for one in fray.up], waves=waves)
    fray.table.tell(audience, "gritwit_conflict.turn_order", category="turn", **facts)


def _tell_of_foes(fray: Fray, audience: Audience) -> None:
    foes = [fray.shown(one) for one in fray.standing(foes=True)]
    facts = fray.facts(foes=foes, are_up=fray.up[0].foe)
    fray.table.tell(audience, "gritwit_conflict.turn_foes", category="turn", **facts)


def _tell_passed(fray: Fray, ones: list[Combatant], *, away: bool) -> None:
    fray.table.tell(EVERYONE, "gritwit_conflict.turn_passed", category="turn", ones=ones, away=away)


def _wind_up(table: Table, fray: Fray | None) -> None:
    announced = table.state.get(Announced, table.thread.key)
    if announced and announced.stage:
        table.state.remove(announced)
        drop_all_held(table)
        if fray and not fray.conflict.ended:
            foes_won = bool(fray.standing(foes=True))
            table.tell(EVERYONE, "gritwit_conflict.over", fray=fray.summary, foes_won=foes_won)


def _attack_by(fray: Fray, foe: Combatant, target: Combatant | None) -> Invocation:
    return (attack if fray.fight else argue).invoke(foe.name, foe=target.name if target else None)


@verb(aside=True)
def round_(table: Table) -> None:
    """Send yourself how the Fight or the Parley stands, and who is up.

    [[round]]
    """
    fray = Fray.going_on(table)
    asker = frozenset({table.author.key})
    _tell_order(fray, asker)
    if table.by_qm:
        _tell_of_foes(fray, asker)


@verb(by=Role.QM, public=True, aliases=("foes argue",))
def foes_attack(table: Table, hero: Someone | None = None, *, auto: bool = False) -> None:
    """Have all the foes attack or argue, now or when their turn next comes.

    They share out the heroes unless you name one. With “auto” they do so every round. For one
    foe, use “attack Mirela as wolf 2”.

    [[foes attack]] [[foes attack Mirela]] [[foes attack auto]]
    """
    fray = Fray.going_on(table)
    if hero and (hero.foe or not fray.stands(hero)):
        raise Refusal(f"{hero.name} is not a hero who is still in the {fray.title}.")
    fray.conflict.auto |= auto
    if up := [one for one in fray.up if one.foe]:
        table.tell(EVERYONE, "gritwit_conflict.turn_onslaught", category="turn", fray=fray.summary)
        for foe in up:
            table.follow_up(_attack_by(fray, foe, hero))
        return
    foes = fray.standing(foes=True)
    for foe in foes:
        give_order(table, foe, _attack_by(fray, foe, hero))
    table.tell(QM_ONLY, "gritwit_conflict.ordered", foes=[foe.name for foe in foes])


@verb(by=Role.QM, public=True)
def foes_wait(table: Table) -> None:
    """Take back the foes' orders, and stop them attacking by themselves.

    [[foes wait]]
    """
    fray = Fray.going_on(table)
    fray.conflict.auto = False
    for one in fray.everyone:
        one.orders = []
    table.tell(QM_ONLY, "gritwit_conflict.waiting")


@verb(by=Role.QM, public=True, aliases=("skip",))
def next_(table: Table, who: Someone | None = None, *, reason: Text = "") -> None:
    """Wait no longer: all who are up lose this turn, or just the one whom you name.

    To play an absent hero's turn instead, use “attack as Mirela”.

    [[next]] [[next Mirela: she hangs back]]
    """
    fray = Fray.going_on(table)
    passed, now = [who] if who else fray.up, fray.round
    if who and who not in fray.up:
        raise Refusal(f"{who.name} is not up. [[round]] says who is.")
    for one in passed:
        one.acted, one.orders = now, []
    if reason:
        table.tell(EVERYONE, "gritwit_conflict.passed", passed=passed, reason=reason)
    else:
        _tell_passed(fray, passed, away=False)
