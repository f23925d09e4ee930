"""Bytes from a mailbox, read as a letter: who sent it, whether a person did, and what is new."""

from functools import cached_property

from pbp.email.protocol import machines
from pbp.email.protocol.headers import MESSAGE_ID, Headers, Mailbox, addresses, decoded, mailbox
from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.machines import Bounce
from pbp.email.protocol.text.body import Body, Picture, read_body
from pbp.email.protocol.text.subjects import Thread

__all__ = ["MAX_BYTES", "Body", "Bounce", "Letter", "Picture", "read"]

_DELIVERY_FIELDS = (
    "delivered-to",
    "x-delivered-to",
    "x-original-to",
    "envelope-to",
    "x-envelope-to",
    "x-forwarded-to",
    "x-apparently-to",
    "x-rcpt-to",
    "original-recipient",
)


def read(raw: bytes) -> "Letter":
    """Read any bytes, be they a whole mail, its header block alone, or rubbish."""
    return Letter(raw)


class Letter:
    """One mail. Only `body` can refuse."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self._headers = Headers(raw)

    # These are lazy because routing sees a mail before it is stored, and must not decode any of it.

    @cached_property
    def _author(self) -> Mailbox | None:
        authors = self._headers.every("from")
        return mailbox(authors[0]) if len(authors) == 1 else None

    @property
    def sender(self) -> str | None:
        return self._author.address if self._author else None

    @property
    def sender_name(self) -> str:
        return self._author.name if self._author else ""

    @cached_property
    def subject(self) -> str:
        return decoded(self._headers.first("subject"))

    def headers(self, name: str) -> list[str]:
        """Every value of a field, unfolded, with encoded words left as they are."""
        return self._headers.every(name.lower())

    @cached_property
    def recipients(self) -> frozenset[str]:
        return addresses(self._headers.every("to", "cc"))

    @cached_property
    def delivered_to(self) -> frozenset[str]:
        return addresses(self._headers.every(*_DELIVERY_FIELDS))

    @cached_property
    def message_id(self) -> str | None:
        written = self._headers.first("message-id")
        found = MESSAGE_ID.search(written) or MESSAGE_ID.fullmatch(f"<{written}>")
        return found[0] if found else None

    @cached_property
    def references(self) -> tuple[str, ...]:
        written = " ".join(self._headers.every("references", "in-reply-to"))
        return tuple(dict.fromkeys(MESSAGE_ID.findall(written)))

    @property
    def doubled(self) -> bool:
        """Whether a field that a signature vouches for could be read in two ways."""
        return any(len(self.headers(name)) > 1 for name in ("from", "subject", "content-type"))

    @cached_property
    def automatic(self) -> bool:
        """Whether a machine wrote this: a bounce, an out-of-office, a receipt, our own mail."""
        return machines.is_automatic(self.raw, self._headers, self.subject)

    @property
    def bulk(self) -> bool:
        """Whether this is marked as list or bulk mail, and as nothing worse."""
        return machines.is_bulk(self._headers) and not self.automatic

    def bounce(self) -> Bounce | None:
        """The failed delivery that this mail reports, if it reports one."""
        if not self.automatic:
            return None
        return machines.read_bounce(self.raw, self._headers, self.subject)

    def body(self) -> Body:
        """What the author wrote. Raises Refusal if that is past a limit or unreadable."""
        return self._body

    @cached_property
    def _body(self) -> Body:
        return read_body(self.raw, Thread.of(self.subject, bool(self.references)), self._trimmed)

    def _trimmed(self, text: str) -> str:
        return text
