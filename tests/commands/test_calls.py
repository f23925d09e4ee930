import pytest

from pbp.campaign.bundled import bundled


def test_the_call_beats_the_players_own_difficulty_and_is_answered_once(game):
    game.qm("[[call all dare climbing mod -1 vs 10]]")
    first = game.post("Ann", "[[dare climbing vs 2]]", dice=[8]).roll
    assert (first.total, first.target, first.success) == (9, 10, False)
    assert game.post("Ann", "[[dare climbing]]", dice=[12]).roll.target is None
    assert "Bob owes a roll" in game.qm("[[status]]")
    assert "Ann owes" not in game.qm("[[status]]")


def test_another_roll_does_not_answer(game):
    game.qm("[[call Pip dare climbing vs 10]]")
    assert game.post("Ann", "[[dare swimming]]", dice=[8]).roll.target is None
    assert "dare climbing" in game.post("Ann", "[[status]]")


def test_a_secret_answer_binds(game):
    game.qm("[[call Pip dare climbing vs 10]]")
    assert game.post("Ann", "[[secret dare climbing]]", dice=[1]).roll.success is False
    assert "You owe nothing" in game.post("Ann", "[[status]]")


def test_a_hidden_difficulty_and_its_verdict_are_the_qms(game):
    game.qm("[[call Pip 1d100 vs 77 hidden]]")
    game.sent()
    roll = game.post("Ann", "[[d100]]", dice=[80]).roll
    assert (roll.target, roll.success) == (None, None)
    mails = {mail.member: mail.text for mail in game.sent()}
    assert "vs 77 (hidden): success" in mails["qm"]
    assert "vs" not in mails["bob"]


def test_the_qm_rolls_for_the_absent(game):
    call = game.qm("[[call all dare climbing vs 7]]")
    game.post("Ann", "[[dare climbing]]", dice=[1])
    assert game.qm(f"[[approve {call.id}]]", dice=[9]).roll.success
    assert "No one." in game.qm("[[status]]")


def test_an_opposed_roll_against_an_npc(game):
    game.import_sheet("npc", "Grimalkin\nKnacks\n- pouncing")
    game.qm("[[call Pip dare hiding against Grimalkin dare pouncing]]", dice=[5])
    assert "goes to Pip Underleaf" in game.post("Ann", "[[dare hiding]]", dice=[8])
    told = " ".join(mail.text for mail in game.sent("bob"))
    assert "Grimalkin" not in told
    assert "pouncing" not in told


def test_an_opposed_tie_is_left_to_the_qm(game):
    game.qm("[[call Pip 1d6 against Tansy 1d6]]")
    game.post("Ann", "[[1d6]]", dice=[3])
    assert "a tie" in game.post("Bob", "[[1d6]]", dice=[3])


def test_a_private_call_and_its_answer_reach_no_one_else(game):
    game.qm("[[call Pip dare hiding vs 5 privately: a shadow]]")
    game.post("Ann", "[[dare hiding]]", dice=[8])
    assert game.sent("bob") == []


def test_a_pool_takes_the_best_of_the_first_rolls_one_each(game):
    game.qm("[[call Pip dare climbing vs 10 best 2]]")
    game.post("Bob", "[[dare climbing]]", dice=[9])
    assert "one roll each" in game.refused("Bob", "[[dare climbing]]")
    assert "Leave out" in game.refused("Ann", "[[dare climbing mod 5]]")
    assert "is Bob’s 11: success" in game.post("Ann", "[[dare climbing]]", dice=[2])


def test_a_pool_can_take_the_median(game):
    game.qm("[[call Pip 1d100 median 3]]")
    game.post("Ann", "[[1d100]]", dice=[90])
    game.post("Bob", "[[1d100]]", dice=[40])
    assert "is Bob’s 40" in game.qm("[[1d100 as Pip]]", dice=[7])


def test_a_mistyped_call_is_mended(game):
    assert "[[call Pip dare climbing]]" in game.refused("qm", "[[call Pip daer climbing]]")
    assert "[[call Pip dare climbing]]" in game.refused("qm", "[[call Pipp dare climbing]]")


