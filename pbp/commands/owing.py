"""Everything that a member owes, and how much of it a mail in one thread may say."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from pbp.commands.beliefs import belief
from pbp.commands.calls.call import Ask, Call
from pbp.commands.pace.schedules import all_players, local
from pbp.commands.pace.turns import Turn
from pbp.commands.votes.voters import awaiting
from pbp.game.audience import TABLE, Thread, may_see
from pbp.game.engine import try_out
from pbp.game.members import Member, Role
from pbp.game.owed import Owed
from pbp.game.scene import as_it_is_now, open_splits
from pbp.game.sheet import SLOTS, Sheet
from pbp.game.splitting import Typed
from pbp.game.table import Table
from pbp.game.turn_order import whispered_fights
from pbp.refusal import Refusal

OPTIONS_OFFERED = 8


def owed_by(table: Table, member: Member) -> list[Owed]:
    """List what a member owes, most pressing first, with times in the table's author's zone."""
    owed = [*asked_of(table, member), *_post(table, member)]
    if member.role is Role.PLAYER:
        owed += _vote(table, member)
        if own := table.characters_of(member.key):
            owed += _belief(table, member) if len(own) == 1 else ()
        elif "create" in table.ruleset.vocabulary and not table.ruleset.owed_by(table, member.key):
            owed.append(Owed(table.phrase("status.owed_character", {}), ["create"], can_wait=True))
    return owed


def asked_of(table: Table, member: Member) -> list[Owed]:
    """What calls and the rules ask of a member. Only a post can change this."""
    by_rules: dict[str, Owed] = {}
    scenes = (scene.thread for scene in open_splits(table.state))
    for thread in (TABLE, *scenes, *whispered_fights(table.state)):
        if may_see(member, thread.audience):
            for owed in table.ruleset.owed_by(replace(table, thread=thread), member.key):
                # Some things, such as a new character, are owed alike in every thread.
                by_rules.setdefault(owed.words, replace(owed, thread=thread))
    return [*rolls_owed(table, member), *by_rules.values()]


def rolls_and_turns_owed(table: Table, thread: Thread) -> dict[str, list[str]]:
    """What calls and the rules ask of each player in one thread, by the player's name."""
    asked = {member.name: asked_of(table, member) for member in all_players(table)}
    return {
        name: words
        for name, owed in asked.items()
        if (words := [o.words for o in owed if as_it_is_now(table.state, o.thread) == thread])
    }


def may_repeat(table: Table, source: Thread, mailed_in: Thread | None) -> bool:
    """Whether words from `source` may go in a mail of another thread. None stands for the shell."""
    return not mailed_in or mailed_in.is_within(as_it_is_now(table.state, source).audience)


def as_shown(table: Table, owed: Owed, mailed_in: Thread | None) -> Owed:
    """Trim a debt for a mail in another thread: no commands, and no words if they are private."""
    thread = as_it_is_now(table.state, owed.thread)
    if not mailed_in or thread == mailed_in:
        return replace(owed, thread=thread)
    if may_repeat(table, thread, mailed_in):
        return replace(owed, thread=thread, commands=())
    return Owed(table.phrase("status.owed_in_private", {}), thread=thread, can_wait=owed.can_wait)


def own_debts(table: Table, mailed_in: Thread | None) -> list[Owed]:
    """List what the table's author owes, without any suggested commands that would be refused."""
    if table.state.read_all(Member).get(table.author.key, table.author).left:
        return []
    shown: list[Owed] = []
    for owed in owed_by(table, table.author):
        # Two things that are owed in one private thread look alike from outside it.
        if (as_seen := as_shown(table, owed, mailed_in)) not in shown:
            shown.append(as_seen)
    return [
        owed
        if owed.request or owed.can_wait
        else replace(owed, commands=[each for each in owed.commands if _runs(table, owed, each)])
        for owed in shown
    ]


def _runs(table: Table, owed: Owed, command: str) -> bool:
    return not isinstance(try_out(replace(table, thread=owed.thread), Typed(command)), Refusal)


def rolls_owed(table: Table, member: Member) -> Iterator[Owed]:
    """The open calls that a member has yet to answer."""
    own, calls = table.characters_of(member.key), table.state.read_all(Call).values()
    for call, sheet in product(calls, own):
        if may_see(member, call.audience) and (asks := call.open_to(sheet.key, member.key)):
            commands = [_as_typed(ask, sheet if len(own) > 1 else None) for ask in asks]
            words = table.phrase("status.owed_roll", {"command": commands[0]})
            shorter = table.phrase("status.owed_call", {"number": call.key})
            yield Owed(words, commands, call.thread, call.key, beside_commands=shorter)


def _as_typed(ask: Ask, named: Sheet | None) -> str:
    """Return the command that answers a call, with “as NAME” if the player needs to say so."""
    return ask.command.typed + (f" as {named.name}" if named and ask.verb != "roll" else "")


def _post(table: Table, member: Member) -> Iterator[Owed]:
    for turn in table.state.read_all(Turn).values():
        if member.key in turn.players and member in turn.awaited(table):
            deadline = local(table, table.author, turn.deadline)
            facts = {"deadline": deadline, "passed": deadline <= table.now}
            words = table.phrase("status.owed_post", facts)
            yield Owed(words, (), turn.thread, turn.key, turn.asked(table))


def _vote(table: Table, member: Member) -> Iterator[Owed]:
    for ballot in awaiting(table, member):
        deadline = ballot.deadline and local(table, table.author, ballot.deadline)
        facts = {"number": ballot.key, "deadline": deadline, "method": ballot.method}
        options = [each.words for each in ballot.offered[:OPTIONS_OFFERED]]
        yield Owed(
            table.phrase("status.owed_vote", facts),
            [table.phrase("status.vote_for", {"option": option}) for option in options or [""]],
            request=ballot.key,
            question=ballot.question,
            is_example=not options,
        )


def _belief(table: Table, member: Member) -> Iterator[Owed]:
    """Yield a prompt to fill the member's first empty belief, if they have one."""
    (sheet,) = table.characters_of(member.key)
    comrade = next((hero.name for hero in table.heroes() if hero.key != sheet.key), None)
    empty = (slot for slot in SLOTS if slot not in sheet.beliefs and (comrade or slot != "comrade"))
    if belief.name in table.ruleset.vocabulary and (slot := next(empty, None)):
        words = table.phrase("status.owed_belief", {"slot": slot})
        example = table.phrase("status.example_belief", {"slot": slot, "comrade": comrade})
        yield Owed(words, [example], is_example=True, can_wait=True)
