import time
from datetime import timedelta

import pytest

from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.transport.account import Outage
from pbp.store.tables import OutboundStatus
from tests.support.forks import until
from tests.support.live import repeats, text_of
from tests.support.smtp import DROP

BOB = "bob@players.test"


def recipients(smtp):
    return sorted(mail.recipient.partition("@")[0] for mail in smtp.received)


def test_imap_cut_part_way(new_live, dovecot, smtp, start_proxy, status):
    proxy = start_proxy(dovecot.tls_port)
    live = new_live(imap=proxy.url("imaps"))
    live.write(*(f"{'Mud. ' * 2000}[[1d6 # {label}]]" for label in "abc"))
    for cut in (500, 8_000, 25_000):
        proxy.cut_after(cut)
        with pytest.raises(Outage):
            live.poll()
    assert "IMAP is down" in status(live)
    live.poll()
    assert live.labels() == ["a", "b", "c"] and len(smtp.received) == 5
    assert "is down" not in status(live)


@pytest.mark.parametrize(("step", "answer"), [("MAIL", "421 Closing"), ("RCPT", DROP)])
def test_smtp_fails_part_way(live, smtp, status, step, answer):
    smtp.answer(step, answer, times=None, to=None if step == "MAIL" else BOB)
    live.write("[[1d6 # leap]]")
    with pytest.raises(Outage):
        live.poll()
    rolls = live.rolls()
    assert "SMTP is down" in status(live)

    smtp.heal()
    live.poll()
    assert len(smtp.received) == 3 and not repeats(smtp.received)
    assert live.rolls() == rolls and "is down" not in status(live)


def test_a_mail_that_always_breaks_the_connection_blocks_no_other(live, smtp, status):
    smtp.answer("RCPT", DROP, times=None, to="ann@players.test")
    live.write("[[1d6 # leap]]")
    for _ in range(2):
        with pytest.raises(Outage):
            live.poll()
    live.poll()
    assert recipients(smtp) == ["bob", "qm"]
    assert "is delayed" in status(live) and "is down" not in status(live)


def test_a_4xx_delays_only_its_mail(live, smtp, status):
    smtp.answer("RCPT", "450 Greylisted", to=BOB)
    live.write("[[1d6 # leap]]")
    live.poll()
    live.poll()
    assert recipients(smtp) == ["ann", "qm"] and "450 Greylisted" in status(live)
    live.wait(minutes=2)
    live.poll()
    assert recipients(smtp) == ["ann", "bob", "qm"] and "Greylisted" not in status(live)


def test_a_5xx_is_shown_to_the_qm_once(live, smtp, status):
    smtp.answer("RCPT", "550 No such user", times=None, to=BOB)
    for label in ("one", "two"):
        live.write(f"[[1d6 # {label}]]")
        live.poll()
    assert sum("550 No such user" in text_of(mail) for mail in smtp.received) == 1
    assert "550 No such user" in status(live)

    smtp.heal()
    live.qm("[[retry]]")
    live.poll()
    assert recipients(smtp).count("bob") == 2


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [("PBP_PASSWORD", "wrong-horse", "refused the login"), ("SSL_CERT_FILE", "", "not trusted")],
)
def test_locked_out(live, smtp, pbp, status, monkeypatch, variable, value, cause):
    live.qm("Dawn breaks.")
    live.write("[[1d6 # leap]]")
    with monkeypatch.context() as locked_out:
        locked_out.setenv(variable, value)
        said = pbp("-C", live.folder, "poll", status=1).output + status(live)
    assert said.count(cause) == 3 and "wrong-horse" not in said and not smtp.received
    with live.campaign.read() as tx:
        assert [mail.attempts for mail in tx.outbox.at(OutboundStatus.QUEUED)] == [0, 0]

    live.poll()
    assert len(smtp.received) == 5 and "is down" not in status(live)


