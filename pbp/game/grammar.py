"""Reading a command's text as far as its verb. `arguments.py` reads the rest."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from pbp.dice.notation import looks_like_dice
from pbp.game.members import Role
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.prefixes import HIDING, PREFIXES
from pbp.game.related import offered, related
from pbp.game.ruleset import Ruleset
from pbp.game.verbs import Form, Verb
from pbp.refusal import ForTheQM, Refusal
from pbp.regex import Regex

SECRETLY = (
    r"\b(?:secretly|privately|in (?:secret|private)|(?:secret|private)$"
    r"|to (?:the )?[qgd]m|[qgd]ms? (?:eyes )?only)\b"
)
"""Matches the ways people ask for a secret roll when they do not know the `secret` prefix."""

HINTS_AT_SECRECY = Regex(
    rf"{SECRETLY}|\b(?:secret\w*|priv\w*|blind\w*|hidden|whisper\w*|only|[qgd]ms?)\b"
)

JUST_WRITE_IT = "Most deeds need no command: write what you do, and the QM will call for any roll."

AUTOCORRECTED = str.maketrans("–—−‑“”„", '----"""', "\u200b\u2060\ufeff\u00ad")
_OPENING = Regex(r"\s*([^\s:：#]*)(\s+[^\s:：#]+)?")
# Finds the colon or # that starts free text. Those in 18:00, in #31 or inside quotes do not count.
_FREE_TEXT = Regex(r'"[^"\n]*"|(?P<mark>：|:(?!\d\d(?:[aApP][mM])?\b)|(?<!\d):|#(?!\d))')
_ROLL_BEFORE_PREFIX = Regex(r"^\s*(?:roll|r|dice)\s+(?=(?:secret|blind)\b)", re.I)
_DICE = r"\d{0,3}d(?:\d{1,4}|%)(?: ?[-+] ?\d{1,4})?"
_HIDDEN_DICE = Regex(
    rf"(?:(?:secretly|private(?:ly)?|hidden) roll|roll (?:secretly|private(?:ly)?|hidden))"
    rf" (?:a )?(?P<before>{_DICE})"
    rf"|(?:roll )?(?:a )?(?P<after>{_DICE}) (?:secretly|privately|in (?:secret|private))",
    re.I,
)
_TAGGED_SECRET = Regex(r"\((?:secret|private)(?:ly)?\)", re.I)


@dataclass(frozen=True)
class Command:
    """A command, as far as it can be read without looking at the table."""

    verb: Verb
    prefixes: frozenset[str]
    rest: str
    options: Mapping[str, str | bool] = field(default_factory=dict)
    """The shell's options, by the name of the parameter."""
    acting_as: str | None = None
    quoted_words: Sequence[str] = ()
    """The words before any colon, as the shell split them. A word with a space was quoted."""

    @property
    def is_hidden(self) -> bool:
        return not self.prefixes.isdisjoint(HIDING)

    @property
    def as_typed(self) -> str:
        """The command as it would be written in a post. This text is shown, and never parsed."""
        head, text = split_free_text(self.rest)
        verbatim = any(param.form is Form.VERBATIM for param in self.verb.params)
        pieces = [*(p for p in PREFIXES if p in self.prefixes), self.verb.name, head.strip()]
        for param in self.verb.params:
            if value := self.options.get(param.name):
                if param.form is Form.TEXT:
                    text = f"{text} {value}".strip()
                elif param.form is Form.WORDS:
                    pieces.append(str(value))
                else:
                    pieces += [param.word] if value is True else [param.word, str(value)]
        pieces += ["as", self.acting_as] if self.acting_as else []
        ending = f" {self.rest[len(head) :]}" if verbatim else f": {text}"
        return " ".join(filter(None, pieces)) + (ending if text else "")


def split_prefixes(text: str) -> tuple[frozenset[str], str]:
    """Words such as `secret` that open a command, and the rest of it."""
    text = _ROLL_BEFORE_PREFIX.sub("", text)
    prefixes: set[str] = set()
    while (opening := _OPENING.match(text)) and fold(opening[1]) in PREFIXES.keys() - prefixes:
        prefixes.add(fold(opening[1]))
        text = text[opening.end(1) :]
    return frozenset(prefixes), text


