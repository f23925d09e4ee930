import json
import re
from datetime import timedelta

import pytest

from pbp.commands.votes.ballots import Ballot
from tests.support.chronicle import Chronicle
from tests.support.threads import counted, import_pages, left_out, standings, thread_of


@pytest.fixture
def quest(game):
    game.qm("[[forum link qm: Bede]]")
    return game


def count(game, *posts, command="ballot: Which way?"):
    """Each post is its author's name, a colon and its words."""
    game.number = game.qm(f"[[{command}]]").id
    import_pages(game, thread_of(*posts))
    game.wait(hours=1)
    return standings(game)


def winners(game):
    return [[option.title for option in contest.winners] for contest in counted(game).contests]


SPLIT = ("A: [X] Ford\n-[X] At night\n--[X] Quietly", "B: [X] Ford\n-[X] Roped\n-[X] at night")


def test_a_lines_voters_count_together_and_its_sub_votes_nest_beneath_it(quest):
    assert count(quest, *SPLIT, "C: [X] Hill") == {"Ford": ["A", "B"], "Hill": ["C"]}
    shown = (
        "2 × Ford — A and B\n    · 2 × At night\n        · 1 × Quietly\n    · 1 × Roped\n1 × Hill"
    )
    assert shown in quest.qm("[[tally]]")


@pytest.mark.parametrize(
    ("by", "options"),
    [
        ("line", ["Ford", "At night", "Quietly", "Roped", "Hill"]),
        ("block", ["Ford (At night; Quietly)", "Ford (Roped; at night)", "Hill", "Ford"]),
        ("post", ["Ford (At night; Quietly)", "Ford (Roped; at night)", "Ford + Hill"]),
    ],
)
def test_the_other_ways_of_grouping(quest, pbp, by, options):
    count(quest, *SPLIT, "C: [X] Hill\n[X] Ford")
    printed = pbp("-C", quest.folder, "tally", "--json", "--by", by).stdout
    assert sorted(each["option"] for each in json.loads(printed)) == sorted(options)
    quest.qm(f"[[recount by {by}]]")
    assert sorted(standings(quest)) == sorted(options)


def test_a_plan_needs_no_word_plan_before_its_name(quest):
    votes = count(quest, "A: [X] Boats", "B: [X] Plan Boats\n-[X] Row", "C: [X] boats!")
    assert votes == {"Plan Boats": ["A", "B", "C"]}


@pytest.mark.parametrize(
    ("posts", "meant"),
    [
        (["A: [X][Way] Ford", "B: [X] Ford", "C: [X][Way] Hill"], [["Way: Ford"]]),
        (["A: [X][Way] Ford", "B: [X] Ford", "C: [X] Swim"], [["Way: Ford"]]),
        (
            ["Bede: [ ] Ford\n[ ] Hill", "A: [X][Way] Ford", "B: [X] Ford", "C: [X] Hill"],
            [["Ford"]],
        ),
        (["A: [X][Way] Ford\n[X] Rope", "B: [X] Ford"], [["Way: Ford"], ["Rope"]]),
    ],
)
def test_a_task_that_is_left_out_or_made_up_makes_no_second_contest(quest, posts, meant):
    count(quest, *posts)
    assert winners(quest) == meant


def test_ranks_and_scores_in_a_plain_ballot(quest):
    posts = "A: [1] Ford\n[2] Hill", "B: [90%] Ford\n[10%] Hill\n-[X] Burn it", "C: ☑ Ford"
    assert count(quest, *posts) == {"Ford": ["A", "B", "C"]}
    assert left_out(quest) == [("A", "not_ranked"), ("B", "low_score")]


def test_a_minus_takes_back_one_option_and_leaves_the_rest(quest):
    assert count(quest, "A: [X] Ford\n[X] Hill", "A: [-] Hill") == {"Ford": ["A"]}


def test_a_vote_for_someone_with_no_vote_is_not_lost(quest):
    posts = "A: [X] Proposed plan Sneak\n-[X] Wait", "B: [X] A", "C: [X] D", "D: [X] C"
    assert count(quest, *posts) == {"A": ["B"]}
    assert left_out(quest) == [("C", "no_leader"), ("D", "no_leader")]


