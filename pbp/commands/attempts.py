"""An attempt is a roll that may answer the QM's call, and that is flagged if it is repeated."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pbp.commands.calls.call import Answer, Ask, Call, answer, call_for, pool_for
from pbp.commands.calls.plain_dice import as_called, spelt_out
from pbp.commands.repeats import flag_if_repeated
from pbp.dice.notation import Expression
from pbp.dice.roll import Modifier, Roll, Source
from pbp.game.arguments import look_up
from pbp.game.audience import EVERYONE, QM_ONLY, Audience, narrowed
from pbp.game.members import Role
from pbp.game.names import fold
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.refusal import Refusal

S = TypeVar("S", bound="Sheet | None")
Roller = TypeVar("Roller", bound=Sheet)


def whose(table: Table) -> str:
    """Name the source of a modifier or advantage that the author added: “QM” or “Ann’s own”."""
    return "QM" if table.by_qm else f"{table.author.name}’s own"


def by_hand(table: Table, mod: int) -> list[Modifier]:
    return _modifier(mod, whose(table))


def _modifier(value: int, source: str) -> list[Modifier]:
    return [Modifier(value=value, source=source, by_hand=True)] if value else []


@dataclass
class Attempt(Generic[S]):
    table: Table
    sheet: S
    topic: str
    call: Call | None

    def __post_init__(self) -> None:
        if self.call:
            self.table.narrow_to(self.call.thread)

    @staticmethod
    def of(table: Table, model: type[Roller], topic: str = "") -> "Attempt[Roller]":
        """Begin the acting character's attempt. `topic` is the verb's first argument."""
        topic = fold(topic)
        if pool := pool_for(table, topic):
            (key,) = pool.asked
            return Attempt(table, table.credit(table.sheet(key, model)), topic, pool)
        sheet = table.actor(model)
        return Attempt(table, sheet, topic, call_for(table, topic, sheet.key))

    @staticmethod
    def plain(table: Table, notation: str) -> "Attempt[Sheet | None]":
        """Begin an attempt with plain dice, which need no character but may answer a call."""
        notation = spelt_out(notation)
        if pool := pool_for(table, notation):
            return Attempt(table, None, notation, pool)
        if table.author.role is Role.READER:
            raise Refusal("No pooled roll is open for these dice.")
        if table.acting_as:
            sheet = table.actor(Sheet)
            return Attempt(table, sheet, notation, call_for(table, notation, sheet.key))
        own = table.characters_of(table.author.key)
        if len(own) == 1 and not table.by_qm:
            table.credit(own[0])
        for sheet in own:
            if call := call_for(table, notation, sheet.key):
                return Attempt(table, table.credit(sheet), notation, call)
        return Attempt(table, None, notation, None)

    @property
    def terms(self) -> dict[str, Any]:
        """The arguments that the QM gave in the call, which override the player's."""
        if not self.call or self.sheet is None:
            return {}
        return look_up(self.table, self._ask(self.call, self.sheet).command).values

    def _ask(self, call: Call, sheet: Sheet) -> Ask:
        asked = call.asked[sheet.key]
        return asked.choice(self.table.entry.verb, self.topic) or asked

    def modifiers(self, mod: int) -> list[Modifier]:
        """Return the call's modifier and the author's own, each labelled with who gave it."""
        if mod and self.call and self.call.pool:
            raise Refusal("Everyone in a pooled roll rolls the same dice. Leave out “mod”.")
        called = self.terms.get("mod", 0)
        if self.table.by_qm:
            return by_hand(self.table, mod or called)
        return [*_modifier(called, "QM"), *by_hand(self.table, mod)]

    @property
    def audience(self) -> Audience:
        if self.sheet is not None and self.sheet.npc:
            return QM_ONLY  # the modifiers would show its sheet
        return self.call.audience if self.call else EVERYONE

    def roll(self, notation: str, naturals: Mapping[int, bool] | None = None, **of: Any) -> Roll:
        """Roll, tell the table and answer the call. `of` sets the Roll's other fields.

        `naturals` gives the verdict for faces that settle it whatever the target.
        """
        roll = self.table.roll(notation, self.audience, **self._as_called(of))
        if naturals and roll.subtotal in naturals:
            roll = roll.but(natural=naturals[roll.subtotal])
        self._report([roll])
        return roll

    def roll_with(
        self, roll_with: Callable[[Source], Roll], judged: Callable[[Roll], Roll], **of: Any
    ) -> None:
        """Like `roll`, for rules that give the dice a verdict of their own."""
        self._report([judged(self.table.throw(roll_with, self.audience, **self._as_called(of)))])

    def throw(self, expressions: Sequence[Expression]) -> None:
        first, *others = expressions
        if others and self.call and self.call.pool:
            raise Refusal(f"#{self.call.key} is a pooled roll. It is one roll each.")
        called, bonus = None, 0
        if self.call and self.sheet is not None:
            called = self._ask(self.call, self.sheet).topic
            first, bonus = as_called(called, first)
        of = {"modifiers": by_hand(self.table, bonus)} if bonus else {}
        rolls = [self.table.throw(first.roll, self.audience, **self._as_called(of))]
        self._report(rolls + [self.table.throw(other.roll, self.audience) for other in others])
        if called and spelt_out(called) != spelt_out(first.notation):
            self.table.tell(
                self.audience, "calls.own_terms", called=called, whose=whose(self.table)
            )

    def fail(self, kind: str, **facts: Any) -> None:
        """Fail with no roll. It still answers the call."""
        self.table.tell(self.audience, kind, **facts)
        self._answer(Answer(who=self._who, success=False))

    def _as_called(self, of: dict[str, Any]) -> dict[str, Any]:
        of["basis"] = {"verb": self.table.entry.verb, **of.get("basis", {})}
        if self.call and self.call.target is not None:
            of |= {"target": self.call.target, "hidden_target": self.call.hidden}
        return of

    def _report(self, rolls: list[Roll]) -> None:
        self.table.tell(self.audience, "rolls.rolled", rolls=rolls)
        self._answer(Answer.of(self._who, rolls[0]))
        flag_if_repeated(self.table, self.topic, called_for=bool(self.call))

    def _answer(self, given: Answer) -> None:
        if self.call:
            given.secret = (
                narrowed(self.call.audience, self.table.max_audience) != self.call.audience
            )
            by = self.table.author.key if self.call.pool or self.sheet is None else self.sheet.key
            answer(self.table, self.call, by, given)

    @property
    def _who(self) -> str:
        pooled = self.call and self.call.pool
        return self.sheet.name if self.sheet is not None and not pooled else self.table.author.name
