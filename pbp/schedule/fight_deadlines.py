"""A fight does not wait for ever on a silent player: at a deadline, their turn passes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from pbp.campaign.campaign import Transaction
from pbp.commands.pace.absence import MissedTurn, absence_of
from pbp.commands.pace.schedules import deadline_from
from pbp.commands.pace.times import Stretch
from pbp.game.audience import Thread
from pbp.game.members import Member, Presence
from pbp.game.scene import as_it_is_now
from pbp.posting.accepting import accept
from pbp.posting.submission import Submission
from pbp.schedule.pending_actions import PendingAction, PendingActions, review
from pbp.schedule.unread_mail import Unread


def round_waiting_for(tx: Transaction, member: Member, thread: Thread) -> int | None:
    """The round of this thread's fight, if one of the player's characters is up in it."""
    table = replace(tx.table(member), thread=as_it_is_now(tx.state, thread))
    order = table.ruleset.turn_order(table)
    is_up = order and any(member.key in sheet.players for sheet in order.up())
    return order.round if order and is_up and not absence_of(table, member.key) else None


def announce(tx: Transaction, member: Member) -> datetime | None:
    """Set the deadline that a nudge is about to name, if the player is holding up a fight."""
    days = tx.settings.fight_turn_days
    if not days or _is_table_silent(tx, member):
        return None
    table, pending = tx.table(), review(tx)
    for action in _of(pending.open, member):
        if round_waiting_for(tx, member, action.thread):
            action.deadline = max(
                deadline_from(table, Stretch(days=days), action.since),
                deadline_from(table, Stretch(days=1), tx.now),
            )
            pending.save(tx)
            return action.deadline
    return None


def missed(tx: Transaction, pending: PendingActions, unread: Unread) -> Iterator[PendingAction]:
    """Yield the turns in fights that are overdue, where no post from the player is on its way."""
    for action in pending.outside_turns(tx):
        if (
            action.deadline
            and action.deadline <= tx.now
            and tx.settings.fight_turn_days
            and unread.mailbox_read(action.deadline)
            and unread.has_nothing_from(action.member, action.since)
            and round_waiting_for(tx, tx.member(action.member), action.thread)
        ):
            yield action


def pass_turn(tx: Transaction, member: Member, thread: Thread) -> None:
    """Pass a player's turn, in a post of its own so that everyone hears of it as usual."""
    tx.state.put(MissedTurn(key=member.key, post=tx.ledger.last_post + 1))
    played_in = as_it_is_now(tx.state, thread)
    accept(tx, Submission(member, (), "deadline", thread=played_in, checked=True, in_person=False))
    forget(tx, member, thread)


def forget(tx: Transaction, member: Member, thread: Thread) -> None:
    """Restart the clock on a player's turn, in case the fight has come round to them again."""
    pending = review(tx)
    for action in _of(pending.open, member):
        if action.thread == thread:
            action.since, action.deadline = tx.now, None
    pending.save(tx)


def has_missed_since(tx: Transaction, member: Member, post: int) -> bool:
    last = tx.state.read_all(MissedTurn).get(member.key)
    return bool(last and last.post > post)


def _is_table_silent(tx: Transaction, member: Member) -> bool:
    """Whether no one has posted since this player's last missed turn.

    Turns then stop passing, so that the foes do not win the fight while everyone is on holiday.
    """
    presences = tx.state.read_all(Presence).values()
    return has_missed_since(tx, member, max((each.last_post for each in presences), default=0))


def _of(actions: Sequence[PendingAction], member: Member) -> list[PendingAction]:
    return [action for action in actions if action.member == member.key and not action.request]
