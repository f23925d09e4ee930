"""Reading a command that is worded as people speak: `award 1 glory to Hild for the ford`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from pbp.game.arguments import parse_command
from pbp.game.grammar import Command, split_free_text
from pbp.game.members import Role
from pbp.game.names import Misspelt, fold
from pbp.game.table import Table
from pbp.game.values import NUMBER_WORDS
from pbp.game.verbs import Form, Param, Verb
from pbp.refusal import Refusal
from pbp.regex import Regex

_FILLER = Regex(
    r"(?<!\S)(?:the|an?|my|his|her|with|using|for|to|at|on|by|of|each|please|and(?= \d)|skill|roll"
    r"|check|test|save|saving|throw|points?|damage|hp|hit|belief|claim|number|again|now|nearest"
    r"|closest)(?!\S)",
    re.I,
)
_OPENS_A_REMARK = Regex(
    r"(?<!\S)(?:to|towards?|for|on|at|in|into|from|past|through|over|under|behind|up|down|around"
    r"|across|along|out|off|away|back|next|beside|between|closer|forward|against|vs"
    r"|instead|without|before|so|if|because|while|the|an?|my|his|her)(?!\S)",
    re.I,
)
_DIFFICULTY = Regex(r"(?i)(?<!\S)(?:at )?(?:dc|tn|difficulty|target) ?(?=\d)")
_LAST_NUMBER = Regex(r"(?<=[^\W\d] )(?=\d+(?: hidden| privately)*$)")
_AFTER_A_COMMA = Regex(r", (?=(?:\w+ing|I|it|he|she|we|they|there) )")
"""A comma that story follows."""
_TERMS = ("as", "dc", "advantage", "disadvantage", "plus", "minus", "bonus", "penalty")
_MEANS = Regex(r"(?i)\b(?:with|using) (.+)")
_NUMBERED_FOE = Regex(r"\b(?!Difficulty|Target|Plus|Minus|Bonus|Mod)[A-Z][a-z]{2,} \d\d?\b")
_WORD = Regex(r"\S+")


def readable(table: Table, command: Command) -> Command | None:
    """Return the command if it parses, or else the first rewording of it that does."""
    for each, remark in _phrasings(command):
        with suppress(Refusal):
            given = parse_command(table, each).values
            if not remark or (
                _has_its_object(each.verb, given) and not _names_a_means(table, each, given, remark)
            ):
                return each
    return None


def _names_a_means(table: Table, command: Command, given: dict[str, object], remark: str) -> bool:
    """Whether a remark may name an argument that is missing, such as the attribute or weapon."""
    means = found[1].split() if (found := _MEANS.search(remark)) else []
    missing = (p for p in command.verb.params if p.form is Form.WORDS and p.name not in given)
    for param, word in product(missing, remark.split() if command.verb.roll else means):
        try:
            param.reads.read(table, word)
        except Refusal as refusal:
            if not (isinstance(refusal, Misspelt) and word in means):
                continue
        return True
    return False


def _has_its_object(verb: Verb, given: dict[str, object]) -> bool:
    """Whether the command's target was given, so that a mistyped target is not taken for a remark.

    Otherwise the command would hit its default target.
    """
    first = next((param for param in verb.params if param.form is Form.WORDS), None)
    return "where" in given or bool(first and first.name in given)


def _phrasings(command: Command) -> Iterator[tuple[Command, str]]:
    """Yield rewordings of a command, each with any of its words that became a remark."""
    verb, (head, text) = command.verb, split_free_text(command.rest)
    yield command, ""
    if len(head) > 500 or verb.clause or any(param.form is Form.VERBATIM for param in verb.params):
        return
    free = next((p for p in verb.params if p.form is Form.TEXT), None)
    if not verb.private:
        for each in _rearranged(command, head):
            yield replace(each, rest=each.rest + command.rest[len(head) :]), ""
    if text or not free or free.name in command.options:
        return
    has_object = any(param.form is Form.WORDS for param in verb.params)
    for before, remark in _cuts(verb, free, head):
        with_text = replace(command, options={**command.options, free.name: remark})
        for each in _rearranged(with_text, before):
            yield each, remark if has_object or not free.required else ""


def _cuts(verb: Verb, free: Param, head: str) -> Iterator[tuple[str, str]]:
    """Yield ways to split a command into arguments and free text, where its colon was left out.

    No split is tried after a name, since a name could end at any word.
    """
    positional = [param for param in verb.params if param.form is Form.WORDS]
    takes_a_list = any(param.reads.greedy for param in positional)
    may_be_a_list = takes_a_list and not (verb.roll or verb.aside)
    comma = None if free.required or verb.private or may_be_a_list else _AFTER_A_COMMA.search(head)
    if comma and _is_only_a_remark(verb, remark := head[comma.end() :].strip()):
        yield head[: comma.start()], remark
    if free.required and all(param.choices for param in positional):
        for word in list(_WORD.finditer(head))[len(positional) :][:1]:
            yield head[: word.start()], head[word.start() :].strip()
    elif not (free.required or verb.private) and (verb.roll or not takes_a_list):
        for found in _OPENS_A_REMARK.finditer(head):
            if _is_only_a_remark(verb, remark := head[found.start() :].strip()):
                yield head[: found.start()], remark


def _is_only_a_remark(verb: Verb, words: str) -> bool:
    """Whether these words have no term or number that could be meant to change the command."""
    words = _NUMBERED_FOE.sub("", words)
    terms = {*verb.spellings, *NUMBER_WORDS, *_TERMS}
    return terms.isdisjoint(fold(words).split()) and not re.search(r"\d", words)


def _rearranged(command: Command, head: str) -> Iterator[Command]:
    verb, head = command.verb, " ".join(head.split())
    orders = [head]
    if "vs" in verb.keywords:
        orders.append(_DIFFICULTY.sub("vs ", head))
        if verb.by is Role.QM:  # a player's bare number could as well be a bonus
            orders.append(_LAST_NUMBER.sub("vs ", head))
    if swapped := re.fullmatch(r"(?i)(.+?) (?:to|at|on) (.+?)( as .+)?", head):
        orders.append(f"{swapped[2]} {swapped[1]}{swapped[3] or ''}")

    def unless_keyword(filler: re.Match[str]) -> str:
        return filler[0] if filler[0].lower() in verb.spellings and filler[0] != "skill" else ""

    def keyword_first(pair: re.Match[str]) -> str:
        return f"{pair[2]} {pair[1]}" if pair[2].lower().strip(",") in verb.spellings else pair[0]

    plain = [_FILLER.sub(unless_keyword, each) for each in orders]
    amounts = [re.sub(r"(?<!\S)([-+]?\d+) +([^\s,]+),?", keyword_first, each) for each in plain]
    for each in dict.fromkeys([*orders, *plain, *amounts]):
        yield replace(command, rest=each, quoted_words=())
    if "to" in verb.keywords and "to" not in command.options:  # give Hild the rope
        words = head.split()
        for at in reversed(range(1, min(len(words), 6))):
            options = {**command.options, "to": " ".join(words[:at])}
            yield replace(command, rest=" ".join(words[at:]), options=options, quoted_words=())
