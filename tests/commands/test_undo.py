def test_undo_subtracts_an_award_whatever_came_after(game):
    first = game.qm("[[award Pip dice 2 glory 1]]", dice=[3, 4])
    game.qm("[[award Pip dice 1]]", dice=[5])
    game.qm(f"[[undo {first.id}]]")
    assert (game.sheet("Pip").xp, game.sheet("Pip").glory) == (5, 0)


def test_an_undo_can_be_undone_and_that_undone_again(game):
    last = game.qm("[[award Pip dice 1]]", dice=[6])
    for xp in (0, 6, 0, 6):
        last = game.qm(f"[[undo {last.id}]]", dice=[])
        assert game.sheet("Pip").xp == xp


def test_nothing_is_undone_twice(game):
    award = game.qm("[[award Pip glory 1]]")
    undo = game.qm(f"[[undo {award.id}]]")
    assert f"[[undo {undo.id}]]" in game.refused("qm", f"[[undo {award.id}]]")


def test_a_reward_granted_again_keeps_its_faces(game):
    award = game.qm("[[award Pip dice 2]]", dice=[1, 2])
    undo = game.qm(f"[[undo {award.id}]]")
    again = game.qm("[[award Pip dice 3]]", dice=[6])
    assert again.roll.faces == [1, 2, 6]
    assert f"#{again.id}" in game.refused("qm", f"[[undo {undo.id}]]")
    game.qm(f"[[undo {again.id}]]")
    assert game.qm("[[award Pip dice 3]]", dice=[]).roll.faces == [1, 2, 6]


def test_undoing_an_approval_reopens_the_claim_and_the_belief(game):
    game.post("Ann", "[[belief goal: Cheese]]")
    claim = game.post("Ann", "[[claim goal fulfilled]]")
    approval = game.qm(f"[[approve {claim.id}]]", dice=[1, 1])
    assert f"#{approval.id}" in game.refused("qm", f"[[undo {claim.id}]]")
    game.qm(f"[[undo {approval.id}]]")
    assert "goal" in game.sheet("Pip").beliefs
    assert game.qm(f"[[approve {claim.id}]]", dice=[]).roll.faces == [1, 1]


def test_spent_points_name_the_entry_that_spent_them(game):
    award = game.qm("[[award Pip dice 1]]", dice=[6])
    spent = game.qm("[[set Pip xp 1: lessons]]")
    assert f"#{spent.id}" in game.refused("qm", f"[[undo {award.id}]]")
    assert game.sheet("Pip").xp == 1


def test_a_character_who_has_played_cannot_be_unmade(game):
    made = game.import_sheet("Bob", "Sorrel")
    rolled = game.post("Bob", "[[dare hiding as Sorrel]]", dice=[1])
    assert f"#{rolled.id}" in game.refused("qm", f"[[undo {made.id}]]")


def test_an_undo_tells_only_those_who_saw_the_original(game):
    roll = game.post("Ann", "[[secret 1d20]]", dice=[1])
    game.sent()
    game.qm(f"[[undo {roll.id}]]")
    assert [mail.member for mail in game.sent()] == ["ann"]


def test_a_ruling_keeps_the_dice(game):
    roll = game.post("Ann", "[[dare climbing vs 7 mod 3]]", dice=[4])
    first = game.qm(f"[[rule {roll.id} vs 10]]", dice=[])
    assert (first.roll.faces, first.roll.total, first.roll.success) == ([4], 9, False)
    second = game.qm(f"[[rule {first.id} mod 4]]", dice=[]).roll
    assert (second.total, second.target, second.success) == (10, 10, True)
    assert "as it is" in game.refused("qm", f"[[rule {roll.id} vs 10]]")


def test_a_ruling_keeps_a_difficulty_hidden(game):
    game.qm("[[call Pip 1d20 vs 15 hidden]]")
    roll = game.post("Ann", "[[1d20]]", dice=[4])
    game.sent()
    game.qm(f"[[rule {roll.id} vs 13]]")
    assert "vs" not in game.sent("ann")[0].text


def test_a_ruling_reaches_an_open_contest_and_names_a_decided_one(game):
    game.qm("[[call Pip 1d6 against Tansy 1d6]]")
    pip = game.post("Ann", "[[1d6]]", dice=[2])
    game.qm(f"[[rule {pip.id} mod 3]]")
    assert "goes to Pip" in game.post("Bob", "[[1d6]]", dice=[4])
    assert "may need putting right" in game.qm(f"[[rule {pip.id} mod 0]]")


def test_voiding_an_answer_opens_the_call_again(game):
    game.qm("[[call Pip dare climbing]]")
    roll = game.post("Ann", "[[dare climbing]]", dice=[4])
    game.qm(f"[[rule {roll.id} void]]")
    assert "Ann owes" in game.qm("[[status]]")


def test_experience_dice_cannot_be_ruled_on(game):
    award = game.qm("[[award Pip dice 1]]", dice=[1])
    assert "no verdict" in game.refused("qm", f"[[rule {award.id} mod 5]]")


def test_a_change_to_a_sheet_that_is_gone_cannot_be_brought_back(game):
    sheet = game.import_sheet("npc", "Owl")
    award = game.qm("[[award Owl glory 1]]")
    undo = game.qm(f"[[undo {award.id}]]")
    gone = game.qm(f"[[undo {sheet.id}]]")
    assert f"[[undo {gone.id}]]" in game.refused("qm", f"[[undo {undo.id}]]")


def test_what_depends_on_an_entry_is_found_whatever_its_names_hold(game):
    game.import_sheet("npc", "Ægir Дракон")
    first = game.qm("[[set Ægir name Þór: so]]")
    game.qm("[[1d6]] [[award Pip glory 1]]")
    second = game.qm("[[set Þór name Owl: so]]")
    assert f"[[undo {second.id}]]" in game.refused("qm", f"[[undo {first.id}]]")
