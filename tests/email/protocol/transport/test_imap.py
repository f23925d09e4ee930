import logging
import re
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta, timezone
from threading import Event, Timer

import pytest

from pbp.email.protocol.transport import idling, imap
from pbp.email.protocol.transport.account import Login, Outage, Server
from pbp.email.protocol.transport.imap import Cursor, Mailbox
from tests.support.dovecot import Dovecot

START = datetime(2026, 3, 1, 0, 30, tzinfo=UTC)
LONG = 60  # seconds: a wait that only news, a stop or a fault should end


def mail(number, padding=0):
    return b"From: p%d@example.com\r\nSubject: %d\r\n\r\n%b\r\n" % (number, number, b"x" * padding)


def read(mailbox, cursor=None, since=START, max_bytes=100_000):
    batches = list(mailbox.fetch(cursor, since, max_bytes))
    raws = [fetched.raw for batch in batches for fetched in batch.mail]
    return raws, batches[-1].cursor if batches else cursor


def soon(action, *args):
    Timer(0.1, action, args).start()


@pytest.fixture
def user(dovecot):
    return dovecot.new_user()


@pytest.fixture
def mailbox_at(dovecot, user):
    def mailbox_at(url=dovecot.url, secret=dovecot.password, oauth=False, **options):
        return Mailbox(Server.parse(url, "imap"), Login(user, lambda: secret, oauth), **options)

    return mailbox_at


@pytest.fixture
def mailbox(mailbox_at):
    with mailbox_at() as mailbox:
        yield mailbox


@pytest.fixture
def proxy(dovecot, start_proxy):
    """A proxy that hides STARTTLS, so that it can read and rewrite what Dovecot says."""
    proxy = start_proxy(dovecot.port)
    proxy.swaps = {}

    def rewrite(data):
        for pattern, replacement in {b" STARTTLS": b"", **proxy.swaps}.items():
            data = re.sub(pattern, replacement, data)
        return data

    proxy.rewrite = rewrite
    return proxy


@pytest.fixture
def proxied(proxy, mailbox_at):
    return mailbox_at(proxy.url("imap"))


