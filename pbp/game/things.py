"""How things are listed, counted and named: `12 arrows`, `Arrows x12`, `a dozen eggs`."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Annotated, NamedTuple

from pbp.game.names import fold, unknown
from pbp.game.values import NUMBER_WORDS, OUTSIDE_BRACKETS, Reads, at_commas, reader_for
from pbp.refusal import Refusal
from pbp.regex import Regex

LONGEST_THING = 200
MEASURES = ("ft", "feet", "foot", "m", "metre", "meter", "yard", "lb", "handed")
"""A number before one of these is part of a name: `50 ft rope` is not fifty of anything."""

_FIGURE = r"(?P<count>[1-9]\d{0,8}|[1-9]\d{0,2}(?:,\d{3}){1,2})"
_COUNTED = [
    Regex(rf"{_FIGURE}(?: ?[x×])? (?P<item>\S.*)", re.I),
    Regex(rf"(?P<item>.*?\S)(?: [x×] ?|: ?){_FIGURE}", re.I),
    Regex(rf"(?P<item>.*?\S) ?[(\[][x×]?{_FIGURE}[)\]]", re.I),
]
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_PLURALS = [
    (Regex(pattern, re.I), singular)
    for pattern, singular in (
        (r"(?:(?<=kni)|(?<=wi))ves$", "fe"),
        (r"(?:(?<=l)|(?<=ar|ie|oa|ea))ves$", "f"),
        (r"men$", "man"),
        (r"(?<=[a-z]{2}[^aeiou])ies$", "y"),
        (r"(?:(?<=ch|sh|ss)|(?<=[oa]x)(?<!\bax))es$", ""),
        (r"(?<=[^su])s$", ""),
    )
]

_AND = Regex(rf"((?:^| )(?:and|&) ){OUTSIDE_BRACKETS}", re.I)
_SETS = (
    "flint and steel, flint and tinder, needle and thread, mortar and pestle, pen and ink, "
    "quill and ink, block and tackle, ball and chain, hook and line, hand and a half"
)
_UNIT = Regex(
    r"(?i)^(?:flask|bottle|vial|phial|jar|pot|dose|coil|length|piece|stick|loaf|pair|set)s? of "
    r"| (?:flask|bottle|vial)s?$"
)
_COLOURS = ("black", "white", "grey", "red", "blue", "green", "yellow", "brown", "purple")
# Where the noun of a name ends: `sword` in `Sword of Osric`, and `men` in `men-at-arms`.
_AFTER_NOUN = Regex(r" ?[:(\[,]| (?:of|with|from|for|at|in|on|called|named|-) |-at-", re.I)
_CONTENTS = Regex(r"(?: of | with |, |: | ?[(\[])\d.*", re.I)


Things = Annotated[str, Reads(reader_for(str, "things").read, greedy=True)]
"""A command's list of things, left as text until `lots` can read it against a sheet."""


class Lot(NamedTuple):
    name: str
    quantity: int


# Counting


def counted(text: str, measures: Collection[str] = MEASURES) -> tuple[str, int | None]:
    """The thing and its number, if that is given in figures."""
    for pattern in _COUNTED:
        found = pattern.fullmatch(text)
        if found and (found.start("count") or not _is_measure(found["item"], measures)):
            return found["item"], int(found["count"].replace(",", ""))
    return text, None


def counted_in_words(text: str, measures: Collection[str] = MEASURES) -> Lot:
    """`Three days of bread` is 3 of `days of bread`, and `a dozen eggs` is 12 of `eggs`."""
    count, rest = 0, without_article(text)
    while " " in rest:
        first, after = rest.split(" ", 1)
        words = first.lower().split("-")
        if all(word in NUMBER_WORDS for word in words):
            count += sum(NUMBER_WORDS[word] for word in words)
        elif first.lower() in _MULTIPLES:
            count = (count or 1) * _MULTIPLES[first.lower()]
        else:
            break
        rest = after
    return Lot(rest, count) if count and not _is_measure(rest, measures) else Lot(text, 1)


def _is_measure(text: str, measures: Collection[str]) -> bool:
    return fold(text).partition(" ")[0].removesuffix("s") in measures


def lot(text: str, measures: Collection[str] = MEASURES) -> Lot:
    """One thing and how many, whether that is in figures or in words."""
    if text.startswith("0 "):
        return Lot(text[2:], 0)
    name, count = counted(text, measures)
    return Lot(name, count) if count else counted_in_words(text, measures)


def listing(item: str, count: int) -> str:
    """Write an item and its count as a sheet lists them, so that `counted` reads them back."""
    return item if count == 1 and counted(item)[1] is None else f"{count} {item}"


# Lists


def parts(text: str, known: Iterable[str] = ()) -> list[str]:
    """A list, cut at its commas and at each `and` that is not within a name, known or common."""
    names = [" ".join(words_of(name)) for name in (*known, *_SETS.split(", "))]
    found: list[str] = []
    for clause in at_commas(text):
        first, *rest = _AND.split(clause)
        found.append(first)
        for joint, after in zip(rest[::2], rest[1::2], strict=True):
            if _is_one_name(words_of(found[-1]), words_of(after), names):
                found[-1] += joint + after
            else:
                found.append(after)
    return [part.strip() for part in found if fold(part)]


