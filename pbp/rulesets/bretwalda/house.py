"""The house rules: what we supply where the rulebook is silent. Each is set in campaign.toml."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt, field_validator

from pbp.dice.notation import parse
from pbp.game.house import House, checked
from pbp.game.names import fold
from pbp.rulesets.amounts import PlainDice
from pbp.rulesets.attributes import AnyAttribute, Attribute
from pbp.rulesets.bretwalda.terms import SCORES, Skill, skill_called
from pbp.rulesets.weapons import UNARMED

_USUAL_ATTRIBUTES: dict[Skill, Attribute] = {
    "battle-craft": "str",
    "connect": "cha",
    "craft": "int",
    "exert": "str",
    "gift": "cha",
    "heal": "int",
    "hunt": "wis",
    "ken": "int",
    "lead": "cha",
    "notice": "wis",
    "perform": "cha",
    "pray": "wis",
    "reeve": "int",
    "ride": "dex",
    "shoot": "dex",
    "smite": "str",
    "sneak": "dex",
    "talk": "cha",
    "toil": "con",
}
_WEAPONS = {
    "sword": "1d8",
    "spear": "1d8",
    "seax": "1d6",
    "axe": "1d6",
    "bow": "1d6",
    "knife": "1d4",
    "club": "1d4",
    UNARMED: "1d2",
}


def _over(usual: Mapping[Any, Any], key: Callable[[str], str]) -> Any:
    """Make a validator for a table of settings, in which rows left out keep their usual value."""

    def complete(rows: Any) -> Any:
        if not isinstance(rows, dict):
            return rows
        return {**usual, **{key(name): value for name, value in rows.items()}}

    return checked(complete, before=True)


_AnyCase = BeforeValidator(lambda typed: fold(typed) if isinstance(typed, str) else typed)


class HouseRules(House):
    modifiers: dict[int, int] = Field(
        default={3: -3, 4: -2, 7: -1, 9: 0, 13: 1, 15: 2, 18: 3},
        min_length=1,
        description="Each attribute modifier, after the lowest score that earns it.",
    )
    creation_dice: PlainDice = Field(
        default="3d6", description="Rolled six times for a new hero, and assigned freely."
    )
    starting_skills: int = Field(
        default=4, ge=1, le=19, description="How many skills a new hero has, each at level 0."
    )
    golden_child: bool = Field(
        default=True, description="A new hero adds 2 to one score, to 18 at most."
    )
    skill_attributes: Annotated[
        dict[Skill, AnyAttribute], _over(_USUAL_ATTRIBUTES, skill_called)
    ] = Field(
        default=_USUAL_ATTRIBUTES,
        description="The attribute that each skill uses when none is named.",
    )
    glory_for_levels: list[PositiveInt] = Field(
        default=[4, 8, 16, 24, 36, 52, 72, 96, 124],
        max_length=29,
        description="The total Glory that level 2 needs, then level 3, and so on.",
    )
    level_hit_die: PlainDice = Field(
        default="1d6",
        description="A new level adds this and the CON modifier to hit points, and at least 1.",
    )
    shame_weight: int = Field(
        default=1,
        ge=0,
        description="What each outstanding point of Shame adds to the Glory needed.",
    )
    training_cost: int = Field(
        default=6, ge=0, description="A skill level costs this much experience x (new level + 2)."
    )
    training_limit: int = Field(
        default=4, ge=0, le=20, description="The highest skill level that training reaches."
    )
    ambush_sneak: Annotated[Literal["worst", "best"], _AnyCase] = Field(
        default="worst", description="Which Sneak roll counts for the ambushers: worst or best."
    )
    ambush_notice: Annotated[Literal["worst", "best"], _AnyCase] = Field(
        default="best", description="Which Notice roll counts for the other side: worst or best."
    )
    ambush_tie: Annotated[Literal["heroes", "foes"], _AnyCase] = Field(
        default="heroes", description="Who wins when those two rolls tie: heroes or foes."
    )
    defence: int = Field(
        default=8, description="What an attack must reach, unless the target has its own figure."
    )
    weapons: Annotated[dict[str, PlainDice], _over(_WEAPONS, fold)] = Field(
        default=_WEAPONS,
        description="Damage dice. A hit adds the attribute modifier, and does at least 1.",
    )
    missile_weapons: list[Annotated[str, _AnyCase]] = Field(
        default=["bow"], description="The weapons that use Shoot, and start no melee."
    )
    foe_hit_points: int = Field(
        default=8, ge=1, le=9999, description="A foe's hit points, unless the QM gives them."
    )
    foe_damage: PlainDice = Field(
        default="1d6", description="A foe's damage, unless the QM gives it."
    )

    @field_validator("glory_for_levels")
    @classmethod
    def _rising(cls, totals: list[int]) -> list[int]:
        if totals != sorted(set(totals)):
            raise ValueError("should rise from each level to the next")
        return totals

    @field_validator("creation_dice")
    @classmethod
    def _gives_scores(cls, dice: str) -> str:
        (roll,) = parse(dice)
        for face in (lambda sides: 1, lambda sides: sides):
            if roll.roll(face).total not in SCORES:
                raise ValueError("should give scores from 3 to 18, as 3d6 and 4d6kh3 do")
        return dice

    def modifier(self, score: int) -> int:
        reached = [lowest for lowest in self.modifiers if lowest <= score]
        return self.modifiers[max(reached, default=min(self.modifiers))]

    def glory_needed(self, level: int, shame: int) -> int | None:
        """The Glory that takes a hero from this level to the next, if there is a next."""
        if level > len(self.glory_for_levels):
            return None
        return self.glory_for_levels[level - 1] + shame * self.shame_weight

    def level_earned(self, glory: int, shame: int) -> int:
        return 1 + bisect_right(self.glory_for_levels, glory - shame * self.shame_weight)
