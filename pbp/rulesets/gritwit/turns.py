"""A turn is one move and one action. It ends with the post that has the action."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Self

from pbp.commands.early import change_of_mind, hold_for_turn
from pbp.commands.pace.turns import sat_out
from pbp.game.arguments import verb_of
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.invocation import Invocation
from pbp.game.names import matching
from pbp.game.table import Table
from pbp.game.values import Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.gritwit.conflict import Combatant, Fray
from pbp.rulesets.gritwit.sheet import Adventurer

Units = Annotated[int, between(1, 999)]


@dataclass
class CombatTurn:
    fray: Fray
    one: Combatant

    @classmethod
    def of(cls, table: Table) -> Self:
        """Return the turn of the author's character or, for a QM, of whoever follows “as”."""
        fray, named = Fray.going_on(table), table.acting_as
        foes = [(one.name, one) for one in fray.everyone if one.foe]
        if table.by_qm and named and matching(named, foes):
            one = fray.named(named)
            table.entry.who = one.name
        else:
            sheet = table.actor(Adventurer)
            if not (found := fray.playing(sheet.key)) or found.left:
                raise Refusal(f"{sheet.name} is not in the {fray.title}. Come in with [[join]].")
            if found.foe and not table.by_qm:  # an NPC who has been assigned since it began
                raise Refusal(f"{sheet.name} is among the foes until this {fray.title} ends.")
            one = found
            table.entry.who = one.name
        if not fray.stands(one):
            raise Refusal(f"{one.name} is out of the {fray.title}.")
        return cls(fray, one)

    @property
    def up(self) -> bool:
        return self.one in self.fray.up

    @property
    def spent(self) -> bool:
        """Whether the turn's action was already taken, earlier in this post."""
        return not self.up and self.one.acted_in_post == self.fray.table.post

    def held(self) -> bool:
        """Hold the running command if its turn has not come, and return whether it was held."""
        table = self.fray.table
        if self.up or self.spent or table.overruling is not None:
            return False
        if not self.one.foe:
            sheet, new = table.sheet(self.one.character or ""), table.invocation
            if new.verb != done.name or new.arguments:  # a bare `done` only ends the turn
                change_of_mind(table, sheet, partial(_are_alike, table, new))
            hold_for_turn(table, sheet)
        else:
            give_order(table, self.one, table.invocation)
            table.tell(QM_ONLY, "gritwit_conflict.ordered", foes=[self.one.name])
        return True

    def spend(self) -> None:
        """Take the action. One that the QM allows out of turn is an extra."""
        self.fray.table.limit(not self.spent, f"{self.one.name} has had this turn’s action.")
        if self.up:
            self.one.acted, self.one.acted_in_post = self.fray.round, self.fray.table.post


def give_order(table: Table, foe: Combatant, command: Invocation) -> None:
    """Store an order for a foe's turn. A move replaces an earlier move, and an action an action."""
    foe.orders = [*(old for old in foe.orders if not _are_alike(table, command, old)), command]


def _are_alike(table: Table, one: Invocation, other: Invocation) -> bool:
    """Whether two commands are both moves, or both actions."""
    moves = walk, run, shift
    return (verb_of(table.ruleset, one) in moves) == (verb_of(table.ruleset, other) in moves)


def _move(table: Table, pace: str, units: int | None, where: str) -> None:
    turn = CombatTurn.of(table)
    fray, one, sheet = turn.fray, turn.one, turn.fray.sheet(turn.one)
    if not fray.fight:
        raise Refusal("Moves are counted only in a Fight. Just say where you go.")
    if sheet:
        most = sheet.paces[pace]
        table.limit((units or 0) <= most, f"{one.name} can {pace} {most} units in a round.")
        units = units or (None if one.foe else most)  # a foe's speed is not for the players
    if turn.held():
        return
    _check_can_move(turn)
    now = one.acted if turn.spent else fray.round
    table.limit(one.moved < now, f"{one.name} has already moved this round.")
    one.moved = now
    table.tell(EVERYONE, "gritwit_conflict.moved", one=one, pace=pace, units=units, where=where)


def _check_can_move(turn: CombatTurn) -> None:
    house = turn.fray.house
    if sheet := turn.fray.sheet(turn.one):
        turn.fray.table.limit(
            not sheet.immobile(house),
            f"{sheet.name} cannot move under a load of {sheet.load(house)}, which is over twice "
            "STR. Put something down with “drop”.",
        )


@verb(aliases=("move",))
def walk(table: Table, units: Units | None = None, *, where: Text = "") -> None:
    """Move as far as your speed, in a Fight. You may Walk, Run or Shift once in a round.

    [[walk: to the door]] [[walk 3]]
    """
    _move(table, "walk", units, where)


@verb()
def run(table: Table, units: Units | None = None, *, where: Text = "") -> None:
    """Move as far as twice your speed, in a Fight.

    [[run: for the trees]]
    """
    _move(table, "run", units, where)


@verb()
def shift(table: Table, units: Units | None = None, *, where: Text = "") -> None:
    """Move as far as half your speed, in a Fight.

    [[shift: back to back with Mirela]]
    """
    _move(table, "shift", units, where)


@verb(aliases=("act", "pass"), ends_turn=True)
def done(table: Table, *, deed: Text = "") -> None:
    """End your turn with no attack. Say after a colon what you do instead, such as a special.

    [[done]] [[done: I cast Witchlight]]
    """
    if not deed and sat_out(table):
        return
    if deed and (not (fray := Fray.latest(table)) or fray.over):
        raise Refusal(
            "No Fight or Parley is going on, so that needs no command. Write it in your post, and "
            "the QM will call for any roll."
        )
    turn = CombatTurn.of(table)
    if turn.held():
        return
    if deed or not turn.spent:
        turn.spend()
    if deed:
        table.tell(EVERYONE, "gritwit_conflict.acted", one=turn.one, deed=deed)
    else:
        table.tell(EVERYONE, "gritwit_conflict.turn_done", category="turn", one=turn.one)


@verb(aliases=("concede",))
def flee(table: Table, *, how: Text = "") -> None:
    """Leave a Fight, as your action, or concede a Parley.

    [[flee: out of the window]]
    """
    turn = CombatTurn.of(table)
    if turn.fray.fight and not turn.one.foe:
        _check_can_move(turn)
        if turn.held():
            return
        turn.spend()
    turn.one.left = True
    table.tell(EVERYONE, "gritwit_conflict.fled", how=how, **turn.fray.facts(one=turn.one))


@verb()
def react(table: Table, *, how: Text) -> None:
    """Act at once, whoever's turn it is, for 1 Grit (1 Wit in a Parley). The QM rules on it.

    [[react: I throw myself in front of Mirela]]
    """
    turn = CombatTurn.of(table)
    fray, one, cost = turn.fray, turn.one, turn.fray.house.reaction_cost
    short = f"A reaction costs {cost} {fray.pool_name}, and {one.name} has {one.pool}."
    table.limit(cost <= one.pool, short)
    one.pool, one.last_blow = max(0, one.pool - cost), None
    table.tell(EVERYONE, "gritwit_conflict.reacted", how=how, **fray.facts(one=one))
