"""Staying inside the provider's cap on recipients in a rolling day."""

from datetime import datetime, timedelta

from pbp.game.audience import QM
from pbp.service.campaign import Campaign
from pbp.service.sitting import Sitting
from pbp.store.facts import Fact
from pbp.store.tables import Outbound

DAY = timedelta(days=1)
NEAR_CAP = 0.8
"""Past this share of the cap, what is left is kept for receipts and digests."""
TELL_AGAIN_AFTER = timedelta(weeks=1)
_TOLD = Fact("cap.told", datetime)


def count_sent(sitting: Sitting) -> int:
    return sitting.outtray.count_sent(sitting.now - DAY)


def next_batch(campaign: Campaign, most: int, sent_by_others: int = 0) -> list[Outbound]:
    """What may go now. Near the cap receipts go first, and relays are left to the digest."""
    cap = campaign.settings.mail.daily_cap
    with campaign.looking() as sitting:
        if cap is None:
            return sitting.outtray.due(sitting.now, most)
        sent = count_sent(sitting) + sent_by_others
        if (plenty := int(cap * NEAR_CAP) - sent) > 0:
            roomy = sitting.outtray.count_queued() <= plenty
            pick = sitting.outtray.due if roomy else sitting.outtray.most_urgent
            return pick(sitting.now, min(most, plenty))

    with campaign.sitting() as sitting:
        sitting.outtray.fold_relays()
        left = max(cap - sent, 0)
        if _warn_once(sitting, cap):
            return sitting.outtray.latest()[:left]
        return sitting.outtray.most_urgent(sitting.now, min(most, left))


def _warn_once(sitting: Sitting, cap: int) -> bool:
    if (told := sitting.facts[_TOLD]) and sitting.now - told < TELL_AGAIN_AFTER:
        return False
    sitting.facts[_TOLD] = sitting.now
    sitting.postman.notify(QM, "notices.near_cap", cap=cap)
    sitting.events.append(f"near the cap of {cap} mails a day, so relays go in the digest")
    return True
