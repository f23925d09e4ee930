import pytest

from pbp.commands.votes.choices import wording
from pbp.commands.votes.vote_lines import read_votes, unticked
from tests.support.threads import standings


def read(prose, **how):
    return [(c.task, c.words, c.details) for c in read_votes(prose, **how).choices]


@pytest.mark.parametrize(
    "line",
    [
        "[X] Take the ford",
        "[x]Take the ford",
        "  [ x ]   Take  the ford ",
        "[✓] Take the ford",
        "[✔️] Take the ford",
        "**[X] Take the ford**",
        "[X] *Take* the _ford_",
        "[b][X] Take the [color=red]ford[/color][/b]",
        "- [x] Take the ford",
        "1. [x] Take the ford",
        r"\[X\] Take the ford",
        "[X] [Take the ford](https://example.org/map)",
        "[X] ~~Climb the hill~~ Take the ford",
        "[X] [Take the ford]",
        "I agree.\n\n[X] Take the ford\n\nGood luck!",
    ],
)
def test_ways_to_write_one_vote(line):
    assert read(line) == [("", "Take the ford", [])]


@pytest.mark.parametrize(
    "prose",
    [
        "> [X] Ford",
        "~~[X] Ford~~",
        "~~[X] Ford\n-[X] at night~~",
        "[s][X] Ford[/s]",
        '[QUOTE="Bob, post: 1"][quote]no[/quote]\n[X] Ford\n[/QUOTE]',
        "```\n[X] Ford\n```",
        "`[X] Ford`",
        "I would say [X] Ford",
        "[ ] Ford",
        "[X]",
        "##### NetTally 3.1\n[X] Ford",
        "[X] Ford\nNo. of Votes: 3",
        "Strength: 18 [+3]\n[+3] to hit\n-Waterskin [gal]",
    ],
)
def test_what_casts_no_vote(prose):
    assert read(prose) == []


def test_a_pasted_sheets_ticks_are_not_votes():
    sheet = "Glory: 1 of 4\nShame: 0\nStrength: 16\n\nInventory\n[x] Seax\n- [x] Rope\n\n[X] Ford"
    assert read(sheet, sheet_headings={"inventory"}) == [("", "Ford", [])]
    assert read("Inventory\n[x] Seax", sheet_headings={"inventory"}) == [("", "Seax", [])]


def test_sub_votes_tasks_and_approvals():
    prose = "[X][Route] Ford\n-[X] at night\n- - [x] quietly\n\n—[x] fast\n[X] [Gear] Rope"
    assert read(prose) == [("Route", "Ford", ["at night", "quietly", "fast"]), ("Gear", "Rope", [])]


def test_a_bulleted_list_is_several_votes():
    assert read("- [x] Ford\n- [x] Hill") == [("", "Ford", []), ("", "Hill", [])]


def test_a_line_wrapped_by_a_mail_client_is_whole():
    first = "[X] Wait until the moon is down, and then lead the horses across the"
    assert read(f"{first}\nford\nThanks", wrapped=True) == [("", f"{first[4:]} ford", [])]
    assert read("[X] Ford\nsince it is near", wrapped=True) == [("", "Ford", [])]


def test_an_option_cannot_become_a_command():
    assert read("[X] go [**[leave]**]") == [("", "go ((leave))", [])]


def test_wording():
    assert wording("Take  the FORD!") == wording("take the ford.") == wording("“Take the ford”…")
    assert wording("Don’t") == wording("don't")
    assert wording("Offer 1.5") != wording("Offer 15")


@pytest.mark.parametrize("prose", ["[X] a\n" * 101, "[X] " + "a" * 2_000])
def test_limits(prose):
    assert (read(prose), missed(prose)) == ([], ["too_long"])


def missed(prose):
    return [miss.reason for miss in read_votes(prose).misses]


@pytest.mark.parametrize(
    ("prose", "reason"),
    [
        ("> [X] Ford", "quoted"),
        ("[quote][X] Ford[/quote]", "quoted"),
        ("~~[X] Ford~~", "struck"),
        ("[spoiler=Draft]\n[X] Ford\n[/spoiler]", "spoiler"),
        ("[spoiler][X] Ford[/spoiler]", "spoiler"),
        ("Adhoc vote count started by Bob\n[X] Ford", "tally"),
        ("[] Ford", "empty_box"),
        ("Fine. [X] Ford", "mid_line"),
        ("(x) Ford", "misshapen"),
        ("{X] Ford", "misshapen"),
        ("[XX] Ford", "misshapen"),
        ("[X Ford", "misshapen"),
    ],
)
def test_what_only_looks_like_a_vote_is_noted_with_the_reason(prose, reason):
    assert (read(prose), missed(prose)) == ([], [reason])


