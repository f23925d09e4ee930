"""A command's text becomes a verb and its arguments.

There are four forms: positional words, named values, flags, and free text after a colon.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pbp.dice.notation import looks_like_dice
from pbp.game.members import Role
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.prefixes import HIDING, PREFIXES
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import Form, Param, Verb
from pbp.refusal import Refusal

if TYPE_CHECKING:
    from pbp.game.table import Table

MAX_WORDS = 40
SECRETLY = (
    r"\b(?:secretly|privately|in (?:secret|private)|(?:secret|private)$"
    r"|to (?:the )?[qgd]m|[qgd]ms? (?:eyes )?only)\b"
)
"""How people ask for a secret roll, in folded words, when they do not know of the prefix."""

_AUTOCORRECTED = str.maketrans("–—−‑“”„", '----"""', "\u200b\u2060\ufeff\u00ad")
_OPENING = re.compile(r"\s*([^\s:：#]*)(\s+[^\s:：#]+)?")
# Not the colon of 18:00 nor the # of #31, and neither inside quotes.
_FREE_TEXT = re.compile(r'"[^"\n]*"|(?P<mark>：|:(?!\d\d(?:[aApP][mM])?\b)|(?<!\d):|#(?!\d))')
_ROLL_BEFORE_PREFIX = re.compile(r"^\s*(?:roll|r|dice)\s+(?=(?:secret|blind)\b)", re.I)
_TAGGED_SECRET = re.compile(r"\((?:secret|private)(?:ly)?\)", re.I)
_WORD = re.compile(r'"[^"]*"|\S+')
_TIDY = [
    (re.compile(r"\b(?:vs\.?|versus|dc) ?(?=[-+]?\d)", re.I), "vs "),
    (re.compile(r"\b(?:(?:with|at) )?(?:(dis)adv|(adv))(?:antage)?\b", re.I), r"\1\2"),
    (re.compile(r"\bmod(?=[-+]\d)", re.I), "mod "),
    (re.compile(r"(?<= )([-+]) (?=\d)"), r"\1"),
    (re.compile(r"(?<=\w)=(?=\S)|\.(?=$| as )"), " "),
]
_ENDS_IN_ACTOR = re.compile(r"(.*)\sas\s+(\S.{0,80}?)\s*", re.I | re.S)


@dataclass(frozen=True)
class Command:
    """A command, as far as it can be read without looking at the table."""

    verb: Verb
    prefixes: frozenset[str]
    rest: str

    @property
    def is_hidden(self) -> bool:
        return not self.prefixes.isdisjoint(HIDING)


def read_command(ruleset: Ruleset, text: str, role: Role = Role.QM) -> Command:
    text = _ROLL_BEFORE_PREFIX.sub("", text)
    prefixes: set[str] = set()
    while (opening := _OPENING.match(text)) and fold(opening[1]) in PREFIXES:
        if fold(opening[1]) in prefixes:
            break
        prefixes.add(fold(opening[1]))
        text = text[opening.end(1) :]
    assert opening
    hushed = prefixes | {"secret"} if _TAGGED_SECRET.search(text) else prefixes
    for end in (opening.end(), opening.end(1)):
        if verb := ruleset.vocabulary.get(fold(text[:end])):
            if verb.name == "roll" and not looks_like_dice(text[end:]):
                _guess(ruleset, text, f"There are no dice in “{text[end:].strip()}”.")
            return Command(verb, frozenset(hushed if verb.roll else prefixes), text[end:])
    if looks_like_dice(text):
        return Command(ruleset.vocabulary["roll"], frozenset(hushed), text)
    if not opening[1]:
        raise Refusal("That command is empty. For a secret, write [[whisper qm: your words]].")
    known = [name for name, verb in ruleset.vocabulary.items() if verb.by <= role]
    problem = f"There is no command called “{opening[1]}”."
    _guess(ruleset, text, problem)
    for typed, cutoff in ((opening[0].strip(), 0.9), (opening[1], 0.65)):
        if meant := nearest(typed, [*known, *HIDING], cutoff):
            raise Misspelt(problem, typed, meant)
    raise Refusal(f"{problem} [[help]] lists them.")


def _guess(ruleset: Ruleset, text: str, problem: str) -> None:
    typed = " ".join(text[:200].split())
    if meant := ruleset.guess(typed):
        raise Misspelt(problem, typed, meant)


