import time
from contextlib import nullcontext
from dataclasses import asdict

import pytest

from pbp.email.protocol.transport.account import Login, Outage, Server
from pbp.email.protocol.transport.smtp import InDoubt, Rejected, SmtpClient
from tests.support.smtp import DROP, KEEP_AND_DROP

GAME, ANN, BEN = "game@example.org", "ann@example.com", "ben@example.com"
MAIL = b"Subject: The ford\r\n\r\nYou roll 9.\r\n"


class Distant(Server):
    """One of our own servers, held to the rules for any other machine."""

    loopback = False


def courier(url, secret=None, oauth=False, distant=False, **options):
    server = Server.parse(url, "smtp")
    server = Distant(**asdict(server)) if distant else server
    return SmtpClient(server, Login(GAME, lambda: secret, oauth), **options)


def recipients(sink):
    return [mail.recipient for mail in sink.received]


def test_mails_arrive_unchanged_over_one_connection(smtp):
    dotted = b"Subject: Dots\r\n\r\n.\r\n..\r\n...and so\r\n.\r\n"
    with courier(smtp.url) as post:
        post.send(GAME, ANN, MAIL)
        post.send(GAME, BEN, dotted)
    got = [(mail.sender, mail.recipient, mail.raw) for mail in smtp.received]
    assert got == [(GAME, ANN, MAIL), (GAME, BEN, dotted)]
    assert smtp.connections == 1


@pytest.mark.parametrize("tls", ["implicit", "starttls"])
@pytest.mark.parametrize("mechanism", ["PLAIN", "LOGIN", "XOAUTH2"])
def test_logs_in_over_tls(start_smtp, tls, mechanism):
    sink = start_smtp(tls=tls, password="méad hall", mechanisms=[mechanism])
    with courier(sink.url, "méad hall", oauth=mechanism == "XOAUTH2", distant=True) as post:
        post.send(GAME, ANN, MAIL)
    assert sink.logins == [(mechanism, GAME)]
    assert sink.received[0].encrypted


def test_the_url_may_name_the_user(start_smtp):
    sink = start_smtp(password="mead")
    with courier(sink.url.replace("//", "//osric@"), "mead"):
        assert sink.logins == [("PLAIN", "osric")]


@pytest.mark.parametrize(("oauth", "cure"), [(False, "app password"), (True, "OAuth2 token")])
def test_a_wrong_secret(start_smtp, oauth, cure):
    sink = start_smtp(password="mead")
    with pytest.raises(Outage, match=cure) as outage, courier(sink.url, "hunter2", oauth):
        pass
    assert "hunter2" not in str(outage.value)


@pytest.mark.parametrize("tls", ["implicit", "starttls"])
def test_an_untrusted_certificate_gets_no_password(start_smtp, monkeypatch, tls):
    sink = start_smtp(tls=tls, password="mead")
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(Outage, match="SSL_CERT_FILE"), courier(sink.url, "mead"):
        pass
    assert not sink.logins


@pytest.mark.parametrize(
    ("options", "secret", "cause"),
    [
        ({"password": "mead"}, "mead", "does not offer STARTTLS"),
        ({"tls": "starttls", "password": "mead"}, None, "no password"),
        ({"tls": "implicit"}, "mead", "no way to log in"),
    ],
)
def test_only_loopback_goes_without_tls_or_a_login(start_smtp, options, secret, cause):
    sink = start_smtp(**options)
    with pytest.raises(Outage, match=cause), courier(sink.url, secret, distant=True):
        pass
    assert not sink.logins


def test_tls_to_a_plain_port(smtp):
    with pytest.raises(Outage, match="not speak TLS"), courier(smtp.url.replace("smtp", "smtps")):
        pass


def test_a_silent_server_times_out(smtp, start_proxy):
    proxy = start_proxy(smtp.port)
    proxy.frozen = True
    with pytest.raises(Outage, match="timed out"), courier(proxy.url("smtp"), timeout=0.1):
        pass


@pytest.mark.parametrize("step", ["RCPT", "DATA"])
@pytest.mark.parametrize(
    ("answer", "permanent"),
    [
        ("450 4.2.0 Greylisted, try again later", False),
        ("452 4.2.2 The recipient is over quota", False),
        ("550 5.1.1 No such user", True),
        ("552 5.2.2 Mailbox quota exceeded", True),
    ],
)
def test_one_refused_mail_holds_up_no_other(smtp, step, answer, permanent):
    smtp.answer(step, answer, times=None, to=ANN)
    with courier(smtp.url) as post:
        with pytest.raises(Rejected, match=answer) as rejected:
            post.send(GAME, ANN, MAIL)
        post.send(GAME, BEN, MAIL)
    assert (rejected.value.permanent, rejected.value.answer) == (permanent, answer)
    assert (recipients(smtp), smtp.connections) == ([BEN], 1)


