"""How the mail is doing."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbp.service import lost_stretch
from pbp.service.outages import Trouble, last_worked, trouble
from pbp.service.sitting import Sitting
from pbp.store.inbound import HELD
from pbp.store.tables import Fate, Inbound, Outbound, Stage

SHOWN = 5
ROOM_NEEDED = 50
"""Megabytes: a few mails of the largest size, each stored, journalled and relayed."""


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
    restored: lost_stretch.Holding | None
    room_left: int | None
    """Megabytes, if the disk is nearly full. A full one could not record that itself."""


def health(sitting: Sitting) -> Health:
    intray, outtray = sitting.intray, sitting.outtray
    members_mail = [fate for fate in HELD if fate != Fate.STRANGER]
    room = shutil.disk_usage(sitting.campaign.folder).free // 10**6
    return Health(
        last_poll=last_worked(sitting, "imap"),
        troubles=list(filter(None, [trouble(sitting, "imap"), trouble(sitting, "smtp")])),
        waiting=intray.having(Fate.WAITING, most=SHOWN),
        held=intray.having(*members_mail, most=SHOWN),
        held_count=intray.count(*members_mail),
        strangers=intray.count(Fate.STRANGER),
        queued=outtray.count_queued(),
        sent_today=outtray.count_sent(sitting.now - timedelta(days=1)),
        cap=sitting.settings.mail.daily_cap,
        undelivered=[*outtray.at(Stage.FAILED, Stage.BOUNCED, most=SHOWN), *outtray.delayed(SHOWN)],
        restored=lost_stretch.holding(sitting),
        room_left=room if room < ROOM_NEEDED else None,
    )
