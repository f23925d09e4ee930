"""Games that take the best die of a pool, or roll a wild die."""

import pytest

from pbp.refusal import Refusal
from pbp.rulesets.systems import ruleset_of
from tests.support.systems import numbers

RULES = """
name = "Rooftops"

[fields]
knacks = { kind = "group", names = ["creep", "brawl"], default = 4 }
strain = { kind = "meter", max = 3 }

[rolls.act]
pick = "knacks"
dice = "{it}d6"
outcomes = [
  { when = "max(faces) == 6", say = "Clean", success = true },
  { when = "max(faces) >= 4", say = "Messy", success = true },
  { say = "Caught", success = false, add = { strain = 2 } },
]

[rolls.soak]
dice = "1d{creep}!+1d6!"
outcomes = [{ say = "Best {max(faces)}, and {then} more", then = "1d4" }]

[rolls.wild]
pick = "knacks"
dice = "max(1d{it}!, 1d6!)+{mod - strain}"
vs = 4
outcomes = [{ when = "total >= vs", say = "Raises: {(total - vs) / 4}", success = true }]
"""


@pytest.fixture
def game(playing):
    return playing(RULES, "Wyn\nBrawl 2")


def test_dice_that_are_read_one_by_one_show_no_sum_and_take_no_target(game):
    reply = game.post("Ann", "[[act creep]]", [1, 5, 3, 4])
    assert "4d6 (1, 5, 3, 4)" in reply and "Messy" in reply
    mail = game.sent("bob")[-1]
    assert "(1, 5, 3, 4) ·" in mail.text and 'class="total"' not in mail.html
    assert "no total to set against" in game.refused("qm", f"[[rule {reply.id} vs 4]]")
    assert "Leave out “vs”" in game.refused("qm", "[[call Ann act creep vs 4]]")
    assert "no total to add to" in game.refused("Ann", "[[act creep +1]]")


def test_the_better_outcome_wins_an_opposed_roll_whatever_the_sums(game):
    game.import_sheet("npc", "Guard")
    game.qm("[[call Ann act brawl against Guard act brawl]]", [5, 5, 5, 5])
    assert "goes to Wyn" in game.post("Ann", "[[act brawl]]", [6, 1])


def test_an_exploded_die_is_one_face_and_an_outcome_can_say_it(game):
    assert "Best 10, and 3 more." in game.post("Ann", "[[soak]]", [4, 4, 2, 5, 3])


@pytest.mark.parametrize(
    ("braces", "cure"), [("{1d4}", 'Add then = "1d4"'), ("{tota}", "outcomes.1.say is wrong")]
)
def test_braces_in_an_outcome_are_checked_at_load(braces, cure):
    with pytest.raises(Refusal, match=cure):
        ruleset_of(RULES.replace("{max(faces)}", braces), [])


def test_a_wild_die_is_the_higher_of_two_that_explode(game):
    reply = game.post("Ann", "[[wild creep -1]]", [4, 4, 2, 6, 1])
    assert (reply.roll.total, reply.roll.success) == (9, True) and "Raises: 1." in reply
    assert [die.kept for die in reply.roll.dice] == [True, True, True, False, False]
    assert "Raises: 0." in game.qm(f"[[rule {reply.id} vs 8]]", [])


def test_a_value_is_a_command_and_is_never_dropped_from_dice(game, pbp):
    assert "[[act creep]] or [[wild creep]]" in game.refused("Ann", "[[creep]]")
    asked = pbp("-C", game.folder, "creep", "--as", "Ann", status=1)
    assert "[[act creep]] or [[wild creep]]" in asked.output
    assert game.post("Ann", "[[roll 2d6+creep]]", [1, 1]).roll.total == 6
    assert game.refused("Ann", "[[roll 2d6+crepe]]")


def test_a_roll_in_a_private_thread_changes_the_numbers_and_tells_no_one_else(game):
    game.qm("[[call Ann act brawl privately]]")
    game.sent()
    game.post("Ann", "[[act brawl]]", [1, 2])
    assert numbers(game)["strain"] == 2 and game.sent("bob") == []
