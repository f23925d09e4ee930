from itertools import product

import pytest

from pbp.rulesets.bretwalda.battle.fight import InitiativePlace
from pbp.rulesets.bretwalda.battle.initiative import insert
from tests.support.bretwalda import fight_of, order_of, typed, who_is_up


def test_every_pair_of_rolls():
    for one, two, dex, swift in product(range(1, 9), range(1, 9), (9, 10, 11), (False, True)):
        order = [InitiativePlace(who=["early"], total=one, dex=10)]
        insert(order, InitiativePlace(who=["late"], total=two, dex=dex, swift=swift))
        assert (order[0].who == ["late"]) == (swift or two > one or (two == one and dex > 10))


def test_it_is_a_d8_and_the_dex_modifier_rolled_once(game):
    result = game.qm("[[foes wolf dex 7]] [[fight]]", dice=[3, 4, 6])
    assert [roll.total for roll in result.rolls] == [4, 6, 5]
    game.qm("[[next Aelfstan, Hild, Wolf]]", dice=[])
    assert (fight_of(game).round, order_of(game)) == (2, ["Hild", "Wolf", "Ælfstan"])


def test_a_tie_goes_to_the_higher_dexterity_score(game):
    result = game.qm("[[foes wolf dex 16]] [[fight]]", dice=[4, 3, 3])
    assert order_of(game) == ["Wolf", "Hild", "Ælfstan"]
    assert "tie" not in result


@pytest.fixture
def tied(game):
    game.began = game.qm("[[foes wolf dex 15]] [[fight]]", dice=[1, 5, 5]).post.entries[1].id
    assert "Hild and Wolf tie" in game.qm("[[status]]")
    return game


def test_the_qm_is_asked_about_a_true_tie(tied):
    assert "ties with no one" in tied.refused("qm", "[[first Aelfstan]]")
    tied.qm("[[first wolf]]", dice=[])
    assert (order_of(tied), who_is_up(tied)) == (["Wolf", "Hild", "Ælfstan"], ["Wolf"])
    assert "tie" not in tied.qm("[[status]]")
    tied.qm("[[next]]")
    assert who_is_up(tied) == ["Hild"]


def test_the_fight_does_not_wait_for_the_answer(tied):
    tied.post("Bob", "[[done]]")
    tied.qm(f"[[approve {tied.began}]]")
    assert who_is_up(tied) == ["Wolf"]


def test_by_side_uses_the_best_dex_and_a_side_acts_in_any_order(game):
    result = game.qm("[[foes 2 wolves]] [[fight sides]]", dice=[4, 5])
    assert [roll.total for roll in result.rolls] == [6, 5]
    game.post("Bob", "[[done]]")
    assert who_is_up(game) == ["Ælfstan"]
    game.post("Ann", "[[done]]")
    assert who_is_up(game) == ["Wolf 1", "Wolf 2"]


def test_swift_of_hand_goes_first_and_its_holders_roll_among_themselves(game):
    game.qm("[[talent Aelfstan: Swift of Hand]] [[foes wolf, adder swift]]")
    game.qm("[[fight]]", dice=[1, 8, 7, 3])
    assert order_of(game) == ["Adder", "Ælfstan", "Hild", "Wolf"]


def test_swift_of_hand_does_not_carry_a_side(game):
    game.qm("[[talent Aelfstan: Swift of Hand]] [[foes wolf]] [[fight sides]]", dice=[1, 1, 8])
    assert order_of(game) == ["Ælfstan", "Wolf", "Hild"]


def test_a_latecomer_rolls_once_and_acts_if_their_place_is_still_to_come(battle):
    battle.qm("[[next]]")
    battle.qm("[[foes adder, boar]]", dice=[7, 5])
    assert order_of(battle) == ["Ælfstan", "Adder", "Wolf 1", "Boar", "Hild", "Wolf 2"]
    battle.qm("[[next]]")
    assert who_is_up(battle) == ["Boar"]
    battle.qm("[[next Boar, Hild, Wolf 2]]")
    assert (fight_of(battle).round, who_is_up(battle)) == (2, ["Ælfstan"])


def test_a_hero_or_an_ally_joins_late(game):
    game.import_sheet("npc", typed("Cynric"))
    game.qm("[[foes wolf]] [[fight Aelfstan]]", dice=[8, 1])
    assert "[[join]]" in game.refused("Bob", "[[attack wolf]]")
    game.post("Bob", "[[join]]", dice=[3])
    game.qm("[[join as Cynric]]", dice=[4])
    assert order_of(game) == ["Ælfstan", "Hild", "Cynric", "Wolf"]
    assert "already in the fight" in game.refused("Bob", "[[join]]")


def test_a_fight_undone_and_begun_again_keeps_its_dice(game):
    game.qm("[[foes wolf]]")
    began = game.qm("[[fight]]", dice=[1, 8, 4])
    game.qm(f"[[undo {began.id}]] [[fight]]", dice=[])
    assert order_of(game) == ["Hild", "Wolf", "Ælfstan"]
