"""How the mail is doing."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbp.campaign.campaign import Transaction
from pbp.email.inbound import restore_gap
from pbp.email.outages import Trouble, last_worked, trouble
from pbp.forum.bookmark import Bookmark, bookmark
from pbp.store.inbox import HELD
from pbp.store.tables import Inbound, InboundStatus, Outbound, OutboundStatus

SHOWN = 5
ROOM_NEEDED = 50
"""The free megabytes below which the QM is warned: enough for a few of the largest mails."""


@dataclass
class Health:
    last_poll: datetime | None
    troubles: list[Trouble]
    waiting: list[Inbound]
    """Received, but put off or not yet played."""
    held: list[Inbound]
    held_count: int
    strangers: int
    queued: int
    sent_today: int
    cap: int | None
    undelivered: list[Outbound]
    restored: restore_gap.Holding | None
    room_left: int | None
    """The free megabytes, if the disk is nearly full. Otherwise None."""
    has_mailbox: bool
    forum: Bookmark | None
    """How far the thread has been read, if the game follows one."""


def health(tx: Transaction) -> Health:
    inbox, outbox = tx.inbox, tx.outbox
    members_mail = [status for status in HELD if status != InboundStatus.STRANGER]
    room = shutil.disk_usage(tx.campaign.folder).free // 10**6
    return Health(
        last_poll=last_worked(tx, "imap"),
        troubles=list(filter(None, [trouble(tx, "imap"), trouble(tx, "smtp")])),
        waiting=inbox.having(InboundStatus.WAITING, most=SHOWN),
        held=inbox.having(*members_mail, most=SHOWN),
        held_count=inbox.count(*members_mail),
        strangers=inbox.count(InboundStatus.STRANGER),
        queued=outbox.count_queued(),
        sent_today=outbox.count_sent(tx.now - timedelta(days=1)),
        cap=tx.settings.mail.daily_cap,
        undelivered=[
            *outbox.at(OutboundStatus.FAILED, OutboundStatus.BOUNCED, most=SHOWN),
            *outbox.delayed(SHOWN),
        ],
        restored=restore_gap.holding(tx),
        room_left=room if room < ROOM_NEEDED else None,
        has_mailbox=tx.settings.has_mailbox,
        forum=bookmark(tx) if tx.settings.forum.thread else None,
    )
