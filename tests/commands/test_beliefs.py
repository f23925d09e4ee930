import pytest

GOAL = "[[belief goal: The cat must go | I will bell it]]"


def test_a_fulfilled_belief_pays_two_dice_and_a_glory_and_empties_its_slot(game):
    game.post("Ann", GOAL)
    claim = game.post("Ann", "[[claim goal fulfilled: it jingles]]")
    assert game.sheet("Pip").xp == 0
    paid = game.qm(f"[[approve {claim.id}]]", dice=[3, 5])
    pip = game.sheet("Pip")
    assert (pip.xp, pip.glory, pip.beliefs) == (8, 1, {})
    assert "it jingles" in paid
    assert "not waiting" in game.refused("qm", f"[[approve {claim.id}]]")
    assert "no goal belief" in game.refused("qm", "[[award Pip goal fulfilled]]")


@pytest.mark.parametrize(("event", "kept"), [("upheld", 1), ("changed", 1), ("abandoned", 0)])
def test_the_other_events_pay_one_die(game, event, kept):
    game.post("Ann", GOAL)
    game.qm(f"[[award Pip goal {event}]]", dice=[4])
    pip = game.sheet("Pip")
    assert (pip.xp, pip.glory, len(pip.beliefs)) == (4, 0, kept)


def test_an_award_settles_the_claim_so_that_it_pays_once(game):
    game.post("Ann", GOAL)
    claim = game.post("Ann", "[[claim goal upheld]]")
    assert "already claimed" in game.refused("Ann", "[[claim goal upheld]]")
    game.qm("[[award Pip goal upheld]]", dice=[1])
    assert "not waiting on you" in game.refused("qm", f"[[approve {claim.id}]]")


def test_a_successor_declared_before_the_ruling_is_kept(game):
    game.post("Ann", GOAL)
    claim = game.post("Ann", "[[claim goal fulfilled]] [[belief goal: Cheese for all]]")
    paid = game.qm(f"[[approve {claim.id} dice 1 glory 3]]", dice=[2])
    assert "The cat must go" in paid
    assert game.sheet("Pip").beliefs["goal"].declaration == "Cheese for all"
    assert game.sheet("Pip").glory == 3


def test_a_denied_claim_pays_nothing_and_the_player_hears_why(game):
    game.post("Ann", GOAL)
    claim = game.post("Ann", "[[claim goal fulfilled]]")
    game.sent()
    game.qm(f"[[deny {claim.id}: not yet]]", dice=[])
    assert "not yet" in game.sent("ann")[0].text
    assert "goal" in game.sheet("Pip").beliefs


def test_a_missing_plan_is_shown_as_missing(game):
    assert "No plan yet" in game.post("Ann", "[[belief world: Cats are a lie]]")
    assert "Cats are a lie | (no plan yet)" in game.post("Ann", "[[sheet]]")


def test_the_rewards_are_house_rules(new_game):
    game = new_game(house={"upheld": {"dice": 0, "glory": 2}})
    game.import_sheet("Ann", "Pip")
    game.post("Ann", GOAL)
    game.qm("[[award Pip goal upheld]]", dice=[])
    assert game.sheet("Pip").glory == 2


def test_an_award_for_the_successor_leaves_the_claim_open(game):
    game.post("Ann", GOAL)
    claim = game.post("Ann", "[[claim goal fulfilled]] [[belief goal: Cheese for all]]")
    assert "“Cheese for all”, upheld" in game.qm("[[award Pip goal upheld]]", dice=[1])
    assert "“The cat must go”, fulfilled" in game.qm(f"[[approve {claim.id}]]", dice=[1, 1])


def test_an_award_for_another_event_is_told_as_a_new_judgement_of_the_claim(game):
    game.post("Ann", GOAL)
    claim = game.post("Ann", "[[claim goal fulfilled]]")
    paid = game.qm("[[award Pip goal upheld]]", dice=[1])
    assert f"settles claim #{claim.id}: the QM judges the belief upheld, not fulfilled" in paid
    assert "not waiting on you" in game.refused("qm", f"[[approve {claim.id}]]")


def test_a_belief_with_a_new_plan_is_still_paid_once(game):
    game.post("Ann", GOAL)
    claim = game.post("Ann", "[[claim goal fulfilled]] [[belief goal: the cat must go! | Bells]]")
    assert "already claimed" in game.refused("Ann", "[[claim goal fulfilled]]")
    game.qm(f"[[approve {claim.id}]]")
    assert "no goal belief" in game.refused("Ann", "[[claim goal fulfilled]]")


def test_a_secret_award_to_a_hero_is_refused_before_it_rolls(game):
    assert "cannot be secret" in game.refused("qm", "[[secret award Pip dice 2]]")
    game.import_sheet("npc", "Grimalkin")
    game.qm("[[secret award Grimalkin dice 2]]", dice=[3, 4])
    assert game.sheet("Grimalkin").xp == 7
