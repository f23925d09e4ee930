"""What the clock sets off: nudges, standing orders and the QM's summary."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from pbp.campaign.campaign import Campaign, Transaction
from pbp.commands.owing import rolls_and_turns_owed
from pbp.commands.pace.absence import absence_of
from pbp.commands.pace.orders import StandingOrder, order_of
from pbp.commands.pace.schedules import local
from pbp.commands.pace.turns import Turn
from pbp.game.members import Member
from pbp.game.scene import as_it_is_now
from pbp.posting.accepting import accept
from pbp.posting.submission import Submission
from pbp.schedule import pending_actions, reminders
from pbp.schedule.unread_mail import Unread
from pbp.schedule.unsent_scenes import had_no_chance
from pbp.store.database import StorageFault
from pbp.store.tables import Inbound

Step = Callable[[], object]


@dataclass(frozen=True)
class Missing:
    """A line of the QM's summary."""

    name: str
    away: bool
    until: datetime | None
    has_order: bool
    stood_in: bool | None
    held: Inbound | None
    had_no_chance: bool


class _FaultyOrder(Exception):
    def __init__(self, turn: str, member: str) -> None:
        self.turn, self.member = turn, member


def keep_time(campaign: Campaign) -> None:
    """Do whatever has come due. If nothing has, this only reads."""
    while _anything_due(campaign):
        try:
            with campaign.write() as tx:
                # One to a transaction, since each changes what is due.
                if due_step := _next_due_step(tx):
                    due_step()
        except _FaultyOrder as fault:
            logging.getLogger("pbp").debug("while playing a standing order", exc_info=True)
            with campaign.write() as tx:
                if turn := tx.state.get(Turn, fault.turn):
                    turn.stood_in[fault.member] = False


def awaits_mailbox(campaign: Campaign) -> bool:
    """Whether the clock needs to know that the mailbox has just been read."""
    with campaign.read() as tx:
        due_steps = _due_steps(tx, Unread(tx, as_if_just_read=True))
        return any(due_steps) or bool(tx.outbox.queued(reminders.KIND))


def skip_missed(tx: Transaction) -> None:
    """After a restore: the original game may have dealt with whatever is due, so we do not."""
    for turn in tx.state.all(Turn):
        turn.summed_up |= turn.deadline <= tx.now
        turn.no_nudges |= reminders.is_late(turn, tx.now)
    owed = pending_actions.review(tx)
    for action in owed.open:
        action.no_nudge |= reminders.is_overdue(tx, action)
    owed.save(tx)


def _anything_due(campaign: Campaign) -> bool:
    with campaign.read() as tx:
        return _next_due_step(tx) is not None


def _next_due_step(tx: Transaction) -> Step | None:
    if pending_actions.on_record(tx).through != tx.ledger.last_post:
        return partial(pending_actions.review, tx)
    return next(_due_steps(tx, Unread(tx)), None)


def _due_steps(tx: Transaction, unread: Unread) -> Iterator[Step]:
    turns = [turn for turn in tx.state.read_all(Turn).values() if not turn.summed_up]
    late = reminders.late(tx, turns, pending_actions.on_record(tx), unread)
    for nudge in tx.outbox.queued(reminders.KIND):
        if nudge.member not in late or nudge.queued <= late[nudge.member].since:
            yield partial(reminders.withdraw, tx, nudge)
    for turn in turns:
        if due_step := _next_step(tx, turn, unread):
            yield due_step
    for each in late.values():
        if reminders.is_owed(tx, each):
            yield partial(reminders.send, tx, each)


def _next_step(tx: Transaction, turn: Turn, unread: Unread) -> Step | None:
    table = tx.table()
    missing = turn.missing(table)
    ordered = [m for m in missing if order_of(table, m.key) and m.key not in turn.stood_in]
    if tx.now < turn.deadline:
        if (turn.all_in and missing) or turn.awaited(table) or not turn.posted(table):
            return None
        return partial(_sum_up, tx, turn, unread, final=not ordered)
    if not unread.mailbox_read(turn.deadline) or any(unread.waiting(m.key) for m in missing):
        return None
    for member in ordered:
        if not (unread.held(member.key, turn.opened) or had_no_chance(tx, turn, member)):
            return partial(_play_order, tx, turn, member)
    return partial(_sum_up, tx, turn, unread, final=True)


def _play_order(tx: Transaction, turn: Turn, member: Member) -> None:
    try:
        order = tx.state.read_all(StandingOrder)[member.key]
        # It is played where it was filed, or else in the scene whose turn it is.
        thread = as_it_is_now(tx.state, order.thread if order.thread.is_private else turn.thread)
        post, _ = accept(
            tx, Submission(member, order.parts(tx.table(member)), "order", thread=thread)
        )
    except StorageFault:
        raise
    except Exception as bug:
        raise _FaultyOrder(turn.key, member.key) from bug
    tx.state.ensure(StandingOrder, member.key).played_in = post.id
    ran = not any(entry.refused for entry in post.entries)
    tx.state.ensure(Turn, turn.key).stood_in[member.key] = ran


def _sum_up(tx: Transaction, turn: Turn, unread: Unread, *, final: bool) -> None:
    """Tell the QM how the turn went. One that is not `final` has absent players' orders to come."""
    table = tx.table()
    posted = turn.posted(table)

    def line(member: Member) -> Missing:
        absence = absence_of(table, member.key)
        return Missing(
            name=member.name,
            away=bool(absence),
            until=local(table, table.author, absence.until) if absence and absence.until else None,
            has_order=bool(order_of(table, member.key)),
            stood_in=turn.stood_in.get(member.key),
            held=unread.held(member.key, turn.opened),
            had_no_chance=had_no_chance(tx, turn, member),
        )

    thread = as_it_is_now(tx.state, turn.thread)
    tx.notify_qms(
        "pace.summary",
        thread=thread,
        still_owed=rolls_and_turns_owed(table, thread),
        turn=turn,
        question=turn.asked(table),
        posted=[member.name for member in posted],
        missing=[line(member) for member in turn.members(table) if member not in posted],
        early=tx.now < turn.deadline,
    )
    stored = tx.state.ensure(Turn, turn.key)
    stored.summed_up, stored.all_in = final, not final
    tx.events.append("the QM is told how the turn stands")
