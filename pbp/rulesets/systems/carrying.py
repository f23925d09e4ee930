"""The lists on a sheet. A thing that the sheet counts, as in `5 gold`, goes to that number."""

from pbp.commands.notebook.loot import put_in_loot, take_what_is_loot
from pbp.game.names import choose, fold
from pbp.game.table import Table
from pbp.game.things import Lot, Things, item_called, listing, lot, lots, same_thing
from pbp.game.values import Characters, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.rulesets.giving import (
    check_is_not_an_idiom,
    check_no_comrade_owns,
    is_a_gift_of_the_qm,
    is_for_the_loot,
    paid_as_award,
)
from pbp.rulesets.systems.definition import spoken
from pbp.rulesets.systems.marking import (
    AnyName,
    change,
    health_meter,
    one_way,
    pay_openly,
    read_marks,
)
from pbp.rulesets.systems.sheet import SystemSheet, title

MAX_ITEMS = 200

_HURTS = ("damage", "harm", "wound", "wounds", "stress", "hp")
_DAMAGE = Regex(r"(?i)(?:(?:points?|hp) (?:of )?)?(?:damage|dmg|harm|wounds?)")


@verb()
def take(table: Table, things: Things, *, list_: AnyName = "", how: Text = "") -> None:
    """Add to a list on your sheet: the first, unless you name another after “list”.

    [[take 12 arrows, rope]]
    """
    check_is_not_an_idiom(things)
    sheet = table.actor(SystemSheet)
    marks, health = read_marks(things), health_meter(sheet)
    is_damage = _DAMAGE.fullmatch(marks.name) and not (list_ or sheet.number_called(marks.name))
    if health and is_damage and marks.amount and not marks.sign:
        meter, sign = health
        change(table, sheet, meter, marks.amount, sign, how)
        return
    if not (things := take_what_is_loot(table, things, how)):
        return
    if not list_:  # a named list may hold bonds, debts and the like
        check_no_comrade_owns(table, sheet, things)
    taken = _lots(sheet, things)
    for thing, count in taken:
        if name := sheet.number_called(thing):
            one_way(sheet, name, str(count))
        elif fold(thing) in _HURTS and not list_:
            raise Refusal(f"A sheet has no “{thing}” in this game. {_ways_to_hurt(sheet, count)}")
    _add(table, sheet, taken, list_, how)


def pocket(table: Table, sheet: SystemSheet, thing: str, count: int, is_vouched: bool) -> None:
    if sheet.number_called(thing) or sheet.system.of_kind("list"):
        _add(table, sheet, [Lot(thing, count)], "", "")


@verb()
def drop(table: Table, things: Things, *, list_: AnyName = "", how: Text = "") -> None:
    """Strike something from a list on your sheet: one, unless you give a number.

    [[drop 2 arrows: lost in the mere]]
    """
    _remove(table, table.actor(SystemSheet), things, list_, how)


@verb()
def give(table: Table, things: Things, *, to: Characters, how: Text = "") -> None:
    """Hand things to another character. The QM's gifts come from no one's sheet.

    [[give rope to Aelfstan]]
    """
    if paid_as_award(table, things, how):
        return
    if is_for_the_loot(table):
        put_in_loot(table, _remove(table, table.actor(SystemSheet), things, "", how))
        return
    giver = None if is_a_gift_of_the_qm(table, to) else table.actor(SystemSheet)
    for sheet in (table.sheet(each.key, SystemSheet) for each in to):
        given = _remove(table, giver, things, "", "") if giver else _lots(sheet, things)
        _add(table, sheet, given, "", how)


def _ways_to_hurt(sheet: SystemSheet, amount: int) -> str:
    ways = [
        f"[[{'lose' if meter.start == 'full' else 'mark'} {spoken(name)} {amount}]]"
        for name, meter in sheet.system.of_kind("meter").items()
    ]
    return f"Send {' or '.join(ways)}." if ways else "Use “mark” or “lose” on one of its numbers."


def _add(table: Table, sheet: SystemSheet, things: list[Lot], to: str, how: str) -> None:
    added = []
    for thing, count in things:
        if number := sheet.number_called(thing):
            change(table, sheet, number, str(count), 1, how)
            continue
        to = _lists(sheet, to)[0]
        held = {lot(item).name: item for item in sheet.words(to)}
        name = same_thing(thing, held) or thing
        _recount(sheet, to, held.get(name), name, count)
        added.append(listing(thing, count))
    if added:
        table.tell(
            sheet.audience, "system.took", name=sheet.name, things=added, to=title(to), how=how
        )


def _remove(table: Table, sheet: SystemSheet, things: str, out_of: str, how: str) -> list[Lot]:
    """Take things off a sheet, and return them under the names that the sheet had for them."""
    paid, dropped, shown = [], [], []
    for thing, count in _lots(sheet, things):
        if number := sheet.number_called(thing):
            pay_openly(table, sheet, number, count, how)
            paid.append(Lot(thing, count))
            continue
        homes = {item: name for name in _lists(sheet, out_of) for item in sheet.words(name)}
        held = item_called(thing, homes, sheet.name)
        if count > lot(held).quantity:
            raise Refusal(f"{sheet.name} has only {held}.")
        _recount(sheet, homes[held], held, lot(held).name, -count)
        dropped.append(Lot(lot(held).name, count))
        left = lot(held).quantity - count
        shown.append(f"{count} of {held}, leaving {left}" if left else listing(*dropped[-1]))
    if shown:
        table.tell(sheet.audience, "system.dropped", name=sheet.name, things=shown, how=how)
    return paid + dropped


def _lots(sheet: SystemSheet, things: str) -> list[Lot]:
    return lots(things, [item for items in sheet.written("list").values() for item in items])


def _lists(sheet: SystemSheet, typed: str) -> list[str]:
    if not (names := list(sheet.system.of_kind("list"))):
        raise Refusal("Sheets in this game have no lists.")
    return [choose("list", sheet.system.meant_by(typed), names)] if typed else names


def _recount(sheet: SystemSheet, name: str, held: str | None, thing: str, by: int) -> None:
    items = sheet.stored[name] = sheet.words(name)
    at, count = (items.index(held), lot(held).quantity + by) if held else (len(items), by)
    items[at : at + 1] = [listing(thing, count)] if count else []
    if len(items) > MAX_ITEMS:
        raise Refusal(f"A list holds {MAX_ITEMS} things at most. Drop some first.")