@pytest.mark.parametrize(
    "prose", ["As the wiki says[1].\n\n[1] Page four", "f(x) is [+3]", "See item [2] there"]
)
def test_what_is_plainly_no_vote_goes_unremarked(prose):
    assert (read(prose), missed(prose)) == ([], [])


@pytest.mark.parametrize(
    "prose",
    [
        "[X] Ford\nScheduled vote count started by Bob\n[X] Hill",
        "[spoiler=Tally]\n[X] Hill\n[/spoiler]\n[X] Ford",
        "[spoiler]\n##### NetTally\n[X] Hill\n[/spoiler]\n[X] Ford",
    ],
)
def test_a_vote_beside_a_pasted_tally_counts(prose):
    assert (read(prose), missed(prose)) == ([("", "Ford", [])], ["tally"])


def test_a_plans_steps_may_be_folded_away():
    assert read("[X] Plan A\n[spoiler]\n-[X] Swim\n[/spoiler]") == [("", "Plan A", ["Swim"])]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("[1]", "#1"),
        ("[#200]", "#99"),
        ("[80 %]", "80%"),
        ("[-]", "against"),
        ("☑", ""),
        ("[+]", ""),
    ],
)
def test_markers(typed, shown):
    (choice,) = read_votes(f"{typed} Ford").choices
    assert (str(choice.marker), choice.words) == (shown, "Ford")


def test_sub_votes_nest_as_typed_though_a_level_is_skipped():
    (choice,) = read_votes("[X] Go\n--[X] a\n----[X] b\n--[X] c\n--[-] d").choices
    assert choice.steps == [(1, "a"), (2, "b"), (1, "c")]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Cross now, quietly", "cross now quietly", True),
        ("Say ‘no’", "Say no", True),
        ("Re-arm", "Rearm", True),
        ("Café", "Cafe", True),
        ("Pay 1,000", "Pay 1000", True),
        ("Gold +1", "Gold -1", False),
        ("Take 1-2", "Take 12", False),
        ("?", "!", False),
        ("🐺", "🐻", False),
    ],
)
def test_punctuation_splits_no_option_unless_it_has_a_meaning(one, other, same):
    assert (wording(one) == wording(other)) == same


def test_unticking():
    assert (
        unticked("X [X]\n[X][Way] Ford\n-[✓] now\n[1] a") == "X [X]\n[ ][Way] Ford\n-[ ] now\n[1] a"
    )


@pytest.mark.parametrize("box", ["[**X**]", "[*x*]", "【X】", "[√]", "[❌]", "[**1**]"])
def test_a_box_may_be_styled_or_hold_any_tick(box):
    assert [choice.words for choice in read_votes(f"{box} Ford").choices] == ["Ford"]


@pytest.mark.parametrize(
    ("prose", "reason"),
    [
        *((f"{box} Ford", "misshapen") for box in ("✓", "✅", "[v]", "[0]", "[1st]", "[85.5%]")),
        ("[X]\nFord", "no_words"),
        ("[X] ~~Ford~~", "no_words"),
        ("Mine: [1] Ford", "mid_line"),
    ],
)
def test_what_is_nearly_a_vote_is_reported(prose, reason):
    read = read_votes(prose)
    assert (read.choices, [miss.reason for miss in read.misses]) == ([], [reason])


def test_speaking_of_a_rank_does_not_make_it_a_footnote():
    read = read_votes("I changed my [1] pick, see [3].\n[1] Ford\n[2] Hill\n[3] https://a.example")
    assert ([choice.words for choice in read.choices], read.misses) == (["Ford", "Hill"], [])


@pytest.mark.parametrize(
    ("prose", "votes"),
    [
        ("- [X] Ford\n  - [X] at night\n- [X] Hill", ["Ford (at night)", "Hill"]),
        ("  - [X] Ford\n  - [X] Hill", ["Ford", "Hill"]),
    ],
)
def test_a_list_within_a_list_holds_sub_votes(game, prose, votes):
    game.qm("[[ballot: Which way?]]")
    game.post("Ann", prose)
    assert list(standings(game, by="block")) == votes
