"""Commands that were typed with single brackets, or none: `check notice`, `[create]`.

One that can only be a command is run. One that probably is, or that may hold a secret, is kept from
the others and refused. One that may well be story is published, and its author is told.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from pbp.commands.meanings import LOOKING
from pbp.commands.owing import asked_of
from pbp.commands.votes.choices import wording
from pbp.commands.votes.voters import awaiting
from pbp.game.audience import EVERYONE
from pbp.game.engine import try_out
from pbp.game.grammar import Command, read_command, split_free_text
from pbp.game.ledger import Entry
from pbp.game.meaning import hints_at_secrecy
from pbp.game.names import fold
from pbp.game.prefixes import PREFIXES
from pbp.game.rephrasing import readable
from pbp.game.splitting import Part, Typed, Unbracketed
from pbp.game.table import Table
from pbp.refusal import Refusal

MAX_TRIED = 30
LONGEST_VOTE = 120
SIGN_OFF = 3
"""This many words beside a command count as a sign-off, and not as story."""

_VOTING = re.compile(r"^(?:i vote|my vote is)(?: for| to| that| we)* | (?:gets my vote|please)$")
_QUOTES = "\"“'‘«*_"
_SETTLING = ("approve", "deny")
_PLAIN_BY_THEMSELVES = (*LOOKING, "attack", "argue", "check", "save", "done", "create", "ooc")
_ASKING = ("what", "whats", "who", "whos", "whose", "how", "is")
_SINGLE = re.compile(r"(?<![\[\]!])\[([^\[\]\n]{2,300})\](?![(\[\]])")
_IN_PARENTHESES = re.compile(r"\(+((?:[^()]|\([^()]*\))*)\)+")
_LINE = re.compile(r"^[^\S\n]*(\S(?:.{0,299}\S)?)[^\S\n]*$", re.M)
_LAST_SENTENCE = re.compile(r"[.!?] ([^.!?\n]{4,60}\.?)$", re.M)


@dataclass(frozen=True)
class _Suspect:
    part: int
    start: int
    end: int
    text: str
    is_set_apart: bool
    """Whether the text has a line or brackets to itself, and is not quoted speech."""
    is_in_brackets: bool
    is_a_sentence: bool
    """Whether it is no part of another, unlike “Should I [roll sneak]?” or “[roll sneak] if…”."""


def bracketed(table: Table, parts: Sequence[Part], *, has_pictures: bool) -> list[Part]:
    """The post's parts, with what was meant as a command made into one.

    A few words beside a picture, such as “The map”, are its caption.
    """
    if not has_pictures and (vote := _as_a_vote(table, parts)):
        return [vote]
    prose = sum(len(part.split()) for part in parts if isinstance(part, str))
    is_short = prose <= SIGN_OFF and not has_pictures
    suspects = list(islice(_suspects(table, parts, is_short=is_short), MAX_TRIED))
    other_words = prose - sum(len(each.text.split()) for each in suspects)
    alone = other_words <= SIGN_OFF and not has_pictures
    typed = [part for part in parts if isinstance(part, Typed)]
    pieces: list[list[Part]] = [[part] for part in parts]
    remarks: list[Part] = []
    for each in reversed(suspects):
        judged = _judged(table, each, alone=alone and each.is_set_apart, typed=typed)
        match judged, pieces[each.part][0]:
            case Typed() as command, str(text):
                pieces[each.part][:1] = [text[: each.start], command, text[each.end :]]
            case Unbracketed() as remark, _:
                remarks.insert(0, remark)
    return [part for piece in pieces for part in piece if part] + remarks


def _as_a_vote(table: Table, parts: Sequence[Part]) -> Typed | None:
    """Read a post as a vote if its author owes one, and all that it says is one of the options."""
    match parts:
        case [str(text)] if len(text) <= LONGEST_VOTE and not table.thread.is_private:
            if text[0] in _QUOTES or text[-1] == "?":  # a hero's speech, or a question
                return None
            said = wording(_VOTING.sub("", text.rstrip(".!").lower()))
            offered = (each for ballot in awaiting(table, table.author) for each in ballot.offered)
            chosen = next((each.words for each in offered if wording(each.words) == said), None)
            return Typed(f"vote: {chosen}") if chosen and not table.by_qm else None
    return None


def _suspects(table: Table, parts: Sequence[Part], *, is_short: bool) -> Iterator[_Suspect]:
    """Yield the stretches of prose that may be commands, in order and without overlaps."""
    openers = table.ruleset.first_words.union(PREFIXES)

    def opens_as_one(text: str) -> bool:
        first = fold(text[:20]).removeprefix("i ").partition(" ")[0]
        return bool(text) and (is_short or first in openers)

    for at, part in enumerate(parts):
        if not isinstance(part, str):
            continue
        singles = [m for m in _SINGLE.finditer(part) if f"[/{m[1]}]".lower() not in part.lower()]
        lines = [m for m in _LINE.finditer(part) if m.start() or not at]
        reached = 0
        for found in sorted([*singles, *lines, *_LAST_SENTENCE.finditer(part)], key=re.Match.start):
            is_single = found.re is _SINGLE
            is_whole = is_single or found.end() < len(part) or at == len(parts) - 1
            text, start = found[1].strip(), found.start(1 if found.re is _LAST_SENTENCE else 0)
            if start < reached or not is_whole or "[" in text or not opens_as_one(text):
                continue
            reached, quoted = found.end(), text[0] in _QUOTES
            is_set_apart = not quoted and found.re is not _LAST_SENTENCE
            follows_a_stop = part[:start].rstrip(' "”')[-1:] in "\n.!…"
            is_a_sentence = follows_a_stop and not part[reached:].lstrip(" ,(—–-")[:1].islower()
            yield _Suspect(at, start, reached, text, is_set_apart, is_single, is_a_sentence)


def _judged(
    table: Table, suspect: _Suspect, *, alone: bool, typed: list[Typed]
) -> Typed | Unbracketed | None:
    text, command = suspect.text, None
    with suppress(Refusal):
        command = read_command(table.ruleset, text, table.author.role)
    if command and command.verb.by > table.author.role:
        return None
    tried = try_out(table, Typed(text))
    if isinstance(tried, Entry) and not hints_at_secrecy(text):
        if tried.verb == "ooc" and not text[0].isalpha():  # story may follow its closing mark
            remark = _IN_PARENTHESES.fullmatch(text)
            return Typed(remark[1].strip()) if remark and alone else None
        if tried.rolls and _is_rolled_by(table, typed, tried):
            return None
        if _is_sure(tried, text, alone=alone) or (alone and _is_a_roll_and_its_value(command)):
            return Typed(text)
        if suspect.is_set_apart and _is_meant_amid_story(table, suspect, tried):
            return Typed(text)
        if _was_asked_for(tried):
            return Unbracketed(text.rstrip(".!?…"))
    if not (command and suspect.is_set_apart):
        return None
    has_figure = bool(re.search(r"\d", split_free_text(text)[0]))
    is_sentence = text[-1] in ".!?…" and not split_free_text(text)[1]
    if isinstance(tried, Refusal):
        is_whole = readable(table, command) == command and not is_sentence
        if _is_secret(command, text) or (alone and (is_whole or (has_figure and not is_sentence))):
            return Typed(text, f"It looks like a command, though it has no [[ ]]. {tried}")
        return None
    if command.verb.name == "ooc":  # the table reads it either way
        return None
    if readable(table, command) != command:  # so that “Note the tracks” stays prose
        return Unbracketed(text) if suspect.is_in_brackets else None
    hides = any(note.audience != EVERYONE for note in tried.notes) and not command.verb.roll
    if _is_secret(command, text) or (hides and has_figure) or (alone and not is_sentence):
        return Typed(
            text,
            f"It looks like a command, so it was kept from the others. To run it, send [[{text}]]. "
            "If it is story, put it in quotation marks.",
        )
    return Unbracketed(text.rstrip(".")) if alone or not is_sentence else None


def _is_rolled_by(table: Table, commands: list[Typed], tried: Entry) -> bool:
    """Whether one of a post's real commands makes this same roll, which its prose only names."""
    others = (try_out(table, each) for each in commands[:MAX_TRIED])
    return any(isinstance(other, Entry) and _dice_of(other) == _dice_of(tried) for other in others)


