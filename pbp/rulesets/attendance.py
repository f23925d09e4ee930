"""Keeping any ruleset's fight moving: early turns are played, and the absent are passed over."""

from pbp.commands.early import play_held
from pbp.commands.pace.absence import MissedTurn, absence_of
from pbp.game.audience import EVERYONE
from pbp.game.members import Member
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.turn_order import TurnOrder


def keep_moving(table: Table, order: TurnOrder) -> None:
    """Run the fight on until it needs someone to write.

    This stops after setting one fighter's commands going, since they may end the fight. The engine
    calls a ruleset's `after_post` again when they have run.
    """
    _pass_missed_turn(table, order)
    while True:
        up = order.up()
        if any(play_held(table, sheet) for sheet in up) or order.play_foe():
            return
        # If every player is away the whole fight waits, so that the foes do not win it unopposed.
        anyone_here = any(one.players and not is_away(table, one) for one in order.fighting())
        if absent := [sheet for sheet in up if anyone_here and is_away(table, sheet)]:
            order.pass_turn(absent)
            order.say_away(absent)
        elif not order.advance():
            return


def _pass_missed_turn(table: Table, order: TurnOrder) -> None:
    missed = table.state.get(MissedTurn, table.author.key)
    if missed and missed.post == table.post and not missed.passed:
        missed.passed = True
        silent = [sheet for sheet in order.up() if missed.key in sheet.players]
        order.pass_turn(silent)
        table.tell(EVERYONE, "pace.turn_missed", names=[sheet.name for sheet in silent])


def is_being_undone(table: Table, kind: str) -> bool:
    """Whether the QM has just undone a change to this kind of record.

    The QM may be undoing several steps, so the fight must not replay the last one by itself.
    """
    last = table.history.entry(table.history.next_entry - 1) if table.by_qm else None
    return bool(last and last.undoes and any(change.kind == kind for change in last.changes))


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
    """Return the character if this member must name them with “as”, or else None."""
    return None if [own.key for own in table.characters_of(member)] == [sheet.key] else sheet
