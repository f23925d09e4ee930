"""What was meant by a command that cannot be read as it stands.

One meaning is obeyed, and two are asked about. A misspelling is never obeyed: its correction is
offered, once a dry run has shown that it works.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from pbp.game.audience import with_qm
from pbp.game.grammar import (
    HINTS_AT_SECRECY,
    Command,
    read_command,
    split_free_text,
    split_prefixes,
)
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.rephrasing import readable
from pbp.game.splitting import Typed
from pbp.game.table import Table
from pbp.game.verbs import Form
from pbp.refusal import ForTheQM, Refusal
from pbp.regex import Regex

TryOut = Callable[[Typed], Refusal | None]
"""Runs a command with nothing kept, and gives its refusal if there is one."""

MAX_SLIPS = 3
LONGEST_SHOWN = 200

_THE_TABLE = ("others", "players", "party", "companions")
_AIDING = Regex(
    r"(?:(?:to )?(?:on|for|with|help|aid|heal|bind|tend|treat|protect|find) )?(?:the )?"
)
_LEAD_IN = Regex(
    r"\s*(?:please\s+)?(?:(?:i(?:['’]ll|\s+will)?|let\s+me|let['’]?s)\s+)?"
    r"(?:(?:want|try|attempt)\s+to\s+)?",
    re.I,
)


def hints_at_secrecy(text: str) -> bool:
    return HINTS_AT_SECRECY.search(fold(split_prefixes(text)[1])) is not None


def meant_by(table: Table, typed: Typed, try_out: TryOut) -> Command | None:
    """The one command that these words can mean, if there is one."""

    def works(command: Command) -> bool:
        return not try_out(Typed(command.as_typed, command=command))

    meanings = _meanings(table, typed)
    if len(meanings) > 1:
        meanings = [each for each in meanings if works(each)] or meanings[:1]
    if len(meanings) > 1:
        raise Refusal(f"That could be {_either(meanings)}. Send the one that you mean.")
    if not meanings:
        return None
    (meant,) = meanings
    is_hushed = hints_at_secrecy(typed.text) or _may_shut_out(table, typed, meant)
    if is_hushed and not (meant.is_hidden or meant.verb.private):
        hidden = replace(meant, prefixes=meant.prefixes | {"secret"})
        if tried := [each for each in (meant, hidden) if works(each)]:
            table.hide(with_qm(table.author.key))
            raise Refusal(f"It may be meant as a secret, so say which: {_either(tried)}.")
        return None
    return meant


def _may_shut_out(table: Table, typed: Typed, meant: Command) -> bool:
    """Whether words that we took for a roll's remark speak of a comrade, and not just to aid them.

    There are too many ways to say “so Hild can’t see” for a list of them to be safe.
    """
    if table.by_qm or not meant.verb.roll or split_free_text(typed.text)[1]:
        return False
    free = [meant.options.get(p.name, "") for p in meant.verb.params if p.form is Form.TEXT]
    remark = fold(" ".join(map(str, [*free, split_free_text(meant.rest)[1]])))
    names = [sheet.name for sheet in table.heroes() if table.author.key not in sheet.players]
    names += [each.name for each in table.members() if each.key != table.author.key]
    named = {word for name in names for word in fold(f"{name} {name}s").split()}
    comrades = {*named, *_THE_TABLE} - {"the", "of"}
    said = set(_AIDING.sub("", remark, count=1).split()) - {"wound", "wounds"}
    return bool(said & comrades and said - comrades)


def _either(commands: list[Command]) -> str:
    return " or ".join(f"[[{each.as_typed}]]" for each in commands)


def _meanings(table: Table, typed: Typed) -> list[Command]:
    prefixes, words = split_prefixes(typed.text)
    bare = _LEAD_IN.sub("", words, count=1)
    if command := _known_command(table, typed, bare, has_lead_in=bare != words.lstrip()):
        command = replace(command, prefixes=command.prefixes | prefixes)
        if read := readable(table, command):
            return [read]
        reread = table.ruleset.second_readings.get(command.verb.name)
        if reread and (found := reread(table, command.rest.strip())):
            return [replace(each, prefixes=command.prefixes) for each in found]
        if not command.verb.roll:  # players mix up the verbs that roll, but seldom others
            return [] if bare == words.lstrip() else [command]
    for meanings_of in table.ruleset.meanings if len(bare) <= 2 * LONGEST_SHOWN else ():
        if found := meanings_of(table, " ".join(bare.split())):
            found = [replace(each, prefixes=each.prefixes | prefixes) for each in found]
            return [readable(table, each) or each for each in found]
    return []


def _known_command(table: Table, typed: Typed, bare: str, *, has_lead_in: bool) -> Command | None:
    """Read words as far as their verb, if it is one that the author may be taken to mean."""
    with suppress(Refusal):
        command = typed.command or read_command(table.ruleset, bare)
        # Only actions in the game are guessed at: “I leave” must not unsubscribe its author.
        is_action = command.verb not in table.ruleset.added_verbs or command.verb.roll
        if command.verb.by <= table.author.role and (is_action or not has_lead_in):
            return command
    return None


def with_advice(refusal: Refusal, text: str, try_out: TryOut) -> Refusal:
    """Add to the refusal of a misspelt command the command that would run."""
    if not isinstance(refusal, Misspelt):
        return refusal
    is_the_verb = fold(text).startswith(fold(refusal.typed))
    slip: Refusal | None = refusal
    for _ in range(MAX_SLIPS):
        if not isinstance(slip, Misspelt):
            break
        if (mended := _mended(text, slip)) == text:
            return Refusal(refusal.problem)
        text, slip = mended, try_out(Typed(mended))
    if slip:
        problem = slip.problem if isinstance(slip, Misspelt) else slip
        why_not = f"The nearest, “{refusal.meant}”, would not run either. {problem}"
        is_close = nearest(refusal.typed, [refusal.meant], cutoff=0.8)
        if is_the_verb and not (is_close or hints_at_secrecy(text)):  # no slip, but another word
            return ForTheQM(f"{refusal.problem} {why_not}")
        return Refusal(f"{refusal.problem} {why_not}")
    if len(text) > LONGEST_SHOWN:
        return refusal
    return Refusal(f"{refusal.problem} Did you mean [[{text}]]?")


def _mended(text: str, slip: Misspelt) -> str:
    """Replace the misspelt words in a command with their correction, preferring a whole word."""
    words = r"\W+".join(map(re.escape, slip.typed.split()))
    for pattern in (rf"(?<!\w){words}(?!\w)", words):
        if found := re.search(pattern, text, re.I):
            return " ".join((text[: found.start()] + slip.meant + text[found.end() :]).split())
    return text
