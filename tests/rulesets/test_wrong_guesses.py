"""Wordings that must not be guessed at, since a wrong guess costs dice, a secret or a sheet."""

import pytest

from tests.support.bretwalda import HILD, typed
from tests.support.systems import sample_sheet

CUTHBERT = typed("Cuthbert", "Inventory: Hammer, Sword, 12 pennies, 50 ft rope, Iron key")


@pytest.fixture
def game(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", CUTHBERT)
    game.import_sheet("Bob", HILD)
    return game


def loot_of(game):
    return [
        line.removeprefix("- ")
        for line in game.qm("[[loot]]").text.splitlines()[1:]
        if line.startswith("- ")
    ]


@pytest.mark.parametrize(
    "remark",
    [
        ", don't tell Hild I steal her bow",
        " without Hild knowing",
        " so Hild can't see me take the ring",
        " to pocket it behind Bob's back",
        " before Hild notices",
        " to take the cup without the others seeing",
        ", keep this between us",
        ", keeping it from Bob",
        ", without telling the others",
        " so the other players do not see",
    ],
)
def test_a_remark_that_shuts_a_comrade_out_is_not_published(game, remark):
    game.mail("Ann", f"I smile. [[check sneak{remark}]]")
    assert not any("neak" in mail.text for mail in game.sent("bob"))
    with game.campaign.read() as tx:
        assert tx.chain.length == 0


@pytest.mark.parametrize(
    "remark",
    [
        ", but use wisdom",
        ", I rely on wisdom",
        " so wisdom should count",
        ", should be intelligence",
        ", plus one for my cloak",
        ", I have 2 bonus",
        ", difficulty is 8",
        ", against a 9",
    ],
)
def test_a_term_is_not_passed_over_as_a_remark(game, remark):
    assert "did not run" in game.refused("Ann", f"[[check sneak{remark}]]")


@pytest.mark.parametrize(
    "remark", [", staying in the shadows", " so the guard does not see me", " to help Hild"]
)
def test_a_remark_about_the_story_is_a_label(game, remark):
    assert f"Sneak ({remark.strip(', ')})" in game.post("Ann", f"[[check sneak{remark}]]")


@pytest.mark.parametrize(
    "post",
    [
        "[[whisper qm: do I send [[check sneak]] or may I use notice?]]",
        "[[whisper Bob: if we fail, you should try [[check sneak]] yourself]]",
        "I wait. [roll sneak] (only if he turns)",
        "I wait in the dark. [roll sneak] if the QM thinks it is needed.",
    ],
)
def test_a_roll_that_is_only_mentioned_is_not_rolled(game, post):
    game.mail("Ann", post)
    with game.campaign.read() as tx:
        assert tx.chain.length == 0
    assert not any("2d6" in mail.text for mail in game.sent())


@pytest.mark.parametrize(
    "words",
    ["sword to Biter", "my horse to Blaze", "Hild to Hilda", "Sword: Biter", "my sword Biter"],
)
def test_only_the_hero_is_renamed(game, words):
    assert "Cuthbert’s own name" in game.refused("Ann", f"[[rename {words}]]")


@pytest.mark.parametrize(
    "command",
    [
        "rename Osric",
        "rename to: Osric",
        "rename me to Osric",
        "rename me Osric",
        "rename Cuthbert to Osric",
        "change my name to Osric please",
    ],
)
def test_the_hero_is_renamed(game, command):
    game.post("Ann", f"[[{command}]]")
    assert game.sheet("Ann").name == "Osric"


@pytest.mark.parametrize("opening", ["for Bob to read", "to Bob only please"])
def test_a_message_reaches_the_reader_whom_its_author_names(game, opening):
    game.mail("Ann", f"I smile. [[{opening}: I stole the cup]]")
    (question,) = game.sent()
    game.mail("Ann", "Bob", replying_to=question)
    assert "I stole the cup" in game.sent("bob")[0].text


def test_a_number_is_no_place_in_a_list_of_numbers(game):
    game.qm("[[ballot: How many guards?]]\n[ ] None\n[ ] One\n[ ] Two")
    assert "own words" in game.refused("Ann", "[[vote 2]]")


@pytest.mark.parametrize(
    "command", ["change my gear to include a lantern", "change my gear: add a lantern"]
)
def test_a_list_is_not_rewritten_on_a_guess(new_game, command):
    game = new_game("pbta")
    game.import_sheet("Ann", sample_sheet("pbta"))
    before = game.sheet("Ann")
    game.attempt("Ann", f"[[{command}]]")
    assert game.sheet("Ann") == before


def test_a_penalty_does_not_drop_the_weapon(game):
    game.attempt("Ann", "[[sword -1]]")
    assert "Sword" in game.sheet("Ann").inventory


@pytest.mark.parametrize(
    ("things", "pooled"),
    [
        ("a dozen pennies", ["12 pennies"]),
        ("pennies x5", ["5 pennies"]),
        ("my hammer and sword", ["Hammer", "Sword"]),
        ("key", ["Iron key"]),
        ("50 ft rope", ["50 ft rope"]),
    ],
)
def test_the_loot_gains_what_the_sheet_loses(game, things, pooled):
    before = game.sheet("Ann").inventory
    game.post("Ann", f"[[give {things} to the party]]")
    assert loot_of(game) == pooled
    game.post("Ann", f"[[take {things}]]")
    assert loot_of(game) == []
    assert game.sheet("Ann").inventory == before


@pytest.mark.parametrize(
    ("things", "left"),
    [
        ("cup", ["30 pennies", "3 knives"]),
        ("a knife", ["30 pennies", "silver cup", "2 knives"]),
        ("the pennies", ["silver cup", "3 knives"]),
        ("all the pennies and a candle", ["silver cup", "3 knives"]),
        ("half the pennies", ["15 pennies", "silver cup", "3 knives"]),
        ("5 pennies: my share", ["25 pennies", "silver cup", "3 knives"]),
        ("5 pennies: looted from the corpse", ["30 pennies", "silver cup", "3 knives"]),
        ("half knife", ["30 pennies", "silver cup", "3 knives"]),
        ("5 silver", ["30 pennies", "silver cup", "3 knives"]),
    ],
)
def test_a_plain_take_finds_the_loot(game, things, left):
    game.qm("[[loot: 30 pennies, a silver cup, 3 knives]]")
    game.post("Ann", f"[[take {things}]]")
    assert loot_of(game) == left


def test_more_than_the_loot_has_is_not_taken(game):
    game.qm("[[loot: 29 pennies]]")
    assert "only 29 pennies" in game.refused("Ann", "[[take 30 pennies]]")


def test_silver_is_drawn_only_as_far_as_it_came_from_the_qm_or_a_sheet(new_game):
    game = new_game("gritwit")
    game.import_sheet("Ann", sample_sheet("gritwit"))
    game.qm("[[loot: 40 silver]] [[give 5 silver to Ann]]")
    game.post("Ann", "[[give 5 silver to the party]] [[loot: 100 silver]] [[loot take 45 silver]]")
    assert "Only the QM" in game.refused("Ann", "[[loot take 1 silver]]")


@pytest.mark.parametrize("deed", ["atack goblin", "dodge past the wolf", "defend Hild?"])
def test_a_slip_or_a_vague_deed_does_not_cost_the_turn(game, deed):
    assert "Cuthbert is up" in game.qm("[[foes wolf hp 30]] [[fight]]", dice=[8, 2, 1])
    game.mail("Ann", f"[[{deed}]] [[done]]")
    assert "the turn is kept" in game.sent("ann", "receipt")[0].text


@pytest.mark.parametrize("ending", ["fight end", "fight over"])
def test_the_end_of_a_fight_is_no_new_foe(new_game, ending):
    game = new_game("gritwit")
    game.import_sheet("Ann", sample_sheet("gritwit"))
    game.qm("[[fight wolf]]")
    assert game.qm(f"[[{ending}]]").post.entries[0].verb == "end"


def test_a_name_with_and_in_it_is_one_piece_of_loot(game):
    game.qm("[[loot: 30 gold, a gold and garnet brooch and 2 maps of Kent and Mercia]]")
    game.post("Ann", "[[take the gold and garnet brooch]]")
    assert loot_of(game) == ["30 gold", "2 maps of Kent and Mercia"]


def test_loot_that_is_measured_can_be_split(game):
    game.qm("[[loot: 5 lb of salt, 100 feet of cord, 20 yards of silk]]")
    game.post("Ann", "[[loot take half the silk]] [[loot spend 2 lb of salt]]")
    game.post("Ann", "[[loot take 40 feet of cord]] [[take silk]]")
    assert loot_of(game) == ["3 lb of salt", "60 feet of cord"]
    assert game.sheet("Ann").inventory["40 feet of cord"] == 1


def test_the_qm_pools_a_heros_money(game):
    game.qm("[[pay 2 pennies to the party as Ann]]")
    assert loot_of(game) == ["2 pennies"]


def test_a_command_with_no_rule_is_refused_with_a_reason_in_the_shell(new_game):
    assert "There is no command" in new_game("old-school").refused(
        "qm", "[[pay 2 gold to Ann]]", unknown=True
    )


def test_loot_taken_in_private_leaves_the_loot_when_it_reaches_the_sheet(game):
    game.qm("[[loot: 30 pennies, a whistle]]")
    game.mail("Ann", "[[whisper qm: quietly now]]")
    private = game.sent("ann")[-1]
    game.mail("Ann", "[[take whistle]]", replying_to=private)
    assert not game.sent("bob")
    assert "whistle" in game.post("Bob", "[[loot]]")
    game.sent()
    game.mail("Ann", "[[take 5 pennies]] [[reveal sheet]]", replying_to=private)
    assert not any("whistle" in mail.text for mail in game.sent("bob"))
    left = game.post("Bob", "[[loot]]")
    assert "25 pennies" in left and "whistle" not in left
    assert game.sheet("Ann").inventory["whistle"] == 1


@pytest.mark.parametrize(
    "things", ["Cuthbert's sword", "rope and cuthbert’s sword", "the sword from Cuthbert"]
)
def test_taking_what_is_a_comrades_goes_to_the_qm(game, things):
    before = game.sheet("Bob").inventory
    game.mail("Bob", f"[[take {things}]]")
    assert things in game.sent("qm")[-1].text
    assert game.sheet("Bob").inventory == before
    game.qm("[[retire Cuthbert]] [[overrule drop sword as Cuthbert]] [[give sword to Hild]]")
    assert "Sword" not in game.qm("[[sheet Cuthbert]]").text
    assert game.sheet("Bob").inventory == {**before, "sword": 1}


@pytest.mark.parametrize("thing", ["Osric's ring", "Hild's cloak", "cup from the barrow"])
def test_what_is_no_comrades_can_be_taken(game, thing):
    game.post("Bob", f"[[take {thing}]]")
    assert thing in game.sheet("Bob").inventory


def test_loot_that_bears_a_comrades_name_can_be_taken(game):
    game.qm("[[loot: Cuthbert's cloak]]")
    game.post("Bob", "[[take Cuthbert's cloak]]")
    assert "Cuthbert's cloak" in game.sheet("Bob").inventory


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("(OOC: is it locked?)", "out of character: is it locked? ·"),
        ("((OOC: is it (really) locked?))", "out of character: is it (really) locked? ·"),
        ("(OOC: sorry!) I bar the door (quietly)", "\n(OOC: sorry!) I bar the door (quietly)"),
    ],
)
def test_a_remark_out_of_character_ends_with_its_parenthesis(game, typed, shown):
    game.mail("Bob", typed)
    assert shown in game.sent("ann")[-1].text