class TestFetching:
    def test_each_mail_comes_once_and_is_left_unread(self, dovecot, user, mailbox):
        dovecot.append(user, mail(1), mail(2))
        raws, cursor = read(mailbox)
        assert raws == [mail(1), mail(2)]
        assert list(mailbox.fetch(cursor, START, 1000)) == []
        dovecot.append(user, mail(3))
        assert read(mailbox, cursor)[0] == [mail(3)]
        with dovecot.session(user) as owner:
            owner.select()
            assert owner.search(None, "UNSEEN")[1] == [b"1 2 3"]

    @pytest.mark.parametrize("hours", [-11, 0, 13])
    def test_nothing_from_before_the_start(self, dovecot, user, mailbox, hours):
        local = START.astimezone(timezone(timedelta(hours=hours)))
        dovecot.append(user, mail(1), received=local - timedelta(seconds=1))
        dovecot.append(user, mail(2), received=local)
        [batch] = mailbox.fetch(None, local + timedelta(microseconds=500), 1000)
        assert batch.mail == [imap.Fetched(mail(2), START, len(mail(2)), whole=True)]

    def test_old_mail_moves_the_cursor_and_is_not_downloaded(self, dovecot, user, proxy, proxied):
        with proxied:
            _, cursor = read(proxied)
            dovecot.append(user, mail(1, 50_000), received=START - timedelta(days=9))
            moved = imap.Batch([], Cursor(cursor.uidvalidity, 1))
            assert list(proxied.fetch(cursor, START, 100_000)) == [moved]
        assert proxy.downloaded < 5000

    def test_years_of_old_mail_cost_no_traffic(self, dovecot, user, proxy, proxied):
        dovecot.fill(user, map(mail, range(1000)), received=START - timedelta(days=400))
        with proxied:
            raws, cursor = read(proxied)
            before = proxy.round_trips
            assert (raws, cursor.uid) == ([], 1000)
            assert read(proxied, cursor) == ([], cursor)
            assert proxy.round_trips - before == 2
        assert proxy.downloaded < 3000

    def test_round_trips_grow_by_the_batch(self, dovecot, user, proxy, proxied):
        dovecot.fill(user, map(mail, range(450)))
        with proxied:
            before = proxy.round_trips
            assert [len(batch.mail) for batch in proxied.fetch(None, START, 999)] == [200, 200, 50]
            assert proxy.round_trips - before == 2 + 2 * 3

    def test_batches_are_bounded_in_bytes_and_resume(self, dovecot, user, mailbox, monkeypatch):
        monkeypatch.setattr(imap, "BATCH_BYTES", 1000)
        sent = [mail(number, size) for number, size in enumerate([400, 400, 400, 2000, 400])]
        dovecot.append(user, *sent)
        batches = list(mailbox.fetch(None, START, 5000))
        assert [len(batch.mail) for batch in batches] == [2, 1, 1, 1]
        assert read(mailbox, batches[0].cursor)[0] == sent[2:]

    def test_an_oversized_mail_comes_as_headers(self, dovecot, user, proxy, proxied):
        dovecot.append(user, mail(1, 200_000), mail(2))
        with proxied:
            [batch] = proxied.fetch(None, START, len(mail(2)))
        assert [(each.raw, each.size, each.whole) for each in batch.mail] == [
            (mail(1)[:-2], len(mail(1, 200_000)), False),
            (mail(2), len(mail(2)), True),
        ]
        assert proxy.downloaded < 5000

    def test_a_recreated_folder_is_rescanned(self, dovecot, user, mailbox_at):
        dovecot.append(user, mail(1), mail(2))
        with mailbox_at() as mailbox:
            _, old = read(mailbox)
        dovecot.recreate(user)
        with mailbox_at() as mailbox:
            raws, new = read(mailbox, old)
        assert sorted(raws) == [mail(1), mail(2)]
        assert new.uidvalidity != old.uidvalidity

    def test_a_cursor_past_the_end_rescans(self, dovecot, user, mailbox):
        _, cursor = read(mailbox)
        dovecot.append(user, mail(1))
        assert read(mailbox, Cursor(cursor.uidvalidity, 500))[0] == [mail(1)]

    def test_a_server_that_gives_no_uidnext(self, dovecot, user, proxy, proxied):
        proxy.swaps[rb"\[UIDNEXT \d+\]"] = b""
        dovecot.append(user, mail(1), received=START - timedelta(days=9))
        with proxied:
            assert read(proxied)[1].uid == 1

    def test_mail_deleted_meanwhile_is_passed_over(self, dovecot, user, mailbox, monkeypatch):
        monkeypatch.setattr(imap, "BATCH_BYTES", 1)
        dovecot.append(user, mail(1), mail(2), mail(3))
        batches = mailbox.fetch(None, START, 1000)
        next(batches)
        with dovecot.session(user) as owner:
            owner.select()
            owner.store("2", "+FLAGS", r"(\Deleted)")
            owner.expunge()
        assert [each.raw for batch in batches for each in batch.mail] == [mail(3)]

    def test_mail_that_the_server_withholds_is_not_passed_over(self, dovecot, user, proxy, proxied):
        dovecot.append(user, mail(1))
        proxy.swaps[rb"(?s)BODY\[\] \{\d+\}.*?\)"] = b"BODY[] NIL)"
        with proxied, pytest.raises(Outage, match="will not hand over"):
            read(proxied)

    def test_a_message_that_the_server_refuses_can_be_parked(self, dovecot, user, proxy, proxied):
        dovecot.append(user, mail(1), mail(2), mail(3))
        # Leave the second message out of each answer that would have it, and end with NO.
        answer = rb"(?s)\* 2 FETCH \(UID 2 BODY.*?\)\r\n(.*?)(\w+) OK [^\r]*"
        proxy.swaps[answer] = rb"\1\2 NO [UNAVAILABLE] Server error"
        with proxied:
            [batch] = proxied.fetch(None, START, 100_000, park=True)
            [parked] = batch.withheld
            assert [each.raw for each in batch.mail] == [mail(1), mail(3)]
            assert (parked.uid, batch.cursor.uid) == (2, 3)
            assert proxied.fetch_again(parked, 100_000) == parked
            proxy.swaps.clear()
            assert proxied.fetch_again(parked, 100_000).raw == mail(2)
            assert proxied.fetch_again(replace(parked, uid=9), 100_000) is None

    def test_the_junk_folder_is_read_with_a_cursor_of_its_own(self, dovecot, user, mailbox):
        dovecot.append(user, mail(1))
        dovecot.append(user, mail(2), mail(3), folder="Unwanted")
        _, cursor = read(mailbox)
        assert "Unwanted" in mailbox.junk_folders()
        with mailbox.visiting("Unwanted"):
            raws, junk_cursor = read(mailbox)
        assert raws == [mail(2), mail(3)]
        assert not mailbox.wait(0, Event())
        dovecot.append(user, mail(4))
        with mailbox.visiting("Unwanted"):
            assert read(mailbox, junk_cursor)[0] == []
        assert mailbox.wait(0, Event())
        assert read(mailbox, cursor)[0] == [mail(4)]

    def test_a_cut_at_any_point_is_an_outage(self, dovecot, user, proxy, proxied):
        sent = [mail(1, 300), mail(2, 300)]
        dovecot.append(user, *sent)
        with proxied:
            assert read(proxied)[0] == sent
            length = proxy.downloaded
        for count in range(0, length - 100, 97):
            proxy.cut_after(count)
            with pytest.raises(Outage, match=r"connection .* failed"), proxied:
                read(proxied)

    @pytest.mark.parametrize("folder", ["Unwanted", "Bulk Mail"])
    def test_spam_senders(self, dovecot, user, mailbox, folder):
        assert mailbox.spam_senders(START) == []
        dovecot.append(user, mail(1))
        dovecot.append(user, mail(2), folder=folder, received=START - timedelta(hours=1))
        odd = [b"From: =?utf-8?q?=C3=86lf?=\r\n <Ann@Example.com>\r\n\r\n", b"To: x\r\n\r\n"]
        dovecot.append(user, mail(3), mail(3), *odd, folder=folder)
        assert mailbox.spam_senders(START) == ["p3@example.com", "ann@example.com"]
        assert read(mailbox)[0] == [mail(1)]