def _dice_of(entry: Entry) -> list[tuple[str | None, str]]:
    return [(roll.label, roll.notation) for roll in entry.rolls]


def _is_sure(tried: Entry, text: str, *, alone: bool) -> bool:
    """Whether text without brackets is surely a command, and so can be run.

    It is sure if it does what a mail asked for, or if it stands alone and can mean nothing else.
    """
    if text[-1] in "!?…" and tried.verb != "ooc":
        return False
    first, *others = fold(text).split()
    if others and first in _ASKING:  # “what now” is said to the table
        return False
    if tried.verb == "leave":  # “Leave” may be an order in the story
        return alone and "unsubscribe" in (first, *others)
    is_named = first in (tried.verb, "roll")
    if tried.verb == "vote":  # amid a story, “Vote for me” may be a speech
        return alone and is_named and _was_asked_for(tried)
    if _was_asked_for(tried):
        return is_named or (alone and not others)
    if tried.verb == "create" and tried.draws and len(others) > 1:  # “Create a diversion”
        return False
    if tried.verb == "roll":  # “2d6” by itself may be an answer to a question
        return alone and is_named
    return alone and tried.verb in _PLAIN_BY_THEMSELVES and (is_named or tried.verb in LOOKING)


def _is_meant_amid_story(table: Table, suspect: _Suspect, tried: Entry) -> bool:
    """Whether text is `[roll stealth]` or the like, or exactly what the author was told to send."""
    if suspect.is_in_brackets and fold(suspect.text).startswith("roll "):
        return bool(tried.rolls) and suspect.is_a_sentence
    return any(suspect.text in owed.commands for owed in asked_of(table, table.author))


def _is_a_roll_and_its_value(command: Command | None) -> bool:
    """Whether a command is a roll followed by one of its fixed choices, such as `move cool`."""
    if not (command and command.verb.roll):
        return False
    return any(command.rest.strip().lower() in param.choices for param in command.verb.params)


def _was_asked_for(tried: Entry) -> bool:
    is_counted = tried.verb == "vote" and bool(tried.changes)
    answers = any(note.category == "answer" for note in tried.notes)
    return tried.verb in _SETTLING or is_counted or answers


def _is_secret(command: Command, text: str) -> bool:
    """Whether a command would hide any words. `preview` and `draft` hide their whole post."""
    words = len(text.split())
    is_short = words == 2 or (words <= 4 and text[-1] not in ".!?…")
    hides_the_post = command.verb.name in ("preview", "draft") and is_short
    hides_its_text = command.verb.private and bool(split_free_text(text)[1])
    return command.is_hidden or hides_the_post or hides_its_text
