"""What is meant by a command with no verb: `hunt`, `roll for notice` or `shoot the wolf`."""

import re
from collections.abc import Mapping
from typing import Literal

from pbp.game.grammar import JUST_WRITE_IT, Command, split_free_text
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.rephrasing import readable
from pbp.game.table import Table
from pbp.game.verbs import Verb
from pbp.refusal import Refusal
from pbp.rulesets.attributes import ATTRIBUTE_NAMES

Manner = Literal["any", "hand", "missile", "thrown", "unarmed"]

_BLOWS: dict[Manner, str] = {
    "any": "attack hit strike kill fight",
    "hand": "stab slash swing hack cut thrust bash smash chop charge",
    "missile": "shoot fire loose",
    "thrown": "throw hurl",
    "unarmed": "punch kick smite wrestle grapple",
}
_OTHER_ACTIONS = ("defend", "dodge", "block", "parry", "guard", "wait", "aim", "reload")
_MAY_NEED_NO_DICE = ("look", "watch", "examine", "inspect", "push", "lie", "recall", "remember")
_ENDS_THE_TURN = re.compile(r"(?:skip|end|pass|finish)(?: (?:my |the )?(?:turn|go))?|do nothing")
_TERMS = re.compile(r"(?i) (?:vs|mod|as|adv|dis|[-+]?\d+)\b")
_ROLL = r"(?:roll|check|test|save|saving throw)"
_BEFORE = re.compile(rf"(?:(?:{_ROLL}|r|dice|make|use|do|skill|for|to|an?|my) )*", re.I)
_AFTER = re.compile(rf"^(?:(?:{_ROLL}|skill)\b ?)*", re.I)


def roll_meant(text: str, rolls: Mapping[str, Verb]) -> list[Command]:
    """Read a bare skill, attribute or save as a roll. `rolls` gives the verb that rolls each."""
    head, label = split_free_text(text)
    if len(either := re.split(r"(?i) or ", head)) == 2:
        choices = [roll_meant(each + text[len(head) :], rolls) for each in either]
        if all(choices):
            return [first for first, *_ in choices]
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


def deed_meant(table: Table, text: str, rolls: Mapping[str, str]) -> list[Command]:
    """Read `check persuade` or `climb the wall` as its roll. `rolls` has the words for each."""
    head, label = split_free_text(text)
    deed, rest = opening_word(_BEFORE.sub("", head, count=1))
    roll = next((roll for roll, words in rolls.items() if deed in words.split()), None)
    asks_for_dice = re.search(rf"(?i)\b{_ROLL}\b", head)
    if not roll or (not asks_for_dice and (label or deed in _MAY_NEED_NO_DICE)):
        return []
    name, topic = roll.split()
    verb, rest = table.ruleset.vocabulary[name], " " + _AFTER.sub("", rest.strip())
    remark = _TERMS.split(rest)[0].rstrip()
    # Words that could change the roll must not be passed over as a remark.
    terms = {*verb.spellings, *ATTRIBUTE_NAMES, "advantage", "disadvantage"}
    if remark and terms.isdisjoint(fold(remark).split()):
        rest, label = rest[len(remark) :], label or deed + remark
    meant = readable(table, Command(verb, frozenset(), topic + rest + (label and f": {label}")))
    return [meant] if meant else []


def offer_roll(text: str, rolls: Mapping[str, str]) -> None:
    """For a deed such as `climb the wall`, suggest a roll. `rolls` has the words for each."""
    head = split_free_text(text)[0]
    deed = opening_word(_BEFORE.sub("", head, count=1))[0]
    for roll, words in rolls.items():
        if deed in words.split():
            raise Misspelt(f"There is no roll called “{deed}”.", _TERMS.split(head)[0], roll)


def turn_meant(text: str, *, done: Verb, other_action: Verb) -> list[Command]:
    """In a fight: ending one's turn in other words, or a deed for which there is no command."""
    if _ENDS_THE_TURN.fullmatch(fold(text)):
        return [Command(done, frozenset(), "")]
    if opening_word(text)[0] in _OTHER_ACTIONS and not split_free_text(text)[1]:
        offered = f"{other_action.name}: I {text[0].lower()}{text[1:]}"
        raise Misspelt("That has no command of its own, but it can be your action.", text, offered)
    return []


def refuse_plain_deed(text: str) -> None:
    """Refuse deeds such as `rest`, which would otherwise be “corrected” to an unrelated command."""
    if fold(text) == "level up":
        raise Refusal("To spend experience on a skill, use “train”. [[help train]] says how.")
    if (deed := opening_word(text)[0]) in ("sell", "rest", "look", "wait", "read", "talk"):
        raise Refusal(f"There is no command called “{deed}”. {JUST_WRITE_IT}")


def blow_meant(text: str) -> tuple[Manner, str] | None:
    """How a blow is struck, and the words that say at whom and with what."""
    first, rest = opening_word(_BEFORE.sub("", text, count=1))
    if fold(text) == "fight":  # by itself, it asks how the fight stands
        return None
    manner = next((manner for manner, words in _BLOWS.items() if first in words.split()), None)
    return (manner, _AFTER.sub("", rest.strip())) if manner else None


def opening_word(text: str) -> tuple[str, str]:
    """The first word in lower case, and all that follows it."""
    first = re.split(r"[\s:]", text, maxsplit=1)[0]
    return fold(first), text[len(first) :]
