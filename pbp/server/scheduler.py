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

from pbp.campaign.campaign import Campaign, now
from pbp.campaign.settings import CampaignSettings
from pbp.email import credentials
from pbp.email.outbound.connection import SmtpConnection
from pbp.email.protocol.routing import mailbox_of
from pbp.refusal import Refusal, in_words
from pbp.server.listener import Listener
from pbp.server.worker import OPENING, CampaignWorker

CHECK_SECONDS = 1
TICKS_A_SECOND = 20
"""Among all idle mailboxes, however many they are."""
TEND_SECONDS = (10, 120)
"""How often an idle campaign is asked what is due: when there are few, and when there are many."""
GRACE_SECONDS = 2
"""For the mail in hand when we are told to stop. Cutting it short is as safe as a crash."""
WORKING_AT_ONCE = 4
"""Campaigns at work at once. At digest time, 200 would only crowd the memory and the locks."""
FILES_EACH = 12
"""Open at once by a busy campaign: its database, locks and connections."""


class Scheduler:
    """Runs campaigns on threads of its own, from entry to exit."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.stopping = False
        self.work_slots = Semaphore(WORKING_AT_ONCE)
        distinct = {folder.resolve(): folder for folder in folders}
        self._workers = [CampaignWorker(folder, self) for folder in distinct.values()]
        self._listeners: dict[Hashable, Listener] = {}
        self._smtp_connections: dict[Hashable, SmtpConnection] = defaultdict(SmtpConnection)
        self._lock = Lock()
        never_dropped = {"misfire_grace_time": None, "coalesce": True}
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults=never_dropped)
        # It warns when a check_for_changes overruns its second, which the next one makes good.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)

    def __enter__(self) -> Self:
        _allow_open_files(100 + FILES_EACH * len(self._workers))
        self._open_all()
        for listener in list(self._listeners.values()):
            listener.nudge()
        least, most = TEND_SECONDS
        period = timedelta(seconds=min(max(len(self._workers), least), most))
        for place, worker in enumerate(self._workers):
            # Spread out, so that they do not all want memory at the same moment.
            first = now() + period * place / len(self._workers)
            self._scheduler.add_job(
                worker.wake, "interval", seconds=period.seconds, next_run_time=first
            )
        self._scheduler.add_job(self._check_for_changes, "interval", seconds=CHECK_SECONDS)
        self._scheduler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping = True
        self._scheduler.shutdown()
        for listener in list(self._listeners.values()):
            listener.workers.clear()
            listener.nudge()
        deadline = monotonic() + GRACE_SECONDS
        for worker in self._workers:
            if worker.task.idle.wait(max(deadline - monotonic(), 0)):
                worker.leave()
        logging.getLogger("pbp").info("Stopped.")

    def refuse_rivals(self, worker: CampaignWorker) -> None:
        for other in self._workers:
            if other is not worker and other.address == worker.address:
                first, second = sorted([worker.folder, other.folder])
                raise Refusal(
                    f"{first} and {second} both have the address {worker.address}, so a post would "
                    "run in both. Serve only one, or give one an address of its own."
                )

    def connect(self, worker: CampaignWorker, campaign: Campaign) -> None:
        """Put a campaign on the connections of its account."""
        settings = campaign.settings
        mailbox = (_account(settings, "imap"), settings.mail.folder)
        outgoing = _account(settings, "smtp")
        with self._lock:
            if mailbox not in self._listeners:
                tick = CHECK_SECONDS * max(len(self._workers) / TICKS_A_SECOND, 1)
                self._listeners[mailbox] = Listener(mailbox_of(settings.address), tick)
            if worker.listener and worker.listener is not self._listeners[mailbox]:
                worker.listener.workers.discard(worker)
            worker.listener, worker.smtp = (
                self._listeners[mailbox],
                self._smtp_connections[outgoing],
            )
            worker.listener.workers.add(worker)
            self._time_polls(worker.listener, settings.mail.poll_seconds)

    def _time_polls(self, listener: Listener, seconds: int) -> None:
        """A shared mailbox is polled as often as its most eager campaign asks."""
        campaigns = filter(None, (worker.campaign for worker in listener.workers.copy()))
        seconds = min([seconds, *(campaign.settings.mail.poll_seconds for campaign in campaigns)])
        job = str(id(listener))
        if self._scheduler.get_job(job):
            self._scheduler.remove_job(job)
        self._scheduler.add_job(listener.nudge, "interval", seconds=seconds, id=job)

    def _open_all(self) -> None:
        """Refuses only if there is nothing at all to run."""
        broken: dict[CampaignWorker, Exception] = {}
        for worker in self._workers:
            try:
                worker.open()
            except Exception as problem:
                broken[worker] = problem
        if len(broken) == len(self._workers):
            for worker in broken:
                worker.leave()
            raise Refusal("\n".join(dict.fromkeys(map(in_words, broken.values()))))
        for worker in self._workers:
            if worker.campaign:
                worker.campaign.log(f"serving {worker.address} from {worker.folder.resolve()}")
            else:
                worker.fail(OPENING, broken[worker])

    def _check_for_changes(self) -> None:
        for worker in self._workers:
            worker.check_for_changes()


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