def test_a_repeat_is_kept_and_flagged_until_the_story_moves_on(game):
    first = game.post("Ann", "[[dare climbing]]", dice=[1])
    second = game.post("Ann", "[[dare climbing vs 3]]", dice=[12])
    assert "repeated" not in second
    assert f"repeated roll #{first.id} as #{second.id}" in game.qm("[[status]]")
    game.qm(f"[[rule {second.id} void]] The cat wakes.")
    game.post("Ann", "[[dare climbing]]", dice=[5])
    assert "repeated" not in game.qm("[[status]]")


@pytest.mark.parametrize("slip", ["hiden", "secret", "private", "(hidden)"])
def test_a_misspelt_hidden_publishes_no_difficulty(game, slip):
    assert "Did you mean" in game.refused("qm", f"[[call everybody 2d6 vs 12 {slip}]]")


@pytest.mark.parametrize("typed", ["1d20+3", "d20 adv", "1d20, 1d4"])
def test_the_called_dice_with_a_bonus_are_the_answer(game, typed):
    game.qm("[[call Pip 1d20 vs 12]]")
    assert game.post("Ann", "[[1d6]]").roll.target is None
    assert game.post("Ann", f"[[{typed}]]").rolls[0].target == 12


@pytest.mark.parametrize(
    "posts",
    [
        ["[[dare climbing: the wall]] [[dare climbing: that wall]]"],
        ["[[1d20 # leap]]", "[[1d20 # leap again]]"],
    ],
)
def test_a_new_label_does_not_dodge_the_flag(game, posts):
    for text in posts:
        game.post("Ann", text)
    assert "repeated" in game.qm("[[status]]")


def test_a_second_try_at_a_call_is_flagged_and_a_second_call_is_not(game):
    for _ in range(2):
        game.qm("[[call Pip dare climbing]]")
        game.post("Ann", "[[dare climbing]]")
    game.post("Ann", "[[1d6 # left]] [[1d6 # right]]")
    assert "repeated" not in game.qm("[[status]]")
    game.post("Ann", "[[dare climbing]]")
    assert "repeated" in game.qm("[[status]]")


@pytest.mark.parametrize(
    ("called", "typed", "dice", "total"),
    [
        ("1d20-4", "1d20", [11], 7),
        ("1d20-4", "1d20-4", [11], 7),
        ("1d20+3", "1d20+1+2", [6], 9),
        ("1d20-4", "1+1d20-4", [11], 8),
        ("1d20-4", "1d20+1d4", [11, 2], 9),
        ("1d20-4", "1d20 adv", [3, 11], 7),
        ("1d20 dis", "1d20 adv", [3, 18], 3),
        ("1d20 dis", "1d20+2", [3, 18], 5),
        ("1d20/2", "1d20*2", [11], 5),
        ("4d6dl1", "3d6", [1, 2, 3, 4], 9),
        ("d%", "1d100", [9], 9),
        ("1d100", "d%", [9], 9),
        ("1d20", "1d20+3", [6], 9),
    ],
)
def test_the_terms_of_a_call_for_plain_dice_hold(game, called, typed, dice, total):
    game.qm(f"[[call Pip {called} vs 10]]")
    roll = game.post("Ann", f"[[{typed} vs 2 # leap]]", dice=dice).roll
    assert (roll.total, roll.success, roll.label) == (total, False, "leap")
    assert "You owe nothing" in game.post("Ann", "[[status]]")


def test_a_bonus_added_to_the_qms_terms_is_shown_as_the_players(game):
    game.qm("[[call Pip 1d20-4]]")
    assert "- 4 +3 Ann’s own = 10" in game.post("Ann", "[[1d20-4+3]]", dice=[11])


@pytest.mark.parametrize("called", ["1d20+2", "1d20-4"])
def test_a_bonus_that_may_include_the_qms_is_asked_about(game, called):
    game.qm(f"[[call Pip {called}]]")
    assert f"[[{called}]]" in game.refused("Ann", "[[1d20+3]]")


