"""An open campaign, and a transaction on it."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlmodel import Session

from pbp.campaign.notifications import Notice, Notification
from pbp.campaign.settings import CampaignSettings
from pbp.campaign.templates import Templates
from pbp.dice.roll import Source
from pbp.game.audience import TABLE, Thread
from pbp.game.ledger import Post
from pbp.game.members import FIRST_QM, Member
from pbp.game.ruleset import Ruleset
from pbp.game.state import State
from pbp.game.table import Dice, Table
from pbp.refusal import Refusal
from pbp.store.addresses import AddressBook
from pbp.store.database import Database
from pbp.store.facts import Fact, Facts
from pbp.store.inbox import Inbox
from pbp.store.ledger import Ledger
from pbp.store.outbox import Outbox
from pbp.store.seeds import Chain, Seeds

DATABASE = "campaign.sqlite"
BACKUPS = "backups"

_TEMPLATE_FAULTS = Fact("template faults", dict[str, str])

Clock = Callable[[], datetime]


Opener = Callable[[Path], "Campaign"]
"""Opens the campaign in a folder, with all its verbs and channels."""


Channel = Callable[["Transaction", Sequence[Notification]], None]
"""Delivers notifications, within the transaction that gave rise to them."""


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(eq=False)
class Campaign:
    folder: Path
    settings: CampaignSettings
    ruleset: Ruleset
    templates: Templates
    database: Database
    clock: Clock
    channels: Sequence[Channel]
    id: str = field(init=False)
    founded: datetime = field(init=False)
    rules_problem: str | None = field(init=False, default=None)
    """What is wrong with the rules file, if the last good version is in use instead."""

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator["Transaction"]:
        """One transaction: state, ledger and queued mail commit together, or not at all."""
        with self.database.writing(durable=durable) as session:
            tx = Transaction(self, session)
            yield tx
            tx.save()
            if self.templates.faults:
                tx.facts[_TEMPLATE_FAULTS.of(self.templates.edition)] = tx.template_faults()
        for event in tx.events:
            self.log(event)
        for work in tx.after_commit:
            work()

    @contextmanager
    def read(self) -> Iterator["Transaction"]:
        """The campaign as it stands, only for reading."""
        with self.database.reading() as session:
            yield Transaction(self, session)

    def log(self, event: str, level: int = logging.INFO) -> None:
        logging.getLogger("pbp").log(level, "%s: %s", self.settings.name, event)


@dataclass
class CampaignTable(Table):
    """A table with a transaction, for the verbs that act on the mail or the database.

    Such a verb must raise any refusal before it writes.
    """

    tx: "Transaction" = field(kw_only=True)
    previewed: Post | None = None
    """What the rest of the post would do, if it asks for a preview."""


class Transaction:
    """One transaction on a campaign's database. Each store is opened when it is first used."""

    def __init__(self, campaign: Campaign, session: Session) -> None:
        self.campaign = campaign
        self.settings = campaign.settings
        self.session = session
        self.now = campaign.clock().astimezone(campaign.settings.zone)
        self._open_stores()
        self.after_commit: list[Callable[[], None]] = []
        """Functions to call after the commit, for work that cannot be done in a transaction."""
        self.events: list[str] = []
        """Lines to log after the commit. They must not quote anything that a member wrote."""

    def _open_stores(self) -> None:
        self.facts = Facts(self.session)
        self.address_book = AddressBook(self.session)
        self.inbox = Inbox(self.session)
        self.outbox = Outbox(self.session)
        self.seeds = Seeds(self.session)
        for cached in ("ledger", "chain", "state"):
            vars(self).pop(cached, None)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Roll back the block's work if it raises a `Refusal`, and leave the transaction usable."""
        self.save()
        events, after_commit = list(self.events), list(self.after_commit)
        try:
            with self.session.begin_nested():
                self.session.connection()  # set the savepoint now, not at the next ORM query
                yield
        except Refusal:
            self.events, self.after_commit = events, after_commit
            self._open_stores()
            raise

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.session)

    @cached_property
    def chain(self) -> Chain:
        return Chain(self.session)

    @cached_property
    def state(self) -> State:
        return State(self.ledger, self.campaign.ruleset.sheet)

    def member(self, key: str) -> Member:
        return self.state.read_all(Member)[key]

    def named(self, name: str) -> Member:
        return self.member(self.table().member(name).key)

    def table(self, author: Member | None = None, dice: Dice | None = None) -> CampaignTable:
        """The table as one member sees it, by default the first QM. Without dice it cannot roll."""
        return CampaignTable(
            ruleset=self.campaign.ruleset,
            house=self.settings.house,
            state=self.state,
            history=self.ledger,
            dice=dice or _no_dice,
            phrase=self.campaign.templates.phrase,
            now=self.now,
            post=self.ledger.last_post + 1,
            author=author or self.member(FIRST_QM),
            pause_at_weekends=self.settings.pause_at_weekends,
            tx=self,
        )

    def notify(self, *notifications: Notification) -> None:
        for channel in self.campaign.channels:
            channel(self, notifications)

    def send_notice(
        self,
        member: str,
        kind: str,
        /,
        *,
        thread: Thread = TABLE,
        origin: object = None,
        **facts: Any,
    ) -> None:
        """Send a member a notice in the words of a note, whose first line becomes the subject."""
        subject, _, words = self.phrase(kind, **facts).partition("\n")
        self.notify(Notice(self.member(member), thread, subject, words.strip(), origin))

    def notify_qms(self, kind: str, /, **facts: Any) -> None:
        for member in self.table().qms():
            self.send_notice(member, kind, **facts)

    def phrase(self, kind: str, /, **facts: Any) -> str:
        return self.campaign.templates.phrase(kind, facts)

    def template_faults(self) -> dict[str, str]:
        """The overrides that have failed, in any process, since the QM last edited them."""
        templates = self.campaign.templates
        return (self.facts[_TEMPLATE_FAULTS.of(templates.edition)] or {}) | templates.faults

    def save(self) -> None:
        if "state" in vars(self):
            self.state.settle()
            self.ledger.save(self.state)
        self.session.flush()


def _no_dice(place: int, secret: bool) -> Source:
    raise RuntimeError("dice are only rolled in a post")
