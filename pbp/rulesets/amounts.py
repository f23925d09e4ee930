"""Points of harm, healing or Grit, given as a number or as the dice to roll for them."""

from typing import Annotated

from pbp.dice.notation import looks_like_dice, parse
from pbp.dice.roll import Roll
from pbp.game.audience import Audience
from pbp.game.house import checked
from pbp.game.table import Table
from pbp.game.values import NUMBER_WORDS, Reads
from pbp.refusal import Refusal

MOST = 9_999


def plain_dice(typed: str) -> str:
    """One roll, with no label or target, in its standard spelling."""
    first, *others = parse(typed)
    if others or first.label or first.target is not None:
        raise Refusal(f"“{typed}” should be dice alone, such as 1d6 or 2d4+1.")
    return first.notation


def _amount(typed: object) -> str:
    plain = str(typed).lower().replace(" ", "")
    plain = str(NUMBER_WORDS.get(plain, plain))
    if looks_like_dice(plain):
        plain_dice(plain)
    elif not (plain.isdecimal() and len(plain) <= len(str(MOST))):
        raise Refusal(f"“{typed}” should be dice, such as 2d6+1, or a number up to {MOST:,}.")
    return plain


PlainDice = Annotated[
    str, checked(plain_dice), Reads(lambda _, word: plain_dice(word), one_word=True)
]
Amount = Annotated[
    str, checked(_amount, before=True), Reads(lambda _, word: _amount(word), one_word=True)
]
"""A number or dice, checked alike in a setting, on a record or in a command."""


def points(
    table: Table, amount: str, audience: Audience, label: str | None = None, keep: str | None = None
) -> tuple[int, list[Roll]]:
    """What an amount comes to, and the roll to show for it if there is one."""
    if amount.isdecimal():
        return int(amount), []
    roll = table.roll(amount, audience, keep=keep, label=label)
    return max(0, roll.total), [roll]


def average(amount: str) -> float:
    """Estimate an amount's average, for comparing weapons. It is exact for a plain sum of dice."""
    if amount.isdecimal():
        return int(amount)
    (dice,) = parse(amount)
    middle_faces = (lambda sides: (sides + 1) // 2, lambda sides: sides // 2 + 1)
    return sum(dice.roll(face).total for face in middle_faces) / 2
