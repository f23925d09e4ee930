import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

import pytest

from pbp.email.inbound import processing, saved_mail
from pbp.email.outages import watching
from pbp.email.protocol.transport.account import Outage
from pbp.game.audience import ANY_QM
from pbp.schedule import deadlines
from pbp.schedule.deadlines import keep_time
from pbp.store import views

ORDER = "[[order: I keep watch by the fire until the sun is up {dare climbing vs 7}]]"


def run(game, hours):
    """Let the clock run, and return each nudge and notice with the time at which it was sent."""
    game.sent()
    mails = []
    for _ in range(hours):
        game.wait(hours=1)
        keep_time(game.campaign)
        mails += [(f"{game.now:%a %H}", m) for m in game.sent() if m.kind in ("nudge", "notice")]
    return mails


def timetable(game, hours):
    return [(at, mail.member) for at, mail in run(game, hours)]


def orders_played(game):
    with game.campaign.read() as tx:
        return [post for post in views.posts(tx.session, ANY_QM) if post.source == "order"]


def read_mailbox(game, *, works=True):
    with suppress(Outage), watching(game.campaign, "imap"):
        if not works:
            raise Outage("The mail server is down.")
    keep_time(game.campaign)


@pytest.fixture
def online(new_game):
    """A game with a mailbox. Nothing connects to it."""
    game = new_game(mail={"imap": "imap://127.0.0.1:9"})
    game.import_sheet("Ann", "Pip")
    game.post("Ann", ORDER)
    game.qm("[[turn Ann 48h]]")
    game.sent()
    return game


def test_only_the_late_are_nudged_once_and_the_qm_gets_one_summary(game):
    game.qm("[[turn 48h: what now?]]")
    game.post("Ann", "I run.")
    (at, nudge), (end, summary) = run(game, 72)
    assert (at, nudge.member, end, summary.member) == ("Tue 12", "bob", "Wed 12", "qm")
    assert "by Wed 3 Mar 12:00 UTC" in nudge.text
    assert "what now?" in nudge.text
    assert "Ann has posted.\nBob has not." in summary.text
    assert "which was due Wed 3 Mar" in game.post("Bob", "[[status]]")


def test_a_nudge_waits_for_the_players_own_morning(game):
    game.post("Ann", "[[timezone Los Angeles]]")
    game.post("Bob", "[[timezone Sydney]]")
    game.qm("[[turn 48h]]")
    assert timetable(game, 47) == [("Tue 17", "ann"), ("Tue 22", "bob")]


def test_a_nudge_comes_the_evening_before_if_the_morning_is_too_late(game):
    game.qm("[[turn Ann tomorrow 8am]]")
    assert timetable(game, 19) == [("Mon 19", "ann")]


def test_no_one_is_nudged_at_a_paused_weekend(new_game):
    game = new_game(pause_at_weekends=True)
    game.wait(days=4, hours=6)
    game.qm("[[turn Ann 24h]]")
    assert timetable(game, 71) == [("Mon 09", "ann")]


@pytest.mark.parametrize(
    ("name", "text"),
    [("Ann", "I run."), ("Ann", "[[away]]"), ("qm", "[[turn cancel]]"), ("qm", "[[turn 3 days]]")],
)
def test_a_nudge_that_is_still_queued_is_withdrawn(game, name, text):
    game.qm("[[turn Ann 48h]]")
    game.wait(hours=25)
    keep_time(game.campaign)
    with game.campaign.read() as tx:
        assert len(tx.outbox.queued("nudge")) == 1
    game.post(name, text)
    keep_time(game.campaign)
    assert game.sent(kind="nudge") == []


def test_a_nudge_held_up_until_night_goes_in_the_morning(game):
    game.qm("[[turn Ann 48h]]")
    game.wait(hours=25)
    keep_time(game.campaign)
    game.wait(hours=10)
    keep_time(game.campaign)
    assert game.sent(kind="nudge") == []
    assert timetable(game, 12) == [("Wed 09", "ann")]


def test_the_qm_is_told_as_soon_as_everyone_has_posted(game):
    game.post("Ann", ORDER)
    game.qm("[[turn 48h]]")
    game.post("Ann", "I run.")
    game.post("Bob", "[[whisper qm: I hide]]")
    ((at, told),) = run(game, 50)
    assert (at, told.message["Subject"]) == ("Mon 13", "[Test] Everyone has posted")
    assert orders_played(game) == []


def test_an_order_is_played_once_and_marked(game):
    game.post("Ann", ORDER)
    game.qm("[[turn 48h]]")
    game.sent()
    game.wait(hours=48)
    keep_time(game.campaign)
    mails = {(mail.member, mail.kind): mail.text for mail in game.sent()}
    assert "Pip Underleaf, by standing order" in mails["bob", "relay"]
    assert "I keep watch by the fire until the sun is up «Climbing" in mails["bob", "relay"]
    assert "standing order" in mails["ann", "receipt"]
    assert "Ann has not posted. Their standing order was played." in mails["qm", "notice"]

    game.reopen()
    game.qm("[[turn 2h]]")
    run(game, 3)
    assert len(orders_played(game)) == 1
    with game.campaign.read() as tx:
        assert [link.by_host for link, _ in tx.chain.links()] == [True]


