"""The floor: fetch each mail and send it straight back, doing nothing else."""

import os
import sys
from datetime import UTC, datetime

from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.transport.account import Login, Server
from pbp.email.protocol.transport.imap import Mailbox
from pbp.email.protocol.transport.smtp import SmtpClient


def main(address):
    login = Login(address, lambda: os.environ["PBP_PASSWORD"])
    with (
        Mailbox(Server.parse(os.environ["PBP_IMAP"], "imap"), login) as mailbox,
        SmtpClient(Server.parse(os.environ["PBP_SMTP"], "smtp"), login) as courier,
    ):
        for batch in mailbox.fetch(None, datetime(2000, 1, 1, tzinfo=UTC), MAX_BYTES):
            for mail in batch.mail:
                courier.send(address, "p0@players.test", mail.raw)


if __name__ == "__main__":
    main(*sys.argv[1:])
