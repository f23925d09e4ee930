"""Dice with formulas in braces, such as `1d20+{dex}`, and the sheet's numbers that fill them."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from pbp.commands.homebrew.formulas import Formula, Values, formula, name_in_formulas
from pbp.dice.notation import Expression, parse
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.refusal import Refusal
from pbp.regex import Regex

_BRACES = Regex(r"\{([^{}]*)\}(?=( ?d[\d%f{])?)", re.I)
_ADDED = Regex(r" ?[-+−–] ?\{[^{}]*\}(?! ?(?:[*/]|d[\d%f{]))", re.I)
_NO_DICE = Regex(r"(?:^|[-+]) ?0 ?d[\d%f][^-+#:, ]*", re.I)
_LABEL = Regex("[#:]")


class NoDice(Refusal):
    """The refusal of a roll that has no dice left once the sheet's numbers are filled in."""


def formulas_in(dice: str) -> list[Formula]:
    return [formula(found[1]) for found in _braces(dice)]


def filled(dice: str, value_of: Callable[[Formula], int]) -> str:
    """The dice with a number for each formula. A pool of less than one die is left out."""
    pieces, at = [], 0
    for found in _braces(dice):
        value = value_of(formula(found[1]))
        pieces += [dice[at : found.start()], str(max(value, 0) if found[2] else value)]
        at = found.end()
    if not pieces:
        return dice
    whole = "".join([*pieces, dice[at:]]).replace("+-", "-").strip()
    rest = _NO_DICE.sub("", whole)
    if rest != whole and not re.search(r"(?i)\dd[\d%f]|\bd[\d%]", _LABEL.split(rest)[0]):
        raise NoDice("That leaves no dice to roll.")
    return rest.removeprefix("+")


def filled_from(dice: str, values: Values) -> str:
    return filled(dice, lambda each: each(values))


def from_the_sheet(table: Table, dice: str) -> str:
    """Fill in the dice's formulas from the acting character's sheet, if there are any."""
    if not formulas_in(dice):
        return dice
    return filled_from(dice, numbers_on(table, table.actor(Sheet)))


def numbers_on(table: Table, sheet: Sheet) -> dict[str, int]:
    return {name_in_formulas(name): value for name, value in sheet.numbers(table.house).items()}


def common_to_all(dice: str) -> str:
    """A call's dice, less what each character adds from their own sheet."""
    common = _ADDED.sub("", dice)
    if formulas_in(common):
        raise Refusal("In a call, a sheet's value can only be added to the dice, as in 1d20+{dex}.")
    return common


def specimen(dice: str) -> tuple[Expression, ...]:
    """Parse dice with sample numbers in their formulas. Refuses dice that no sheet could fill."""
    for number in (6, 1):  # one of 6, 1 and 2 suits any count, keep or threshold
        with suppress(Refusal):
            return parse(_all_as(dice, number))
    return parse(_all_as(dice, 2))


def _all_as(dice: str, number: int) -> str:
    return filled(dice, lambda _: number)


def _braces(dice: str) -> Iterator[re.Match[str]]:
    """Find the formulas in some dice. Braces in a label count only as part of a further roll."""
    for found in _BRACES.finditer(dice):
        before = dice[: found.start()]
        if not _LABEL.search(before) or found[2] or before.rstrip().endswith(("+", "-", " vs")):
            yield found
