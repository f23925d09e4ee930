"""A command's words become the arguments of its verb.

There are four forms: positional words, named values, flags, and free text after a colon.
"""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pbp.game.grammar import AUTOCORRECTED, SECRETLY, Command, read_command, split_free_text
from pbp.game.invocation import Invocation
from pbp.game.members import Role
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.ruleset import Ruleset
from pbp.game.sheet import handle
from pbp.game.table import Table
from pbp.game.verbs import Form, Param, Verb
from pbp.refusal import Refusal
from pbp.regex import Regex

MAX_WORDS = 40

_WORD = Regex(r'"[^"]*"|\S+')
_TIDY = [
    (Regex(r"\b(?:vs\.?|versus|dc) ?(?=[-+]?\d)", re.I), "vs "),
    (Regex(r"\b(?:(?:with|at) )?(?:(dis)adv|(adv))(?:antage)?\b", re.I), r"\1\2"),
    (Regex(r"\bmod(?=[-+]\d)", re.I), "mod "),
    (Regex(r"(?<= )([-+]) (?=\d)"), r"\1"),
    (Regex(r"(?<=\w)=(?=\S)|\.(?=$| as )"), " "),
]
_ENDS_IN_ACTOR = Regex(r"(.*)\sas\s+(\S.{0,80}?)\s*", re.I | re.S)


class _Argument(NamedTuple):
    words: str | bool
    value: Any


class Parsed(NamedTuple):
    invocation: Invocation
    values: dict[str, Any]
    """What the verb's function is called with."""


def parse_command(table: Table, command: Command, typed: str = "") -> Parsed:
    """Share a command's words among its verb's parameters, and look each one up."""
    verb = command.verb
    invocation = Invocation(
        typed=typed, verb=verb.name, prefixes=sorted(command.prefixes), acting_as=command.acting_as
    )
    with table.reading(invocation):
        arguments = _arguments(table, command)
    invocation.arguments = {name: each.words for name, each in arguments.items()}
    if "overrule" in command.prefixes:
        invocation.overruling = " ".join(split_free_text(command.rest)[1].split())
    return Parsed(invocation, {name: each.value for name, each in arguments.items()})


def look_up(table: Table, stored: Invocation) -> Parsed:
    """Turn a stored command's words back into values, as the game stands now."""
    if not stored.verb:
        parsed = parse_command(table, read_command(table.ruleset, stored.typed), stored.typed)
        parsed.invocation.actor = stored.actor
        return parsed
    invocation = stored.model_copy(deep=True)
    params = {param.name: param for param in verb_of(table.ruleset, stored).params}
    with table.reading(invocation):
        given = stored.arguments.items()
        return Parsed(invocation, {n: _read(table, params[n], words).value for n, words in given})


def verb_of(ruleset: Ruleset, stored: Invocation) -> Verb:
    return read_command(ruleset, stored.verb or stored.typed).verb


def _arguments(table: Table, command: Command) -> dict[str, _Argument]:
    verb = command.verb
    if verb.params and (whole := verb.params[0]).form is Form.VERBATIM:
        words = _take_actor(table, whole.reads.read(table, command.rest))
        return {whole.name: _Argument(words, words)}
    head, text = split_free_text(command.rest)
    free = next((param for param in verb.params if param.form is Form.TEXT), None)
    if not (free or head.strip() or "overrule" in command.prefixes) and verb.params:
        head, text = text, ""  # the colon is only punctuation, as in [[skills: arcana]]
    if free:
        text = " ".join(filter(None, [text, str(command.options.get(free.name, ""))]))
        if free.required and not text and verb.private:
            raise _missing(verb, free)  # refuse now, before the secret is read as a name
    try:
        arguments = _from_words(table, command, _keep_names_whole(table, verb, _words(verb, head)))
    except Refusal as refusal:
        arguments = _as_quoted(table, command, refusal)
    if free and text:
        if "mod" in verb.keywords and "mod" not in arguments:
            _refuse_modifier_in(command.rest[len(head) :])
        arguments[free.name] = _read(table, free, text)
    elif text and "overrule" not in command.prefixes:
        raise _misused(verb, f"“{verb.name}” takes nothing after a colon.")
    for param in verb.params:
        if param.required and param.name not in arguments:
            raise _missing(verb, param)
    return arguments


