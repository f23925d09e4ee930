"""Buying and carrying equipment. The sheet works out the load."""

from typing import Annotated, Any

from pbp.commands.notebook.loot import put_in_loot, take_what_is_loot
from pbp.game.names import Misspelt, choose, nearest
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.things import Things, item_called, listing, same_thing, without_unit, words_of
from pbp.game.values import Characters, Reads, Text, between
from pbp.game.verbs import verb
from pbp.refusal import ForTheQM, Refusal
from pbp.rulesets.giving import (
    COINS,
    check_is_a_thing,
    check_is_not_an_idiom,
    check_no_comrade_owns,
    comrade_called,
    is_a_gift_of_the_qm,
    is_for_the_loot,
    paid_as_award,
)
from pbp.rulesets.gritwit.checks import check_ready
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.items import Gear, lots
from pbp.rulesets.gritwit.sheet import Adventurer


def _lots(table: Table, sheet: Adventurer, things: str) -> list[Gear]:
    check_is_a_thing(things)
    named = lots(things, known=[*sheet.inventory, *table.rules(GritWitHouse).prices])
    if any(each.is_purse for each in named):
        raise Refusal("Purses are counted from the silver. Name the silver: “30 silver”.")
    return named


@verb(aside=True, aliases=("shop",))
def prices(table: Table) -> None:
    """Send yourself the equipment list.

    [[prices]]
    """
    table.reply("gritwit.prices", house=table.house)


@verb()
def buy(table: Table, things: Things) -> None:
    """Buy from the equipment list, with silver that you have.

    [[buy rope]] [[buy sword, lantern, 3 torches]]
    """
    sheet = table.actor(Adventurer)
    bought, cost = _priced(table, _lots(table, sheet, things))
    short = f"That costs {cost} silver, and {sheet.name} has {sheet.silver}."
    table.limit(cost <= sheet.silver, short)
    cost = min(cost, sheet.silver)
    sheet.silver -= cost
    for each in bought:
        _add(sheet, each)
    _tell(table, sheet, "gritwit.bought", lots=bought, cost=cost)


@verb()
def return_(table: Table, things: Things) -> None:
    """Change your mind about a purchase, while your character is still being made.

    [[return lantern]]
    """
    sheet = table.actor(Adventurer)
    table.limit(sheet.unfinished, f"{sheet.name} is in play. Haggle with the QM to sell things.")
    removed = [_remove(sheet, each) for each in _lots(table, sheet, things)]
    returned, refund = _priced(table, removed)
    sheet.silver += refund
    _tell(table, sheet, "gritwit.returned", lots=returned, refund=refund)


@verb(aliases=("pick up",))
def take(table: Table, things: Things, *, reason: Text = "") -> None:
    """Pick up what the story has put in your way. Only the QM hands out silver.

    [[take iron key]] [[take 30 silver as Mirela: her share]]
    """
    check_is_not_an_idiom(things)
    sheet = check_ready(table, table.actor(Adventurer))
    if not (things := take_what_is_loot(table, things, reason)):
        return
    check_no_comrade_owns(table, sheet, things)
    taken = _lots(table, sheet, things)
    if not table.by_qm and any(each.is_silver for each in taken):
        raise ForTheQM("Only the QM hands out silver.")
    for each in taken:
        _add(sheet, each)
    _tell(table, sheet, "gritwit.took", lots=taken, reason=reason)


def pocket(table: Table, sheet: Adventurer, thing: str, count: int, is_vouched: bool) -> None:
    taken = Gear(thing, count)
    if taken.is_silver and not (is_vouched or table.by_qm):
        raise ForTheQM("Only the QM hands out silver, and a player put this in the loot.")
    _add(sheet, taken)
    _tell(table, sheet, "gritwit.took", lots=[taken], reason="")


@verb()
def drop(table: Table, things: Things, *, reason: Text = "") -> None:
    """Put something down, lose it or use it up.

    [[drop rope]] [[drop 2 torches: burnt out]]
    """
    _drop(table, things, reason)


def _drop(table: Table, things: str, reason: str) -> list[Gear]:
    sheet = table.actor(Adventurer)
    dropped = [_remove(sheet, each) for each in _lots(table, sheet, things)]
    _tell(table, sheet, "gritwit.dropped", lots=dropped, reason=reason)
    return dropped


