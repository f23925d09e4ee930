"""What untaught players type for the commands that every game has."""

import pytest

from pbp.game.grammar import read_command
from pbp.posting.unsent import Unsent
from tests.support.bretwalda import AELFSTAN, HILD
from tests.support.gritwit import party

MEANT = {
    "delete post 20": "retract 20",
    "take back my last post": "retract",
    "correct my post to say: south": "edit: south",
    "claim glory for my goal: I asked": "claim goal: I asked",
    "claim goal achieved": "claim goal fulfilled",
    "claim goal I asked at the hall": "claim goal: I asked at the hall",
    "digest only": "delivery digest",
    "delivery daily": "delivery digest",
    "one email a day": "delivery digest",
    "delivery no digest": "delivery each",
    "Who's here?": "party",
    "note to self: he limps": "note: he limps",
    "gm: I pocket it": "whisper qm: I pocket it",
    "whisper qm I pocket it": "whisper qm: I pocket it",
    "pm Tom: run": "whisper Tom: run",
    "macro zap 1d6+2": "macro zap: 1d6+2",
    "roll d20 secretly": "secret roll d20",
    "order guard the monk": "order: guard the monk",
    "quit the game": "leave",
    "tell Tom: run": "whisper Tom: run",
    "pause 2 weeks": "away 2 weeks",
    "saving throw mental": "save mental",
    # These only look like another wording.
    "take backpack": "take backpack",
    "leave the room": "leave the room",
    "whisper Bob is a traitor": "whisper Bob is a traitor",
    "whisper qm and Bob: run": "whisper qm and Bob: run",
}


@pytest.fixture
def game(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.import_sheet("Bob", HILD)
    game.sent()
    return game


def receipt(game, who, text):
    game.mail(who, text)
    return game.sent(who.lower(), "receipt")[0].text


def test_everyday_wordings_are_read(game):
    assert {each: read_command(game.campaign.ruleset, each).as_typed for each in MEANT} == MEANT


def test_an_unknown_command_is_answered_with_those_that_do_the_like(game):
    refusal = game.refused("Ann", "[[stop emails]]", unknown=True)
    assert "[[delivery digest]]" in refusal and "[[leave" in refusal
    assert "[[delivery digest]]" in game.post("Ann", "[[help email]]")


@pytest.mark.parametrize("words", ["info for Bob: kiwi", "add lore gm only: kiwi", "add Bob: kiwi"])
def test_no_wording_publishes_what_may_be_a_secret(game, words):
    game.mail("Ann", f"[[{words}]]")
    assert not game.sent("bob")
    assert "kiwi" not in game.post("Bob", "[[recap]] [[lore]]")


def test_a_whisper_with_no_colon_is_offered_one_and_not_sent(game):
    assert "[[whisper Bob: is a traitor]]" in game.refused("Ann", "[[whisper Bob is a traitor]]")


def test_a_claim_needs_only_its_reason(game):
    game.post("Bob", "[[belief goal: Find Osric | ask at halls]] [[belief world: Oaths bind]]")
    assert "“Find Osric” as upheld" in game.post("Bob", "[[claim glory: I asked at a hall]]")
    assert "[[claim world: so there]]" in game.refused("Bob", "[[claim: so there]]")


def test_a_roll_is_saved_and_not_taken_for_a_saving_throw(game):
    game.post("Ann", "[[save 1d6+2 as zap]]", dice=[])
    assert game.post("Ann", "[[zap]]", dice=[3]).roll.total == 5


def test_harm_is_not_an_item(game):
    assert "the QM deals harm" in game.refused("Ann", "[[take 3 damage]]")


def test_a_gift_to_a_stranger_is_paid_but_a_misspelt_comrade_is_asked_about(new_game):
    game = party(new_game)
    game.qm("[[give 9 silver to Isolde]]")
    before = game.sheet("Ann").silver
    assert f"That leaves {before - 2}" in game.post("Ann", "[[give keeper 2 silver]]")
    assert f"leaves {before - 3} silver" in game.post("Ann", "[[drop 1 silver]]")
    assert "Did you mean [[give Hob 1 silver]]" in game.refused("Ann", "[[give Hobb 1 silver]]")


def test_a_fight_may_name_its_foes_but_a_misspelt_hero_is_no_foe(game):
    assert "[[check shoot]]" in game.refused("Bob", "[[attack the wolf with bow]]")
    with pytest.raises(Unsent, match="Hild"):
        game.qm("To arms! [[fight Hilld]]", dice=[])
    begun = game.qm("[[fight 2 wolves hp 30]]")
    assert "Wolf 2: 30 hit points" in begun and "Round 1" in begun
    assert "30 hit points" not in game.sent("ann")[-1].text


def test_a_sign_off_does_not_show_the_table_that_someone_whispered(game):
    game.mail("Ann", "Hi,\n[[whisper qm: a question]]\n\nThanks,\nAnn")
    assert {mail.member for mail in game.sent()} == {"ann", "qm"}
    game.mail("Ann", "Thanks, Bob. [[whisper qm: I rob him]]")
    assert "Thanks, Bob" in game.sent("bob")[0].text


def test_a_bare_unsubscribe_stops_the_mail_and_says_so(game):
    assert "your last mail" in receipt(game, "Ann", "Unsubscribe")


def test_a_recap_keeps_the_qms_words_and_leaves_out_comings_and_goings(game):
    game.qm("[[scene: The Ford]] Smoke rises.")
    for number in range(8):
        game.post("Ann", f"I take step {number}.")
    game.post("Bob", "Off to Cornwall! [[away 1 week]]")
    recap = game.post("Ann", "[[recap]]")
    assert "Smoke rises" in recap and "step 0" in recap and "Cornwall" not in recap


def test_a_receipt_says_what_is_owed_once_and_who_will_hear(game):
    game.qm("[[call Hild check notice]]")
    assert receipt(game, "Bob", "[[status]]").count("You owe") == 1
    assert "read of it in the digest" in receipt(game, "Bob", "[[take torch]]")


def test_a_character_made_from_a_name_is_told_how_to_give_stats(new_game):
    game = new_game("pbta")
    offered = game.post("Ann", "[[create Moss]]").text
    command = offered[offered.index("[[update") :].replace("Cool 0", "Cool 2")
    assert "cool is 2" in game.post("Ann", command)


def test_the_guide_to_a_new_character_is_not_followed_by_create(new_game):
    game = new_game("gritwit")
    for text in ("[[create]]", "[[create wizard]]", "[[name: Morwen]]"):
        assert "  [[create]]" not in receipt(game, "Ann", text)


def test_someone_who_leaves_hears_who_is_told_and_is_asked_for_nothing(game):
    game.mail("Ann", "[[quit]]")
    mails = {mail.member: mail.text for mail in game.sent()}
    text = mails["ann"]
    assert "The QM is told" in text and "When you are ready" not in text
    assert "bob" not in mails
