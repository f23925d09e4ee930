"""Every player can read a hero's sheet, so words from a private thread wait before going there."""

import json
from typing import ClassVar

from pbp.game.audience import Thread
from pbp.game.invocation import Invocation
from pbp.game.names import fold
from pbp.game.sheet import Sheet
from pbp.game.state import Fields, Record
from pbp.game.table import Table

_NOT_WORDS = ("status", "players")


class WaitingChange(Record):
    """A command that waits until its words may be public, keyed by the entry that held it."""

    kind: ClassVar[str] = "waiting_change"

    member: str
    command: Invocation
    thread: Thread
    players: list[str]
    """The players who may release the command."""

    def release(self, table: Table) -> None:
        table.state.remove(self)
        here, table.thread = table.thread, self.thread
        table.follow_up(self.command.model_copy(update={"released": True}), by=self.member)
        table.thread = here


def edited_heroes(table: Table) -> list[Sheet]:
    return [sheet for sheet in table.state.edited(Sheet) if not sheet.npc]


def gaining_words(table: Table) -> list[Sheet]:
    """Return the heroes whose sheets have gained words that were typed in the running command."""
    typed = {word for word in fold(table.invocation.typed).split() if not word.isdigit()}
    return [
        sheet
        for sheet in edited_heroes(table)
        if typed & (_words(sheet.dump()) - _words(table.state.record(Sheet.kind, sheet.key) or {}))
    ]


def hold_change(table: Table, sheets: list[Sheet]) -> None:
    command, players = table.invocation, [key for sheet in sheets for key in sheet.players]
    table.state.put(
        WaitingChange(
            key=str(table.entry.id),
            member=table.author.key,
            command=command,
            thread=table.thread,
            players=players,
        )
    )
    table.tell(
        table.thread.audience,
        "threads.change_waits",
        command=command.typed,
        names=[sheet.name for sheet in sheets],
        in_scene=bool(table.thread.scene),
    )


def _words(fields: Fields) -> set[str]:
    shown = {name: value for name, value in fields.items() if name not in _NOT_WORDS}
    return set(fold(json.dumps(shown, ensure_ascii=False)).split())
