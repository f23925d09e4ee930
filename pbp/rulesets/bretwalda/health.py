"""Hit points. At 0 a hero is down, and the QM rules on their fate."""

from pbp.game.audience import EVERYONE
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Characters, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.amounts import Amount, points
from pbp.rulesets.bretwalda.battle.fight import is_fighting
from pbp.rulesets.bretwalda.hero import Hero, heroes


def set_hit_points(table: Table, sheet: Hero, hp: int) -> None:
    """Set hit points. Everyone hears of a foe falling or rising, but only the QM of its total."""
    was, sheet.hp = sheet.hp, min(max(hp, 0), sheet.max_hp)
    if sheet.hp:
        table.tell(sheet.audience, "bretwalda_heroes.hit_points", sheet=sheet)
    if bool(was) != bool(sheet.hp):
        witnesses = EVERYONE if is_fighting(table, sheet) else sheet.audience
        kind = "bretwalda_heroes.rose" if sheet.hp else "bretwalda_heroes.fell"
        table.tell(witnesses, kind, sheet=sheet, category="event" if sheet.hp else "fall")


@verb(by=Role.QM, aliases=("damage", "hurt"))
def harm(table: Table, who: Characters, amount: Amount, *, reason: Text = "") -> None:
    """Take hit points from one character, several or all. Dice are rolled for each.

    [[harm Aelfstan 3: the thorns]] [[harm all 1d6: the roof falls in]]
    """
    for sheet in _living(table, who):
        lost = _tell_amount(table, sheet, amount, "bretwalda_heroes.harmed", reason)
        set_hit_points(table, sheet, sheet.hp - lost)


@verb(by=Role.QM)
def heal(table: Table, who: Characters, amount: Amount | None = None, *, reason: Text = "") -> None:
    """Give hit points back: a number, dice or, if you name no amount, all that were lost.

    [[heal Aelfstan 1d6: his wounds are bound]] [[heal all: a week at the minster]]
    """
    if not (hurt := [sheet for sheet in _living(table, who) if sheet.hp < sheet.max_hp]):
        raise Refusal("No one named has lost any hit points.")
    for sheet in hurt:
        given = amount or str(sheet.max_hp - sheet.hp)
        gained = _tell_amount(table, sheet, given, "bretwalda_heroes.healed", reason)
        set_hit_points(table, sheet, sheet.hp + gained)


def _living(table: Table, who: Characters) -> list[Hero]:
    for sheet in who:
        table.limit(sheet.status == "active", f"{sheet.name} is {sheet.status}.")
    if len(who) == 1:
        table.credit(who[0])
    return heroes(table, who)


def _tell_amount(table: Table, sheet: Hero, amount: str, kind: str, reason: str) -> int:
    total, rolls = points(table, amount, sheet.audience)
    table.tell(sheet.audience, kind, rolls=rolls, sheet=sheet, points=total, reason=reason)
    return total
