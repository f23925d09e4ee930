"""Staying connected to one mailbox, for all the campaigns that share it."""

from math import inf
from threading import Event
from time import monotonic, sleep
from typing import Protocol

from pbp.campaign.campaign import Campaign
from pbp.email.backoff import PAUSES, Backoff, Backoffs
from pbp.email.inbound.fetching import Collector
from pbp.email.outages import note_outage
from pbp.email.protocol.transport.account import Outage
from pbp.email.protocol.transport.imap import Mailbox
from pbp.server import tasks
from pbp.server.background import BackgroundTask

READING, STORING = "reading mail", "storing mail"
STALE_SECONDS = 600
"""How often an idle mailbox's “last read” time is saved. Each poll would keep the disk awake."""
FRESH_SECONDS = 10
"""How often that time is saved while a deadline is waiting for the mailbox to be read."""
LONGEST_IDLE = 3600


class Subscriber(Protocol):
    """Whatever runs a campaign, and wants to be woken when it has mail."""

    campaign: Campaign | None
    backoffs: Backoffs

    def wake(self) -> None: ...

    def fail(self, task: str, problem: Exception) -> None: ...


class Listener:
    """Fetches mail as soon as the server announces it, or within `tick` seconds of a nudge."""

    def __init__(self, name: str, tick: float) -> None:
        self.subscribers: set[Subscriber] = set()
        self.backoffs = Backoffs(name)
        self._tick = tick
        self._nudged = Event()
        self._task = BackgroundTask(self._listen)
        self._collector = Collector(self._cannot_store)
        self._serving: dict[Campaign, Subscriber] = {}
        self._checked_in: dict[Campaign, float] = {}
        self._asking: set[Campaign] = set()
        self._hang_ups: Backoff | None = None

    def nudge(self) -> None:
        """Look at the mailbox now, unless it is failing and must be left in peace."""
        self._nudged.set()
        self._task.wake()

    def check_in(self, campaign: Campaign) -> None:
        """Read the mailbox soon, and write down in this campaign that it has been read."""
        if monotonic() - self._checked_in.get(campaign, -inf) > FRESH_SECONDS:
            self._asking.add(campaign)
            self.nudge()

    def _listen(self) -> None:
        self._nudged.clear()
        while self._ready_campaigns():
            if pause := self.backoffs.pause(READING):
                self._nudged.wait(pause)
                self._nudged.clear()
                continue
            try:
                with tasks.open_mailbox(next(iter(self._serving))) as mailbox:
                    self._stay(mailbox)
            except Exception as problem:
                if isinstance(problem, Outage):
                    for campaign in self._serving:
                        note_outage(campaign, "imap", problem)
                self.backoffs.fail(READING, problem)

    def _stay(self, mailbox: Mailbox) -> None:
        connected = monotonic()
        self._checked_in = {}
        self._collect(mailbox)
        self.backoffs.succeed(READING)
        try:
            while self.subscribers:
                mailbox.wait(LONGEST_IDLE, self._nudged, self._tick)
                self._collect(mailbox)
        except Outage as outage:
            # Providers hang up now and then. It is an outage only if we cannot get back in.
            again = self._hang_ups if monotonic() - connected < PAUSES[-1] else None
            self._hang_ups = Backoff.after(again, outage)
            sleep(self._hang_ups.left)

    def _collect(self, mailbox: Mailbox) -> None:
        self._nudged.clear()
        due, self._asking = self._asking, set()
        for campaign, _ in self._collector.collect(self._ready_campaigns(), mailbox):
            self._serving[campaign].wake()
            due.add(campaign)
        now = monotonic()
        last = {campaign: self._checked_in.get(campaign, -inf) for campaign in self._serving}
        due |= {campaign for campaign, at in last.items() if now - at > STALE_SECONDS}
        self._collector.check_in(due)
        self._checked_in = last | dict.fromkeys(due, now)
        for subscriber in self._serving.values():
            subscriber.backoffs.succeed(STORING)

    def _ready_campaigns(self) -> list[Campaign]:
        """The campaigns that can take mail just now."""
        self._serving = {
            campaign: subscriber
            for subscriber in self.subscribers.copy()
            if (campaign := subscriber.campaign) and not subscriber.backoffs.pause(STORING)
        }
        return list(self._serving)

    def _cannot_store(self, campaign: Campaign, fault: Exception) -> None:
        self._serving.pop(campaign).fail(STORING, fault)
