import json

import pytest

from pbp.schedule.digest import nightly
from tests.support.threads import left_out, standings


@pytest.fixture
def quest(new_game):
    game = new_game(players=("Ann", "Bob", "Cy", "Dee"))
    game.number = game.qm("The road forks.\n[X] Ford\n[X] Hill\n[[ballot 48h: Which way?]]").id
    game.sent()
    return game


def vote(game, **posts):
    for name, text in posts.items():
        game.wait(minutes=1)
        result = game.post(name, text)
    return result


def test_wordings_agree_and_the_qms_options_are_no_votes(quest, pbp):
    vote(quest, Ann="[X] Hill", Bob="[x] Take the ford", Cy="[✓] take  the FORD!")
    assert json.loads(pbp("-C", quest.folder, "tally", "--json").stdout) == [
        {"option": "Take the ford", "voters": ["Bob", "Cy"]},
        {"option": "Hill", "voters": ["Ann"]},
    ]


def test_the_latest_vote_stands_and_talk_does_not_withdraw_it(quest):
    vote(quest, Ann="[X] Hill\n[X] Wood")
    assert "in place of their earlier one: “Ford”" in vote(quest, Ann="[X] Ford\n[x] ford")
    vote(quest, Ann="I hope so.")
    assert standings(quest) == {"Ford": ["Ann"]}


def test_abstaining_takes_a_vote_back_and_is_no_option(quest):
    vote(quest, Ann="[X] Hill", Bob="[X] Ford", Cy="[X] Abstain")
    assert "Ann abstains" in vote(quest, Ann="[[abstain]]")
    assert standings(quest) == {"Ford": ["Bob"]}
    assert "vote" not in quest.post("Ann", "[[status]]").text.lower().split()


def test_abstain_is_an_option_if_the_qm_offers_it(game):
    game.qm("[X] Fast\n[X] Abstain\n[[ballot: What of Lent?]]")
    vote(game, Ann="[X] Abstain")
    assert standings(game) == {"Abstain": ["Ann"]}


def test_the_receipt_says_how_a_vote_was_counted(quest):
    quest.mail("Ann", "[X][Route] Ford\n-[X] at night")
    (receipt,) = quest.sent("ann")
    assert f"counted in ballot #{quest.number}: Route: “Ford (at night)”." in receipt.text


def test_a_voter_is_told_why_a_vote_is_not_counted(quest, game):
    assert "No ballot was open" in game.post("Ann", "[X] Ford")
    assert "pasted tally" in vote(quest, Ann="#####\n[X] Ford")
    assert "start a line" in vote(quest, Ann="I say [X] Ford")
    assert "100 lines" in vote(quest, Ann="[X] Ford\n" * 101)
    quest.wait(hours=48)
    assert "ended Wed 3 Mar 12:00" in vote(quest, Ann="[X] Ford")
    assert (standings(quest), left_out(quest)[-1]) == ({}, ("Ann", "late"))
    quest.qm("[[ballot extend 1h]]")
    assert standings(quest) == {"Ford": ["Ann"]}


def test_a_plan_is_voted_for_by_name_and_only_its_author_revises_it(quest):
    vote(
        quest,
        Ann="[X] Plan Night\n-[X] Wait for dark\n-[X] Cross",
        Bob="[x] plan: night",
        Cy="[X] Plan Night\n-[X] Charge",
        Dee="[X] Plan Night\n-[X] wait for dark.\n-[X] cross",
    )
    assert standings(quest) == {"Plan Night": ["Ann", "Bob", "Cy", "Dee"]}
    blocks = standings(quest, by="block")
    assert blocks == {"Plan Night": ["Ann", "Bob", "Dee"], "Plan Night (Charge)": ["Cy"]}
    vote(quest, Cy="[X] Hill")
    vote(quest, Ann="[X] Plan Night\n-[X] Swim")
    vote(quest, Ann="[X] Hill")
    assert "2 × Plan Night — Bob and Dee\n    · Swim" in quest.qm("[[tally]]")


def test_a_plans_name_covers_the_lines_after_it(quest):
    vote(quest, Ann="[X] Plan Night\n[X] Wait\n[X] Cross", Bob="[X] Plan Night\n[X] Buy rope")
    vote(quest, Cy="[X] Plan an ambush\n[X] Buy rope")
    assert standings(quest) == {
        "Plan Night": ["Ann", "Bob"],
        "Buy rope": ["Bob", "Cy"],
        "Plan an ambush": ["Cy"],
    }


