import re

import pytest

from tests.support.gritwit import HOB, ISOLDE, seen

# 15, 12, 13, 8, 10 and 6; then 110 silver.
DICE = [5, 5, 5, 4, 4, 4, 6, 6, 1, 2, 3, 3, 3, 3, 4, 1, 2, 3, 3, 4, 4]
SCORES = "[[scores str 15 dex 12 con 13 cha 8 int 10 wis 6]]"


@pytest.fixture
def game(new_game):
    game = new_game("gritwit")
    game.import_sheet("Ann", ISOLDE)
    return game


@pytest.fixture
def half_made(game):
    game.post("Bob", f"[[create fighter: Brannoc]] {SCORES}", dice=DICE)
    return game


def test_the_dice_are_rolled_in_the_open_and_the_guide_is_private(game):
    result = game.post("Bob", "[[create fighter]]", dice=DICE)
    assert [roll.total for roll in result.rolls] == [15, 12, 13, 8, 10, 6, 110]
    assert SCORES in result
    assert "110 silver" in seen(game, "ann", result)
    assert "[[" not in seen(game, "ann", result)


def test_hopeless_roll_two_dice_and_have_no_specials(game):
    result = game.post("Bob", "[[create hopeless: Wat]]", dice=[1] * 12 + [6, 6])
    assert [roll.total for roll in result.rolls] == [2] * 6 + [120]
    game.post("Bob", "[[scores str 2 dex 2 con 2 cha 2 int 2 wis 2]]")
    assert "no specials" in game.refused("Bob", "[[special: Luck]]")
    assert "no Prime" in game.refused("Bob", "[[prime str]]")


@pytest.mark.parametrize("class_", ["Fighter", "specialist", "a bard", "magic user", "hopeless"])
def test_sending_back_what_each_reply_says_makes_a_character(game, class_):
    reply = game.post("Bob", f"[[create {class_}]]")
    for _ in range(2):
        commands = " ".join(re.findall(r"\[\[.*?\]\]", reply.text)).replace("…", "Wat")
        reply = game.post("Bob", commands.replace("ready", "ready anyway"))
    assert game.sheet("Wat").in_party
    assert len(game.sheet("Wat").beliefs) == 3


def test_the_guide_suggests_only_what_the_poorest_can_pay_for(game):
    game.post("Bob", "[[create hopeless: Wat]]", dice=[1] * 14)
    reply = game.post("Bob", "[[scores str 2 dex 2 con 2 cha 2 int 2 wis 2]]")
    game.post("Bob", re.search(r"\[\[buy .*?\]\]", reply.text)[0])
    assert 0 <= game.sheet("Wat").silver < 20


def test_one_post_can_take_every_step_and_gets_no_guide(game):
    post = f"[[create fighter]] [[name Brannoc]] {SCORES} [[skills stealth]] [[buy axe]]"
    result = game.post("Bob", f"{post} [[ready anyway]]", dice=DICE)
    assert "[[" not in result
    assert (game.sheet("Brannoc").skills, game.sheet("Brannoc").silver) == ({"stealth": 2}, 85)


def test_the_guide_comes_once_for_each_change_or_on_request(half_made):
    assert "[[ready]]" not in half_made.post("Bob", "Thinking.")
    assert half_made.post("Bob", "[[buy rope]] [[buy axe]]").text.count("[[ready]]") == 1
    assert "[[ready]]" in half_made.post("Bob", "[[create]]", dice=[])


def test_the_guide_comes_by_mail(game):
    game.mail("Bob", "[[create bard]]")
    (receipt,) = game.sent("bob")
    assert "[[scores str" in receipt.text
    assert "[[scores str" in receipt.html


def test_scores_must_be_exactly_the_six_totals(half_made):
    assert "each of your six" in half_made.refused("Bob", SCORES.replace("wis 6", "wis 15"))
    half_made.post("Bob", "[[scores STR 6, DEX 8, CON 10, CHA 12, INT 13, WIS 15]]")
    assert half_made.sheet("Brannoc").attributes["wis"] == 15


def test_starting_again_keeps_the_dice(half_made):
    half_made.post("Bob", "[[create bard]]", dice=[])
    assert half_made.sheet("Brannoc").class_ == "bard"
    assert "ask the QM" in half_made.refused("Bob", "[[create hopeless]]")
    assert SCORES in half_made.post("Bob", "[[retire]] [[create specialist]]", dice=[])


def test_undoing_keeps_the_dice(game):
    first = game.post("Bob", "[[create fighter]]", dice=DICE)
    game.qm(f"[[undo {first.id}]]")
    hopeless = game.post("Bob", "[[create hopeless]]", dice=[])
    assert [roll.faces for roll in hopeless.rolls] == [roll.faces[:2] for roll in first.rolls]
    game.qm(f"[[undo {hopeless.id}]]")
    assert SCORES in game.post("Bob", "[[create bard]]", dice=[])


