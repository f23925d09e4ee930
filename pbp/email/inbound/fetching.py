"""Taking new mail from a mailbox into the campaigns that share it. It is downloaded once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from math import inf
from time import monotonic

from pbp.campaign.campaign import Campaign, Transaction
from pbp.campaign.opening import backdate_founding
from pbp.email import credentials
from pbp.email.inbound import restore_gap, sorting, withheld
from pbp.email.outages import last_worked, note_working
from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.reading import Letter, read
from pbp.email.protocol.transport.imap import Batch, Cursor, Fetched, Mailbox, Withheld
from pbp.store.facts import Fact
from pbp.store.inbox import RawDelivery

OLD_JUNK = timedelta(days=3)
"""How far before the last poll a junk folder is first read from. Older posts are stale."""
ASK_AGAIN_SECONDS = 300
"""How often a server asks again for mail that was withheld."""

Arrivals = Iterator[tuple[Campaign, int]]
"""Pairs of a campaign that has just been given mail, and the number of mails."""


def _give_up(campaign: Campaign, fault: Exception) -> None:
    raise fault


class Collector:
    """Reads the game's folder, and the junk folder for members' mail.

    A campaign that cannot store its mail drops out, and is passed to `on_fault`.
    """

    def __init__(self, on_fault: Callable[[Campaign, Exception], None] = _give_up) -> None:
        self._on_fault = on_fault
        self._readers: dict[str, _FolderReader] = {}
        self._campaigns: set[Campaign] = set()

    def collect(self, campaigns: Collection[Campaign], mailbox: Mailbox) -> Arrivals:
        self._campaigns = set(campaigns)
        yield from self._reader(mailbox.folder, is_junk=False).read(self._campaigns, mailbox)
        for folder in mailbox.junk_folders():
            with mailbox.visiting(folder):
                yield from self._reader(folder, is_junk=True).read(self._campaigns, mailbox)

    def check_in(self, campaigns: Collection[Campaign]) -> None:
        """Record that these campaigns have read the mailbox to its end, and save their cursors."""
        for campaign in self._campaigns.intersection(campaigns):
            with self.guarding(campaign), campaign.write(durable=False) as tx:
                for reader in self._readers.values():
                    reader.save_cursor(tx)
                note_working(tx, "imap")

    @contextmanager
    def guarding(self, campaign: Campaign) -> Iterator[None]:
        """Drop the campaign if the body fails, and go on with the others."""
        try:
            yield
        except Exception as fault:
            self._campaigns.discard(campaign)
            for reader in self._readers.values():
                reader.cursors.pop(campaign, None)
            self._on_fault(campaign, fault)

    def _reader(self, folder: str, *, is_junk: bool) -> "_FolderReader":
        return self._readers.setdefault(folder, _FolderReader(self, folder, is_junk))


class _FolderReader:
    """Reads one folder for several campaigns.

    Their cursors are kept in memory, so one campaign's mail causes no write to the others'
    databases.
    """

    def __init__(self, collector: Collector, folder: str, is_junk: bool) -> None:
        self.cursors: dict[Campaign, Cursor | None] = {}
        self._guarding = collector.guarding
        self._folder, self._is_junk = folder, is_junk
        self._since: dict[Campaign, datetime] = {}
        self._withholding: set[Campaign] = set()
        self._asked_again = -inf

    def read(self, campaigns: Collection[Campaign], mailbox: Mailbox) -> Arrivals:
        self.cursors = {c: cursor for c, cursor in self.cursors.items() if c in campaigns}
        self._since = {c: since for c, since in self._since.items() if c in campaigns}
        for campaign in set(campaigns) - self.cursors.keys():
            with self._guarding(campaign), campaign.read() as tx:
                self._begin(tx)
        if monotonic() - self._asked_again > ASK_AGAIN_SECONDS:
            self._asked_again = monotonic()
            for campaign in self._withholding & self.cursors.keys():
                yield from self._ask_again(campaign, mailbox)
        while groups := self._groups():
            for group in groups:
                yield from self._catch_up(group, mailbox)
            # With several groups, go round again: one's fetch can hide the news of mail from
            # another.
            if len(groups) == 1:
                break

    def save_cursor(self, tx: Transaction) -> None:
        if cursor := self.cursors.get(tx.campaign):
            tx.facts[self._cursor_fact(tx.campaign)] = cursor

    def _begin(self, tx: Transaction) -> None:
        campaign = tx.campaign
        cursor, since = tx.facts[self._cursor_fact(campaign)], sorting.earliest(campaign)
        if self._is_junk and not cursor and (polled := last_worked(tx, "imap")):
            since = max(since, min(polled, tx.now) - OLD_JUNK)
        if withheld.outstanding(tx, self._folder):
            self._withholding.add(campaign)
        self.cursors[campaign], self._since[campaign] = cursor, since

    def _groups(self) -> list[list[Campaign]]:
        """Campaigns whose cursors can be compared, and so can be served by one fetch."""
        groups = defaultdict(list)
        for campaign, cursor in self.cursors.items():
            groups[cursor and cursor.uidvalidity].append(campaign)
        return list(groups.values())

    def _catch_up(self, group: list[Campaign], mailbox: Mailbox) -> Arrivals:
        # Fetch from the oldest cursor. A campaign that is ahead skips the mail that it already has.
        cursors = filter(None, map(self.cursors.get, group))
        hindmost = min(cursors, key=lambda cursor: cursor.uid, default=None)
        since = min(self._since[campaign] for campaign in group)
        for batch in mailbox.fetch(hindmost, since, MAX_BYTES, park=True):
            for campaign, mails in self._sorted(batch.mail, group).items():
                yield from self._take(campaign, mails, batch)
            if not (group := [campaign for campaign in group if campaign in self.cursors]):
                return

    def _take(
        self, campaign: Campaign, mails: list[tuple[Fetched, Letter]], batch: Batch
    ) -> Arrivals:
        """Store a campaign's share of a batch, together with the cursor that is past it."""
        stored = 0
        with self._guarding(campaign):
            if mails or batch.withheld:
                with campaign.write() as tx:
                    stored = _store(tx, mails) + len(batch.withheld)
                    for message in batch.withheld:
                        withheld.set_aside(tx, self._folder, message)
                        self._withholding.add(campaign)
                    tx.facts[self._cursor_fact(campaign)] = batch.cursor
            self.cursors[campaign] = batch.cursor
        if stored:
            yield campaign, stored

    def _ask_again(self, campaign: Campaign, mailbox: Mailbox) -> Arrivals:
        outstanding = {}
        with self._guarding(campaign), campaign.read() as tx:
            outstanding = withheld.outstanding(tx, self._folder)
        if not outstanding:
            self._withholding.discard(campaign)
        for number, message in outstanding.items():
            found = mailbox.fetch_again(message, MAX_BYTES)
            if not isinstance(found, Withheld) and campaign in self.cursors:
                mails = self._sorted([found] if found else [], list(self.cursors)).get(campaign, [])
                with self._guarding(campaign), campaign.write() as tx:
                    _store(tx, mails)
                    withheld.close(tx, number)
                if campaign in self.cursors:
                    yield campaign, len(mails)

    def _sorted(
        self, fetched: list[Fetched], campaigns: list[Campaign]
    ) -> dict[Campaign, list[tuple[Fetched, Letter]]]:
        """Sort fetched mails by the campaign that each belongs to."""
        letters = [(mail, read(mail.raw)) for mail in fetched]
        sorter = sorting.Sorter(campaigns, in_junk=self._is_junk)
        shares = {}
        for campaign in filter(self.cursors.__contains__, campaigns):
            with self._guarding(campaign):
                shares[campaign] = [
                    (mail, letter)
                    for mail, letter in letters
                    if sorter.belongs(letter, mail.received, campaign)
                ]
        return shares

    def _cursor_fact(self, campaign: Campaign) -> Fact[Cursor]:
        """Return the fact that holds a cursor.

        Each account and folder has its own, as UIDs differ.
        """
        settings = campaign.settings
        server, login = credentials.server(settings, "imap"), credentials.login(settings)
        account = server.user or login.name
        return Fact("cursor", Cursor).of(account, f"{server.host}:{server.port}", self._folder)


def collect(campaign: Campaign, mailbox: Mailbox) -> int:
    """Store one campaign's new mail, and return how much there was."""
    collector = Collector()
    collected = sum(count for _, count in collector.collect([campaign], mailbox))
    collector.check_in([campaign])
    return collected


def _store(tx: Transaction, mails: list[tuple[Fetched, Letter]]) -> int:
    """Store fetched mails in the inbox, and return how many of them were new."""
    raws = [RawDelivery(m.raw, len(m.raw) if m.whole else m.size, m.received) for m, _ in mails]
    numbers = tx.inbox.add(raws, tx.now)
    for number, (mail, letter) in zip(numbers, mails, strict=True):
        if number:
            restore_gap.hold_if_within(tx, number, letter, mail.received)
        if mail.received < tx.campaign.founded.replace(microsecond=0):
            backdate_founding(tx, mail.received)
    return len(numbers) - numbers.count(None)