RANKED = [f"{name}: [1] {a}\n[2] {b}" for name, a, b in ("AXY", "BXY", "CXY", "DYZ", "EYZ", "FZY")]


def test_a_ranked_ballot_shows_each_round(quest):
    count(quest, *RANKED, "G: [X] D", command="ballot ranked: Which way?")
    closing = quest.qm("[[close]]")
    assert "“Y” wins, with 4 votes." in closing
    assert "Round 1: X 3, Y 3, Z 1. Dropped: Z.\nRound 2: Y 4, X 3." in closing
    assert standings(quest) == {"Y": list("DEFG"), "X": list("ABC"), "Z": ["F"]}


def test_a_tied_runoff_waits_for_the_casting_vote_and_the_chronicle_says_so(quest):
    number = quest.qm("[ ] X\n[ ] Y\n[ ] Stay <home>\n[[ballot ranked: Which way?]]").id
    import_pages(quest, thread_of(*RANKED))
    quest.wait(hours=1)
    assert "“X” and “Y” tie." in quest.qm("[[close]]")
    quest.qm("[[tiebreak: Y]]")
    assert next(iter(standings(quest, number))) == "Y"
    (page,) = Chronicle(quest).words("ballots.html", ".ballot")
    assert "the QM’s casting vote chose “Y”" in page
    assert "Stay <home>" in page


@pytest.mark.parametrize(
    ("method", "posts", "result"),
    [
        ("schulze", RANKED[1:], "Head to head: Y 3, X 2."),
        ("scored", ["A: [100%] X\n[70%] Y", "B: [60%] Y\n[10%] X"], "“Y” wins, with 130 points"),
        (
            "approval",
            ["A: [+] X\n[+] Y", "B: [+] X", "C: [-] X", "D: [-] X"],
            "“Y” wins, with a net",
        ),
    ],
)
def test_the_other_methods(quest, method, posts, result):
    count(quest, *posts, command=f"ballot {method}: Which way?")
    assert result in quest.qm("[[close]]")
    assert next(iter(standings(quest))) == "Y"


def test_a_ballot_has_one_method(quest):
    assert "ranked or scored" in quest.refused("qm", "[[ballot ranked scored: Who?]]")


def test_all_that_looks_like_a_vote_is_listed_until_its_author_votes_again(quest):
    spoiler = '<div class="bbCodeSpoiler">[X] Hill</div>'
    posts = ["A: [X] Ford", f"A: {spoiler}", "B: [] Ford", "C: (x) Ford", "C: [X] Ford"]
    posts += ["D: <blockquote>[X] Ford</blockquote>Yes!", "C: <blockquote>[X] Hill</blockquote>No"]
    posts += ['E: <div class="bbCodeBlock--tally">[X] Hill</div>[X] Ford']
    assert count(quest, *posts) == {"Ford": ["A", "C", "E"]}
    assert left_out(quest) == [
        ("A", "spoiler"),
        ("B", "empty_box"),
        ("D", "quoted"),
        ("E", "tally"),
    ]
    assert "no X in it:\n    B, post 3: “Ford”" in quest.qm("[[close]]")


def test_boxes_left_empty_beside_a_tick_are_not_listed(quest):
    assert count(quest, "A: [X] Ford<br>[ ] Hill") == {"Ford": ["A"]}
    assert left_out(quest) == []


def test_a_deadline_that_is_moved_earlier_takes_the_later_votes_away(quest):
    quest.qm("[[ballot 48h: Which way?]]")
    quest.post("Ann", "[X] Ford")
    quest.wait(hours=49)
    extended = quest.qm("[[ballot extend 24h]]").id
    quest.post("Ann", "[X] Hill")
    assert standings(quest) == {"Hill": ["Ann"]}
    quest.qm(f"[[undo {extended}]]")
    assert (standings(quest), left_out(quest)) == ({"Ford": ["Ann"]}, [("Ann", "late")])


