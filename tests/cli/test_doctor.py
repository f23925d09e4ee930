import logging
import re
import socket
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from pbp.admin import doctor as checks
from pbp.server import tasks
from pbp.store.tables import InboundStatus
from tests.support import game as games


@pytest.fixture(autouse=True)
def _today(monkeypatch, nameserver):
    monkeypatch.setattr(games, "MONDAY_NOON", datetime.now(UTC) - timedelta(seconds=5))
    monkeypatch.setenv("PBP_NAMESERVER", nameserver.address)


@pytest.fixture
def doctor(pbp):
    """Runs it, checks that just these checks fail, and returns what it printed."""

    def run(game, *failing, wait=10):
        said = pbp("-C", game.folder, "doctor", "--wait", wait, status=int(bool(failing))).output
        assert tuple(re.findall(r"(?m)^FAIL +(.+?)  ", said)) == failing, said
        return said

    return run


@pytest.fixture
def well(new_game, mail_servers, monkeypatch):
    monkeypatch.setenv("PBP_PASSWORD", mail_servers.password)
    return new_game(mail={"imap": mail_servers.imap_url, "smtp": mail_servers.smtp_url})


@pytest.fixture
def hosted(new_game, dovecot, start_smtp, monkeypatch):
    """A game behind TLS, whose SMTP server delivers into `deliver_to` on Dovecot."""

    def make(deliver_to="INBOX", received=None, alter=bytes, **mail):
        address = dovecot.new_user()

        class Delivering(list):
            def append(self, sent):
                super().append(sent)
                if deliver_to and sent.recipient == address:
                    dovecot.append(address, alter(sent.raw), folder=deliver_to, received=received)

        smtp = start_smtp(tls="starttls", password=dovecot.password)
        smtp.received = Delivering()
        game = new_game(address=address, mail={"imap": dovecot.url, "smtp": smtp.url, **mail})
        game.smtp = smtp
        return game

    monkeypatch.setenv("PBP_PASSWORD", dovecot.password)
    return make


def test_the_test_mail_is_never_played_answered_or_held(doctor, well, nameserver):
    assert "All is well" in doctor(well)
    assert nameserver.queries == ["pbp-doctor._domainkey.players.test"]
    tasks.poll(well.campaign)
    with well.campaign.read() as tx:
        assert tx.inbox.count(*InboundStatus) == 0
    assert well.sent() == []


def test_a_token_from_a_command_logs_in_to_both_servers(doctor, hosted, dovecot, monkeypatch):
    monkeypatch.delenv("PBP_PASSWORD")
    game = hosted(oauth=True, password_command="cat $TOKENS/token | tr -d x")
    monkeypatch.setenv("TOKENS", str(game.folder.parent))
    (token := game.folder.parent / "token").write_text("expired\n")
    assert "fresh OAuth2 token" in doctor(game, "IMAP", "SMTP")

    token.write_text(f"x{dovecot.password}\r\nexpires: soon\n")
    assert "over TLS" in doctor(game)
    address = game.campaign.settings.address
    dovecot.append(address, game.letter("Ann", "[[1d6]]", replying_to=game.welcomes["ann"]))
    tasks.poll(game.campaign)
    assert "ann@players.test" in [mail.recipient for mail in game.smtp.received]
    assert set(game.smtp.logins) == {("XOAUTH2", address)}
    assert f"user=<{address}>, method=XOAUTH2" in (dovecot.root / "log").read_text()


def test_an_untrusted_certificate(doctor, hosted, monkeypatch):
    game = hosted()
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "SSL_CERT_FILE" in doctor(game, "IMAP", "SMTP")


@pytest.mark.parametrize(
    ("fields", "failing", "says"),
    [(b"From", [], "but Reply-To leads"), (b"From|Reply-To", ["Round trip"], "replies would not")],
)
def test_a_provider_that_rewrites_from(doctor, hosted, fields, failing, says):
    game = hosted(alter=lambda raw: re.sub(rb"(?m)^(%s): .*\r" % fields, rb"\1: me@x.test\r", raw))
    assert says in doctor(game, *failing)


