import imaplib
import smtplib
from datetime import UTC, datetime
from threading import Event, Timer

import pytest

from pbp.demo.servers import MailServers
from pbp.email.protocol.transport.account import Login, Outage, Server
from pbp.email.protocol.transport.imap import Mailbox
from pbp.email.protocol.transport.smtp import SmtpClient

MAIL = b"From: ann@example.com\r\nSubject: The ford\r\n\r\nI leap.\r\n"


def mailbox_of(servers, address, password=None):
    login = Login(address, lambda: password or servers.password)
    return Mailbox(Server.parse(servers.imap_url, "imap"), login)


def courier_of(servers, password=None):
    return SmtpClient(Server.parse(servers.smtp_url, "smtp"), Login("ann", lambda: password))


def test_mail_reaches_its_recipient_alone_and_wakes_them(mail_servers):
    since = datetime.now(UTC)
    with mailbox_of(mail_servers, "game@example.org") as game, courier_of(mail_servers) as post:
        [empty] = game.fetch(None, since, 1000)
        sending = Timer(0.1, post.send, ["ann@example.com", "Game@Example.org", MAIL])
        sending.start()
        assert game.wait(60, Event())
        sending.join()
        post.send("ann@example.com", "game@example.org", MAIL + b"Far.\r\n")
        [batch] = game.fetch(empty.cursor, since, len(MAIL))
        assert [each.raw for each in batch.mail] == [MAIL, MAIL.removesuffix(b"I leap.\r\n")]
        assert list(game.fetch(batch.cursor, since, 1000)) == []
    with mailbox_of(mail_servers, "ben@example.com") as ben:
        assert [batch.mail for batch in ben.fetch(None, since, 1000)] == [[]]


def test_an_ordinary_client_can_log_in_send_read_and_file(mail_servers):
    with smtplib.SMTP(mail_servers.host, mail_servers.smtp_port, "localhost") as smtp:
        smtp.login("ann@example.com", mail_servers.password)
        smtp.sendmail("ann@example.com", ["ann@example.com", "ben@example.com"], MAIL)
    with imaplib.IMAP4(mail_servers.host, mail_servers.imap_port) as imap:
        imap.authenticate("PLAIN", lambda _: f"\0Ben@example.com\0{mail_servers.password}")
        imap.create("Sent")
        assert imap.append("Sent", None, None, MAIL)[0] == "OK"
        imap.select()
        assert b'"The ford"' in imap.fetch("1", "(ENVELOPE BODYSTRUCTURE)")[1][0]


def test_a_wrong_password(mail_servers):
    for client in mailbox_of(mail_servers, "ann", "wrong"), courier_of(mail_servers, "wrong"):
        with pytest.raises(Outage, match="refused the login"), client:
            pass


def test_stops_quietly_with_clients_still_connected(capfd, caplog):
    with MailServers() as servers:
        smtp = smtplib.SMTP(servers.host, servers.smtp_port, "localhost", timeout=10)
        imap = imaplib.IMAP4(servers.host, servers.imap_port, timeout=10)
        imap.login("ann", servers.password)
        imap.select()
        imap.send(b"a IDLE\r\n")
        assert imap.readline().startswith(b"+")
    assert smtp.sock.recv(100) == b""
    assert imap.readline().startswith(b"* BYE")
    smtp.close()
    imap.shutdown()
    assert (capfd.readouterr().err, caplog.records) == ("", [])
