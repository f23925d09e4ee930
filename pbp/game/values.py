"""How the words of a command become the values that its annotations ask for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args, get_origin

from pbp.game.members import Member
from pbp.game.names import EVERYONE_WORDS, choose, fold
from pbp.game.sheet import Sheet
from pbp.refusal import Refusal

if TYPE_CHECKING:
    from pbp.game.table import Table

MAX_LINE = 1_000
MAX_PASSAGE = 50_000

_UNITS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {
    **dict(zip(_UNITS.split(), range(1, 20), strict=True)),
    **dict(zip(_TENS.split(), range(20, 100, 10), strict=True)),
}

OUTSIDE_BRACKETS = r"(?![^(\[]{0,80}[)\]])"
_COMMA = rf"(?i)(?:;|(?<!\d),|,(?!\d{{3}}\b)){OUTSIDE_BRACKETS}(?!\s*(?:rank\s*)?\d+\s*$)"


@dataclass(frozen=True)
class Reads:
    """Metadata for an `Annotated` parameter that says how to turn its words into a value."""

    read: Callable[["Table", str], Any]
    one_word: bool = False
    greedy: bool = False
    """Takes all the words that are left."""
    choices: tuple[str, ...] = ()
    """Words for help and completion to offer."""


@dataclass(frozen=True)
class Free(Reads):
    """Free text: what follows the colon or, if verbatim, all that follows the verb."""

    verbatim: bool = False


def between(low: int, high: int) -> Reads:
    def read(table: "Table", word: str) -> int:
        word = str(NUMBER_WORDS.get(word.lower(), word))
        if not re.fullmatch(r"[-+#]?\d{1,12}", word):
            raise Refusal(f"“{word}” should be a whole number.")
        if not low <= (number := int(word.removeprefix("#"))) <= high:
            raise Refusal(f"{number} should be from {low} to {high}.")
        return number

    return Reads(read, one_word=True)


def listed(words: str) -> list[str]:
    """The names in `Ann, Bob and Cy`."""
    return [name for name in re.split(r"\s*(?:,|&|\band\b)\s*", words, flags=re.I) if name]


def at_commas(text: str) -> list[str]:
    """Split a list at its commas, except those in `1,000`, `pack (rope, hook)` or `Stealth, 2`."""
    return [entry for piece in re.split(_COMMA, text) if (entry := piece.strip())]


def _within(limit: int, text: str) -> str:
    if len(text) > limit:
        raise Refusal(f"That text is {len(text):,} characters long; the limit is {limit:,}.")
    return text


def _line(table: "Table", text: str) -> str:
    return _within(MAX_LINE, " ".join(text.split()))


def characters(table: "Table", words: str) -> list[Sheet]:
    if fold(words) in EVERYONE_WORDS:
        if not (party := table.party()):
            raise Refusal("There are no characters in the party yet.")
        return party
    found = {sheet.key: sheet for sheet in map(table.character, listed(words) or [words])}
    return list(found.values())


LINE = Free(_line)
Text = Annotated[str, LINE]
"""A line of free text, however the mail client wrapped it."""
Passage = Annotated[str, Free(lambda table, text: _within(MAX_PASSAGE, text))]
"""Free text that keeps its lines."""
Verbatim = Annotated[str, Free(_line, verbatim=True)]
NUMBER = between(1, 10**12)
"""Reads the number of an entry, a request or a mail, with or without its #."""
Characters = Annotated[list[Sheet], Reads(characters)]
"""One name, several with commas, or `all`."""


def reader_for(hint: Any, what: str) -> Reads:
    if get_origin(hint) is Literal:
        return Reads(lambda table, words: choose(what, words, get_args(hint)))
    if hint is int:
        return between(-9999, 9999)
    if hint in (str, bool):
        return Reads(_line)
    if hint is Member:
        return Reads(lambda table, words: table.member(words))
    if issubclass(hint, Sheet):
        return Reads(lambda table, words: table.character(words))
    raise TypeError(f"no way to read a {hint}: annotate it with Reads")
