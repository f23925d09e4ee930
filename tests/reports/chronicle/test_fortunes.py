"""Beliefs, Glory, experience and dice over time."""

from collections import Counter
from itertools import product

import pytest

from pbp.reports.chronicle.luck import Throws
from tests.support.chronicle import Chronicle

PIP = "character-1.html"


def test_beliefs_are_shown_in_the_order_they_were_held(game):
    game.import_sheet("Ann", "Pip Underleaf\nBeliefs\nGoal: Find cheese")
    game.wait(days=1)
    game.post("Ann", "[[belief goal: Find cheese | Follow my nose]]")
    game.wait(days=1)
    game.qm("[[award Pip goal fulfilled]]")
    slip = game.post("Ann", "[[belief goal: Oops]]")
    game.qm(f"[[undo {slip.id}]]")
    game.post("Ann", "[[belief goal: Get home]]")
    book = Chronicle(game)
    assert book.words("index.html", ".hero q") == ["Get home"]
    assert book.words(PIP, ".history li") == [
        "Find cheese A goal · 1 Mar 2027 to 2 Mar 2027",
        "Find cheese Follow my nose A goal · 2 Mar 2027 to 3 Mar 2027",
    ]
    assert book.words(PIP, "#beliefs .belief") == ["A goal Get home Since 3 Mar 2027"]


def test_a_sheet_is_shown_in_the_rulesets_words(game):
    assert Chronicle(game).words(PIP, ".sheet .item") == ["climbing"]


def test_glory_and_experience_are_charted_without_awards_made_in_error(game):
    game.wait(days=1)
    slip = game.qm("[[award Pip glory 50]]")
    game.qm("[[award Pip glory 1 dice 2: brave]]", dice=[4, 6])
    game.wait(days=3)
    game.qm(f"[[undo {slip.id}]] [[award Pip glory 1: again]]")
    book = Chronicle(game)
    assert [line.attributes["d"] for line in book.find(PIP, ".line")] == [
        "M0.0 100.0H25.0V50.0H100.0V0.0H100",
        "M0.0 100.0H25.0V0.0H100",
    ]
    assert book.words("fortunes.html", ".legend") == [
        "Pip Underleaf 2 Tansy 0",
        "Pip Underleaf 10 Tansy 0",
    ]
    assert [text.rpartition(": ")[2] for text in book.words(PIP, ".awards li")] == [
        "brave.",
        "again.",
    ]


def test_each_die_thrown_in_the_open_counts_once(game):
    rolled = game.post("Ann", "[[3d6kh1 vs 6]] [[secret 1d6]] [[1d37]]", dice=[1, 5, 5, 6, 30])
    game.qm(f"[[rule {rolled.id} vs 5]]")
    book = Chronicle(game, "Ann")
    assert book.words("fortunes.html", "#dice h3 .small") == [
        "4 dice, 1 of them in sizes not charted"
    ]
    bars = book.words("fortunes.html", "#dice rect title")
    assert bars == ["1: 1", "2: 0", "3: 0", "4: 0", "5: 2", "6: 0"]
    assert book.words("fortunes.html", "#dice figure p") == [
        "Average 3.67, against an expected 3.5. Too few throws to judge."
    ]


@pytest.mark.parametrize(
    ("faces", "verdict"),
    [({6: 29}, "few"), ({6: 30}, "high"), ({2: 30}, "low"), ({4: 30}, "usual"), ({4: 60}, "high")],
)
def test_an_average_is_judged_by_how_many_dice_there_were(faces, verdict):
    assert Throws(6, Counter(faces)).verdict == verdict


@pytest.mark.parametrize(("sides", "dice"), [(6, 30), (6, 100), (20, 30)])
def test_fair_dice_are_usual_19_times_in_20(sides, dice):
    ways = Counter({0: 1})
    for _ in range(dice):
        ways, before = Counter(), ways
        for total, face in product(before, range(1, sides + 1)):
            ways[total + face] += before[total]
    fair = Throws(sides, Counter({1: dice}))
    usual = sum(n for total, n in ways.items() if abs(total / dice - fair.expected) <= fair.margin)
    assert usual / sides**dice == pytest.approx(0.95, abs=0.005)


def test_large_dice_are_shown_in_tenths():
    bars = dict(Throws(100, Counter([1, 10, 11, 100])).bars)
    assert (len(bars), bars[10], bars[20], bars[100]) == (10, 2, 1, 1)
