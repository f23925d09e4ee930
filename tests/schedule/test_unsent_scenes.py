"""No standing order is played for a player who was never sent the scene."""

import pytest

from pbp.email.outbound import sending
from pbp.schedule.deadlines import keep_time
from pbp.schedule.digest import nightly
from tests.schedule.test_deadlines import orders_played
from tests.support.live import text_of

NOT_SENT = "The scene was not sent to them in time, so their standing order was not played."


@pytest.fixture
def game(new_game, smtp):
    game = new_game(mail={"smtp": smtp.url, "daily_cap": 20})
    game.post("Bob", "[[order: I flee.]]")
    game.sent()
    game.wait(days=2)  # so that none of that counts against the cap
    return game


def run(game, hours):
    for _ in range(hours):
        sending.deliver(game.campaign)
        game.wait(hours=1)
        keep_time(game.campaign)


def spend_the_cap(game):
    for _ in range(17):
        game.mail("Ann", "[[help]]")
    sending.deliver(game.campaign)


def told_to_qm(game, smtp):
    sent = [text_of(mail) for mail in smtp.received if mail.recipient.startswith("qm")]
    return " ".join(sent + [mail.text for mail in game.sent("qm")])


def test_near_the_cap_the_order_waits_until_the_player_has_had_the_scene(game, smtp):
    spend_the_cap(game)
    game.qm("Wolves circle the fold. [[turn 3h]]")
    run(game, 3)
    assert orders_played(game) == [] and NOT_SENT in told_to_qm(game, smtp)

    game.qm("[[turn extend 48h]]")
    game.wait(hours=24)
    nightly.send_now(game.campaign)
    sending.deliver(game.campaign)
    assert any("Wolves" in text_of(m) for m in smtp.received if m.recipient.startswith("bob"))
    game.wait(hours=24)
    keep_time(game.campaign)
    assert len(orders_played(game)) == 1


def test_the_turn_is_not_enough_if_the_scene_before_it_was_left_to_the_digest(game, smtp):
    spend_the_cap(game)
    game.wait(hours=22)
    game.qm("Wolves circle the fold.")
    run(game, 3)
    game.qm("[[turn 3h]]")
    run(game, 3)
    assert orders_played(game) == [] and NOT_SENT in told_to_qm(game, smtp)


@pytest.mark.parametrize(("outage", "played"), [(170, 0), (60, 1)])
def test_a_scene_that_goes_at_the_last_minute_is_too_late(game, outage, played):
    game.qm("Wolves circle the fold. [[turn 3h]]")
    game.wait(minutes=outage)
    run(game, 2)
    assert len(orders_played(game)) == played


@pytest.mark.parametrize(
    ("bob", "qm", "played"),
    [("", "", 0), ("[[away 1 week]]", "", 1), ("", "[[turn end]]", 1)],
)
def test_a_reader_of_the_digest_misses_a_short_turn(game, bob, qm, played):
    game.post("Bob", f"[[delivery digest]] {bob}")
    game.qm(f"Wolves circle the fold. [[turn 3h]] {qm}")
    run(game, 3)
    assert len(orders_played(game)) == played


def test_a_scene_that_went_to_the_games_list_was_sent(new_game):
    game = new_game(list={"address": "fens@lists.test"})
    game.post("Bob", "[[order: I flee.]]")
    game.qm("Wolves circle the fold. [[turn 3h]]")
    assert not game.sent("bob", "relay")
    game.wait(hours=3)
    keep_time(game.campaign)
    assert len(orders_played(game)) == 1