def test_two_plan_lines_are_two_votes(quest):
    vote(quest, Ann="[x] plan Ford\n[x] plan Hill")
    assert standings(quest) == {"Plan Ford": ["Ann"], "Plan Hill": ["Ann"]}


def test_a_vote_for_a_voter_follows_their_latest(quest):
    assert "as Ann votes" in vote(quest, Ann="[X] Ford", Bob="[X] ann")
    vote(quest, Cy="[X] @Bob\n[X] Wood", Ann="[X] Hill")
    assert standings(quest) == {"Hill": ["Bob", "Cy", "Ann"], "Wood": ["Cy"]}


def test_a_ring_of_followers_ends(quest):
    vote(quest, Ann="[X] Bob\n[X] Ford", Bob="[X] Cy", Cy="[X] Ann")
    assert standings(quest) == {"Ford": ["Ann", "Bob", "Cy"]}


def test_a_name_in_the_question_is_an_option(quest):
    quest.qm("[[ballot: Who leads, Ann or Bob?]]")
    vote(quest, Ann="[X] Bob", Bob="[X] Ann", Cy="[X] Ann", Dee="[X] @Ann")
    assert standings(quest) == {"Bob": ["Ann", "Dee"], "Ann": ["Bob", "Cy"]}


def test_each_task_has_its_winner(quest):
    vote(quest, Ann="[X][Route] Ford\n[X][Gear] Rope", Bob="[X][route] ford", Cy="[X][Gear] Ann")
    closing = quest.qm("[[close]]")
    assert "Route: “Ford” wins, with 2 votes. Gear: “Rope” wins, with 2 votes." in closing


def test_closing_is_public_and_final(quest, pbp):
    vote(quest, Ann="[X] Ford")
    quest.sent()
    quest.qm("[[close]]")
    assert "“Ford” wins, with 1 vote." in quest.sent("bob")[0].text
    assert "not counted" in vote(quest, Bob="[X] Hill")
    assert "“Ford” wins" in pbp("-C", quest.folder, "tally").stdout
    assert "Which way?" not in quest.qm("[[status]]")
    assert "has closed" in quest.refused("qm", "[[close]]")


def test_a_new_ballot_closes_the_last_and_starts_empty(quest):
    vote(quest, Ann="[X] Ford")
    assert "“Ford” wins" in quest.qm("[[ballot: Fight or flee?]]")
    vote(quest, Bob="[X] Flee")
    assert standings(quest) == {"Flee": ["Bob"]}
    assert standings(quest, quest.number) == {"Ford": ["Ann"]}


def test_merging_counts_each_voter_once_and_can_be_undone(quest):
    vote(quest, Ann="[X] Cross the river\n[X] Take the ford", Bob="[X] Wade", Cy="[X] Hill")
    quest.qm("[[merge: wade | river]]")
    merged = quest.qm("[[merge: Cross the river | take the ford]]")
    vote(quest, Dee="[X] wade")
    assert standings(quest) == {"Take the ford": ["Ann", "Bob", "Dee"], "Hill": ["Cy"]}
    quest.qm(f"[[undo {merged.id}]]")
    assert standings(quest)["Take the ford"] == ["Ann"]
    assert "could be" in quest.refused("qm", "[[merge: the | hill]]")


def test_a_tie_awaits_the_qm(quest):
    vote(quest, Ann="[X] Ford", Bob="[X] Hill")
    assert "“Ford” and “Hill” tie" in quest.qm("[[close]]")
    quest.qm("[[ballot: Next?]]")
    assert f"tiebreak {quest.number}: Ford" in quest.qm("[[status]]")
    assert "no tied option" in quest.refused("qm", "[[tiebreak: Wood]]")
    assert "“Hill” wins" in quest.qm("[[tiebreak: hill]]")
    assert list(standings(quest, quest.number)) == ["Hill", "Ford"]
    assert "tiebreak" not in quest.qm("[[status]]")


def test_the_qm_can_strike_a_vote(quest):
    vote(quest, Ann="[X] Ford")
    quest.qm(f"[[undo {vote(quest, Ann='[X] Hill').id}]]")
    assert standings(quest) == {"Ford": ["Ann"]}


def test_a_tally_is_private_unless_the_qm_posts_it_and_pasting_it_casts_nothing(quest):
    vote(quest, Ann="[X] Ford")
    quest.sent()
    shown = quest.post("Bob", "[[tally]]").text
    quest.qm("[[tally]]")
    assert [mail.member for mail in quest.sent()] == ["bob"]
    quest.qm("So far: [[tally]]")
    assert "1 × Ford" in quest.sent("cy")[0].text
    vote(quest, Bob=shown.replace("private #", ""))
    assert standings(quest) == {"Ford": ["Ann"]}