def test_in_a_moratorium_plans_are_made_and_no_vote_counts(quest):
    assert "Votes count from Mon 1 Mar 14:00" in quest.qm("[[ballot 48h moratorium 2h: Way?]]")
    assert "during the moratorium" in quest.post("Ann", "[X] Plan Night\n-[X] Wait")
    quest.wait(hours=2)
    quest.post("Bob", "[X] Night")
    assert (standings(quest), left_out(quest)) == ({"Plan Night": ["Bob"]}, [("Ann", "moratorium")])
    assert "past the deadline" in quest.refused("qm", "[[ballot 1h moratorium 2h: Way?]]")


def test_an_excluded_voter_stays_out_until_included(quest):
    count(quest, "Puppet: [X] Ford", "B: [X] Hill")
    assert "spelling" not in quest.qm("[[exclude: puppet]]")
    assert "spelling" in quest.qm("[[exclude: Nobody]]")
    assert (standings(quest), left_out(quest)) == ({"Hill": ["B"]}, [("Puppet", "excluded")])
    quest.qm("[[ballot: Next?]]")
    import_pages(quest, thread_of("Puppet: [X] Run", first=61))
    assert standings(quest) == {}
    quest.qm("[[include: Puppet]]")
    assert (standings(quest), standings(quest, quest.number)) == (
        {"Run": ["Puppet"]},
        {"Hill": ["B"]},
    )
    assert "no excluded voter called" in quest.refused("qm", "[[include: B]]")


def test_several_open_ballots_each_get_the_lines_that_answer_them(quest):
    way = quest.qm("[ ] Ford\n[ ] Hill\n[[ballot: Which way?]]").id
    gear = quest.qm("[ ] Rope\n[ ] Axe\n[[ballot also: Which gear?]]").id
    assert "several ballots are open" in quest.post("Ann", "[X] Ford\n[X] Axe\n[X] Sing")
    import_pages(quest, thread_of("A: [X] Hill", f"A: [X][#{gear}] Net", "B: [X] Dance"))
    assert standings(quest, way) == {"Ford": ["Ann"], "Hill": ["A"]}
    assert standings(quest, gear) == {"Axe": ["Ann"], "Net": ["A"]}
    assert left_out(quest, way) == [("Ann", "which_ballot"), ("B", "which_ballot")]
    assert "Several ballots are open" in quest.refused("qm", "[[close]]")
    assert "Which way?" in quest.qm(f"[[close {way}]]")
    assert "Which gear?" in quest.qm("[[close]]")


def test_no_vote_is_cast_in_private(quest):
    quest.qm("[[ballot: Which way?]]")
    quest.mail("Ann", "[[whisper qm: Hm.]]")
    private = quest.sent("ann")[-1]
    quest.mail("Ann", "[X] Ford\n[] Betray Bob\n[[vote hill]]", replying_to=private)
    assert "private thread is not counted" in quest.sent("ann")[-1].text
    assert (standings(quest), left_out(quest)) == ({}, [])


def test_a_retracted_post_takes_its_vote_with_it_until_the_ballot_closes(quest):
    quest.qm("[[ballot: Which way?]]")
    for name, text in [("Ann", "[X] Hill\n[] Rude"), ("Ann", "[[retract]]"), ("Bob", "[X] Ford")]:
        quest.post(name, text)
    assert not re.search("Hill|Rude", quest.qm("[[close]]").text)
    quest.post("Bob", "[[retract]]")
    assert (standings(quest), left_out(quest)) == ({"Ford": ["Bob"]}, [("Ann", "deleted")])


def test_a_ballot_closed_by_an_older_pbp_keeps_its_result_until_a_recount(quest):
    number = quest.qm("[[ballot: Which way?]]").id
    quest.post("Ann", "[X] Re-arm")
    quest.post("Bob", "[X] Rearm")
    with quest.campaign.write() as tx:
        ballot = tx.state.get(Ballot, str(number))
        ballot.by, ballot.closed = None, quest.now + timedelta(hours=1)
    assert f"pbp recount {number}" in import_pages(quest, thread_of("C: [X] Rearm"))
    assert standings(quest) == {"Re-arm": ["Ann"], "Rearm": ["Bob"]}
    quest.qm("[[recount]]")
    assert standings(quest) == {"Re-arm": ["Ann", "Bob", "C"]}
