"""The QM calls for a roll."""

from typing import Annotated

from pbp.commands.calls.call import Call, PooledRoll, roll_for
from pbp.commands.calls.sides import Asked, CalledSide
from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal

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

    “or” offers a choice of rolls, of which each character makes one.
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
    if pool and who_and_roll.ask.others:
        raise Refusal("Everyone in a pooled roll rolls the same dice. Leave out “or”.")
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
        others=[[ask.command.typed for ask in side.ask.others] for side in sides],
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
    for name in (ask.verb for side in sides for ask in side.ask.choices()):
        if name == "roll" or "vs" in table.ruleset.vocabulary[name].keywords:
            continue
        if hidden:
            raise Refusal(
                f"“{name}” takes its target from the sheet or the rules, so there is none to hide. "
                "“privately” keeps the call and its result from the other players."
            )
        if vs is not None:
            raise Refusal(f"“{name}” takes its target from the sheet or the rules. Leave out “vs”.")
    if hidden and vs is None:
        raise Refusal("Give the difficulty to hide, such as “vs 10 hidden”.")
