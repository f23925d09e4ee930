"""Damage: the weapon's dice plus the attribute modifier, and at least 1. A ruling corrects it."""

from typing import ClassVar

from pbp.dice.roll import Roll
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.rulesets.bretwalda.health import set_hit_points
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.skills import Check


class Blow(Record):
    """What came of the attack whose entry number is the key."""

    kind: ClassVar[str] = "blow"

    target: str
    target_name: str
    by_npc: bool
    dice: str
    rolled: Roll | None = None
    """The damage dice, once a hit has needed them. They are never rolled again."""
    hp_before: int
    damage: int = 0

    def strike(self, table: Table, attack: Roll | None) -> list[Roll]:
        """Work out the damage for this reading of the attack, and return the roll to show."""
        if not attack or not attack.success:
            self.damage = 0
            return []
        self.rolled = self.rolled or table.roll(
            self.dice, QM_ONLY if self.by_npc else EVERYONE, keep=f"blow:{self.key}", label="Damage"
        )
        bonus = Check.model_validate(attack.basis).attribute_modifier(table.rules(HouseRules))
        roll = self.rolled.but(modifiers=[bonus])
        self.damage = max(1, roll.total)
        return [roll]


def corrected(hp: int, max_hp: int, before: int, was: int, now: int) -> int | None:
    """The hit points if a blow had done `now` in place of `was`, or None if that cannot be known.

    It cannot once they have changed again and some step has run into 0 or the maximum.
    """
    if hp == max(before - was, 0):
        return max(before - now, 0)
    steps = (hp, before - was, before - now, hp + was - now)
    return steps[-1] if min(steps) > 0 and max(hp, steps[-1]) < max_hp else None


def put_right(table: Table, blow: Blow, attack: Roll | None) -> None:
    """Correct a blow's damage after a ruling on its attack, which is None if it was voided."""
    was = blow.damage
    rolls = blow.strike(table, attack)
    if attack or was:
        table.tell(
            EVERYONE,
            "bretwalda_battle.blow_ruled",
            rolls=[] if blow.by_npc or blow.damage == was else rolls,
            blow=blow,
            was=was,
            void=attack is None,
        )
    if blow.damage == was:
        return
    if blow.by_npc and rolls:
        table.tell(QM_ONLY, "rolls.rolled", rolls=rolls)

    target = table.state.get(Hero, blow.target)
    hp = None
    if target and target.status == "active":
        hp = corrected(target.hp, target.max_hp, blow.hp_before, was, blow.damage)
    if not target or hp is None:
        verb = "heal" if was > blow.damage else "harm"
        cure = f"{verb} {blow.target_name} {abs(was - blow.damage)}"
        table.tell(QM_ONLY, "bretwalda_battle.not_put_right", blow=blow, cure=cure, gone=not target)
        return
    turned = bool(hp) != bool(target.hp)
    set_hit_points(table, target, hp)
    if turned:
        table.tell(QM_ONLY, "bretwalda_battle.turns_stand", blow=blow)
