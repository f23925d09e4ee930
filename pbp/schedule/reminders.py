"""One reminder for whoever is late, in their own daytime."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo

from pbp.campaign.campaign import Transaction
from pbp.commands.owing import may_repeat
from pbp.commands.pace.absence import absence_of
from pbp.commands.pace.orders import order_of
from pbp.commands.pace.schedules import local, zone_of
from pbp.commands.pace.times import DAY, is_weekend
from pbp.commands.pace.turns import Turn
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.next_steps import next_steps
from pbp.game.members import Member
from pbp.game.scene import as_it_is_now
from pbp.schedule import fight_deadlines
from pbp.schedule.pending_actions import PendingAction, PendingActions
from pbp.schedule.unread_mail import Unread
from pbp.store.tables import Outbound, OutboundStatus

KIND = "nudge"
MORNING, LAST_CALL, NIGHT = time(9), time(19), time(21)
NOTICE = timedelta(hours=24)
"""A player counts as late this long before the deadline, or halfway through a short turn."""
TIME_TO_WRITE = timedelta(hours=2)


@dataclass(frozen=True)
class Late:
    """A member who is late and could be nudged now, unless they have been already."""

    member: Member
    since: datetime
    """When the wait began. A nudge written since then was about the same thing."""
    turn: Turn | None
    owed: list[PendingAction]
    """What the member owes to the rules or to a call."""
    let_be: bool


def is_late(turn: Turn, now: datetime) -> bool:
    return turn.deadline - now <= min(NOTICE, (turn.deadline - turn.opened) / 2)


def time_to_write(turn: Turn) -> timedelta:
    """The least time in which a player can be expected to answer this turn."""
    return min(TIME_TO_WRITE, (turn.deadline - turn.opened) / 4)


def is_time(turn: Turn, now: datetime, zone: tzinfo, *, pause_at_weekends: bool) -> bool:
    """Whether a player in this zone who has not posted should hear of it now."""
    now, here = now.astimezone(UTC), now.astimezone(zone)
    if now >= turn.deadline or not _is_daytime(here, pause_at_weekends=pause_at_weekends):
        return False
    if is_late(turn, now):
        return True
    # Not late yet, but by their next morning it may be too late.
    morning = datetime.combine(here.date() + DAY, MORNING, zone)
    while pause_at_weekends and is_weekend(morning):
        morning += DAY
    had_a_chance = now - turn.opened >= time_to_write(turn)
    return here.time() >= LAST_CALL and had_a_chance and turn.deadline - morning < TIME_TO_WRITE


def is_overdue(tx: Transaction, action: PendingAction) -> bool:
    """Whether an action is due a nudge: after a day, or at once if no mail has mentioned it."""
    if action.is_older(tx, days=1):
        return True
    return not (action.told or tx.outbox.count_written(action.member, "digest", _before(action)))


def late(
    tx: Transaction, turns: list[Turn], pending: PendingActions, unread: Unread
) -> dict[str, Late]:
    """Return the members who are late with a post or an action, keyed by member."""
    found = [*_late_with_actions(tx, pending, unread), *_late_in(tx, turns, pending, unread)]
    return {each.member.key: each for each in found}


def _late_in(
    tx: Transaction, turns: list[Turn], pending: PendingActions, unread: Unread
) -> Iterator[Late]:
    for turn in turns:
        table = tx.table()
        for member in turn.awaited(table):
            zone, pause = zone_of(table, member), table.pause_at_weekends
            is_due = is_time(turn, table.now, zone, pause_at_weekends=pause)
            if is_due and unread.has_nothing_from(member.key, turn.opened):
                yield Late(member, turn.opened, turn, _owed(pending, member), turn.no_nudges)


def _late_with_actions(tx: Transaction, pending: PendingActions, unread: Unread) -> Iterator[Late]:
    overdue = [action for action in pending.outside_turns(tx) if is_overdue(tx, action)]
    newest = {action.member: action for action in sorted(overdue, key=lambda action: action.since)}
    for key, action in newest.items():
        table, member = tx.table(), tx.member(key)
        here = local(table, member, table.now)
        is_due = _is_daytime(here, pause_at_weekends=table.pause_at_weekends)
        if is_due and not absence_of(table, key) and unread.has_nothing_from(key, action.since):
            yield Late(member, _before(action), None, _owed(pending, member), action.no_nudge)


def _is_daytime(here: datetime, *, pause_at_weekends: bool) -> bool:
    return MORNING <= here.time() < NIGHT and not (pause_at_weekends and is_weekend(here))


def _owed(pending: PendingActions, member: Member) -> list[PendingAction]:
    return [action for action in pending.open if action.member == member.key]


def _before(action: PendingAction) -> datetime:
    """Return the instant before an action began, so that mail written as it began counts."""
    return action.since - timedelta.resolution


def is_owed(tx: Transaction, late: Late) -> bool:
    nudged = tx.outbox.count_written(late.member.key, KIND, late.since)
    return not (nudged or late.let_be) and bool(tx.address_book.of(late.member.key))


def send(tx: Transaction, late: Late) -> None:
    table, member, turn = tx.table(), late.member, late.turn
    # A reply must land where the post is owed.
    thread = as_it_is_now(tx.state, turn.thread if turn else late.owed[-1].thread)
    elsewhere = tx.phrase("status.owed_in_private")
    owed = [a.words if may_repeat(table, a.thread, thread) else elsewhere for a in late.owed]
    passes = fight_deadlines.announce(tx, member)
    if turn:
        text = tx.phrase(
            "pace.nudge",
            deadline=local(table, member, turn.deadline),
            question=turn.asked(table),
            has_order=bool(order_of(table, member.key)),
            owed=owed,
        )
    else:
        text = tx.phrase("pace.debt_nudge", owed=owed, member=member)
    subject, _, words = text.partition("\n")
    if passes:
        deadline = local(table, member, turn.deadline if turn else passes)
        has_order = not turn and bool(order_of(table, member.key))
        words = (
            tx.phrase("pace.turn_will_pass", deadline=deadline, has_order=has_order)
            + f"\n\n{words}"
        )
    mailer, steps = Mailer(tx), next_steps(tx, member, thread)
    draft = mailer.draft(
        KIND, subject, thread=thread, reader=member, title=subject, words=words.strip(), next=steps
    )
    mailer.queue(member, draft, Envelope(topic=f"turn{turn.key}" if turn else None))
    tx.events.append(f"{member.name} is nudged")


def withdraw(tx: Transaction, nudge: Outbound) -> None:
    """Cancel an unsent nudge, so that another can follow if the member is still late."""
    tx.outbox.mark(nudge.id, status=OutboundStatus.CLOSED, kind=f"withdrawn {KIND}", raw=None)
