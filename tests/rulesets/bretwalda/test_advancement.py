import pytest

from pbp.rulesets.bretwalda.advancement import training_cost
from tests.support.bretwalda import HOUSE, typed


def test_the_glory_for_each_level():
    needed = [HOUSE.glory_needed(level, shame=0) for level in range(1, 11)]
    assert needed == [4, 8, 16, 24, 36, 52, 72, 96, 124, None]


def test_glory_raises_the_level_and_is_not_spent(game):
    game.qm("[[award Aelfstan glory 2]]", dice=[])
    game.qm("[[award Aelfstan glory 5]]", dice=[1, 6])
    sheet = game.sheet("Aelfstan")
    assert (sheet.level, sheet.glory, sheet.hp, sheet.max_hp) == (3, 8, 35, 35)
    assert sheet.save_target("physical", HOUSE) == 10


def test_a_level_adds_at_least_one_hit_point_on_every_face(game):
    game.import_sheet("npc", typed("Frail", con=3))
    result = game.qm("[[award Frail glory 52]]", dice=range(1, 7))
    gains = [note.text.split("gains ")[1][0] for note in result.post.entries[0].notes[1:]]
    assert gains == list("111123")


def test_a_level_undone_and_granted_again_keeps_its_die(game):
    award = game.qm("[[award Aelfstan glory 3]]", dice=[5])
    game.qm(f"[[undo {award.id}]]")
    assert (game.sheet("Aelfstan").level, game.sheet("Aelfstan").hp) == (1, 24)
    game.qm("[[set Aelfstan glory 4: recounted]]", dice=[])
    assert game.sheet("Aelfstan").max_hp == 31


def test_an_award_on_which_a_level_rests_names_it(game):
    early = game.qm("[[award Aelfstan glory 2]]")
    level = game.qm("[[award Aelfstan glory 1]]")
    assert f"[[undo {level.id}]]" in game.refused("qm", f"[[undo {early.id}]]")
    game.qm(f"[[undo {level.id}]] [[undo {early.id}]]")
    assert game.sheet("Aelfstan").glory == 1


def test_shame_holds_a_level_back_until_it_is_atoned_for(game):
    assert "needs 6 Glory" in game.qm("[[shame Aelfstan 2: fled]]")
    game.qm("[[award Aelfstan glory 4]]", dice=[])
    game.qm("[[atone Aelfstan]]", dice=[3])
    sheet = game.sheet("Aelfstan")
    assert (sheet.level, sheet.shame, sheet.lifetime_shame) == (2, 1, 2)
    assert "has 1 Shame" in game.refused("qm", "[[atone Aelfstan 2]]")


def test_shame_never_costs_a_level(game):
    game.qm("[[award Aelfstan glory 3]] [[shame Aelfstan 9]]")
    assert game.sheet("Aelfstan").level == 2


def test_undoing_shame_grants_the_level_that_it_held_back(game):
    shame = game.qm("[[shame Aelfstan]] [[award Aelfstan glory 3]]", dice=[])
    game.qm(f"[[undo {shame.id}]]", dice=[2])
    assert game.sheet("Aelfstan").level == 2


def test_what_each_skill_level_costs():
    assert [training_cost(level, HOUSE) for level in range(5)] == [12, 18, 24, 30, 36]


def test_training_goes_one_step_at_a_time_to_level_four(game):
    assert "costs 12 experience" in game.refused("Ann", "[[train hunt]]")
    game.qm("[[set Aelfstan xp 200: a long winter]]")
    game.post("Ann", "[[train hunt]]" * 5)
    assert (game.sheet("Aelfstan").skills["hunt"], game.sheet("Aelfstan").xp) == (4, 80)
    assert "stops at level 4" in game.refused("Ann", "[[train hunt]]")


@pytest.mark.parametrize(
    "command", ["shame Hild", "atone Aelfstan", "heal Aelfstan 3", "harm Hild 1"]
)
def test_these_are_the_qms(game, command):
    assert "Only the QM" in game.refused("Ann", f"[[{command}]]")


def test_a_check_rests_on_the_training_before_it(game):
    trained = game.qm("[[overrule train hunt as Aelfstan]]")
    check = game.post("Ann", "[[check hunt]]")
    assert f"[[undo {check.id}]]" in game.refused("qm", f"[[undo {trained.id}]]")
