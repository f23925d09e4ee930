"""The time between a backup and its restore, when the original game may have played on."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from pbp.mail.reading import Letter, read
from pbp.service import outages
from pbp.service.sitting import Sitting
from pbp.store.facts import Fact
from pbp.store.tables import Fate, Inbound, Stage

WHY = "it came before the restore, and may have been answered"
_STRETCH = Fact("restore", tuple[datetime, datetime])


@dataclass(frozen=True)
class Holding:
    """What a restore leaves for the QM to decide."""

    backed_up: datetime
    restored: datetime
    received: int
    unsent: int
    mailbox_unread: bool
    """More may turn up."""


def begin_holding(sitting: Sitting, backed_up: datetime) -> Holding:
    """Hold all that is waiting to be played or sent."""
    # Mail is dated in whole seconds.
    start, end = backed_up.replace(microsecond=0), sitting.now.replace(microsecond=0)
    end += timedelta(seconds=1)
    sitting.facts[_STRETCH] = start, end
    outages.forget_working(sitting, "imap")
    for ours in sitting.outtray.at(Stage.QUEUED):
        ours.stage = Stage.HELD
    for mail in sitting.intray.having(Fate.WAITING):
        if mail.attempts:  # reading it may be what went wrong
            mail.fate, mail.why = Fate.RESTORED, WHY
        else:
            _hold(mail, read(sitting.intray.raw([mail.id])[mail.id]))
    return _count(sitting, start.astimezone(sitting.settings.zone), end)


def hold_if_within(
    sitting: Sitting, number: int, letter: Letter, received: datetime | None = None
) -> None:
    """`received` is by the mailbox's clock. A saved file has only its Date to go by."""
    if not (stretch := _stretch(sitting)):
        return
    start, end = stretch
    when = received or _date_of(letter)
    # What the mailbox had before the backup, but was not yet fetched, is in doubt too.
    if when and when < end and (received or when >= start) and (mail := sitting.intray.get(number)):
        _hold(mail, letter)


def holding(sitting: Sitting) -> Holding | None:
    if not (stretch := _stretch(sitting)):
        return None
    held = _count(sitting, *stretch)
    return held if held.received or held.unsent or held.mailbox_unread else None


def is_unsettled(sitting: Sitting) -> bool:
    """Whether someone who seems to owe a post may have sent it in the lost stretch."""
    held = holding(sitting)
    return bool(held and (held.received or held.mailbox_unread))


def _count(sitting: Sitting, start: datetime, end: datetime) -> Holding:
    return Holding(
        backed_up=start,
        restored=end,
        received=sitting.intray.count(Fate.RESTORED),
        unsent=len(sitting.outtray.at(Stage.HELD)),
        mailbox_unread=bool(
            sitting.settings.mail.imap and not outages.last_worked(sitting, "imap")
        ),
    )


def _stretch(sitting: Sitting) -> tuple[datetime, datetime] | None:
    if not (stamps := sitting.facts[_STRETCH]):
        return None
    start, end = (each.astimezone(sitting.settings.zone) for each in stamps)
    return start, end


def _hold(mail: Inbound, letter: Letter) -> None:
    if not letter.automatic:  # which is never played or answered anyway
        mail.fate, mail.why = Fate.RESTORED, WHY
        mail.sender, mail.subject = letter.sender, letter.subject[:200]


def _date_of(letter: Letter) -> datetime | None:
    with suppress(ValueError, IndexError, OverflowError):
        date = parsedate_to_datetime(letter.headers("date")[0])
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
