"""Making the provider's cap on recipients in a rolling day last the whole day."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pbp.campaign.campaign import Transaction
from pbp.store.facts import Fact

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
LONGEST_HOLD = timedelta(minutes=55)
"""The longest that a relay waits for others to join it. Polls then send it within the hour."""
RELAYS_AIM = 0.52
RELAYS_LIMIT = 0.6
"""Relays are paced to use `RELAYS_AIM` of the cap, and stop at this. Receipts need the rest."""
TELL_AGAIN_AFTER = timedelta(weeks=1)
_TOLD = Fact("cap.told", datetime)


@dataclass(frozen=True)
class Allowance:
    """What may be sent just now."""

    left: int | None = None
    """How many more mails may be sent, or None if there is no cap."""
    hold: timedelta = timedelta()
    """How long a relay waits for others to join it."""
    is_spent: bool = False
    """Whether relays have used up their share, and must now be left to the digest."""


def count_sent(tx: Transaction) -> int:
    return tx.outbox.count_sent(tx.now - DAY)


def allowance(tx: Transaction, sent_by_others: int = 0) -> Allowance:
    if tx.settings.mail.daily_cap is None:
        return Allowance()
    cap = tx.settings.mail.daily_cap - sent_by_others
    left, members = max(cap - count_sent(tx), 0), tx.table().members()
    relayed = tx.outbox.times_sent("relay", tx.now - DAY)
    readers = sum(member.delivery == "each" for member in members)
    is_spent = left <= len(members) or len(relayed) >= cap * RELAYS_LIMIT
    has_spare = not is_spent and _spare(relayed, tx.now, cap * RELAYS_AIM, readers) > 0
    left -= 0 if is_spent else len(members)  # the last are kept for a warning and the digests
    return Allowance(left, timedelta() if has_spare else LONGEST_HOLD, is_spent)


def _spare(relayed: list[datetime], now: datetime, share: float, readers: int) -> float:
    """How many relays can go early, and still leave each reader a mail an hour for a day.

    This is a token bucket. It fills by a mail an hour for each reader, and holds what is left of
    the share after a day of that. `relayed` is newest first.
    """
    size = max(share - readers * (DAY / HOUR), share / 5)
    hourly = (share - size) / (DAY / HOUR)
    drawn = (count - hourly * ((now - sent) / HOUR) for count, sent in enumerate(relayed, 1))
    return size - max([0, *drawn])


def warn_once(tx: Transaction) -> bool:
    """Tell the QMs that the allowance is spent, unless they have heard so lately."""
    if (told := tx.facts[_TOLD]) and tx.now - told < TELL_AGAIN_AFTER:
        return False
    cap = tx.settings.mail.daily_cap
    tx.facts[_TOLD] = tx.now
    tx.notify_qms("notices.near_cap", cap=cap)
    tx.events.append(f"near the cap of {cap} mails a day, so relays go in the digest")
    return True
