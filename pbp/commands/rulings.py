"""Re-ruling a past roll, on the same dice."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

from pbp.commands.calls.call import Answer, Ask, Call, answer
from pbp.commands.undo import Past, Standing, check_it_stands, past_entry
from pbp.commands.undo import void as strike_out
from pbp.dice.roll import Modifier, Roll
from pbp.game.arguments import look_up
from pbp.game.audience import EVERYONE, QM_ONLY, Audience, narrowed
from pbp.game.ledger import Change, Entry, Trail
from pbp.game.members import Role
from pbp.game.names import fold
from pbp.game.table import Table
from pbp.game.values import Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal

Nth = Annotated[int, between(1, 100)]


@dataclass
class Ruling:
    """A past roll under review. A ruleset's own `rule` builds on this."""

    table: Table
    entry: Entry
    """The entry that drew the dice."""
    place: int
    roll: Roll
    """The roll as it stands, after any earlier rulings."""
    audience: Audience
    call: Call | None = None
    """The call that this ruling makes the roll answer."""
    ask: Ask | None = None
    kind: str = "undo.ruled"
    """The kind of note that tells of it."""

    @classmethod
    def on(cls, table: Table, entry: Entry, place: int = 1) -> Self:
        if entry.rerules:
            ruled = table.state.ensure(Standing, str(entry.rerules)).ruled_by
            place = next((int(at) for at, by in ruled.items() if by == entry.id), place)
            entry = past_entry(table, str(entry.rerules))
        check_it_stands(table, entry)
        table.move_to(entry.thread, words=str(table.invocation.arguments.get("reason", "")))
        rolls = [(roll, note.audience) for note in entry.notes for roll in note.rolls]
        if place > len(rolls):
            raise Refusal(f"#{entry.id} has {len(rolls) or 'no'} rolls. To take it back, use undo.")
        roll, audience = rolls[place - 1]
        if "verb" not in roll.basis:
            raise Refusal(f"That roll has no verdict to rule on. Use [[undo {entry.id}]] or “set”.")
        standing = table.state.read_all(Standing).get(str(entry.id))
        if standing and (latest := standing.ruled_by.get(str(place))):
            note = next(note for note in past_entry(table, str(latest)).notes if note.rolls)
            roll, audience = note.rolls[0], note.audience
        return cls(table, entry, place, roll, audience)

    def void(self, reason: str) -> None:
        strike_out(self.table, self.entry, reason)

    def turn_to(self, topic: str) -> None:
        """Change the roll's skill or attribute, and find any open call that it now answers."""
        wanted = (str(self.roll.basis["verb"]), fold(topic))
        # Everyone in a pool rolls the same dice, in the open.
        poolable = self.audience == EVERYONE and not any(m.by_hand for m in self.roll.modifiers)
        for call in self.table.state.read_all(Call).values():
            asked = call.asked.get(self.entry.character or "")
            ask = asked and asked.choice(*wanted)
            awaited = int(call.key) < self.entry.id and self._answerer(call) not in call.answers
            if ask and awaited and (poolable or not call.pool):
                self.call, self.ask = self.table.state.get(Call, call.key), ask
                return

    @property
    def terms(self) -> dict[str, Any]:
        """The arguments that the QM gave in that call."""
        return look_up(self.table, self.ask.command).values if self.ask else {}

    def give(self, ruled: Roll, *, vs: int | None, mod: int | None, reason: str) -> Roll:
        """Apply a new target or modifier and record the ruling.

        `mod` replaces any added by hand.
        """
        if self.call:
            ruled = self._as_called(ruled, self.call)
        if vs is not None:
            ruled = ruled.but(target=vs)
        if mod is not None:
            by_rules = [m for m in ruled.modifiers if not m.by_hand]
            by_qm = [Modifier(value=mod, source="QM", by_hand=True)] if mod else []
            ruled = ruled.but(modifiers=by_rules + by_qm)
        return self.record(ruled, reason)

    def record(self, ruled: Roll, reason: str) -> Roll:
        """Record a ruling on the roll, with no further change to it."""
        if answers := self.call.key if self.call else self.roll.basis.get("answers"):
            ruled = ruled.but(basis=ruled.basis | {"answers": answers})
        if ruled == self.roll:
            raise Refusal(f"That leaves #{self.entry.id} as it is. Say what to change, or “void”.")
        table, entry = self.table, self.entry
        if self.call:
            table.narrow_to(self.call.thread)
        table.entry.rerules = entry.id
        table.entry.character, table.entry.who = entry.character, entry.who
        table.state.ensure(Standing, str(entry.id)).ruled_by[str(self.place)] = table.entry.id
        audience = narrowed(self.audience, self.call.audience) if self.call else self.audience
        table.tell(
            audience, self.kind, rolls=[ruled], entry=entry, reason=reason, verb=table.entry.verb
        )
        self._correct_answer(ruled)
        if self.call:
            self._answer(ruled, self.call)
        return ruled

    def name_what_followed(self, ruled: Roll) -> None:
        """Tell the QM of effects that rested on the old verdict and have not been put right."""
        notes = [n for n in self.entry.notes if not n.kind.startswith(("rolls.", "calls."))]
        if ruled.success != self.roll.success and (followed := [n.text for n in notes if n.text]):
            self.table.tell(QM_ONLY, "undo.followed", entry=self.entry, followed=followed)

    def _answerer(self, call: Call) -> str:
        return self.entry.author if call.pool else self.entry.character or self.entry.author

    def _as_called(self, roll: Roll, call: Call) -> Roll:
        if call.target is not None:
            roll = roll.but(target=call.target, hidden_target=call.hidden)
        if (mod := self.terms.get("mod")) and roll.target != 0:  # no bonus helps a rank of 0
            others = [m for m in roll.modifiers if not (m.by_hand and m.source == "QM")]
            called = Modifier(value=-mod if roll.under else mod, source="QM", by_hand=True)
            roll = roll.but(modifiers=[*others, called])
        return roll

    def _answer(self, ruled: Roll, call: Call) -> None:
        table = self.table
        who = table.name_of(self.entry.author) if call.pool else self.entry.who
        secret = narrowed(call.audience, self.audience) != call.audience
        if secret:
            table.hide(self.audience)
        answer(table, call, self._answerer(call), Answer.of(who, ruled, secret=secret))

    def _correct_answer(self, ruled: Roll) -> None:
        """Update the roll's answer to an open call, or tell the QM if the call is decided."""
        at_first = next((c.key for c in self.entry.changes if c.kind == Call.kind), "")
        if not (key := str(self.roll.basis.get("answers", at_first))):
            return
        call = self.table.state.get(Call, key)
        if call and (was := call.answers.get(self._answerer(call))):
            if self.call:  # a roll answers one call
                del call.answers[self._answerer(call)]
            else:
                call.answers[self._answerer(call)] = Answer.of(was.who, ruled, secret=was.secret)
        elif decided := self._outcomes_of(key):
            self.table.tell(QM_ONLY, "undo.followed", entry=self.entry, followed=decided)

    def _outcomes_of(self, call: str) -> list[str]:
        trail = Trail(changing=[Change(kind=Call.kind, key=call, path=())])
        for entry in reversed([*self.table.history.entries_after(self.entry.id - 1, trail)]):
            if any((c.kind, c.key, c.path) == (Call.kind, call, ()) for c in entry.changes):
                return [n.text for n in entry.notes if n.kind in ("calls.pooled", "calls.opposed")]
        return []


@verb(by=Role.QM, public=True)
def rule(
    table: Table,
    number: Past,
    *,
    vs: int | None = None,
    mod: int | None = None,
    void: bool = False,
    roll: Nth = 1,
    reason: Text = "",
) -> None:
    """Change a past roll's difficulty or modifier, on the same dice, or void it.

    Where an entry has several rolls, “roll 2” picks the second.

    [[rule 31 vs 10]] [[rule 31 mod -1: it was dark]] [[rule 31 void]]
    """
    ruling = Ruling.on(table, number, roll)
    if void:
        ruling.void(reason)
    else:
        ruling.name_what_followed(ruling.give(ruling.roll, vs=vs, mod=mod, reason=reason))
