"""The QM calls for a roll."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pbp.commands.calls.call import Ask, Call, PooledRoll, roll_for
from pbp.dice.notation import parse
from pbp.game.arguments import parse_command
from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.grammar import read_command
from pbp.game.members import Role
from pbp.game.names import EVERYONE_WORDS, Misspelt, fold, nearest
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.values import Reads, Text, between, characters
from pbp.game.verbs import Form, verb
from pbp.refusal import Refusal


@dataclass
class CalledSide:
    who: list[Sheet]
    ask: Ask


def _side(table: Table, text: str) -> CalledSide:
    words = text.split()
    for at in range(len(words)):
        command, read = " ".join(words[at:]), None
        with suppress(Refusal):
            read = read_command(table.ruleset, command)
        if not read or not read.verb.roll or read.prefixes or words[at].isdigit():
            continue
        names, is_plain = " ".join(words[:at]), read.verb.name == "roll"
        if not names and not is_plain:
            continue
        _check_for_slips(words[at + 1 if read.verb.name == "roll" else at + 2 :])
        no_heroes = fold(names) in EVERYONE_WORDS and not table.party()
        is_anyones = is_plain and (no_heroes or fold(names) in ("", "anyone"))
        who = [] if is_anyones else characters(table, names)
        invocation, arguments = parse_command(table, read, command)
        first = next((p for p in read.verb.params if p.form in (Form.WORDS, Form.VERBATIM)), None)
        topic = str(arguments.get(first.name, "")) if first else ""
        topic = parse(topic)[0].notation if read.verb.name == "roll" else fold(topic)
        return CalledSide(who, Ask(verb=read.verb.name, topic=topic, command=invocation))
    rolls = [verb.name for verb in table.ruleset.verbs if verb.roll]
    for word in words[1:]:
        if meant := nearest(word, rolls, cutoff=0.75):
            raise Misspelt(f"There is no roll called “{word}”.", word, meant)
    raise Refusal(f"Say who rolls, then what: a name or “all”, then one of {', '.join(rolls)}.")


def _check_for_slips(words: list[str]) -> None:
    """Taken for a label, a misspelt “hidden” would publish the difficulty."""
    for word in words:
        if near := nearest(word, ["hidden", "secret", "privately", "private"], cutoff=0.7):
            meant = "privately" if near.startswith("private") else "hidden"
            raise Misspelt(f"“{word}” is no part of the roll.", word, meant)


Asked = Annotated[CalledSide, Reads(_side, greedy=True)]
PoolSize = Annotated[int, between(1, 99)]


@verb(by=Role.QM, public=True)
def call(
    table: Table,
    who_and_roll: Asked,
    *,
    vs: int | None = None,
    hidden: bool = False,
    privately: bool = False,
    against: Asked | None = None,
    best: PoolSize | None = None,
    median: PoolSize | None = None,
    reason: Text = "",
) -> None:
    """Call for a roll from one character, several, or all.

    “hidden” keeps the difficulty and the verdict to you; “privately” keeps the whole call to those
    asked. “against” makes it an opposed roll. “best” or “median” pools the first so many rolls,
    from anyone, and plain dice need no character. NPCs roll at once; “approve” with the call's
    number rolls for whoever is absent.

    [[call all 2d6 vs 8 hidden: something stirs]] [[call Aelfstan 1d100 best 3]]
    """
    sides = [who_and_roll, against] if against else [who_and_roll]
    called = [sheet for side in sides for sheet in side.who]
    pool = PooledRoll(take="best", size=best) if best else None
    pool = PooledRoll(take="median", size=median) if median else pool
    _check(table, sides, vs=vs, hidden=hidden)
    if not all(side.who for side in sides) and (against or not pool):
        raise Refusal("Say who rolls, then what. For anyone's rolls, add “best 3” or “median 3”.")
    if pool and (len(called) > 1 or privately or any(s.npc for s in called) or (best and median)):
        raise Refusal("A pooled roll is an open call on one hero, with “best” or “median”.")

    players = [player for sheet in called for player in sheet.players]
    for sheet in called:
        table.require_here(*sheet.players)
    audience = with_qm(*players) if privately or (called and not players) else EVERYONE
    if privately:
        table.hide(audience)
    table.tell(
        audience,
        "calls.called",
        sides=[
            ([s.name if s.is_known else None for s in side.who], side.ask.command.typed)
            if any(not sheet.npc for sheet in side.who) or not called or audience == QM_ONLY
            else ([s.name if s.known else None for s in side.who], None)
            for side in sides
        ],
        target=None if hidden else vs,
        hidden=hidden,
        pool=pool,
        reason=reason,
    )
    opened = Call.open(
        table,
        asked={sheet.key: side.ask for side in sides for sheet in side.who}
        or {"": who_and_roll.ask},
        target=vs,
        hidden=hidden,
        rivals=[sheet.key for sheet in against.who] if against else [],
        pool=pool,
    )
    if hidden:
        table.tell(QM_ONLY, "calls.difficulty", target=vs)
    for sheet in called:
        table.rely_on(sheet, "key")
    roll_for(table, opened, [sheet for sheet in called if sheet.npc])


def _check(table: Table, sides: list[CalledSide], *, vs: int | None, hidden: bool) -> None:
    called = [sheet for side in sides for sheet in side.who]
    if len({sheet.key for sheet in called}) < len(called):
        raise Refusal("No one can be on both sides of an opposed roll.")
    for sheet in called:
        if sheet.status != "active":
            raise Refusal(f"{sheet.name} is {sheet.status}.")
    for name in (side.ask.verb for side in sides):
        if name == "roll" or "vs" in table.ruleset.vocabulary[name].keywords:
            continue
        if hidden:
            raise Refusal(
                f"“{name}” takes its target from the sheet, so there is none to hide. "
                "“privately” keeps the call and its result from the other players."
            )
        if vs is not None:
            raise Refusal(f"“{name}” takes its target from the sheet. Leave out “vs”.")
    if hidden and vs is None:
        raise Refusal("Give the difficulty to hide, such as “vs 10 hidden”.")
