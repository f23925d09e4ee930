"""Reading who is called on, and for what: `Ann, Bob check hunt or shoot`."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pbp.commands.calls.call import Ask
from pbp.commands.homebrew.sheet_dice import common_to_all
from pbp.dice.notation import looks_like_dice, parse
from pbp.game.arguments import parse_command
from pbp.game.grammar import Command, read_command
from pbp.game.names import EVERYONE_WORDS, Misspelt, fold, nearest
from pbp.game.rephrasing import readable
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.values import Reads, characters
from pbp.game.verbs import Form, Verb
from pbp.refusal import Refusal
from pbp.regex import Regex

_JOINING = Regex(r"(?i)^(?:on|for|upon)\b|(?: (?:to|for|an?|make|must))+$")
_WHO_COMES_LAST = Regex(r"(?i)(.+) (?:from|for|by) (.+)")
_TERMS = Regex(r"(?i)(?: (?:(?:mod )?[-+]\d+|mod \d+|adv|dis))+$")


@dataclass
class CalledSide:
    who: list[Sheet]
    ask: Ask


def _side(table: Table, text: str) -> CalledSide:
    words = text.split()
    failures: list[Refusal] = []
    cuts = [(" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words))]
    if last := _WHO_COMES_LAST.fullmatch(text):
        cuts.append((last[2], last[1]))
    for names, rolls in [*cuts, ("", text)]:
        try:
            who = _who(table, _JOINING.sub("", names).strip(), rolls)
        except Refusal as refusal:
            failures += [refusal] if _opens_with_a_roll(table, rolls) else []
            continue
        try:
            if not rolls.split()[0].isdigit() and (ask := _choice(table, rolls)):
                return CalledSide(who, ask)
        except Refusal as refusal:
            failures.append(refusal)
    raise failures[0] if failures else _no_roll(table, words)


def _who(table: Table, names: str, rolls: str) -> list[Sheet]:
    """Return the characters who are called on. An empty list means that anyone may answer.

    With no one named, a skill is asked of the whole party, and plain dice of anyone.
    """
    no_heroes = fold(names) in EVERYONE_WORDS and not table.party()
    is_plain = looks_like_dice(re.sub(r"(?i)^(?:roll|r|dice) ", "", rolls))
    if is_plain and (no_heroes or fold(names) in ("", "anyone")):
        return []
    return characters(table, names or "all")


def _opens_with_a_roll(table: Table, text: str) -> bool:
    with suppress(Refusal):
        return roll_typed(table, text) is not None
    return False


def _choice(table: Table, text: str) -> Ask | None:
    """Read the rolls in `check hunt or shoot mod -1`, where both share the verb and modifier."""
    texts = re.split(r"(?i),? or |, ", text) if " or " in text.lower() else [text]
    if (terms := _TERMS.search(texts[-1])) and not any(map(_TERMS.search, texts[:-1])):
        texts = [each + terms[0] for each in texts[:-1]] + texts[-1:]
    if not (first := roll_typed(table, texts[0])):
        return None
    _check_for_slips(text.split()[1 if first.verb.name == "roll" else 2 :])
    ask = _ask(table, first, texts[0])
    for each in texts[1:]:
        other = roll_typed(table, each) or Command(first.verb, frozenset(), each)
        ask.others.append(_ask(table, other, each))
    return ask


def roll_typed(table: Table, text: str) -> Command | None:
    """Read the roll that these words start with, which may be a bare skill or have a mistake."""
    named = None
    with suppress(Refusal):
        named = read_command(table.ruleset, text)
    if named and (not named.verb.roll or named.prefixes):
        named = None
    if named and (read := readable(table, named)):
        return read
    for meanings_of in table.ruleset.meanings:
        for meant in meanings_of(table, text):
            if meant.verb.roll:
                return readable(table, meant) or meant
    return named


def _ask(table: Table, roll: Command, typed: str) -> Ask:
    if roll.verb.name != "roll":  # players are shown a command that they can copy
        typed = roll.as_typed
    invocation, arguments = parse_command(table, roll, typed)
    return Ask(verb=roll.verb.name, topic=_topic(roll.verb, arguments), command=invocation)


def _topic(verb: Verb, arguments: dict[str, object]) -> str:
    first = next((p for p in verb.params if p.form in (Form.WORDS, Form.VERBATIM)), None)
    topic = str(arguments.get(first.name, "")) if first else ""
    return parse(common_to_all(topic))[0].notation if verb.name == "roll" else fold(topic)


def _no_roll(table: Table, words: list[str]) -> Refusal:
    rolls = [verb.name for verb in table.ruleset.verbs if verb.roll]
    for word in words[1:]:
        if meant := nearest(word, rolls, cutoff=0.75):
            return Misspelt(f"There is no roll called “{word}”.", word, meant)
    return Refusal(f"Say who rolls, then what: a name or “all”, then one of {', '.join(rolls)}.")


def _check_for_slips(words: list[str]) -> None:
    """Refuse a misspelt “hidden” or “private”, which would become a label and hide nothing."""
    for word in words:
        if near := nearest(word, ["hidden", "secret", "privately", "private"], cutoff=0.7):
            meant = "privately" if near.startswith("private") else "hidden"
            raise Misspelt(f"“{word}” is no part of the roll.", word, meant)


Asked = Annotated[CalledSide, Reads(_side, greedy=True)]
