"""`pbp serve`. The database says what is due; the scheduler only wakes us to ask it."""

import logging
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from datetime import UTC, timedelta
from pathlib import Path
from threading import Lock, Semaphore
from time import monotonic
from typing import Literal, Self

from apscheduler.schedulers.background import BackgroundScheduler

from pbp.mail.routing import mailbox_of
from pbp.refusal import Refusal, in_words
from pbp.service import credentials
from pbp.service.campaign import Campaign, now
from pbp.service.outgoing.lines import Line
from pbp.service.server.guests import OPENING, Guest
from pbp.service.server.listening import Listener
from pbp.service.settings import CampaignSettings

GLANCE_SECONDS = 1
TICKS_A_SECOND = 20
"""Among all idle mailboxes, however many they are."""
TEND_SECONDS = (10, 120)
"""How often an idle campaign is asked what is due: when there are few, and when there are many."""
GRACE_SECONDS = 2
"""For the mail in hand when we are told to stop. Cutting it short is as safe as a crash."""
DESKS = 4
"""Campaigns at work at once. At digest time, 200 would only crowd the memory and the locks."""
FILES_EACH = 12
"""Open at once by a busy campaign: its database, locks and connections."""


class Host:
    """Runs campaigns on threads of its own, from entry to exit."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.stopping = False
        self.desks = Semaphore(DESKS)
        distinct = {folder.resolve(): folder for folder in folders}
        self._guests = [Guest(folder, self) for folder in distinct.values()]
        self._listeners: dict[Hashable, Listener] = {}
        self._lines: dict[Hashable, Line] = defaultdict(Line)
        self._lock = Lock()
        never_dropped = {"misfire_grace_time": None, "coalesce": True}
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults=never_dropped)
        # It warns when a glance overruns its second, which the next one makes good.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)

    def __enter__(self) -> Self:
        _allow_open_files(100 + FILES_EACH * len(self._guests))
        self._open_all()
        for listener in list(self._listeners.values()):
            listener.nudge()
        least, most = TEND_SECONDS
        period = timedelta(seconds=min(max(len(self._guests), least), most))
        for place, guest in enumerate(self._guests):
            # Spread out, so that they do not all want memory at the same moment.
            first = now() + period * place / len(self._guests)
            self._scheduler.add_job(
                guest.wake, "interval", seconds=period.seconds, next_run_time=first
            )
        self._scheduler.add_job(self._glance, "interval", seconds=GLANCE_SECONDS)
        self._scheduler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping = True
        self._scheduler.shutdown()
        for listener in list(self._listeners.values()):
            listener.guests.clear()
            listener.nudge()
        deadline = monotonic() + GRACE_SECONDS
        for guest in self._guests:
            if guest.chore.idle.wait(max(deadline - monotonic(), 0)):
                guest.leave()
        logging.getLogger("pbp").info("Stopped.")

    def refuse_rivals(self, guest: Guest) -> None:
        for other in self._guests:
            if other is not guest and other.address == guest.address:
                first, second = sorted([guest.folder, other.folder])
                raise Refusal(
                    f"{first} and {second} both have the address {guest.address}, so a post would "
                    "run in both. Serve only one, or give one an address of its own."
                )

    def connect(self, guest: Guest, campaign: Campaign) -> None:
        """Put a campaign on the connections of its account."""
        settings = campaign.settings
        mailbox = (_account(settings, "imap"), settings.mail.folder)
        outgoing = _account(settings, "smtp")
        with self._lock:
            if mailbox not in self._listeners:
                tick = GLANCE_SECONDS * max(len(self._guests) / TICKS_A_SECOND, 1)
                self._listeners[mailbox] = Listener(mailbox_of(settings.address), tick)
            if guest.listener and guest.listener is not self._listeners[mailbox]:
                guest.listener.guests.discard(guest)
            guest.listener, guest.line = self._listeners[mailbox], self._lines[outgoing]
            guest.listener.guests.add(guest)
            self._time_polls(guest.listener, settings.mail.poll_seconds)

    def _time_polls(self, listener: Listener, seconds: int) -> None:
        """A shared mailbox is polled as often as its most eager campaign asks."""
        campaigns = filter(None, (guest.campaign for guest in listener.guests.copy()))
        seconds = min([seconds, *(campaign.settings.mail.poll_seconds for campaign in campaigns)])
        job = str(id(listener))
        if self._scheduler.get_job(job):
            self._scheduler.remove_job(job)
        self._scheduler.add_job(listener.nudge, "interval", seconds=seconds, id=job)

    def _open_all(self) -> None:
        """Refuses only if there is nothing at all to run."""
        broken: dict[Guest, Exception] = {}
        for guest in self._guests:
            try:
                guest.open()
            except Exception as problem:
                broken[guest] = problem
        if len(broken) == len(self._guests):
            for guest in broken:
                guest.leave()
            raise Refusal("\n".join(dict.fromkeys(map(in_words, broken.values()))))
        for guest in self._guests:
            if guest.campaign:
                guest.campaign.log(f"serving {guest.address} from {guest.folder.resolve()}")
            else:
                guest.fail(OPENING, broken[guest])

    def _glance(self) -> None:
        for guest in self._guests:
            guest.glance()


def _account(settings: CampaignSettings, protocol: Literal["imap", "smtp"]) -> Hashable:
    """Equal for campaigns that log in as one user, in one way."""
    server, login = credentials.server(settings, protocol), credentials.login(settings)
    return server, server.user or login.name, login.oauth, settings.mail.password_command


def _allow_open_files(count: int) -> None:
    if sys.platform != "win32":
        import resource

        allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < count:
            wanted = count if ceiling == resource.RLIM_INFINITY else min(count, ceiling)
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