def test_an_order_stands_through_an_absence_and_no_longer(game):
    game.post("Ann", f"{ORDER} [[away 2 weeks]]")
    for played in (1, 2):
        game.qm("[[turn 3h]]")
        game.post("Bob", "I wait.")
        early, final = (mail for _, mail in run(game, 4))
        assert "will be played at the deadline" in early.text
        assert "was played" in final.text
        assert len(orders_played(game)) == played
    game.post("Ann", "[[back]] [[away 1 week]]")
    assert "no standing order" in game.post("Ann", "[[order]]")


def test_ending_a_turn_plays_orders_and_cancelling_does_not(game):
    game.post("Ann", ORDER)
    for command, played in (("cancel", 0), ("end", 1)):
        game.qm(f"[[turn 48h]] [[turn {command}]]")
        keep_time(game.campaign)
        assert len(orders_played(game)) == played


def test_a_missed_turn_can_be_extended_with_no_second_nudge_or_order(game):
    game.post("Ann", f"{ORDER} [[away 2 weeks]]")
    game.qm("[[turn 48h]]")
    assert [member for _, member in timetable(game, 50)] == ["bob", "qm"]
    assert "now ends Thu 4 Mar 14:00" in game.qm("[[turn extend 24h]]")
    assert timetable(game, 30) == [("Thu 14", "qm")]
    assert len(orders_played(game)) == 1


def test_an_order_that_no_longer_runs_is_named_to_the_qm(game):
    game.post("Ann", ORDER)
    game.qm("[[retire as Pip]] [[turn Ann 1h]]")
    ((_, summary),) = run(game, 2)
    assert "could not be played" in summary.text


def test_an_order_that_hits_a_bug_does_not_stop_the_clock(game, monkeypatch):
    game.post("Ann", ORDER)
    game.qm("[[turn Ann 1h]]")
    monkeypatch.setattr(deadlines, "accept", lambda *_: 1 / 0)
    ((_, summary),) = run(game, 3)
    assert "could not be played" in summary.text


@pytest.mark.parametrize("hours", [25, 49])
def test_nothing_is_done_until_the_mailbox_has_been_read(online, hours):
    read_mailbox(online)
    online.wait(hours=hours)
    keep_time(online.campaign)
    read_mailbox(online, works=False)
    assert online.sent() == []
    read_mailbox(online)
    assert len(online.sent(kind="nudge") if hours < 48 else orders_played(online)) == 1


def test_a_reading_just_before_the_deadline_is_not_enough(online):
    online.wait(hours=48, seconds=-5)
    read_mailbox(online)
    online.wait(seconds=10)
    keep_time(online.campaign)
    assert orders_played(online) == []


@pytest.mark.parametrize("hours", [25, 49])
def test_mail_that_is_not_yet_resolved_may_be_the_post(online, hours):
    online.wait(hours=hours)
    saved_mail.receive(online.campaign, [online.letter("Ann", "I run.")], trust=True)
    read_mailbox(online)
    assert online.sent() == []
    processing.resolve(online.campaign)
    keep_time(online.campaign)
    assert "Ann has posted" in online.sent("qm", "notice")[0].text
    assert orders_played(online) == []


def test_a_held_post_stops_the_nudge_and_the_order_but_not_the_summary(game):
    game.post("Ann", ORDER)
    game.qm("[[turn Ann 48h]]")
    assert game.receive(game.letter("Ann", "I run. [[1d6]]")) == "unproven"
    ((_, summary),) = run(game, 50)
    assert "Mail 1 is held and may be their post" in summary.text
    assert orders_played(game) == []


def test_the_server_is_asked_to_check_in_only_when_something_waits_on_it(online):
    assert not deadlines.awaits_mailbox(online.campaign)
    online.wait(hours=49)
    assert deadlines.awaits_mailbox(online.campaign)
    read_mailbox(online)
    assert not deadlines.awaits_mailbox(online.campaign)


@pytest.mark.parametrize(("hours", "left"), [(1, ["ann", "qm"]), (25, ["qm"]), (49, [])])
def test_what_fell_due_before_a_restore_is_not_done_again(game, hours, left):
    game.qm("[[turn Ann 48h]]")
    game.wait(hours=hours)
    with game.campaign.write() as tx:
        deadlines.skip_missed(tx)
    assert [member for _, member in timetable(game, 50)] == left
    assert "Ann owes a post, which was due" in game.qm("[[status]]")


def test_nothing_is_written_when_nothing_is_due(game):
    game.qm("[[turn 48h]]")
    with closing(sqlite3.connect(game.campaign.database.path, isolation_level=None)) as other:
        for pause in (timedelta(hours=1), timedelta(hours=24), timedelta(hours=24)):
            game.now += pause
            keep_time(game.campaign)
            before = other.execute("PRAGMA data_version").fetchone()
            game.wait(seconds=5)
            keep_time(game.campaign)
            assert other.execute("PRAGMA data_version").fetchone() == before


def test_a_summary_of_no_posts_says_so_once(game):
    game.qm("[[turn Ann 1h]]")
    ((_, summary),) = run(game, 2)
    assert "Ann has not posted." in summary.text
    assert "No one" not in summary.text


@pytest.mark.parametrize("names", [("Ann", "Bob"), ("Bob", "Ann")])
def test_of_turns_ended_together_only_one_with_an_order_is_summed_up(game, names):
    game.post("Ann", ORDER)
    game.qm("".join(f"[[turn {name} 48h]]" for name in names) + "[[turn end]]")
    ((_, summary),) = run(game, 2)
    assert "Their standing order was played" in summary.text
