"""The QM has the last word on which skill fits, and gives it on the dice already rolled."""

from pbp.commands.rulings import Nth, Ruling
from pbp.commands.undo import Past
from pbp.dice.roll import Roll
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attributes import AnyAttribute, Attribute
from pbp.rulesets.bretwalda.battle.blows import Blow, put_right
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.skills import Check
from pbp.rulesets.bretwalda.terms import Skill


@verb(by=Role.QM, public=True)
def rule(
    table: Table,
    number: Past,
    *,
    skill: Skill | None = None,
    attribute: AnyAttribute | None = None,
    near: bool = False,
    apt: bool = False,
    vs: int | None = None,
    mod: int | None = None,
    void: bool = False,
    roll: Nth = 1,
    reason: Text = "",
) -> None:
    """Change a past roll's skill, attribute, modifier or difficulty, on the same dice, or void it.

    “near” adds the penalty for a skill that is not quite right, and “apt” lifts it. An attack's
    damage is put right; where later play makes that unsafe, you are told what to change. Where an
    entry has several rolls, “roll 2” picks the second.

    [[rule 31 vs 10]] [[rule 31 skill hunt near]] [[rule 31 attribute dex mod -1: it was dark]]
    [[rule 31 void]]
    """
    if near and apt:
        raise Refusal("A skill is either “near” or “apt”. Give one of them.")
    ruling = Ruling.on(table, number, roll)
    ruled = None
    if void:
        ruling.void(reason)
    else:
        reread = ruling.roll
        if skill or attribute or near or apt:
            reread = _as_another_check(ruling, skill, attribute, near=near, apt=apt)
        ruled = ruling.give(reread, vs=vs, mod=mod, reason=reason)
    # A void that could take the whole entry back has taken its blow with it.
    if blow := table.state.get(Blow, str(ruling.entry.id)):
        put_right(table, blow, ruled)
    elif ruled:
        ruling.name_what_followed(ruled)


def _as_another_check(
    ruling: Ruling, skill: Skill | None, attribute: Attribute | None, *, near: bool, apt: bool
) -> Roll:
    roll = ruling.roll
    if "skill" not in roll.basis:
        raise Refusal(
            f"#{ruling.entry.id} is not a skill check or an attack, so it has no skill or "
            "attribute. Rule on it with “vs”, “mod” or “void”."
        )
    check = Check.model_validate(roll.basis)
    if skill and skill != check.skill:
        ruling.turn_to(skill)
        check.skill, check.near = skill, ruling.terms.get("near", False)
        check.named_attribute = ruling.terms.get("attribute", check.named_attribute)
    check.near = near or (check.near and not apt)
    check.named_attribute = attribute or check.named_attribute
    by_hand = [modifier for modifier in roll.modifiers if modifier.by_hand]
    house = ruling.table.rules(HouseRules)
    return roll.but(**check.reading(house, by_hand, str(roll.basis["verb"])))
