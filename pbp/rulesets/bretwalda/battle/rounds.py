"""Rounds and turns. After every post the fight runs on until it needs someone to write."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pbp.commands.calls.call import Call
from pbp.commands.early import EarlyTurn, drop_all_held, play_held
from pbp.game.audience import EVERYONE, QM_ONLY, Audience, with_qm
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Characters, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attendance import is_away
from pbp.rulesets.bretwalda.battle.attacks import AskedInstant, attack
from pbp.rulesets.bretwalda.battle.fight import SIDES, Fight, Side, current_fight
from pbp.rulesets.bretwalda.battle.initiative import Tie, roll_initiative
from pbp.rulesets.bretwalda.battle.turns import has_acted
from pbp.rulesets.bretwalda.hero import Hero, hero


@dataclass
class Row:
    """A fighter's line in the summary of a round."""

    sheet: Hero
    fled: bool
    up: bool
    melee: list[Hero]


def move_the_fight_on(table: Table) -> None:
    if table.author.role is Role.READER:
        return
    fight = table.state.get(Fight, table.thread.key)
    if not fight or not fight.round or _is_being_undone(table):
        return
    if beaten := [side for side in SIDES if not fight.able(table, side)]:
        _end(table, fight, beaten=beaten[0])
        return
    while True:
        up = _still_up(table, fight, fight.up)
        if _play_what_was_left(table, fight, up):
            return
        if absent := [sheet for sheet in up if _can_be_passed(table, fight, sheet)]:
            _pass(table, fight, absent, away=True)
        elif up:
            fight.up = [sheet.key for sheet in up]
            _remind_of_main_action(table, fight, up)
            return
        elif _call_up(table, fight):
            _say_who_is_up(table, fight)
        else:
            if not fight.order:
                roll_initiative(table, fight)
            begin_round(table, fight)


def begin_round(table: Table, fight: Fight, without: Sequence[str] = ()) -> None:
    fight.round += 1
    fight.waiting = [key for key in fight.fighters if key not in without]
    if fight.foes_press:
        fight.set_foes_on(table)
    _call_up(table, fight)
    table.tell(EVERYONE, "bretwalda_battle.turn_order", category="turn", **_summary(table, fight))
    if npcs := [sheet for sheet in fight.able(table) if sheet.npc]:
        table.tell(QM_ONLY, "bretwalda_battle.turn_hit_points", category="turn", npcs=npcs)


def _call_up(table: Table, fight: Fight) -> bool:
    """Start the next turn of this round, if there is one. In a surprise, all act together."""
    for band in [place.who for place in fight.order] or [list(fight.fighters)]:
        due = [key for key in band if key in fight.waiting]
        fight.waiting = [key for key in fight.waiting if key not in due]
        fight.up = [sheet.key for sheet in _still_up(table, fight, due)]
        if fight.up:
            return True
    return False


def _say_who_is_up(table: Table, fight: Fight) -> None:
    """Players need no word of a foe whose attack follows at once."""
    awaited = not all(fight.fighters[key].will_attack for key in fight.up)
    up = _still_up(table, fight, fight.up)
    table.tell(EVERYONE if awaited else QM_ONLY, "bretwalda_battle.turn_up", category="turn", up=up)


def _still_up(table: Table, fight: Fight, keys: list[str]) -> list[Hero]:
    sheets = (hero(table, key) for key in keys if not has_acted(fight.spent(key)))
    return [sheet for sheet in sheets if fight.is_able(sheet)]


def _play_what_was_left(table: Table, fight: Fight, up: list[Hero]) -> bool:
    """Play one fighter's early turn or ordered attack, since it may end the fight for the rest."""
    for sheet in up:
        fighter = fight.fighters[sheet.key]
        ordered, fighter.will_attack = fighter.will_attack, False
        if play_held(table, sheet.key):
            return True
        if ordered:
            quarry = (s for s in fight.enemies(table, sheet.key) if s.key == fight.quarry)
            table.follow_up(attack.invoke(sheet, target=next(quarry, None)))
            return True
    return False


def _remind_of_main_action(table: Table, fight: Fight, up: list[Hero]) -> None:
    """A Move alone leaves the turn open, which its player may not expect."""
    for sheet in up:
        if fight.spent(sheet.key) and fight.fighters[sheet.key].reminded_in != fight.round:
            fight.fighters[sheet.key].reminded_in = fight.round
            table.tell(
                with_qm(*sheet.players),
                "bretwalda_battle.turn_half_taken",
                category="turn",
                sheet=sheet,
            )