class TestConnecting:
    @pytest.mark.parametrize("oauth", [False, True])
    def test_starttls_and_tokens(self, dovecot, user, mailbox_at, oauth, caplog):
        dovecot.append(user, mail(1))
        caplog.set_level(logging.DEBUG, "imapclient.imaplib")
        with mailbox_at(dovecot.starttls_url, oauth=oauth) as mailbox:
            assert read(mailbox)[0] == [mail(1)]
        assert not caplog.records

    def test_a_password_in_any_script_and_a_user_in_the_url(self, dovecot, authority):
        with Dovecot(authority, password="méad") as other:
            other.append("osric", mail(1))
            server = Server.parse(other.url.replace("//", "//osric@"), "imap")
            with Mailbox(server, Login("game", lambda: "méad")) as mailbox:
                assert read(mailbox)[0] == [mail(1)]
                other.stop()
            with pytest.raises(Outage, match="refused the connection"), mailbox:
                pass

    @pytest.mark.parametrize(
        ("options", "cause"),
        [
            ({"secret": "hunter2"}, "app password"),
            ({"secret": "hunter2\r\nx LOGOUT"}, "app password"),
            ({"secret": "hunter2", "oauth": True}, "OAuth2 token"),
            ({"secret": None}, "PBP_PASSWORD"),
            ({"folder": "Saga"}, "cannot open the folder Saga"),
        ],
    )
    def test_an_outage_names_its_cause(self, mailbox_at, options, cause):
        with pytest.raises(Outage, match=cause) as outage, mailbox_at(**options):
            pass
        assert "hunter2" not in str(outage.value)

    def test_a_server_that_repeats_the_password(self, proxy, mailbox_at):
        proxy.swaps[b"Authentication failed"] = b"Not hunter2"
        with pytest.raises(Outage, match=r"Not \*\*\*"), mailbox_at(proxy.url("imap"), "hunter2"):
            pass

    @pytest.mark.parametrize("url", ["url", "starttls_url"])
    def test_an_untrusted_certificate(self, dovecot, mailbox_at, monkeypatch, url):
        monkeypatch.delenv("SSL_CERT_FILE")
        with pytest.raises(Outage, match="not trusted"), mailbox_at(getattr(dovecot, url)):
            pass

    def test_only_loopback_goes_without_tls(self, proxy):
        class Distant(Server):
            loopback = False

        server = Distant(**asdict(Server.parse(proxy.url("imap"), "imap")))
        with pytest.raises(Outage, match="STARTTLS"), Mailbox(server, Login("ann", pytest.fail)):
            pass

    def test_a_silent_server_times_out(self, proxy, mailbox_at):
        proxy.frozen = True
        with pytest.raises(Outage, match="timed out"), mailbox_at(proxy.url("imap"), timeout=0.1):
            pass


