"""The value that a player names for a roll: the `cool` of `move cool`."""

import re
from contextlib import suppress

from pbp.game.names import Misspelt, choose, nearest, unknown
from pbp.game.values import listed
from pbp.refusal import Refusal
from pbp.rulesets.systems.definition import LONGEST_NAME, RollRule, System, spoken
from pbp.rulesets.systems.sheet import SystemSheet

_STUCK_ON = re.compile(r"(.*[^\W\d])([-+]\d+)")


def choices(system: System, rule: RollRule) -> list[str]:
    """The names that every sheet has. An open group may add others."""
    members = [name for name, group in system.members.items() if group in rule.pick]
    return members + [name for name in rule.pick if name not in system.of_kind("group")]


def open_groups(system: System, rule: RollRule) -> list[str]:
    return [name for name in rule.pick if name in system.fields and system.fields[name].is_open]


def read_pick(system: System, rule: RollRule, words: str) -> list[str]:
    """It needs no sheet, since a call is read once for everyone. Any order is the same pick."""
    if found := _STUCK_ON.fullmatch(words):
        raise Misspelt("A modifier stands by itself.", words, f"{found[1]} {found[2]}")
    known = choices(system, rule)
    typed = listed(words.replace("+", ",")) if rule.picks > 1 else [words]
    if rule.picks > 1 and len(typed) == 1 and system.meant_by(typed[0]) not in known:
        first, _, rest = typed[0].partition(" ")
        typed = [first, rest] if rest and system.meant_by(first) in known else typed
    picked = {_one(system, known, each, bool(open_groups(system, rule))) for each in typed}
    if len(picked) != len(typed) or not 0 < len(picked) <= rule.picks:
        raise Refusal(f"Name up to {rule.picks} different values, with + between them.")
    return sorted(
        picked, key=lambda name: (known.index(name) if name in known else len(known), name)
    )


def _one(system: System, known: list[str], typed: str, is_open: bool) -> str:
    name = system.meant_by(typed)
    with suppress(Refusal):
        return choose("", name, known)
    if is_open and name.isidentifier() and len(name) <= LONGEST_NAME:
        return name
    raise unknown("value to roll", typed, map(spoken, known))


def value_of(sheet: SystemSheet, rule: RollRule, name: str, numbers: dict[str, int]) -> int:
    """One that the sheet lacks is its group's `default`, unless it looks like a slip."""
    system = sheet.system
    groups = open_groups(system, rule)
    own = [*choices(system, rule), *(each for group in groups for each in sheet.members(group))]
    if name in own and name in numbers:
        return numbers[name]
    defaults = [d for group in groups if isinstance(d := system.fields[group].default, int)]
    if defaults and name not in numbers and not nearest(name, own, cutoff=0.8):
        return defaults[0]
    raise unknown(f"value of {sheet.name}’s to roll", spoken(name), map(spoken, own))
