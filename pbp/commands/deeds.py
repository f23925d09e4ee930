"""Deeds that no rule covers, which would otherwise be “corrected” to an unrelated command."""

import re

from pbp.game.grammar import JUST_WRITE_IT, Command, split_free_text
from pbp.game.meaning import hints_at_secrecy
from pbp.game.names import fold
from pbp.game.table import Table
from pbp.refusal import ForTheQM
from pbp.regex import Regex

_FOR_THE_QM = Regex(
    r"(?:(?:take an? )?(?:short|long) )?rest|sell|look|wait|read|talk|heal|reroll|sleep|ready"
)
_SITTING_OUT = ("pass", "skip", "skip turn", "skip my turn", "skip this turn", "no action")


def plain_deed(table: Table, text: str) -> list[Command]:
    """Leave to the QM a deed such as `rest`, which is no slip for `test`."""
    head, vocabulary = split_free_text(text)[0].strip(), table.ruleset.vocabulary
    words = fold(head)
    if words in _SITTING_OUT and "done" in vocabulary and not table.by_qm:
        return [Command(vocabulary["done"], frozenset(), "")]
    if re.fullmatch(r"roll(?: [^\W\d]+)+", words) and not hints_at_secrecy(head):
        raise ForTheQM("There are no dice in that.", "Plain dice are written as in [[2d6+1]].")
    if words == "level up":
        hint = "[[help train]] says how to spend experience." if "train" in vocabulary else ""
        raise ForTheQM("There is no command called “level up”.", hint)
    if words.startswith("use ") and head == text and "drop" in vocabulary:
        raise ForTheQM(JUST_WRITE_IT, f"If it is used up, send [[drop {head[4:]}]].")
    deed = _FOR_THE_QM.match(words)
    if deed and f"{words} ".startswith(f"{deed[0]} ") and deed[0] not in vocabulary:
        raise ForTheQM(f"There is no command called “{deed[0]}”. {JUST_WRITE_IT}")
    return []
