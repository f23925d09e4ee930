"""The host's clock is wrong for a while, and the mail server's is right."""

from datetime import timedelta

import pytest

from pbp.campaign.opening import IDENTITY
from tests.support.live import text_of


def found_at(live, moment):
    with live.campaign.write() as tx:
        identity = tx.facts[IDENTITY]
        identity.at = moment
        tx.facts[IDENTITY] = identity
    live.reopen()


def digests(smtp):
    return [mail for mail in smtp.received if "digest" in mail.message["References"]]


def test_one_poll_a_year_fast_stops_neither_digests_nor_mail(new_live, smtp):
    live = new_live(daily_cap=100)
    live.wait(days=365)
    live.qm("Dawn.")
    live.poll()
    live.qm("Noon.")
    live.wait(days=-365)
    live.poll()
    assert any("Noon." in text_of(mail) for mail in smtp.received)

    smtp.received.clear()
    live.write("Dusk.")
    live.wait(days=1, minutes=1)
    live.poll()
    assert [mail.recipient for mail in digests(smtp) if "Dusk." in text_of(mail)]
    live.poll()
    assert len(digests(smtp)) == 3
    with live.campaign.read() as tx:
        assert tx.outbox.count_sent(tx.now - timedelta(days=1)) == len(smtp.received)


@pytest.mark.parametrize("error", [timedelta(hours=1), timedelta(days=365)])
def test_a_game_made_with_a_fast_clock_loses_no_post(live, error):
    found_at(live, live.now + error)
    live.arrive(live.signed("Ann", "[[1d6 # old]]"), received=live.now - timedelta(days=2))
    live.write("[[1d6 # new]]")
    live.poll()
    live.reopen()
    assert live.labels() == ["new"] and live.campaign.founded <= live.now


def test_a_reply_is_played_even_if_the_clock_is_still_fast(live):
    live.wait(hours=1)
    found_at(live, live.now)
    live.arrive(live.signed("Ann", "[[1d6 # reply]]", replying_to=live.welcomes["ann"]))
    live.poll()
    assert live.labels() == ["reply"]
