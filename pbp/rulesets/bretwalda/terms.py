"""The rulebook's fixed lists: nineteen skills and three saves."""

from typing import Literal, cast, get_args

from pbp.game.names import choose
from pbp.rulesets.attributes import Attribute

Save = Literal["physical", "mental", "evasion"]
Skill = Literal[
    "battle-craft",
    "connect",
    "craft",
    "exert",
    "gift",
    "heal",
    "hunt",
    "ken",
    "lead",
    "notice",
    "perform",
    "pray",
    "reeve",
    "ride",
    "shoot",
    "smite",
    "sneak",
    "talk",
    "toil",
]

SKILLS: tuple[Skill, ...] = get_args(Skill)
SAVES: dict[Save, tuple[Attribute, Attribute]] = {
    "physical": ("str", "con"),
    "mental": ("wis", "cha"),
    "evasion": ("int", "dex"),
}

SCORES = range(3, 19)
GOLDEN_CHILD = 2
"""What a golden child adds to one score."""


def skill_called(typed: str) -> Skill:
    return cast("Skill", choose("skill", typed, SKILLS))
