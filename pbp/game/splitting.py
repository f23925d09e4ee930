"""Splitting a post into prose and commands. A malformed secret is never left in the prose."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pbp.game import malformed_secrets
from pbp.game.grammar import Command, is_open_roll, is_private, read_command, split_free_text
from pbp.game.ruleset import Ruleset
from pbp.refusal import Refusal
from pbp.regex import Regex

MAX_CHARACTERS = 2_000_000
MAX_COMMANDS = 100
_SHOWN_BACK = 2_000

_UNCLOSED = "This command has no closing ]]. Close it and send it again."
_UNCLOSED_SECRET = (
    "This has no closing ]], so it and the rest of your post were kept from the other players, "
    "in case it is a secret. Close it and send that part again."
)
_NESTED = (
    "One command cannot go inside another. Write them one after the other or, in a standing "
    "order, use braces: [[order: I keep watch {1d20}]]."
)
_CLOSED_TWICE = (
    "This is closed twice, so it is not clear where it ends, and it was kept from the other "
    "players. Send it again with one ]] at its end."
)
_NOT_A_WHISPER = (
    "This looks like a secret, so it was kept from the other players. "
    "Write it as [[whisper qm: your words]], or [[secret 1d20]] for a roll."
)

_NO_OPENING = (
    "This has no opening [[, so it was kept from the other players. Send it again with one."
)
_WORDS_OUTSIDE = (
    "A secret's words go inside its brackets, as in [[whisper qm: your words]]. What followed was "
    "kept from the other players. Send that part again."
)
_WHISPER_WITHIN = (
    "There seems to be a whisper inside this, which everyone would have seen. "
    "Write it by itself: [[whisper qm: your words]]."
)
_UNCLOSED_TAG = "This roll has no closing tag. Write it as [[2d6]]."

_BRACKETS = Regex(r"\[\[|［［|【【|\]\]+|］］|】】")
_INNER = Regex(r"\[\[([^\[\]]*)\]\]")
_TO_THE_QM = Regex(r"\s*\w+(?: (?:to )?(?:the )?[qgd]m)?\s*", re.I)
_ROLL_LEFT_OPEN = Regex(r"([^\[\]\n]*)\]?")
_OTHER_WRAPPERS = Regex(
    r"""\[(?:dice|roll)(?:=(?P<label>[^\[\]]{0,200}))?\]
          (?:(?P<tagged>[^\[\]]{0,500})\[/(?:dice|roll)\] | (?P<unclosed>\s?\d*d[\d%f]\S*))
      | \[(?:roll|dice)[\s:]+(?P<bracketed>(?:\d|d[\d%f]|\()[^\[\]]{0,500})\](?!\()
      | ^[^\S\n]*(?:[/!]r(?:oll)?(?:[^\S\n]+|(?=\d+d\d))|dice\+)(?P<line>\S.*)""",
    re.I | re.M | re.X,
)
# Text with none of these hints skips the slow search for other rollers and malformed secrets.
_HINTS = (*malformed_secrets.HINTS, "/r", "!r", "dice+")
_COLOUR = Regex(r"\x1b\[[\d;]*m")  # pasted from a terminal
_INVISIBLE = Regex("[\x00-\x08\x0b\x0e-\x1f\x7f-\x84\x86-\x9f\ufeff\u200b\ufffc\ud800-\udfff]")


@dataclass(frozen=True)
class Typed:
    """A command as it was typed. With a `fault`, it is refused unread."""

    text: str
    fault: str | None = None
    command: Command | None = None
    """The command already read, if it came from the shell with its options."""
    is_inner: bool = False
    """Whether it was typed inside the whisper before it, and so runs only if that did."""


@dataclass(frozen=True)
class WithheldProse:
    """Prose that is kept from the others."""

    prose: str


@dataclass(frozen=True)
class Unbracketed:
    """Prose that looks like a command without its brackets. Its author is told so."""

    text: str


Part = str | Typed | WithheldProse | Unbracketed
_Span = tuple[int, int, Typed]


def cleaned(text: str) -> str:
    """Text with plain line ends, and nothing that could drive a terminal or hide in a bracket."""
    return _INVISIBLE.sub("", _COLOUR.sub("", "\n".join(text.splitlines())))


def split_post(ruleset: Ruleset, text: str, signature: str = "") -> list[Part]:
    """The post's parts in order. The signature's commands count, but its prose is dropped."""
    if len(text) + len(signature) > MAX_CHARACTERS:
        raise Refusal(f"A post can have {MAX_CHARACTERS:,} characters. Send it in parts.")
    story = cleaned(text).strip()
    whole = f"{story}\n{cleaned(signature)}"
    parts: list[Part] = []
    at = commands = 0
    for start, end, typed in _commands(ruleset, whole):
        if (commands := commands + 1) > MAX_COMMANDS:
            raise Refusal(f"A post can have {MAX_COMMANDS} commands. Send it in parts.")
        parts += [story[at:start], typed]
        at = end
    return [part for part in [*parts, story[at:]] if part]


def _commands(ruleset: Ruleset, text: str) -> Iterator[_Span]:
    at = 0
    for start, end, typed in [*_bracketed(ruleset, text), (len(text), len(text), None)]:
        for span in _between_brackets(text, at, start):
            yield span
            at = span[1]
        if typed and start >= at:
            yield start, end, typed
            at = end
        elif typed and end > at:  # a botched secret ended inside this command
            yield at, end, Typed(text[at:end], _NOT_A_WHISPER)
            at = end


def _bracketed(ruleset: Ruleset, text: str) -> list[_Span]:
    marks = list(_marks(text))
    closer: dict[int, int] = {}
    waiting: list[int] = []
    for index, (_, opens) in enumerate(marks):
        if opens:
            waiting.append(index)
        elif waiting:
            closer[waiting.pop()] = index

    spans: list[_Span] = []
    at = 0
    for index, (start, opens) in enumerate(marks):
        if start < at or len(spans) > MAX_COMMANDS:
            continue
        if not opens:
            _mind_stray_closer(ruleset, text, at, start, spans)
        elif index in closer:
            nested = closer[index] > index + 1
            end = marks[closer[index]][0]
            hushed = _whisper_with_rolls(ruleset, text, start, end) if nested else []
            spans += hushed or [_closed(ruleset, text, start, end, nested)]
        elif (roll := _ROLL_LEFT_OPEN.match(text, start + 2)) and is_open_roll(ruleset, roll[1]):
            spans.append((start, roll.end(), Typed(roll[1].strip(), _UNCLOSED)))
        else:
            spans.append((start, len(text), Typed(text[start + 2 :].strip(), _UNCLOSED_SECRET)))
        at = max(start + 2, spans[-1][1] if spans else 0)
    return spans


def _marks(text: str) -> Iterator[tuple[int, bool]]:
    """Where each [[ and ]] starts, and whether it opens. In ]]] the last two close."""
    for found in _BRACKETS.finditer(text):
        for start in range(found.start() + len(found[0]) % 2, found.end(), 2):
            yield start, found[0][0] in "[［【"


def _closed(ruleset: Ruleset, text: str, start: int, end: int, nested: bool) -> _Span:
    command = text[start + 2 : end].strip()
    if malformed_secrets.is_only_an_opening(command):
        end = malformed_secrets.closing_tag_end(text, end)
        return start, end, Typed(text[start:end].strip(), _WORDS_OUTSIDE)
    fault = _NESTED if nested else None
    if (
        not fault
        and malformed_secrets.has_whisper_within(command)
        and not is_private(ruleset, command)
    ):
        fault = _WHISPER_WITHIN
    return start, end + 2, Typed(command, fault)


def _whisper_with_rolls(ruleset: Ruleset, text: str, start: int, end: int) -> list[_Span]:
    """Read a whisper to the QM that has plain rolls inside it as a whisper and secret rolls.

    In a question, or in a whisper to a player, a roll may be only mentioned.
    """
    command = text[start + 2 : end]
    rolls, words = _INNER.findall(command), _INNER.sub(r"(\1)", command).strip()
    head = split_free_text(command)[0]
    if _BRACKETS.search(words) or "?" in words or not _TO_THE_QM.fullmatch(head):
        return []
    with suppress(Refusal):
        is_a_whisper = read_command(ruleset, words[:200]).verb.name == "whisper"
        if is_a_whisper and all(is_open_roll(ruleset, each) for each in rolls):
            secret = (Typed(f"secret {each.strip()}", is_inner=True) for each in rolls)
            return [(start, end + 2, Typed(words)), *((end + 2, end + 2, each) for each in secret)]
    return []


def _mind_stray_closer(ruleset: Ruleset, text: str, at: int, end: int, spans: list[_Span]) -> None:
    """Handle a `]]` that has no `[[`: the command was opened with one bracket, or closed early."""
    before = text[at:end]
    opened = before.count("[") - before.count("]")
    if opened > 1:  # as in a[b[1]]
        return
    if not opened and spans and is_private(ruleset, spans[-1][2].text):
        start = spans.pop()[0]
        typed = Typed(text[start + 2 : min(end, start + _SHOWN_BACK)], _CLOSED_TWICE)
    else:
        start = at + (before.index("[") if opened == 1 else before.rfind("\n\n") + 1)
        typed = Typed(text[start:end].strip(), _NO_OPENING)
    spans.append((start, end + 2, typed))


def _between_brackets(text: str, at: int, limit: int) -> Iterator[_Span]:
    """Find other dice rollers' commands, and malformed secrets, in the text between commands.

    A malformed secret may run past `limit`.
    """
    lower = text[at:limit].lower()
    if not any(hint in lower for hint in _HINTS):
        return
    while at < limit:
        start, end = malformed_secrets.next_botched(text, at, limit) or (limit, limit)
        yield from map(_wrapped_roll, _OTHER_WRAPPERS.finditer(text, at, start))
        if end > start:
            yield start, end, Typed(text[start:end].strip(), _NOT_A_WHISPER)
        at = end


def _wrapped_roll(found: re.Match[str]) -> _Span:
    if found["unclosed"]:
        return *found.span(), Typed(found[0], _UNCLOSED_TAG)
    dice = (found["tagged"] or found["bracketed"] or found["line"] or "").strip()
    # After a comma, dice in the label would be a second roll.
    label = re.sub("[,;]", "", found["label"] or "").strip("\"'“” ")
    command = f"{dice} # {label}" if label else dice
    return *found.span(), Typed(
        command, _WHISPER_WITHIN if malformed_secrets.has_whisper_within(command) else None
    )
