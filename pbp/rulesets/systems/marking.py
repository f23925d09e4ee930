"""Players keep their own numbers and meters, in the open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pbp.commands.sheet_parts import PARTS
from pbp.dice.notation import looks_like_dice
from pbp.dice.roll import Roll
from pbp.game.names import fold, nearest, unknown
from pbp.game.table import Table
from pbp.game.values import NUMBER_WORDS, Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import ForTheQM, Refusal
from pbp.rulesets.amounts import plain_dice, points
from pbp.rulesets.systems.checking import COUNTERS
from pbp.rulesets.systems.definition import spoken
from pbp.rulesets.systems.fights import require_a_sheet
from pbp.rulesets.systems.rolling import pay
from pbp.rulesets.systems.sheet import Shift, SystemSheet, title

_HEALTH = ("hp", "hit_points", "health", "harm", "wounds", "hurt", "damage")


@dataclass(frozen=True)
class Marks:
    """A change to one number, as typed: `harm 2`, `2 harm`, `luck -1` or `1d6 hp`."""

    name: str
    amount: str = ""
    sign: int = 0


def read_marks(text: str) -> Marks:
    words = re.sub(r"(?<=[^\W\d])(?=[-+]\d+$)", " ", text).split()
    for at in (-1, 0) if len(words) > 1 else ():
        unsigned = words[at].lstrip("+-").lower()
        amount = str(NUMBER_WORDS.get(unsigned, unsigned))
        if re.fullmatch(r"\d{1,9}", amount) or (looks_like_dice(amount) and plain_dice(amount)):
            sign = {"+": 1, "-": -1}.get(words.pop(at)[0], 0)
            return Marks(" ".join(words), amount, sign)
    return Marks(text)


NameAndAmount = Annotated[Marks, Reads(lambda table, words: read_marks(words), greedy=True)]
AnyName = Annotated[str, Reads(lambda table, words: words)]


@verb()
def mark(table: Table, name_and_amount: NameAndAmount, *, reason: Text = "") -> None:
    """Add to a number or a meter on your sheet or, with a minus sign, take from it.

    The amount is 1 unless you give a number or dice.

    [[mark harm 2: the eel bit]] [[mark harm -1]]
    """
    sheet, name = _own(table, name_and_amount.name)
    amount = name_and_amount.amount or "1"
    if not name_and_amount.sign:
        one_way(sheet, name, amount)
    change(table, sheet, name, amount, name_and_amount.sign or 1, reason)


@verb()
def gain(table: Table, name_and_amount: NameAndAmount, *, reason: Text = "") -> None:
    """Raise a number or a meter on your sheet. A meter stops when it is full.

    [[gain 1 luck]]
    """
    if _ran_on_a_thing(table, "take", name_and_amount, reason):
        return
    sheet, name = _own(table, name_and_amount.name)
    change(table, sheet, name, name_and_amount.amount or "1", name_and_amount.sign or 1, reason)


@verb()
def lose(table: Table, name_and_amount: NameAndAmount, *, reason: Text = "") -> None:
    """Lower a number or a meter on your sheet. A meter stops when it is empty.

    [[lose 1d6 hp: the fall]]
    """
    if _ran_on_a_thing(table, "drop", name_and_amount, reason):
        return
    sheet, name = _own(table, name_and_amount.name)
    change(table, sheet, name, name_and_amount.amount or "1", -1, reason)


@verb()
def spend(table: Table, name_and_amount: NameAndAmount, *, reason: Text = "") -> None:
    """Pay from a number or a meter on your sheet, if it has enough.

    [[spend 1 luck: the rope holds]]
    """
    sheet, name = _own(table, name_and_amount.name)
    if not (amount := name_and_amount.amount or "1").isdecimal():
        raise Refusal("Spend a number. For dice, use “lose”.")
    pay_openly(table, sheet, name, int(amount), reason)


@verb()
def clear(table: Table, meter: AnyName, *, reason: Text = "") -> None:
    """Put a meter back as it started: empty, or full.

    [[clear harm: a night's rest]]
    """
    sheet, name = _own(table, meter)
    if not (field := sheet.field_of(name)) or name in COUNTERS:
        raise Refusal(f"{title(name)} cannot be cleared. Use “spend” or “lose”.")
    start = sheet.bounds(name)[1] if field.start == "full" else int(str(field.default or 0))
    _tell(table, sheet, sheet.add(name, start - sheet.numbers().get(name, 0)), reason)


def health_meter(sheet: SystemSheet) -> tuple[str, int] | None:
    """Return the one meter that damage goes to, if that is plain, and the sign of a wound."""
    meters = sheet.system.of_kind("meter")
    names = [name for name in meters if name in _HEALTH] or [n for n in meters if n == "stress"]
    if len(names) != 1:
        return None
    return names[0], -1 if meters[names[0]].start == "full" else 1


def _ran_on_a_thing(table: Table, verb: str, marks: Marks, reason: str) -> bool:
    """Run `take` or `drop` instead, if what is named is nothing like a number on the sheet."""
    require_a_sheet(table)
    sheet = table.actor(SystemSheet)
    numbers = [*map(spoken, [*sheet.numbers(), *_HEALTH]), *(w for words in PARTS for w in words)]
    name = re.sub(r" (?:points?|pieces?|coins?)$", "", fold(marks.name))
    is_a_number = (
        sheet.number_called(name)
        or nearest(name, numbers, cutoff=0.8)
        or any(name in each.split() for each in numbers)
    )
    is_counted = not marks.sign and (marks.amount or "1").isdecimal() and not name.isdigit()
    if is_a_number or not (is_counted and sheet.system.of_kind("list")):
        return False
    things = f"{marks.amount} {marks.name}".strip()
    table.ruleset.vocabulary[verb].run(table, things=things, how=reason)
    return True


def _own(table: Table, typed: str) -> tuple[SystemSheet, str]:
    require_a_sheet(table)
    sheet = table.actor(SystemSheet)
    if sheet.system.meant_by(typed) in sheet.system.worked_out:
        raise Refusal(f"The rules work out {typed} from other numbers. Change one of those.")
    if not (name := sheet.number_called(typed)):
        raise unknown(
            "number or meter", typed, map(spoken, filter(sheet.field_of, sheet.numbers()))
        )
    return sheet, name


def one_way(sheet: SystemSheet, name: str, amount: str) -> None:
    """Refuse `mark 3 hp`, which some would mean as a wound and some as healing."""
    if (field := sheet.field_of(name)) and field.kind == "meter" and field.start == "full":
        raise Refusal(
            f"{title(name)} runs down, so say which way: [[lose {spoken(name)} {amount}]] or "
            f"[[gain {spoken(name)} {amount}]]."
        )


def pay_openly(table: Table, sheet: SystemSheet, name: str, amount: int, reason: str) -> None:
    _tell(table, sheet, pay(table, sheet, {name: amount})[0], reason)


def change(
    table: Table, sheet: SystemSheet, name: str, amount: str, sign: int, reason: str
) -> None:
    if name in COUNTERS and sign > 0 and not table.by_qm:
        raise ForTheQM(f"Only the QM, or an outcome of a roll, gives {title(name)}.")
    sheet.bounds(name)  # refuses now, before any dice, if its maximum cannot be worked out
    total, rolls = points(table, amount, sheet.audience)
    _tell(table, sheet, sheet.add(name, sign * total), reason, rolls=rolls)


def _tell(
    table: Table, sheet: SystemSheet, shift: Shift, reason: str, rolls: Sequence[Roll] = ()
) -> None:
    table.tell(
        sheet.audience, "system.marked", rolls=rolls, name=sheet.name, shift=shift, reason=reason
    )
