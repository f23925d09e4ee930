import random

import pytest

from pbp.commands.homebrew.formulas import formula
from pbp.commands.homebrew.sheet_dice import filled_from
from pbp.refusal import Refusal

VALUES = {"dex": -1, "def": 7, "spot_hidden": 40, "zero": 0, "faces": (1, 5, 6)}


def test_values():
    for text, value in {
        "DEF / 2 − dex": 4,
        "-def // 2": -4,
        "Spot Hidden % 7 if def = 7 and not zero else 0": 5,
        "count(faces, 5, 6) + count(faces, 1) + max(faces)": 9,
        "band(def, 3, -1, 7, 0, 1) + band(8, 3, -1, 7, 0, 1)": 1,
        "1 < 05 ≤ def": 1,
    }.items():
        assert formula(text)(VALUES) == value, text


def test_it_reaches_nothing_but_numbers():
    for text in [
        *("dex.real", "faces[0]", "2 ** 9", "'a' * 9", "1.5", "1e9", "0x10", "1 << 9", "(1, 2)"),
        *("faces", "faces * 9", "max", "rand()", "lambda: 1", "abs(faces)", "min(1)", "True"),
        *("1 / zero", "99999 * 99999", "1+" * 200 + "1", "-" * 99 + "1", "", "max(*faces)"),
    ]:
        with pytest.raises(Refusal):
            formula(text)(VALUES)


def test_any_formula_gives_a_number_or_a_refusal():
    chance, results = random.Random(1), 0
    operands = [*VALUES, "3", "0", "999999999", "max(dex,", "count(faces,", "band(", "(", "é", "_"]
    signs = [*"+-*/%,)<=!.", "", " if ", " else ", " and ", " not ", ")+", " in ", "**"]
    for _ in range(3000):
        pieces = [chance.choice([operands, signs][at % 2]) for at in range(chance.randint(1, 7))]
        try:
            assert type(formula("".join(pieces))(VALUES)) is int
            results += 1
        except Refusal:
            pass
    assert 200 < results < 2700


def test_dice_are_filled_in():
    for dice, plain in {
        "1d20+{dex} # a {label}": "1d20-1 # a {label}",
        "{def}d6+{dex}d8+1": "7d6+1",
        "{zero}d4+1d{def} vs {def}": "1d7 vs 7",
        "1d20 # hit, 1d8+{def}": "1d20 # hit, 1d8+7",
    }.items():
        assert filled_from(dice, VALUES) == plain
    with pytest.raises(Refusal, match="no dice"):
        filled_from("{dex}d6+3", VALUES)
