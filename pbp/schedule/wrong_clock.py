"""Recovering from a clock that ran fast, and left dates in the future on the game's mail."""

from datetime import timedelta

from sqlalchemy import update
from sqlmodel import col, select

from pbp.campaign.campaign import Campaign, Transaction
from pbp.store.inbox import HELD
from pbp.store.tables import Inbound, InboundStatus, Outbound, OutboundStatus

TOLERANCE = timedelta(hours=1)
"""How far in the future a date may be without being corrected."""
LONGEST_WAIT = timedelta(days=2)
"""No mail is ever put off for as long as this."""

_UNPLAYED = col(Inbound.status).in_([InboundStatus.WAITING, *HELD])
_QUEUED = col(Outbound.status) == OutboundStatus.QUEUED


def mend_dates(campaign: Campaign) -> None:
    """Move mail's future dates back to now, or they would hold up mail and use up the cap."""
    with campaign.read() as tx:
        # A time before the game began shows that it is the present clock that is wrong.
        if tx.now < campaign.founded or not _has_future_dates(tx):
            return
    with campaign.write() as tx:
        db = tx.session.connection()
        for table, dates in (
            (Inbound, (Inbound.arrived, Inbound.received, Inbound.not_before)),
            (Outbound, (Outbound.queued, Outbound.sent, Outbound.not_before)),
        ):
            for date in dates:
                db.execute(update(table).where(col(date) > tx.now).values({date: tx.now}))
        tx.events.append("the clock has been set back, so the dates on its mail are corrected")


def _has_future_dates(tx: Transaction) -> bool:
    soon, late = tx.now + TOLERANCE, tx.now + LONGEST_WAIT
    received = (col(Inbound.received) > soon) | (col(Inbound.not_before) > late)
    queued = (col(Outbound.queued) > soon) | (col(Outbound.not_before) > late)
    signs = (
        select(Inbound.id).where(_UNPLAYED, received),
        select(Outbound.id).where(_QUEUED, queued),
        select(Outbound.id).where(col(Outbound.sent) > soon),
    )
    return any(tx.session.exec(sign.limit(1)).first() for sign in signs)
