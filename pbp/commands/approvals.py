"""The QM settles open requests."""

from typing import Annotated

from pbp.commands.beliefs import BeliefClaim, Payment
from pbp.game.members import Role
from pbp.game.requests import Request, open_requests
from pbp.game.table import Table
from pbp.game.values import NUMBER, Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


def _request(table: Table, word: str) -> Request:
    number = NUMBER.read(table, word)
    waiting = {request.key: request for request in open_requests(table.state)}
    if str(number) not in waiting:
        listing = ", ".join(f"#{key}" for key in list(waiting)[:20]) or "none"
        raise Refusal(f"#{number} is not waiting on you; it may be settled. Open now: {listing}.")
    return waiting[str(number)]


Open = Annotated[Request, Reads(_request, one_word=True)]


@verb(by=Role.QM)
def approve(
    table: Table,
    number: Open,
    *,
    glory: Payment | None = None,
    dice: Payment | None = None,
    reason: Text = "",
) -> None:
    """Say yes to a claim, or to anything else that status lists as waiting.

    [[approve 12]] [[approve 12 glory 2 dice 3: splendidly done]]
    """
    table.move_to(number.thread, words=reason)
    if isinstance(number, BeliefClaim):
        number.grant(table, glory, dice, reason)
    elif glory is None and dice is None:
        table.state.remove(number)
        number.grant(table)
        if reason:
            table.tell(number.audience, "table.approved", request=number, reason=reason)
    else:
        raise Refusal(f"#{number.key} is not a belief claim, so it pays no Glory or dice.")


@verb(by=Role.QM)
def deny(table: Table, number: Open, *, reason: Text = "") -> None:
    """Say no to a claim or a request, or withdraw a call.

    [[deny 12: not yet]]
    """
    table.move_to(number.thread, words=reason)
    number.refuse(table, reason)
