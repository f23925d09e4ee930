"""Reading a typed sheet by a system's own names."""

import re
from typing import NamedTuple

from pbp.commands.homebrew.formulas import formula
from pbp.game.names import fold
from pbp.game.typed_sheet import FreeList, Line, TypedSheet
from pbp.game.values import at_commas
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.rulesets.systems.checking import COUNTERS
from pbp.rulesets.systems.definition import LONGEST_NAME, System, max_of, spoken
from pbp.rulesets.systems.sheet import SystemSheet, title

GONE = "no longer in the rules"

_SIGNS = str.maketrans("−–—＋", "---+")
_VALUE = (
    r"(?P<die>d)?(?P<number>[-+]? ?(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9}))(?!\w|[.,]\d) ?%?"
    r"(?: ?(?:/|of|out of) ?(?P<most>\d{1,9})(?!\w|[./]\d))?(?: ?[(\[][^)\]]*[)\]])?"
)
_NAME = r"(?P<name>[^\W\d][^\d:=：|,;+]{0,60}?)"
_APART = r"(?:[ ,;|/·.]|and )*"
_NAME_FIRST = Regex(rf"{_APART}{_NAME}(?: ?[:=：|] ?| - | |(?=[-+])){_VALUE}{_APART}", re.I)
_NUMBER_FIRST = Regex(rf"{_APART}{_VALUE} {_NAME}(?:$|[,;] ?)", re.I)
_VALUE_ALONE = Regex(rf"{_VALUE}[ .,;|]*", re.I)
_NOTHING = ("", "none", "nothing", "none yet")
_NAME_LABELS = ("name", "character", "character name")


class TypedNumber(NamedTuple):
    name: str
    number: int
    most: int | None
    is_die: bool


def sections_of(system: System) -> dict[str, tuple[str, ...]]:
    sections: dict[str, tuple[str, ...]] = {GONE: ()}
    for name, field in system.of_kind("group", "list").items():
        others = [spoken(alias) for alias, meant in system.aliases.items() if meant == name]
        sections[name] = FreeList(others) if field.kind == "list" else tuple(others)
    return sections


def read_sheet(model: type[SystemSheet], typed: TypedSheet) -> SystemSheet:
    old = typed.old(model)
    sheet = model(name="?")
    if old:
        sheet.stored, sheet.grouped = dict(old.stored), dict(old.grouped)
    SheetReader(sheet, typed).read()
    sheet.fill_in()
    return model(name=_name(typed), stored=sheet.stored, grouped=sheet.grouped)


def _name(typed: TypedSheet) -> str:
    if (line := typed.field(*_NAME_LABELS)) and line.value:
        return line.value
    if line or not (lines := [line for line in typed.top() if not line.taken]):
        raise Refusal("The sheet has no name. Start it with a line such as “Name: Odda Reed”.")
    return typed.take(lines[:1])[0].text


