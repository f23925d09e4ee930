"""What Bretwalda's rules wait for: a turn in a fight, a ruling on the fallen, a half-made hero."""

from collections.abc import Iterator

from pbp.commands.characters import retire
from pbp.game.invocation import Invocation
from pbp.game.owed import Owed
from pbp.game.table import Table
from pbp.rulesets.attendance import as_needed, who_plays
from pbp.rulesets.bretwalda.battle.actions import done
from pbp.rulesets.bretwalda.battle.attacks import attack, foes_attack
from pbp.rulesets.bretwalda.battle.fight import Fight
from pbp.rulesets.bretwalda.battle.opening import begin
from pbp.rulesets.bretwalda.battle.rounds import next_, peace, who_is_up
from pbp.rulesets.bretwalda.creation import Unborn, example_choices
from pbp.rulesets.bretwalda.health import heal
from pbp.rulesets.bretwalda.hero import Hero

TARGETS_OFFERED = 3
_EXAMPLE_NAME = "Osgar"


def owed_by(table: Table, member: str) -> list[Owed]:
    return [*_turns(table, member), *_fates(table, member), *_new_hero(table, member)]


def _turns(table: Table, member: str) -> Iterator[Owed]:
    if not (fight := table.state.get(Fight, table.thread.key)):
        return
    up = who_is_up(table, fight)
    if member in table.qms() and not up:
        words = table.phrase("bretwalda_battle.start_owed", {"begun": fight.round > 0})
        yield Owed(words, [next_.name] if fight.round else [begin.name, peace.name])
    for sheet in up:
        if member in who_plays(table, sheet):
            facts = {"sheet": sheet, "spent": fight.spent(sheet.key)}
            words = table.phrase("bretwalda_battle.action_owed", facts)
            shorter = table.phrase("status.owed_turn", {"name": sheet.name, "of": "fight"})
            commands = [each.typed for each in _actions(table, fight, sheet, member)]
            yield Owed(words, commands, beside_commands=shorter)


def _actions(table: Table, fight: Fight, sheet: Hero, member: str) -> list[Invocation]:
    if sheet.npc:
        return [foes_attack.invoke(), attack.invoke(sheet), next_.invoke()]
    actor = as_needed(table, sheet, member)
    enemies = fight.engaged_with(table, sheet.key) or fight.enemies(table, sheet.key)
    attacks = [attack.invoke(actor, target=enemy) for enemy in enemies[:TARGETS_OFFERED]]
    return [*attacks, done.invoke(actor)]


def _fates(table: Table, member: str) -> Iterator[Owed]:
    for sheet in table.state.read_all(Hero).values() if member in table.qms() else ():
        if sheet.in_party and not sheet.hp:
            ways = [heal.invoke(who=sheet, amount="1"), retire.invoke(sheet, dead=True)]
            words = table.phrase("bretwalda_heroes.fate_owed", {"sheet": sheet})
            yield Owed(words, [each.typed for each in ways])


def _new_hero(table: Table, member: str) -> Iterator[Owed]:
    if unborn := table.state.get(Unborn, member):
        facts = {"name": unborn.name or _EXAMPLE_NAME, **example_choices(table, unborn)}
        words = table.phrase("bretwalda_heroes.assigning_owed", {"totals": unborn.totals})
        yield Owed(words, [table.phrase("bretwalda_heroes.assigning", facts)], is_example=True)
