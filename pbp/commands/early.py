"""Turns posted early. Mail is slow, so a fight holds a player's commands until their turn comes."""

from collections.abc import Callable
from typing import ClassVar

from pydantic import BaseModel

from pbp.game.audience import EVERYONE, with_qm
from pbp.game.invocation import Invocation
from pbp.game.ledger import Entry
from pbp.game.sheet import Sheet
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.verbs import verb
from pbp.refusal import Refusal

MAX_HELD = 20


class HeldCommand(BaseModel):
    member: str
    command: Invocation
    entry: int | None = None
    """The number of the entry that held it. Like `post`, 0.3.0 did not store it."""
    post: int | None = None


class EarlyTurn(Record):
    """The commands that wait for one character's turn in a fight, keyed by the character."""

    kind: ClassVar[str] = "early_turn"
    business = "own"

    held: list[HeldCommand] = []
    thread: str = ""
    """The key of the thread whose fight it is."""


def hold_for_turn(table: Table, sheet: Sheet) -> None:
    """Keep the running command, unrolled, until `play_held`."""
    turn = table.state.ensure(EarlyTurn, sheet.key)
    if len(turn.held) >= MAX_HELD:
        raise Refusal(f"{MAX_HELD} commands already wait for that turn. [[withdraw]] clears them.")
    command = table.invocation.for_actor(sheet.key)
    turn.held.append(
        HeldCommand(member=table.author.key, command=command, entry=table.entry.id, post=table.post)
    )
    turn.thread = table.thread.key
    audience = with_qm(table.author.key, *sheet.players)
    table.tell(audience, "table.held", sheet=sheet, command=command.typed, category="held")


def change_of_mind(table: Table, sheet: Sheet, is_replaced: Callable[[Invocation], bool]) -> None:
    """Drop what an earlier post had planned, where the running command takes its place."""
    if turn := table.state.get(EarlyTurn, sheet.key):
        old = [each for each in turn.held if each.post != table.post and is_replaced(each.command)]
        turn.held = [each for each in turn.held if each not in old]
        if old:
            commands = [each.command.typed for each in old]
            audience = with_qm(table.author.key, *sheet.players)
            table.tell(audience, "table.replaced", commands=commands, category="held")


def play_held(table: Table, sheet: Sheet) -> bool:
    """Run what was held for this character, straight after the running command."""
    if not (turn := table.state.get(EarlyTurn, sheet.key)):
        return False
    table.state.remove(turn)
    if not sheet.npc:
        # The result appears in someone else's post, so it needs a byline for its own author.
        author = table.name_of(turn.held[0].member)
        table.credit(sheet)
        table.tell(
            EVERYONE, "table.posted_early", category="byline", name=sheet.name, author=author
        )
    for held in turn.held:
        table.follow_up(held.command, by=held.member)
    return True


def withdraw_held(table: Table, entry: Entry) -> bool:
    """Take back the command that this entry held, and return whether it was still waiting."""
    turn = table.state.get(EarlyTurn, entry.character or "")
    if not turn or all(each.entry != entry.id for each in turn.held):
        return False
    turn.held = [each for each in turn.held if each.entry != entry.id]
    if not turn.held:
        table.state.remove(turn)
    return True


def drop_all_held(table: Table) -> None:
    for turn in table.state.all(EarlyTurn):
        if turn.thread == table.thread.key:
            table.state.remove(turn)


@verb()
def withdraw(table: Table) -> None:
    """Take back the commands that you posted ahead of your turn in a fight.

    [[withdraw]]
    """
    sheet = table.actor(Sheet)
    if not (turn := table.state.get(EarlyTurn, sheet.key)):
        raise Refusal(f"Nothing is waiting for the turn of {sheet.name}.")
    table.state.remove(turn)
    table.tell(with_qm(table.author.key, *sheet.players), "table.withdrawn", sheet=sheet)
