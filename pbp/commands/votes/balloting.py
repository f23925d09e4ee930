"""The QM runs a ballot: opens it, counts it and closes it."""

import re
from datetime import UTC

from pbp.commands.pace.schedules import deadline_from, local
from pbp.commands.pace.times import Stretch
from pbp.commands.votes.arguments import BallotNumber, Deadline, PostTime, numbered, only_open
from pbp.commands.votes.ballots import Ballot, Latest, Method, latest_ballot, open_ballots
from pbp.commands.votes.periods import Periods
from pbp.commands.votes.results import Voting, close_ballot, suggest_merges, tally_facts
from pbp.commands.votes.vote_lines import read_offers
from pbp.game.audience import EVERYONE
from pbp.game.members import Role
from pbp.game.requests import Request
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


@verb(by=Role.QM, public=True)
def ballot(
    table: Table,
    deadline: Deadline | None = None,
    *,
    ranked: bool = False,
    schulze: bool = False,
    scored: bool = False,
    approval: bool = False,
    also: bool = False,
    early: bool = False,
    from_: PostTime | None = None,
    moratorium: Deadline | None = None,
    question: Text,
) -> None:
    """Put a question to the vote. A vote is a line such as “[X] Take the ford”.

    “ranked” is counted by instant runoff, “schulze” by Schulze's method, “scored” by adding scores,
    and “approval” by approvals less disapprovals. Open ballots are closed first, unless you say
    “also”. No vote counts during a “moratorium”. If you have asked on the forum already, say
    “early” to count from that update, or “from” with the post's number.

    [[ballot: Ford or hill?]] [[ballot friday 18:00: Ford or hill?]] [[ballot ranked: Who leads?]]
    """
    if re.search(r"\[[ xX]?\]", question):
        raise Refusal("Put each option on a line of its own, outside the command: [ ] Ford")
    now, last = table.now.astimezone(UTC), latest_ballot(table.state)
    still_open = [numbered(table, int(each.key)) for each in open_ballots(table.state)]
    opened = Ballot(
        key=str(table.entry.id),
        question=question,
        opened=now,
        start=from_,
        early=early,
        deadline=deadline_from(table, deadline, table.now) if deadline else None,
        method=_method(
            ranked=ranked and not schulze, schulze=schulze, scored=scored, approval=approval
        ),
        by="nested",
        offered=read_offers(table.prose, wrapped=table.source == "mail"),
        excluded=last.excluded if last else [],
    )
    if moratorium:
        ends = deadline_from(table, moratorium, table.now)
        opened.moratorium = ends - now if isinstance(moratorium, Stretch) else ends
        if opened.is_late(ends):
            raise Refusal("The moratorium would last past the deadline, so no vote could count.")
    minute = now.replace(second=0, microsecond=0)  # some forums give only the minute
    if also and last and still_open:
        if last.opened == now and opened.offered and last.offered == opened.offered:
            raise Refusal(
                "One post's options belong to one ballot. Open the second in a post of its own, "
                "or give each question a task, as in “[ ][Route] Ford”."
            )
        opened.beside, opened.since, still_open = last.beside or last.key, minute, []
    elif last:  # a first ballot gets no start, as voting may already be under way on the forum
        ended = (last.ended if early else last.closed) or now
        opened.previous, opened.since = last.key, min(ended, now) if early else max(ended, minute)
    table.state.put(opened)
    table.state.put(Latest(ballot=opened.key))
    for each in still_open:  # closed last, since they end where the new ballot starts
        close_ballot(table, each)
    _announce(table, opened, "ballots.opened")
    voting_from = Periods(table.state).of(opened).voting_from
    if opened.method != "plain" or voting_from:
        begins = voting_from and local(table, table.author, voting_from)
        table.tell(EVERYONE, "ballots.how_to_vote", method=opened.method, begins=begins)


@verb(by=Role.QM, public=True, aliases=("extend ballot",))
def ballot_extend(table: Table, deadline: Deadline, *, number: BallotNumber | None = None) -> None:
    """Put the open ballot's deadline back by so long, or move it to a new time.

    If several are open, give the number of one.

    [[ballot extend 24h]] [[ballot extend sunday noon]]
    """
    ballot = only_open(table, number)
    ballot.deadline = deadline_from(table, deadline, max(ballot.deadline or table.now, table.now))
    _announce(table, ballot, "ballots.extended")


@verb("tally", aside=True)
def show_tally(table: Table, number: BallotNumber | None = None) -> None:
    """Count the open ballots, the last one, or the one with this number.

    Only you get the count, unless you are the QM and put it in a post with words of your own.

    [[tally]]
    """
    for ballot in asked_for(table, number):
        facts = tally_facts(table, ballot)
        if table.by_qm and table.prose:
            table.entry.aside = False
            table.tell(EVERYONE, "ballots.standing", **facts)
        else:
            table.reply("ballots.standing", **facts)
        if table.by_qm:
            suggest_merges(table, facts["tally"])


@verb(by=Role.QM, public=True, aliases=("ballot close", "close ballot", "close vote"))
def close(table: Table, number: BallotNumber | None = None) -> None:
    """End the open ballot, and put its result on the record. Later votes do not count.

    [[close]]
    """
    close_ballot(table, only_open(table, number))


def asked_for(table: Table, number: int | None) -> list[Ballot]:
    """The ballots that a tally shows."""
    return (not number and open_ballots(table.state)) or [numbered(table, number)]


def ballots_overdue(table: Table) -> list[Request]:
    """Return a request to the QM for each open ballot whose deadline has passed."""
    overdue: list[Request] = []
    votings = table.state.read_all(Voting).values()
    for voting in votings:
        ballot = numbered(table, int(voting.key))
        if ballot.is_past_deadline(table.now):
            summary = table.phrase("ballots.overdue", {"ballot": ballot})
            ways = ["close", "tally", "ballot extend 24h"]
            if len(votings) > 1:
                ways = [f"close {ballot.key}", "tally", f"ballot extend 24h number {ballot.key}"]
            overdue.append(voting.model_copy(update={"summary": summary, "settled_by": ways}))
    return overdue


def _method(**asked: bool) -> Method:
    methods: tuple[Method, ...] = ("ranked", "schulze", "scored", "approval")
    chosen = [method for method in methods if asked[method]]
    if chosen[1:]:
        raise Refusal(f"A ballot is counted one way. Choose {' or '.join(chosen)}.")
    return chosen[0] if chosen else "plain"


def _announce(table: Table, ballot: Ballot, kind: str) -> None:
    deadline = ballot.deadline and local(table, table.author, ballot.deadline)
    table.tell(EVERYONE, kind, ballot=ballot, deadline=deadline)
    summary = table.phrase("ballots.opened", {"ballot": ballot, "deadline": deadline})
    ways = [f"close {ballot.key}" if ballot.beside else "close", "tally"]
    table.state.put(Voting(key=ballot.key, summary=summary, audience=EVERYONE, settled_by=ways))
