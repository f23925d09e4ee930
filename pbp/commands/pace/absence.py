"""Players who are away are not waited for, and not nudged."""

from datetime import datetime, time
from typing import Annotated, ClassVar

from pydantic import AwareDatetime

from pbp.commands.pace.schedules import local, no_such_time, players_named, when_meant
from pbp.commands.pace.times import Stretch
from pbp.game.audience import EVERYONE, with_qm
from pbp.game.members import Member, Presence
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal

BACK_AT = time(9)


class Absence(Record):
    """A member's time away, keyed by the member."""

    kind: ClassVar[str] = "absence"
    business = "own"

    post: int
    """The post in which this spell away was first announced."""
    until: AwareDatetime | None = None
    """When the absence ends. If None, it lasts until the member's next post."""


class MissedTurn(Record):
    """A player's latest turn in a fight that a deadline has passed. Keyed by the member."""

    kind: ClassVar[str] = "missed_turn"
    on_ledger: ClassVar[bool] = False

    post: int
    """The post in which it is passed."""
    passed: bool = False


def absence_of(table: Table, member: str) -> Absence | None:
    if not (absence := table.state.read_all(Absence).get(member)):
        return None
    if absence.until:
        return absence if table.now < absence.until else None
    return None if has_posted_since(table, member, absence.post) else absence


def has_posted_since(table: Table, member: str, post: int) -> bool:
    presence = table.state.read_all(Presence).get(member)
    return bool(presence and presence.last_post > post)


def _return(table: Table, words: str) -> datetime:
    if not (when := when_meant(table, words, BACK_AT)):
        raise no_such_time(table, words)
    return when.after(local(table, table.author, table.now)) if isinstance(when, Stretch) else when


@verb(aside=True)
def away(
    table: Table,
    until: Annotated[datetime, Reads(_return, greedy=True)] | None = None,
    *,
    reason: Text = "",
) -> None:
    """Tell the table that you are away, so that no turn waits for you and you are not nudged.

    With no date it lasts until your next post. Only the QM is told the reason. Your standing
    order, if you have one, is played at every deadline meanwhile.

    [[away until monday]] [[away 2 weeks: walking in Wales]]
    """
    member = _traveller(table)
    if not until and reason.lower().startswith(("until ", "till ")):
        until, reason = _return(table, reason), ""
    already = absence_of(table, member.key)
    post = already.post if already and until else table.post
    table.state.put(Absence(key=member.key, post=post, until=until))
    until = until and local(table, member, until)
    table.tell(EVERYONE, "pace.away", who=member.name, until=until, category="presence")
    if reason:
        table.tell(with_qm(member.key), "pace.away_because", reason=reason, secret=True)


@verb(aside=True)
def back(table: Table) -> None:
    """Say that you are back sooner than you thought.

    [[back]]
    """
    member = _traveller(table)
    if absence := table.state.get(Absence, member.key):
        table.state.remove(absence)
    table.tell(EVERYONE, "pace.back", who=member.name, category="presence")


def _traveller(table: Table) -> Member:
    """Return the member who is leaving or returning: the author, or the player a QM names."""
    named = players_named(table, table.acting_as or "")
    if not table.by_qm:
        if named and table.author.key not in named:
            raise Refusal("Only the QM can say that of another player.")
        return table.author
    if len(named) != 1:
        raise Refusal("Say which player: add “as NAME”. For news of yourself, use “ooc”.")
    return table.state.read_all(Member)[named[0]]
