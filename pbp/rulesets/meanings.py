"""What is meant by a command with no verb: `hunt`, `roll for notice` or `shoot the wolf`."""

import re
from collections.abc import Mapping
from typing import Literal

from pbp.game.grammar import Command, split_free_text
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.rephrasing import readable
from pbp.game.table import Table
from pbp.game.verbs import Verb
from pbp.regex import Regex
from pbp.rulesets.attributes import ATTRIBUTE_NAMES

Manner = Literal["any", "hand", "missile", "thrown", "unarmed"]

_BLOWS: dict[Manner, str] = {
    "any": "attack hit strike kill fight",
    "hand": "stab slash swing hack cut thrust bash smash chop charge",
    "missile": "shoot fire loose",
    "thrown": "throw hurl",
    "unarmed": "punch kick smite wrestle grapple",
}
_WHOLE_ACTIONS = ("defend", "dodge", "guard")
_MAY_BE_ACTIONS = ("block", "parry", "aim", "reload")
_MAY_NEED_NO_DICE = ("look", "watch", "examine", "inspect", "push", "lie", "recall", "remember")
_ENDS_THE_TURN = Regex(r"(?:skip|end|pass|finish)(?: (?:my |the )?(?:turn|go))?|do nothing")
_TERMS = Regex(r"(?i) (?:vs|mod|as|adv|dis|[-+]?\d+)\b")
_ROLL = r"(?:roll|check|test|save|saving throw)"
_BEFORE = Regex(rf"(?:(?:{_ROLL}|r|dice|make|use|do|skill|for|to|an?|my) )*", re.I)
_AFTER = Regex(rf"^(?:(?:{_ROLL}|skill)\b ?)*", re.I)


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
    named = _TERMS.split(head)[0]
    for roll, words in rolls.items():
        # A number after the name may be a foe's, as in `look at wolf 1`.
        if deed in words.split() and not head[len(named) :].strip().isdigit():
            raise Misspelt(f"There is no roll called “{deed}”.", named, roll)


def turn_meant(text: str, *, done: Verb, other_action: Verb) -> list[Command]:
    """In a fight: ending one's turn in other words, or a deed for which there is no command."""
    if _ENDS_THE_TURN.fullmatch(fold(text)):
        return [Command(done, frozenset(), "")]
    deed = opening_word(text)[0]
    if deed not in (*_WHOLE_ACTIONS, *_MAY_BE_ACTIONS) or split_free_text(text)[1]:
        return []
    action = Command(other_action, frozenset(), f": I {text[0].lower()}{text[1:]}")
    if text.lower() not in _WHOLE_ACTIONS:
        problem = "That has no command of its own, but it can be your action."
        raise Misspelt(problem, text, action.as_typed)
    return [action]


def move_to_a_place(move: Verb, table: Table, text: str) -> list[Command]:
    """Read `move to wolf 1` as saying where, although it has a number in it."""
    is_a_place = re.fullmatch(r"(?i)(?:(?:up |over )?to|towards?|behind|beside) \D+ \d\d?", text)
    return [Command(move, frozenset(), f": {text}")] if is_a_place else []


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
