import re

import pytest

from tests.support.bretwalda import AELFSTAN


@pytest.mark.parametrize("rules", ["bretwalda", "gritwit"])
def test_a_players_help_opens_with_eight_commands(new_game, rules):
    opening, _, rest = new_game(rules).post("Ann", "[[help]]").text.partition("Dice: ")
    assert len(re.findall(r"(?m)^\[\[", opening)) == 8
    assert "claim" in rest
    assert "award" not in rest


def test_a_player_with_a_hero_is_not_told_to_create_one(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    assert "[[create" not in game.post("Ann", "[[help]]")
    assert game.post("Ann", "[[help]]").text.count("[[") == 8
    assert "[[claim goal" in game.post("Ann", "[[help all]]")
