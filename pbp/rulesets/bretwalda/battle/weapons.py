"""Weapons. Their dice are house rules; a hero fights with what the inventory lists."""

from dataclasses import dataclass
from typing import Annotated

from pbp.game.names import unknown
from pbp.game.table import Table
from pbp.game.values import Reads
from pbp.refusal import Refusal
from pbp.rulesets.amounts import average
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import UNARMED, HouseRules
from pbp.rulesets.bretwalda.terms import Skill
from pbp.rulesets.things import kinds_in, words_of

ATTACK_SKILLS: tuple[Skill, ...] = ("battle-craft", "shoot", "smite")

_BARE = (["fist"], ["foot"], ["feet"], ["hand"], ["bare", "hand"])


@dataclass(frozen=True)
class Weapon:
    name: str | None
    """None for teeth and claws."""
    dice: str
    missile: bool = False

    def skills(self, thrown: bool) -> tuple[Skill, ...]:
        """Those that fit, the usual one first. Two skills cover a hurled weapon."""
        if self.missile:
            return ("shoot",)
        if self.name == UNARMED:
            return ("smite",)
        return ("battle-craft", "shoot") if thrown else ("battle-craft",)


def carried(sheet: Hero, house: HouseRules) -> list[str]:
    return [kind for item in sheet.inventory for kind in kinds_in(item, house.weapons)]


def weapon_called(table: Table, typed: str) -> str:
    house, wanted = table.rules(HouseRules), words_of(typed)
    if wanted in _BARE:
        return UNARMED
    for kind in house.weapons:
        if wanted == words_of(kind):
            return kind
    raise unknown("weapon", typed, house.weapons)


def _own_weapon(table: Table, typed: str) -> str:
    """A kind of weapon, or one by its name in the actor's inventory."""
    house, wanted = table.rules(HouseRules), words_of(typed)
    if typed[:1].isdecimal():  # what is left of "wolf 9"
        raise Refusal(f"No such foe has the number {typed.split()[0]}. [[round]] lists them.")
    if wanted not in map(words_of, house.weapons):
        for item in table.actor(Hero).inventory:
            kinds = kinds_in(item, house.weapons)
            if kinds and wanted and wanted == words_of(item)[: len(wanted)]:
                return kinds[0]
    return weapon_called(table, typed)


OwnWeapon = Annotated[str, Reads(_own_weapon)]


def wielded(sheet: Hero, house: HouseRules, named: str | None, *, close: bool) -> Weapon:
    """The weapon named, or else the best that is carried, and no missile at close quarters."""

    def merit(kind: str) -> tuple[bool, float]:
        return not (close and kind in house.missile_weapons), average(house.weapons[kind])

    kind = named or max(carried(sheet, house), key=merit, default=None)
    if sheet.damage and not named:
        return Weapon(kind, sheet.damage, kind in house.missile_weapons)
    kind = kind or UNARMED
    return Weapon(kind, house.weapons[kind], kind in house.missile_weapons)