def _is_one_name(before: list[str], after: list[str], names: list[str]) -> bool:
    if not (before and after):
        return False
    joint = f" {before[-1]} and {after[0]} "
    return before[-1] in _COLOURS or any(joint in f" {name} " for name in names)


def lots(text: str, known: Iterable[str] = (), measures: Collection[str] = MEASURES) -> list[Lot]:
    """The things in `a bow, flint and steel and 12 arrows`. `known` names are never cut up."""
    found = []
    for part in parts(text, known):
        name, count = lot(without_article(part), measures)
        if not (count and words_of(name)) or len(name) > LONGEST_THING or part.startswith("-"):
            raise Refusal(f"“{part[:40]}” should be a thing, or a number of them: “12 arrows”.")
        found.append(Lot(name, count))
    if not found:
        raise Refusal("Name the things, such as “12 arrows, rope”.")
    return found


def counted_apart(line: str) -> list[str]:
    """Split a sheet's line where it counts a second thing, as in `Bow and 12 arrows`."""
    return re.split(rf",? (?:and|&) (?=[1-9][\d,]{{0,10}} \w){OUTSIDE_BRACKETS}", line)


# Names


def without_article(words: str) -> str:
    return re.sub(r"^(?:(?:with|an?|the|my)\s+)+", "", words, flags=re.I)


def singular(name: str) -> str:
    """Make a name singular: `spearmen` is `spearman`, and `wolves of Kent` is `wolf of Kent`."""
    noun = _AFTER_NOUN.split(name)[0]
    for plural, ending in _PLURALS:
        if plural.search(noun):
            return plural.sub(ending, noun) + name[len(noun) :]
    return name


def words_of(item: str) -> list[str]:
    """Return an item's words for comparing: singular, folded, and without a count or `the`."""
    words = fold(counted_in_words(item).name.replace(" & ", " and ")).split()
    # Spelling does not say whether `-ies` and `-ches` are the plurals of `-ie` and `-che`.
    plurals = (re.sub(r"(ie|che)$", r"\1s", word) for word in words)
    return [singular(word) for word in plurals if word not in ("a", "an", "the", "my", "with")]


def same_thing(typed: str, names: Collection[str]) -> str | None:
    """The one of `names` that was typed, whatever its case, and in the singular or the plural."""
    wanted = words_of(typed)
    alike = [name for name in names if words_of(name) == wanted]
    return min(alike, key=lambda name: fold(name) != fold(typed), default=None)


def item_called(typed: str, items: Collection[str], owner: str) -> str:
    """Find an item by its name, or by a noun that no other item has: `key` for the iron key."""
    if item := same_thing(typed, items):
        return item
    fitting = ([item for item in items if _goes_by(item, words_of(n))] for n in _namings(typed))
    found: list[str] = next(filter(None, fitting), [])
    if not found:
        raise unknown(f"item of {owner}’s", typed, items)
    if len(found) > 1:
        raise Refusal(f"“{typed}” could be {' or '.join(found)}. Give more of the name.")
    return found[0]


def _namings(typed: str) -> list[str]:
    """List the ways to name a thing: `flask of oil` is also `oil flask`, and plain `oil`."""
    return [typed, re.sub(r"(?i)^(.+?) of (.+)", r"\2 \1", typed), without_unit(typed)]


def without_unit(name: str) -> str:
    return _UNIT.sub("", without_article(name))


def _goes_by(item: str, wanted: list[str]) -> bool:
    """Whether these words name an item. `arrow` names no `Quiver of 12 arrows`."""
    name = _CONTENTS.sub("", item)
    words, nouns = set(words_of(name)), [_plain(phrase)[-1:] for phrase in _AFTER_NOUN.split(name)]
    in_part = "and" in words - set(wanted) and words.isdisjoint(_COLOURS)
    return set(wanted) <= words and wanted[-1:] in nouns and not in_part


def kinds_in(item: str, kinds: Collection[str]) -> list[str]:
    """Return the kinds that an item is. A `Boar-spear` is a spear, but a `Sword belt` no sword."""
    found = []
    for part in re.split(r"(?i) and | & |, ", item):
        noun = _AFTER_NOUN.split(re.sub(r"(?i)\b(?:pair|brace|set) of ", "", part))[0]
        head = "".join(_plain(noun))
        fitting = [kind for kind in kinds if head.endswith(_as_one_word(kind))]
        found += [max(fitting, key=len)] if fitting else []
    return found


@lru_cache(maxsize=256)  # every item on a sheet is compared with every kind of weapon
def _as_one_word(kind: str) -> str:
    return "".join(words_of(kind))


def _plain(phrase: str) -> list[str]:
    """Return a phrase's words without any figures, such as the +1 of `Sword +1`."""
    return [word for word in words_of(phrase) if not re.search(r"\d", word)]
