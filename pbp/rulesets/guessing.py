"""What is meant by a command with no verb: `hunt`, `roll for notice` or `shoot the wolf`."""

import re
from collections.abc import Mapping
from typing import Literal

from pbp.game.grammar import Command, split_free_text
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.verbs import Verb

Manner = Literal["any", "hand", "missile", "thrown", "unarmed"]

_BLOWS: dict[Manner, str] = {
    "any": "attack hit strike kill fight charge",
    "hand": "stab slash swing hack cut thrust bash smash chop",
    "missile": "shoot fire loose",
    "thrown": "throw hurl",
    "unarmed": "punch kick smite wrestle grapple",
}
_ROLL = r"(?:roll|check|test|save|saving throw)"
_BEFORE = re.compile(rf"(?:(?:{_ROLL}|r|dice|make|use|do|skill|for|to|an?|my) )*", re.I)
_AFTER = re.compile(rf"^(?:(?:{_ROLL}|skill)\b ?)*", re.I)


def roll_meant(text: str, rolls: Mapping[str, Verb]) -> list[Command]:
    """`rolls` gives the verb that rolls each skill, attribute or save."""
    head, label = split_free_text(text)
    words = _BEFORE.sub("", head, count=1).split()
    names = {fold(name).replace(" ", ""): name for name in rolls}
    for length in (3, 2, 1):
        name = names.get(fold("".join(words[:length]))) if len(words) >= length else None
        rest = _AFTER.sub("", " ".join(words[length:]))
        # “talk to Hild: I stole it” is more likely a whisper than a roll.
        if name and not (label and rest.lower().startswith(("to ", "with "))):
            return [Command(rolls[name], frozenset(), f"{name} {rest}{text[len(head) :]}")]
    if words and words != head.split() and (meant := nearest(words[0], rolls, cutoff=0.75)):
        raise Misspelt(f"There is no roll called “{words[0]}”.", words[0], meant)
    return []


def blow_meant(text: str) -> tuple[Manner, str] | None:
    """How a blow is struck, and the words that say at whom and with what."""
    first, rest = opening_word(_BEFORE.sub("", text, count=1))
    manner = next((manner for manner, words in _BLOWS.items() if first in words.split()), None)
    return (manner, _AFTER.sub("", rest.strip())) if manner else None


def opening_word(text: str) -> tuple[str, str]:
    """The first word in lower case, and all that follows it."""
    first = re.split(r"[\s:]", text, maxsplit=1)[0]
    return fold(first), text[len(first) :]
