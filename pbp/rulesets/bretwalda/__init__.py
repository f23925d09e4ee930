"""Bretwalda: heroes of early England, who roll 2d6 and want it high."""

from pbp.game.names import fold
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import verbs_in
from pbp.rulesets.attributes import ATTRIBUTE_NAMES
from pbp.rulesets.bretwalda import (
    advancement,
    creation,
    health,
    inventory,
    reading,
    rulings,
    saves,
    skills,
    talents,
)
from pbp.rulesets.bretwalda.battle import actions, attacks, foes, initiative, opening, rounds
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.owed import owed_by
from pbp.rulesets.bretwalda.terms import SAVES, SKILLS
from pbp.rulesets.guessing import guess_roll

_ROLLS: dict[str, str] = {
    **{fold(skill): f"check {skill}" for skill in SKILLS},
    **{skill.replace("-", ""): f"check {skill}" for skill in SKILLS},
    **{save: f"save {save}" for save in SAVES},
}


RULESET = Ruleset(
    name="bretwalda",
    title="Bretwalda",
    sheet=Hero,
    house=HouseRules,
    read_sheet=reading.read_sheet,
    sections=reading.SECTIONS,
    verbs=(
        *verbs_in(skills, saves, creation, advancement, talents, inventory, health, rulings),
        *verbs_in(foes, opening, attacks, actions, initiative, rounds),
    ),
    guess=lambda text: guess_roll(text, _ROLLS, terms=("near", *ATTRIBUTE_NAMES)),
    on_glory=advancement.gain_levels,
    owed_by=owed_by,
    turn_order=rounds.Initiative.of,
    after_post=(rounds.move_the_fight_on, advancement.grant_levels_due),
)