@pytest.mark.parametrize(
    ("step", "answer"),
    [
        ("MAIL", "550 5.7.1 Not your address"),
        ("MAIL", "451 4.3.0 Later"),
        ("MAIL", DROP),
        ("RCPT", "421 4.3.2 Closing down"),
        ("RCPT", "530 5.7.0 Authentication required"),
        ("RCPT", "553 5.7.1 <game@example.org>: Sender address rejected: not owned by user"),
        ("RCPT", "550 5.7.1 You have exceeded your daily sending limit"),
        ("DATA", "550 5.4.5 Too much for one day"),
        ("DATA", "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException"),
        ("DATA", "554 6.6.0 Error sending message for delivery"),
        ("DATA", "550 5.4.6 Unusual sending activity"),
        ("RCPT", "550 Failure sending mail. Try again later"),
        ("DATA", DROP),
    ],
)
def test_the_servers_or_the_accounts_trouble_is_an_outage_that_heals(smtp, step, answer):
    smtp.answer(step, answer, times=None)
    with courier(smtp.url) as post:
        with pytest.raises(Outage):
            post.send(GAME, ANN, MAIL)
        smtp.heal()
        post.send(GAME, ANN, MAIL)
    assert recipients(smtp) == [ANN]


def test_a_mail_that_may_have_arrived_is_not_sent_again_unasked(smtp):
    smtp.answer("DATA", KEEP_AND_DROP)
    with courier(smtp.url) as post, pytest.raises(InDoubt):
        post.send(GAME, ANN, MAIL)
    assert recipients(smtp) == [ANN]


@pytest.mark.parametrize(
    ("patience", "outcome"), [(30, nullcontext()), (0.1, pytest.raises(InDoubt))]
)
def test_the_answer_to_a_whole_mail_has_its_own_time_out(smtp, start_proxy, patience, outcome):
    proxy = start_proxy(smtp.port)

    def late(data):
        time.sleep(0.7 if smtp.received else 0)
        return data

    proxy.rewrite = late
    with courier(proxy.url("smtp"), timeout=0.5, verdict_timeout=patience) as post, outcome:
        post.send(GAME, ANN, MAIL)
    assert recipients(smtp) == [ANN]


def test_a_limit_per_connection_is_met_by_reconnecting_with_a_fresh_token(start_smtp):
    sink = start_smtp(password="first", per_connection=2)
    with SmtpClient(
        Server.parse(sink.url, "smtp"), Login(GAME, lambda: sink.password, True)
    ) as post:
        sink.password = "second"
        for _ in range(5):
            post.send(GAME, ANN, MAIL)
    assert (len(sink.received), sink.connections) == (5, 3)


def test_a_connection_dropped_while_idle_is_replaced(smtp, start_proxy):
    proxy = start_proxy(smtp.port)
    with courier(proxy.url("smtp")) as post:
        proxy.cut()
        post.send(GAME, ANN, MAIL)
    assert recipients(smtp) == [ANN]


def test_a_server_that_went_down(smtp):
    with courier(smtp.url) as post:
        smtp.stop()
        with pytest.raises(Outage, match="refused the connection"):
            post.send(GAME, ANN, MAIL)
        smtp.start()
        post.send(GAME, ANN, MAIL)
    assert recipients(smtp) == [ANN]


def test_international_addresses(start_smtp):
    sink = start_smtp(smtputf8=True)
    with courier(sink.url) as post:
        post.send(GAME, "ann@straße.example", MAIL)
        post.send(GAME, "åsa@example.com", MAIL)
    assert recipients(sink) == ["ann@xn--strae-oqa.example", "åsa@example.com"]


@pytest.mark.parametrize("address", ["åsa@example.com", f"{ANN}>\r\nRCPT TO:<{BEN}", "ann", ""])
def test_an_address_that_cannot_be_sent_to(smtp, address):
    with courier(smtp.url) as post, pytest.raises(Rejected) as rejected:
        post.send(GAME, address, MAIL)
    assert rejected.value.permanent
    assert not smtp.received
