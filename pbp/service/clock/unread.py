"""Whether a player who seems late may in fact have posted, in mail that is not yet played."""

from datetime import UTC, datetime, timedelta
from functools import cached_property

from pbp.service import lost_stretch, outages
from pbp.service.sitting import Sitting
from pbp.store.tables import Fate, Inbound

FRESH = timedelta(minutes=2)
"""The clock is consulted straight after each reading of the mailbox, so this is ample."""
HELD_LOOKED_AT = 200


class Unread:
    def __init__(self, sitting: Sitting, *, as_if_just_read: bool = False) -> None:
        self._sitting, self._as_if_just_read = sitting, as_if_just_read

    def mailbox_read(self, since: datetime) -> bool:
        """Whether all that is in the mailbox has been fetched, lately and since that moment."""
        sitting = self._sitting
        if self._as_if_just_read or not sitting.settings.mail.imap:
            return True
        read = outages.last_worked(sitting, "imap")
        if not read or outages.trouble(sitting, "imap") or lost_stretch.is_unsettled(sitting):
            return False
        read = read.astimezone(UTC)  # within one zone, Python would compare by the clock
        return read >= since and sitting.now - read <= FRESH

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
        return self._sitting.intray.having(Fate.WAITING)

    @cached_property
    def _held(self) -> list[Inbound]:
        fates = (Fate.UNPROVEN, Fate.PARKED, Fate.RESTORED)
        return self._sitting.intray.having(*fates, most=HELD_LOOKED_AT)

    def _may_be_from(self, member: str, mail: Inbound) -> bool:
        # Its sender is not known until it has been read.
        return not mail.sender or mail.sender in self._sitting.book.of(member)
