"""What three kinds of list do to a mail, and which headers each one signs."""

from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import make_msgid

POLICY = policy.SMTP.clone(max_line_length=998)
USUAL = ("from", "to", "cc", "subject", "date", "reply-to", "list-id")
PASSED = (
    'dkim=pass header.i=@players.test header.s=s1 header.b="Ab/c+d"; '
    "spf=pass (a comment; dkim=none) smtp.mailfrom=someone@players.test; "
    "dmarc=pass (p=NONE sp=QUARANTINE dis=NONE) header.from=players.test"
)


def replace(message, name, value):
    del message[name]
    message[name] = value


def append(message, plain, html):
    for part in message.walk():
        if part.get_content_maintype() == "text":
            kind = part.get_content_subtype()
            part.set_content(part.get_content() + (html if kind == "html" else plain), subtype=kind)


class List:
    def __init__(self, nameserver, rewrites=True):
        self.nameserver, self.rewrites = nameserver, rewrites

    def carry(self, raw, *, signs=None, checked=PASSED, **headers):
        """A subscriber's copy. `signs` names the signed headers, and () means no signature.

        `checked` is what the list's ARC set records of the post, and None means no set.
        """
        message = message_from_bytes(raw, policy=POLICY)
        message["List-Id"] = f"The Fens <{self.address.replace('@', '.')}>"
        replace(message, "Subject", f"[fens] {message['Subject']}")
        message = self.alter(message, message["From"].addresses[0].addr_spec)
        for name, value in headers.items():
            replace(message, name.replace("_", "-"), value)
        if signs == ():
            return message.as_bytes()
        signed = [name for name in signs or self.signs if name in message]
        domain = self.address.partition("@")[2]
        raw = self.nameserver.sign(message.as_bytes(), domain, headers=signed)
        return self.nameserver.seal(raw, domain, checked, signed) if checked else raw


class Mailman(List):
    address = "fens@lists.test"
    signs = (*USUAL, "message-id", "content-type")
    footer = (
        f"{'_' * 47}\nFens mailing list -- fens@lists.test\n"
        "To unsubscribe send an email to fens-leave@lists.test\n"
    )
    replies_to_list = False

    def alter(self, message, author):
        message["X-Mailman-Version"], message["Precedence"] = "3.3.10", "list"
        if self.replies_to_list:
            replace(message, "Reply-To", self.address)
        message = self.wrap(message)
        if self.rewrites:
            field = "Cc" if self.replies_to_list else "Reply-To"
            before = message.get(field, "")
            if author not in before:
                replace(message, field, f"{before}, Someone <{author}>".lstrip(", "))
            replace(message, "From", f"Someone via Fens <{self.address}>")
        if message.get_content_type() == "text/plain":
            append(message, self.footer, "")
        else:
            message.add_attachment(self.footer, disposition="inline")
        return message

    def wrap(self, message):
        return message


class MailmanToList(Mailman):
    replies_to_list = True


class MailmanWrapping(Mailman):
    def wrap(self, message):
        wrapper = EmailMessage(POLICY)
        kept = ("Date", "Subject", "To", "Cc", "Reply-To", "References", "List-Id", "Precedence")
        for name in (*kept, "X-Mailman-Version"):
            if name in message:
                wrapper[name] = message[name]
        wrapper["Message-ID"] = make_msgid(domain="lists.test")
        wrapper.set_content(message, disposition="inline")
        return wrapper


class GoogleGroups(List):
    address = "fens@googlegroups.test"
    signs = (*USUAL, "message-id", "mailing-list", "x-original-sender")
    footer = (
        "\n-- \nYou received this message because you are subscribed to the Google Groups "
        '"Fens" group.\nTo unsubscribe from this group and stop receiving emails from it, send an '
        "email to fens+unsubscribe@googlegroups.test.\n"
        "To view this discussion visit https://groups.google.test/d/msgid/fens/1%40players.test.\n"
    )

    def alter(self, message, author):
        message["Precedence"], message["X-Original-Sender"] = "list", author
        message["Mailing-list"] = f"list {self.address}; contact fens+owners@googlegroups.test"
        if self.rewrites:
            message["X-Original-From"] = f"Someone <{author}>"
            replace(message, "From", f"\"'Someone' via Fens\" <{self.address}>")
        replace(message, "Reply-To", self.address)
        append(message, self.footer, "<p></p>" + self.footer[1:].replace("\n", "<br />\n"))
        return message


class GroupsIo(List):
    address = "fens@groups.test"
    signs = (*USUAL, "message-id", "mailing-list", "content-type")
    fence = "-=" * 11 + "-"
    footer = (
        f"\n\n{fence}\nGroups.io Links: You receive all messages sent to this group.\n"
        "View/Reply Online (#7): https://groups.test/g/fens/message/7\n"
        f"Unsubscribe: https://groups.test/g/fens/unsub [game@pbp.test]\n{fence}\n\n"
    )
    html_fence = '<div width="1" style="color:white;clear:both">_._,_._,_</div>'
    html_footer = (
        f"{html_fence}<hr>Groups.io Links:<p>You receive all messages sent to this group.<p>"
        '<a href="https://groups.test/g/fens/message/7">View/Reply Online (#7)</a> | '
        f'<a href="https://groups.test/g/fens/unsub">Unsubscribe</a> [game@pbp.test]{html_fence}'
    )

    def alter(self, message, author):
        message["Precedence"] = "Bulk"
        message["Mailing-List"] = f"list {self.address}; contact fens+owner@groups.test"
        if self.rewrites:
            folded = author.replace("@", "=")
            replace(message, "From", f'"Someone via groups.io" <{folded}@groups.test>')
        replace(message, "Reply-To", f"{self.address},{author}")
        append(message, self.footer, self.html_footer)
        return message


KINDS = (Mailman, MailmanToList, MailmanWrapping, GoogleGroups, GroupsIo)
