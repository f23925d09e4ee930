"""The loot that the party holds in common."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from pbp.commands.notebook.answers import answer_in_parts, look_up, pages_here
from pbp.commands.notebook.pages import NotebookPage, called
from pbp.commands.notebook.writing import check_name, jot, the_one
from pbp.game.audience import EVERYONE, TABLE
from pbp.game.names import fold, unknown
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.things import (
    Lot,
    item_called,
    listing,
    lot,
    lots,
    parts,
    same_thing,
    singular,
    without_article,
)
from pbp.game.values import Text, at_commas
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

_SHARE = Regex(r"(?:(?P<share>half(?= of | the )|all) (?:of )?)?(?P<thing>.+?)\.?", re.I | re.S)
_ANOTHER_THING = Regex(r"(?i),?\s+and\s+(?=\d|(?:an?|the|half|all)\s)")
_FROM_THE_LOOT = Regex(
    r"my (?:share|cut)|(?:my share of |from |out of )?(?:the |our )?(?:party )?loot"
)

Shares = list[tuple[NotebookPage, int]]


@verb(aside=True, aliases=("loot add",))
def loot(table: Table, things: str = "", *, words: Text = "") -> None:
    """Add to what the party holds in common, or list it.

    [[loot: 30 pennies, a silver cup]] [[loot]]
    """
    if not (things or words):
        answer_in_parts(table, "notebook.loot", *look_up(table, "loot"))
        return
    if things:
        check_name(table, things)
    table.entry.aside = False
    # Any other “and” is part of a name, as in “a gold and garnet brooch”.
    listed = at_commas(_ANOTHER_THING.sub(", ", (words or things).rstrip(".")))
    added = [each for one in listed or [""] for each in lots(one, [one], measures=())]
    put_in_loot(table, added, from_a_sheet=False)


@verb()
def loot_take(table: Table, things: str = "", *, words: Text = "") -> None:
    """Move something from the party's loot to your sheet: so many, or else all of it.

    In a private thread it only leaves the loot, since everyone can read your sheet.

    [[loot take 10 pennies]] [[loot take the silver cup]]
    """
    taken = _shares(table, things or words, _held(table))
    _strike(table, taken)
    if not (table.acting_as or (not table.by_qm and table.characters_of(table.author.key))):
        return
    if table.max_audience == EVERYONE:
        _pocket(table, taken)
    else:
        table.reply("notebook.not_pocketed")


@verb(aliases=("loot remove",))
def loot_spend(table: Table, things: str = "", *, words: Text = "") -> None:
    """Strike from the party's loot what is spent or lost. No sheet is changed.

    [[loot spend 10 pennies]]
    """
    _strike(table, _shares(table, things or words, _held(table)))


def put_in_loot(table: Table, added: Sequence[Lot], *, from_a_sheet: bool = True) -> None:
    held = _held(table)
    for place, (name, count) in enumerate(added):
        name = same_thing(name, held) or name
        jot(table, "loot", place, name=name, amount=count, from_a_sheet=from_a_sheet or None)
    table.tell(EVERYONE, "notebook.looted", counted=[(count, name) for name, count in added])


def take_what_is_loot(table: Table, things: str, how: str) -> str:
    """Move out of the loot what a player's plain `take` finds there, and return what is left.

    Words after the colon say where else it came from.
    """
    is_from_elsewhere = how and not _FROM_THE_LOOT.fullmatch(fold(how))
    if table.by_qm or is_from_elsewhere:
        return things
    held = _held(table)
    listed = parts(things, held)
    if not (found := [each for each in listed if _page_of(each, held)]):
        return things
    taken = _shares(table, ", ".join(found), held)
    # Everyone can read the sheet that gains it. A private scene's loot shows once that is revealed.
    _strike(table, taken, openly=not table.thread.scene)
    _pocket(table, taken)
    return ", ".join(each for each in listed if each not in found)


def _held(table: Table) -> dict[str, NotebookPage]:
    return {page.name: page for page in pages_here(table, "loot")}


def _wanted(words: str, held: Collection[str]) -> tuple[str, Lot]:
    """Split “half the candles” into its share and its thing.

    “20 yards of silk” is twenty of something, unless the loot has a thing of just that name.
    """
    found = _SHARE.fullmatch(words)
    assert found
    thing = found["thing"]
    whole = next((name for name in held if fold(name) == fold(thing)), None)
    wanted = Lot(whole, 1) if whole else lots(thing, [thing], measures=())[0]
    return fold(found["share"] or ""), wanted


def _page_of(words: str, held: dict[str, NotebookPage]) -> NotebookPage | None:
    with suppress(Refusal):
        return held[item_called(_wanted(words, held)[1].name, held, "the party")]
    return None


def _shares(table: Table, things: str, held: dict[str, NotebookPage]) -> Shares:
    taken: Shares = []
    for words in parts(things, held):
        name, page = _wanted(words, held)[1].name, _page_of(words, held)
        if not (found := [page] if page else called(name, list(held.values()))):
            raise unknown("loot", name, held)
        page = the_one(table, name, found)
        taken.append((page, _amount(words, page)))
        if _total(taken, page) > page.amount:
            raise Refusal(f"The party has only {page.amount:,} {page.name}.")
    if not taken:
        raise Refusal("Say what, as in “30 pennies, a silver cup”.")
    return taken


def _total(taken: Shares, page: NotebookPage) -> int:
    return sum(amount for each, amount in taken if each is page)


def _amount(words: str, page: NotebookPage) -> int:
    """Of nine candles, “a candle” and “the candle” are one, and “the candles” are all."""
    share, (name, count) = _wanted(words, [page.name])
    if share:
        return max(1, page.amount // 2) if share == "half" else page.amount
    is_counted = fold(name) != fold(without_article(words)) or re.match(r"(?i)an? ", words)
    is_measured = lot(listing(page.name, 2)).quantity == 1
    is_one_of_many = singular(name) == name and singular(page.name) != page.name and not is_measured
    return count if is_counted or is_one_of_many else page.amount


def _strike(table: Table, taken: Shares, *, openly: bool = False) -> None:
    for place, (page, count) in enumerate(taken):
        for each in (each for each in page.jottings if each.amount > 0):
            table.rely_on(each)
        thread = TABLE if openly and not page.is_private else None
        jot(table, "loot", place, name=page.name, amount=-count, thread=thread)
    table.tell(EVERYONE, "notebook.loot_taken", counted=[(n, page.name) for page, n in taken])


def _pocket(table: Table, taken: Shares) -> None:
    sheet = table.actor(Sheet)
    for page, count in taken:
        thing = lot(listing(page.name, count))  # on a sheet, “50 ft rope” is one thing
        table.ruleset.pocket(table, sheet, *thing, _total(taken, page) <= _vouched(table, page))


def _vouched(table: Table, page: NotebookPage) -> int:
    """How much of some loot came from a QM or off a sheet, and not just from a player's word."""
    amount, qms = 0, table.qms()
    for each in page.jottings:
        if each.amount < 0 or each.from_a_sheet or each.author in qms:
            amount = max(0, amount + each.amount)
    return amount