def bind(table: "Table", command: Command) -> dict[str, Any]:
    """The arguments for the verb. An `as NAME` is left on the table."""
    verb = command.verb
    if verb.params and (whole := verb.params[0]).form is Form.VERBATIM:
        return {whole.name: _take_actor(table, whole.reads.read(table, command.rest))}
    head, text = split_free_text(command.rest)
    free = next((param for param in verb.params if param.form is Form.TEXT), None)
    if not (free or head.strip() or "overrule" in command.prefixes) and verb.params:
        head, text = text, ""  # as in [[skills: arcana]]
    if free and free.required and not text and verb.private:
        raise _missing(verb, free)  # before its words are taken for a name
    arguments: dict[str, Any] = {}
    words = _take_keywords(table, verb, _words(verb, head), arguments)
    if verb.roll and len(words) > 1 and re.search(SECRETLY, fold(" ".join(words))):
        raise Refusal(f"To hide a roll, start it with “secret”: [[secret {verb.name} …]].")
    arguments |= _Positions(table, verb, words).match()
    if free and text:
        arguments[free.name] = free.reads.read(table, text)
    elif text and "overrule" not in command.prefixes:
        raise _misused(verb, f"“{verb.name}” takes nothing after a colon.")
    for param in verb.params:
        if param.required and param.name not in arguments:
            raise _missing(verb, param)
    return arguments


def _take_actor(table: "Table", text: str) -> str:
    """`as NAME` may end the dice, but “1d20 as I leap” is only a label.

    It may end the label too, for one of the author's own: “# as fast as Ann” is not Ann's roll.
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
        if words == head or own or found[2] == f"@{sheet.key}":
            table.acting_as = found[2]
            return found[1] + label
        if table.by_qm:
            raise Refusal(
                f"To roll for {sheet.name}, put “as {found[2]}” before the #. "
                "If it is only part of the label, end that some other way."
            )
    return text


def split_free_text(text: str) -> tuple[str, str]:
    for found in _FREE_TEXT.finditer(text):
        if found["mark"]:
            return text[: found.start()], text[found.end() :].strip()
    return text, ""


def quoted(name: str) -> str:
    """A name that can stand in a command without being taken for its grammar."""
    return '"' + name.translate(_AUTOCORRECTED).replace('"', " ") + '"'


def _words(verb: Verb, head: str) -> list[str]:
    head = " " + " ".join(head.translate(_AUTOCORRECTED).split())
    for pattern, tidy in _TIDY:
        head = pattern.sub(tidy, head)
    words = _WORD.findall(head)
    if len(words) > MAX_WORDS:
        raise _misused(verb, f"That is over {MAX_WORDS} words. Free text goes after a colon.")
    return words


def _take_keywords(
    table: "Table", verb: Verb, words: list[str], arguments: dict[str, Any]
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
            table.acting_as = take_value(one_word=False)
            if not table.acting_as:
                raise Refusal("“as” needs a character's name after it.")
        elif (param := verb.keywords[name]).name in arguments:
            raise _misused(verb, f"“{name}” is given twice.")
        elif param.form is Form.FLAG:
            arguments[param.name] = True
        elif value := take_value(param.reads.one_word):
            arguments[param.name] = param.reads.read(table, value)
        else:
            raise _misused(verb, f"“{name}” needs a value after it.")
    return positional


class _Positions:
    """Shares words among positional parameters. A name may be several words, so it backtracks."""

    def __init__(self, table: "Table", verb: Verb, words: list[str]) -> None:
        self.table, self.verb, self.words = table, verb, words
        self.failures: list[tuple[int, Refusal]] = []
        self.missing: list[tuple[int, Refusal]] = []
        self.dead_ends: set[tuple[int, int]] = set()

    def match(self) -> dict[str, Any]:
        params = [param for param in self.verb.params if param.form is Form.WORDS]
        if (arguments := self._from(0, params)) is not None:
            return arguments
        # The reading that got furthest is the one that the author meant.
        failures = [*self.failures, *self.missing]
        at, refusal = max(failures, key=lambda f: (f[0], isinstance(f[1], Misspelt)))
        for word in self.words[at : at + 1]:
            if meant := nearest(word, self.verb.keywords, cutoff=0.7):
                raise Misspelt(f"“{word}” does not belong there.", word, meant)
        raise refusal

    def _from(self, at: int, params: Sequence[Param]) -> dict[str, Any] | None:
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
                value = param.reads.read(self.table, _joined(self.words[at:end]))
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
    example = f" For example: [[{verb.examples[0]}]]." if verb.examples else ""
    return Refusal(f"{problem} The form is: {verb.usage}.{example}")


def is_open_roll(ruleset: Ruleset, text: str) -> bool:
    """Whether a command starts as a plain roll, and so holds no secret."""
    with suppress(Refusal):
        command = read_command(ruleset, text[:200])
        return command.verb.roll and not command.prefixes
    return False


def is_private(ruleset: Ruleset, text: str) -> bool:
    """Whether a command's words are for only some. One that cannot be read is shown to no one."""
    with suppress(Refusal):
        command = read_command(ruleset, text[:200])
        return command.verb.private or command.is_hidden
    return True
