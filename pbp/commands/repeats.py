"""A roll repeated before the QM has moved the story on is kept, and flagged for the QM."""

from typing import ClassVar

from pbp.commands.undo import past_entry, void
from pbp.dice import tree
from pbp.dice.notation import parse
from pbp.game.audience import QM_ONLY
from pbp.game.members import Role, qms_presence
from pbp.game.requests import Request
from pbp.game.state import Record
from pbp.game.table import Table

REMEMBERED = 20


class Tried(Record):
    """A member's latest rolls since the QM last told more of the story."""

    kind: ClassVar[str] = "tried"
    on_ledger: ClassVar[bool] = False

    since: int = 0
    first: dict[str, tuple[int, int]] = {}
    """The entry and post numbers of the first roll of each kind."""
    flagged: list[str] = []


class Repeat(Request):
    kind: ClassVar[str] = "repeat"

    def grant(self, table: Table) -> None:
        table.tell(QM_ONLY, "rolls.repeat_stands", number=self.key)

    def refuse(self, table: Table, reason: str) -> None:
        void(table, past_entry(table, self.key), reason)
        table.state.remove(self)


def flag_if_repeated(table: Table, topic: str, *, called_for: bool) -> None:
    """Tell the QM if a player has repeated a roll.

    Its label is ignored, as it is easily changed.
    """
    if table.author.role is not Role.PLAYER:
        return
    story = qms_presence(table.state).last_story
    tried = table.state.get(Tried, table.author.key)
    if not tried or tried.since != story:
        tried = table.state.put(Tried(key=table.author.key, since=story))

    entry = table.entry
    what = f"{entry.character} {entry.verb} {_in_effect(topic) if entry.verb == 'roll' else topic}"
    first, post = tried.first.get(what, (0, 0))
    if called_for or not first:
        tried.first = dict([*tried.first.items(), (what, (entry.id, table.post))][-REMEMBERED:])
        return
    if entry.verb == "roll" and post == table.post:  # one post often needs the same dice twice
        return
    table.tell(QM_ONLY, "rolls.repeated", who=entry.who, number=entry.id, first=first)
    if what not in tried.flagged:  # one item in the QM's queue, however often it is repeated
        tried.flagged = [*tried.flagged, what][-REMEMBERED:]
        Repeat.open(table, settled_by=[f"approve {entry.id}", f"rule {entry.id} void"])


def _in_effect(notation: str) -> str:
    """Return a key that is the same for equivalent dice, such as `1d20` and `1d20+1-1`."""
    expression = parse(notation)[0]
    lowest, highest = zip(*(dice.bounds for dice in expression.pools), strict=True)
    totals = [tree.evaluate(expression.root, extreme) for extreme in (lowest, highest)]
    return f"{sorted(dice.notation for dice in expression.pools)} {totals}"
