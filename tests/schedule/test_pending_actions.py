import sqlite3
from contextlib import closing

import pytest

from pbp.email.outages import watching
from pbp.schedule import deadlines, pending_actions
from pbp.schedule.deadlines import keep_time
from pbp.schedule.digest import nightly
from tests.support.bretwalda import AELFSTAN

CALL = "[[call Pip 1d6]]"


def nudges(game, hours):
    """Let the clock run from now, and return each nudge's time and reader."""
    sent = []
    for _ in range(hours):
        keep_time(game.campaign)
        sent += [(f"{game.now:%a %H}", mail.member) for mail in game.sent(kind="nudge")]
        game.wait(hours=1)
    return sent


def qms_digest(game):
    nightly.send_now(game.campaign)
    return "".join(mail.text for mail in game.sent("qm", "digest"))


@pytest.fixture
def duel(new_game):
    """Ann is up, and the wolf will answer by itself."""
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.qm("[[foes wolf hp 9]] [[fight]] [[foes attack always]]", dice=[8, 1])
    return game


def test_a_called_roll_gets_one_nudge_after_a_day_in_daytime(game):
    game.post("Bob", "[[timezone Sydney]]")
    game.qm("[[call all 1d6]]")
    assert nudges(game, 75) == [("Tue 12", "ann"), ("Tue 22", "bob")]


@pytest.mark.parametrize("text", ["[[1d6]]", "[[away]]"])
def test_a_queued_nudge_is_withdrawn(game, text):
    game.qm(CALL)
    keep_time(game.campaign)
    game.wait(days=1)
    keep_time(game.campaign)
    game.post("Ann", text)
    assert nudges(game, 1) == []


def test_whoever_takes_only_the_digest_is_told_at_once(duel):
    duel.qm("[[player set Ann delivery digest]]")
    keep_time(duel.campaign)
    (nudge,) = duel.sent(kind="nudge")
    assert "You owe Ælfstan the Tall’s turn in the fight" in nudge.text
    assert nudges(duel, 26) == []


def test_the_same_turn_a_round_later_is_a_new_debt_that_the_receipt_told_of(duel):
    duel.qm("[[player set Ann delivery digest]]")
    assert nudges(duel, 3) == [("Mon 12", "ann")]
    duel.post("Ann", "[[done]]", dice=[1, 1])
    assert nudges(duel, 30) == [("Tue 15", "ann")]


def test_the_qm_is_nudged_for_a_foes_turn(duel):
    duel.qm("[[foes wait]]")
    duel.post("Ann", "[[done]]")
    assert nudges(duel, 26) == [("Tue 12", "qm")]


def test_a_digest_in_the_night_has_told_them(game):
    game.post("Ann", "[[delivery digest]]")
    game.wait(hours=10)
    game.qm(CALL)
    nightly.send_now(game.campaign)
    assert nudges(game, 40) == [("Wed 09", "ann")]


def test_a_turns_nudge_does_for_both(game):
    game.qm(f"{CALL} [[turn Ann 3 days]]")
    assert nudges(game, 100) == [("Wed 12", "ann")]


def test_held_mail_may_be_the_roll(game):
    game.qm(CALL)
    keep_time(game.campaign)
    assert game.receive(game.letter("Ann", "[[1d6]]")) == "unproven"
    assert nudges(game, 26) == []


def test_the_mailbox_is_read_first(new_game):
    game = new_game(mail={"imap": "imap://127.0.0.1:9"})
    game.import_sheet("Ann", "Pip")
    game.qm(CALL)
    assert nudges(game, 25) == []
    assert deadlines.awaits_mailbox(game.campaign)
    with watching(game.campaign, "imap"):
        pass
    assert nudges(game, 1) == [("Tue 13", "ann")]


def test_a_restore_repeats_no_nudge(game):
    game.qm(CALL)
    keep_time(game.campaign)
    game.wait(days=1)
    with game.campaign.write() as tx:
        deadlines.skip_missed(tx)
    assert nudges(game, 2) == []


def test_the_qm_hears_of_a_two_day_stall_though_nothing_is_new(duel):
    assert "The table has waited" not in qms_digest(duel)
    duel.wait(days=1)
    assert qms_digest(duel) == ""
    duel.wait(days=1)
    assert "has waited 2 days for Ann, who owes Ælfstan the Tall’s turn" in qms_digest(duel)
    duel.wait(days=1)
    assert qms_digest(duel) == ""


def test_between_posts_the_rules_are_not_asked_and_nothing_is_written(duel, monkeypatch):
    keep_time(duel.campaign)
    monkeypatch.setattr(pending_actions, "asked_of", None)
    with closing(sqlite3.connect(duel.campaign.database.path, isolation_level=None)) as other:
        before = other.execute("PRAGMA data_version").fetchone()
        duel.wait(hours=5)
        keep_time(duel.campaign)
        assert other.execute("PRAGMA data_version").fetchone() == before


def test_a_fight_begun_in_a_whisper_brings_a_private_nudge(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.qm("[[foes wolf hp 9]] [[fight]]", dice=[8, 1], to="Ann")
    keep_time(game.campaign)
    game.wait(days=1)
    keep_time(game.campaign)
    (nudge,) = game.sent(kind="nudge")
    assert nudge.member == "ann" and "Private" in nudge.message["Subject"]
    assert "[[attack" in nudge.text
