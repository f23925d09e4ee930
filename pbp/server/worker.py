"""Running one campaign under `pbp serve`, and opening it again when its files are edited."""

import logging
import os
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Semaphore

from filelock import FileLock, Timeout

from pbp.admin import backups
from pbp.app import open_campaign
from pbp.campaign import rules_file, settings
from pbp.campaign.campaign import DATABASE, Campaign
from pbp.campaign.opening import IDENTITY
from pbp.email.backoff import Backoffs
from pbp.email.outbound import daily_cap
from pbp.email.outbound.connection import SmtpConnection
from pbp.refusal import Refusal
from pbp.schedule import deadlines
from pbp.server import tasks
from pbp.server.background import BackgroundTask
from pbp.server.connections import Connections
from pbp.server.listener import Listener
from pbp.store.changes import Changes
from pbp.store.database import StorageFault

OPENING = "opening the campaign"
WORKING_AT_ONCE = 4
"""The most campaigns that work at once. More would only compete for memory and locks."""


@dataclass
class ServerState:
    """What all the workers of one server share."""

    connections: Connections
    work_slots: Semaphore = field(default_factory=lambda: Semaphore(WORKING_AT_ONCE))
    addresses: dict[Path, str] = field(default_factory=dict)
    """Each folder's address as last read, even if its campaign could not be opened."""
    stopping: bool = False


class _Stopping(Exception):
    """Raised between two mails to end a task when the server is stopping."""


class CampaignWorker:
    def __init__(self, folder: Path, server: ServerState) -> None:
        self.folder = folder
        self.campaign: Campaign | None = None
        self.listener: Listener | None = None
        self.smtp = SmtpConnection()
        self.backoffs = Backoffs(str(folder))
        self.task = BackgroundTask(self._round)
        self._follower = BackgroundTask(lambda: self._try(tasks.FOLLOWING, self._follow))
        """The forum and the backup have threads of their own, so that they hold up no mail."""
        self.backup = BackgroundTask(lambda: self._try(tasks.BACKING_UP, self._back_up))
        self._server = server
        self._last_good: Campaign | None = None
        self._reported = ""
        """The problem with the edited files that the QMs were last told of."""
        self._lock = FileLock(folder / ".serve.lock", timeout=0, thread_local=False)
        self._changes: Changes | None = None
        self._had_database = False
        self._stamp = _stamp(folder)
        with suppress(Exception):  # opening it will say what is wrong
            server.addresses[folder] = settings.load(folder).address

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
        """Open the campaign as its files now stand."""
        self._claim(settings.load(self.folder).address)
        self._use(open_campaign(self.folder))

    def release(self) -> None:
        """Close the campaign, and let another server have it."""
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
            work = tasks.of(campaign, self._stop_if_asked, self.smtp)
            del work[tasks.BACKING_UP]
            work["starting the backup"] = lambda: self._start_backup(campaign)
            work["watching deadlines"] = lambda: self._read_before_deadline(campaign)
            for name, task in work.items():
                if self.campaign is campaign:
                    self._try(name, task)
            campaign.database.close()  # an idle campaign needs no page cache
            if campaign.settings.forum.thread:
                self._follower.wake()

    def _start_backup(self, campaign: Campaign) -> None:
        if backups.is_due(campaign):
            self.backup.wake()

    def _back_up(self) -> None:
        if campaign := self.campaign:
            with closing(campaign.database):
                backups.keep_nightly(campaign, self._stop_if_asked)

    def _follow(self) -> None:
        if campaign := self.campaign:
            try:
                tasks.follow_forum(campaign, self._stop_if_asked)
            except StorageFault:
                raise
            except Refusal as refusal:  # the bookmark says when to try again
                campaign.log(str(refusal), logging.WARNING)

    def _reopen(self, edited: bool) -> None:
        try:
            self.open()
        except Refusal as refusal:
            if isinstance(refusal, StorageFault) or not self._fall_back(refusal):
                raise
        else:
            self._reported = ""
            if edited and self.campaign and self.listener:
                self.campaign.log("its edited files are now in use")
                self.listener.backoffs.start_afresh()
                self.smtp.start_afresh()
        if self.listener:
            self.listener.nudge()

    def _fall_back(self, problem: Refusal) -> bool:
        """Run on with the last good settings, and tell the QMs. Returns False if there are none."""
        if not (campaign := self._last_good):
            return False
        self._claim(campaign.settings.address)
        with closing(campaign.database), campaign.write() as tx:
            if not (identity := tx.facts[IDENTITY]) or identity.id != campaign.id:
                return False  # the folder now holds another game
            if str(problem) != self._reported:
                tx.notify_qms("notices.bad_edit", problem=str(problem))
                tx.events.append(f"its edited files are not in use. {problem}")
        self._reported = str(problem)
        self._use(campaign)
        return True

    def _claim(self, address: str) -> None:
        """Refuse unless this worker alone has the folder and the address, and there is a game."""
        self._server.addresses[self.folder] = address
        self._take_lock()
        for folder, theirs in self._server.addresses.copy().items():
            if folder != self.folder and theirs == address != settings.NO_MAIL["address"]:
                first, second = sorted([self.folder, folder])
                raise Refusal(
                    f"{first} and {second} both have the address {address}, so a post would "
                    "run in both. Serve only one, or give one an address of its own."
                )
        database = self.folder / DATABASE
        if database.exists() and database.stat().st_size:
            self._had_database = True
        elif self._had_database:  # it is being replaced, and an empty game must not begin there
            raise Refusal(f"{database} has gone. Put it back, or use “pbp restore”.")

    def _use(self, campaign: Campaign) -> None:
        connections = self._server.connections
        with closing(campaign.database), campaign.read() as tx:
            if campaign.settings.has_mailbox:
                self.smtp = connections.smtp(campaign.settings)
                self.listener = connections.subscribe(self, campaign.settings)
                self.smtp.sent_today[campaign.id] = daily_cap.count_sent(tx)
        self._had_database, self._changes = True, Changes(self.folder / DATABASE)
        self.backoffs.whose = campaign.settings.name
        self.campaign = self._last_good = campaign

    def _read_before_deadline(self, campaign: Campaign) -> None:
        if self.listener and deadlines.awaits_mailbox(campaign):
            self.listener.check_in(campaign)

    def _try(self, name: str, task: tasks.Task) -> None:
        if self.backoffs.pause(name):
            return
        try:
            # These are mostly waiting, perhaps on a server that hangs, so they take no slot.
            is_waiting = name in (tasks.SENDING, tasks.FOLLOWING)
            with nullcontext() if is_waiting else self._server.work_slots:
                self._stop_if_asked(0)
                task()
        except _Stopping:
            pass
        except Exception as problem:
            self.fail(name, problem)
        else:
            self.backoffs.succeed(name)

    def _stop_if_asked(self, _: int) -> None:
        if self._server.stopping:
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
    """A value that changes when settings, rules or a template are saved, or the folder swapped."""
    paths = [f"{folder}/{name}" for name in (settings.FILE, rules_file.FILE)]
    for parent, _, names in os.walk(f"{folder}/templates"):
        paths += [f"{parent}/{name}" for name in names if not name.startswith(".")]
    stamp: list[object] = []
    for path in paths:
        with suppress(OSError):
            found = os.stat(path)  # noqa: PTH116 (pathlib would double an idle server's work)
            stamp.append((path, found.st_ino, found.st_size, found.st_mtime_ns))
    return stamp