@pytest.mark.parametrize(
    ("delivery", "says"),
    [
        ({"deliver_to": None}, "did not reach INBOX"),
        ({"deliver_to": "Unwanted"}, "went to the spam folder"),
        ({"received": datetime.now(UTC) - timedelta(hours=2)}, "Set the clock"),
    ],
)
def test_a_round_trip_that_goes_wrong(doctor, hosted, delivery, says):
    assert says in doctor(hosted(**delivery), "Round trip", wait=0.1)


def test_a_nameserver_that_does_not_answer(doctor, well, nameserver, monkeypatch):
    monkeypatch.setattr(checks, "DNS_SECONDS", 0.1)
    nameserver.silent = True
    assert "set PBP_NAMESERVER" in doctor(well, "DKIM keys")


def test_a_server_whose_name_is_not_found(doctor, well, monkeypatch):
    def unknown(*_):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert "Check its name" in doctor(well, "Server names")


def test_a_game_with_no_servers_and_no_password(doctor, game):
    said = doctor(game, "Server names", "Password")
    assert "Set imap under [mail]" in said
    assert "set PBP_PASSWORD" in said


def test_a_database_that_others_can_read(doctor, well, pbp):
    (database := well.folder / "campaign.sqlite").chmod(0o644)
    said = doctor(well, "Privacy")
    assert str(database) in said
    assert "pbp doctor --make-private" in said
    assert "All is well" in pbp("-C", well.folder, "doctor", "--make-private").output
    assert database.stat().st_mode & 0o777 == 0o600


def test_a_damaged_database_does_not_stop_the_other_checks(doctor, well):
    well.campaign.database.close()
    with (well.folder / "campaign.sqlite").open("r+b") as file:
        file.seek(8192)
        file.write(b"\xff" * 8192)
    said = doctor(well, "Database")
    assert "pbp restore" in said
    assert "came back" in said


def test_bad_settings_are_named(pbp, game):
    (game.folder / "campaign.toml").write_text("name = Mice")
    assert "line 1" in pbp("-C", game.folder, "doctor", status=1).output


@pytest.mark.parametrize("source", ["right", "wrong", "failing command"])
def test_no_password_is_in_a_file_a_log_or_an_error(
    pbp, hosted, dovecot, source, monkeypatch, caplog, tmp_path
):
    secret = dovecot.password if source == "right" else "hunter2-wrong"
    monkeypatch.setenv("PBP_PASSWORD", "" if source == "failing command" else secret)
    monkeypatch.setenv("SECRET", secret)
    game = hosted(password_command="echo $SECRET; echo $SECRET >&2; false")
    game.post("Ann", "Something to send.")
    caplog.set_level(logging.DEBUG, logger="pbp")
    said = [
        pbp("-C", game.folder, *command, status=int(needs_login and source != "right")).output
        for needs_login, *command in [
            (True, "doctor"),
            (True, "poll"),
            (False, "status"),
            (False, "backup", tmp_path / "backup.zip"),
        ]
    ]
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        kept = [backup.read(name) for name in backup.namelist()]
    kept += [path.read_bytes() for path in game.folder.rglob("*") if path.is_file()]
    assert secret not in "".join(said) + caplog.text
    assert not any(secret.encode() in content for content in kept)


def test_an_override_that_failed_is_named_until_it_is_edited(doctor, well):
    path = well.folder / "templates/notes/talk.txt"
    path.write_text("{% macro ooc(speaker) %}{{ speaker }}{% endmacro %}")
    well.reopen()
    well.post("Ann", "[[ooc: tea]]")
    assert "“ooc” in notes/talk.txt (parameter 'speaker'" in doctor(well, "Templates")
    path.write_text("{% macro ooc(who) %}{{ who }}{% endmacro %}")
    assert "All is well" in doctor(well)
