"""Players keep their own numbers and lists, in the open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pbp.dice.notation import looks_like_dice
from pbp.dice.roll import Roll
from pbp.game.names import choose, unknown
from pbp.game.table import Table
from pbp.game.values import NUMBER_WORDS, Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.amounts import plain_dice, points
from pbp.rulesets.systems.checking import COUNTERS
from pbp.rulesets.systems.definition import spoken
from pbp.rulesets.systems.rolling import pay
from pbp.rulesets.systems.sheet import SystemSheet, title
from pbp.rulesets.things import Things, item_called, listing, lot, lots, same_thing

MAX_ITEMS = 200


@dataclass(frozen=True)
class Marks:
    """As in `harm 2`, `2 harm`, `luck -1` or `1d6 hp`."""

    name: str
    amount: str = ""
    sign: int = 0


def _marks(table: Table, text: str) -> Marks:
    words = re.sub(r"(?<=[^\W\d])(?=[-+]\d+$)", " ", text).split()
    for at in (-1, 0) if len(words) > 1 else ():
        unsigned = words[at].lstrip("+-").lower()
        amount = str(NUMBER_WORDS.get(unsigned, unsigned))
        if re.fullmatch(r"\d{1,9}", amount) or (looks_like_dice(amount) and plain_dice(amount)):
            sign = {"+": 1, "-": -1}.get(words.pop(at)[0], 0)
            return Marks(" ".join(words), amount, sign)
    return Marks(text)


NameAndAmount = Annotated[Marks, Reads(_marks, greedy=True)]
AnyName = Annotated[str, Reads(lambda table, words: words)]


@verb()
def mark(table: Table, name_and_amount: NameAndAmount, *, reason: Text = "") -> None:
    """Add to a number or a meter on your sheet or, with a minus sign, take from it.

    The amount is 1 unless you give a number or dice.

    [[mark harm 2: the eel bit]] [[mark harm -1]]
    """
    sheet, name = _own(table, name_and_amount.name)
    field, amount = sheet.field_of(name), name_and_amount.amount or "1"
    if not name_and_amount.sign and field and field.kind == "meter" and field.start == "full":
        raise Refusal(
            f"{title(name)} runs down, so say which way: [[lose {spoken(name)} {amount}]] or "
            f"[[gain {spoken(name)} {amount}]]."
        )
    _change(table, sheet, name, amount, name_and_amount.sign or 1, reason)


@verb()
def gain(table: Table, name_and_amount: NameAndAmount, *, reason: Text = "") -> None:
    """Raise a number or a meter on your sheet. A meter stops when it is full.

    [[gain 1 luck]]
    """
    sheet, name = _own(table, name_and_amount.name)
    _change(table, sheet, name, name_and_amount.amount or "1", name_and_amount.sign or 1, reason)


@verb()
def lose(table: Table, name_and_amount: NameAndAmount, *, reason: Text = "") -> None:
    """Lower a number or a meter on your sheet. A meter stops when it is empty.

    [[lose 1d6 hp: the fall]]
    """
    sheet, name = _own(table, name_and_amount.name)
    _change(table, sheet, name, name_and_amount.amount or "1", -1, reason)


@verb()
def spend(table: Table, name_and_amount: NameAndAmount, *, reason: Text = "") -> None:
    """Pay from a number or a meter on your sheet, if it has enough.

    [[spend 1 luck: the rope holds]]
    """
    sheet, name = _own(table, name_and_amount.name)
    if not (amount := name_and_amount.amount or "1").isdecimal():
        raise Refusal("Spend a number. For dice, use “lose”.")
    paid = pay(table, sheet, {name: int(amount)})
    _tell(table, sheet, name, paid.get(name, 0), reason)


@verb()
def clear(table: Table, meter: AnyName, *, reason: Text = "") -> None:
    """Put a meter back as it started: empty, or full.

    [[clear harm: a night's rest]]
    """
    sheet, name = _own(table, meter)
    if not (field := sheet.field_of(name)) or name in COUNTERS:
        raise Refusal(f"{title(name)} cannot be cleared. Use “spend” or “lose”.")
    start = sheet.bounds(name)[1] if field.start == "full" else int(str(field.default or 0))
    _tell(table, sheet, name, sheet.add(name, start - sheet.numbers().get(name, 0)), reason)


def _own(table: Table, typed: str) -> tuple[SystemSheet, str]:
    sheet = table.actor(SystemSheet)
    name = "xp" if typed.lower() == "experience" else sheet.system.meant_by(typed)
    if name in sheet.system.worked_out:
        raise Refusal(f"The rules work out {spoken(name)} from other numbers. Change one of those.")
    if not sheet.field_of(name):
        raise unknown(
            "number or meter", typed, map(spoken, filter(sheet.field_of, sheet.numbers()))
        )
    return sheet, name


def _change(
    table: Table, sheet: SystemSheet, name: str, amount: str, sign: int, reason: str
) -> None:
    if name in COUNTERS and sign > 0 and not table.by_qm:
        raise Refusal(f"Only the QM, or an outcome of a roll, gives {title(name)}.")
    sheet.bounds(name)  # if its most cannot be worked out, that is refused before any dice
    total, rolls = points(table, amount, sheet.audience)
    _tell(table, sheet, name, sheet.add(name, sign * total), reason, rolls=rolls)


def _tell(
    table: Table, sheet: SystemSheet, name: str, by: int, reason: str, rolls: Sequence[Roll] = ()
) -> None:
    gauge, who = sheet.gauge(name), sheet.name
    table.tell(
        sheet.audience, "system.marked", rolls=rolls, name=who, gauge=gauge, by=by, reason=reason
    )


@verb()
def take(table: Table, things: Things, *, list_: AnyName = "", how: Text = "") -> None:
    """Add to a list on your sheet: the first, unless you name another after “list”.

    [[take 12 arrows, rope]]
    """
    sheet = table.actor(SystemSheet)
    name = _lists(sheet, list_)[0]
    items, taken = sheet.words(name), lots(things, sheet.words(name))
    for thing, count in taken:
        held = {lot(item).name: item for item in items}
        thing = same_thing(thing, held) or thing
        _recount(items, held.get(thing), thing, count)
    if len(items) > MAX_ITEMS:
        raise Refusal(f"A list holds {MAX_ITEMS} things at most. Drop some first.")
    sheet.stored[name] = items
    shown = [listing(*each) for each in taken]
    table.tell(
        sheet.audience, "system.took", name=sheet.name, things=shown, to=title(name), how=how
    )


@verb()
def drop(table: Table, things: Things, *, list_: AnyName = "", how: Text = "") -> None:
    """Strike something from a list on your sheet: one, unless you give a number.

    [[drop 2 arrows: lost in the mere]]
    """
    sheet = table.actor(SystemSheet)
    lists = {name: sheet.words(name) for name in _lists(sheet, list_)}
    dropped = []
    for thing, count in lots(things, [item for items in lists.values() for item in items]):
        homes = {item: name for name, items in lists.items() for item in items}
        held = item_called(thing, homes, sheet.name)
        if count > lot(held).quantity:
            raise Refusal(f"{sheet.name} has only {held}.")
        _recount(lists[homes[held]], held, lot(held).name, -count)
        sheet.stored[homes[held]] = lists[homes[held]]
        dropped.append(listing(lot(held).name, count))
    table.tell(sheet.audience, "system.dropped", name=sheet.name, things=dropped, how=how)


def _lists(sheet: SystemSheet, typed: str) -> list[str]:
    if not (names := list(sheet.system.of_kind("list"))):
        raise Refusal("Sheets in this game have no lists.")
    return [choose("list", sheet.system.meant_by(typed), names)] if typed else names


def _recount(items: list[str], held: str | None, thing: str, by: int) -> None:
    at, count = (items.index(held), lot(held).quantity + by) if held else (len(items), by)
    items[at : at + 1] = [listing(thing, count)] if count else []
