"""What the clock sets off: nudges, standing orders, passed turns and the QM's summary."""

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
from pbp.game.audience import Thread
from pbp.game.members import Member
from pbp.game.scene import as_it_is_now
from pbp.posting.accepting import accept
from pbp.posting.submission import Submission
from pbp.schedule import fight_deadlines, pending_actions, reminders
from pbp.schedule.pending_actions import PendingAction
from pbp.schedule.unread_mail import Unread
from pbp.schedule.unsent_scenes import had_no_chance
from pbp.store.database import StorageFault
from pbp.store.tables import Inbound

Step = Callable[[], object]


@dataclass(frozen=True)
class Missing:
    """A player who has not posted, as listed in the QM's summary of a turn."""

    name: str
    away: bool
    until: datetime | None
    has_order: bool
    stood_in: bool | None
    held: Inbound | None
    had_no_chance: bool


class _FaultyOrder(Exception):
    def __init__(self, turn: str | None, member: str) -> None:
        self.turn, self.member = turn, member


def keep_time(campaign: Campaign) -> None:
    """Do whatever has come due. If nothing has, this only reads."""
    while _anything_due(campaign):
        try:
            with campaign.write() as tx:
                # Each step has its own transaction, since it changes what else is due.
                if due_step := _next_due_step(tx):
                    due_step()
        except _FaultyOrder as fault:
            logging.getLogger("pbp").debug("while playing a standing order", exc_info=True)
            with campaign.write() as tx:
                if fault.turn and (turn := tx.state.get(Turn, fault.turn)):
                    turn.stood_in[fault.member] = False
                else:  # it counts as played, so that the fight can go on
                    tx.state.ensure(StandingOrder, fault.member).played_in = tx.ledger.last_post


def awaits_mailbox(campaign: Campaign) -> bool:
    """Whether a deadline or reminder is waiting for the mailbox to be read first."""
    with campaign.read() as tx:
        due_steps = _due_steps(tx, Unread(tx, as_if_just_read=True))
        return any(due_steps) or bool(tx.outbox.queued(reminders.KIND))


def skip_missed(tx: Transaction) -> None:
    """Skip the deadlines and nudges due at a restore, which the original game may have handled."""
    for turn in tx.state.all(Turn):
        turn.summed_up |= turn.deadline <= tx.now
        turn.no_nudges |= reminders.is_late(turn, tx.now)
    owed = pending_actions.review(tx)
    for action in owed.open:
        action.no_nudge |= reminders.is_overdue(tx, action)
        action.deadline = None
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
    pending, unsent = pending_actions.on_record(tx), tx.outbox.queued(reminders.KIND)
    late = reminders.late(tx, turns, pending, unread)
    for nudge in unsent:
        if nudge.member not in late or nudge.queued <= late[nudge.member].since:
            yield partial(reminders.withdraw, tx, nudge)
    for turn in turns:
        if due_step := _next_step(tx, turn, unread):
            yield due_step
    for each in late.values():
        if reminders.is_owed(tx, each):
            yield partial(reminders.send, tx, each)
    for action in fight_deadlines.missed(tx, pending, unread):
        # no turn is passed until its player's nudge has been sent
        if all(nudge.member != action.member for nudge in unsent):
            yield partial(_stand_in_for_fighter, tx, action)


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
        if _was_silent(tx, turn, member, unread):
            return partial(_stand_in, tx, turn, member)
    for member in turn.awaited(table):
        if (
            fight_deadlines.round_waiting_for(tx, member, turn.thread)
            and not fight_deadlines.has_missed_since(tx, member, turn.post)
            and _was_silent(tx, turn, member, unread)
        ):
            return partial(fight_deadlines.pass_turn, tx, member, turn.thread)
    return partial(_sum_up, tx, turn, unread, final=True)


def _was_silent(tx: Transaction, turn: Turn, member: Member, unread: Unread) -> bool:
    """Whether a missing post is the player's own doing, and not the mail's."""
    return not (unread.held(member.key, turn.opened) or had_no_chance(tx, turn, member))


def _stand_in(tx: Transaction, turn: Turn, member: Member) -> None:
    ran = _play_order(tx, member, turn.thread, turn.key)
    tx.state.ensure(Turn, turn.key).stood_in[member.key] = ran


def _stand_in_for_fighter(tx: Transaction, action: PendingAction) -> None:
    member = tx.member(action.member)
    if order_of(tx.table(), member.key):
        _play_order(tx, member, action.thread)
    else:
        fight_deadlines.pass_turn(tx, member, action.thread)


def _play_order(tx: Transaction, member: Member, due_in: Thread, turn: str | None = None) -> bool:
    """Play a member's standing order, and return whether all of it ran.

    If the order leaves their turn in a fight unfinished, that turn is passed.
    """
    waiting = fight_deadlines.round_waiting_for(tx, member, due_in)
    try:
        order = tx.state.read_all(StandingOrder)[member.key]
        # It is played where it was filed, or else in the scene whose turn it is.
        thread = as_it_is_now(tx.state, order.thread if order.thread.is_private else due_in)
        parts = order.parts(tx.table(member))
        post, _ = accept(
            tx, Submission(member, parts, "order", thread=thread, checked=True, in_person=False)
        )
    except StorageFault:
        raise
    except Exception as bug:
        raise _FaultyOrder(turn, member.key) from bug
    tx.state.ensure(StandingOrder, member.key).played_in = post.id
    if waiting and waiting == fight_deadlines.round_waiting_for(tx, member, due_in):
        fight_deadlines.pass_turn(tx, member, due_in)
    elif waiting:
        fight_deadlines.forget(tx, member, due_in)
    return not any(entry.refused for entry in post.entries)


def _sum_up(tx: Transaction, turn: Turn, unread: Unread, *, final: bool) -> None:
    """Send the QM a summary of a turn. If not `final`, absent players' orders are still to run."""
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
