"""What a hero carries. Players keep their own lists, in the open."""

from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.things import Things, counted_in_words, item_called, listing, lots, same_thing

MAX_KINDS = 200
MAX_COUNT = 999_999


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
    """`Three days of meat` stands as it was typed until its number changes."""
    item, each = counted_in_words(held)
    if item != held:
        sheet.inventory[item] = sheet.inventory.get(item, 0) + each * sheet.inventory.pop(held)
    return item


@verb(aliases=("gain",))
def take(table: Table, things: Things, *, how: Text = "") -> None:
    """Add to your inventory. Commas or “and” separate several things.

    [[take 12 arrows, rope]]
    """
    sheet = table.actor(Hero)
    taken = [add(sheet, item, count) for item, count in lots(things, sheet.inventory)]
    table.tell(sheet.audience, "bretwalda_heroes.took", sheet=sheet, things=taken, how=how)


@verb(aliases=("lose", "use"))
def drop(table: Table, things: Things, *, how: Text = "") -> None:
    """Strike from your inventory what is lost, spent or used up: one, unless you give a number.

    [[drop 2 arrows: lost in the mere]]
    """
    sheet = table.actor(Hero)
    dropped = [(remove(sheet, item, count), count) for item, count in lots(things, sheet.inventory)]
    left = [(item, count, sheet.inventory.get(item, 0)) for item, count in dropped]
    table.tell(sheet.audience, "bretwalda_heroes.dropped", sheet=sheet, things=left, how=how)


@verb()
def give(table: Table, things: Things, *, to: Hero, how: Text = "") -> None:
    """Hand things from your inventory to another character.

    [[give 6 arrows to Aelfstan]]
    """
    sheet = table.actor(Hero)
    if to.key == sheet.key or to.status != "active":
        raise Refusal("Give it to another living character, or use “drop”.")
    given = [
        add(to, remove(sheet, item, count), count) for item, count in lots(things, sheet.inventory)
    ]
    offstage = (sheet.npc and to.npc) or any(one.npc and not one.known for one in (sheet, to))
    audience: Audience = QM_ONLY if offstage else EVERYONE
    table.tell(audience, "bretwalda_heroes.gave", sheet=sheet, things=given, to=to, how=how)
