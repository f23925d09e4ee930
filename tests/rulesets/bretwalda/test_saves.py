from itertools import product

import pytest

from pbp.rulesets.attributes import ATTRIBUTES
from pbp.rulesets.bretwalda.hero import Hero
from tests.support.bretwalda import HOUSE


def target(save, level, **scores):
    attributes = dict.fromkeys(ATTRIBUTES, 10) | scores
    return Hero(name="X", hp=1, level=level, attributes=attributes).save_target(save, HOUSE)


@pytest.mark.parametrize(
    ("save", "pair"),
    [("physical", ("str", "con")), ("mental", ("wis", "cha")), ("evasion", ("int", "dex"))],
)
def test_the_target_for_every_pair_of_scores(save, pair):
    for scores in product(range(3, 19), repeat=2):
        assert target(save, 2, **dict(zip(pair, scores, strict=True))) == 14 - HOUSE.modifier(
            max(scores)
        )


def test_the_rulebooks_own_cases():
    assert target("mental", 3, wis=6, cha=14) == 12
    assert target("mental", 1, wis=3, cha=8) == 16


@pytest.mark.parametrize(("mod", "lowest"), [(0, 12), (30, 2), (-30, 20)])
def test_every_face_and_the_naturals(game, mod, lowest):
    post = f"[[call Aelfstan save physical mod {mod}]] [[save physical as Aelfstan]]" * 20
    rolls = game.qm(post, dice=range(1, 21)).rolls
    assert [roll.success for roll in rolls] == [face >= lowest for face in range(1, 21)]


def test_a_save_answers_only_its_own_call_and_only_once(game):
    assert "only when the QM calls" in game.refused("Ann", "[[save physical]]")
    game.qm("[[call Aelfstan save physical]]")
    assert "no Mental save is asked" in game.refused("Ann", "[[save mental]]")
    assert "no Physical save is asked" in game.refused("Bob", "[[save physical]]")
    assert "Physical save: 1d20 (12) = 12 vs 12: success" in game.post(
        "Ann", "[[save physical]]", dice=[12]
    )
    assert "no Physical save is asked" in game.refused("Ann", "[[save physical]]")


def test_a_natural_survives_a_ruling(game):
    game.qm("[[call Hild save evasion]]")
    save = game.post("Bob", "[[save evasion]]", dice=[1])
    assert game.qm(f"[[rule {save.id} mod 19]]", dice=[]).roll.success is False
