"""Taking in mail that was saved as files, for `pbp receive`."""

from collections.abc import Iterable

from pbp.campaign.campaign import Campaign
from pbp.email.inbound import restore_gap
from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.reading import read
from pbp.email.protocol.routing import is_for
from pbp.store.inbox import RawDelivery
from pbp.store.tables import InboundStatus


def receive(
    campaign: Campaign, mails: Iterable[bytes], *, trust: bool = False
) -> list[tuple[int | None, bool]]:
    """Store saved mails as if fetched. Gives each one's number, and whether it is new."""
    stored: list[tuple[int | None, bool]] = []
    with campaign.write() as tx:
        for whole in mails:
            raw = whole[:MAX_BYTES]
            letter = read(raw)
            if not is_for(letter, campaign.settings.address, by_default=True):
                stored.append((None, False))
                continue
            (number,) = tx.inbox.add([RawDelivery(raw, len(whole), tx.now)], tx.now)
            if number:
                restore_gap.hold_if_within(tx, number, letter)
            mail = tx.inbox.find(raw)
            if trust and mail.status in (
                InboundStatus.WAITING,
                InboundStatus.UNPROVEN,
                InboundStatus.STRANGER,
            ):
                mail.vouched, mail.status = True, InboundStatus.WAITING
                mail.attempts, mail.not_before = 0, None
            stored.append((mail.id, mail.status == InboundStatus.WAITING))
    return stored
