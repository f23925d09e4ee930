import pytest

from pbp.rulesets.bretwalda.hero import guards_against_surprise
from tests.support.bretwalda import typed


def test_only_the_qm_gives_a_talent(game):
    assert "Only the QM" in game.refused("Ann", "[[talent Aelfstan: Swift of Hand]]")
    game.qm("[[talent Aelfstan: Swift of Hand]]")
    assert game.sheet("Aelfstan").swift


def test_a_level_must_come_between_two_talents(game):
    game.qm("[[talent Aelfstan: Swift of Hand]]")
    assert "must gain a level" in game.refused("qm", "[[talent Aelfstan: Iron Will]]")
    game.qm("[[award Aelfstan glory 3]] [[talent Aelfstan: Iron Will: he never yields]]")
    assert game.sheet("Aelfstan").talent_names == ["Swift of Hand", "Iron Will"]
    assert "must gain a level" in game.refused("qm", "[[talent Aelfstan: Honeyed Tongue]]")
    assert "overruled" in game.qm("[[overrule talent Aelfstan: Honeyed Tongue]]")


def test_a_starting_talent_counts(game):
    game.import_sheet("npc", typed("Cynric", "Talents", "Iron Will"))
    assert "must gain a level" in game.refused("qm", "[[talent Cynric: Swift of Hand]]")


def test_a_talent_is_held_once_and_can_be_taken_away(game):
    game.qm("[[talent Hild: Swift of Hand]]")
    assert "already has" in game.refused("qm", "[[overrule talent Hild: swift of hand]]")
    game.qm("[[talent remove Hild: swift of hand]]")
    assert game.sheet("Hild").talents == []


@pytest.mark.parametrize(
    ("talent", "guards"),
    [
        ("Guards against surprise", True),
        ("Hare's Ears: she can't be surprised", True),
        ("Watchful: never caught unawares", True),
        ("Cannot be flanked or ambushed", True),
        ("He is never taken by surprise", True),
        ("Never walks into an ambush", True),
        ("Immune to fear and surprise", True),
        ("No one can surprise Hild", True),
        ("Wolf-ears: never caught off guard or surprised", True),
        ("Never the victim of an ambush", True),
        ("Not subject to surprise", True),
        ("Immune to surprise as long as he is awake", True),
        ("Foes never see the ambush coming", False),
        ("Never loses the element of surprise", False),
        ("None can ever catch him unawares", True),
        ("Lurker: no one escapes his ambush", False),
        ("None can ambush as he does", False),
        ("None can guard against her ambush", False),
        ("Never misses a surprised foe", False),
        ("Never fails to take a foe by surprise", False),
        ("Master of Ambush", False),
        ("Sly: strikes by surprise", False),
    ],
)
def test_which_words_guard_against_surprise(talent, guards):
    assert guards_against_surprise(talent) == guards


def test_wary_makes_any_talent_guard(game):
    game.qm("[[talent Hild wary: Hare's Ears]]")
    assert (game.sheet("Hild").wary, game.sheet("Hild").talent_names) == (True, ["Hare's Ears"])
