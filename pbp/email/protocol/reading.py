"""Bytes from a mailbox, read as a letter: who sent it, whether a person did, and what is new."""

from functools import cached_property
from typing import TYPE_CHECKING

from pbp.email.protocol import machines
from pbp.email.protocol.headers import (
    MESSAGE_ID,
    Headers,
    NamedAddress,
    addresses,
    decoded,
    mailbox,
)
from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.machines import Bounce, MachineEvidence
from pbp.email.protocol.text.subjects import SubjectLine
from pbp.refusal import Refusal

if TYPE_CHECKING:
    from pbp.email.protocol.text.body import Body

__all__ = ["MAX_BYTES", "Bounce", "Letter", "MachineEvidence", "read"]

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
    """One received mail. Of its methods, only `body` raises Refusal."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        self._headers = Headers(raw)

    # These are lazy because routing sees a mail before it is stored, and must not decode any of it.

    @cached_property
    def _author(self) -> NamedAddress | None:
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

    @property
    def machine(self) -> MachineEvidence:
        """How sure we are that a machine wrote this. A reaction is a person's."""
        return MachineEvidence.SUGGESTED if self.bulk else self._evidence

    @cached_property
    def _evidence(self) -> MachineEvidence:
        return machines.weigh(self.raw, self._headers, self.subject)

    @cached_property
    def reaction(self) -> bool:
        """Whether this only carries an emoji that its sender put on an earlier mail."""
        try:
            return (
                SubjectLine.of(self.subject, bool(self.references)).follows and self.body().reaction
            )
        except Refusal:
            return False

    @property
    def automatic(self) -> bool:
        """Whether nobody seems to have typed this: a bounce, an out-of-office, a reaction."""
        return self._evidence is not MachineEvidence.NONE or self.reaction

    @property
    def certainly_automatic(self) -> bool:
        """Whether its headers or structure prove that nobody typed this."""
        # Vacation programs mark their replies as bulk. So do lists, but they have other fields too.
        is_vacation = self.bulk and not (self.names_a_list or self.headers("list-unsubscribe"))
        return self._evidence is MachineEvidence.PROVEN or is_vacation or self.reaction

    @property
    def names_a_list(self) -> bool:
        return bool(self._headers.every("list-id", "mailing-list"))

    @property
    def bulk(self) -> bool:
        """Whether this is marked as list or bulk mail, and shows no other sign of a machine."""
        return machines.is_bulk(self._headers) and self._evidence is MachineEvidence.NONE

    def bounce(self) -> Bounce | None:
        """The failed delivery that this mail reports, if it reports one."""
        if self._evidence is MachineEvidence.NONE:
            return None
        return machines.read_bounce(self.raw, self._headers, self.subject)

    def body(self) -> "Body":
        """What the author wrote. Raises Refusal if that is past a limit or unreadable."""
        return self._body

    @cached_property
    def _body(self) -> "Body":
        from pbp.email.protocol.text.body import read_body  # slow to load, for a shell command

        return read_body(
            self.raw, SubjectLine.of(self.subject, bool(self.references)), self._trimmed
        )

    def _trimmed(self, text: str) -> str:
        return text
