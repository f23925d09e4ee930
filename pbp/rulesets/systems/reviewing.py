"""Trying a system on real sheets, for `pbp doctor` and after an edit."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from pbp.commands.homebrew.formulas import formula
from pbp.commands.homebrew.sheet_dice import NoDice, filled_from
from pbp.dice.notation import parse
from pbp.game.table import Table
from pbp.refusal import Refusal
from pbp.rulesets.systems.definition import RollRule, spoken
from pbp.rulesets.systems.picking import choices
from pbp.rulesets.systems.plays import Play, amounts_of
from pbp.rulesets.systems.rolling import take_values
from pbp.rulesets.systems.sheet import SystemSheet

_THROWS = (lambda sides: 1, lambda sides: (sides + 1) // 2, lambda sides: sides)


def review(model: type[SystemSheet], table: Table) -> list[str]:
    """Try every roll, refusing any that fails. Returns remarks on values the system has dropped."""
    sheets = list(table.state.read_all(model).values())
    sample = model(name="a sample sheet")
    for name, value in sample.numbers().items():
        if not value and name in model.system.numbers:
            sample.stored[name] = 2
    for sheet in (sample, *(each for each in sheets if each.status == "active")):
        _try_formulas(sheet)
        for name, rule in model.system.rolls.items():
            try:
                _try_roll(sheet, name, rule)
            except Refusal as refusal:
                raise Refusal(f"rolls.{name} fails for {sheet.name}. {refusal}") from None
    return [
        f"{sheet.name} has {', '.join(map(spoken, gone))}, for which the rules now have no place."
        for sheet in sheets
        if (gone := sheet.gone())
    ]


def _try_formulas(sheet: SystemSheet) -> None:
    numbers, worked_out = sheet.numbers(), sheet.system.worked_out
    for name in (name for name in sheet.working_order if name in worked_out):
        try:
            worked_out[name](numbers)
        except Refusal as refusal:
            raise Refusal(f"{name} cannot be worked out for {sheet.name}. {refusal}") from None


def _try_roll(sheet: SystemSheet, name: str, rule: RollRule) -> None:
    for play, throw in product(_plays(sheet, name, rule), _THROWS):
        with suppress(NoDice):
            amounts_of(rule.cost, play.variables(), play.picked or [""])
            expression, fields = play.prepared()
            if throw is _THROWS[-1] and any(dice.explosions for dice in expression.pools):
                continue
            roll = expression.roll(throw).but(**fields)
            values = {**play.with_the_dice(roll), "then": 1}
            for each in rule.outcomes:
                if each.when:
                    formula(each.when)(values)
            if outcome := play.outcome(roll):
                amounts_of(outcome.add, values, play.picked or [""])
                outcome.said(values)
                if outcome.then:
                    parse(filled_from(outcome.then, values))


def _plays(sheet: SystemSheet, name: str, rule: RollRule) -> Iterator[Play]:
    """Yield sample plays of a roll, with its lowest and highest value and each kind of dice."""
    own = sorted(choices(sheet.system, rule, [sheet]), key=sheet.numbers().__getitem__)
    needs_target = "vs" in rule.uses and not rule.vs
    for picked, edge in product(
        dict.fromkeys([*own[:1], *own[-1:]]) or [""], ("dice", "adv", "dis")
    ):
        if getattr(rule, edge):
            play = Play(
                verb=name, rule_json=rule.as_json, edge=edge, vs=4 if needs_target else None
            )
            play.picked = [picked] if picked else []
            take_values(play, sheet)
            if not picked:
                play.values["it"] = 2
            yield play
