"""The QM amends a count: changes its rules, leaves a voter out, merges wordings or breaks a tie."""

from pbp.commands.votes.arguments import BallotNumber, PostTime, numbered
from pbp.commands.votes.balloting import asked_for
from pbp.commands.votes.ballots import Ballot, Grouping, Method
from pbp.commands.votes.choices import wording
from pbp.commands.votes.contests import Option
from pbp.commands.votes.forum_names import reader_key
from pbp.commands.votes.results import Tie, await_tiebreak, declare, tally_facts
from pbp.commands.votes.tallying import tally
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.members import Role
from pbp.game.names import unknown
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


@verb(by=Role.QM, public=True)
def recount(
    table: Table,
    number: BallotNumber | None = None,
    method: Method | None = None,
    *,
    by: Grouping | None = None,
    from_: PostTime | None = None,
) -> None:
    """Count a ballot another way from now on, or put a closed one's result on the record again.

    “from” takes the forum post at which its votes start. “by” says what makes one option.

    [[recount]] [[recount ranked]] [[recount by block]]
    """
    ballot = numbered(table, number)
    if not (ballot.closed or method or by or from_):
        raise Refusal(
            f"Ballot #{ballot.key} is still open. [[tally]] counts it; [[close]] ends it."
        )
    ballot.method, ballot.start = method or ballot.method, from_ or ballot.start
    ballot.by = by or ballot.grouping
    if ballot.closed:
        declare(table, ballot, again=True)
    else:
        table.tell(EVERYONE, "ballots.standing", **tally_facts(table, ballot))


@verb(by=Role.QM, public=True)
def exclude(table: Table, number: BallotNumber | None = None, *, name: Text) -> None:
    """Stop counting someone's votes, in the open ballots or else the last, and in those to come.

    [[exclude: Sockpuppet]]
    """
    name = name.removeprefix("@")
    ballots = _ballots_ahead(table, number)
    before = sum(tally(table, ballot).voters for ballot in ballots)
    for ballot in ballots:
        ballot.excluded = [*_without(ballot, name), name]
    lost = sum(tally(table, ballot).voters for ballot in ballots) < before
    table.tell(QM_ONLY, "ballots.excluded", name=name, had_voted=lost)
    _declare_again(table, ballots)


@verb(by=Role.QM, public=True)
def include(table: Table, number: BallotNumber | None = None, *, name: Text) -> None:
    """Count the votes of someone who was excluded.

    [[include: Sockpuppet]]
    """
    ballots = _ballots_ahead(table, number)
    if all(_without(ballot, name) == ballot.excluded for ballot in ballots):
        raise unknown("excluded voter", name, ballots[-1].excluded)
    for ballot in ballots:
        ballot.excluded = _without(ballot, name)
    table.tell(QM_ONLY, "ballots.included", name=name)
    _declare_again(table, ballots)


@verb(by=Role.QM, public=True)
def merge(table: Table, number: BallotNumber | None = None, *, wordings: Text) -> None:
    """Count several wordings as one option. Put | between them; the last one's words are kept.

    Enough of each to tell it from the others will do.

    [[merge: Cross the river | Take the ford]]
    """
    ballot = numbered(table, number)
    count = tally(table, ballot)
    options = list(dict.fromkeys([*count.options, *count.offered]))
    *others, kept = (_option(words, options) for words in wordings.split("|"))
    if not (others := [option for option in dict.fromkeys(others) if option is not kept]):
        raise Refusal("Name two different options, as in [[merge: Cross over | Take the ford]].")
    gone = [option.key for option in others]
    followers = [key for key, target in ballot.merged.items() if target in gone]
    ballot.merged |= dict.fromkeys([*gone, *followers], kept.key)
    ballot.merged.pop(kept.key, None)
    table.tell(EVERYONE, "ballots.merged", others=others, kept=kept)
    if ballot.closed:
        declare(table, ballot, again=True)


@verb(by=Role.QM, public=True, aliases=("break tie", "tie break"))
def tiebreak(table: Table, number: BallotNumber | None = None, *, winner: Text) -> None:
    """Choose among the options that tied when a ballot closed.

    [[tiebreak: Take the ford]]
    """
    ties = [int(tie.key) for tie in table.state.all(Tie)]
    ballot = numbered(table, number or max(ties, default=None))
    if not ballot.closed:
        raise Refusal("The ballot is still open. End it first, with [[close]].")
    if not (tied := tally(table, ballot).tied):
        raise Refusal(f"Ballot #{ballot.key} has no tie to break.")
    chosen = _option(winner, tied, "tied option")
    ballot.favoured.append(chosen.key)
    table.tell(EVERYONE, "ballots.tie_broken", ballot=ballot, chosen=chosen)
    await_tiebreak(table, tally(table, ballot))


def _ballots_ahead(table: Table, number: int | None) -> list[Ballot]:
    return [numbered(table, int(ballot.key)) for ballot in asked_for(table, number)]


def _without(ballot: Ballot, name: str) -> list[str]:
    return [each for each in ballot.excluded if reader_key(each) != reader_key(name)]


def _declare_again(table: Table, ballots: list[Ballot]) -> None:
    for ballot in ballots:
        if ballot.closed:
            declare(table, ballot, again=True)


def _option(words: str, options: list[Option], what: str = "option") -> Option:
    wanted = wording(words)
    found = (
        [option for option in options if wanted == wording(option.title)]
        or [option for option in options if wanted == wording(option.label)]
        or [option for option in options if wanted and wanted in wording(option.title)]
    )
    if not found:
        raise unknown(what, words.strip(), (option.title for option in options))
    if len(found) > 1:
        titles = " or ".join(f"“{option.title}”" for option in found[:5])
        raise Refusal(f"“{words.strip()}” could be {titles}. Give more of it.")
    return found[0]
