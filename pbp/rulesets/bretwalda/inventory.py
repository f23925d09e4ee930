"""What a hero carries. Players keep their own lists, in the open."""

from pbp.commands.notebook.loot import put_in_loot, take_what_is_loot
from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.table import Table
from pbp.game.things import (
    Lot,
    Things,
    counted_in_words,
    item_called,
    listing,
    lots,
    same_thing,
    singular,
    words_of,
)
from pbp.game.values import Characters, Text
from pbp.game.verbs import verb
from pbp.refusal import ForTheQM, Refusal
from pbp.regex import Regex
from pbp.rulesets.bretwalda.hero import Hero, hero, heroes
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

MAX_KINDS = 200
MAX_COUNT = 999_999

_PAYEE = Regex(r"(?P<to>(?:(?! and )[^\d,])+) (?P<sum>\d+(?: \D+)?)")
"""Matches a payment that names who is paid first, as in `the ferryman 2 pennies`."""


def add(sheet: Hero, item: str, count: int) -> str:
    held = _recounted(sheet, name) if (name := same_thing(item, sheet.inventory)) else item
    total = sheet.inventory.get(held, 0) + count
    if total > MAX_COUNT or (held not in sheet.inventory and len(sheet.inventory) >= MAX_KINDS):
        raise Refusal(f"An inventory holds {MAX_KINDS} kinds of thing, and {MAX_COUNT:,} of each.")
    sheet.inventory[held] = total
    return listing(item, count)


def remove(sheet: Hero, typed: str, count: int) -> str:
    held = _recounted(sheet, item_called(typed, sheet.inventory, sheet.name))
    if count > sheet.inventory[held]:
        raise Refusal(f"{sheet.name} has only {sheet.inventory[held]} of “{held}”.")
    sheet.inventory[held] -= count
    if not sheet.inventory[held]:
        del sheet.inventory[held]
    return held


def _recounted(sheet: Hero, held: str) -> str:
    """Rewrite an item such as `Three days of meat` as a count, now that its number must change."""
    item, each = counted_in_words(held)
    if item != held:
        sheet.inventory[item] = sheet.inventory.get(item, 0) + each * sheet.inventory.pop(held)
    return item


@verb(aliases=("gain", "pick up"))
def take(table: Table, things: Things, *, how: Text = "") -> None:
    """Add to your inventory. Commas or “and” separate several things.

    [[take 12 arrows, rope]]
    """
    check_is_a_thing(things)
    check_is_not_an_idiom(things)
    sheet = table.actor(Hero)
    if not (things := take_what_is_loot(table, things, how)):
        return
    check_no_comrade_owns(table, sheet, things)
    taken = [add(sheet, item, count) for item, count in lots(things, sheet.inventory)]
    table.tell(sheet.audience, "bretwalda_heroes.took", sheet=sheet, things=taken, how=how)


def pocket(table: Table, sheet: Hero, thing: str, count: int, is_vouched: bool) -> None:
    taken = [add(sheet, thing, count)]
    table.tell(sheet.audience, "bretwalda_heroes.took", sheet=sheet, things=taken, how="")


@verb(aliases=("lose", "use"))
def drop(table: Table, things: Things, *, how: Text = "") -> None:
    """Strike from your inventory what is lost, spent or used up: one, unless you give a number.

    [[drop 2 arrows: lost in the mere]]
    """
    check_is_a_thing(things)
    sheet = table.actor(Hero)
    if same_thing(things, sheet.talent_names) and not same_thing(things, sheet.inventory):
        raise ForTheQM("That is a Talent, and the QM says when it counts.")
    _drop(table, sheet, things, how)


def _drop(table: Table, sheet: Hero, things: str, how: str) -> list[Lot]:
    dropped = [Lot(remove(sheet, item, n), n) for item, n in lots(things, sheet.inventory)]
    left = [(item, count, sheet.inventory.get(item, 0)) for item, count in dropped]
    table.tell(sheet.audience, "bretwalda_heroes.dropped", sheet=sheet, things=left, how=how)
    return dropped


@verb(aliases=("spend",))
def pay(table: Table, things: Things, *, to: str = "", how: Text = "") -> None:
    """Pay from your inventory. A comrade who is paid gains what you lose.

    [[pay 2 pennies to the ferryman]]
    """
    check_is_a_thing(things)
    sheet = table.actor(Hero)
    if not (to or same_thing(things, sheet.inventory)) and (named := _PAYEE.fullmatch(things)):
        to, things = named["to"], named["sum"]
    things = _in_coin_held(sheet, things)
    if is_for_the_loot(table):
        put_in_loot(table, _drop(table, sheet, things, how))
        return
    if comrade := comrade_called(table, to):
        give.run(table, things, to=[comrade], how=how)
        return
    spent = [(remove(sheet, item, n), n) for item, n in lots(things, sheet.inventory)]
    paid = [f"1 {singular(item)}" if n == 1 else listing(item, n) for item, n in spent]
    table.tell(
        sheet.audience, "bretwalda_heroes.paid", name=sheet.name, things=paid, to=to, how=how
    )


def _in_coin_held(sheet: Hero, things: str) -> str:
    """`2 pence`, or just `2`, is two of the only coins that the hero has."""
    coins = [item for item in sheet.inventory if set(words_of(item)[-1:]) & COINS]
    amount, _, coin = things.partition(" ")
    if len(coins) == 1 and set(words_of(coin)) <= COINS:
        return f"{amount} {counted_in_words(coins[0]).name}" if coin or amount.isdigit() else things
    return things


@verb()
def give(table: Table, things: Things, *, to: Characters, how: Text = "") -> None:
    """Hand things from your inventory to another character.

    The QM's come from nowhere, and may go to several or to all.

    [[give 6 arrows to Aelfstan]]
    """
    if paid_as_award(table, things, how):
        return
    if is_for_the_loot(table):
        put_in_loot(table, _drop(table, table.actor(Hero), things, how))
        return
    if is_a_gift_of_the_qm(table, to):
        for each in heroes(table, to):
            given = [add(each, item, count) for item, count in lots(things, each.inventory)]
            table.tell(each.audience, "table.given", name=each.name, things=given, how=how)
        return
    sheet, taker = table.actor(Hero), hero(table, to[0].key)
    if taker.key == sheet.key or taker.status != "active":
        raise Refusal("Give it to another living character, or use “drop”.")
    given = []
    for item, count in lots(things, sheet.inventory):
        listed = add(taker, held := remove(sheet, item, count), count)
        given.append(f"1 {singular(held)}" if count == 1 and held in sheet.inventory else listed)
    offstage = (sheet.npc and taker.npc) or any(not one.is_known for one in (sheet, taker))
    audience: Audience = QM_ONLY if offstage else EVERYONE
    table.tell(audience, "bretwalda_heroes.gave", sheet=sheet, things=given, to=taker, how=how)
