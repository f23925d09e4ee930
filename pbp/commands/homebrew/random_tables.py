"""Writing random tables in a post, and rolling on them."""

import re
from collections.abc import Mapping
from typing import Annotated

from pbp.commands.attempts import by_hand
from pbp.commands.homebrew.table_rows import (
    BRACES,
    RandomTable,
    named_in,
    reached_from,
    typed_table,
)
from pbp.dice.notation import looks_like_dice
from pbp.dice.roll import Roll
from pbp.game.audience import EVERYONE, QM_ONLY, Thread, may_see, narrowed
from pbp.game.grammar import Command
from pbp.game.names import choose, fold
from pbp.game.table import Table
from pbp.game.values import Passage, Reads
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

MAX_TABLES = 200
LONGEST_NAME = 60

_ROLL_ON = Regex(
    r"(?i)(?:roll )?(?:on |for )?(?:the )?(?:table )?(?P<name>.+?)(?: table)?(?P<mod> [-+]\d+)?"
)


@verb("table", private=True, aliases=("tables",))
def table_(
    table: Table,
    name: Annotated[str, Reads(lambda table, words: words, greedy=True)] = "",
    *,
    mod: int = 0,
    openly: bool = False,
    forget: bool = False,
    rows: Passage = "",
) -> None:
    """Roll on a random table. The QM writes one by giving its rows after a colon.

    Rows go on lines of their own or between semicolons, and the players are not shown them. Braces
    in a row hold dice, or another table's name. A table written in private is rolled in private,
    unless the QM adds “openly”. “table” alone lists them.

    [[table weather]] [[table weather: 1-3 Fog; 4-5 Rain; 6 A gale, for {1d4} days]]
    """
    tables, known = _tables(table)
    if (rows or forget or openly) and not table.by_qm:
        raise Refusal("Only the QM can do that. To roll, give just the table's name.")
    if rows:
        _write(table, name, rows, tables)
    elif not name:
        table.entry.aside = True
        secret = any(tables[key].thread.is_private for key in known)
        dice = {key: tables[key].dice for key in known}
        table.reply("homebrew.tables", category="lookup", secret=secret, dice=dice)
    elif forget:
        _forget(table, choose("table", name, known))
    else:
        _roll(table, tables[choose("table", name, known)], tables, mod=mod, openly=openly)


def table_meant(table: Table, text: str) -> list[Command]:
    """Read `weather` or `roll on the weather table` as the command `table weather`."""
    name = fold(found["name"]) if (found := _ROLL_ON.fullmatch(text)) else ""
    if found and name in _tables(table)[1]:
        return [Command(table_, frozenset(), f"{name} {found['mod'] or ''}")]
    return []


def _tables(table: Table) -> tuple[dict[str, RandomTable], list[str]]:
    """Return all the random tables, and the names of those that the author may know of."""
    tables = {**table.ruleset.tables, **table.state.read_all(RandomTable)}
    return tables, [n for n, each in tables.items() if may_see(table.author, each.thread.audience)]


def _write(table: Table, name: str, rows: str, tables: dict[str, RandomTable]) -> None:
    before, _, last = name.rpartition(" ")
    name, dice = (before, last) if before and looks_like_dice(last) else (name, None)
    if not fold(name) or len(name) > LONGEST_NAME or looks_like_dice(name):
        raise Refusal("Give the table a short name: [[table weather: Fog; Rain; Sun]].")
    written = typed_table(name, dice, rows)
    written.thread = table.thread if table.hidden_to == EVERYONE else Thread.of(table.max_audience)
    tables[written.key] = written
    if len(tables) > MAX_TABLES:
        raise Refusal(f"A game can have {MAX_TABLES} tables. Drop one with “table NAME forget”.")
    reached_from(written, tables)
    table.state.put(written)
    table.entry.aside = True
    table.tell(
        QM_ONLY,
        "homebrew.table_written",
        name=written.key,
        dice=written.dice,
        rows=len(written.rows),
        private=written.thread.is_private,
    )


def _forget(table: Table, name: str) -> None:
    if not (written := table.state.get(RandomTable, name)):
        raise Refusal(f"“{name}” is one of the rules' own tables. Take it out of their file.")
    table.state.remove(written)
    table.entry.aside = True
    table.tell(QM_ONLY, "homebrew.table_forgotten", name=name, secret=written.thread.is_private)


def _roll(
    table: Table, start: RandomTable, tables: Mapping[str, RandomTable], *, mod: int, openly: bool
) -> None:
    asked_in = table.max_audience
    for each in reached_from(start, tables):
        if not may_see(table.author, each.thread.audience):
            raise Refusal(f"Only the QM can roll on “{start.key}”.")
        if not openly and narrowed(table.max_audience, each.thread.audience) != table.max_audience:
            table.hide(each.thread.audience)
    rolls: list[Roll] = []

    def result(of: RandomTable, mod: int = 0) -> str:
        roll = table.roll(of.dice, EVERYONE, label=of.key, modifiers=by_hand(table, mod))
        rolls.append(roll)
        return BRACES.sub(inner, of.row_for(roll.total).words)

    def inner(braces: re.Match[str]) -> str:
        if name := named_in(braces[1]):
            return result(tables[name])
        rolls.append(table.roll(braces[1], EVERYONE))
        return str(rolls[-1].total)

    table.tell(EVERYONE, "homebrew.table_rolled", words=result(start, mod), rolls=rolls)
    if table.by_qm and table.max_audience != asked_in:
        table.tell(QM_ONLY, "homebrew.table_is_private", name=start.key)
