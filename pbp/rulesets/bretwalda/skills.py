"""Skills: 2d6, plus the skill's level, plus an attribute modifier, to reach the difficulty."""

from typing import Any, Self

from pydantic import BaseModel

from pbp.commands.attempts import Attempt
from pbp.dice.roll import Modifier
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.rulesets.attributes import AnyAttribute, Attribute
from pbp.rulesets.bretwalda.battle.turns import binds_now
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.terms import SKILLS, Skill

CHECK_DICE = "2d6"
UNTRAINED = -1
NEAR = -1


class Check(BaseModel):
    """The terms of a skill check, stored with the roll so a later ruling sees the old sheet."""

    skill: Skill
    named_attribute: Attribute | None = None
    near: bool = False
    """The skill is close, but not quite right."""
    purpose: str = ""
    levels: dict[Skill, int]
    scores: dict[Attribute, int]

    @classmethod
    def by(cls, sheet: Hero, skill: Skill, **how: Any) -> Self:
        return cls(skill=skill, levels=sheet.skills, scores=sheet.attributes, **how)

    def attribute_modifier(self, house: HouseRules) -> Modifier:
        attribute = self.named_attribute or house.skill_attributes[self.skill]
        return Modifier(value=house.modifier(self.scores[attribute]), source=attribute.upper())

    def modifiers(self, house: HouseRules) -> list[Modifier]:
        """Return the check's modifiers. An untrained skill costs 1, and a near fit costs 1 more."""
        if self.skill in self.levels:
            training = Modifier(value=self.levels[self.skill], source="skill")
        else:
            training = Modifier(value=UNTRAINED, source="untrained")
        near = [Modifier(value=NEAR, source="near fit")] if self.near else []
        return [training, *near, self.attribute_modifier(house)]

    def reading(self, house: HouseRules, by_hand: list[Modifier], verb: str) -> dict[str, Any]:
        """Return the label, modifiers and basis of the `Roll` for this check."""
        return {
            "label": self.skill.title() + (f" ({self.purpose})" if self.purpose else ""),
            "modifiers": self.modifiers(house) + by_hand,
            "basis": {"verb": verb, **self.model_dump(mode="json")},
        }


@verb(roll=True, aliases=("skill",))
def check(
    table: Table,
    skill: Skill,
    attribute: AnyAttribute | None = None,
    *,
    near: bool = False,
    vs: int | None = None,
    mod: int = 0,
    purpose: Text = "",
) -> None:
    """Use a skill: 2d6, plus its level (-1 if untrained), plus an attribute modifier.

    Each skill has a usual attribute, or you can name another. “near” takes 1 off, for a skill that
    is close but not quite right. Whatever the QM's call says beats what you say. In a fight,
    Heal spends your Main action.

    [[check hunt]] [[check battle-craft str vs 8]] [[check shoot near mod +1]]
    """
    attempt = Attempt.of(table, Hero, skill)
    sheet, called = attempt.sheet, attempt.terms
    table.limit(sheet.hp > 0 or attempt.call is not None, f"{sheet.name} is down.")
    if skill == "heal" and not binds_now(table, sheet, called=attempt.call is not None):
        return
    made = Check.by(
        sheet,
        skill,
        named_attribute=called.get("attribute", attribute),
        near=near or called.get("near", False),
        purpose=purpose,
    )
    table.rely_on(sheet, "skills", skill)
    reading = made.reading(table.rules(HouseRules), attempt.modifiers(mod), "check")
    attempt.roll(CHECK_DICE, target=vs, **reading)


@verb(aside=True)
def skills(table: Table, skill: Skill | None = None) -> None:
    """See your level in each of the nineteen skills and what it is for, or ask about one.

    [[skills]] [[skills reeve]]
    """
    usual = table.rules(HouseRules).skill_attributes
    asked = [skill] if skill else SKILLS
    own = [] if table.by_qm else table.characters_of(table.author.key)
    heroes = [table.sheet(each.key, Hero) for each in own]
    table.reply(
        "bretwalda.skills",
        skills={name: usual[name] for name in asked},
        levels={hero.name: hero.skills for hero in heroes},
        untrained=UNTRAINED,
    )