@pytest.mark.parametrize("command", ["ballot: Mine?", "close", "merge: a | b", "forum link Ann: X"])
def test_only_the_qm_runs_a_ballot(quest, command):
    assert "Only the QM" in quest.refused("Ann", f"[[{command}]]")


def test_no_ballot_yet(game, pbp):
    assert json.loads(pbp("-C", game.folder, "tally", "--json").stdout) == []
    assert "no ballot yet" in pbp("-C", game.folder, "tally", status=1).stderr


@pytest.mark.parametrize("command", ["ballot Ford or hill?", "merge wade | ford", "tiebreak Ford"])
def test_a_forgotten_colon_is_named(quest, command):
    assert "after a colon" in quest.refused("qm", f"[[{command}]]")


@pytest.fixture
def fork(game):
    game.number = game.qm("[X] Take the ford\n[ ] Climb the hill\n[[ballot 48h: Which way?]]").id
    game.sent()
    return game


def test_a_write_in_like_an_option_is_pointed_out_with_a_merge_that_works(fork):
    merge = f"merge {fork.number}: Ford | Take the ford"
    assert merge in vote(fork, Ann="[X] Ford")
    heard = {mail.member: merge in mail.text for mail in fork.sent(kind="relay")}
    assert heard == {"qm": True, "bob": False}
    assert merge in fork.qm("[[tally]]")
    fork.qm(f"[[{merge}]]")
    assert "apart" not in vote(fork, Bob="[X] ford").text + fork.qm("[[tally]]").text
    assert standings(fork) == {"Take the ford": ["Ann", "Bob"]}


@pytest.mark.parametrize(
    ("words", "alike"),
    [
        ("Climb hill", True),
        ("Take the fords now", True),
        ("take the FORD!", False),
        ("Don't take the ford", False),
        ("Take the fort", False),
        ("Take the ford\n-[X] at night", False),
        ("Ford\n-[X] at night", True),
    ],
)
def test_what_looks_like_an_option(fork, words, alike):
    assert ("counted apart" in vote(fork, Ann=f"[X] {words}")) == alike


def test_a_tie_between_lookalikes_suggests_the_merge(game):
    number = game.qm("[[ballot: Which way?]]").id
    vote(game, Ann="[X] Take the ford", Bob="[X] Ford")
    merge = f"merge {number}: Ford | Take the ford"
    assert merge in game.qm("[[close]]")
    assert f"→ {merge}" in game.qm("[[status]]")
    game.qm(f"[[{merge}]]")
    assert "tied" not in game.qm("[[status]]")


def test_after_its_deadline_a_ballot_waits_on_the_qm(fork):
    assert "Nothing." in fork.qm("[[status]]").text.partition("Waiting on you")[2]
    nightly.send_now(fork.campaign)
    fork.sent()
    fork.wait(hours=49)
    players, _, own = fork.qm("[[status]]").text.partition("Waiting on you")
    assert "Which way" not in players
    assert "→ close" in own
    nightly.send_now(fork.campaign)
    (mail,) = fork.sent(kind="digest")
    assert "→ [[close]]" in mail.text.partition("WAITING ON YOU")[2]


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("[[vote hill]]", ["Climb the hill"]),
        ("[[Vote for the ford]]", ["Take the ford"]),
        ("[[vote: Burn the hill]]", ["Burn the hill"]),
        ("[[vote hill]] [[vote ford]]\n[X] Wait", ["Climb the hill", "Take the ford", "Wait"]),
    ],
)
def test_a_vote_by_command(fork, text, counted):
    vote(fork, Ann="[X] Go home")
    assert "is counted" in vote(fork, Ann=text)
    assert standings(fork) == {option: ["Ann"] for option in counted}


def test_a_vote_by_command_needs_words_and_a_voter(fork):
    assert "Say what you vote for" in fork.refused("Ann", "[[vote]]")
    assert "has no vote" in fork.refused("qm", "[[vote hill]]")


def test_an_offered_option_keeps_the_qms_wording(quest, pbp):
    vote(quest, Ann="[×] hill.")
    (option,) = json.loads(pbp("-C", quest.folder, "tally", "--json").stdout)
    assert option == {"option": "Hill", "voters": ["Ann"]}


def test_a_bare_number_is_an_options_place_and_never_a_write_in(fork):
    assert "own words" in fork.refused("Ann", "[[vote 9]]")
    fork.post("Ann", "[[vote 2]]")
    assert list(standings(fork)) == ["Climb the hill"]
