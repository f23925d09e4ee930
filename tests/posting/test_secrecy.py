import pytest


def test_a_whisper_reaches_its_hearers_and_the_qm_and_leaves_no_gap(game):
    game.qm("[[player add Cy cy@players.test]]")
    game.sent()
    game.mail("Ann", "I yawn. [[whisper to Tansy: run]] Ho hum.")
    mails = {mail.member: mail.text for mail in game.sent()}
    assert "run" in mails["bob"]
    assert "run" in mails["qm"]
    assert "\nI yawn. Ho hum.\n" in mails["cy"]
    assert "only you, Bob and the QM" in mails["ann"]


def test_a_pasted_secret_roll_is_withheld(game):
    game.mail("Ann", "[[secret 1d20]]")
    (line,) = [line for line in game.sent("ann")[0].text.splitlines() if "«" in line]
    game.mail("Ann", f"Hm.\n\n{line}")
    assert "1d20" not in game.sent("bob")[0].text


def test_a_short_whisper_does_not_gag_its_words(game):
    game.qm("[[whisper Ann: run]]")
    game.sent()
    game.mail("Ann", "I run for the door.")
    assert "I run for the door." in game.sent("bob")[0].text


def test_a_blind_roll_is_hidden_even_from_its_author(game):
    assert game.post("Ann", "[[blind dare hiding]]", dice=[7]).rolls == []
    assert [mail.member for mail in game.sent() if "(7)" in mail.text] == ["qm"]


@pytest.mark.parametrize("asking", ["[[preview Bob]]", "[[preveiw Bob]]"])
def test_a_preview_sends_and_changes_nothing(game, asking):
    shown = game.attempt("qm", f"Dusk. [[whisper Ann: hush]] [[award Pip dice 1]] {asking}")
    assert game.sent() == []
    assert game.sheet("Pip").xp == 0
    assert "hush" not in shown
    assert ("Dusk." in shown) == (asking == "[[preview Bob]]")


@pytest.mark.parametrize(
    "typed", ["roll secret 1d20 # x", "1d20 secret # x", "1d20 secret x", "1d20 blind # x"]
)
def test_a_roll_that_says_secret_anywhere_is_never_public(game, typed):
    game.attempt("Ann", f"[[{typed}]]")
    assert game.sent("bob") == []


@pytest.mark.parametrize(
    "typed",
    [
        "1d20 privately",
        "1d20 to qm",
        "1d20 sneak, to the GM # x",
        "1d20 in private vs 8",
        "1d20 QM only",
        "1d20 secrte",
        "1d20 stealth whispered",
        "1d20 # the ring (secret)",
        "dare juggling privately",
        "dare juggling secret vs 8",
        "dare juggling to qm",
    ],
)
def test_other_ways_to_ask_for_a_secret_roll_are_never_public(game, typed):
    game.sent()
    game.attempt("Ann", f"[[{typed}]]")
    assert game.sent("bob") == []


@pytest.mark.parametrize("typed", ["1d20 hide", "1d20 look for secrets", "dare spot hidden"])
def test_a_roll_about_hiding_is_public(game, typed):
    game.sent()
    game.post("Ann", f"[[{typed}]]")
    assert game.sent("bob")


@pytest.mark.parametrize("label", ["blindly swing", "whispered prayer", "secretary"])
def test_a_label_that_only_sounds_secret_is_rolled_in_the_open(game, label):
    game.post("Ann", f"[[1d20 {label}]]")
    assert label in game.sent("bob")[-1].text


def test_a_label_that_may_ask_for_secrecy_is_refused(game):
    assert "after #" in game.refused("Ann", "[[1d20 warn the reeve privately]]")


@pytest.mark.parametrize(
    "aside",
    [
        "/w qm kiwi",
        "/whisper to GM kiwi",
        "(to QM only: kiwi)",
        "/gmroll 1d20 kiwi",
        "[spoiler=QM only][spoiler]a[/spoiler] kiwi[/spoiler]",
        "[whisper=qm]I steal [spoiler]it[/spoiler] and kiwi[/whisper]",
    ],
)
def test_another_tools_way_to_tell_the_qm_is_kept_from_the_others(game, aside):
    game.sent()
    game.mail("Ann", f"Hm. {aside}")
    (relay,) = game.sent("bob")
    assert "kiwi" not in relay.text
