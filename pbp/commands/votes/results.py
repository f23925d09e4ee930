"""Putting a ballot's result on the record, and asking the QM to settle what is left open."""

from datetime import UTC
from typing import Any, ClassVar

from pbp.commands.pace.schedules import local
from pbp.commands.votes.arguments import numbered
from pbp.commands.votes.ballots import Ballot, Grouping
from pbp.commands.votes.likeness import merge_suggestion
from pbp.commands.votes.tallying import Tally, tally
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.requests import Request
from pbp.game.revisions import Revision
from pbp.game.table import Table
from pbp.refusal import Refusal


class Voting(Request):
    """The request that keeps an open ballot on everyone's agenda. It has the ballot's key."""

    kind: ClassVar[str] = "voting"
    awaits_qm: ClassVar[bool] = False

    def grant(self, table: Table) -> None:
        close_ballot(table, numbered(table, int(self.key)))

    def refuse(self, table: Table, reason: str) -> None:
        raise Refusal(f"End the ballot with [[close]], or take it back with [[undo {self.key}]].")


class Tie(Request):
    """The request for the QM's casting vote in a tied ballot. It has the ballot's key."""

    kind: ClassVar[str] = "tie"

    def refuse(self, table: Table, reason: str) -> None:
        table.state.remove(self)
        table.tell(EVERYONE, "ballots.tie_stands", number=self.key, reason=reason)


def tally_facts(table: Table, ballot: Ballot, by: Grouping | None = None) -> dict[str, Any]:
    deadline = ballot.deadline and local(table, table.author, ballot.deadline)
    return {"tally": tally(table, ballot, by), "deadline": deadline, "now": table.now}


def merges_for(count: Tally) -> list[str]:
    """Suggest the commands that would merge the options that look alike."""
    pairs = count.lookalikes()
    return [merge_suggestion(count.ballot.key, one.choice, kept.choice) for one, kept in pairs]


def close_ballot(table: Table, ballot: Ballot) -> None:
    ballot.by, ballot.closed = ballot.grouping, table.now.astimezone(UTC)
    revisions = table.state.read_all(Revision).values()
    ballot.retracted = [int(each.key) for each in revisions if each.retracted]
    if voting := table.state.get(Voting, ballot.key):
        table.state.remove(voting)
    declare(table, ballot, again=False)


def declare(table: Table, ballot: Ballot, *, again: bool) -> None:
    count = tally(table, ballot)
    table.tell(EVERYONE, "ballots.closed", tally=count, again=again)
    if count.uncounted:
        table.tell(QM_ONLY, "ballots.uncounted", votes=count.uncounted)
    suggest_merges(table, count)
    await_tiebreak(table, count)


def suggest_merges(table: Table, count: Tally) -> None:
    if merges := merges_for(count):
        table.tell(QM_ONLY, "ballots.lookalikes", merges=merges)


def await_tiebreak(table: Table, count: Tally) -> None:
    ballot = count.ballot
    if tied := count.tied:
        summary = table.phrase("ballots.tie", {"ballot": ballot, "tied": tied})
        ways = merges_for(count)[:3]
        ways += [f"tiebreak {ballot.key}: {option.title[:80]}" for option in tied[:3]]
        table.state.put(Tie(key=ballot.key, summary=summary, audience=EVERYONE, settled_by=ways))
    elif tie := table.state.get(Tie, ballot.key):
        table.state.remove(tie)
