"""Reading a system's file. Every mistake is found before play, and named by its key."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import ValidationError

from pbp.commands.homebrew.formulas import FACES, KEYWORDS, Formula, formula
from pbp.commands.homebrew.sheet_dice import formulas_in, specimen
from pbp.commands.homebrew.table_rows import RandomTable, reached_from
from pbp.dice.notation import looks_like_dice
from pbp.game.names import unknown
from pbp.game.prefixes import PREFIXES
from pbp.game.sheet import SLOTS, Sheet
from pbp.refusal import Refusal
from pbp.rulesets.systems.definition import AmendmentRule, RollRule, System, max_of, spoken

COUNTERS = ("xp", "glory")
BEFORE_THE_DICE = ("it", "mod", "vs")
AFTER_THE_DICE = ("total", "natural", FACES)
_ON_EVERY_SHEET = (*Sheet.model_fields, *SLOTS, "experience", "stored", "grouped")
_IN_FORMULAS = (*BEFORE_THE_DICE, *AFTER_THE_DICE, "then", "success", *KEYWORDS)
_IN_COMMANDS = ("as", "adv", "dis", "void", "roll")
_CURES = {
    "missing": "is missing. Add it",
    "model_type": 'should be a table of keys, such as { kind = "number" }',
    "dict_type": "should be a table of keys, such as { luck = 1 }",
    "string_type": 'should be in quotes, such as "2d6"',
    "int_type": "should be a whole number, with no quotes",
    "list_type": "should be a list, in square brackets",
    "bool_parsing": "should be true or false",
}


def read_system(text: str, **unless_given: Any) -> System:
    try:
        written = tomllib.loads(text.replace("\xa0", " "))
        given = {key.lower() for key in written}
        return System.model_validate(
            {key: value for key, value in unless_given.items() if key not in given} | written
        )
    except RecursionError:
        raise Refusal("Its brackets go too deep. Take some out.") from None
    except ValidationError as error:
        raise Refusal(_explained(error)) from None
    except ValueError as error:
        form = 'name = "value", with straight quotes, and a comment starts with #'
        raise Refusal(f"{error}. A key is written {form}.") from None


def _explained(error: ValidationError) -> str:
    first = error.errors()[0]
    steps = (str(step + 1) if isinstance(step, int) else step for step in first["loc"])
    key = ".".join(step for step in steps if not re.search(r"[\[-]|^(int|bool)$", step))
    problem = _CURES.get(first["type"]) or re.sub(
        "^(Value error,|Input|String|List|Dictionary) ", "", first["msg"]
    )
    sentence = f"{key} {problem}" if key else problem.removeprefix("is wrong. ")
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."


@contextmanager
def at_key(key: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{key} is wrong. {refusal}") from None


def check(system: System, commands: Collection[str]) -> None:
    """Refuse a system whose parts do not agree. No roll may be named as one of `commands`."""
    _check_names(system)
    on_sheet = {*system.numbers, *system.worked_out, *COUNTERS}
    for name, field in system.fields.items():
        _require(f"fields.{name}.max", [formula(field.max)] if field.max else [], on_sheet)
    for name, text in system.derived.items():
        _require(f"derived.{name}", [formula(text)], on_sheet)
    for alias, name in system.aliases.items():
        _require(f"aliases.{alias}", [formula(name)], on_sheet | set(system.fields))
    _require("initiative", formulas_in(system.initiative or ""), on_sheet)
    _check_one_roll("initiative", system.initiative)
    taken = {word for command in commands for word in (command, command.split()[0])}
    for section, names in (("rolls", system.rolls), ("amendments", system.amendments)):
        for name in names:
            with at_key(f"{section}.{name}"):
                _check_verb(spoken(name), taken)
            taken.add(spoken(name))
    for name, rule in system.rolls.items():
        _check_roll(system, f"rolls.{name}", rule, on_sheet)
    for name, amendment in system.amendments.items():
        _check_amendment(system, f"amendments.{name}", amendment, on_sheet)


def working_order(system: System) -> tuple[str, ...]:
    """Derived values and meters, each after those that it needs."""
    needs = {name: sorted(each.names) for name, each in system.worked_out.items()}
    needs |= {name: [max_of(name)] for name in system.of_kind("meter")}
    try:
        return tuple(name for name in TopologicalSorter(needs).static_order() if name in needs)
    except CycleError as error:
        circle = error.args[1][::-1]
        key = next((f"derived.{n}" for n in circle if n in system.derived), None)
        key = key or next(f"fields.{name}.max" for name in circle if name in system.fields)
        raise Refusal(
            f"{key} is worked out from itself ({' needs '.join(circle)}). Break the circle."
        ) from None


def tables_of(system: System) -> dict[str, RandomTable]:
    tables = {}
    for name, rule in system.tables.items():
        with at_key(f"tables.{name}"):
            tables[name] = rule.table(name)
    for name, table in tables.items():
        with at_key(f"tables.{name}"):
            reached_from(table, tables)
    return tables


def _check_names(system: System) -> None:
    places = [(f"fields.{name}", name) for name in system.fields]
    for key, group in system.of_kind("group").items():
        names = dict.fromkeys([*(group.names or ()), *group.defaults])
        places += [(f"fields.{key}.names", name) for name in names]
    for section in ("derived", "aliases", "amendments"):
        places += [(f"{section}.{name}", name) for name in getattr(system, section)]
    seen: dict[str, str] = {}
    for key, name in places:
        with at_key(key):
            if name in COUNTERS:
                raise Refusal(f"Every sheet has {name}, and formulas can use it. Take this out.")
            if name in (*_ON_EVERY_SHEET, *_IN_FORMULAS, *_IN_COMMANDS):
                raise Refusal(f"pbp has its own use for “{name}”. Choose another name.")
            if looks_like_dice(name) or formula(name).names != {name}:
                raise Refusal(f"“{name}” would be taken for dice. Choose another name.")
            if seen.setdefault(name, key) != key:
                raise Refusal(f"{seen[name]} has the name “{name}” too. Rename one of them.")


def _check_verb(name: str, taken: Collection[str]) -> None:
    if name in taken or name.split()[0] in PREFIXES or looks_like_dice(name):
        raise Refusal(f"“{name}” is already a command. Choose another name.")


def _check_roll(system: System, at: str, rule: RollRule, on_sheet: set[str]) -> None:
    for name in rule.pick:
        if name not in (pickable := [*system.of_kind("group"), *sorted(on_sheet)]):
            raise Refusal(f"{at}.pick is wrong. {unknown('group', name, pickable)}")
    if "it" in rule.uses and not rule.pick:
        raise Refusal(f'{at} uses “it”, but picks nothing. Add pick = "NAME OF A GROUP".')
    for key, each in rule.formulas():
        known = {*on_sheet, *BEFORE_THE_DICE, *system.amendments}
        if key.startswith("outcomes"):
            known.update(AFTER_THE_DICE)
            _, nth, part, *_ = key.split(".")
            if part in ("add", "say") and rule.outcomes[int(nth) - 1].then:
                known.add("then")
        elif early := sorted(each.names.intersection(AFTER_THE_DICE)):
            raise Refusal(f"{at}.{key} uses “{early[0]}” before the dice fall. Take it out.")
        elif key == "vs" or key.startswith("cost"):
            known -= {"vs", *system.amendments}
        _require(f"{at}.{key}", [each], known)
    for key in ("dice", "adv", "dis"):
        _check_one_roll(f"{at}.{key}", getattr(rule, key))
    picked = ["it"] if rule.pick and rule.picks == 1 else []
    _check_stored(system, f"{at}.cost", rule.cost, picked)
    for place, outcome in enumerate(rule.outcomes, start=1):
        _check_stored(system, f"{at}.outcomes.{place}.add", outcome.add, picked)
        _check_one_roll(f"{at}.outcomes.{place}.then", outcome.then, labelled=True)
        if not outcome.when and place < len(rule.outcomes):
            raise Refusal(f"{at}.outcomes.{place} has no “when”, so it must come last. Move it.")


def _check_amendment(system: System, at: str, rule: AmendmentRule, on_sheet: set[str]) -> None:
    for name in rule.rolls or ():
        if name not in system.rolls:
            raise Refusal(f"{at}.rolls is wrong. {unknown('roll', name, system.rolls)}")
    known = {*on_sheet, *BEFORE_THE_DICE, *AFTER_THE_DICE, "success", *system.amendments}
    costs = {f"cost.{name}": text for name, text in rule.cost.items()}
    for key, text in {"when": rule.when, "bonus": rule.bonus, **costs}.items():
        _require(f"{at}.{key}", [formula(text)] if text else [], known)
    _check_stored(system, f"{at}.cost", rule.cost, [])


def _check_one_roll(key: str, dice: str | None, *, labelled: bool = False) -> None:
    if not dice:
        return
    first, *others = specimen(dice)
    if others or first.target is not None or (first.label and not labelled):
        raise Refusal(
            f"{key} should be one roll with no label or target. A sheet's values go in braces, "
            'as in "2d6+{cool}", and a target under “vs”.'
        )


def _check_stored(system: System, key: str, names: Iterable[str], also: list[str]) -> None:
    stored = [*system.numbers, *COUNTERS, *also]
    for name in names:
        with at_key(f"{key}.{name}"):
            if name in system.worked_out:
                raise Refusal("It is worked out from other numbers. Change one of those.")
            if name not in stored:
                raise unknown("number or meter", name, stored)


def _require(key: str, formulas: Iterable[Formula], known: Collection[str]) -> None:
    with at_key(key):
        for each in formulas:
            each.require(sorted(known))
