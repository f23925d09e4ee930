"""Playing a post: each command runs whole or not at all, and leaves an entry."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pbp.dice.limits import MAX_DICE_IN_A_POST, MAX_ROLLS_IN_A_POST
from pbp.game import sheet_secrets
from pbp.game.arguments import Parsed, look_up, parse_command, verb_of
from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.dry_run import trial_table
from pbp.game.grammar import read_command
from pbp.game.invocation import Invocation
from pbp.game.ledger import Entry
from pbp.game.meaning import meant_by
from pbp.game.members import Member, Presence, Role
from pbp.game.prefixes import HIDING
from pbp.game.refusing import SEND_TO_THE_TABLE, refuse
from pbp.game.scene import as_it_is_now
from pbp.game.splitting import Part, Typed, Unbracketed, WithheldProse
from pbp.game.table import Table
from pbp.game.verbs import Verb
from pbp.refusal import ForTheQM, Refusal

MAX_FOLLOW_UPS = 1_000

Played = list[str | Entry]
"""A post with its results in place."""


def play(table: Table, parts: Sequence[Part]) -> Played:
    """Run a post's commands, and return its prose with their entries in place.

    Afterwards `table.thread` is the post's thread, which a command may have narrowed.
    """
    table.prose = "".join(part for part in parts if isinstance(part, str)).strip()
    played: Played = []
    ruleset, commands = table.ruleset, [part for part in parts if isinstance(part, Typed)]
    table.commands = len(commands)
    if openers := [typed for typed in commands if ruleset.opens_thread(ruleset, typed.text)]:
        played += (opening := _open_thread(table, *openers))
        if opening[0].refused:
            return played + [part for part in parts if isinstance(part, str)]
        parts = [part for part in parts if part not in openers]
    for part in parts:
        match part:
            case Typed(is_inner=True) if isinstance(played[-1], Entry) and played[-1].refused:
                played += _run(table, replace(part, fault="It was inside what did not run."))
            case Typed():
                played += _run(table, part)
            case WithheldProse():
                played += _enter(table, None, partial(_withhold, table, part))
            case Unbracketed():
                played += _enter(table, None, partial(_point_out, table, part))
            case prose:
                played.append(prose)
    _mark_presence(table, played)
    return played + _after_post(table, played)


def rehearse(table: Table, commands: Sequence[Typed]) -> None:
    """Try these commands on a copy of the table, and raise the refusal of any that fails."""
    trial = trial_table(table)
    for typed in commands:
        _begin(trial, typed.text)
        _obey_as_meant(trial, typed)
        trial.state.settle()


def try_out(table: Table, typed: Typed) -> Entry | Refusal:
    """Try a command on a copy of the table, and return the entry or refusal that it gives."""
    trial = trial_table(table)
    entry = _begin(trial, typed.text)
    try:
        (obey if typed.command else _obey_as_meant)(trial, typed)
        entry.changes = trial.state.settle()
    except Refusal as refusal:
        return refusal
    return entry


def _refusal_of(table: Table, typed: Typed) -> Refusal | None:
    return outcome if isinstance(outcome := try_out(table, typed), Refusal) else None


def _open_thread(table: Table, typed: Typed, *others: Typed) -> list[Entry]:
    """Run the command that splits the party, and move the whole post into the new thread.

    If the command is refused, only its author and the QMs see the post.
    """
    if others:
        typed = Typed(typed.text, "A post can open one private scene. Send a post for each.")
    entries = _enter(table, typed.text, partial(obey, table, typed), secret=True)
    table.thread = entries[0].thread
    return entries


def _after_post(table: Table, played: Played) -> Played:
    """Run the ruleset's after-post hooks, in the post's thread and any other it acted in."""
    own, more = table.thread, Played()
    acted_in = (p.thread for p in played if isinstance(p, Entry) and p.changes)
    scenes = (thread for thread in acted_in if thread.scene or not thread.is_private)
    prose = table.prose
    for thread in dict.fromkeys([own, *scenes]):
        table.thread, table.prose = thread, prose if thread == own else ""
        for hook in table.ruleset.after_post:
            for _ in range(MAX_FOLLOW_UPS):
                entries = _enter(table, None, partial(hook, table))
                more += ["\n\n", *entries] if entries else []
                if all(entry.command is None for entry in entries):
                    break
    table.thread = own
    return more


def _run(table: Table, command: Typed | Invocation) -> list[Entry]:
    text = command.text if isinstance(command, Typed) else command.typed
    faulty = isinstance(command, Typed) and bool(command.fault)
    return _enter(table, text, partial(_obey_as_meant, table, command), secret=faulty)


def _begin(table: Table, command: str | None) -> Entry:
    author = table.author
    table.entry = Entry(
        id=table.history.next_entry,
        author=author.key,
        who=author.name,
        by_qm=author.is_qm,
        command=command,
    )
    table.invocation = Invocation(typed=command or "")
    table.hidden_to, table.overruling, table.follow_ups = EVERYONE, None, []
    return table.entry


def _enter(
    table: Table, command: str | None, act: Callable[[], None], *, secret: bool = False
) -> list[Entry]:
    """Run one action, then its follow-ups, and return their entries."""
    author, thread = table.author, table.thread
    entry = _begin(table, command)
    try:
        act()
        entry.changes = table.state.settle()
    except Refusal as refusal:
        moved = table.thread != thread and table.thread.is_private
        table.thread = thread
        refuse(table, refusal, partial(_refusal_of, table), secret=secret or moved)
    _check_dice_were_shown(entry)
    entries = [entry] if command is not None or entry.notes or entry.changes else []
    if entries:
        table.history.append(entry)
    for follow_up in table.follow_ups:
        table.author = table.state.read_all(Member)[follow_up.member]
        table.thread = as_it_is_now(table.state, follow_up.thread)
        entries += _run(table, follow_up.invocation)
    table.author, table.thread = author, thread
    return entries


def _obey_as_meant(table: Table, command: Typed | Invocation) -> None:
    try:
        obey(table, command)
    except Refusal:
        was_read = bool(table.invocation.verb)
        if was_read or isinstance(command, Invocation) or command.fault:
            raise
        if not (meant := meant_by(table, command, partial(_refusal_of, table))):
            raise
        obey(table, replace(command, command=meant))


def obey(table: Table, command: Typed | Invocation) -> None:
    """Run a command just as it is written, in the running entry."""
    verb, prefixes, parse = _read(table, command)
    table.entry.verb, table.entry.aside = verb.name, verb.aside
    _check_rights(table, verb, prefixes)
    if verb.roll:
        _check_may_roll_more(table)
    if verb.ends_turn and isinstance(command, Typed):
        _check_nothing_went_wrong(table)
    if hidden := not prefixes.isdisjoint(HIDING):
        table.hide(QM_ONLY if "blind" in prefixes else with_qm(table.author.key))
    table.overruling = "" if "overrule" in prefixes else None
    table.invocation, values = parse()
    if table.dry_run and verb.reaches_outside:
        return
    is_private = hidden or (table.thread.is_private and not table.invocation.released)
    if is_private and not (verb.roll or verb.reaches_outside) and _must_wait(table, verb, hidden):
        return
    verb.run(table, **values)
    if "overrule" in prefixes and table.entry.notes:
        reason = table.invocation.overruling
        table.tell(table.entry.notes[0].audience, "table.overruled", reason=reason)
    if "blind" in prefixes and not table.by_qm:
        table.hidden_to = EVERYONE
        table.reply("table.blind")


def _read(
    table: Table, command: Typed | Invocation
) -> tuple[Verb, frozenset[str], Callable[[], Parsed]]:
    """Return a command's verb, its prefixes, and a function that reads its arguments.

    The arguments are left until the caller has checked that the author may use the verb.
    """
    if isinstance(command, Invocation):
        prefixes = (
            command.prefixes
            if command.verb
            else read_command(table.ruleset, command.typed).prefixes
        )
        return (
            verb_of(table.ruleset, command),
            frozenset(prefixes),
            partial(look_up, table, command),
        )
    if command.fault:
        raise Refusal(command.fault)
    read = command.command or read_command(table.ruleset, command.text, table.author.role)
    return read.verb, read.prefixes, partial(parse_command, table, read, command.text)


def _check_rights(table: Table, verb: Verb, prefixes: frozenset[str]) -> None:
    # A forum reader's roll is let through here, since it may be joining a dice pool.
    if table.author.role < verb.by and not (verb.roll and verb.by is Role.PLAYER):
        who = "the QM" if verb.by is Role.QM else "members of the game"
        raise ForTheQM(f"Only {who} can use “{verb.name}”.")
    if "overrule" in prefixes and not table.by_qm:
        raise Refusal("Only the QM can overrule a limit.")
    if not prefixes.isdisjoint(HIDING) and (verb.public or not (verb.roll or table.by_qm)):
        if "privately" in verb.spellings:
            raise Refusal(f"“{verb.name}” cannot be secret, but you can add “privately” to it.")
        raise Refusal(f"“{verb.name}” cannot be secret: only a roll that changes nothing can.")
    if verb.table_only and table.thread.is_private:
        raise Refusal(f"“{verb.name}” is for the whole table. {SEND_TO_THE_TABLE}")


def _check_may_roll_more(table: Table) -> None:
    if table.rolls_made >= MAX_ROLLS_IN_A_POST or table.dice_thrown >= MAX_DICE_IN_A_POST:
        raise Refusal(
            f"A post can make {MAX_ROLLS_IN_A_POST} rolls, with {MAX_DICE_IN_A_POST:,} dice in "
            "all. Send the rest in another."
        )


def _check_nothing_went_wrong(table: Table) -> None:
    if table.refusals and table.in_person and table.ruleset.turn_order(table):
        raise Refusal("A command before it did not run, so the turn is kept for you to try again.")


def _must_wait(table: Table, verb: Verb, hidden: bool) -> bool:
    """Try a private command on a copy, and hold it if its words would reach a hero's sheet.

    Returns whether the command was held. A secret command that changes such a sheet is refused.
    """
    trial = trial_table(table)
    trial.entry = table.entry.model_copy(deep=True)
    with suppress(Refusal):  # the real run will raise the same refusal
        verb.run(trial, **look_up(trial, table.invocation).values)
        if not hidden and (sheets := sheet_secrets.gaining_words(trial)):
            sheet_secrets.hold_change(table, sheets)
            return True
    if hidden and sheet_secrets.edited_heroes(trial):
        raise Refusal("Every player can read that sheet, so a change to it cannot be secret.")
    return False


def _withhold(table: Table, part: WithheldProse) -> None:
    table.entry.refused = True
    words = " ".join(part.prose.split())
    table.tell(with_qm(table.author.key), "table.withheld", words=words, secret=True)


def _point_out(table: Table, part: Unbracketed) -> None:
    table.entry.aside = True
    table.reply("table.unbracketed", words=part.text, category="lookup")


def _check_dice_were_shown(entry: Entry) -> None:
    # Public dice go on the published chain, so a ruleset that hid one would be leaking it.
    public = sum(len(note.rolls) for note in entry.notes if note.audience == EVERYONE)
    if sum(not draw.secret for draw in entry.draws) > public:
        raise RuntimeError(f"“{entry.verb}” rolled in the open but did not show the roll")


def _mark_presence(table: Table, played: Played) -> None:
    acted = any(isinstance(p, Entry) and p.is_story for p in played)
    in_person = table.author.role is not Role.READER and table.in_person
    if in_person and (table.prose or acted):
        presence = table.state.ensure(Presence, table.author.key)
        presence.last_post, presence.last_posted_at = table.post, table.now
        if table.thread.scene:
            presence.last_in_scene[table.thread.scene] = table.post
        if table.prose:
            presence.last_story = table.post
        table.state.settle()