def test_a_name_needs_a_free_initial_unless_the_qm_waives_it(game):
    assert "Isolde already starts" in game.refused("Bob", "[[create fighter: Ívar]]")
    game.post("Bob", f"[[create fighter]] {SCORES}", dice=DICE)
    assert "another first letter" in game.refused("Bob", "[[name: ivar]]")
    game.qm("[[overrule name Ivar as Bob]]")
    assert game.sheet("Ivar").players == ["bob"]


def test_the_dead_and_npcs_hold_no_initial(game):
    game.import_sheet("npc", HOB)
    game.qm("[[wound Isolde]]")
    game.post("Bob", "[[create fighter: Hal]] [[name: Ivar]]", dice=DICE)
    assert "begins a Bard" in game.post("Ann", "[[create bard]]")
    assert "Ivar already starts" in game.refused("Ann", "[[name: Ida]]")


def test_skills_start_at_two_within_the_limit(half_made):
    half_made.post("Bob", "[[skills stealth arcana]] [[skills Stealth, horse lore and law]]")
    assert half_made.sheet("Brannoc").skills == {"stealth": 2, "horse lore": 2, "law": 2}
    assert "limit is 4" in half_made.refused("Bob", "[[skills law, lore, dance, song, cookery]]")
    assert "limit is 2" in half_made.refused("Bob", SCORES.replace("10 wis 6", "6 wis 10"))


def test_the_prime_requisite_sets_the_special_limit(half_made):
    assert "STR or DEX" in half_made.refused("Bob", "[[prime con]]")
    half_made.post("Bob", "[[prime dex]]" + "".join(f"[[deed: Feat {n}]]" for n in "ABCD"))
    assert "limit is 4" in half_made.refused("Bob", "[[special Cleave]]")
    half_made.post("Bob", "[[forget: feat a]] [[special Cleave: two at a blow]]")
    assert half_made.sheet("Brannoc").specials[-1] == "Cleave: two at a blow"


def test_purchases_can_be_returned_until_ready(half_made):
    half_made.post("Bob", "[[buy sword, rope]] [[return sword]]")
    assert half_made.sheet("Brannoc").silver == 105


def test_a_half_made_character_is_not_in_play(half_made):
    for command in ("check str", "test arcana", "take sword", "give 5 silver to Isolde"):
        assert "[[ready]]" in half_made.refused("Bob", f"[[{command}]]")
    assert "Brannoc" not in half_made.qm("[[call all check dex]]")
    assert "rest of a new Fighter" in half_made.post("Bob", "[[status]]")


def test_ready_waits_while_skills_are_left_to_choose(half_made):
    half_made.post("Bob", "[[skills stealth, riding]]")
    why = half_made.refused("Bob", "[[ready]]")
    assert "2 of 4" in why
    assert "[[ready anyway]]" in why
    half_made.post("Bob", "[[skills stealth, riding, swimming, cooking]] [[ready]]")
    assert half_made.sheet("Brannoc").in_party


def test_ready_waits_after_a_refusal_in_its_own_post(half_made):
    post = "[[skills stealth, riding, swimming, cooking]] [[buy castle]] [[ready]]"
    assert "before this one was refused" in half_made.attempt("Bob", post)
    assert half_made.sheet("Brannoc").unfinished
    half_made.post("Bob", "[[ready]]")
    assert half_made.sheet("Brannoc").in_party


def test_ready_closes_the_free_choices(half_made):
    half_made.post("Bob", "[[ready anyway]]")
    for command in ("skills stealth", "prime dex", "ready"):
        assert "already in play" in half_made.refused("Bob", f"[[{command}]]")
    assert "No character is being made" in half_made.refused("Bob", SCORES)
    assert "[[rename:" in half_made.refused("Bob", "[[name: Bran]]")
    assert "owe nothing" in half_made.post("Bob", "[[status]]")


def test_a_second_character_waits_for_the_qms_leave(game):
    asked = game.post("Ann", "[[create fighter: Brannoc]]", dice=[])
    game.sent()
    game.qm(f"[[approve {asked.id}]]", dice=DICE)
    assert any(SCORES in mail.text for mail in game.sent("ann"))
    assert '[[ready as "Brannoc"]]' in game.post("Ann", SCORES)
    game.post("Ann", '[[buy axe as "Brannoc"]] [[ready anyway]]')
    assert game.sheet("Brannoc").in_party


def test_the_qms_own_is_a_secret_npc(game):
    result = game.qm(f"[[create fighter: Brannoc]] {SCORES} [[ready]]", dice=DICE)
    assert game.sheet("Brannoc").npc
    assert not seen(game, "ann", result).strip()
