import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.dice import limits
from pbp.dice.notation import looks_like_dice, parse
from pbp.refusal import Refusal


def rolled(text, *draws):
    waiting = list(draws)
    (expression,) = parse(text)
    roll = expression.roll(lambda sides: waiting.pop(0))
    assert not waiting
    return roll


def reading(text):
    return [(each.notation, each.target, each.label) for each in parse(text)]


def refusal(text):
    with pytest.raises(Refusal) as refused:
        parse(text)
    return str(refused.value)


def test_the_comma_of_a_choice_starts_no_further_roll():
    assert reading("1d6, max(1d4, 1d6) hit") == [("1d6", None, None), ("max(1d4,1d6)", None, "hit")]
    assert looks_like_dice("max(1d4, 1d6)") and not looks_like_dice("max hp")
    assert "between two rolls" in refusal("max(1d4, 1d6, 1d8)")


@pytest.mark.parametrize(
    ("text", "draws", "total"),
    [
        ("1d20 please hold", [7], 7),
        ("2d20kh1 + 5", [18, 9], 23),
        ("2d20dl1", [18, 9], 18),
        ("1d20 -5", [11], 6),
        ("1d4r1r4", [4, 4, 1, 3], 3),
        ("10d6", [2] * 10, 20),
        ("4d6k3", [1, 6, 3, 4], 13),
        ("2d20kl1", [18, 9], 9),
        ("2d20dh1", [18, 9], 9),
        ("4d6dh1kh1", [1, 6, 3, 4], 4),
        ("4d6kh3dh1", [1, 6, 3, 4], 7),
        ("2d6!", [6, 6, 1, 2], 15),
        ("1d6!>=5", [5, 6, 4], 15),
        ("2d6!kh2", [6, 5, 3], 11),
        ("max(1d4!, 1d6!)+1", [4, 4, 2, 5], 11),
        ("1d20 - MIN(1d4,1d6+1)", [9, 4, 1], 7),
        ("max(max(d4, d6), d8)", [1, 5, 2], 5),
        ("1d6r<3", [1, 2, 3], 3),
        ("1d6ro1", [1, 1], 1),
        ("2d6ro1", [1, 1, 1, 4], 5),
        ("1d6r1!", [1, 6, 1, 2], 8),
        ("6d10>=8", [8, 7, 10, 1, 9, 2], 3),
        ("3d6<=2", [1, 2, 3], 2),
        ("3d6=6", [6, 2, 6], 2),
        ("2d10>=8!", [10, 8, 3], 2),
        ("2d10>=8+1", [8, 3], 2),
        ("1d20+(2d8>=8)", [10, 8, 3], 11),
        ("d20 adv", [4, 15], 15),
        ("d20+2 dis", [4, 15], 6),
        ("1d6/2", [5], 2),
        ("(1d6-6)/2", [1], -3),
        ("1+1d6*2", [5], 11),
        ("(1d4+1)*2", [3], 8),
        ("10-1d4-1", [3], 6),
        ("-1d4", [3], -3),
        ("1d20+-2", [3], 1),
        ("12/1d4", [4], 3),
    ],
)
def test_totals(text, draws, total):
    roll = rolled(text, *draws)
    assert (roll.total, roll.faces) == (total, draws)


def test_fudge_and_percentile_dice_ask_for_the_right_sides():
    roll = rolled("4df+1", 3, 2, 1, 3)
    assert (roll.faces, roll.total) == ([1, 0, -1, 1], 2)
    asked = []
    roll = parse("dF+d%")[0].roll(lambda sides: asked.append(sides) or sides)
    assert asked == [die.sides for die in roll.dice] == [3, 100]


def test_a_roll_shows_its_working():
    roll = rolled("(3d6r1kh2+1)*2 - d4 vs 8 # leap", 1, 5, 2, 4, 3)
    terms = [term if isinstance(term, str) else term.notation for term in roll.terms]
    assert terms == ["(", "3d6r1kh2", "+ 1) * 2 -", "1d4"]
    assert [die.kept for die in roll.dice] == [False, True, False, True, True]
    assert (roll.total, roll.target, roll.success, roll.label) == (17, 8, True, "leap")
    assert rolled("2d6+1", 1, 1).terms[1:] == ("+ 1",)


@pytest.mark.parametrize(
    ("notation", "spellings"),
    [
        ("2d6+1", ["2D6+1", " 2 d 6 + 1 ", "2d6\xa0+\r\n1", "２ｄ６＋１", "2d\u200b6+1", "2d6+1."]),
        ("1d20-2", ["d20–2", "d20 − 2", "d20 - 2", "1d20 —2"]),
        ("1d6*10", ["1d6×10", "1d6 × 10"]),
        ("2*1d6", ["2 × 1d6", "2* 1d6"]),
        ("4d6kh3", ["4d6 KH 3", "4d6k3", "4d6 k3"]),
        ("6d10>=8", ["6d10 >= 8", "6d10≥8"]),
        ("2d20kh1+5", ["d20adv+5", "d20+5 ADV", "d20+5 with advantage", "d20+5 (adv)", "2d20kh+5"]),
        ("2d20kl1+1d4", ["d20 dis + d4", "d20 disadvantage + d4"]),
    ],
)
def test_spellings(notation, spellings):
    for text in spellings:
        assert reading(text) == [(notation, None, None)], text


