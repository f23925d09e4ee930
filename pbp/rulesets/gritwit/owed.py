"""What Grit and Wit's rules wait for: a turn in a conflict, or a half-made character."""

from collections.abc import Iterator

from pbp.game.invocation import Invocation
from pbp.game.owed import Owed
from pbp.game.table import Table
from pbp.rulesets.attendance import as_needed, who_plays
from pbp.rulesets.gritwit.blows import argue, attack
from pbp.rulesets.gritwit.conflict import Combatant, Fray
from pbp.rulesets.gritwit.creation import create, ready
from pbp.rulesets.gritwit.drafts import CharacterDraft
from pbp.rulesets.gritwit.rounds import foes_attack, next_
from pbp.rulesets.gritwit.turns import done

TARGETS_OFFERED = 3


def owed_by(table: Table, member: str) -> list[Owed]:
    return [*_turn(table, member), *_new_character(table, member)]


def _turn(table: Table, member: str) -> Iterator[Owed]:
    fray = Fray.latest(table)
    if fray and not fray.over and (up := [one for one in fray.up if member in _players(fray, one)]):
        words = table.phrase("gritwit_conflict.owed", {"fray": fray.summary, "up": up})
        shorter = table.phrase("status.owed_turn", {"name": up[0].name, "of": fray.title})
        commands = [each.typed for each in _actions(fray, up[0], member)]
        yield Owed(words, commands, beside_commands="" if up[0].foe else shorter)


def _players(fray: Fray, one: Combatant) -> list[str]:
    sheet = None if one.foe else fray.sheet(one)
    return who_plays(fray.table, sheet) if sheet else fray.table.qms()


def _actions(fray: Fray, one: Combatant, member: str) -> list[Invocation]:
    if one.foe or not (sheet := fray.sheet(one)):
        return [foes_attack.invoke(), next_.invoke()]
    actor, strike = as_needed(fray.table, sheet, member), attack if fray.fight else argue
    foes = fray.standing(foes=True)[:TARGETS_OFFERED]
    return [*(strike.invoke(actor, foe=foe.name) for foe in foes), done.invoke(actor)]


def _new_character(table: Table, member: str) -> Iterator[Owed]:
    draft = table.state.read_all(CharacterDraft).get(member)
    if draft and draft.under_way(table):
        words = table.phrase("gritwit_creation.owed", {"draft": draft})
        yield Owed(words, [create.name, ready.name])
