"""A random table: its dice and rows, read as people type them and checked before any roll."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import pairwise, product
from math import prod
from typing import ClassVar

from pydantic import BaseModel

from pbp.dice import tree
from pbp.dice.notation import Expression, looks_like_dice, parse
from pbp.game.audience import TABLE, Thread
from pbp.game.names import fold, unknown
from pbp.game.state import Record
from pbp.game.values import MAX_LINE
from pbp.refusal import Refusal
from pbp.regex import Regex

MAX_ROWS = 1_000
MAX_DEPTH = 5
MAX_ROLLS = 50
"""The most rolls that one use of a table may set off."""
ENDLESS = 10**15

BRACES = Regex(r"\{([^{}]*)\}")
_RANGE = r"(-?\d{1,9})(?: ?(?:[-–—]|to) ?(-?\d{1,9})| ?(\+|or more)| ?(or less))?"
_NUMBERED = Regex(rf"{_RANGE}(?: ?[:.)|=] ?| (?:[-–—] )?)(\S.*)", re.I)
_HEADING = Regex(r"(?:dice:? |roll:? )?(\d*d(?:\d+|%|f)[\d+*d!khl-]*)(?: ?[|:].*)?", re.I)
_RULE = Regex(r"[-=|:_ ]*")
_BULLET = Regex(r"^[-*•] ")


class TableRow(BaseModel):
    low: int
    high: int
    words: str


class RandomTable(Record):
    """A random table, keyed by its folded name."""

    kind: ClassVar[str] = "random_table"

    dice: str
    rows: list[TableRow]
    thread: Thread = TABLE
    """The thread in which the table was written."""

    def row_for(self, total: int) -> TableRow:
        """Return the row for a total. A total past either end gets the row at that end."""
        return next((row for row in reversed(self.rows) if row.low <= total), self.rows[0])


def row_of(span: str, words: str) -> TableRow:
    if not (found := re.fullmatch(_RANGE, " ".join(span.lower().split()))):
        raise Refusal(f"“{span}” should be a number or a range, such as 7, 2-4 or 12+.")
    return _row(found, words)


def table_of(name: str, dice: str | None, rows: Iterable[TableRow]) -> RandomTable:
    """Check some rows and make a table of them. If no dice are given, choose dice that fit."""
    rows = sorted(rows, key=lambda row: row.low)
    if not 0 < len(rows) <= MAX_ROWS:
        raise Refusal(f"A table has from 1 to {MAX_ROWS:,} rows, such as “1-3 Fog”.")
    for one, other in pairwise(rows):
        if other.low <= one.high:
            raise Refusal(f"Two rows have {other.low}. Give each number to one row.")
    expression = _one_roll(dice or _dice_to_fit(rows[0].low, rows[-1].high))
    if (missing := _uncovered(expression, rows)) is not None:
        raise Refusal(
            f"{expression.notation} can come to {missing}, and no row has that. Add a row, or "
            "widen one: “12+” takes 12 and all above it."
        )
    return RandomTable(key=fold(name), dice=expression.notation, rows=rows)


def typed_table(name: str, dice: str | None, text: str) -> RandomTable:
    """Read a table from numbered lines, Markdown or a plain list, under any line of dice."""
    lines = [" ".join(line.split()).strip("| ") for line in text.splitlines()]
    lines = [_BULLET.sub("", line) for line in lines if not _RULE.fullmatch(line)]
    if len(lines) == 1 or (lines and lines[0].count(";") > 1):
        line = " ".join(lines)  # a mail client may have wrapped it
        lines = re.split(" ?; ?" if ";" in line else " ?, ?", line)
    lines = list(filter(None, lines))
    numbered = [at for at, line in enumerate(lines) if _NUMBERED.fullmatch(line)]
    above = lines[: numbered[0]] if _is_numbered(lines, numbered) else None
    headings = map(_HEADING.fullmatch, lines[:1]) if above is None else map(_HEADING.match, above)
    heading = next((found[1] for found in headings if found), None)
    dice = dice or heading
    if above is None:
        plain = enumerate(lines[bool(heading) :], start=_lowest(dice) if dice else 1)
        rows = [row_of(str(number), words) for number, words in plain]
    else:
        # A line with no number is the rest of the row before it.
        whole = (" ".join(lines[a:b]) for a, b in pairwise([*numbered, len(lines)]))
        rows = [_row(found, found[5]) for found in map(_NUMBERED.fullmatch, whole) if found]
    return table_of(name, dice, rows)


def named_in(braces: str) -> str | None:
    """The table that a row's braces name, or None if they hold dice."""
    return None if looks_like_dice(braces) else fold(braces).removeprefix("table ")


