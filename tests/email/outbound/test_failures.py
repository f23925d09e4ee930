from threading import Event

import pytest

from pbp.email.outbound import connection, daily_cap, sending
from pbp.email.outbound.connection import SmtpConnection
from pbp.email.protocol.transport.account import Outage
from tests.support.live import text_of
from tests.support.smtp import KEEP_AND_DROP

ANN, BOB, QM = (f"{name}@players.test" for name in ("ann", "bob", "qm"))


@pytest.fixture
def game(new_game, smtp):
    game = new_game(mail={"smtp": smtp.url})
    game.wait(days=2)  # so that the welcomes no longer count
    return game


def to(address, smtp):
    return [mail for mail in smtp.received if mail.recipient == address]


def deliver_for_hours(game, hours):
    for _ in range(hours):
        sending.deliver(game.campaign)
        game.wait(hours=1)


def bounce(game, mail, reason):
    report = f"{reason}\n\nMessage-ID: {mail.message['Message-ID']}"
    game.receive(game.letter("Mailer-Daemon", report))


def test_the_same_refusal_for_several_people_is_an_outage_and_loses_nothing(game, smtp):
    smtp.answer("DATA", "554 5.7.9 Message not accepted for policy reasons", times=None)
    game.mail("Ann", "Onward.")
    with pytest.raises(Outage, match="several people"):
        sending.deliver(game.campaign)
    smtp.heal()
    deliver_for_hours(game, 2)
    assert sorted(mail.recipient for mail in smtp.received) == [ANN, BOB, QM]


def test_two_wrong_addresses_are_no_outage(game, smtp):
    for address in (ANN, BOB):
        smtp.answer("RCPT", "550 5.1.1 Never heard of them", times=None, to=address)
    game.qm("Dawn.")
    sending.deliver(game.campaign)
    assert ["could not be delivered" in text_of(mail) for mail in smtp.received] == [True, True]


def test_a_mail_that_is_refused_while_others_go_has_failed(game, smtp):
    smtp.answer("DATA", "554 5.7.1 Looks like spam", times=None, to=ANN)
    game.qm("Dawn.")
    sending.deliver(game.campaign)
    assert "Looks like spam" in text_of(*to(QM, smtp))


def test_a_mail_in_doubt_is_repeated_twice_at_most_and_each_copy_counts(game, smtp):
    smtp.answer("DATA", KEEP_AND_DROP, times=None, to=ANN)
    game.qm("Dawn.")
    deliver_for_hours(game, 5)
    assert len(to(ANN, smtp)) == 3 and len({mail.raw for mail in to(ANN, smtp)}) == 1
    assert "may have arrived" in text_of(*to(QM, smtp))
    with game.campaign.read() as tx:
        assert daily_cap.count_sent(tx) == len(smtp.received) == 5


def test_a_late_answer_holds_up_no_other_mail_and_repeats_none(
    new_game, smtp, start_proxy, monkeypatch
):
    monkeypatch.setattr("pbp.email.protocol.transport.smtp.PATIENCE", 0.2)
    proxy, holding = start_proxy(smtp.port), Event()

    def late(data):
        if smtp.received and not holding.is_set():
            holding.set()
            smtp.wait_for(2)
        return data

    proxy.rewrite = late
    game = new_game(mail={"smtp": proxy.url("smtp")})
    game.qm("Dawn.")
    deliver_for_hours(game, 3)
    assert [mail.recipient for mail in smtp.received] == [ANN, BOB]


def test_a_mail_returned_as_over_the_limit_goes_again_by_itself(game, smtp):
    game.mail("Ann", "Onward.")
    sending.deliver(game.campaign)
    for mail in list(smtp.received):
        bounce(game, mail, "550 You have reached a limit for sending mail.")
    assert sending.deliver(game.campaign) == 0
    deliver_for_hours(game, 3)
    assert [mail.raw for mail in smtp.received[3:]] == [mail.raw for mail in smtp.received[:3]]


def test_a_bounced_mail_can_be_sent_again_but_never_with_words_taken_back(game, smtp):
    post = game.post("Ann", "I lie.").post.id
    sending.deliver(game.campaign)
    for mail in to(BOB, smtp):
        bounce(game, mail, "552 5.2.2 Mailbox full")
    game.post("Ann", f"[[edit {post}: I tell all.]]")
    game.qm("[[retry]]")
    smtp.received.clear()
    sending.deliver(game.campaign)
    again = text_of(to(BOB, smtp)[0])
    assert "I tell all." in again and "I lie." not in again


def test_a_long_burst_is_spread_out(monkeypatch):
    waits = []
    monkeypatch.setattr(connection, "monotonic", lambda: sum(waits))
    monkeypatch.setattr(connection, "sleep", waits.append)
    smtp = SmtpConnection()
    for _ in range(connection.BURST + 3):
        smtp.pace()
    assert waits == [0] * connection.BURST + [connection.SECONDS_APART] * 3
