"""Taking new mail from a mailbox into the campaigns that share it. It is downloaded once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from pbp.campaign.campaign import Campaign
from pbp.email import credentials
from pbp.email.inbound import restore_gap
from pbp.email.outages import note_working
from pbp.email.protocol import probes
from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.reading import Letter, read
from pbp.email.protocol.routing import games_for, mailbox_of
from pbp.email.protocol.transport.imap import Batch, Cursor, Fetched, Mailbox
from pbp.store.facts import Fact
from pbp.store.inbox import RawDelivery

Hand = list[tuple[Fetched, Letter]]


def _give_up(campaign: Campaign, fault: Exception) -> None:
    raise fault


class Collector:
    """Knows how far each campaign has read, so that others' mail costs it no write.

    A campaign that cannot store its mail drops out, and is passed to `on_fault`.
    """

    def __init__(self, on_fault: Callable[[Campaign, Exception], None] = _give_up) -> None:
        self._on_fault = on_fault
        self._cursors: dict[Campaign, Cursor | None] = {}

    def collect(
        self, campaigns: Collection[Campaign], mailbox: Mailbox
    ) -> Iterator[tuple[Campaign, int]]:
        """Store what is new. Yields each campaign as it gets mail, with how much."""
        self._cursors = {c: cursor for c, cursor in self._cursors.items() if c in campaigns}
        for campaign in set(campaigns) - self._cursors.keys():
            with self._guarding(campaign), campaign.read() as tx:
                self._cursors[campaign] = tx.facts[_cursor_fact(campaign)]
        while groups := self._groups():
            for group in groups:
                yield from self._catch_up(group, mailbox)
            # A later fetch swallows the server's word of mail that an earlier one has missed.
            if len(groups) == 1:
                break

    def check_in(self, campaigns: Collection[Campaign]) -> None:
        """Write down that these have read the mailbox to its end, and where that is."""
        for campaign in self._cursors.keys() & campaigns:
            with self._guarding(campaign), campaign.write(durable=False) as tx:
                tx.facts[_cursor_fact(campaign)] = self._cursors[campaign]
                note_working(tx, "imap")

    def _groups(self) -> list[list[Campaign]]:
        """Campaigns whose cursors can be compared, and so can be served by one fetch."""
        groups = defaultdict(list)
        for campaign, cursor in self._cursors.items():
            groups[cursor and cursor.uidvalidity].append(campaign)
        return list(groups.values())

    def _catch_up(self, group: list[Campaign], mailbox: Mailbox) -> Iterator[tuple[Campaign, int]]:
        # One that is ahead of the rest is offered some mail again, and knows it by its bytes.
        cursors = filter(None, map(self._cursors.get, group))
        hindmost = min(cursors, key=lambda cursor: cursor.uid, default=None)
        since = min(campaign.founded for campaign in group)
        for batch in mailbox.fetch(hindmost, since, MAX_BYTES):
            for campaign, hand in _dealt(batch, group).items():
                stored = 0
                with self._guarding(campaign):
                    stored = _store(campaign, hand, batch.cursor) if hand else 0
                    self._cursors[campaign] = batch.cursor
                if stored:
                    yield campaign, stored
            if not (group := [campaign for campaign in group if campaign in self._cursors]):
                return

    @contextmanager
    def _guarding(self, campaign: Campaign) -> Iterator[None]:
        try:
            yield
        except Exception as fault:
            self._cursors.pop(campaign, None)
            self._on_fault(campaign, fault)


def collect(campaign: Campaign, mailbox: Mailbox) -> int:
    """Store one campaign's new mail, and return how much there was."""
    collector = Collector()
    collected = sum(count for _, count in collector.collect([campaign], mailbox))
    collector.check_in([campaign])
    return collected


def _store(campaign: Campaign, hand: Hand, cursor: Cursor) -> int:
    """The mail commits together with the cursor that is past it."""
    mails = [RawDelivery(m.raw, len(m.raw) if m.whole else m.size, m.received) for m, _ in hand]
    with campaign.write() as tx:
        numbers = tx.inbox.add(mails, tx.now)
        for number, (mail, letter) in zip(numbers, hand, strict=True):
            if number:
                restore_gap.hold_if_within(tx, number, letter, mail.received)
        tx.facts[_cursor_fact(campaign)] = cursor
    return len(numbers) - numbers.count(None)


def _cursor_fact(campaign: Campaign) -> Fact[Cursor]:
    """UIDs mean nothing in another account or folder."""
    settings = campaign.settings
    server, login = credentials.server(settings, "imap"), credentials.login(settings)
    account = server.user or login.name
    return Fact("cursor", Cursor).of(account, f"{server.host}:{server.port}", settings.mail.folder)


def _dealt(batch: Batch, campaigns: list[Campaign]) -> dict[Campaign, Hand]:
    hands: dict[Campaign, Hand] = {campaign: [] for campaign in campaigns}
    by_address = {campaign.settings.address: campaign for campaign in campaigns}
    mailboxes = set(map(mailbox_of, by_address))  # several, where an account has aliases
    for mail in batch.mail:
        letter = read(mail.raw)
        if probes.is_probe(letter):
            continue
        named = set().union(*(games_for(letter, mailbox) for mailbox in mailboxes))
        for address in named or mailboxes:
            campaign = by_address.get(address)
            # Servers keep arrival times to the second.
            if campaign and mail.received >= campaign.founded.replace(microsecond=0):
                hands[campaign].append((mail, letter))
    return hands
