"""The value that a player names for a roll: the `cool` of `move cool`."""

from collections.abc import Iterable
from contextlib import suppress

from pbp.game.names import Misspelt, choose, nearest, unknown
from pbp.game.table import Table
from pbp.game.values import listed
from pbp.refusal import ForTheQM, Refusal
from pbp.regex import Regex
from pbp.rulesets.systems.definition import LONGEST_NAME, RollRule, System, spoken
from pbp.rulesets.systems.sheet import SystemSheet

_JOINS = Regex(r"\b(?:to|the|an?|my|for|on|at|in|into|with|over|if|up|down|across)\b")
_STUCK_ON = Regex(r"(.*[^\W\d])([-+]\d+)")


def choices(system: System, rule: RollRule, sheets: Iterable[SystemSheet] = ()) -> list[str]:
    """The names that every sheet has, and those that these sheets have in an open group."""
    members = [name for name, group in system.members.items() if group in rule.pick]
    alone = [name for name in rule.pick if name not in system.of_kind("group")]
    groups = open_groups(system, rule)
    own = [name for sheet in sheets for group in groups for name in sheet.members(group)]
    return list(dict.fromkeys([*members, *alone, *own]))


def open_groups(system: System, rule: RollRule) -> list[str]:
    return [name for name in rule.pick if name in system.fields and system.fields[name].is_open]


def read_pick(table: Table, system: System, rule: RollRule, words: str) -> list[str]:
    """Read the values named for a roll, in a fixed order so that `a + b` matches `b + a`."""
    if found := _STUCK_ON.fullmatch(words):
        raise Misspelt("A modifier stands by itself.", words, f"{found[1]} {found[2]}")
    is_open = bool(open_groups(system, rule))
    sheets = [s for s in table.nameable() if isinstance(s, SystemSheet)] if is_open else []
    known = choices(system, rule, sheets)
    typed = listed(words.replace("+", ",")) if rule.picks > 1 else [words]
    if rule.picks > 1 and len(typed) == 1 and system.meant_by(typed[0]) not in known:
        first, _, rest = typed[0].partition(" ")
        typed = [first, rest] if rest and system.meant_by(first) in known else typed
    picked = {_one(system, known, each, is_open) for each in typed}
    if len(picked) != len(typed) or not 0 < len(picked) <= rule.picks:
        raise Refusal(f"Name up to {rule.picks} different values, with + between them.")
    named = choices(system, rule)
    return [name for name in named if name in picked] + sorted(picked.difference(named))


def _one(system: System, known: list[str], typed: str, is_open: bool) -> str:
    name = system.meant_by(typed)
    with suppress(Refusal):
        return choose("", name, known)
    if not is_open:
        if nearest(typed, known):
            raise unknown("value to roll", typed, map(spoken, known))
        hint = f"To roll now, choose from: {', '.join(map(spoken, known))}."
        raise ForTheQM(f"There is no value to roll called “{typed}”.", hint)
    # Any name can be rolled untrained, but “latin to read it” is not a name.
    first, _, rest = typed.partition(" ")
    if rest and system.meant_by(first) in known:
        raise Misspelt("A remark goes after a colon.", typed, f"{first}: {rest}")
    is_phrase = _JOINS.search(spoken(name)) or any(f"_{each}_" in f"_{name}_" for each in known)
    if is_phrase or not name.isidentifier() or len(name) > LONGEST_NAME:
        raise Refusal(f"“{typed}” is not the name of one value. Put any remark after a colon.")
    return name


def value_of(sheet: SystemSheet, rule: RollRule, name: str, numbers: dict[str, int]) -> int:
    """Return a picked value. One that the sheet lacks is its group's `default`, unless mistyped."""
    system, own = sheet.system, choices(sheet.system, rule, [sheet])
    if name in own and name in numbers:
        return numbers[name]
    what = f"value of {sheet.name}’s to roll"
    if whole := next((each for each in own if f"_{name}_" in f"_{each}_"), None):
        raise Misspelt(f"There is no {what} called “{spoken(name)}”.", spoken(name), spoken(whole))
    groups = (system.fields[group] for group in open_groups(system, rule))
    defaults = [group.default for group in groups if isinstance(group.default, int)]
    if defaults and name not in numbers and not nearest(name, own, cutoff=0.8):
        return defaults[0]
    raise unknown(what, spoken(name), map(spoken, own))
