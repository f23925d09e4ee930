"""Whether a player who seems late may in fact have posted, in mail that is not yet played."""

from datetime import UTC, datetime, timedelta
from functools import cached_property, partial

from pbp.campaign.campaign import Transaction
from pbp.email import outages
from pbp.email.inbound import restore_gap
from pbp.email.inbound.authors import PROBABLE_AUTHOR, registered
from pbp.store.tables import Inbound, InboundStatus

FRESH = timedelta(minutes=2)
"""How long a reading of the mailbox counts as current. Deadlines are checked just after each."""
HELD_LOOKED_AT = 200


class Unread:
    def __init__(self, tx: Transaction, *, as_if_just_read: bool = False) -> None:
        self._tx, self._as_if_just_read = tx, as_if_just_read

    def mailbox_read(self, since: datetime) -> bool:
        """Whether all that is in the mailbox has been fetched, lately and since that moment."""
        tx = self._tx
        if self._as_if_just_read or not tx.settings.mail.imap:
            return True
        read = outages.last_worked(tx, "imap")
        if not read or outages.trouble(tx, "imap") or restore_gap.is_unsettled(tx):
            return False
        # within one zone, Python compares wall-clock times and ignores DST
        read = read.astimezone(UTC)
        return read >= since and abs(tx.now - read) <= FRESH

    def has_nothing_from(self, member: str, since: datetime) -> bool:
        """Whether it is certain that no post from this member is still on its way."""
        return self.mailbox_read(since) and not (self.waiting(member) or self.held(member, since))

    def waiting(self, member: str) -> bool:
        """Whether mail that may be from this member is about to be played."""
        return any(self._may_be_from(member, mail) for mail in self._waiting)

    def held(self, member: str, since: datetime) -> Inbound | None:
        """Return a held mail that may be from this member, if one has come since then."""
        recent = (mail for mail in self._held if mail.received >= since)
        return next((mail for mail in recent if self._may_be_from(member, mail)), None)

    @cached_property
    def _waiting(self) -> list[Inbound]:
        return self._tx.inbox.having(InboundStatus.WAITING)

    @cached_property
    def _held(self) -> list[Inbound]:
        statuses = (
            InboundStatus.UNPROVEN,
            InboundStatus.UNADDRESSED,
            InboundStatus.PARKED,
            InboundStatus.WITHHELD,
            InboundStatus.RESTORED,
        )
        having = partial(self._tx.inbox.having, most=HELD_LOOKED_AT)
        # Strangers' mail is queried apart, so that a flood of spam cannot push out a member's mail.
        return [*having(*statuses), *(mail for mail in having(InboundStatus.STRANGER) if mail.why)]

    def _may_be_from(self, member: str, mail: Inbound) -> bool:
        if mail.status == InboundStatus.STRANGER:
            return self._tx.facts[PROBABLE_AUTHOR.of(mail.id)] == member
        address = registered(self._tx.address_book.addresses, mail.sender)
        # Its sender is not known until it has been read.
        return not mail.sender or bool(address and address.member == member)