def _refuse_modifier_in(remark: str) -> None:
    """Refuse `check hunt: +2 for my dog`, which would be rolled without its +2."""
    if found := re.match(r"([:#]\s*([-+−–]\d+))(?!\w)", remark):
        typed, modifier = found.groups()
        problem = f"That {modifier} is in the remark, where it would not count."
        raise Misspelt(problem, typed, f" {modifier}:")


def _from_words(table: Table, command: Command, words: list[str]) -> dict[str, _Argument]:
    verb = command.verb
    arguments = {
        param.name: _read(table, param, command.options[param.name])
        for param in verb.params
        if param.name in command.options and param.form is not Form.TEXT
    }
    words = _take_keywords(table, verb, words, arguments)
    if verb.roll and len(words) > 1 and re.search(SECRETLY, fold(" ".join(words))):
        raise Refusal(f"To hide a roll, start it with “secret”: [[secret {verb.name} …]].")
    return arguments | _Positions(table, verb, words).match(given=arguments)


def _as_quoted(table: Table, command: Command, refusal: Refusal) -> dict[str, _Argument]:
    """Try again with the shell's quoted words kept whole, or else raise the first refusal.

    Quotes in the shell may hold a whole command, or a single value that has a keyword in it.
    """
    if any(" " in word for word in command.quoted_words):
        table.invocation.acting_as = command.acting_as
        with suppress(Refusal):
            return _from_words(table, command, list(command.quoted_words))
    raise refusal


def _keep_names_whole(table: Table, verb: Verb, words: list[str]) -> list[str]:
    """Join the words of a name such as “Morning Glory”, so that none is taken for a keyword."""
    keywords = {*verb.spellings, "as"}
    if keywords.isdisjoint(word.lower() for word in words):
        return words
    for name in (fold(sheet.name).split() for sheet in table.nameable()):
        if len(name) > 1 and not keywords.isdisjoint(name):
            for at in range(len(words)):
                if list(map(fold, words[at : at + len(name)])) == name:
                    words[at : at + len(name)] = [" ".join(words[at : at + len(name)])]
    return words


def _read(table: Table, param: Param, words: str | bool) -> _Argument:
    as_it_is = isinstance(words, bool) or param.form is Form.VERBATIM
    return _Argument(words, words if as_it_is else param.reads.read(table, str(words)))


def _take_actor(table: Table, text: str) -> str:
    """Take a closing `as NAME` off a dice command, note the actor, and return the rest.

    “1d20 as I leap” names no character, so it is only a label. After a label, the name counts only
    for the author's own characters: “# as fast as Ann” is not Ann's roll.
    """
    head = split_free_text(text)[0].rstrip()
    for words, label in dict.fromkeys([(head, text[len(head) :]), (text, "")]):
        if not (found := _ENDS_IN_ACTOR.fullmatch(words)):
            continue
        try:
            sheet = table.character(found[2])
        except Refusal:
            continue
        own = table.author.key in sheet.players or (table.by_qm and sheet.npc)
        if words == head or own or found[2] == handle(sheet.key):
            table.invocation.acting_as = found[2]
            return found[1] + label
        if table.by_qm:
            raise Refusal(
                f"To roll for {sheet.name}, put “as {found[2]}” before the #. "
                "If it is only part of the label, end that some other way."
            )
    return text


def _words(verb: Verb, head: str) -> list[str]:
    head = " " + " ".join(head.translate(AUTOCORRECTED).split())
    for pattern, tidy in _TIDY:
        head = pattern.sub(tidy, head)
    words = _WORD.findall(head)
    if len(words) > MAX_WORDS:
        raise _misused(verb, f"That is over {MAX_WORDS} words. Free text goes after a colon.")
    return words


