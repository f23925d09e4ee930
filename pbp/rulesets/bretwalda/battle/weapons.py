"""Weapons. Their dice are house rules; a hero fights with what the inventory lists."""

from dataclasses import dataclass
from typing import Annotated

from pbp.game.table import Table
from pbp.game.values import Reads
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.terms import Skill
from pbp.rulesets.weapons import UNARMED, Armoury

ATTACK_SKILLS: tuple[Skill, ...] = ("battle-craft", "shoot", "smite")


@dataclass(frozen=True)
class Weapon:
    name: str | None
    """The weapon's kind, or None for teeth and claws."""
    dice: str
    missile: bool = False
    instead_of: str | None = None
    """The missile weapon that its wielder would otherwise have used."""

    def skills(self, thrown: bool) -> tuple[Skill, ...]:
        """Return the skills that fit this weapon, the usual one first."""
        if self.missile:
            return ("shoot",)
        if self.name == UNARMED:
            return ("smite",)
        return ("battle-craft", "shoot") if thrown else ("battle-craft",)


def armoury(house: HouseRules) -> Armoury:
    return Armoury(house.weapons, house.missile_weapons)


def weapon_called(table: Table, typed: str) -> str:
    return armoury(table.rules(HouseRules)).called(typed)


def _own_weapon(table: Table, typed: str) -> str:
    inventory = table.actor(Hero).inventory if table.acting_as or not table.by_qm else {}
    return armoury(table.rules(HouseRules)).called(typed, inventory)


OwnWeapon = Annotated[str, Reads(_own_weapon)]


def wielded(
    sheet: Hero, house: HouseRules, named: str | None, *, in_hand: str | None, free_blow: bool
) -> Weapon:
    """The weapon named, or else the one last used, or else the best. A free blow is never shot."""
    arms = armoury(house)
    if in_hand and not arms.is_to_hand(in_hand, sheet.inventory):
        in_hand = None
    kind = named or in_hand or arms.best(sheet.inventory)
    usual = kind
    if free_blow and not named and kind in arms.missiles:
        kind = arms.best(sheet.inventory, "hand") or kind
    instead_of = usual if kind != usual else None
    if sheet.damage and not named:
        return Weapon(kind, sheet.damage, kind in arms.missiles, instead_of)
    kind = kind or UNARMED
    return Weapon(kind, arms.dice(kind), kind in arms.missiles, instead_of)
