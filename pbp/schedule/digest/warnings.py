"""What the QM's digest warns of, though no post tells of it: mail trouble, stalls, silence."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pbp.campaign.campaign import Transaction
from pbp.commands.owing import may_repeat
from pbp.commands.pace.absence import Absence, absence_of
from pbp.commands.pace.schedules import all_players
from pbp.commands.votes.balloting import ballots_overdue
from pbp.forum.bookmark import bookmark
from pbp.game.audience import TABLE
from pbp.game.members import Presence, qms_presence
from pbp.reports.mail_health import Health, health
from pbp.schedule import pending_actions

FADING_AFTER = timedelta(days=7)
STALLED_DAYS = 2


@dataclass(frozen=True)
class Fading:
    name: str
    days: int
    ever_posted: bool


@dataclass(frozen=True)
class Stall:
    name: str | None
    """The name of the player who is holding up the game, or None for the QM."""
    owed: str
    since: datetime
    days: int


@dataclass(frozen=True)
class Warnings:
    health: Health
    fading: list[Fading]
    stalls: list[Stall]
    overdue: list[str]
    """The ballots whose deadline has passed."""
    qms: list[str]
    is_forum_down: bool

    @property
    def marks(self) -> set[str]:
        """A string for each warning, stable from night to night, by which new ones are noticed."""
        mail = self.health
        return {
            *(f"{trouble.service} down {trouble.since.timestamp()}" for trouble in mail.troubles),
            *(["disk"] if mail.room_left is not None else []),
            *(f"held {each.id}" for each in mail.held),
            # The QM's own digest failing must not set off another.
            *(f"undelivered {each.id}" for each in mail.undelivered if each.member not in self.qms),
            *(f"fading {each.name}" for each in self.fading),
            *(f"stall {each.name} {each.since.timestamp()}" for each in self.stalls),
            *(f"ballot {number}" for number in self.overdue),
            *(["forum"] if self.is_forum_down else []),
        }


def warnings(tx: Transaction, joined: dict[str, datetime]) -> Warnings:
    """Gather the QM's warnings. `joined` has the time at which each player joined."""
    table, presences = tx.table(), tx.state.read_all(Presence)
    story = qms_presence(tx.state)
    fading = []
    for member in all_players(table):
        presence = presences.get(member.key, Presence())
        absence = tx.state.read_all(Absence).get(member.key)
        seen = [presence.last_posted_at, absence and absence.until, tx.campaign.founded]
        seen += [joined.get(member.key)]
        last = max(moment for moment in seen if moment)
        # A silent player is not fading if the QM has posted no story since they were last seen.
        moved_on = story.last_posted_at and story.last_posted_at > last
        if moved_on and tx.now - last >= FADING_AFTER and not absence_of(table, member.key):
            silent = tx.now - (presence.last_posted_at or last)
            fading.append(Fading(member.name, silent.days, bool(presence.last_posted_at)))
    overdue = [voting.key for voting in ballots_overdue(table)]
    return Warnings(
        health(tx), fading, _stalls(tx), overdue, table.qms(), bool(bookmark(tx).problem)
    )


def _stalls(tx: Transaction) -> list[Stall]:
    return [
        Stall(
            name=None if tx.member(action.member).is_qm else tx.member(action.member).name,
            owed=action.words
            if may_repeat(tx.table(), action.thread, TABLE)
            else tx.phrase("status.owed_in_private"),
            since=action.since,
            days=max(STALLED_DAYS, (tx.now - action.since).days),
        )
        for action in pending_actions.review(tx).outside_turns(tx)
        if action.is_older(tx, days=STALLED_DAYS)
    ]
