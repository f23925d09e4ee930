"""Grit and Wit: roll low, pools of Grit and Wit, Fights and Parleys."""

from functools import partial

from pbp.game.ruleset import Ruleset
from pbp.game.verbs import verbs_in
from pbp.rulesets.gritwit import (
    beliefs,
    blows,
    checks,
    creation,
    drafts,
    equipment,
    followers,
    meanings,
    muster,
    reading,
    rounds,
    rulings,
    skills,
    specials,
    turns,
    wounds,
)
from pbp.rulesets.gritwit.glossary import GLOSSARY
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.owed import owed_by
from pbp.rulesets.gritwit.sheet import Adventurer
from pbp.rulesets.meanings import move_to_a_place

RULESET = Ruleset(
    name="gritwit",
    title="Grit and Wit",
    sheet=Adventurer,
    house=GritWitHouse,
    read_sheet=reading.read_sheet,
    sections=reading.SECTIONS,
    objections=creation.objections,
    verbs=(
        *verbs_in(checks, skills, followers, equipment, creation, specials),
        *verbs_in(muster, blows, turns, rounds, wounds, rulings),
    ),
    meanings=(meanings.meanings,),
    second_readings={
        "skills": meanings.own_skills,
        **{v.name: partial(move_to_a_place, v) for v in (turns.walk, turns.run, turns.shift)},
    },
    glossary=GLOSSARY,
    check_belief=beliefs.check_belief,
    pocket=equipment.pocket,
    on_set=wounds.die_at_the_limit,
    owed_by=owed_by,
    turn_order=rounds.Waves.of,
    after_post=(rounds.move_the_conflict_on, drafts.guide),
)
