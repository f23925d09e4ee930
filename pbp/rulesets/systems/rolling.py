"""Each of a system's rolls becomes a verb."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

from pbp.commands.attempts import Attempt
from pbp.commands.homebrew.formulas import formula
from pbp.commands.homebrew.sheet_dice import formulas_in
from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import Verb, verb
from pbp.refusal import Refusal
from pbp.rulesets.systems.definition import RollRule, System, spoken
from pbp.rulesets.systems.fights import require_a_sheet
from pbp.rulesets.systems.picking import choices, open_groups, read_pick, value_of
from pbp.rulesets.systems.plays import Judging, Play, again, amounts_of
from pbp.rulesets.systems.sheet import Shift, SystemSheet, title


def roll_verb(system: System, name: str, rule: RollRule) -> Verb:
    def read(table: Table, words: str) -> str:
        return " + ".join(map(spoken, read_pick(table, system, rule, words)))

    names = () if open_groups(system, rule) else tuple(map(spoken, choices(system, rule)))
    reads = Reads(read, greedy=True, choices=names)

    def run(
        table: Table,
        value: Annotated[str, reads],
        *,
        vs: int | None = None,
        mod: int = 0,
        adv: bool = False,
        dis: bool = False,
        label: Text = "",
    ) -> None:
        _roll(table, name, rule, value, vs=vs, mod=mod, adv=adv, dis=dis, label=label)

    def run_unpicked(table: Table, **given: Any) -> None:
        run(table, "", **given)

    offered = {
        "value": rule.pick,
        "adv": rule.adv,
        "dis": rule.dis,
        "vs": rule.takes_target and not (rule.vs and formula(rule.vs).names),  # from the sheet
    }
    function = run if rule.pick else run_unpicked
    _borrow_signature(function, run, without=[key for key in offered if not offered[key]])
    summary = rule.help or f"Roll {rule.dice}."
    return own_verb(name, function, summary, _example(system, rule), roll=True)


def own_verb(
    key: str, run: Callable[..., None], summary: str, words: str = "", **kind: Any
) -> Verb:
    """Make a verb for a system: `hack_and_slash` is `hack-and-slash`. `words` go in its example."""
    name = key.replace("_", "-")
    run.__doc__ = f"{summary.lstrip('[')}\n\n[[{f'{name} {words}'.strip()}]]"
    return verb(name, aliases=(spoken(key),) if name != key else (), **kind)(run)


def _example(system: System, rule: RollRule) -> str:
    known = choices(system, rule) or ["climbing"] * bool(rule.pick)
    picked = dict.fromkeys([*known[:1], *known[-1:]][: rule.picks])
    # Players copy an example whole, so it has a difficulty only if the dice cannot do without one.
    needs_target = not rule.vs and any("vs" in each.names for each in formulas_in(rule.dice))
    target = " vs 4" if needs_target else ""
    return (" + ".join(map(spoken, picked)) + target).strip()


def _borrow_signature(
    function: Callable[..., None], model: Callable[..., None], without: Collection[str]
) -> None:
    """Give `function` the signature of `model`, which is its grammar, less some parameters."""
    kept = [p for p in inspect.signature(model).parameters.values() if p.name not in without]
    function.__signature__ = inspect.Signature(kept)  # type: ignore[attr-defined]
    function.__annotations__ = model.__annotations__


def _roll(
    table: Table,
    name: str,
    rule: RollRule,
    value: str,
    *,
    vs: int | None,
    mod: int,
    adv: bool,
    dis: bool,
    label: str,
) -> None:
    is_secret = table.hidden_to != EVERYONE  # by its prefix, and not by a call that it answers
    require_a_sheet(table)
    attempt = Attempt.of(table, SystemSheet, value)
    sheet, call, terms = attempt.sheet, attempt.call, attempt.terms
    adv, dis = adv or terms.get("adv", False), dis or terms.get("dis", False)
    play = Play(
        verb=name,
        rule_json=rule.as_json,
        picked=[sheet.system.meant_by(each) for each in value.split(" + ") if each],
        mods=attempt.modifiers(mod),
        edge="dice" if adv == dis else "adv" if adv else "dis",
        vs=call.target if call and call.target is not None else vs,
        label=label,
        pooled=bool(call and call.pool),
        secret=is_secret,
    )
    take_values(play, sheet)
    paid = []
    if rule.cost and not play.pooled:
        if is_secret and not sheet.npc:
            raise Refusal("Every player can read that sheet, so paying from it cannot be secret.")
        paid = pay(table, sheet, amounts_of(rule.cost, play.variables(), play.picked))
        take_values(play, sheet)
    expression, fields = play.prepared()
    if call and call.hidden and fields["target"] is None:
        raise Refusal(f"The dice of “{name}” show its difficulty. Ask the QM for an open call.")
    tell_paid(table, sheet, paid, attempt.audience)
    judging = Judging(table, sheet, play, attempt.audience)
    attempt.roll_with(again(expression, play.thrown), judging.judged, **fields)
    judging.tell()
    if not (call or judging.say) and "vs" in rule.uses and "vs" not in play.variables():
        table.tell(attempt.audience, "system.awaits_target")
        table.tell(QM_ONLY, "system.needs_target", number=table.entry.id)


def take_values(play: Play, sheet: SystemSheet) -> None:
    """Copy from the sheet what the rule uses, and refuse if any of that cannot be worked out."""
    rule, system, numbers = play.rule, sheet.system, sheet.numbers()
    for name in rule.uses.intersection(system.worked_out).difference(numbers):
        system.worked_out[name](numbers)
    known = dict.fromkeys(system.amendments, 0) | numbers
    play.values = {name: known[name] for name in sorted(rule.uses) if name in known}
    play.values["it"] = sum(value_of(sheet, rule, name, numbers) for name in play.picked)


def pay(table: Table, sheet: SystemSheet, cost: dict[str, int]) -> list[Shift]:
    """Take a cost from a sheet, and return what changed. A negative cost fills a meter."""
    paid = []
    for name, amount in cost.items():
        if not (field := sheet.field_of(name)):
            raise Refusal(f"{sheet.name} has no {spoken(name)} to pay with.")
        had, shift = sheet.numbers().get(name, 0), sheet.add(name, -amount)
        enough = had - amount >= (field.min or 0) if amount > 0 else not shift.left_over
        lack = f"has {had}" if amount > 0 else "has no room for more"
        table.limit(enough, f"That takes {abs(amount)} {title(name)}, and {sheet.name} {lack}.")
        paid.append(shift)
    return paid


def tell_paid(table: Table, sheet: SystemSheet, paid: list[Shift], audience: Audience) -> None:
    if changes := [shift for shift in paid if shift.by or shift.left_over]:
        table.tell(audience, "system.paid", name=sheet.name, changes=changes)