def test_a_server_does_not_hammer_with_a_wrong_password(
    new_live, dovecot, smtp, start_proxy, serve, monkeypatch
):
    proxy = start_proxy(dovecot.port)
    greetings = []
    proxy.rewrite = lambda data: (data.startswith(b"* OK") and greetings.append(data)) or data
    first = new_live(imap=proxy.url("imap"))
    second = new_live("hills", beside=first, imap=proxy.url("imap"))
    monkeypatch.setenv("PBP_PASSWORD", "wrong-horse")
    server = serve(first, second)
    for game in (first, second) * 3:
        game.qm("Dawn breaks.")
        time.sleep(0.1)  # in which any other outage would be tried again
    server.says("refused the login", times=3)
    server.stop()
    assert (len(greetings), smtp.connections) == (1, 1)


def test_a_server_rides_out_both_outages(new_live, dovecot, smtp, start_proxy, serve, status):
    proxy = start_proxy(dovecot.port)
    live = new_live(imap=proxy.url("imap"))
    server = serve(live)
    until(lambda: "Last read" in status(live))

    proxy.cut()  # as providers do now and then
    live.write("[[1d6 # one]]")
    smtp.wait_for(3)
    assert "failed" not in server.log

    refusals = []
    proxy.rewrite = lambda data: refusals.append(data) or b"* BYE Closed for repairs\r\n"
    proxy.cut()
    smtp.stop()
    live.write("[[1d6 # two]]")
    live.qm("Dawn breaks.")
    until(lambda: len(refusals) > 4 and status(live).count("is down") == 2)

    proxy.rewrite = lambda data: data
    smtp.start()
    smtp.wait_for(8)
    server.says("works again", times=2)
    until(lambda: "is down" not in status(live))
    server.stop()
    assert server.log.count("failed") - server.log.count("failed (") == 2
    assert live.labels() == ["one", "two"] and not repeats(smtp.received)


def test_mail_that_the_server_does_not_announce_is_polled_for(
    new_live, dovecot, smtp, serve, status, start_proxy
):
    proxy = start_proxy(dovecot.port)
    # Without STARTTLS the proxy can read along, and hide the news.
    proxy.rewrite = lambda data: data.replace(b" STARTTLS", b"").replace(b"1 EXISTS", b"OK hush")
    live = new_live(imap=proxy.url("imap"), poll_seconds=1)
    serve(live)
    until(lambda: "Last read" in status(live))
    live.write("[[1d6 # quiet]]")
    smtp.wait_for(3)


def test_a_new_uidvalidity_replays_nothing(live, dovecot, smtp):
    live.write("[[1d6 # one]]", "[[1d6 # two]]")
    live.poll()
    rolls = live.rolls()
    dovecot.recreate(live.mailbox)
    live.write("[[1d6 # three]]")
    live.poll()
    assert live.labels() == ["one", "two", "three"] and live.rolls()[:2] == rolls
    assert len(smtp.received) == 7


def test_old_mail_is_left_alone(live, dovecot):
    for age in (timedelta(days=400), timedelta(hours=3)):
        live.arrive(live.signed("Ann", "[[1d6 # old]]"), received=live.now - age)
    live.write("[[1d6 # new]]")
    live.poll()
    assert live.labels() == ["new"]
    with dovecot.session(live.mailbox) as imap:
        imap.select()
        assert imap.search(None, "UNSEEN")[1] == [b"1 2 3"]


def test_an_oversized_mail_is_refused_without_download(new_live, dovecot, smtp, start_proxy):
    proxy = start_proxy(dovecot.tls_port)
    live = new_live(imap=proxy.url("imaps"))
    padding = (b"x" * 98 + b"\r\n") * (MAX_BYTES // 100)
    dovecot.fill(live.mailbox, [live.letter("Ann", "[[1d6 # huge]]") + padding])
    live.write("[[1d6 # small]]")
    live.poll()
    assert live.labels() == ["small"] and proxy.downloaded < 100_000
    assert sum("the limit is 10 MB" in text_of(mail) for mail in smtp.received) == 1
