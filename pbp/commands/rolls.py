"""Plain dice."""

import re
from typing import Annotated

from pbp.commands.attempts import Attempt
from pbp.commands.homebrew.sheet_dice import from_the_sheet, specimen
from pbp.dice.notation import looks_like_dice, parse
from pbp.game.audience import with_qm
from pbp.game.grammar import SECRETLY
from pbp.game.names import fold, nearest
from pbp.game.table import Table
from pbp.game.values import LINE, Free
from pbp.game.verbs import verb
from pbp.refusal import Refusal

_ADDS_A_WORD = re.compile(r"[-+] ?[^\W\d]{2}")
_ENDS_SECRETLY = re.compile(rf"(?:\bsecret(?:ly)?|\d\S* (?:{SECRETLY}))$")
_HINTS_AT_SECRECY = re.compile(
    rf"{SECRETLY}|\b(?:secret|blind|hidden|private)\b|\b(?:blindly|whispered)$"
)


def _dice(table: Table, words: str) -> str:
    """Refused here, “roll notice” and “2d6+cool” can still be understood some other way."""
    if not looks_like_dice(words) or _ADDS_A_WORD.search(words):
        specimen(words)
    return str(LINE.read(table, words))


@verb(roll=True, aliases=("r", "dice"))
def roll(table: Table, dice: Annotated[str, Free(_dice, verbatim=True)]) -> None:
    """Roll any dice. The word “roll” can be left out.

    Add “vs” and a number for a verdict, and a label after #. Start any roll with “secret” to show
    it only to yourself and the QM, or with “blind” to show it to the QM alone. Braces take a
    number from your sheet, as in 1d20+{dex}.

    [[2d6+1 vs 8 # leap the ditch]] [[4d6kh3]] [[d20 adv]] [[secret 1d20]]
    """
    dice = from_the_sheet(table, dice)
    expressions = parse(dice)
    words = fold(dice.partition("#")[0])
    if _ENDS_SECRETLY.search(words):
        table.hide(with_qm(table.author.key))
    elif _HINTS_AT_SECRECY.search(words) or _is_slip(words.rpartition(" ")[2]):
        raise Refusal(
            "To hide a roll, start it with “secret” or “blind”: [[secret 1d20]]. "
            "If that was a label, put it after #."
        )
    Attempt.plain(table, expressions[0].notation).throw(expressions)


def _is_slip(word: str) -> bool:
    """Such as “secrte”. A search for “secrets” is none."""
    if not word.isalpha() or word.endswith("s"):
        return False
    return nearest(word, ["secret", "secretly", "privately"], cutoff=0.83) is not None
