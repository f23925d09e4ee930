from itertools import product

import pytest

from pbp.dice.notation import parse
from pbp.rulesets.gritwit.checks import Edge
from pbp.rulesets.gritwit.house import GritWitHouse
from tests.support.gritwit import VARN, party, seen

HOUSE = GritWitHouse()


@pytest.mark.parametrize("sides", [6, 20])
@pytest.mark.parametrize(
    ("edge", "dice", "keep"),
    [
        (Edge(), 1, min),
        (Edge(advantage=("QM",)), 2, min),
        (Edge(advantage=("QM", "own")), 2, min),
        (Edge(disadvantage=("load",)), 2, max),
        (Edge(disadvantage=("load", "QM")), 2, max),
        (Edge(("QM",), ("load", "own")), 1, min),
    ],
)
def test_every_throw_with_every_edge(sides, edge, dice, keep):
    (expression,) = parse(edge.notation(sides, HOUSE))
    for faces in product(range(1, sides + 1), repeat=dice):
        left = list(faces)
        roll = expression.roll(lambda _, left=left: left.pop(0))
        assert (roll.total, left) == (keep(faces), [])


def test_a_check_succeeds_at_or_under_the_score(game):
    rolls = game.post("Bob", "[[check dex]]" * 20, dice=range(1, 21)).rolls
    assert [roll.success for roll in rolls] == [True] * 9 + [False] * 11


@pytest.mark.parametrize("typed", ["check DEX adv", "Check dexterity with advantage"])
def test_a_players_own_advantage_is_shown_as_theirs(game, typed):
    result = game.post("Bob", f"[[{typed}]]", dice=[17, 9])
    assert result.roll.success
    assert "advantage: Bob’s own" in result


def test_a_bonus_helps(game):
    result = game.post("Bob", "[[check dex +2]]", dice=[11])
    assert (result.roll.total, result.roll.success) == (9, True)


def test_load_gives_disadvantage_by_itself_and_advantage_cancels_it(game):
    game.post("Ann", "[[take 3 bricks]] [[check dex]]", dice=[1])
    laden = game.post("Ann", "[[take brick]] [[check dex]] [[test stealth]]", dice=[1, 20, 1, 6])
    assert [(r.success, "disadvantage: load" in r.label) for r in laden.rolls] == [
        (False, True)
    ] * 2
    assert "they cancel" in game.post("Ann", "[[check str adv]]", dice=[3])


def test_the_calls_edge_is_shown_as_the_qms(game):
    game.qm("[[call Hob check strength dis]]")
    result = game.post("Bob", "[[check str]]", dice=[2, 16])
    assert "disadvantage: QM" in result
    assert "answers #" in result


def test_a_pool_takes_no_advantage_of_ones_own(game):
    game.qm("[[call Hob check str best 2]]")
    assert "same dice" in game.refused("Ann", "[[check str adv]]")


def test_an_opposed_check_goes_to_the_wider_margin(game):
    game.qm("[[call Hob check str against Isolde check dex]]")
    game.post("Bob", "[[check str]]", dice=[10])
    assert "goes to Hob" in game.post("Ann", "[[check dex]]", dice=[10])


def test_trying_again_with_advantage_is_flagged(game):
    game.post("Bob", "[[check dex]] [[check dex adv]]", dice=[20, 1, 1])
    assert "repeated" in game.qm("[[status]]")


def test_a_skill_is_not_an_attribute(game):
    assert "Stealth test" in game.post("Ann", "[[check stealth]]", dice=[3])
    assert "[[check dexterity]]" in game.refused("Ann", "[[check dexterty]]")
    assert "DEX check" in game.post("Ann", "[[test dex]]", dice=[9])


def test_an_npcs_roll_is_for_the_qm_alone(game):
    game.import_sheet("npc", VARN)
    assert not seen(game, "ann", game.qm("[[check dex as Varn]]", dice=[4])).strip()


def test_the_house_can_change_the_dice(new_game):
    game = party(new_game, check_die=12, advantage_dice=3)
    assert game.post("Bob", "[[check dex adv]]", dice=[12, 11, 2]).roll.notation == "3d12kl1"


def test_morale_is_a_check_on_the_leaders_charisma_whatever_their_load(game):
    game.post("Ann", "[[take 9 bricks]]")
    rolls = game.post("Ann", "[[morale]]" * 20, dice=range(1, 21)).rolls
    assert [roll.success for roll in rolls] == [True] * 17 + [False] * 3


def test_followers_come_and_go(game):
    game.post("Ann", "[[follower add Tam Small]]")
    assert "Tam Small" in game.post("Ann", "[[morale tam]]", dice=[18]).roll.label
    assert "already follows" in game.refused("Ann", "[[hire tam small]]")
    game.post("Ann", "[[follower remove Tam]]")
    assert "no follower" in game.refused("Ann", "[[morale Tam]]")


@pytest.mark.parametrize(
    ("called", "rolled", "answers"),
    [("", "Wat", True), ("Wat", "", True), ("Wat", "Wat Tyler", True), ("Wat", "Tam", False)],
)
def test_morale_answers_any_call_on_the_same_followers(game, called, rolled, answers):
    game.post("Ann", "[[hire Wat Tyler]] [[hire Tam]]")
    game.qm(f"[[call Isolde morale {called}]]")
    result = game.post("Ann", f"[[morale {rolled}]]", dice=[5])
    assert ("answers #" in result, "Wat Tyler" in result) == (answers, answers)
