"""Who gives and who gets, when things or money change hands."""

from contextlib import suppress

from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.refusal import Refusal

COINS = {"penny", "pence", "coin", "silver", "piece", "sp", "sceatta"}


def is_a_gift_of_the_qm(table: Table, to: list[Sheet]) -> bool:
    """Whether the things come from no one's sheet. Only such a gift can go to several."""
    if table.by_qm and not table.acting_as:
        for sheet in to:
            table.limit(sheet.status == "active", f"{sheet.name} is {sheet.status}.")
        if len(to) == 1:
            table.credit(to[0])
        return True
    if len(to) > 1:
        raise Refusal("Give to one character at a time.")
    return False


def comrade_called(table: Table, name: str) -> Sheet | None:
    """None for a ferryman, or anyone else who is not of the party."""
    with suppress(Refusal):
        if name and (sheet := table.character(name)).in_party:
            return sheet
    return None
