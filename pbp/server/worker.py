"""One campaign's folder in a server's care: opened, tended, and opened again when it changes."""

import os
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from pbp.app import open_campaign
from pbp.campaign import settings
from pbp.campaign.campaign import DATABASE, Campaign
from pbp.email.backoff import Backoffs
from pbp.email.outbound import daily_cap
from pbp.email.outbound.connection import SmtpConnection
from pbp.refusal import Refusal
from pbp.schedule import deadlines
from pbp.server import tasks
from pbp.server.background import BackgroundTask
from pbp.store.changes import Changes
from pbp.store.database import StorageFault

if TYPE_CHECKING:
    from pbp.server.listener import Listener
    from pbp.server.scheduler import Scheduler

OPENING = "opening the campaign"


class _Stopping(Exception):
    """Ends a task between two mails."""


class CampaignWorker:
    def __init__(self, folder: Path, scheduler: "Scheduler") -> None:
        self.folder = folder
        self.address: str | None = None
        """As last read, even if the campaign could not be opened."""
        self.campaign: Campaign | None = None
        self.listener: Listener | None = None
        self.smtp = SmtpConnection()
        self.backoffs = Backoffs(str(folder))
        self.task = BackgroundTask(self._round)
        self._scheduler = scheduler
        self._lock = FileLock(folder / ".serve.lock", timeout=0, thread_local=False)
        self._changes: Changes | None = None
        self._had_database = False
        self._stamp = _stamp(folder)
        with suppress(Exception):  # opening it will say what is wrong
            self.address = settings.load(folder).address

    def wake(self) -> None:
        self.task.wake()

    def check_for_changes(self) -> None:
        """Wake if the shell has written, a file has been edited or a retry is due."""
        if self.backoffs.lapsed():
            self.wake()
            if self.campaign and self.listener:
                self.listener.nudge()
        elif ((changes := self._changes) and changes.happened()) or self._is_edited():
            self.wake()

    def open(self) -> None:
        chosen = settings.load(self.folder)
        self.address = chosen.address
        self._take_lock()
        self._scheduler.refuse_rivals(self)
        database = self.folder / DATABASE
        if database.exists() and database.stat().st_size:
            self._had_database = True
        elif self._had_database:  # it is being replaced, and an empty game must not begin there
            raise Refusal(f"{database} has gone. Put it back, or use “pbp restore”.")
        campaign = open_campaign(self.folder)
        with closing(campaign.database), campaign.read() as tx:
            self._scheduler.connect(self, campaign)
            self.smtp.sent_today[campaign.id] = daily_cap.count_sent(tx)
        self._had_database, self._changes = True, Changes(database)
        self.campaign, self.backoffs.whose = campaign, campaign.settings.name

    def leave(self) -> None:
        self._close()
        self._lock.release()

    def fail(self, task: str, problem: Exception) -> None:
        self.backoffs.fail(task, problem)
        if isinstance(problem, StorageFault):
            self._close()  # so that the file can be put right, and is then read afresh

    def _round(self) -> None:
        edited = self._is_edited()
        if edited:
            self._stamp = _stamp(self.folder)
            self._close()
            self.backoffs.start_afresh()
        if not self.campaign:
            self._try(OPENING, lambda: self._reopen(edited))
        if campaign := self.campaign:
            work = tasks.of(campaign, self._carry_on, self.smtp)
            work["watching deadlines"] = lambda: self._read_before_deadline(campaign)
            for name, task in work.items():
                if self.campaign is campaign:
                    self._try(name, task)
            campaign.database.close()  # an idle campaign needs no page cache

    def _reopen(self, edited: bool) -> None:
        self.open()
        assert self.campaign and self.listener
        if edited:
            self.campaign.log("its edited files are now in use")
            self.listener.backoffs.start_afresh()
            self.smtp.start_afresh()
        self.listener.nudge()

    def _read_before_deadline(self, campaign: Campaign) -> None:
        if self.listener and deadlines.awaits_mailbox(campaign):
            self.listener.check_in(campaign)

    def _try(self, name: str, task: tasks.Task) -> None:
        if self.backoffs.pause(name):
            return
        try:
            # Sending is mostly waiting, perhaps on a server that hangs, so it takes no desk.
            with nullcontext() if name == tasks.SENDING else self._scheduler.work_slots:
                self._carry_on(0)
                task()
        except _Stopping:
            pass
        except Exception as problem:
            self.fail(name, problem)
        else:
            self.backoffs.succeed(name)

    def _carry_on(self, _: int) -> None:
        if self._scheduler.stopping:
            raise _Stopping

    def _is_edited(self) -> bool:
        return _stamp(self.folder) != self._stamp

    def _take_lock(self) -> None:
        self._lock.release()  # the folder may have been swapped for another
        try:
            self._lock.acquire()
        except Timeout:
            raise Refusal(
                f"Another “pbp serve” is already running {self.folder.resolve()}. Stop it first."
            ) from None

    def _close(self) -> None:
        campaign, changes = self.campaign, self._changes
        self.campaign = self._changes = None
        if campaign:
            campaign.database.close()
        if changes:
            changes.close()


def _stamp(folder: Path) -> list[object]:
    """Changes when the settings or a template is saved, or the folder is swapped for another."""
    paths = [f"{folder}/{settings.FILE}"]
    for parent, _, names in os.walk(f"{folder}/templates"):
        paths += [f"{parent}/{name}" for name in names if not name.startswith(".")]
    stamp: list[object] = []
    for path in paths:
        with suppress(OSError):
            found = os.stat(path)  # noqa: PTH116 (pathlib would double an idle server's work)
            stamp.append((path, found.st_ino, found.st_size, found.st_mtime_ns))
    return stamp
