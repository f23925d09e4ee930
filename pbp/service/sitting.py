"""A sitting is one transaction on a campaign, with everything that a use case needs to hand."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlmodel import Session

from pbp.dice.roll import Source
from pbp.game.audience import QM
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.game.state import State
from pbp.game.table import Dice, Table
from pbp.service.postman import Postman
from pbp.store.addresses import AddressBook
from pbp.store.facts import Facts
from pbp.store.inbound import InTray
from pbp.store.ledger import Ledger
from pbp.store.outbound import OutTray
from pbp.store.seeds import Chain, Seeds

if TYPE_CHECKING:
    from pbp.service.campaign import Campaign


@dataclass
class HostTable(Table):
    """For the verbs that reach past the game, to its mail. They refuse before they write."""

    sitting: "Sitting" = field(kw_only=True)
    rehearsed: Post | None = None


class Sitting:
    def __init__(self, campaign: "Campaign", session: Session) -> None:
        self.campaign = campaign
        self.settings = campaign.settings
        self.session = session
        self.now = campaign.clock().astimezone(campaign.settings.zone)
        self.facts = Facts(session)
        self.book = AddressBook(session)
        self.intray = InTray(session)
        self.outtray = OutTray(session)
        self.seeds = Seeds(session)
        self.afterwards: list[Callable[[], None]] = []
        """Work that cannot be done inside a transaction, for once it is committed."""
        self.events: list[str] = []
        """For the log, once they are committed. They hold nothing that anyone wrote."""

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.session)

    @cached_property
    def chain(self) -> Chain:
        return Chain(self.session)

    @cached_property
    def state(self) -> State:
        return State(self.ledger, self.campaign.ruleset.sheet)

    @cached_property
    def postman(self) -> Postman:
        templates = self.campaign.templates
        return Postman(self.settings, templates, self.state, self.book, self.outtray, self.now)

    def member(self, key: str) -> Member:
        return self.state.glance(Member)[key]

    def named(self, name: str) -> Member:
        return self.member(self.table().member(name).key)

    def table(self, author: Member | None = None, dice: Dice | None = None) -> HostTable:
        """The table as a member, by default the QM, sits at it. Without dice it is for looking."""
        return HostTable(
            ruleset=self.campaign.ruleset,
            house=self.settings.house,
            state=self.state,
            history=self.ledger,
            dice=dice or _no_dice,
            phrase=self.campaign.templates.phrase,
            now=self.now,
            post=self.ledger.last_post + 1,
            author=author or self.member(QM),
            pause_at_weekends=self.settings.pause_at_weekends,
            sitting=self,
        )

    def phrase(self, kind: str, /, **facts: Any) -> str:
        return self.campaign.templates.phrase(kind, facts)

    def save(self) -> None:
        if "state" in vars(self):
            self.state.settle()
            self.ledger.save(self.state)
        self.session.flush()


def _no_dice(place: int, secret: bool) -> Source:
    raise RuntimeError("dice are only rolled in a post")