def _coin(table: Table, words: str) -> str:
    """Read any word for money as silver, which is the only kind."""
    return "silver" if set(words_of(words)) <= COINS else choose("coin", words, ["silver"])


@verb(aliases=("spend",))
def pay(
    table: Table,
    amount: Annotated[int, between(1, 10**9)],
    silver: Annotated[str, Reads(_coin)] = "",
    *,
    to: str = "",
    reason: Text = "",
) -> None:
    """Spend silver on something that is not on the equipment list.

    [[pay 3 silver: beds for the night]]
    """
    sheet = table.actor(Adventurer)
    if is_for_the_loot(table):
        put_in_loot(table, _drop(table, f"{amount} silver", reason))
        return
    if comrade := comrade_called(table, to):
        _hand_over(table, comrade, [Gear("silver", amount)])
        return
    _remove(sheet, Gear("silver", amount))
    _tell(table, sheet, "gritwit.paid", amount=amount, payee=to, reason=reason)


@verb()
def give(table: Table, things: Things, *, to: Characters, how: Text = "") -> None:
    """Hand things or silver to a comrade. The QM's come from nowhere, and may go to all.

    [[give rope, 10 silver to Mirela]]
    """
    if paid_as_award(table, things, how):
        return
    if is_for_the_loot(table):
        put_in_loot(table, _drop(table, things, how))
        return
    if not is_a_gift_of_the_qm(table, to):
        _hand_over(table, to[0], _lots(table, table.actor(Adventurer), things), how)
        return
    for sheet in (table.sheet(each.key, Adventurer) for each in to):
        given = _lots(table, sheet, things)
        for each in given:
            _add(sheet, each)
        listed = [listing(each.name, each.quantity) for each in given]
        table.tell(sheet.audience, "table.given", name=sheet.name, things=listed, how=how)


def _hand_over(table: Table, to: Sheet, things: list[Gear], how: str = "") -> None:
    sheet, taker = check_ready(table, table.actor(Adventurer)), table.sheet(to.key, Adventurer)
    if sheet.npc or not taker.in_party or taker.key == sheet.key:
        raise Refusal("Things are given from one of the party to another. Otherwise use “drop”.")
    given = [_remove(sheet, each) for each in things]
    for each in given:
        _add(taker, each)
    _tell(table, sheet, "gritwit.gave", lots=given, to=taker.shown(table.house), how=how)


def _priced(table: Table, wanted: list[Gear]) -> tuple[list[Gear], int]:
    """The lots by their names on the equipment list, and what they come to."""
    listed = table.rules(GritWitHouse).prices
    priced = []
    for each in wanted:
        if not (
            name := same_thing(each.name, listed) or same_thing(without_unit(each.name), listed)
        ):
            if meant := nearest(each.name, listed, cutoff=0.7):
                raise Misspelt(f"“{each.name}” is not for sale.", each.name, meant)
            raise ForTheQM(f"“{each.name}” is not for sale.", "[[prices]] lists what has a price.")
        priced.append(Gear(name, each.quantity))
    return priced, sum(listed[each.name] * each.quantity for each in priced)


def _add(sheet: Adventurer, added: Gear) -> None:
    if added.is_silver:
        sheet.silver += added.quantity
        return
    name = same_thing(added.name, sheet.inventory) or added.name[0].upper() + added.name[1:]
    sheet.inventory[name] = sheet.inventory.get(name, 0) + added.quantity


def _remove(sheet: Adventurer, wanted: Gear) -> Gear:
    name = "silver" if wanted.is_silver else item_called(wanted.name, sheet.inventory, sheet.name)
    has = sheet.silver if wanted.is_silver else sheet.inventory[name]
    if wanted.quantity > has:
        raise Refusal(f"{sheet.name} has only {has} {name}, not {wanted.quantity}.")
    if wanted.is_silver:
        sheet.silver -= wanted.quantity
    elif left := has - wanted.quantity:
        sheet.inventory[name] = left
    else:
        del sheet.inventory[name]
    return Gear(name, wanted.quantity)


def _tell(table: Table, sheet: Adventurer, kind: str, **facts: Any) -> None:
    table.tell(sheet.audience, kind, sheet=sheet.shown(table.house), house=table.house, **facts)
