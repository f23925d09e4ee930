from itertools import product

import pytest

from pbp.game.things import kinds_in
from tests.support.bretwalda import HOUSE, fight_of, in_public, who_is_up

MISS, HIT = [1, 1], [6, 6]


def test_every_roll_against_the_usual_defence(game):
    game.qm("[[foes oak hp 9999]] [[fight]]")
    pairs = list(product(range(1, 7), repeat=2))
    dice = [face for pair in pairs for face in (*pair, *[1] * (sum(pair) + 3 >= 8))]
    result = game.qm("[[attack oak seax instant as Aelfstan]]" * 36, dice=dice)
    hits = ["hits" in entry.notes[0].text for entry in result.post.entries]
    assert hits == [sum(pair) >= 5 for pair in pairs]


def test_the_damage_dice():
    sides = {"sword spear": 8, "seax axe bow": 6, "knife club": 4, "unarmed": 2}
    assert HOUSE.weapons == {w: f"1d{n}" for kinds, n in sides.items() for w in kinds.split()}


@pytest.mark.parametrize(
    ("attack", "label", "total", "die", "damage", "melee"),
    [
        ("wolf seax", "Battle-Craft", 15, 6, 5, True),
        ("the wolf with my sword", "Battle-Craft", 15, 8, 5, True),
        ("", "Battle-Craft", 15, 8, 5, True),
        ("wolf fists", "Smite", 14, 2, 5, True),
        ("wolf seax dex near mod +2", "Battle-Craft", 14, 6, 3, True),
        ("wolf seax thrown", "Battle-Craft", 15, 6, 5, False),
        ("wolf seax skill shoot", "Shoot", 12, 6, 3, False),
    ],
)
def test_an_attack(battle, attack, label, total, die, damage, melee):
    check, hurt = battle.post("Ann", f"[[attack {attack}]]", dice=[*HIT, 2]).rolls
    assert (check.label, check.total, hurt.dice[0].sides) == (label, total, die)
    wolf = battle.sheet("Wolf 1")
    assert (9 - wolf.hp, fight_of(battle).in_melee("aelfstan-the-tall", wolf.key)) == (
        damage,
        melee,
    )


def test_a_hit_does_at_least_one(battle):
    battle.qm("[[set Aelfstan str 3: a curse]]")
    assert "for 1 damage" in battle.post("Ann", "[[attack wolf seax]]", dice=[*HIT, 1])


def test_a_foes_defence_and_hit_points_are_hidden_but_not_the_outcome(battle):
    battle.qm("[[set Wolf 2 defence 11: thick fur]]")
    result = battle.post("Ann", "[[attack wolf 2 seax]]", dice=[3, 4])
    assert "misses Wolf 2" in result
    assert (result.roll.total, result.roll.target) == (10, None)


def test_a_foes_dice_are_hidden_but_not_what_they_did(battle):
    battle.post("Ann", "[[done]]")
    public = in_public(battle, battle.qm("[[attack Hild as Wolf 1]]", dice=[3, 4, 4]))
    assert "Wolf 1 hits Hild for 4 damage" in public
    assert "Hild has 14 of 18" in public
    assert "d4" not in public
    assert "2d6" not in public


@pytest.mark.parametrize(
    ("attack", "words"),
    [
        ("wlof seax", "[[attack Wolf seax]]"),
        ("wolf seex", "[[attack wolf seax]]"),
        ("wolf 3", "the number 3"),
        ("wolf spear", "carries no spear"),
        ("wolf seax skill hunt", "uses Battle-Craft"),
        ("Hild", "same side"),
        ("Aelfstan", "is the attacker"),
    ],
)
def test_a_bad_attack_costs_neither_dice_nor_the_turn(battle, attack, words):
    assert words in battle.refused("Ann", f"[[attack {attack}]]")
    assert who_is_up(battle) == ["Ælfstan"]


def test_an_attack_cannot_be_secret(battle):
    assert "cannot be secret" in battle.refused("Ann", "[[secret attack wolf]]")


def test_a_kind_means_the_one_in_melee_or_else_the_first_standing(battle):
    assert "Wolf 2" in battle.post("Ann", "[[move engage wolf2]] [[attack wolf]]", dice=MISS)
    battle.qm("[[harm Wolf 1 9]]")
    assert "misses Wolf 2 with the bow" in battle.post("Bob", "[[attack wolves yew bow]]", MISS)


def test_the_last_word_of_a_name_will_do_unless_kinds_share_it(battle):
    battle.qm("[[foes wild boar, black dog, red dog]]", dice=[1, 1, 1])
    assert "could be" in battle.refused("Ann", "[[attack dog]]")
    assert "misses Wild boar" in battle.post("Ann", "[[attack boar]]", dice=MISS)


@pytest.mark.parametrize(
    ("item", "kinds"),
    [
        ("Boar-spear", ["spear"]),
        ("Longsword of my fathers", ["sword"]),
        ("Seax (notched)", ["seax"]),
        ("Axe and knife", ["axe", "knife"]),
        ("throwing knives", ["knife"]),
        ("Sword belt", []),
        ("Bowl", []),
    ],
)
def test_which_things_are_weapons(item, kinds):
    assert kinds_in(item, HOUSE.weapons) == kinds


def test_a_house_weapon(new_party):
    game = new_party(weapons={"Sling": "1d3"}, missile_weapons=["sling"], defence=3)
    game.qm("[[take sling as Hild]] [[foes crow]] [[fight surprised foes]]")
    check, hurt = game.post("Bob", "[[attack crow sling]]", dice=[*MISS, 3]).rolls
    assert (check.label, hurt.total) == ("Shoot", 5)


def test_a_players_instant_attack_needs_the_qms_word(battle):
    asked = battle.post("Bob", "[[attack wolf bow instant: as it leaps]]", dice=[])
    assert "already awaits" in battle.refused("Bob", "[[attack wolf bow instant]]")
    assert "Hild misses Wolf 1" in battle.qm(f"[[approve {asked.id}]]", dice=MISS)
    assert fight_of(battle).spent("hild") == []


def test_the_mod_of_an_approved_instant_is_the_players_and_the_leave_is_for_one(battle):
    asked = battle.post("Bob", "[[attack wolf instant mod -5]]", dice=[])
    assert "-5 Bob’s own" in battle.qm(f"[[approve {asked.id}]]", dice=MISS)
    assert not battle.post("Bob", "[[attack wolf instant]]", dice=[]).rolls


def test_instants_declared_together_can_fell_each_other(battle):
    battle.qm("[[harm Hild 17]] [[harm Wolf 1 8]]")
    both = "[[attack Wolf 1 instant as Hild]] [[attack Hild instant as Wolf 1]]"
    battle.qm(both, dice=[*HIT, 1, *HIT, 1])
    assert (battle.sheet("Hild").hp, battle.sheet("Wolf 1").hp) == (0, 0)
    assert "is down" in battle.refused("qm", "[[attack Aelfstan instant as Wolf 1]]")