class SheetReader:
    """Writes onto a sheet the lines that it knows, and leaves the rest to become notes."""

    def __init__(self, sheet: SystemSheet, typed: TypedSheet) -> None:
        self.sheet, self.system, self.typed = sheet, sheet.system, typed
        self.given: dict[str, tuple[Line, TypedNumber]] = {}
        self.lists: dict[str, list[str]] = {}

    def read(self) -> None:
        self.lists = {
            name: [] for name in self.system.of_kind("list") if name in self.typed.mentioned
        }
        for line in self.typed.left_over():
            if line.section == GONE:
                line.taken = True
            elif line.section != "notes" and line.label not in (*_NAME_LABELS, "glory"):
                line.taken = self._line(line)
        self.sheet.stored |= self.lists
        self._check_numbers()

    def _line(self, line: Line) -> bool:
        key = self.system.meant_by(line.label)
        field, under = self.system.fields.get(key), self.system.fields.get(line.section or "")
        in_list = bool(under and under.kind == "list")
        if not (in_list and line.bulleted):
            if field and field.kind == "text":
                self.sheet.stored[key] = "" if fold(line.value) in _NOTHING else line.value
                return True
            if field and field.kind == "list":
                self._list(key, at_commas(line.value))
                return True
            if field and field.kind == "group":
                return self._group(line, key)
            group = line.section if under and under.is_open else None
            if self._numbers(line, line.text, group, may_add=not in_list):
                return True
            if self._is_known(key) and fold(line.value) not in _NOTHING:
                raise line.refusal(f"{title(key)} should be a whole number, such as 2 or 2 of 3.")
        if in_list:
            self._list(line.section or "", [line.text] if line.bulleted else at_commas(line.text))
        return in_list or self._is_known(key) or bool(under and fold(line.text) in _NOTHING)

    def _list(self, name: str, items: list[str]) -> None:
        self.lists.setdefault(name, []).extend(i for i in items if fold(i) not in _NOTHING[1:])

    def _group(self, line: Line, key: str) -> bool:
        group = key if self.system.fields[key].is_open else None
        if fold(line.value) in _NOTHING or self._numbers(line, line.value, group, may_add=True):
            return True
        names = ", ".join(map(spoken, self.sheet.members(key))) or "Stealth"
        raise line.refusal(f"give each a name and a number, as in “{names.split(',')[0]} 2”.")

    def _numbers(self, line: Line, text: str, group: str | None, *, may_add: bool) -> bool:
        """Take a line that is all names and numbers, if the sheet has a place for any of them."""
        found = [each._replace(name=self.system.meant_by(each.name)) for each in _typed(text)]
        may_add = may_add and bool(group or self.system.open)
        placed = [
            e for e in found if self._is_known(e.name) or (may_add and self._may_add(e, group))
        ]
        for each in placed:
            first, earlier = self.given.setdefault(each.name, (line, each))
            if earlier != each:
                raise line.refusal(f"line {first.number} says otherwise. Keep one of them.")
            if each.name not in self.system.worked_out:
                self.sheet.put(
                    each.name, each.number, group if self.sheet.is_free(each.name) else None
                )
                if each.most is not None and (most := self._stored_max(each.name)):
                    self.sheet.put(most, each.most)
        if placed and (strays := [title(each.name) for each in found if each not in placed]):
            self.typed.disagree(line, f"has {', '.join(strays)}, for which the rules have no place")
        return bool(placed)

    def _is_known(self, name: str) -> bool:
        is_number = name in self.system.worked_out or self.sheet.field_of(name) is not None
        return is_number and name not in COUNTERS

    def _may_add(self, typed: TypedNumber, group: str | None) -> bool:
        is_name = typed.name.isidentifier() and len(typed.name) <= LONGEST_NAME
        is_free = self.sheet.is_free(typed.name) and typed.name not in COUNTERS
        return is_name and is_free and (bool(group) or not typed.is_die)

    def _stored_max(self, name: str) -> str | None:
        """The number that the 12 of “7 of 12” belongs in, unless the rules work that out."""
        if not (field := self.system.numbers.get(name)):
            return max_of(name) if self.system.open else None
        most = self.system.meant_by(field.max or "") if field.kind == "meter" else ""
        return most if most in self.system.numbers and formula(most).names else None

    def _check_numbers(self) -> None:
        for name, (_, typed) in self.given.items():  # “HP: 8” alone is 8 of 8
            most = self._stored_max(name) if name in self.system.numbers else None
            if most and most not in self.sheet.stored and not self.system.numbers[most].default:
                self.sheet.put(most, typed.number)
        numbers = self.sheet.numbers()
        for name, (line, typed) in self.given.items():
            if name in self.system.worked_out:
                self.typed.compare(line, title(name), typed.number, numbers.get(name))
                continue
            low, high = line.read(lambda name: self.sheet.bounds(name, numbers), name)
            if not low <= typed.number <= high:
                limit = f"at least {low}" if typed.number < low else f"at most {high}"
                raise line.refusal(f"{title(name)} can be {limit}.")
            if typed.most is not None and max_of(name) in numbers:
                self.typed.compare(line, f"the most {title(name)}", typed.most, high)


def _typed(text: str) -> list[TypedNumber]:
    """The names and numbers in a line, or none if it has anything else in it."""
    text = text.translate(_SIGNS)
    label, _, value = text.partition(":")
    if (alone := _VALUE_ALONE.fullmatch(value.strip())) and not re.search(r"\d\W+\w", label):
        return [_number(label, alone)]
    for pattern in (_NAME_FIRST, _NUMBER_FIRST):
        found, at = [], 0
        while pair := pattern.match(text, at):
            found.append(_number(pair["name"], pair))
            at = pair.end()
        if at == len(text):
            return found
    return []


def _number(name: str, value: re.Match[str]) -> TypedNumber:
    number = int(re.sub("[ ,]", "", value["number"]))
    most = int(value["most"]) if value["most"] else None
    return TypedNumber(name, number, most, bool(value["die"]))
