"""The loot that the party holds in common."""

import re
from collections.abc import Iterable

from pbp.commands.notebook.answers import answer_in_parts, look_up, pages_here
from pbp.commands.notebook.pages import NotebookPage, called
from pbp.commands.notebook.writing import check_name, jot, the_one
from pbp.game.audience import EVERYONE
from pbp.game.names import fold, unknown
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.values import NUMBER_WORDS, Text, at_commas
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

_COUNTS = {"a": 1, "an": 1} | NUMBER_WORDS
_COUNTED = Regex(rf"(\d[\d,]{{0,12}}|{'|'.join(_COUNTS)})\s+(?:x\s+)?(\S.*)", re.I)
_HALF = Regex(r"half (?:of )?(?:the )?(.+)", re.I)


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
    held, added = pages_here(table, "loot"), _counted(words or things)
    table.entry.aside = False
    for place, (count, name) in enumerate(added):
        same = (page.name for page in held if _singular(page.name) == _singular(name))
        jot(table, "loot", place, name=next(same, name), amount=count or 1)
    table.tell(EVERYONE, "notebook.looted", counted=[(count or 1, name) for count, name in added])


@verb()
def loot_take(table: Table, things: str = "", *, words: Text = "") -> None:
    """Move something from the party's loot to your sheet: so many, or else all of it.

    In a private thread it only leaves the loot, since everyone can read your sheet.

    [[loot take 10 pennies]] [[loot take the silver cup]]
    """
    taken = _take_out(table, things or words)
    has_hero = table.acting_as or (not table.by_qm and table.characters_of(table.author.key))
    if not has_hero:
        return
    if table.max_audience != EVERYONE:
        table.reply("notebook.not_pocketed")
        return
    sheet = table.actor(Sheet)
    for page, count in taken:
        table.ruleset.pocket(table, sheet, page.name, count, _is_vouched(table, page))


@verb(aliases=("loot remove",))
def loot_spend(table: Table, things: str = "", *, words: Text = "") -> None:
    """Strike from the party's loot what is spent or lost. No sheet is changed.

    [[loot spend 10 pennies]]
    """
    _take_out(table, things or words)


def take_what_is_loot(table: Table, things: Iterable[tuple[str, int]], how: str) -> set[str]:
    """Strike from the loot what a player's plain `take` finds there, so that it is not doubled.

    Words after the colon say where else it came from. Returns the names that a QM put there.
    """
    if table.by_qm or table.max_audience != EVERYONE or (how and "loot" not in fold(how)):
        return set()
    held = {_singular(page.name): page for page in pages_here(table, "loot")}
    found = {
        name: (page, count)
        for name, count in things
        if (page := held.pop(_singular(name), None)) and count <= page.amount
    }
    if found:
        _strike(table, list(found.values()))
    return {name for name, (page, _) in found.items() if _is_vouched(table, page)}


def _is_vouched(table: Table, page: NotebookPage) -> bool:
    qms = table.qms()
    return all(each.author in qms for each in page.jottings if each.amount > 0)


def _take_out(table: Table, things: str) -> list[tuple[NotebookPage, int]]:
    held = pages_here(table, "loot")
    taken: list[tuple[NotebookPage, int]] = []
    for count, name in _counted(things):
        half = _HALF.fullmatch(name)
        name = half[1] if half else name
        same = [page for page in held if _singular(page.name) == _singular(name)]
        if not (found := same or called(name, held)):
            raise unknown("loot", name, [page.name for page in held])
        page = the_one(table, name, found)
        share = max(1, page.amount // 2) if half else _meant_by(name, page)
        taken.append((page, count or share))
        if sum(amount for each, amount in taken if each is page) > page.amount:
            raise Refusal(f"The party has only {page.amount:,} {page.name}.")
    _strike(table, taken)
    return taken


def _meant_by(name: str, page: NotebookPage) -> int:
    """Of nine candles, “the candle” is one and “the candles” are all."""
    is_one = _singular(name) == _singular(page.name) and len(name) < len(page.name)
    return 1 if is_one else page.amount


def _strike(table: Table, taken: list[tuple[NotebookPage, int]]) -> None:
    for place, (page, count) in enumerate(taken):
        for each in (each for each in page.jottings if each.amount > 0):
            table.rely_on(each)
        jot(table, "loot", place, name=page.name, amount=-count)
    table.tell(EVERYONE, "notebook.loot_taken", counted=[(n, page.name) for page, n in taken])


def _counted(words: str) -> list[tuple[int | None, str]]:
    """Each thing in “30 pennies, a cup, rope”, with its number if it has one."""
    things: list[tuple[int | None, str]] = []
    for piece in at_commas(re.sub(r"(?i),?\s+and\s+(?=\d|(?:an?|the|half)\s)", ", ", words)):
        count, name = found.groups() if (found := _COUNTED.fullmatch(piece)) else ("", piece)
        number = _COUNTS.get(count.lower()) or (int(count.replace(",", "")) if count else None)
        if number == 0 or not fold(name) or re.match(r"[-+]\d", name):
            raise Refusal(f"“{piece}” is not an amount of something, such as “30 pennies”.")
        things.append((number, re.sub(r"(?i)^the\s+", "", name).rstrip(".")))
    if not things:
        raise Refusal("Say what, as in “30 pennies, a silver cup”.")
    return things


def _singular(name: str) -> str:
    """Strip a word's ending, just enough that “penny” and “pennies” compare equal."""
    return re.sub(r"(?:ies|y|e?s|e)$", "", fold(name))
