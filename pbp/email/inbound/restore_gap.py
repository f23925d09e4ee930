"""The time between a backup and its restore, when the original game may have played on."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from pbp.campaign.campaign import Transaction
from pbp.email import outages
from pbp.email.protocol.reading import Letter, read
from pbp.store.facts import Fact
from pbp.store.tables import Inbound, InboundStatus, OutboundStatus

WHY = "it came before the restore, and may have been answered"
_GAP = Fact("restore", tuple[datetime, datetime])


@dataclass(frozen=True)
class Holding:
    """What a restore leaves for the QM to decide."""

    backed_up: datetime
    restored: datetime
    received: int
    unsent: int
    mailbox_unread: bool
    """Whether the mailbox is still unread since the restore, so that more mail may yet be held."""


def begin_holding(tx: Transaction, backed_up: datetime) -> Holding:
    """Hold all that is waiting to be played or sent."""
    # Mail is dated in whole seconds.
    start, end = backed_up.replace(microsecond=0), tx.now.replace(microsecond=0)
    end += timedelta(seconds=1)
    tx.facts[_GAP] = start, end
    outages.forget_working(tx, "imap")
    for ours in tx.outbox.at(OutboundStatus.QUEUED):
        ours.status = OutboundStatus.HELD
    for mail in tx.inbox.having(InboundStatus.WAITING):
        if mail.attempts:  # do not read it again, since that may be what went wrong
            mail.status, mail.why = InboundStatus.RESTORED, WHY
        else:
            _hold(mail, read(tx.inbox.raw([mail.id])[mail.id]))
    return _count(tx, start.astimezone(tx.settings.zone), end)


def hold_if_within(
    tx: Transaction, number: int, letter: Letter, received: datetime | None = None
) -> None:
    """Hold a mail that arrived before the restore. A saved file has only its Date to go by."""
    if not (gap := _gap(tx)):
        return
    start, end = gap
    when = received or _date_of(letter)
    # What the mailbox had before the backup, but was not yet fetched, is in doubt too.
    if when and when < end and (received or when >= start) and (mail := tx.inbox.get(number)):
        _hold(mail, letter)


def holding(tx: Transaction) -> Holding | None:
    if not (gap := _gap(tx)):
        return None
    held = _count(tx, *gap)
    return held if held.received or held.unsent or held.mailbox_unread else None


def is_unsettled(tx: Transaction) -> bool:
    """Whether a restore has left received mail for the QM to decide on, or may still do so."""
    held = holding(tx)
    return bool(held and (held.received or held.mailbox_unread))


def _count(tx: Transaction, start: datetime, end: datetime) -> Holding:
    return Holding(
        backed_up=start,
        restored=end,
        received=tx.inbox.count(InboundStatus.RESTORED),
        unsent=len(tx.outbox.at(OutboundStatus.HELD)),
        mailbox_unread=bool(tx.settings.mail.imap and not outages.last_worked(tx, "imap")),
    )


def _gap(tx: Transaction) -> tuple[datetime, datetime] | None:
    if not (stamps := tx.facts[_GAP]):
        return None
    start, end = (each.astimezone(tx.settings.zone) for each in stamps)
    return start, end


def _hold(mail: Inbound, letter: Letter) -> None:
    # a machine's mail is never played or answered, so need not be held
    if not letter.certainly_automatic:
        mail.status, mail.why = InboundStatus.RESTORED, WHY
        mail.sender, mail.subject = letter.sender, letter.subject[:200]


def _date_of(letter: Letter) -> datetime | None:
    with suppress(ValueError, IndexError, OverflowError):
        date = parsedate_to_datetime(letter.headers("date")[0])
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