def _take_keywords(
    table: Table, verb: Verb, words: list[str], arguments: dict[str, _Argument]
) -> list[str]:
    """Read the flags and named values into `arguments`, and return the words that are left."""

    def keyword(word: str) -> str | None:
        word = word.lower().removeprefix("--").rstrip(",")
        word = verb.synonyms.get(word, word)
        return word if word in verb.keywords or word == "as" else None

    def take_value(one_word: bool) -> str:
        value: list[str] = []
        while words and not keyword(words[0]) and not (one_word and value):
            value.append(words.pop(0))
        return _joined(value)

    positional: list[str] = []
    while words:
        word = words.pop(0)
        name = keyword(word)
        if "mod" in verb.keywords and re.fullmatch(r"[-+]\d+", word):
            name, words = "mod", [word, *words]
        if name is None:
            positional.append(word)
        elif name == "as":
            table.invocation.acting_as = take_value(one_word=False)
            if not table.acting_as:
                raise Refusal("“as” needs a character's name after it.")
        elif (param := verb.keywords[name]).name in arguments:
            raise _misused(verb, f"“{name}” is given twice.")
        elif param.form is Form.FLAG:
            arguments[param.name] = _Argument(True, True)
        elif value := take_value(param.reads.one_word):
            arguments[param.name] = _read(table, param, value)
        else:
            raise _misused(verb, f"“{name}” needs a value after it.")
    return positional


class _Positions:
    """Shares words among positional parameters. A name may be several words, so it backtracks."""

    def __init__(self, table: Table, verb: Verb, words: list[str]) -> None:
        self.table, self.verb, self.words = table, verb, words
        self.failures: list[tuple[int, Refusal]] = []
        self.missing: list[tuple[int, Refusal]] = []
        self.dead_ends: set[tuple[int, int]] = set()

    def match(self, given: Container[str]) -> dict[str, _Argument]:
        params = [
            param
            for param in self.verb.params
            if param.form is Form.WORDS and param.name not in given
        ]
        if (arguments := self._from(0, params)) is not None:
            return arguments
        # The reading that got furthest is the one that the author meant.
        failures = [*self.failures, *self.missing]
        at, refusal = max(failures, key=lambda f: (f[0], isinstance(f[1], Misspelt)))
        for word in self.words[at : at + 1]:
            if meant := nearest(word, self.verb.keywords, cutoff=0.7):
                raise Misspelt(f"“{word}” does not belong there.", word, meant)
        raise refusal

    def _from(self, at: int, params: Sequence[Param]) -> dict[str, _Argument] | None:
        left = self.words[at:]
        if (at, len(params)) in self.dead_ends:
            return None
        if not params:
            if not left:
                return {}
            self._fail(at, _misused(self.verb, f"“{_joined(left)}” does not belong there."))
            return None
        param, *others = params
        ends = range(at + 1, len(self.words) + 1)
        for end in ends[:1] if param.reads.one_word else ends[-1:] if param.reads.greedy else ends:
            try:
                value = _read(self.table, param, _joined(self.words[at:end]))
            except Refusal as refusal:
                self._fail(at, refusal)
                continue
            if (arguments := self._from(end, others)) is not None:
                return {param.name: value, **arguments}
        if not param.required and (arguments := self._from(at, others)) is not None:
            return arguments
        if param.required and not left:
            self.missing.append((at - 1, _missing(self.verb, param)))
        self.dead_ends.add((at, len(params)))
        return None

    def _fail(self, at: int, refusal: Refusal) -> None:
        self.failures.append((at, refusal))


def _joined(words: list[str]) -> str:
    return " ".join(word.strip('"') for word in words).strip(", ")


def _missing(verb: Verb, param: Param) -> Refusal:
    where = ", after a colon" if param.form is Form.TEXT else ""
    what = "a name" if param.word in ("to", "who") else f"the {param.word.replace('-', ' ')}"
    return _misused(verb, f"It needs {what}{where}.")


def _misused(verb: Verb, problem: str) -> Refusal:
    """Refuse with examples to copy. The QM's verbs have many options, so their form is given."""
    form = f" The form is: {verb.usage}." if verb.by is Role.QM or not verb.examples else ""
    examples = " or ".join(f"[[{each}]]" for each in verb.examples[: 1 if form else 2])
    return Refusal(problem + form + (f" For example: {examples}." if examples else ""))
