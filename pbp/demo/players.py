"""The demo's players. Each reads an inbox by IMAP, and only ever presses Reply."""

import smtplib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import make_msgid

from pbp.demo.servers import MailServers
from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.transport.account import Login, Server
from pbp.email.protocol.transport.imap import Cursor, Mailbox

DOMAIN = "ashdown.test"


@dataclass
class Player:
    name: str
    servers: MailServers
    inbox: list[EmailMessage] = field(default_factory=list)
    _cursor: Cursor | None = None

    @property
    def address(self) -> str:
        return f"{self.name.lower()}@{DOMAIN}"

    def fetch(self) -> list[EmailMessage]:
        """The mail that has come since they last looked."""
        known = len(self.inbox)
        login = Login(self.address, lambda: self.servers.password)
        with Mailbox(Server.parse(self.servers.imap_url, "imap"), login) as mailbox:
            for batch in mailbox.fetch(self._cursor, datetime(2000, 1, 1, tzinfo=UTC), MAX_BYTES):
                self._cursor = batch.cursor
                self.inbox += [message_from_bytes(m.raw, policy=policy.default) for m in batch.mail]
        return self.inbox[known:]

    def check_mail(self) -> EmailMessage:
        """Fetch what is new, and return the latest."""
        self.fetch()
        return self.inbox[-1]

    def reply(self, text: str) -> None:
        """Answer the latest mail, quoting it as a mail client would."""
        latest = self.check_mail()
        quoted = "".join(f"> {line}\n" for line in body(latest, "plain").splitlines())
        reply = EmailMessage(policy.SMTP.clone(max_line_length=200))
        reply["From"], reply["To"] = self.address, latest["From"].addresses[0].addr_spec
        reply["Subject"] = f"Re: {latest['Subject'].removeprefix('Re: ')}"
        reply["Message-ID"] = make_msgid(domain=DOMAIN)
        reply["References"] = f"{latest['References']} {latest['Message-ID']}"
        reply.set_content(f"{text}\n\nOn {latest['Date']}, <{reply['To']}> wrote:\n{quoted}")
        with smtplib.SMTP(self.servers.host, self.servers.smtp_port, "localhost", 10) as smtp:
            smtp.send_message(reply)


def body(mail: EmailMessage, subtype: str) -> str:
    part = mail.get_body([subtype])
    assert isinstance(part, EmailMessage)
    return str(part.get_content())
