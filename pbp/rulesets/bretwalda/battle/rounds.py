"""Rounds and turns. After every post the fight runs on until it needs someone to write."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from pbp.commands.calls.call import Call
from pbp.commands.early import EarlyTurn, drop_all_held
from pbp.game.audience import EVERYONE, QM_ONLY, Audience, with_qm
from pbp.game.members import Role
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.turn_order import TurnOrder
from pbp.game.values import Characters, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attendance import is_being_undone, keep_moving
from pbp.rulesets.bretwalda.battle.attacks import AskedInstant, attack
from pbp.rulesets.bretwalda.battle.fight import SIDES, Fight, Side, current_fight
from pbp.rulesets.bretwalda.battle.initiative import InitiativeTie, roll_initiative
from pbp.rulesets.bretwalda.battle.turns import has_acted
from pbp.rulesets.bretwalda.hero import Hero, hero


@dataclass
class FighterLine:
    """A fighter's line in the summary of a round."""

    sheet: Hero
    fled: bool
    up: bool
    melee: list[Hero]
    swift: bool
    """Swift of Hand has put them ahead, and the players may know it."""


@dataclass
class Initiative(TurnOrder):
    table: Table
    fight: Fight

    @classmethod
    def of(cls, table: Table) -> Self | None:
        fight = table.state.get(Fight, table.thread.key)
        return cls(table, fight) if fight and fight.round else None

    @property
    def round(self) -> int:
        return self.fight.round

    def fighting(self) -> list[Hero]:
        return self.fight.able(self.table)

    def up(self) -> list[Hero]:
        return who_is_up(self.table, self.fight)

    def pass_turn(self, sheets: Sequence[Sheet]) -> None:
        for sheet in sheets:
            self.fight.spend(sheet.key, "done")

    def say_away(self, sheets: Sequence[Sheet]) -> None:
        self.table.tell(EVERYONE, "bretwalda_battle.turn_away", sheets=sheets, category="turn")

    def play_foe(self) -> bool:
        table, fight = self.table, self.fight
        for sheet in self.up():
            fighter = fight.fighters[sheet.key]
            if fighter.will_attack:
                fighter.will_attack = False
                quarry = (s for s in fight.enemies(table, sheet.key) if s.key == fight.quarry)
                table.follow_up(attack.invoke(sheet, target=next(quarry, None)))
                return True
        return False

    def advance(self) -> bool:
        table, fight = self.table, self.fight
        if up := self.up():
            fight.up = [sheet.key for sheet in up]
            _remind_of_main_action(table, fight, up)
            return False
        if _call_up(table, fight):
            _say_who_is_up(table, fight)
        else:
            if not fight.order:
                roll_initiative(table, fight)
            begin_round(table, fight)
        return True


def move_the_fight_on(table: Table) -> None:
    if table.author.role is Role.READER or not (order := Initiative.of(table)):
        return
    if is_being_undone(table, Fight.kind):
        return
    if beaten := [side for side in SIDES if not order.fight.able(table, side)]:
        _end(table, order.fight, beaten=beaten[0])
    else:
        keep_moving(table, order)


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
    """Announce whose turn it is, but only to the QM if it is a foe who attacks at once."""
    awaited = not all(fight.fighters[key].will_attack for key in fight.up)
    up = _still_up(table, fight, fight.up)
    table.tell(EVERYONE if awaited else QM_ONLY, "bretwalda_battle.turn_up", category="turn", up=up)


def _still_up(table: Table, fight: Fight, keys: list[str]) -> list[Hero]:
    sheets = (hero(table, key) for key in keys if not has_acted(fight.spent(key)))
    return [sheet for sheet in sheets if fight.is_able(sheet)]


def _remind_of_main_action(table: Table, fight: Fight, up: list[Hero]) -> None:
    """Tell a player who has only moved that their turn is still open, once in each round."""
    for sheet in up:
        if fight.spent(sheet.key) and fight.fighters[sheet.key].reminded_in != fight.round:
            fight.fighters[sheet.key].reminded_in = fight.round
            table.tell(
                with_qm(*sheet.players),
                "bretwalda_battle.turn_half_taken",
                category="turn",
                sheet=sheet,
            )


def _summary(table: Table, fight: Fight) -> dict[str, Any]:
    keys = [key for place in fight.order for key in place.who]
    swift = {key for place in fight.order if place.swift for key in place.who}
    rows = [
        FighterLine(
            sheet,
            fled=fight.fighters[key].fled,
            up=key in fight.up,
            melee=fight.engaged_with(table, key),
            swift=key in swift and not sheet.npc,
        )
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
    for request in (*table.state.all(InitiativeTie), *table.state.all(AskedInstant)):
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
    passed = [sheet for sheet in to_come if sheet.key in named]
    Initiative(table, fight).pass_turn(passed)
    table.tell(EVERYONE, "bretwalda_battle.turn_done", sheets=passed, category="turn")


@verb(by=Role.QM, public=True, aliases=("fight end", "end fight"))
def peace(table: Table, *, reason: Text = "") -> None:
    """End the fight. It ends by itself when all of one side have fallen or fled.

    [[peace: the outlaws throw down their spears]]
    """
    _end(table, table.state.get(Fight, table.thread.key) or current_fight(table), reason=reason)