def test_a_pool_that_one_has_joined_does_not_block_ones_own_call(game):
    game.qm("[[call Pip 1d100 best 3]] [[call Pip 1d100 vs 40]]")
    assert "roll 1 of 3" in game.post("Ann", "[[1d100]]")
    assert game.post("Ann", "[[1d100]]").roll.target == 40
    assert "already rolled" in game.refused("Ann", "[[1d100]]")


def test_a_pool_leaves_the_qms_own_dice_alone(game):
    game.qm("[[call Pip d% best 3]]")
    assert "of 3" not in game.qm("[[1d100 # weather]] [[secret 1d100]]")
    assert "roll 1 of 3" in game.post("Bob", "[[1d100]]")


def test_a_name_in_a_label_is_not_the_roller(game):
    assert game.post("Bob", "[[2d6 # run as fast as Ann]]").roll.label == "run as fast as Ann"
    game.qm("[[call Pip 1d20 vs 10]]")
    assert "before the #" in game.refused("qm", "[[1d20 # the shade, disguised as Pip]]")
    answer = game.qm("[[1d20 as Pip # as fast as Tansy]]").roll
    assert (answer.target, answer.label) == (10, "as fast as Tansy")


def test_a_label_may_end_in_ones_own_character_or_a_handle(game):
    game.import_sheet("npc", "Grimalkin")
    game.sent()
    assert game.qm("[[1d20 # stalking as Grimalkin]]").roll.label == "stalking"
    assert game.sent("bob") == []
    assert game.post("Ann", "[[1d20 # leap as Pip]]").roll.label == "leap"
    game.qm("[[call Pip 1d20 vs 10]]")
    assert game.qm(f"[[1d20 # leap as @{game.sheet('Pip').key}]]").roll.target == 10


def test_a_full_stop_in_a_call_does_not_stop_the_qm_rolling_for_it(game):
    call = game.qm("[[call Pip dare climbing mod 1. vs 7]]")
    assert game.qm(f"[[approve {call.id}]]", dice=[4]).roll.total == 7


def test_a_command_held_with_its_full_stop_is_played(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", (bundled("campaigns") / "bretwalda/sheets/wulfric.txt").read_text())
    game.qm("[[foes wolf]] [[fight surprised heroes]]")
    assert "will be played" in game.post("Ann", "[[move 20.]]")
    played = [entry for _ in range(2) for entry in game.qm("[[next]]").post.entries]
    assert "move" in [entry.verb for entry in played]


def test_the_reason_for_an_approval_is_told(game):
    call = game.qm("[[call Pip 1d6]]")
    assert "time presses" in game.qm(f"[[approve {call.id}: time presses]]")


@pytest.mark.parametrize("typed", ["1d20+3", "d20 adv"])
def test_what_a_player_adds_to_a_bare_call_is_shown_as_theirs(game, typed):
    game.qm("[[call Pip 1d20]] [[call Tansy 1d20]]")
    assert "The call was for 1d20. The rest is Ann’s own." in game.post("Ann", f"[[{typed}]]")
    assert "own" not in game.post("Bob", "[[d20]]")


def test_dice_like_a_pools_are_no_free_try(game):
    game.qm("[[call Pip 1d100 best 2]]")
    assert "[[1d100]]" in game.refused("Bob", "[[1d100+10]]")
    assert "roll 1 of 2" in game.post("Bob", "[[1d100]]")
    assert "of 2" not in game.post("Bob", "[[1d100+10]]")


def test_a_colon_may_follow_a_verb_that_has_no_free_text(game):
    assert "Chicago" in game.post("Ann", "[[Timezone: America/Chicago]]")


def test_a_pool_takes_neither_a_private_roll_nor_one_that_the_qm_makes_for_a_call(game):
    game.qm("[[call Pip 1d20 best 3]] [[call Tansy 1d20 vs 10 privately]]")
    call = game.qm("[[call Pip 1d20+1 vs 12]]")
    assert game.qm(f"[[approve {call.id}]]").roll.target == 12
    game.sent()
    assert game.post("Bob", "[[1d20]]").roll.target == 10
    assert game.sent("ann") == []