class TestWaiting:
    def test_new_mail_ends_the_wait(self, dovecot, user, mailbox):
        _, cursor = read(mailbox)
        assert not mailbox.wait(0.05, Event())
        soon(dovecot.append, user, mail(1))
        assert mailbox.wait(LONG, Event())
        assert read(mailbox, cursor)[0] == [mail(1)]
        assert not mailbox.wait(0.05, Event())

    def test_mail_from_just_before_the_wait(self, dovecot, user, mailbox):
        read(mailbox)
        dovecot.append(user, mail(1))
        assert mailbox.wait(0, Event())

    def test_mail_announced_during_a_fetch(self, dovecot, user, mailbox, monkeypatch):
        monkeypatch.setattr(imap, "BATCH_BYTES", 1)
        dovecot.append(user, mail(1), mail(2))
        for _ in mailbox.fetch(None, START, 1000):
            dovecot.append(user, mail(3))
        assert mailbox.wait(0, Event())

    @pytest.mark.parametrize("trickle", [False, True])
    @pytest.mark.parametrize("words", [b"* 7 EXISTS\r\n+ go\r\n", b"+ go\r\n* 7 EXISTS\r\n"])
    def test_news_beside_the_go_ahead_or_in_pieces(self, proxy, proxied, words, trickle):
        with proxied:
            proxy.swaps[rb"\+ idling\r\n"] = words
            proxy.trickle = trickle
            assert proxied.wait(LONG, Event())
            assert read(proxied)[0] == []

    def test_chatter_is_not_news(self, proxy, proxied):
        with proxied:
            proxy.swaps[rb"\+ idling\r\n"] = b"+ go\r\n* OK Still here\r\n* 0 EXISTS\r\n"
            before = proxy.round_trips
            assert not proxied.wait(0.3, Event())
            assert proxy.round_trips - before <= 4

    @pytest.mark.parametrize("frozen", [False, True])
    def test_a_stop_ends_the_wait(self, proxy, proxied, frozen):
        stop = Event()
        with proxied:
            proxy.frozen = frozen
            soon(stop.set)
            assert not proxied.wait(3600, stop)

    def test_a_closed_connection_is_an_outage(self, proxy, proxied):
        with proxied:
            soon(proxy.cut)
            with pytest.raises(Outage, match="hung up"):
                proxied.wait(LONG, Event())
            with pytest.raises(Outage, match="closed"):
                read(proxied)

    def test_renewing_idle_finds_a_dead_connection(self, proxy, mailbox_at, monkeypatch):
        monkeypatch.setattr(idling, "RENEW_SECONDS", 0.05)
        with mailbox_at(proxy.url("imap"), timeout=1) as mailbox:
            soon(setattr, proxy, "frozen", True)
            with pytest.raises(Outage, match="timed out"):
                mailbox.wait(LONG, Event())

    def test_a_server_without_idle(self, dovecot, user, proxy, proxied, monkeypatch):
        monkeypatch.setattr(idling, "POLL_SECONDS", 0.05)
        proxy.swaps |= {b" IDLE": b"", rb"\+ idling": b"* BYE No such command"}
        with proxied:
            soon(dovecot.append, user, mail(1))
            assert proxied.wait(LONG, Event())
