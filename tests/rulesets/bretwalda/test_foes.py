import re

import pytest

from tests.support.bretwalda import fight_of, in_public, typed


def names(game):
    return [game.sheet(f"@{key}").name for key in fight_of(game).fighters]


@pytest.mark.parametrize(
    ("foes", "named"),
    [
        ("wolf", ["Wolf"]),
        ("2 wolves and a boar", ["Wolf 1", "Wolf 2", "Boar"]),
        (": two Danes, hp 5; Grendel x2", ["Dane 1", "Dane 2", "Grendel 1", "Grendel 2"]),
        ("wolf, wolf, 2 wolves", ["Wolf", "Wolf 2", "Wolf 3", "Wolf 4"]),
        ("2 hounds of hell", ["Hound of hell 1", "Hound of hell 2"]),
    ],
)
def test_foes_are_added_in_one_command(game, foes, named):
    game.qm(f"[[foes {foes}]]", dice=[])
    assert names(game) == named


def test_each_kind_has_its_own_figures(game):
    game.qm("[[foes boar hp 30 defense 9 attack +2 damage d10 dex 15 swift wary, rat]]")
    boar, rat = game.sheet("boar"), game.sheet("rat")
    assert (boar.max_hp, boar.defence, boar.skills["battle-craft"]) == (30, 9, 2)
    assert (boar.damage, boar.attributes["dex"], boar.swift, boar.wary) == ("1d10", 15, True, True)
    assert (rat.hp, rat.max_hp, rat.damage, rat.swift) == (8, 8, "1d6", False)


@pytest.mark.parametrize(
    ("foes", "words"),
    [
        ("", "Name the foes"),
        ("900 rats", "can hold 50"),
        ("rat, wolf hp lots", "whole number"),
        ("wolf damage sharp", "sharp"),
        ("wolf hitpoints 6", "hp, defence"),
        ("Hild hp 3", "has a sheet"),
    ],
)
def test_a_bad_list_adds_no_one(game, foes, words):
    assert words in game.refused("qm", f"[[foes {foes}]]")
    assert fight_of(game) is None


def test_players_know_nothing_until_the_fight_begins(game):
    assert "Troll" not in in_public(game, game.qm("[[foes troll]]"))
    assert "No fight is on" in game.refused("Ann", "[[attack troll]]")
    assert "Troll" not in game.refused("Ann", "[[sheet trol]]")
    assert "Troll" in in_public(game, game.qm("[[fight]]"))


def test_no_figure_of_a_foes_reaches_a_player(game):
    game.sent()
    game.qm("[[foes troll hp 7777 defence -6666 attack 17 dex 29 damage 1d2-5555 sneak 19]]")
    game.qm("[[fight ambush foes]] [[foes attack always]]", dice=[1] * 15)
    seen = [game.post("Ann", "[[attack troll]] [[round]] [[status]]", dice=[]).text]
    seen += [game.post("Bob", "[[attack troll]]").text, game.refused("Ann", "[[sheet troll]]")]
    game.qm("[[harm troll 2]] [[heal troll 1]] [[round]]")
    seen += [mail.text for name in ("ann", "bob") for mail in game.sent(name)]
    words = re.sub(r"\b[0-9a-f]{16,}\b", "", "\n".join(seen))  # less the dice chain
    for figure in ("777", "776", "6666", "5555", "+17", "+19"):
        assert figure not in words
    assert "hits Troll" in words
    assert "Troll hits" in words


def test_an_npc_fights_by_its_own_sheet_and_outlasts_the_fight(game):
    game.import_sheet("npc", typed("Cynric the Red", con=12))
    game.qm("[[foes Cynric, wolf]] [[fight]] [[harm Cynric 3]] [[peace]]")
    assert (game.sheet("Cynric").hp, game.sheet("Cynric").known) == (17, True)
    assert "no character" in game.refused("qm", "[[sheet wolf]]")


def test_an_open_call_outlives_the_foe_in_it(battle):
    battle.qm("[[call Hild check hunt against Wolf 1 check sneak]] [[peace]]", dice=[6, 6])
    assert "goes to Wolf 1" in battle.post("Bob", "[[check hunt]]", dice=[1, 1])


def test_harm_to_a_foe_who_is_gone_is_not_undone_behind_the_ending(battle):
    harm, peace = battle.qm("[[harm Wolf 1 2]]"), battle.qm("[[peace]]")
    assert f"[[undo {peace.id}]]" in battle.refused("qm", f"[[undo {harm.id}]]")


def test_the_import_of_an_npc_who_is_fighting_is_not_undone(game):
    imported = game.import_sheet("npc", typed("Cynric"))
    added = game.qm("[[foes Cynric]]")
    assert f"[[undo {added.id}]]" in game.refused("qm", f"[[undo {imported.id}]]")


@pytest.mark.parametrize(("words", "name"), [("boar 1", "Boar"), ("the second boar", "Boar 2")])
def test_one_of_two_foes_can_be_singled_out(game, words, name):
    game.qm("[[foes boar, boar]] [[fight surprised foes]]")
    assert re.search(rf"{name}(?! 2)", game.post("Ann", f"[[attack {words}]]").text)


def test_a_figure_in_words_is_no_foe(game):
    assert "whole number" in game.refused("qm", "[[foes wolf, hp lots]]")
