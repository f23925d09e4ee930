from itertools import product

import pytest

from pbp.campaign import settings
from pbp.refusal import Refusal
from pbp.rulesets.gritwit.attributes import pool_dice
from pbp.rulesets.gritwit.house import GritWitHouse
from tests.support.gritwit import adventurer

HOUSE = GritWitHouse()
SCORES = range(2, 19)
SIXTHS = dict(zip(SCORES, [1] * 5 + [2] * 6 + [3] * 6, strict=True))
THIRDS = dict(zip(SCORES, [1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6], strict=True))


def test_the_middle_score_gives_the_dice_for_every_three_scores():
    for scores in product(SCORES, repeat=3):
        reaching = [sum(score >= step for score in scores) >= 2 for step in (9, 13)]
        assert pool_dice(scores) == 1 + sum(reaching)


def test_grit_is_of_the_body_and_wit_of_the_mind():
    sheet = adventurer(str=18, dex=13, con=3, cha=3, int=8, wis=18)
    assert (sheet.grit_dice, sheet.wit_dice) == (3, 1)


@pytest.mark.parametrize("score", SCORES)
def test_every_division_rounds_up(score):
    sixth, third = SIXTHS[score], THIRDS[score]
    assert adventurer(dex=score).paces == {"walk": 2 * sixth, "run": 4 * sixth, "shift": sixth}
    assert adventurer(con=score).wound_limit == sixth
    assert adventurer(wis=score).concession_limit == sixth
    assert adventurer(int=score).skill_limit == third
    assert adventurer(dex=score, int=2).special_limit(HOUSE) == third
    assert adventurer(str=score).capacity == score


@pytest.mark.parametrize(
    ("class_", "wounds", "concessions", "prime", "specials"),
    [
        ("fighter", 3, 2, "str", 6),
        ("specialist", 2, 2, "int", 3),
        ("bard", 2, 3, "cha", 5),
        ("magic-user", 2, 2, "cha", 5),
        ("hopeless", 2, 2, None, 0),
    ],
)
def test_each_class(class_, wounds, concessions, prime, specials):
    sheet = adventurer(class_, str=18, dex=4, cha=13, int=7)
    assert (sheet.wound_limit, sheet.concession_limit) == (wounds, concessions)
    assert (sheet.prime(HOUSE), sheet.special_limit(HOUSE)) == (prime, specials)


@pytest.mark.parametrize(("silver", "purses"), [(0, 0), (1, 1), (100, 1), (101, 2), (180, 2)])
def test_each_purse_takes_a_slot(silver, purses):
    assert adventurer(silver=silver, items=3).load(HOUSE) == 3 + purses


def test_load_hinders_past_strength_and_stops_past_twice_strength():
    sheets = [adventurer(str=5, items=items) for items in range(13)]
    assert [sheet.burdened(HOUSE) for sheet in sheets] == [False] * 6 + [True] * 7
    assert [sheet.immobile(HOUSE) for sheet in sheets] == [False] * 11 + [True] * 2


def test_the_qm_sets_fields_in_any_case_and_derived_values_follow(game):
    game.qm("[[set Hob class Magic User: a vision]] [[set Hob CON 6: a fever]]")
    assert game.sheet("Hob").wound_limit == 1
    assert "work out" in game.refused("qm", "[[set Hob speed 9: boots]]")
    assert "DEX" in game.refused("qm", "[[set Hob dex none: oops]]")


def house(**written):
    usual = {"name": "A", "rules": "gritwit", "address": "a@pbp.test", "qm": "q@pbp.test"}
    return settings.validated(usual | {"house": written}).house


def test_house_rules_are_read_in_any_case():
    read = house(
        **{"Fight-Order": "Wisdom", "PRIME_REQUISITES": {"Magic-User": ["WIS"]}},
        prices={"Pony": 75},
        weapons={"Flail": "D6 + 1"},
        knowledge_skills=["Law"],
    )
    assert (read.fight_order, read.prime_requisites.magic_user) == ("wis", ["wis"])
    assert (read.prices, read.weapons) == ({"pony": 75}, {"flail": "d6+1"})
    assert read.knowledge_skills == ["law"]


def test_a_bad_house_rule_is_named():
    with pytest.raises(Refusal, match=r"house\.weapons\.flail .* should be dice"):
        house(weapons={"flail": "lots"})
