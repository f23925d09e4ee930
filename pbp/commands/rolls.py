"""Plain dice."""

from typing import Annotated

from pbp.commands.attempts import Attempt
from pbp.commands.calls.plain_dice import same_dice
from pbp.commands.homebrew.sheet_dice import from_the_sheet, specimen
from pbp.commands.owing import rolls_owed
from pbp.dice.notation import looks_like_dice, parse
from pbp.game.audience import with_qm
from pbp.game.engine import obey, try_out
from pbp.game.grammar import SECRETLY
from pbp.game.ledger import Entry
from pbp.game.names import fold, nearest
from pbp.game.splitting import Typed
from pbp.game.table import Table
from pbp.game.values import LINE, NUMBER_WORDS, Free
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

_REPEATED = Regex(rf"(?i)(?P<dice>\S+),? (?P<times>\d+|{'|'.join(NUMBER_WORDS)}) times")
_BARE = Regex(r"(?i)\d*d[\d%]+")
_ADDS_A_WORD = Regex(r"[-+] ?[^\W\d]{2}")
_ENDS_SECRETLY = Regex(rf"(?:\bsecret(?:ly)?|\d\S* (?:{SECRETLY}))$")
_HINTS_AT_SECRECY = Regex(
    rf"{SECRETLY}|\b(?:secret|blind|hidden|private)\b|\b(?:blindly|whispered)$"
)


def _dice(table: Table, words: str) -> str:
    """Read the dice for `roll`. Refusing “notice” or “2d6+cool” lets other readings be tried."""
    if (repeated := _REPEATED.fullmatch(words.strip())) and looks_like_dice(repeated["dice"]):
        times = NUMBER_WORDS.get(repeated["times"].lower(), repeated["times"])
        words = f"{times}x {repeated['dice']}"
    if not looks_like_dice(words) or _ADDS_A_WORD.search(words):
        specimen(words)
    return str(LINE.read(table, words))


@verb(roll=True, aliases=("r", "dice"))
def roll(table: Table, dice: Annotated[str, Free(_dice, verbatim=True)]) -> None:
    """Roll any dice. The word “roll” can be left out.

    Add “vs” and a number for a verdict, and a label after #. Start any roll with “secret” to show
    it only to yourself and the QM, or with “blind” to show it to the QM alone. Braces take a
    number from your sheet, as in 1d20+{dex}.

    4d6kh3 keeps the highest three, and kl the lowest. 1d6! explodes: its top face adds another
    die. 2d6r1 rerolls ones. 6d10>=8 counts successes. max(1d8!, 1d6!) takes the higher roll.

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
    attempt = Attempt.plain(table, expressions[0].notation)
    notation = expressions[0].notation
    if attempt.call or "#" in dice or not (called := _called_with(table, notation)):
        attempt.throw(expressions)
        return
    command = next(iter(called))
    is_just_the_dice = parse(called[command])[0].notation == notation and _BARE.fullmatch(dice)
    is_all_it_says = not (table.invocation.prefixes or table.acting_as or table.commands > 1)
    if len(called) > 1 or not (is_just_the_dice and is_all_it_says):
        raise Refusal(
            f"The QM has called for a roll of these dice. To answer, send [[{command}]]. "
            f"If this roll is for something else, say what after #: [[{notation} # luck]]."
        )
    obey(table, Typed(command))


def _called_with(table: Table, notation: str) -> dict[str, str]:
    """Find the checks asked of the author that use these dice, each with its own notation."""
    here = (owed for owed in rolls_owed(table, table.author) if owed.thread == table.thread)
    tried = {command: try_out(table, Typed(command)) for owed in here for command in owed.commands}
    rolls = {command: each.rolls for command, each in tried.items() if isinstance(each, Entry)}
    return {
        command: first.notation
        for command, each in rolls.items()
        for first in each[:1]
        if same_dice(first.notation, notation)
    }


def _is_slip(word: str) -> bool:
    """Whether a word is a misspelt “secret” or “privately”. The real word “secrets” is not."""
    if not word.isalpha() or word.endswith("s"):
        return False
    return nearest(word, ["secret", "secretly", "privately"], cutoff=0.83) is not None
