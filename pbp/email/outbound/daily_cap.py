"""Staying inside the provider's cap on recipients in a rolling day."""

from datetime import datetime, timedelta

from pbp.campaign.campaign import Campaign, Transaction
from pbp.store.facts import Fact
from pbp.store.tables import Outbound

DAY = timedelta(days=1)
NEAR_CAP = 0.8
"""Past this share of the cap, what is left is kept for receipts and digests."""
TELL_AGAIN_AFTER = timedelta(weeks=1)
_TOLD = Fact("cap.told", datetime)


def count_sent(tx: Transaction) -> int:
    return tx.outbox.count_sent(tx.now - DAY)


def next_batch(campaign: Campaign, most: int, sent_by_others: int = 0) -> list[Outbound]:
    """What may go now. Near the cap receipts go first, and relays are left to the digest."""
    cap = campaign.settings.mail.daily_cap
    with campaign.read() as tx:
        if cap is None:
            return tx.outbox.due(tx.now, most)
        sent = count_sent(tx) + sent_by_others
        if (plenty := int(cap * NEAR_CAP) - sent) > 0:
            roomy = tx.outbox.count_queued() <= plenty
            pick = tx.outbox.due if roomy else tx.outbox.most_urgent
            return pick(tx.now, min(most, plenty))

    with campaign.write() as tx:
        tx.outbox.fold_relays()
        left = max(cap - sent, 0)
        if _warn_once(tx, cap):
            return tx.outbox.latest(len(tx.table().qms()))[:left]
        return tx.outbox.most_urgent(tx.now, min(most, left))


def _warn_once(tx: Transaction, cap: int) -> bool:
    if (told := tx.facts[_TOLD]) and tx.now - told < TELL_AGAIN_AFTER:
        return False
    tx.facts[_TOLD] = tx.now
    tx.notify_qms("notices.near_cap", cap=cap)
    tx.events.append(f"near the cap of {cap} mails a day, so relays go in the digest")
    return True
