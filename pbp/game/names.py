"""Matching what people type to the names of things."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import TypeVar

from pbp.refusal import Refusal
from pbp.regex import Regex

T = TypeVar("T")

QM_NAMES = ("QM", "GM", "DM")
EVERYONE_WORDS = ("all", "everyone", "everybody", "party", "the party")

_LETTERS = {
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    "ð": "th",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ı": "i",
    "ƿ": "w",
}
_ORNATE = Regex(f"[\u0300-\u036f'’ʼ{''.join(_LETTERS)}]")
_NOT_OWN = Regex(r" (?:of|the|son|daughter) |['’]s |[,(]", re.I)
_NOT_WORD = Regex(r"[^\w\s]")


class Misspelt(Refusal):
    """The refusal for an unknown word, which carries the nearest known word as a suggestion."""

    def __init__(self, problem: str, typed: str, meant: str) -> None:
        super().__init__(f"{problem} Did you mean “{meant}”?")
        self.problem, self.typed, self.meant = problem, typed, meant


def fold(name: str) -> str:
    """A name without its case, accents or punctuation: `Ælfstan's` is `aelfstans`."""
    if name.isascii() and name.isalnum():
        return name.lower()
    return " ".join(_NOT_WORD.sub(_space, plainly(name)).replace("_", " ").split())


def plainly(text: str) -> str:
    """Remove case, accents and apostrophes from text. Unlike `fold`, keep other punctuation."""
    if text.isascii():
        return text.lower().replace("'", "")
    lower = unicodedata.normalize("NFKD", text).casefold()
    return _ORNATE.sub(lambda found: _LETTERS.get(found[0], ""), lower)


def _space(found: re.Match[str]) -> str:
    # Indic vowel signs are not \w, but are part of the word.
    return found[0] if unicodedata.category(found[0]).startswith("M") else " "


def nearest(typed: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    folded = {fold(name): name for name in names}
    close = get_close_matches(fold(typed), folded, n=3, cutoff=cutoff)
    close.sort(key=lambda name: sorted(name) != sorted(fold(typed)))  # swapped letters come first
    return folded[close[0]] if close else None


def unknown(what: str, typed: str, names: Iterable[str]) -> Refusal:
    """The refusal for a name that is not among those that the author may know of."""
    names = list(names)
    problem = f"There is no {what} called “{typed}”."
    if meant := nearest(typed, names):
        return Misspelt(problem, typed, meant)
    if 0 < len(names) <= 20:
        return Refusal(f"{problem} Choose from: {', '.join(names)}.")
    return Refusal(problem)


def choose(what: str, typed: str, names: Iterable[str]) -> str:
    """The one of `names` that was typed, whatever its case, spaces or hyphens."""
    names = list(names)
    wanted = fold(typed).replace(" ", "")
    for name in names:
        if fold(name).replace(" ", "") == wanted:
            return name
    raise unknown(what, typed, names)


def matching(typed: str, named: Sequence[tuple[str, T]]) -> list[tuple[str, T]]:
    """Return the pairs whose name is `typed` or, failing that, starts with its words."""
    wanted = fold(typed)
    return [pair for pair in named if wanted in _spellings(pair[0])] or [
        pair for pair in named if any(s.startswith(f"{wanted} ") for s in _spellings(pair[0]))
    ]


def without_title(typed: str, named: Sequence[tuple[str, T]]) -> list[tuple[str, T]]:
    """Return the pairs whose name has `typed` after a title, as “Brother Cuthbert” has `Cuthbert`.

    Words after `of` or `the` are not matched, since they may well name someone else.
    """
    wanted = f" {fold(typed)} "
    return [pair for pair in named if wanted in f"{fold(_NOT_OWN.split(pair[0])[0])} "]


def candidates(typed: str, named: Sequence[tuple[str, T]]) -> list[tuple[str, T]]:
    """Return the pairs that `typed` may name: in full, by its start, or without a title."""
    return matching(typed, named) or without_title(typed, named)


def find(what: str, typed: str, named: Sequence[tuple[str, T]]) -> T:
    """Return the thing that `typed` names: in full, by an unambiguous start, or without a title."""
    if not (matches := candidates(typed, named)):
        raise no_one_called(what, typed, named)
    if any(thing != matches[0][1] for _, thing in matches):
        options = " or ".join(dict.fromkeys(name for name, _ in matches))
        raise Refusal(f"“{typed}” could be {options}. Give more of the name.")
    return matches[0][1]


def no_one_called(what: str, typed: str, named: Sequence[tuple[str, object]]) -> Refusal:
    names = list(dict.fromkeys(name for name, _ in named))
    first_name = nearest(typed, (name.split()[0] for name in names))
    return unknown(what, typed, [*names, first_name] if first_name else names)


@lru_cache(maxsize=4096)
def _spellings(name: str) -> tuple[str, str]:
    # Ælfstan is also written Elfstan.
    return fold(name), fold(name.replace("Æ", "E").replace("æ", "e"))
