"""Keeping a Fight or a Parley moving by mail: early turns, the foes' turns, and who is up."""

from typing import ClassVar

from pbp.commands.early import drop_all_held, play_held
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.invocation import Invocation
from pbp.game.members import Role
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attendance import is_away
from pbp.rulesets.gritwit.blows import argue, attack
from pbp.rulesets.gritwit.conflict import Combatant, Fray, Someone
from pbp.rulesets.gritwit.turns import give_order


class Announced(Record):
    """What the table has been told, so that it is told once. Undo leaves it alone."""

    kind: ClassVar[str] = "announced"
    on_ledger: ClassVar[bool] = False

    stage: str | None = None
    """None when nothing is going on."""
    played: dict[str, str] = {}
    """The stage in which each one's turn was last played unbidden. Undone, it is the QM's."""


def keep_moving(table: Table) -> None:
    """After a post: play what was waiting for its turn, then say who is up."""
    fray = Fray.latest(table)
    if not fray or fray.over:
        _wind_up(table, fray)
        return
    announced, up = table.state.ensure(Announced, table.thread.key), fray.up
    stage = f"{fray.conflict.number} {fray.round} {up[0].place}"
    for one in up:
        if not one.foe and play_held(table, one.character or ""):
            table.tell(EVERYONE, "gritwit_conflict.turn_come", category="turn", one=one)
            return
        if one.orders:
            for order in one.orders:
                table.follow_up(order)
            one.orders = []
            return
        if announced.played.get(one.name) != stage and (command := _unbidden(fray, one)):
            announced.played[one.name] = stage
            table.follow_up(command)
            return
    if announced.stage != stage:
        announced.stage = stage
        table.tell(EVERYONE, "gritwit_conflict.turn_order", category="turn", fray=fray)
        table.tell(QM_ONLY, "gritwit_conflict.turn_foes", category="turn", fray=fray)


def _unbidden(fray: Fray, one: Combatant) -> Invocation | None:
    """The command for a turn that no one need post: a foe's on “auto”, or an absent hero's."""
    if one.foe:
        return _attack_by(fray, one, None) if fray.conflict.auto else None
    # With every hero away, the foes would have it all their own way.
    if _away(fray, one) and not all(_away(fray, hero) for hero in fray.standing(foes=False)):
        return next_.invoke(who=one.name)
    return None


def _away(fray: Fray, hero: Combatant) -> bool:
    sheet = fray.sheet(hero)
    return sheet is not None and is_away(fray.table, sheet)


def _wind_up(table: Table, fray: Fray | None) -> None:
    announced = table.state.get(Announced, table.thread.key)
    if announced and announced.stage:
        table.state.remove(announced)
        drop_all_held(table)
        if fray and not fray.conflict.ended:
            table.tell(EVERYONE, "gritwit_conflict.over", fray=fray)


def _attack_by(fray: Fray, foe: Combatant, target: Combatant | None) -> Invocation:
    return (attack if fray.fight else argue).invoke(foe.name, foe=target.name if target else None)


@verb(aside=True)
def round_(table: Table) -> None:
    """Send yourself how the Fight or the Parley stands, and who is up.

    [[round]]
    """
    fray = Fray.going_on(table)
    table.reply("gritwit_conflict.turn_order", category="turn", fray=fray)
    if table.by_qm:
        table.reply("gritwit_conflict.turn_foes", category="turn", fray=fray)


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
        table.tell(EVERYONE, "gritwit_conflict.turn_onslaught", category="turn", fray=fray)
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
        away = all(_away(fray, one) for one in passed)
        table.tell(
            EVERYONE, "gritwit_conflict.turn_passed", category="turn", ones=passed, away=away
        )
