from itertools import product

import pytest

from pbp.dice.roll import Roll
from pbp.rulesets.attributes import ATTRIBUTES
from pbp.rulesets.bretwalda.skills import Check
from pbp.rulesets.bretwalda.terms import SKILLS
from tests.support.bretwalda import HOUSE, in_public, typed


@pytest.mark.parametrize(
    ("level", "near", "score", "bonus"),
    [(None, False, 10, -1), (None, True, 3, -5), (0, False, 18, 3), (2, True, 13, 2)],
)
def test_every_roll_against_every_difficulty(level, near, score, bonus):
    levels = {} if level is None else {"hunt": level}
    check = Check(skill="hunt", near=near, levels=levels, scores={"wis": score})
    reading = check.reading(HOUSE, [], "check")
    for one, two, difficulty in product(range(1, 7), range(1, 7), range(-3, 17)):
        roll = Roll(notation="2d6", terms=(), subtotal=one + two, target=difficulty, **reading)
        assert roll.success == (one + two + bonus >= difficulty)


def test_each_skill_has_its_usual_attribute():
    usual = {a: {s for s in SKILLS if HOUSE.skill_attributes[s] == a} for a in ATTRIBUTES}
    assert usual == {
        "str": {"battle-craft", "exert", "smite"},
        "dex": {"ride", "shoot", "sneak"},
        "con": {"toil"},
        "int": {"craft", "heal", "ken", "reeve"},
        "wis": {"hunt", "notice", "pray"},
        "cha": {"connect", "gift", "lead", "perform", "talk"},
    }


@pytest.mark.parametrize(
    ("command", "total", "success"),
    [
        ("check hunt", 6, None),
        ("check sneak", 7, None),
        ("check battle-craft str vs 8", 10, True),
        ("CHECK Battle Craft Dexterity vs 8", 8, True),
        ("check exert vs 12: the cliff", 11, False),
        ("check shoot near mod +1", 7, None),
    ],
)
def test_a_check(game, command, total, success):
    roll = game.post("Ann", f"[[{command}]]", dice=[3, 4]).roll
    assert (roll.total, roll.success) == (total, success)


def test_each_modifier_shows_its_source(game):
    result = game.post("Ann", "[[check shoot near mod +1]]", dice=[3, 4])
    assert "Shoot: 2d6 (3, 4) -1 untrained -1 near fit +1 DEX +1 Ann’s own = 7" in result


def test_a_misspelt_skill_rolls_nothing(game):
    assert "[[check hunt vs 8]]" in game.refused("Ann", "[[check hnut vs 8]]")


def test_the_qms_call_beats_what_the_player_says(game):
    game.qm("[[call Aelfstan check exert con near vs 10]]")
    roll = game.post("Ann", "[[check exert str vs 2]]", dice=[3, 4]).roll
    assert (roll.total, roll.target) == (9, 10)


def test_an_npcs_check_is_the_qms_alone(game):
    game.import_sheet("npc", typed("Cynric", "Skills: Sneak 3"))
    result = game.qm("[[check sneak as Cynric]]", dice=[1, 1])
    assert result.roll.total == 5
    assert "Sneak" not in in_public(game, result)


def test_each_of_the_nineteen_has_a_line_of_help(game):
    levels, _, *lines = game.post("Ann", "[[skills]]").post.entries[0].notes[0].text.splitlines()
    assert "Exert 1" in levels
    assert [line.split()[0].lower() for line in lines] == list(SKILLS)
    assert len(lines) == 19
    assert "Reeve (INT): running an estate" in game.post("Ann", "[[skills reeve]]")
