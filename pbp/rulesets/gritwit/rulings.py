"""Re-ruling a roll on the same dice, and putting right what followed from it."""

from dataclasses import replace
from typing import Annotated

from pydantic import TypeAdapter

from pbp.commands.rulings import Nth, Ruling
from pbp.commands.undo import Past
from pbp.dice.roll import Pool, Roll
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attributes import AnyAttribute, Attribute
from pbp.rulesets.gritwit.blows import land
from pbp.rulesets.gritwit.checks import Trial
from pbp.rulesets.gritwit.conflict import Fray, Wave
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import Adventurer
from pbp.rulesets.gritwit.skills import is_knowledge, rank_in, skill_called


@verb(by=Role.QM, public=True)
def rule(
    table: Table,
    number: Past,
    *,
    skill: Annotated[str, Reads(skill_called)] = "",
    attribute: AnyAttribute | None = None,
    vs: int | None = None,
    mod: int | None = None,
    straight: bool = False,
    void: bool = False,
    roll: Nth = 1,
    reason: Text = "",
) -> None:
    """Change a past roll's skill, attribute, target or modifier, on the same dice, or void it.

    “straight” takes away advantage or disadvantage, and keeps the first die. A blow or a place in
    the order is put right where that is safe. Where an entry has several rolls, “roll 2” picks one.

    [[rule 31 attribute str]] [[rule 31 skill tinkering]] [[rule 31 vs 10]] [[rule 31 void]]
    """
    ruling = Ruling.on(table, number, roll)
    if void:
        ruling.void(reason)
        return
    ruled = ruling.roll
    if "on" in ruled.basis:
        ruled = _reread(ruling, skill, attribute, straight=straight)
        mod = mod and -mod  # a bonus comes off the die
    elif skill or attribute or straight:
        raise Refusal("Those were plain dice. Give “vs” or “mod”, or “void” them.")
    ruled = ruling.give(ruled, vs=vs, mod=mod, reason=reason)
    if ruled.success == ruling.roll.success or _put_right(ruling, ruled):
        return
    if "harm" in ruled.basis:
        table.tell(QM_ONLY, "gritwit_conflict.not_put_right", entry=ruling.entry, roll=ruled)
    elif ruled.basis["verb"] != "order":  # a place in a past conflict no longer matters
        ruling.name_what_followed(ruled)


def _reread(ruling: Ruling, skill: str, attribute: Attribute | None, *, straight: bool) -> Roll:
    table, roll = ruling.table, ruling.roll
    trial = TypeAdapter(Trial).validate_python(roll.basis)
    target = roll.target or 0
    if skill or attribute:
        if not trial.character:
            raise Refusal("That foe has no sheet. Give “vs” and its score.")
        if bool(skill) != (trial.verb == "test") or (skill and attribute):
            raise Refusal(
                "A check and a test use different dice, so one cannot become the other. "
                "“void” it, and call for the right roll."
            )
        sheet = table.sheet(trial.character, Adventurer)
        if (attribute or skill) != trial.on:
            ruling.turn_to(attribute or skill)
        usually = is_knowledge(skill, table.rules(GritWitHouse))
        knowledge = ruling.terms.get("knowledge", usually and not ruling.terms.get("talent"))
        rank = rank_in(sheet, skill, knowledge=knowledge)
        target = sheet.attributes[attribute] if attribute else rank or 0
        trial = replace(trial, on=attribute or skill)
        if not target:  # a bonus cannot make up for having no rank
            roll = roll.but(modifiers=())
    if straight:
        first = roll.dice[0]
        dice = [die.model_copy(update={"kept": die is first}) for die in roll.dice]
        pool = Pool(notation=f"1d{first.sides}", dice=tuple(dice))
        roll = roll.but(notation=pool.notation, terms=[pool], subtotal=first.face)
        trial = replace(trial, edges="")
    read = trial.fields(table, target)
    return roll.but(**read | {"basis": roll.basis | read["basis"]})


def _put_right(ruling: Ruling, ruled: Roll) -> bool:
    """Apply a ruling to the conflict.

    Returns False if it has ended or other harm has come since.
    """
    fray, basis = Fray.latest(ruling.table), ruled.basis
    if not fray or fray.conflict.ended or ruling.entry.id < fray.conflict.number:
        return False
    if basis["verb"] == "order" and (hero := fray.playing(str(basis["character"]))):
        hero.place = Wave.BEFORE if ruled.success else Wave.AFTER
        ruling.table.tell(EVERYONE, "gritwit_conflict.reordered", one=hero)
        return True
    if not (target := next((o for o in fray.everyone if o.name == basis.get("target")), None)):
        return False
    if ruled.success:
        if fray.over or not fray.stands(target):
            return False
        land(fray, target, int(str(basis["harm"])), ruling.entry.id)
        return True
    blow = target.last_blow
    if not blow or (blow.entry, blow.hurts_after) != (ruling.entry.id, fray.hurts(target)):
        return False
    target.pool, target.last_blow = blow.pool, None
    if blow.hurts != blow.hurts_after:
        fray.set_hurts(target, blow.hurts)
    ruling.table.tell(EVERYONE, "gritwit_conflict.unharmed", **fray.facts(one=target))
    return True