def reached_from(start: RandomTable, tables: Mapping[str, RandomTable]) -> list[RandomTable]:
    """Return the tables that a roll on `start` could lead to. Refuses a loop or a long chain."""
    most_rolls: dict[tuple[str, int], int] = {}

    def rolls_for(braces: str, path: tuple[str, ...]) -> int:
        if (name := named_in(braces)) is None:
            return 1
        if name not in tables:
            raise Refusal(f"“{path[-1]}” names another table. {unknown('table', name, tables)}")
        if name in path or len(path) >= MAX_DEPTH:
            raise Refusal(
                f"Tables may go {MAX_DEPTH} deep, and never in a circle. Shorten this chain: "
                f"{', '.join([*path, name])}."
            )
        return visit(tables[name], (*path, name))

    def visit(table: RandomTable, path: tuple[str, ...]) -> int:
        if (at := (table.key, len(path))) not in most_rolls:
            each_row = (BRACES.findall(row.words) for row in table.rows)
            most_rolls[at] = 1 + max(sum(rolls_for(b, path) for b in row) for row in each_row)
        return most_rolls[at]

    if visit(start, (start.key,)) > MAX_ROLLS:
        raise Refusal(f"“{start.key}” could set off over {MAX_ROLLS} rolls. Give its rows fewer.")
    return [tables[key] for key, _ in most_rolls]


def _lowest(dice: str) -> int:
    expression = _one_roll(dice)
    return tree.bounds(expression.root, expression.pools)[0]


def _is_numbered(lines: list[str], numbered: list[int]) -> bool:
    """Whether a table's rows are numbered, as opposed to a plain list with rows like “3 wolves”."""
    if len(numbered) == 1:
        return len(lines) == 1 or bool(re.match(r"\d+ ?[-–—]", lines[numbered[0]]))
    return bool(numbered) and numbered[0] <= 2


def _row(span: re.Match[str], words: str) -> TableRow:
    low, high = (100 if end == "00" else int(end) for end in (span[1], span[2] or span[1]))
    low, high = -ENDLESS if span[4] else low, ENDLESS if span[3] else high
    if low > high:
        raise Refusal(f"The range {low}-{high} runs backwards. Put the lower number first.")
    if not 0 < len(words := " ".join(words.split())) <= MAX_LINE:
        raise Refusal(f"A row has from 1 to {MAX_LINE:,} characters.")
    for braces in BRACES.findall(words):
        if named_in(braces) is None and _one_roll(braces).notation != parse(braces)[0].notation:
            raise Refusal("Within a row, write d66 as {1d6*10+1d6}.")
    return TableRow(low=low, high=high, words=words)


def _one_roll(dice: str) -> Expression:
    first, *others = parse("1d6*10+1d6" if re.fullmatch("(?i)1?d66", dice) else dice)
    if others or first.label or first.target is not None:
        raise Refusal(f"“{dice}” should be dice alone, such as 1d6 or 2d4+1.")
    return first


def _dice_to_fit(low: int, high: int) -> str:
    with suppress(Refusal):
        if (low, high) == (11, 66):
            return "d66"
        if low > 0 and high % low == 0:
            return _one_roll(f"{low}d{high // low}").notation
    raise Refusal("It is not clear which dice those rows are for. Put them first, such as 2d6.")


def _uncovered(expression: Expression, rows: list[TableRow]) -> int | None:
    """The lowest total that has no row. Some dice, such as d66, skip numbers."""
    low, high = tree.bounds(expression.root, expression.pools)
    spans = [range(least, most + 1) for least, most in (dice.bounds for dice in expression.pools)]
    if prod(map(len, spans)) <= MAX_ROWS:
        totals = {tree.evaluate(expression.root, each) for each in product(*spans)}
    else:
        totals = {low, *(row.high + 1 for row in rows if low <= row.high < high)}
    return min((n for n in totals if not any(r.low <= n <= r.high for r in rows)), default=None)
