"""The QM runs a ballot: opens it, counts it and closes it."""

import re
from contextlib import suppress
from datetime import UTC
from typing import Annotated, Any, ClassVar

from pbp.commands.pace.schedules import deadline_from, local, no_such_time, when_meant
from pbp.commands.pace.times import When
from pbp.commands.votes.ballots import Ballot, Latest, latest_ballot
from pbp.commands.votes.casting import choices_in
from pbp.commands.votes.likeness import merge_command
from pbp.commands.votes.tallying import Tally, tally
from pbp.commands.votes.vote_lines import ticked
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.grammar import split_free_text
from pbp.game.members import Role
from pbp.game.requests import Request
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


class Voting(Request):
    """Keeps an open ballot, whose key it shares, on everyone's agenda."""

    kind: ClassVar[str] = "voting"
    awaits_qm: ClassVar[bool] = False

    def grant(self, table: Table) -> None:
        _close(table, numbered(table, int(self.key)))

    def refuse(self, table: Table, reason: str) -> None:
        raise Refusal(f"End the ballot with [[close]], or take it back with [[undo {self.key}]].")


class Tie(Request):
    """It has its ballot's key."""

    kind: ClassVar[str] = "tie"

    def refuse(self, table: Table, reason: str) -> None:
        table.state.remove(self)
        table.tell(EVERYONE, "ballots.tie_stands", number=self.key, reason=reason)


def _when(table: Table, words: str) -> When:
    if when := when_meant(table, words):
        return when
    if table.entry.verb == "ballot" and not split_free_text(table.entry.command or "")[1]:
        raise Refusal("The question goes after a colon, as in [[ballot: Ford or hill?]].")
    raise no_such_time(table, words)


def _number(table: Table, word: str) -> int:
    if not re.fullmatch(r"#?\d{1,12}", word):
        raise Refusal(f"“{word}” is not a ballot's number. An option's words go after a colon.")
    return int(word.removeprefix("#"))


Deadline = Annotated[When, Reads(_when, greedy=True)]
Number = Annotated[int, Reads(_number, one_word=True)]


@verb(by=Role.QM, public=True)
def ballot(
    table: Table, deadline: Deadline | None = None, *, early: bool = False, question: Text
) -> None:
    """Put a question to the vote. A vote is a line such as “[X] Take the ford”.

    Any ballot still open is closed first. With “early”, forum votes written since the last ballot
    closed count too: use it if you asked on the forum before opening the ballot here.

    [[ballot: Ford or hill?]] [[ballot friday 18:00: Ford or hill?]] [[ballot 48h: Who leads?]]
    """
    now = table.now.astimezone(UTC)
    if (last := latest_ballot(table.state)) and not last.closed:
        _close(table, last)
    opened = Ballot(key=str(table.entry.id), question=question, opened=now)
    # A quest's first ballot may be under way on the forum already, so it has no start.
    if last and last.closed:
        # Some forums give only the minute.
        since = last.closed if early else max(last.closed, now.replace(second=0, microsecond=0))
        opened.previous, opened.since = last.key, since
    opened.deadline = deadline_from(table, deadline, table.now) if deadline else None
    with suppress(Refusal):  # too many to be compared with
        wrapped = table.source == "mail"
        opened.offered = choices_in(table.ruleset, ticked(table.prose), wrapped=wrapped)
    table.state.put(opened)
    table.state.put(Latest(ballot=opened.key))
    _announce(table, opened, "ballots.opened")


@verb(by=Role.QM, public=True, aliases=("extend ballot",))
def ballot_extend(table: Table, deadline: Deadline) -> None:
    """Put the open ballot's deadline back by so long, or move it to a new time.

    [[ballot extend 24h]] [[ballot extend sunday noon]]
    """
    ballot = _open(table)
    ballot.deadline = deadline_from(table, deadline, max(ballot.deadline or table.now, table.now))
    _announce(table, ballot, "ballots.extended")


@verb("tally", aside=True)
def show_tally(table: Table, number: Number | None = None) -> None:
    """Count the open ballot, the last one, or the one with this number.

    Only you get the count, unless you are the QM and put it in a post with words of your own.

    [[tally]]
    """
    facts = tally_facts(table, numbered(table, number))
    if table.by_qm and table.prose:
        table.entry.aside = False
        table.tell(EVERYONE, "ballots.standing", **facts)
    else:
        table.reply("ballots.standing", **facts)
    if table.by_qm:
        _suggest_merges(table, facts["tally"])


@verb(by=Role.QM, public=True, aliases=("ballot close", "close ballot", "close vote"))
def close(table: Table) -> None:
    """End the open ballot, and put its result on the record. Later votes do not count.

    [[close]]
    """
    _close(table, _open(table))


def numbered(table: Table, number: int | None = None) -> Ballot:
    """With no number, the latest."""
    ballot = table.state.get(Ballot, str(number)) if number else latest_ballot(table.state)
    if not ballot and number:
        raise Refusal(f"#{number} is not a ballot. Leave out the number for the latest one.")
    if not ballot:
        raise Refusal("There has been no ballot yet. The QM opens one with “ballot: QUESTION”.")
    return ballot


def tally_facts(table: Table, ballot: Ballot) -> dict[str, Any]:
    deadline = ballot.deadline and local(table, table.author, ballot.deadline)
    return {"tally": tally(table, ballot), "deadline": deadline, "now": table.now}


def merges_for(count: Tally) -> list[str]:
    """The commands that would merge the options that look alike."""
    return [merge_command(count.ballot, one.choice, kept.choice) for one, kept in count.lookalikes]


def ballots_overdue(table: Table) -> list[Request]:
    """Once the votes have stopped, a ballot waits on the QM."""
    overdue: list[Request] = []
    for voting in table.state.read_all(Voting).values():
        ballot = numbered(table, int(voting.key))
        if ballot.deadline and ballot.deadline < table.now:
            summary = table.phrase("ballots.overdue", {"ballot": ballot})
            ways = ["close", "tally", "ballot extend 24h"]
            overdue.append(voting.model_copy(update={"summary": summary, "settled_by": ways}))
    return overdue


def _open(table: Table) -> Ballot:
    if (ballot := numbered(table)).closed:
        raise Refusal(f"No ballot is open: #{ballot.key} has closed.")
    return ballot


def _announce(table: Table, ballot: Ballot, kind: str) -> None:
    deadline = ballot.deadline and local(table, table.author, ballot.deadline)
    table.tell(EVERYONE, kind, ballot=ballot, deadline=deadline)
    summary = table.phrase("ballots.opened", {"ballot": ballot, "deadline": deadline})
    table.state.put(
        Voting(key=ballot.key, summary=summary, audience=EVERYONE, settled_by=["close", "tally"])
    )


def _close(table: Table, ballot: Ballot) -> None:
    ballot.closed = table.now.astimezone(UTC)
    if voting := table.state.get(Voting, ballot.key):
        table.state.remove(voting)
    declare(table, ballot, again=False)


def declare(table: Table, ballot: Ballot, *, again: bool) -> None:
    count = tally(table, ballot)
    table.tell(EVERYONE, "ballots.closed", tally=count, again=again)
    _suggest_merges(table, count)
    await_tiebreak(table, count)


def _suggest_merges(table: Table, count: Tally) -> None:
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
