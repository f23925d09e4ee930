"""Whether a player who seems late may in fact have posted, in mail that is not yet played."""

from datetime import UTC, datetime, timedelta
from functools import cached_property

from pbp.campaign.campaign import Transaction
from pbp.email import outages
from pbp.email.inbound import restore_gap
from pbp.store.tables import Inbound, InboundStatus

FRESH = timedelta(minutes=2)
"""The clock is consulted straight after each reading of the mailbox, so this is ample."""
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
        read = read.astimezone(UTC)  # within one zone, Python would compare by the clock
        return read >= since and tx.now - read <= FRESH

    def has_nothing_from(self, member: str, since: datetime) -> bool:
        """Whether it is certain that no post of theirs is on its way."""
        return self.mailbox_read(since) and not (self.waiting(member) or self.held(member, since))

    def waiting(self, member: str) -> bool:
        """Whether mail that may be theirs is about to be played."""
        return any(self._may_be_from(member, mail) for mail in self._waiting)

    def held(self, member: str, since: datetime) -> Inbound | None:
        """Mail that may be theirs, and stays where it is until someone decides."""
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
            InboundStatus.RESTORED,
        )
        return self._tx.inbox.having(*statuses, most=HELD_LOOKED_AT)

    def _may_be_from(self, member: str, mail: Inbound) -> bool:
        # Its sender is not known until it has been read.
        return not mail.sender or mail.sender in self._tx.address_book.of(member)
