"""Who owes what and by when, and what awaits the QM."""

from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo

from pbp.commands.owing import as_shown, may_repeat, owed_by, own_debts
from pbp.commands.pace.absence import absence_of
from pbp.commands.pace.orders import order_of
from pbp.commands.pace.schedules import zone_of
from pbp.commands.pace.turns import Turn
from pbp.commands.scenes import all_scenes
from pbp.commands.votes.balloting import ballots_overdue
from pbp.game.audience import TABLE, Thread, may_see
from pbp.game.members import Member
from pbp.game.owed import Owed
from pbp.game.requests import Request, open_requests
from pbp.game.revisions import less_retracted
from pbp.game.scene import Scene, open_splits, scene_in, thread_of
from pbp.game.table import Table


@dataclass
class OpenTurn:
    number: str
    deadline: datetime
    passed: bool
    question: str
    posted: list[str]
    thread: Thread = TABLE


@dataclass
class Agenda:
    """The game's open business, as one reader may know it and in their time zone."""

    scene: Scene
    zone: tzinfo
    debts: list[Owed]
    """What the reader owes."""
    others_owe: dict[str, list[str]]
    """What each other member owes, by name. Only the QM is shown this."""
    queue: list[Request]
    """The requests that await the QM."""
    with_players: list[Request]
    turns: list[OpenTurn]
    """The open turns.

    Only the QM is shown these, since who has posted could give away a whisper.
    """
    away: dict[str, datetime | None]
    """When each absent member will be back, by name. A player is shown only their own."""
    orders: list[str]
    """The names of the members who have a standing order. A player is shown only their own."""
    splits: list[tuple[int, list[str]]]
    """The number and the players of each open private scene that the reader may know of."""
    unaddressed: int = field(default=0, kw_only=True)
    """How many of the reader's posts are held until they say who should read them."""

    @property
    def owed(self) -> list[str]:
        """What play waits for from the reader, in words."""
        return [each.words for each in self.debts if not each.can_wait]

    @property
    def question(self) -> str:
        return next((each.question for each in self.debts if each.question), "")


def awaited_from(table: Table, mailed_in: Thread | None) -> dict[str, list[str]]:
    """What play waits for from each player, by their name."""
    players = (member for member in table.members() if not member.is_qm)
    debts = {player.name: owed_by(table, player) for player in players}
    return {
        name: words
        for name, owed in debts.items()
        if (words := [as_shown(table, o, mailed_in).words for o in owed if not o.can_wait])
    }


def agenda(table: Table, reader: Member, mailed_in: Thread | None = None) -> Agenda:
    """Build a reader's agenda, without the words of anything too private for `mailed_in`."""
    table = replace(table, author=reader)

    def shown(request: Request) -> Request:
        if may_repeat(table, request.thread, mailed_in):
            summary = less_retracted(table.state, request.key, request.summary)
            return request.model_copy(update={"summary": summary})
        by_number = [each for each in request.settled_by if each.split()[1:] == [request.key]]
        summary = table.phrase("status.asked_in_private", {})
        return request.model_copy(update={"summary": summary, "settled_by": by_number})

    def question_of(turn: Turn) -> str:
        return turn.asked(table) if may_repeat(table, turn.thread, mailed_in) else ""

    overdue = {voting.key: voting for voting in ballots_overdue(table)}
    requests = [r for r in open_requests(table.state) if may_see(reader, r.audience)]
    listed = [overdue.get(request.key) or shown(request) for request in requests]
    zone = zone_of(table, reader)
    turns = [turn for turn in table.state.read_all(Turn).values() if turn.awaited(table)]
    known = [member for member in table.members() if reader.is_qm or member.key == reader.key]
    return Agenda(
        scene=scene_in(table.state, mailed_in or thread_of(table.state, reader.key)),
        zone=zone,
        debts=own_debts(table, mailed_in),
        others_owe=awaited_from(table, mailed_in) if reader.is_qm else {},
        queue=[r for r in listed if r.awaits_qm or r.key in overdue],
        with_players=[r for r in listed if not (r.awaits_qm or r.key in overdue)],
        turns=[
            OpenTurn(
                number=turn.key,
                deadline=turn.deadline.astimezone(zone),
                passed=turn.deadline <= table.now,
                question=question_of(turn),
                posted=[member.name for member in turn.posted(table)],
                thread=turn.thread,
            )
            for turn in turns
            if reader.is_qm
        ],
        away={
            member.name: absence.until and absence.until.astimezone(zone)
            for member in known
            if (absence := absence_of(table, member.key))
        },
        orders=[member.name for member in known if order_of(table, member.key)],
        splits=_splits(table, reader),
    )


def _splits(table: Table, reader: Member) -> list[tuple[int, list[str]]]:
    return [
        (each.number, [table.name_of(player) for player in each.split.present])
        for each in (all_scenes(table) if open_splits(table.state) else ())
        if each.split and each.split.present and not each.split.revealed
        if reader.is_qm or reader.key in each.split.present
    ]
