"""Casting a vote: by lines in a post's prose, or by command."""

import re
from datetime import UTC
from typing import Annotated

from pbp.commands.pace.schedules import local
from pbp.commands.votes.ballots import Ballot, Vote, ballot_at, vote_key
from pbp.commands.votes.forum_names import linked, reader_key
from pbp.commands.votes.likeness import is_part_of, merge_command, resembled
from pbp.commands.votes.tallying import label
from pbp.commands.votes.vote_lines import Choice, has_marker, is_tally, read_choices
from pbp.commands.votes.voters import name_meant
from pbp.game.audience import EVERYONE, with_qm
from pbp.game.members import Member, Role
from pbp.game.names import fold
from pbp.game.ruleset import Ruleset
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


def choices_in(ruleset: Ruleset, prose: str, *, wrapped: bool = False) -> list[Choice]:
    if not has_marker(prose):
        return []
    headings = {fold(h) for name, others in ruleset.sections.items() for h in (name, *others)}
    return read_choices(prose, wrapped=wrapped, sheet_headings=headings)


@verb("vote", aside=True)
def vote_for(
    table: Table,
    option: Annotated[str, Reads(lambda table, words: words, greedy=True)] = "",
    *,
    words: Text = "",
) -> None:
    """Vote in the open ballot, as a line such as “[X] Take the ford” does.

    Enough of an offered option to tell it from the others will do.

    [[vote hill]] [[vote: Wait for dawn, and then cross]]
    """
    if _is_a_qm(table):
        raise Refusal("The QM has no vote, but settles a tie with “tiebreak”.")
    typed = ": ".join(filter(None, [re.sub(r"(?i)^(for|to)( |$)", "", option), words]))
    if not (choices := read_choices(typed if has_marker(typed) else f"[X] {typed}")):
        raise Refusal("Say what you vote for, as in [[vote: Take the ford]].")
    ballot = ballot_at(table.state, table.written or table.now)
    meant = [each for each in (ballot.offered if ballot else ()) if is_part_of(typed, each.words)]
    _cast(table, meant if len(meant) == 1 else choices)


def cast_votes(table: Table) -> None:
    # The QM's lines offer options. On a forum, an edit can take a post's votes out again.
    if _is_a_qm(table) or not (has_marker(table.prose) or table.source == "forum"):
        return
    table.entry.verb, table.entry.aside = "vote", True
    if table.thread.is_private:
        if ballot_at(table.state, table.now):
            table.reply("threads.vote_in_private")
        return
    try:
        choices = choices_in(table.ruleset, table.prose, wrapped=table.source == "mail")
    except Refusal as refusal:
        table.reply("ballots.not_counted", reason=str(refusal))
        return
    _cast(table, choices)


def _is_a_qm(table: Table) -> bool:
    """On a forum a QM writes with a player's rights, so ask the roster."""
    member = table.state.read_all(Member).get(table.author.key)
    return bool(member and member.is_qm)


def _cast(table: Table, choices: list[Choice]) -> None:
    written = (table.written or table.now).astimezone(UTC)
    ballot = ballot_at(table.state, written)
    if ballot and ballot.takes(written):
        vote = table.state.get(Vote, vote_key(ballot, table.author.key))
        if choices or (vote and table.source == "forum"):
            vote = vote or table.state.put(_blank(table, ballot))
            replaces = any(cast.post != table.post for cast in vote.casts)
            vote.cast(table.post, written, choices)
            if choices:
                _confirm(table, ballot, choices, replaces, vote.casts[-1].written == written)
        if not choices and has_marker(table.prose):
            table.reply("ballots.pasted_tally" if is_tally(table.prose) else "ballots.no_vote_line")
    elif choices and ballot and ballot.is_late(written):
        ended = min(moment for moment in (ballot.deadline, ballot.closed) if moment)
        when = local(table, table.author, ended)
        table.tell(with_qm(table.author.key), "ballots.too_late", ballot=ballot, ended=when)
    elif choices:
        table.reply("ballots.none_open")


def _blank(table: Table, ballot: Ballot) -> Vote:
    author = table.author
    return Vote(key=vote_key(ballot, author.key), voter=author.key, name=author.name)


def _confirm(
    table: Table, ballot: Ballot, choices: list[Choice], replaces: bool, stands: bool
) -> None:
    is_reader = table.author.role is Role.READER
    table.tell(
        with_qm(table.author.key) if is_reader else EVERYONE,
        "ballots.counted" if stands else "ballots.superseded",
        who=table.author.name,
        ballot=ballot,
        votes=[(c.task, label(c), not is_reader and _leader(table, ballot, c)) for c in choices],
        replaces=replaces,
    )
    for choice in choices if stands and not is_reader else ():
        like = None if choice.key in ballot.merged else resembled(choice, ballot.offered)
        if like and not _leader(table, ballot, choice):
            table.tell(
                with_qm(table.author.key),
                "ballots.counted_apart",
                offered=like,
                write_in=choice,
                merge=merge_command(ballot, choice, like),
            )


def _leader(table: Table, ballot: Ballot, choice: Choice) -> str | None:
    """The voter whom a line names, found without reading the whole ballot."""
    if choice.details or not (name := name_meant(ballot, choice.words)):
        return None
    as_reader = reader_key(choice.words.removeprefix("@"))
    keys = [m.key for m in table.members() if name_meant(ballot, f"@{m.name}") == name]
    if member := linked(table.members()).get(as_reader):
        keys.append(member.key)
    for key in (*keys, as_reader):
        if key != table.author.key and (vote := table.state.get(Vote, vote_key(ballot, key))):
            return vote.name
    return None