def _can_be_passed(table: Table, fight: Fight, sheet: Hero) -> bool:
    """No turn waits for a player who is away. If every player is, the whole fight waits."""
    played = [one for one in fight.able(table) if one.players]
    return is_away(table, sheet) and not all(is_away(table, one) for one in played)


def _pass(table: Table, fight: Fight, sheets: list[Hero], *, away: bool = False) -> None:
    for sheet in sheets:
        fight.spend(sheet.key, "done")
    kind = "bretwalda_battle.turn_away" if away else "bretwalda_battle.turn_done"
    table.tell(EVERYONE, kind, sheets=sheets, category="turn")


def _is_being_undone(table: Table) -> bool:
    """The QM may be taking back one step after another, so the last must not be played again."""
    last = table.history.entry(table.history.next_entry - 1) if table.by_qm else None
    return bool(last and last.undoes and any(c.kind == Fight.kind for c in last.changes))


def _summary(table: Table, fight: Fight) -> dict[str, Any]:
    keys = [key for place in fight.order for key in place.who]
    rows = [
        Row(sheet, fight.fighters[key].fled, key in fight.up, fight.engaged_with(table, key))
        for key in keys or fight.fighters
        if (sheet := hero(table, key))
    ]
    return {"number": fight.round, "surprise": not fight.order, "rows": rows}


def _end(table: Table, fight: Fight, beaten: Side | None = None, reason: str = "") -> None:
    audience: Audience = EVERYONE if fight.round else QM_ONLY
    table.tell(audience, "bretwalda_battle.ended", beaten=beaten, reason=reason)
    called = {key for call in table.state.read_all(Call).values() for key in call.asked}
    for sheet in (hero(table, key) for key, fighter in fight.fighters.items() if fighter.fleeting):
        table.rely_on(sheet)
        if sheet.key in called:  # an open call still needs the name
            sheet.status = "retired"
        elif sheet.npc:
            table.state.remove(sheet)
    table.state.remove(fight)
    for request in (*table.state.all(Tie), *table.state.all(AskedInstant)):
        if request.thread.key == fight.key:
            table.state.remove(request)
    drop_all_held(table)


def who_is_up(table: Table, fight: Fight) -> list[Hero]:
    return _still_up(table, fight, fight.up)


@verb(aside=True)
def round_(table: Table) -> None:
    """See how the fight stands, and who is up.

    [[round]]
    """
    fight = current_fight(table)
    table.reply("bretwalda_battle.turn_order", category="turn", **_summary(table, fight))
    if table.by_qm and (npcs := [sheet for sheet in fight.able(table) if sheet.npc]):
        table.reply("bretwalda_battle.turn_hit_points", category="turn", npcs=npcs)
    for key, early in table.state.read_all(EarlyTurn).items():
        if early.thread == fight.key and (
            table.by_qm or table.author.key in hero(table, key).players
        ):
            sheet = hero(table, key)
            commands = [held.command.typed for held in early.held]
            table.reply("bretwalda_battle.early", sheet=sheet, commands=commands)


@verb(by=Role.QM, public=True, aliases=("skip",))
def next_(table: Table, who: Characters | None = None) -> None:
    """Wait no longer: end the turn of whoever is up, or this round's turn of those named.

    To play an absent hero's turn instead, add “as” and their name to any action.

    [[next]] [[next Aelfstan]]
    """
    fight = current_fight(table)
    to_come = _still_up(table, fight, fight.up + fight.waiting)
    for sheet in who or ():
        if sheet not in to_come:
            raise Refusal(f"{sheet.name} has no turn to come in this round.")
    named = [sheet.key for sheet in who] if who else fight.up
    _pass(table, fight, [sheet for sheet in to_come if sheet.key in named])


@verb(by=Role.QM, public=True, aliases=("fight end", "end fight"))
def peace(table: Table, *, reason: Text = "") -> None:
    """End the fight. It ends by itself when all of one side have fallen or fled.

    [[peace: the outlaws throw down their spears]]
    """
    _end(table, table.state.get(Fight, table.thread.key) or current_fight(table), reason=reason)