@pytest.mark.parametrize(
    "target",
    ["vs 8", "vs8", "VS. 8", "dc 8", "DC8", "DC: 8", "versus 8", "vs AC 8", "(DC 8)", "vs 8+"],
)
def test_a_label_goes_before_or_after_the_target(target):
    assert reading(f"2d6 {target}") == [("2d6", 8, None)]
    for text in (f"2d6 Leap {target}", f"2d6 {target} # Leap", f"2d6 # Leap {target}"):
        assert reading(text) == [("2d6", 8, "Leap")], text


@pytest.mark.parametrize(
    "label",
    [
        "kick the door",
        "run",
        "disarm",
        "advance",
        "to hit, then hide",
        "roll to dodge",
        "drop the torch",
        "keep watch",
        "take the high ground",
        "use the best sword",
        "dex",
        "Khan's orders",
        "dis-arm",
        "vs poison",
        "2nd attack",
        "at goblin 2",
        "at goblin #2",
        "attack: the orc",
        "(stealth)",
        "Ælfstan’s axe – at last!",
    ],
)
def test_plain_words_are_a_label(label):
    for dice in ("1d20", "2d6+1"):
        for between in (" ", " - ", " – ", ", ", ": ", " # ", "#"):
            assert reading(dice + between + label) == [(dice, None, label)]


@pytest.mark.parametrize(
    ("text", "rolls"),
    [
        ("6x 4d6kh3", [("4d6kh3", None, None)] * 6),
        ("2X4d6 vs 9 # stats", [("4d6", 9, "stats")] * 2),
        ("2× 4d6", [("4d6", None, None)] * 2),
        ("1d20+3,1d8", [("1d20+3", None, None), ("1d8", None, None)]),
        ("d20 to hit vs 9, d8 damage", [("1d20", 9, "to hit"), ("1d8", None, "damage")]),
        ("d20 # hit; 2x d8 # harm", [("1d20", None, "hit"), *[("1d8", None, "harm")] * 2]),
        ("d20 (stealth DC 15)", [("1d20", 15, "(stealth)")]),
        ("d20 hit vs 15 with my axe", [("1d20", 15, "hit with my axe")]),
        ("2d6vs8 leap", [("2d6", 8, "leap")]),
        ("4dF vs −1", [("4dF", -1, None)]),
        ("d20 vs 12 adv", [("2d20kh1", 12, None)]),
        ("d20 sneak with disadvantage", [("2d20kl1", None, "sneak")]),
        ("4dF create an advantage", [("4dF", None, "create an advantage")]),
        ("d8 # +1 sword (1d8+1)", [("1d8", None, "+1 sword (1d8+1)")]),
        ("d20 # me vs 3 goblins", [("1d20", None, "me vs 3 goblins")]),
    ],
)
def test_readings(text, rolls):
    assert reading(text) == rolls


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("3d6>3", ["[[3d6>=4]]", "[[3d6 vs 4]]"]),
        ("2d6t8", ["[[2d6 vs 8]]"]),
        ("6d10 t8", ["[[6d10 vs 8]]", ">=8]]"]),
        ("4d6l1", ["[[4d6dl1]]", "[[4d6kl1]]"]),
        ("4d6d1", ["[[4d6dl1]]"]),
        ("2d6>=8", ["[[2d6 vs 8]]"]),
        ("2d6 >= 8 # leap", ["[[2d6 vs 8 # leap]]"]),
        ("2d6>=8+1", ["[[2d6+1 vs 8]]"]),
        ("3d6<=12", ["every die"]),
        ("1d20+5>=15", ["[[1d20+5 vs 15]]"]),
        ("1d20+1d8>=8", ["two things"]),
        ("5+1d20>=15", ["two things"]),
        *[(text, ["never end"]) for text in ("1d6r<7", "1d6!>=1", "1d2r1r2", "1d2r1!", "1d1!")],
        ("1d1000r<1000", ["on average"]),
        ("1d20ro1!>1", ["on average"]),
        ("1d6r7", ["No face"]),
        ("1d6!!", ["[[1d6!]]"]),
        *[(f"1d6/{by}", ["zero"]) for by in ("0", "(1d2-1)", "1dF", "(2d6>=5)", "(1/2)")],
        ("0d0", ["at least one die"]),
        ("2d", ["[[2d6]]"]),
        ("4d6kh5", ["[[4d6kh3]]"]),
        ("4d6dl4", ["no dice"]),
        ("2d6 adv", ["[[3d6kh2]]"]),
        ("1d20+1d4 adv", ["which die"]),
        ("1d20 adv dis", ["once"]),
        ("1d20 vs 8 vs 9", ["one target"]),
        ("6×4d6", ["[[6x 4d6]]", "[[6*4d6]]"]),
        ("0x 1d6", ["[[1d6]]"]),
        ("", ["no dice"]),
        ("3+4", ["no dice"]),
        ("attack 1d20+5", ["[[1d20+5 attack]]"]),
        ("2(1d6)", ["[[2*(1d6+1)]]"]),
        ("1d6)", ["[[1d6]]"]),
        ("1d6! !2", ["[[1d6!2]]"]),
        ("1d20 attack vs 2 goblins", ["number of goblins"]),
        ("(1d6", ["“)”"]),
        ("1d20+", ["must follow"]),
        ("1d20 + STR", ["must follow"]),
        ("1d20-str", ["taken away"]),
        ("1d20cs", ["not dice notation"]),
        ("99999999d6", ["too many dice"]),
        ("2x 600d6", ["too many dice"]),
        ("600d6r<4", ["too many dice"]),
        ("1d1000001", ["too many sides"]),
        ("101x 1d6", ["100 rolls"]),
        ("1d6+" + "9" * 10, ["digits"]),
        ("1d6" + "*999999999" * 2, ["smaller numbers"]),
        ("1d6" + "+1" * 100, ["100 parts"]),
        ("(" * 11 + "1d6" + ")" * 11, ["deep"]),
        ("1d6 " + "a" * 1000, ["characters"]),
    ],
)
def test_a_refusal_gives_the_reason_and_a_form_that_works(text, said):
    message = refusal(text)
    assert all(part in message for part in said), message
    assert all(parse(form) for form in re.findall(r"\[\[(.*?)\]\]", message))


