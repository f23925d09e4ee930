"""How a fight begins."""

from pbp.game.audience import EVERYONE
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Characters, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.battle.fight import SIDES, Fight, Side, enlist, show_to_players
from pbp.rulesets.bretwalda.battle.foes import muster
from pbp.rulesets.bretwalda.battle.initiative import roll_initiative
from pbp.rulesets.bretwalda.battle.rounds import begin_round
from pbp.rulesets.bretwalda.battle.surprise import caught_unawares, roll_ambush
from pbp.rulesets.bretwalda.hero import hero, heroes


@verb("fight", by=Role.QM, aliases=("initiative",), public=True)
def begin(
    table: Table,
    who: Characters | None = None,
    *,
    against: str = "",
    sides: bool = False,
    ambush: Side | None = None,
    alert: int = 0,
    surprised: Side | None = None,
    opening: Text = "",
) -> None:
    """Begin the fight against the foes that you have added, for the party or for those named.

    Initiative is by person or, with “sides”, by side. “ambush foes” rolls the foes' Sneak against
    the heroes' Notice, to which “alert” adds; “surprised heroes” decrees it. Foes that you
    name here, as “foes” takes them, are added first.

    [[fight]] [[fight sides]] [[fight ambush foes alert 1]] [[fight Aelfstan surprised foes]]
    """
    if against:
        muster(table, against, at_once=True)
    if not (fight := table.state.get(Fight, table.thread.key)):
        raise Refusal("Name the foes first, as in [[foes 3 wolves]].")
    if fight.round and against:
        return
    if fight.round:
        raise Refusal("A fight is already on. “foes” adds to it, and [[peace]] ends it.")
    if ambush and surprised:
        raise Refusal("Either roll for surprise, with “ambush”, or decree it, with “surprised”.")
    if alert and not ambush:
        raise Refusal("“alert” adds to Notice in an ambush. Add “ambush foes” or “ambush heroes”.")
    party = [sheet for sheet in table.party() if sheet.key not in fight.fighters]
    for sheet in heroes(table, who or party):
        enlist(table, fight, sheet, "heroes")
    for side in SIDES:
        if not fight.able(table, side):
            raise Refusal(f"None of the {side} is standing, so there can be no fight.")

    fight.by_side = sides
    for sheet in (hero(table, key) for key in fight.fighters):
        show_to_players(table, sheet)
    facing = {side: fight.able(table, side) for side in SIDES}
    table.tell(EVERYONE, "bretwalda_battle.begun", scene=opening, facing=facing)
    if ambush:
        surprised = roll_ambush(table, fight, ambush, alert)
    caught = caught_unawares(table, fight, surprised) if surprised else []
    if not caught:
        roll_initiative(table, fight)
    begin_round(table, fight, without=caught)
