"""What a refused roll's author is told to write instead."""

import random
import re

import pytest

from pbp.dice.notation import parse
from pbp.refusal import Refusal

OPENINGS = ["", "", "", "3x ", "3#", "1d8+2, ", "attack ", "0x "]
DICE = ["5d6", "d20", "4dF", "3d", "0d6", "(2d6+1)", "1d20+1d8", "2000d6"]
RULES = ["", "", ">4", ">=9", "<3", "!", "!!", "t5", "l1", "kh9", "r9", "+2", "-str", " adv", ")"]
ENDINGS = ["", "", " vs 8", " # hit", " hit +2", " ! go", " sneak vs 3 orcs", ", 1d6"]


def suggested(text):
    try:
        parse(text)
    except Refusal as refusal:
        return re.findall(r"\[\[(.*?)\]\]", str(refusal))
    return []


def test_every_suggested_command_runs():
    pick = random.Random(1).choice
    texts = ("".join(map(pick, [OPENINGS, DICE, RULES, RULES, ENDINGS])) for _ in range(1000))
    commands = {command for text in texts for command in suggested(text)}
    assert len(commands) > 100
    assert all(map(parse, commands))


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("5d6>4!", ["5d6! vs 5", "5d6>=5!"]),
        ("5d6>4kh3 + 1 rally", ["5d6kh3 + 1 vs 5 rally", "5d6>=5kh3 + 1 rally"]),
        ("1d8, 2d6>=8 hit, 1d4", ["1d8, 2d6 vs 8 hit, 1d4"]),
        ("3x 1d20 hit +2 vs 8", ["1d20+5 attack", "3x 1d20 vs 8 # hit +2"]),
        ("1d20-str+2", ["1d20-1+2", "1d20+2 # str"]),
        ("1d20 sneak vs 3 orcs", ["1d20 sneak vs 3 # orcs", "1d20 # sneak vs 3 orcs"]),
        ("4dF+1 adv # Hide", ["1d20 adv", "5dFkh4+1 # Hide"]),
        ("3d6 ! vaulting", ["3d6 # vaulting", "3d6! vaulting"]),
        ("3d6!vaulting", ["3d6 # vaulting", "3d6! vaulting"]),
    ],
)
def test_a_suggestion_keeps_the_rest_of_the_command(text, commands):
    assert suggested(text) == commands


@pytest.mark.parametrize("text", ["3d6! vaulting", "3d6 !", "3d6 ! vs 9", "3d6 ! + 1", "3d6 !>=5"])
def test_a_bang_that_can_only_explode(text):
    assert parse(text)[0].pools[0].explosions


@pytest.mark.parametrize("text", ["1d20\ufffd3 # swing", "1d20 \x963"])
def test_a_garbled_sign_is_not_taken_for_a_label(text):
    with pytest.raises(Refusal, match="garbled"):
        parse(text)
