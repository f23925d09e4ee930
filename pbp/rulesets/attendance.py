"""Whom a fight waits for, when players go away or leave the game."""

from pbp.commands.pace.absence import absence_of
from pbp.game.members import Member
from pbp.game.sheet import Sheet
from pbp.game.table import Table


def is_away(table: Table, sheet: Sheet) -> bool:
    """Whether each of a hero's players is away or has left."""
    players = _still_playing(table, sheet)
    return bool(sheet.players) and all(absence_of(table, player) for player in players)


def who_plays(table: Table, sheet: Sheet) -> list[str]:
    """The members who owe this character's turn. With no player left, that is the QMs."""
    return _still_playing(table, sheet) or table.qms()


def _still_playing(table: Table, sheet: Sheet) -> list[str]:
    members = table.state.read_all(Member)
    return [player for player in sheet.players if not members[player].left]


def as_needed(table: Table, sheet: Sheet, member: str) -> Sheet | None:
    """The character, if this member's commands must name them after “as”."""
    return None if [own.key for own in table.characters_of(member)] == [sheet.key] else sheet
