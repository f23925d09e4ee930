"""The QM opens a turn: some players owe a post by a deadline. No one is in two turns at once."""

from datetime import UTC
from typing import ClassVar

from pydantic import AwareDatetime

from pbp.commands.pace.absence import absence_of
from pbp.commands.pace.orders import order_of
from pbp.commands.pace.schedules import Players, Scheduled, all_players, deadline_from, local
from pbp.game.audience import EVERYONE, TABLE, Thread
from pbp.game.members import Member, Presence, Role
from pbp.game.revisions import Revision
from pbp.game.scene import as_it_is_now
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


class Turn(Record):
    """A turn that the QM opened, keyed by its entry. It is kept until all its players move on."""

    kind: ClassVar[str] = "turn"

    players: list[str]
    post: int
    opened: AwareDatetime
    deadline: AwareDatetime
    question: str = ""
    thread: Thread = TABLE
    ended: bool = False
    """The QM cut it short, so no one owes it a post."""

    # The fields below are updated by `schedule` as time passes.
    stood_in: dict[str, bool] = {}
    """The players whose standing order was tried, and whether it ran."""
    all_in: bool = False
    """The QM has been told that only those who are away are left."""
    summed_up: bool = False
    no_nudges: bool = False

    def asked(self, table: Table) -> str:
        """Return the turn's question, or "" if the post that asked it was retracted."""
        revision = table.state.read_all(Revision).get(str(self.post))
        return "" if revision and revision.retracted else self.question

    def members(self, table: Table) -> list[Member]:
        return [member for member in table.members() if member.key in self.players]

    def named(self, table: Table) -> list[str]:
        """Its players' names, unless it is for everyone."""
        members = self.members(table)
        return [] if members == all_players(table) else [member.name for member in members]

    def posted(self, table: Table) -> list[Member]:
        """Return the players who have posted in this turn.

        In a split scene, only its posts count.
        """
        presences, scene = table.state.read_all(Presence), self.thread.scene

        def last_post(member: Member) -> int:
            presence = presences.get(member.key, Presence())
            return presence.last_in_scene.get(scene, 0) if scene else presence.last_post

        return [member for member in self.members(table) if last_post(member) > self.post]

    def missing(self, table: Table) -> list[Member]:
        """Return the players who have neither posted nor had a standing order played."""
        posted = self.posted(table)
        return [m for m in self.members(table) if m not in posted and not self.stood_in.get(m.key)]

    def awaited(self, table: Table) -> list[Member]:
        if self.ended:
            return []
        return [member for member in self.missing(table) if not absence_of(table, member.key)]


@verb(by=Role.QM, public=True, aliases=("deadline",))
def turn(table: Table, who_and_when: Scheduled, *, question: Text = "") -> None:
    """Ask everyone, or some players, for a post by a deadline.

    Whoever is late gets one reminder. At the deadline standing orders are played, and you get a
    summary. For those that it names, it takes the place of any earlier turn.

    [[turn 48h: what do you do?]] [[turn friday 18:00]] [[turn Ann, Bob 3 days]]
    """
    players = who_and_when.players or [m.key for m in all_players(table) if table.is_here(m.key)]
    if not all_players(table):
        raise Refusal("There are no players yet. Add one with “player add”.")
    if not players:
        raise Refusal("No player is here. Open the turn in their scene, or name them.")
    for player in players:
        table.require_here(player)
    for earlier in table.state.all(Turn):
        earlier.players = [key for key in earlier.players if key not in players]
        if not earlier.players:
            table.state.remove(earlier)
    opened = Turn(
        key=str(table.entry.id),
        players=players,
        post=table.post,
        opened=table.now.astimezone(UTC),
        deadline=deadline_from(table, who_and_when.when, table.now),
        question=question,
        thread=table.thread,
    )
    table.state.put(opened)
    table.tell(
        EVERYONE,
        "pace.opened",
        names=opened.named(table),
        deadline=local(table, table.author, opened.deadline),
        question=question,
    )


@verb(by=Role.QM, public=True, aliases=("extend turn", "extend"))
def turn_extend(table: Table, who_and_when: Scheduled, *, reason: Text = "") -> None:
    """Put the deadline back by so long, or move it to a new time, even after it has passed.

    If several turns are open, a player's name picks theirs.

    [[turn extend 24h]] [[turn extend sunday noon: a busy week]]
    """
    for each in _turns_of(table, who_and_when.players):
        each.deadline = deadline_from(table, who_and_when.when, max(each.deadline, table.now))
        each.ended = each.summed_up = False
        table.tell(
            EVERYONE,
            "pace.extended",
            names=each.named(table),
            deadline=local(table, table.author, each.deadline),
            reason=reason,
        )


@verb(by=Role.QM, public=True, aliases=("end turn", "turn close", "close turn"))
def turn_end(table: Table, who: Players | None = None) -> None:
    """Wait no longer. Standing orders are played, as at the deadline.

    [[turn end]]
    """
    turns = _turns_of(table, who or [])
    for each in turns:
        table.tell(EVERYONE, "pace.ended", names=each.named(table))
        each.deadline, each.ended = min(each.deadline, table.now.astimezone(UTC)), True
        # With no order to play, the QM has nothing to learn from a summary.
        each.summed_up |= not any(order_of(table, member.key) for member in each.missing(table))
    if not all(each.summed_up for each in turns):
        table.reply("pace.orders_follow")


@verb(by=Role.QM, public=True, aliases=("cancel turn",))
def turn_cancel(table: Table, who: Players | None = None) -> None:
    """Call the turn off. No standing order is played.

    [[turn cancel]]
    """
    for each in _turns_of(table, who or []):
        table.state.remove(each)
        table.tell(EVERYONE, "pace.cancelled", names=each.named(table))


def _turns_of(table: Table, players: list[str]) -> list[Turn]:
    """This thread's open turns or, if none is, the latest that someone missed."""
    here = [t for t in table.state.all(Turn) if as_it_is_now(table.state, t.thread) == table.thread]
    turns = [t for t in here if not players or set(players) & set(t.players)]
    still_open = [each for each in turns if not each.summed_up]
    missed = [each for each in turns if each.missing(table)]
    if not (still_open or missed):
        raise Refusal("No turn is open. Open one with [[turn 48h]].")
    return still_open or missed[-1:]


def sat_out(table: Table) -> bool:
    """Let a `done` outside a fight stand for the post that its author owes, if they owe one."""
    turns = (turn for turn in table.state.read_all(Turn).values() if turn.thread == table.thread)
    owes_a_post = any(table.author.key == m.key for turn in turns for m in turn.awaited(table))
    if not owes_a_post or table.ruleset.turn_order(table):
        return False
    table.tell(EVERYONE, "pace.sat_out", who=table.author.name)
    return True
