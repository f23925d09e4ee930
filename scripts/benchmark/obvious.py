"""The baseline: the script that anyone would write first, on the same packages.

It sends each reader the post, or with no readers it answers the author. It is given DKIM keys
from a cache, which flatters it.
"""

import email
import email.policy
import os
import re
import smtplib
import ssl
import sys
from email.message import EmailMessage
from functools import cache
from urllib.parse import urlsplit

import d20
import dkim
import dns.resolver
from imapclient import IMAPClient
from jinja2 import Template
from sqlmodel import Field, Session, SQLModel, create_engine

TEXT = Template("{{ text }}\n{% for roll in rolls %}{{ roll }}\n{% endfor %}")
HTML = Template("<p>{{ text }}</p>{% for r in rolls %}<b>{{ r }}</b>{% endfor %}", autoescape=True)


class Post(SQLModel, table=True):
    id: int | None = Field(default=None, primary_key=True)
    sender: str
    text: str
    rolls: str


@cache
def dkim_key(name, timeout=5):
    resolver = dns.resolver.Resolver(configure=False)
    host, _, port = os.environ["PBP_NAMESERVER"].partition(":")
    resolver.port, resolver.nameservers = int(port), [host]
    return b"".join(resolver.resolve(name.decode(), "TXT")[0].strings)


def main(address, database, *readers):
    imap, smtp = urlsplit(os.environ["PBP_IMAP"]), urlsplit(os.environ["PBP_SMTP"])
    engine = create_engine(f"sqlite:///{database}")
    SQLModel.metadata.create_all(engine)
    with IMAPClient(imap.hostname, imap.port, ssl_context=ssl.create_default_context()) as mailbox:
        mailbox.login(address, os.environ["PBP_PASSWORD"])
        mailbox.select_folder("INBOX", readonly=True)
        for uid in mailbox.search("ALL"):
            raw = mailbox.fetch([uid], ["BODY.PEEK[]"])[uid][b"BODY[]"]
            assert dkim.verify(raw, dnsfunc=dkim_key)
            message = email.message_from_bytes(raw, policy=email.policy.default)
            text = message.get_body(["plain"]).get_content()
            text = "\n".join(line for line in text.splitlines() if not line.startswith(">"))
            rolls = [str(d20.roll("2d6+1")) for _ in re.findall(r"\[\[(.*?)\]\]", text, re.S)]
            with Session(engine) as session:
                session.add(Post(sender=str(message["From"]), text=text, rolls="\n".join(rolls)))
                session.commit()
            with smtplib.SMTP(smtp.hostname, smtp.port, local_hostname="localhost") as courier:
                for reader in [f"{name}@players.test" for name in readers] or [message["From"]]:
                    courier.send_message(answer(message, address, reader, text, rolls))


def answer(message, sender, reader, text, rolls):
    reply = EmailMessage()
    reply["From"], reply["To"] = sender, reader
    reply["Subject"], reply["In-Reply-To"] = message["Subject"], message["Message-ID"]
    reply.set_content(TEXT.render(text=text, rolls=rolls))
    reply.add_alternative(HTML.render(text=text, rolls=rolls), subtype="html")
    for part in message.iter_attachments():
        reply.add_attachment(part.get_content(), "image", "jpeg", filename=part.get_filename())
    return reply


if __name__ == "__main__":
    main(*sys.argv[1:])
