"""Who owes what and by when, and what awaits the QM."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from pbp.commands.pace.absence import absence_of
from pbp.commands.pace.orders import order_of
from pbp.commands.pace.schedules import zone_of
from pbp.commands.pace.turns import Turn
from pbp.commands.votes.balloting import ballots_overdue
from pbp.game.audience import QM, may_see
from pbp.game.members import Member
from pbp.game.requests import Request, open_requests
from pbp.game.scene import Scene, current_scene
from pbp.game.table import Table


@dataclass
class OpenTurn:
    deadline: datetime
    passed: bool
    question: str
    posted: list[str]


@dataclass
class Agenda:
    """What is open, as one reader may know it and in their time zone."""

    scene: Scene
    zone: tzinfo
    owed: list[str]
    """What the reader owes."""
    others_owe: dict[str, list[str]]
    """By member's name. Only the QM is shown this."""
    queue: list[Request]
    """The requests that await the QM."""
    with_players: list[Request]
    question: str
    """What the QM asked, in a turn that the reader owes a post to."""
    turns: list[OpenTurn]
    """Only the QM is shown these: who has posted would give away a whisper."""
    away: dict[str, datetime | None]
    """By name, until when. A player is shown only their own."""
    orders: list[str]
    """The names of those with a standing order, likewise."""


def asked_of(table: Table, member: str, requests: list[Request]) -> list[tuple[str | None, str]]:
    """What these requests and the rules wait on from a member: the request's key, and words."""
    called: list[tuple[str | None, str]] = [
        (request.key, table.phrase("status.owed_roll", {"command": command}))
        for request in requests
        if may_see(member, request.audience)
        for command in request.owed_by(table, member)
    ]
    return called + [(None, words) for words in table.ruleset.owed_by(table, member)]


def agenda(table: Table, reader: str) -> Agenda:
    requests = [r for r in open_requests(table.state) if may_see(reader, r.audience)]
    overdue = {voting.key: voting for voting in ballots_overdue(table)}
    zone = zone_of(table, table.state.read_all(Member)[reader])
    turns = [turn for turn in table.state.read_all(Turn).values() if turn.awaited(table)]
    due = {member.key: turn for turn in turns for member in turn.awaited(table)}

    def owed_by(member: str) -> list[str]:
        owed = []
        if turn := due.get(member):
            deadline = turn.deadline
            facts = {"deadline": deadline.astimezone(zone), "passed": deadline <= table.now}
            owed.append(table.phrase("status.owed_post", facts))
        return owed + [words for _, words in asked_of(table, member, requests)]

    known = [member for member in table.members() if reader in (QM, member.key)]
    return Agenda(
        scene=current_scene(table.state),
        zone=zone,
        owed=owed_by(reader),
        others_owe={m.name: owed for m in known if m.key != reader and (owed := owed_by(m.key))},
        queue=[overdue.get(r.key, r) for r in requests if r.awaits_qm or r.key in overdue],
        with_players=[r for r in requests if not (r.awaits_qm or r.key in overdue)],
        question=due[reader].question if reader in due else "",
        turns=[
            OpenTurn(
                deadline=turn.deadline.astimezone(zone),
                passed=turn.deadline <= table.now,
                question=turn.question,
                posted=[member.name for member in turn.posted(table)],
            )
            for turn in turns
            if reader == QM
        ],
        away={
            member.name: absence.until and absence.until.astimezone(zone)
            for member in known
            if (absence := absence_of(table, member.key))
        },
        orders=[member.name for member in known if order_of(table, member.key)],
    )