@pytest.mark.parametrize(
    ("looks_like", "texts"),
    [
        ("more dice", ["1d20 1d8", "1d20 and 1d8", "1d8 cold + 1d6 fire", "1d20 vs 1d20"]),
        ("arithmetic", ["1d20 attack +5", "1d20 5", "1d20 plus five", "1d20 (+5)"]),
        ("arithmetic", ["1d20: +5", "1d20 attack + str"]),
        ("arithmetic", ["1d6*1.5", "1d1,000", "1d20 vs 8+2", "1d20, 5", "1d20 save –1"]),
        ("either", ["3d6x10", "1d20 x 2", "1d20 3 times", "1d20 twice"]),
        ("a target", ["d20 vs", "d20 vs 8.5", "d20 hit >= 15", "d20 against 15", "d20 vs eight"]),
        ("a target", ["d% vs 40 or less", "1d20+2 <= 8", "d20 AC 15"]),
        ("a rule", ["4d6 keep best 3", "4d6 keep the top three", "4d6 keeping the 3 highest"]),
        ("a rule", ["4d6 drop worst", "4d6 discard the lowest die", "4d6 best three of four"]),
        ("a rule", ["4d6 drop lowest", "4d6 keep 3", "4d6+1 kh3", "1d6+1!", "4d6 stats dl1"]),
        ("advantage", ["1d20 attack adv", "1d20 no advantage", "2d6 sneak dis"]),
    ],
)
def test_a_label_never_swallows_part_of_the_roll(looks_like, texts):
    for text in texts:
        assert f"looks like {looks_like}" in refusal(text), text


def test_the_limits_themselves_are_allowed():
    assert len(parse(f"{limits.MAX_ROLLS}x d6")) == limits.MAX_ROLLS
    (most,) = parse(f"{limits.MAX_DICE}d{limits.MAX_SIDES}")
    assert most.roll(lambda sides: sides).total == limits.MAX_DICE * limits.MAX_SIDES


def test_telling_dice_from_verbs():
    dice = ["2d6", "d20 adv", "6x 4d6", "(1d4+1)*2", "4dF", "2d", "3+1d6", " D%", "−1d4", "2 d 6"]
    verbs = ["deny 12", "done", "dis", "", "12", "2 dice", "check 2d6", "d", "defend", "xd"]
    assert [text for text in dice + verbs if looks_like_dice(text)] == dice


PIECES = "1d6 2d20 4dF d% d 0 1 2 6 + - * / ( ) ! r ro kh kl dl >= < = x , # : . vs adv dis hit"
texts = st.lists(st.sampled_from([*PIECES.split(), " "]) | st.text(max_size=2), max_size=8)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.sampled_from(["", "1d6", "3d6"]), texts, st.randoms(use_true_random=True))
def test_any_text_gives_rolls_or_a_refusal(opening, pieces, random):
    expressions = ()
    with suppress(Refusal):
        expressions = parse(opening + "".join(pieces))
    for expression in expressions:
        roll = expression.roll(lambda sides: random.randint(1, sides))
        assert roll.faces
        assert parse(roll.notation)[0].pools == expression.pools
