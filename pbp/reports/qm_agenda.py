"""The QM's desk, for the status screen and the digest: what is open, and what would settle it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbp.campaign.campaign import Transaction
from pbp.commands.agenda import Agenda, OpenTurn
from pbp.game.escaping import inert
from pbp.game.requests import Request
from pbp.reports.mail_health import Health
from pbp.store.tables import Inbound, InboundStatus, Outbound, OutboundStatus

_SETTLING_A_TURN = ("turn extend 24h", "turn end")


@dataclass(frozen=True)
class Item:
    words: str
    commands: Sequence[str] = ()
    """The commands that would settle the item, the likeliest first."""


@dataclass
class Desk(Agenda):
    """The QM's agenda, with all that is on it and the mail's troubles as items."""

    own_debts: list[Item]
    decisions: list[Item]
    outages: list[Item]
    undelivered: list[Item]
    held: list[Item]
    on_players: list[Item]


def desk(tx: Transaction, agenda: Agenda, health: Health) -> Desk:
    def item(kind: str, *commands: str, **facts: object) -> Item:
        return Item(tx.phrase(kind, **facts), commands)

    def about(mail: Inbound | Outbound, kind: str, commands: Sequence[str]) -> Item:
        """Describe a mail, escaped so that its words cannot run as commands in the QM's reply."""
        return Item(inert(tx.phrase(kind, mail=mail)), commands)

    def requested(request: Request) -> Item:
        return item("digest.request", *request.settled_by, request=request)

    held = [about(mail, "digest.held", settling(mail)) for mail in health.held]
    if more := health.held_count - len(health.held):
        held.append(item("digest.more_held", "held", more=more))
    if health.strangers:
        held.append(item("status.strangers", "held", "discard strangers", mails=health.strangers))

    outages = [item("digest.outage", trouble=each, zone=agenda.zone) for each in health.troubles]
    if health.room_left is not None:
        outages.append(item("status.disk_full", megabytes=health.room_left))

    return Desk(
        **vars(agenda),
        own_debts=[
            item("digest.own_debt", *owed.commands, owed=owed.beside_commands or owed.words)
            for owed in agenda.debts
        ],
        decisions=[requested(request) for request in agenda.queue],
        outages=outages,
        undelivered=[
            about(mail, "digest.undelivered", _settling_ours(mail)) for mail in health.undelivered
        ],
        held=held,
        on_players=[
            *(item("digest.turn", *_settling_turn(turn), turn=turn) for turn in agenda.turns),
            *(
                item("threads.split_open", f"scene end {n}", f"reveal {n}", number=n, names=names)
                for n, names in agenda.splits
            ),
            *(item("digest.debt", name=n, owed=owed) for n, owed in agenda.others_owe.items()),
            *(requested(call) for call in agenda.with_players),
            *(item("digest.away", name=n, moment=until) for n, until in agenda.away.items()),
        ],
    )


def _settling_ours(mail: Outbound) -> Sequence[str]:
    if mail.status == OutboundStatus.QUEUED:
        return ()
    return ("retry", "dismiss") if mail.can_be_resent else ("dismiss",)


def _settling_turn(turn: OpenTurn) -> tuple[str, ...]:
    """Return the commands that settle a turn. A private turn has none outside its thread."""
    return () if turn.thread.is_private else _SETTLING_A_TURN


def settling(held: Inbound) -> list[str]:
    """The commands that settle a held mail."""
    return [
        f"{'retry' if held.status == InboundStatus.PARKED else 'release'} {held.id}",
        f"discard {held.id}",
    ]