@lru_cache(maxsize=32)  # each of a post's commands is read by several checks before it runs
def read_command(ruleset: Ruleset, text: str, role: Role = Role.QM) -> Command:
    prefixes, text = split_prefixes(_in_usual_words(ruleset, text))
    opening = _OPENING.match(text)
    assert opening
    hushed = prefixes | {"secret"} if _TAGGED_SECRET.search(text) else prefixes
    for end in (opening.end(), opening.end(1)):
        if verb := ruleset.vocabulary.get(fold(text[:end])):
            return Command(verb, hushed if verb.roll else prefixes, text[end:])
    if looks_like_dice(text):
        return Command(ruleset.vocabulary["roll"], hushed, text)
    if not opening[1]:
        raise Refusal("That command is empty. For a secret, write [[whisper qm: your words]].")
    known = [name for name, verb in ruleset.vocabulary.items() if verb.by <= role]
    problem = f"There is no command called “{opening[1]}”."
    for typed, cutoff in ((opening[0].strip(), 0.9), (opening[1], 0.75)):
        if meant := nearest(typed, [*known, *HIDING], cutoff):
            raise Misspelt(problem, typed, meant)
    alike = related(ruleset, split_free_text(text)[0], role, least=2)
    hint = f"These commands come nearest. {offered(alike)} " if alike else ""
    raise ForTheQM(f"{problem} {JUST_WRITE_IT}", f"{hint}[[help]] lists every command.")


def is_a_command(ruleset: Ruleset, text: str) -> bool:
    """Whether text starts with a verb, or with dice."""
    with suppress(Refusal):
        return bool(read_command(ruleset, text))
    return False


def _in_usual_words(ruleset: Ruleset, text: str) -> str:
    """Reword a command by the phrasebook. A verb's own name, or any roll's, keeps its meaning."""
    head, vocabulary = split_free_text(text)[0], ruleset.vocabulary
    if hidden := _HIDDEN_DICE.fullmatch(head.strip()):
        return f"secret {hidden['before'] or hidden['after']}{text[len(head) :]}"
    first = vocabulary.get(fold(head).partition(" ")[0])
    if fold(head) in vocabulary or (first and first.roll and first.name != "roll"):
        return text
    for meant in (each + text[len(head) :] for each in ruleset.phrasebook.rewordings(head)):
        verb = vocabulary.get(fold(split_prefixes(meant)[1]).partition(" ")[0])
        if verb and _keeps_secrets(verb, head, meant):
            return meant
    return text


def _keeps_secrets(verb: Verb, head: str, meant: str) -> bool:
    """Whether a rewording cannot show the table what its author may have wanted hidden."""
    if not split_free_text(meant)[1]:
        return verb.name not in ("whisper", "note")  # “[[to the QM]]” may head private prose
    is_hidden = verb.private or bool(split_prefixes(meant)[0])
    return is_hidden or not HINTS_AT_SECRECY.search(fold(head))


def split_free_text(text: str) -> tuple[str, str]:
    for found in _FREE_TEXT.finditer(text):
        if found["mark"]:
            return text[: found.start()], text[found.end() :].strip()
    return text, ""


def quoted(name: str) -> str:
    """Put a name in quotes, so that no word of it is taken for part of a command's grammar."""
    return '"' + name.translate(AUTOCORRECTED).replace('"', " ") + '"'


def is_open_roll(ruleset: Ruleset, text: str) -> bool:
    """Whether a command starts as a plain roll, and so holds no secret."""
    with suppress(Refusal):
        command = read_command(ruleset, text[:200])
        return command.verb.roll and not command.prefixes
    return False


def is_private(ruleset: Ruleset, text: str) -> bool:
    """Whether a command's words are hidden from the table. An unreadable command's always are."""
    with suppress(Refusal):
        command = read_command(ruleset, text[:200])
        return command.verb.private or command.is_hidden
    return True


def may_be_secret(ruleset: Ruleset, text: str) -> bool:
    """Whether a refused command may hold private words. A misspelt whisper has free text."""
    if re.search(r"(?i)\bpriv", split_free_text(text[:200])[0]):  # such as a call made “privately”
        return True
    if is_a_command(ruleset, text[:200]):
        return is_private(ruleset, text)
    return bool(split_free_text(text)[1] or re.search(r"(?i)\b(?:secret|blind|w\w+r)\b", text))
