"""Who owes what and by when, and what awaits the QM."""

from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import NamedTuple

from pbp.commands.pace.absence import absence_of
from pbp.commands.pace.orders import order_of
from pbp.commands.pace.schedules import zone_of
from pbp.commands.pace.turns import Turn
from pbp.commands.scenes import all_scenes
from pbp.commands.votes.balloting import ballots_overdue
from pbp.game.audience import TABLE, Thread, may_see
from pbp.game.members import Member
from pbp.game.requests import Request, open_requests
from pbp.game.scene import Scene, as_it_is_now, open_splits, scene_in, thread_of
from pbp.game.table import Table


@dataclass
class OpenTurn:
    deadline: datetime
    passed: bool
    question: str
    posted: list[str]
    thread: Thread = TABLE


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
    splits: list[tuple[int, list[str]]]
    """The number and the players of each private scene that is open, as far as the reader is in it."""


class Owed(NamedTuple):
    """Something that a call or the rules wait on from a member."""

    words: str
    thread: Thread
    request: str | None = None


def asked_of(table: Table, member: Member, requests: list[Request]) -> list[Owed]:
    owed = [
        Owed(table.phrase("status.owed_roll", {"command": command}), request.thread, request.key)
        for request in requests
        if may_see(member, request.audience)
        for command in request.owed_by(table, member.key)
    ]
    by_rules: dict[str, Thread] = {}
    for thread in (TABLE, *(scene.thread for scene in open_splits(table.state))):
        if may_see(member, thread.audience):
            for words in table.ruleset.owed_by(replace(table, thread=thread), member.key):
                by_rules.setdefault(words, thread)  # some are owed in no thread in particular
    return owed + [Owed(words, thread) for words, thread in by_rules.items()]


def may_repeat(table: Table, source: Thread, mailed_in: Thread | None) -> bool:
    """Whether words from one thread may go in another's mail. The shell is in none."""
    return not mailed_in or mailed_in.is_within(as_it_is_now(table.state, source).audience)


def agenda(table: Table, reader: Member, mailed_in: Thread | None = None) -> Agenda:
    """What is open in other private threads than `mailed_in` is listed without its words."""

    def shown(words: str, thread: Thread, instead: str) -> str:
        return words if may_repeat(table, thread, mailed_in) else table.phrase(instead, {})

    def question_of(turn: Turn) -> str:
        return turn.question if may_repeat(table, turn.thread, mailed_in) else ""

    def owed_by(member: Member) -> list[str]:
        owed = []
        if turn := due.get(member.key):
            deadline = turn.deadline
            facts = {"deadline": deadline.astimezone(zone), "passed": deadline <= table.now}
            owed.append(table.phrase("status.owed_post", facts))
        asked = asked_of(table, member, requests)
        return owed + [shown(each.words, each.thread, "status.owed_in_private") for each in asked]

    overdue = {voting.key: voting for voting in ballots_overdue(table)}
    requests = [r for r in open_requests(table.state) if may_see(reader, r.audience)]
    listed = [
        overdue.get(r.key)
        or r.model_copy(update={"summary": shown(r.summary, r.thread, "status.asked_in_private")})
        for r in requests
    ]
    zone = zone_of(table, reader)
    turns = [turn for turn in table.state.read_all(Turn).values() if turn.awaited(table)]
    due = {member.key: turn for turn in turns for member in turn.awaited(table)}
    known = [member for member in table.members() if reader.is_qm or member.key == reader.key]
    return Agenda(
        scene=scene_in(table.state, mailed_in or thread_of(table.state, reader.key)),
        zone=zone,
        owed=owed_by(reader),
        others_owe={
            m.name: owed for m in known if not m.is_qm and reader.is_qm and (owed := owed_by(m))
        },
        queue=[r for r in listed if r.awaits_qm or r.key in overdue],
        with_players=[r for r in listed if not (r.awaits_qm or r.key in overdue)],
        question=question_of(due[reader.key]) if reader.key in due else "",
        turns=[
            OpenTurn(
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
