"""Foes as the QM lists them, `3 wolves hp 6, boar`, and the names that they are given."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from pbp.game.arguments import parse_command
from pbp.game.grammar import Command
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.sheet import LONGEST_NAME
from pbp.game.table import Table
from pbp.game.things import Lot, lot, parts, singular, without_article
from pbp.game.verbs import Form, Verb
from pbp.refusal import Refusal
from pbp.regex import Regex

T = TypeVar("T")

LONGEST_KIND = LONGEST_NAME - len(" 999")

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_STARTS_AS_A_NAME = Regex(r"((?:\d+ |an? |the )?)([^\W\d]+)(?= [^\W\d]+(?: |$))")
_ENDS_IN_A_FIGURE = Regex(r"\S ([^\W\d]{2,}) [-+]?d?\d\S*$")
_NO_PART_OF_A_NAME = Regex(r"\dd\d|\+| -\d")


def clauses(table: Table, text: str, one_kind: Verb) -> list[dict[str, Any]]:
    """Each kind of foe, read as the arguments of a verb: a `name`, then figures.

    In `wolf, hp 6, boar` only the second comma starts another kind.
    """
    found: list[str] = []
    for piece in parts(text.replace(":", " ")):
        name = _STARTS_AS_A_NAME.match(piece)
        # “2 pool sharks” are foes, but after a comma “hp six” is a slip.
        if name and (name[1] or not found) and _takes_a_number(name[2].lower(), one_kind):
            found.append(f'{name[1]}"{name[2]}"{piece[name.end() :]}')
        elif found and fold(piece).split()[0] in one_kind.spellings:
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    return [parse_command(table, Command(one_kind, frozenset(), clause)).values for clause in found]


def _takes_a_number(word: str, one_kind: Verb) -> bool:
    param = one_kind.spellings.get(word)
    return bool(param and param.form is Form.NAMED and param.reads.one_word)


def checked_band(name: str, one_kind: Verb) -> Lot:
    """Read a band of foes, refusing a name with a mistyped figure that players would then see."""
    kind, size = band(name)
    figures = ", ".join(one_kind.keywords)
    cure = f"Give a short name, as in “boar” or “3 wolves”, then any of {figures}."
    if stray := _ENDS_IN_A_FIGURE.search(kind):
        problem = f"A foe has no figure called “{stray[1]}”."
        if meant := nearest(stray[1], one_kind.spellings):
            raise Misspelt(problem, stray[1], meant)
        raise Refusal(f"{problem} {cure}")
    is_name = re.search(r"[^\W\d_]", kind) and not _NO_PART_OF_A_NAME.search(kind)
    if not (size and is_name) or len(kind) > LONGEST_KIND:
        raise Refusal(f"“{name[:40]}” will not do as a foe. {cure}")
    return Lot(kind, size)


def band(text: str) -> Lot:
    """Read a number and a kind of foe: `three wolves of Kent` is 3 of `Wolf of Kent`."""
    kind, size = lot(without_article(text), measures=("handed",))
    kind = singular(kind) if size > 1 else kind
    return Lot(kind[:1].upper() + kind[1:], size)


def numbered(kind: str, size: int, taken: Iterable[str]) -> list[str]:
    """Name new foes. 3 wolves are Wolf 1, Wolf 2 and Wolf 3, and the next to come is Wolf 4."""
    alike = re.compile(rf"{re.escape(fold(kind))}(?: (\d+))?")
    numbers = [int(found[1] or 1) for name in taken if (found := alike.fullmatch(fold(name)))]
    if size == 1 and not numbers:
        return [kind]
    return [f"{kind} {max(numbers, default=0) + nth}" for nth in range(1, size + 1)]


def readings(typed: str) -> list[str]:
    """How a fighter's name may be meant, likeliest first: `the second wolf` is `wolf 2`."""
    bare = re.sub(r"(?<=[^\W\d])(?=\d)", " ", fold(without_article(typed)))
    first, _, rest = bare.partition(" ")
    counted = [f"{rest} {_ORDINALS.index(first) + 1}"] if rest and first in _ORDINALS else []
    return [fold(typed), bare, singular(bare), *counted]


def names_of_foe(name: str) -> list[str]:
    """A lone `Boar` is also `Boar 1`, which tells it from one that comes later."""
    return [name] if name != kind_of(name) else [name, f"{name} 1"]


def for_advice(named: Sequence[tuple[str, T]]) -> list[tuple[str, T]]:
    """The names worth offering, which leaves out the `Boar 1` of a lone `Boar`."""
    lone = {f"{name} 1" for name, _ in named}
    return [(name, one) for name, one in named if name not in lone]


def kind_of(name: str) -> str:
    """Return a foe's name without its number: `Wolf 2` is a `Wolf`."""
    return re.sub(r" \d+$", "", name)


def endings(named: Iterable[tuple[str, T]]) -> list[tuple[str, T]]:
    """Each name without its first words: `Ketil the Raider Chief` is also `Chief`."""
    return [
        (" ".join(words[at:]), one)
        for name, one in named
        for words in [name.split()]
        for at in range(1, len(kind_of(name).split()))
        if words[at].lower() not in ("the", "of")
    ]
