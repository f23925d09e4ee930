"""Staying connected to one mailbox, for all the campaigns that share it."""

from math import inf
from threading import Event
from time import monotonic, sleep
from typing import TYPE_CHECKING

from pbp.mail.transport.account import Outage
from pbp.mail.transport.imap import Mailbox
from pbp.service import duties
from pbp.service.backoff import PAUSES, Setback, Setbacks
from pbp.service.campaign import Campaign
from pbp.service.incoming.collecting import Collector
from pbp.service.outages import note_outage
from pbp.service.server.chores import Chore

if TYPE_CHECKING:
    from pbp.service.server.guests import Guest

READING, STORING = "reading mail", "storing mail"
STALE_SECONDS = 600
"""How old “last read” may grow. Writing it at each poll would keep an idle disk awake."""
FRESH_SECONDS = 10
"""The same, while a deadline waits on it."""
LONGEST_IDLE = 3600


class Listener:
    """While idle it hears the server at once, and a nudge within `tick` seconds."""

    def __init__(self, name: str, tick: float) -> None:
        self.guests: set[Guest] = set()
        self.setbacks = Setbacks(name)
        self._tick = tick
        self._nudged = Event()
        self._chore = Chore(self._listen)
        self._collector = Collector(self._cannot_store)
        self._serving: dict[Campaign, Guest] = {}
        self._checked_in: dict[Campaign, float] = {}
        self._asking: set[Campaign] = set()
        self._hang_ups: Setback | None = None

    def nudge(self) -> None:
        """Look at the mailbox now, unless it is failing and must be left in peace."""
        self._nudged.set()
        self._chore.wake()

    def check_in(self, campaign: Campaign) -> None:
        """Read the mailbox soon, and write down in this campaign that it has been read."""
        if monotonic() - self._checked_in.get(campaign, -inf) > FRESH_SECONDS:
            self._asking.add(campaign)
            self.nudge()

    def _listen(self) -> None:
        self._nudged.clear()
        while self._muster():
            if pause := self.setbacks.pause(READING):
                self._nudged.wait(pause)
                self._nudged.clear()
                continue
            try:
                with duties.open_mailbox(next(iter(self._serving))) as mailbox:
                    self._stay(mailbox)
            except Exception as problem:
                if isinstance(problem, Outage):
                    for campaign in self._serving:
                        note_outage(campaign, "imap", problem)
                self.setbacks.fail(READING, problem)

    def _stay(self, mailbox: Mailbox) -> None:
        connected = monotonic()
        self._checked_in = {}
        self._collect(mailbox)
        self.setbacks.succeed(READING)
        try:
            while self.guests:
                mailbox.wait(LONGEST_IDLE, self._nudged, self._tick)
                self._collect(mailbox)
        except Outage as outage:
            # Providers hang up now and then. It is an outage only if we cannot get back in.
            again = self._hang_ups if monotonic() - connected < PAUSES[-1] else None
            self._hang_ups = Setback.after(again, outage)
            sleep(self._hang_ups.left)

    def _collect(self, mailbox: Mailbox) -> None:
        self._nudged.clear()
        due, self._asking = self._asking, set()
        for campaign, _ in self._collector.collect(self._muster(), mailbox):
            self._serving[campaign].wake()
            due.add(campaign)
        now = monotonic()
        last = {campaign: self._checked_in.get(campaign, -inf) for campaign in self._serving}
        due |= {campaign for campaign, at in last.items() if now - at > STALE_SECONDS}
        self._collector.check_in(due)
        self._checked_in = last | dict.fromkeys(due, now)
        for guest in self._serving.values():
            guest.setbacks.succeed(STORING)

    def _muster(self) -> list[Campaign]:
        """The campaigns that can take mail just now."""
        self._serving = {
            campaign: guest
            for guest in self.guests.copy()
            if (campaign := guest.campaign) and not guest.setbacks.pause(STORING)
        }
        return list(self._serving)

    def _cannot_store(self, campaign: Campaign, fault: Exception) -> None:
        self._serving.pop(campaign).fail(STORING, fault)
