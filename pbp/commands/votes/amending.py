"""The QM amends a ballot's result: counts it again, merges wordings, or breaks a tie."""

from pbp.commands.votes.balloting import Number, Tie, await_tiebreak, declare, numbered
from pbp.commands.votes.tallying import Option, tally
from pbp.commands.votes.vote_lines import wording
from pbp.game.audience import EVERYONE
from pbp.game.members import Role
from pbp.game.names import unknown
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


@verb(by=Role.QM, public=True)
def recount(table: Table, number: Number | None = None) -> None:
    """Put a closed ballot's result on the record again, after importing votes that were in time.

    [[recount]]
    """
    ballot = numbered(table, number)
    if not ballot.closed:
        raise Refusal(
            f"Ballot #{ballot.key} is still open. [[tally]] counts it; [[close]] ends it."
        )
    declare(table, ballot, again=True)


@verb(by=Role.QM, public=True)
def merge(table: Table, number: Number | None = None, *, wordings: Text) -> None:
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
def tiebreak(table: Table, number: Number | None = None, *, winner: Text) -> None:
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
