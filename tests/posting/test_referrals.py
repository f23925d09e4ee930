"""A player's command that no rule covers goes to the QM, and leaves the player at the table."""

import pytest

from tests.support.bretwalda import AELFSTAN, HILD


@pytest.fixture
def game(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.import_sheet("Bob", HILD)
    game.sent()
    return game


def is_private(mail):
    return "A reply to this mail goes to everyone" not in mail.text


@pytest.mark.parametrize(
    "command", ["long rest", "surrender", "hp -5", "spend 1 glory", "help Hild", "award Hild xp 1"]
)
def test_it_reaches_the_qm_alone_and_changes_nothing(game, command):
    before = game.sheet("Ann"), game.sheet("Bob")
    game.mail("Ann", f"[[{command}]]")
    receipt, relay = game.sent()
    assert (receipt.member, relay.member) == ("ann", "qm")
    assert f"“{command}” is for the QM to decide" in receipt.text and not is_private(receipt)
    assert f"Ann asks for “{command}”" in relay.text
    assert (game.sheet("Ann"), game.sheet("Bob")) == before


def test_a_qm_who_takes_only_the_digest_gets_it_and_answers_by_reply(game):
    game.qm("[[delivery digest]]")
    game.mail("Ann", "I lie down. [[long rest]]")
    (relay,) = game.sent("qm")
    game.mail("qm", "You wake refreshed.", replying_to=relay)
    assert [mail.member for mail in game.sent(kind="relay")] == ["ann"]


@pytest.mark.parametrize(
    "command",
    [
        "Bob: kiwi",
        "wisper Bob: kiwi",
        "psst: kiwi",
        "aside: kiwi",
        "steal ring: quietly",
        "gm only: x",
    ],
)
def test_a_command_whose_words_may_be_secret_is_answered_in_private(game, command):
    game.mail("Ann", f"[[{command}]]")
    mails = game.sent()
    assert mails and all(is_private(mail) and mail.member != "bob" for mail in mails)


def test_a_slip_is_corrected_without_troubling_the_qm(game):
    game.mail("Ann", "[[chekc hunt]]")
    (receipt,) = game.sent()
    assert "Did you mean [[check hunt]]?" in receipt.text


def test_the_qms_own_command_and_one_typed_in_the_shell_are_only_refused(game):
    assert "There is no command called" in game.refused("Ann", "[[surrender]]", unknown=True)
    assert game.sent("qm") == []
    game.mail("qm", "[[surrender]]")
    (receipt,) = game.sent()
    assert "did not run" in receipt.text


def test_a_retracted_post_takes_its_unsent_referral_with_it(game):
    game.mail("Ann", "I give up. [[surrender]]")
    game.post("Ann", "[[retract]]")
    assert game.sent("qm") == []


def test_searching_a_place_in_the_story_is_a_deed_but_searching_for_a_word_is_not(game):
    game.mail("Ann", "[[search for traps]]")
    assert game.sent("qm") == []
    game.mail("Ann", "I kneel by the door. [[search for traps]]")
    assert "Ann asks for “search for traps”" in game.sent("qm")[-1].text
