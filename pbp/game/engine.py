"""Playing a post: each command runs whole or not at all, and leaves an entry."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from itertools import count

from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.grammar import Command, bind, read_command, split_free_text
from pbp.game.ledger import Entry
from pbp.game.members import Member, Presence, Role
from pbp.game.names import Misspelt
from pbp.game.sheet import Sheet
from pbp.game.splitting import Part, Typed, Withheld
from pbp.game.table import Table
from pbp.refusal import Refusal

MAX_FOLLOW_UPS = 1_000
_HANDLE = re.compile(r" as @[^\s:]+")  # added to a stored command, so not its author's words

Played = list[str | Entry]
"""A post with its results in place."""


def play(table: Table, parts: Sequence[Part]) -> Played:
    table.prose = "".join(part for part in parts if isinstance(part, str)).strip()
    played: Played = []
    for part in parts:
        match part:
            case Typed():
                played += _run(table, part)
            case Withheld():
                played += _enter(table, None, partial(_withhold, table, part))
            case prose:
                played.append(prose)
    _mark_presence(table, played)
    for hook in table.ruleset.after_post:
        for _ in range(MAX_FOLLOW_UPS):
            entries = _enter(table, None, partial(hook, table))
            played += ["\n\n", *entries] if entries else []
            if all(entry.command is None for entry in entries):
                break
    return played


def rehearse(table: Table, commands: Sequence[Typed]) -> None:
    """Refuse as these commands would, but keep nothing and draw no real dice.

    Call it before the running command edits anything, and never with an aside, which may reach
    past the game.
    """
    with _stage(table) as stage:
        for typed in commands:
            stage.entry = table.entry.model_copy(update={"command": typed.text}, deep=True)
            stage.acting_as, stage.max_audience, stage.follow_ups = None, EVERYONE, []
            _obey(stage, typed)


@contextmanager
def _stage(table: Table) -> Iterator[Table]:
    stage, ticks = copy(table), count()
    stage.dice = lambda place, secret: lambda sides: next(ticks) % sides + 1
    stage.entry, stage.follow_ups = table.entry.model_copy(deep=True), []
    try:
        yield stage
    finally:
        table.state.abandon()


def _run(table: Table, typed: Typed) -> list[Entry]:
    return _enter(table, typed.text, partial(_obey, table, typed))


def _enter(table: Table, command: str | None, act: Callable[[], None]) -> list[Entry]:
    """Run one action, then its follow-ups, and return their entries."""
    author = table.author
    table.entry = entry = Entry(
        id=table.history.next_entry, author=author.key, who=author.name, command=command
    )
    table.acting_as, table.max_audience, table.overruling, table.follow_ups = (
        None,
        EVERYONE,
        None,
        [],
    )
    try:
        act()
        entry.changes = table.state.settle()
    except Refusal as refusal:
        _refuse(table, refusal)
    _check_dice_were_shown(entry)

    entries = [entry] if command is not None or entry.notes or entry.changes else []
    if entries:
        table.history.append(entry)
    for member, follow_up in table.follow_ups:
        table.author = table.state.read_all(Member)[member]
        entries += _run(table, Typed(follow_up))
    table.author = author
    return entries


def _obey(table: Table, typed: Typed) -> None:
    if typed.fault:
        raise Refusal(typed.fault)
    command = read_command(table.ruleset, typed.text, table.author.role)
    verb = command.verb
    table.entry.verb, table.entry.aside = verb.name, verb.aside
    # A reader's roll gets as far as looking for a pool to join.
    if table.author.role < verb.by and not (verb.roll and verb.by is Role.PLAYER):
        who = "the QM" if verb.by is Role.QM else "members of the game"
        raise Refusal(f"Only {who} can use “{verb.name}”.")
    if "overrule" in command.prefixes:
        if not table.by_qm:
            raise Refusal("Only the QM can overrule a limit.")
        table.overruling = split_free_text(command.rest)[1]
    if command.is_hidden:
        if verb.public or not (verb.roll or table.by_qm):
            raise Refusal(f"“{verb.name}” cannot be secret: only a roll that changes nothing can.")
        table.max_audience = QM_ONLY if "blind" in command.prefixes else with_qm(table.author.key)
        if not (verb.roll or verb.aside):  # if it edits a hero, that must show before it rolls
            with _stage(table) as stage:
                _carry_out(stage, command)

    _carry_out(table, command)

    if table.overruling is not None and table.entry.notes:
        reason = " ".join(table.overruling.split())
        table.tell(table.entry.notes[0].audience, "table.overruled", reason=reason)
    if "blind" in command.prefixes and not table.by_qm:
        table.max_audience = EVERYONE
        table.reply("table.blind")


def _carry_out(table: Table, command: Command) -> None:
    command.verb.run(table, **bind(table, command))
    if table.max_audience != EVERYONE and any(not sheet.npc for sheet in table.state.edited(Sheet)):
        raise Refusal("Every player can read that sheet, so a change to it cannot be secret.")


def _withhold(table: Table, part: Withheld) -> None:
    table.entry.refused = True
    table.tell(with_qm(table.author.key), "table.withheld", words=" ".join(part.prose.split()))


def _refuse(table: Table, refusal: Refusal) -> None:
    table.refusals += 1
    table.state.abandon()
    table.max_audience, table.follow_ups = EVERYONE, []
    entry = table.entry
    entry.refused, entry.notes, entry.draws, entry.relies_on = True, [], [], []
    entry.character = entry.undoes = entry.rerules = None
    entry.who = table.author.name
    command = " ".join(_HANDLE.sub("", entry.command or "").split())
    reason = str(refusal)
    meant = refusal.meant if isinstance(refusal, Misspelt) else None
    verb = table.ruleset.vocabulary.get(entry.verb or meant or "")
    secret = split_free_text(command)[1] if verb and verb.private and not verb.aside else None
    if isinstance(refusal, Misspelt) and refusal.typed in command and len(command) < 200:
        mended = command.replace(refusal.typed, refusal.meant, 1)
        reason = f"{refusal.problem} Did you mean [[{mended}]]?"
    audience = with_qm(table.author.key)
    table.tell(audience, "table.refused", command=command, reason=reason, secret=secret)


def _check_dice_were_shown(entry: Entry) -> None:
    # Public dice go on the published chain, so a ruleset that hid one would be leaking it.
    public = sum(len(note.rolls) for note in entry.notes if note.audience == EVERYONE)
    if sum(not draw.secret for draw in entry.draws) > public:
        raise RuntimeError(f"“{entry.verb}” rolled in the open but did not show the roll")


def _mark_presence(table: Table, played: Played) -> None:
    acted = any(isinstance(p, Entry) and p.is_story for p in played)
    in_person = table.author.role is not Role.READER and table.source != "order"
    if in_person and (table.prose or acted):
        presence = table.state.ensure(Presence, table.author.key)
        presence.last_post, presence.last_posted_at = table.post, table.now
        if table.prose:
            presence.last_story = table.post
        table.state.settle()
