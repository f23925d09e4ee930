"""Bretwalda: heroes of early England, who roll 2d6 and want it high."""

from functools import partial

from pbp.game.ruleset import Ruleset
from pbp.game.verbs import verbs_in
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
from pbp.rulesets.bretwalda.glossary import GLOSSARY
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.meanings import fight_with_foes, meanings, without_advantage
from pbp.rulesets.bretwalda.owed import owed_by
from pbp.rulesets.meanings import move_to_a_place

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
    meanings=(meanings,),
    second_readings={
        "fight": fight_with_foes,
        "move": partial(move_to_a_place, actions.move),
        **{name: partial(without_advantage, name) for name in ("check", "save", "attack")},
    },
    glossary=GLOSSARY,
    pocket=inventory.pocket,
    on_glory=advancement.gain_levels,
    owed_by=owed_by,
    turn_order=rounds.Initiative.of,
    after_post=(rounds.move_the_fight_on, advancement.grant_levels_due),
)
