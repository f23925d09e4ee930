"""`pbp serve`. The database says what is due; the scheduler only wakes us to ask it."""

import logging
import sys
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, timedelta
from pathlib import Path
from time import monotonic
from typing import Self

from apscheduler.schedulers.background import BackgroundScheduler

from pbp.campaign.campaign import now
from pbp.refusal import Refusal, in_words
from pbp.server.connections import Connections
from pbp.server.worker import OPENING, CampaignWorker, ServerState

CHECK_SECONDS = 1
TICKS_A_SECOND = 20
"""How often idle listeners look for a nudge, all of them together."""
WAKE_SECONDS = (10, 120)
"""How often an idle campaign is asked what is due: when there are few, and when there are many."""
GRACE_SECONDS = 2
"""How long work may go on after we are told to stop. Cutting it short is as safe as a crash."""
FILES_EACH = 12
"""The files that a busy campaign has open: its database, locks and connections."""


class Scheduler:
    """Runs campaigns on threads of its own, from entry to exit."""

    def __init__(self, folders: Iterable[Path]) -> None:
        never_dropped = {"misfire_grace_time": None, "coalesce": True}
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults=never_dropped)
        # APScheduler warns when check_for_changes overruns its second, which does no harm.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        distinct = {folder.resolve(): folder for folder in folders}
        tick = CHECK_SECONDS * max(len(distinct) / TICKS_A_SECOND, 1)
        self._state = ServerState(Connections(self._scheduler, tick))
        self._workers = [CampaignWorker(folder, self._state) for folder in distinct.values()]

    def __enter__(self) -> Self:
        _allow_open_files(100 + FILES_EACH * len(self._workers))
        self._open_all()
        for listener in self._state.connections.listeners:
            listener.nudge()
        least, most = WAKE_SECONDS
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
        self._state.stopping = True
        self._scheduler.shutdown()
        for listener in self._state.connections.listeners:
            listener.subscribers.clear()
            listener.nudge()
        deadline = monotonic() + GRACE_SECONDS
        for worker in self._workers:
            busy = (worker.task, worker.backup)
            if all(task.idle.wait(max(deadline - monotonic(), 0)) for task in busy):
                worker.release()
        logging.getLogger("pbp").info("Stopped.")

    def _open_all(self) -> None:
        """Open every campaign, and refuse to start only if none of them opens."""
        broken: dict[CampaignWorker, Exception] = {}
        for worker in self._workers:
            try:
                worker.open()
            except Exception as problem:
                broken[worker] = problem
        if len(broken) == len(self._workers):
            for worker in broken:
                worker.release()
            raise Refusal("\n".join(dict.fromkeys(map(in_words, broken.values()))))
        for worker in self._workers:
            if worker.campaign:
                game = worker.campaign.settings
                address = game.address if game.has_mailbox else game.forum.thread
                worker.campaign.log(f"serving {address} from {worker.folder.resolve()}")
            else:
                worker.fail(OPENING, broken[worker])

    def _check_for_changes(self) -> None:
        for worker in self._workers:
            worker.check_for_changes()


def _allow_open_files(count: int) -> None:
    if sys.platform != "win32":
        import resource

        allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < count:
            wanted = count if ceiling == resource.RLIM_INFINITY else min(count, ceiling)
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
