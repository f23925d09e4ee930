"""Wounds. They last until the QM heals them, and to reach the limit is to die."""

from typing import Annotated

from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.gritwit.sheet import Adventurer

Count = Annotated[int, between(1, 99)]


def set_wounds(sheet: Adventurer, wounds: int) -> None:
    sheet.wounds = min(wounds, sheet.wound_limit)
    if sheet.wounds == sheet.wound_limit:
        sheet.status = "dead"
    elif sheet.status == "dead":
        sheet.status = "active"


def die_at_the_limit(table: Table, was: Adventurer, sheet: Adventurer) -> None:
    """Kill a character whom the QM's `set` has brought to their Wound limit."""
    worse = sheet.wounds > was.wounds or sheet.wound_limit < was.wound_limit
    fatal = sheet.status == "active" and sheet.wounds >= sheet.wound_limit
    if worse and fatal and table.overruling is None:
        set_wounds(sheet, sheet.wounds)
        table.tell(sheet.audience, "gritwit.wounded", sheet=sheet, reason="")


@verb(by=Role.QM)
def wound(table: Table, who: Adventurer, wounds: Count = 1, *, reason: Text = "") -> None:
    """Wound a character outright, whatever their Grit. At the Wound limit they die.

    [[wound Mirela: the fall]] [[wound Mirela 2]]
    """
    if who.status != "active":
        raise Refusal(f"{who.name} is {who.status}.")
    set_wounds(table.credit(who), who.wounds + wounds)
    table.tell(who.audience, "gritwit.wounded", sheet=who, reason=reason)


@verb(by=Role.QM)
def heal(table: Table, who: Adventurer, wounds: Count | None = None, *, reason: Text = "") -> None:
    """Heal all of a character's Wounds, or some. With “overrule” it raises the dead.

    [[heal Mirela: a week abed]] [[heal Mirela 1]]
    """
    table.limit(who.status != "dead", f"{who.name} is dead.")
    if not who.wounds and who.status != "dead":
        raise Refusal(f"{who.name} has no Wounds.")
    had = min(who.wounds, who.wound_limit)  # a sheet may be past its limit, and healing never kills
    set_wounds(table.credit(who), max(0, had - wounds) if wounds else 0)
    table.tell(who.audience, "gritwit.healed", sheet=who, reason=reason)
