"""An open call for a roll, and how a matching roll answers it, once."""

from collections.abc import Iterator
from typing import ClassVar, Literal, Self

from pydantic import BaseModel

from pbp.commands.calls.plain_dice import same_dice, spelt_out
from pbp.dice.roll import Roll
from pbp.game.audience import EVERYONE, QM_ONLY, may_see, narrowed
from pbp.game.invocation import Invocation
from pbp.game.requests import Request
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.refusal import Refusal


class Ask(BaseModel):
    verb: str
    topic: str
    command: Invocation
    others: list["Ask"] = []
    """Other rolls that would answer the call instead."""

    def choices(self) -> list["Ask"]:
        return [self, *self.others]

    def choice(self, verb: str | None, topic: str) -> "Ask | None":
        """Return the choice that a roll with this verb and topic would answer, if any."""
        for ask in (ask for ask in self.choices() if ask.verb == verb):
            if same_dice(ask.topic, topic) if verb == "roll" else topic == ask.topic:
                return ask
        return None


class Answer(BaseModel):
    who: str
    total: int | None = None
    success: bool | None = None
    merit: int = -(10**9)
    """A score for comparing answers. Higher is better, even where low dice are good."""
    secret: bool = False

    @classmethod
    def of(cls, who: str, roll: Roll, secret: bool = False) -> Self:
        if roll.rank is not None:
            return cls(who=who, success=roll.success, merit=roll.rank, secret=secret)
        merit = (roll.target or 0) - roll.total if roll.under else roll.total
        return cls(who=who, total=roll.total, success=roll.success, merit=merit, secret=secret)


class PooledRoll(BaseModel):
    take: Literal["best", "median"]
    size: int


class Call(Request):
    kind: ClassVar[str] = "call"
    awaits_qm: ClassVar[bool] = False

    asked: dict[str, Ask]
    """The roll that is asked of each character, by the character's key."""
    answers: dict[str, Answer] = {}
    """The answers so far, keyed by character or, in a pool, by the member who rolled."""
    target: int | None = None
    hidden: bool = False
    rivals: list[str] = []
    """In an opposed roll, the characters on the other side."""
    pool: PooledRoll | None = None

    def open_to(self, character: str, member: str) -> list[Ask]:
        """The rolls with which this character, played by this member, may still answer."""
        answered = (member if self.pool else character) in self.answers
        return [] if answered or character not in self.asked else self.asked[character].choices()

    def grant(self, table: Table) -> None:
        """Wait no longer: take the pool as it stands, or roll for whoever has not answered."""
        if self.pool:
            if not self.answers:
                raise Refusal(f"No one has rolled yet. [[deny {self.key}]] withdraws the call.")
            _conclude(table, self)
            return
        table.state.put(self)
        missing = [table.sheet(key) for key in self.asked if key not in self.answers]
        table.tell(self.audience, "calls.rolling_for", number=self.key)
        roll_for(table, self, missing)


def roll_for(table: Table, call: Call, sheets: list[Sheet]) -> None:
    for sheet in sheets:
        table.follow_up(call.asked[sheet.key].command.for_actor(sheet.key))


def call_for(table: Table, topic: str, character: str) -> Call | None:
    """The oldest open call on this character that the running verb would answer."""
    for call, key, _ in _asking(table, topic):
        if key == character and not call.pool and key not in call.answers:
            return table.state.get(Call, call.key)
    return None


def pool_for(table: Table, topic: str) -> Call | None:
    """Return the oldest pooled roll that the running verb would join. A second try is refused."""
    pools = [(call, key, ask) for call, key, ask in _asking(table, topic) if call.pool]
    if not pools or (table.by_qm and not table.acting_as):  # a QM's own dice do not join a pool
        return None
    if table.thread.is_private and not (pools := [p for p in pools if p[0].thread == table.thread]):
        return None
    named = table.character(table.acting_as) if table.acting_as else None
    rollers = [named] if named and table.by_qm else table.characters_of(table.author.key)
    own_call = next(filter(None, (call_for(table, topic, sheet.key) for sheet in rollers)), None)
    if own_call and (table.by_qm or narrowed(own_call.audience, table.max_audience) != EVERYONE):
        return None
    bar = None
    for call, key, ask in pools:
        if named and named.key != key:
            continue
        exact, joined = topic == spelt_out(ask.topic), table.author.key in call.answers
        if exact and not joined:
            if table.hidden_to != EVERYONE:
                raise Refusal(f"#{call.key} is a pooled roll, so it is rolled in the open.")
            return table.state.get(Call, call.key)
        if exact:
            bar = f"You have already rolled for #{call.key}. It is one roll each."
        elif not joined:
            bar = f"#{call.key} is a pooled roll. Roll just [[{ask.topic}]] for it first."
    if bar and not own_call:
        raise Refusal(bar)
    return None


def _asking(table: Table, topic: str) -> Iterator[tuple[Call, str, Ask]]:
    """Yield each (call, character, ask) that the running roll fits and its author may see."""
    for call in table.state.read_all(Call).values():
        for key, ask in call.asked.items() if may_see(table.author, call.audience) else ():
            if chosen := ask.choice(table.entry.verb, topic):
                yield call, key, chosen


def answer(table: Table, call: Call, by: str, given: Answer) -> None:
    call.answers[by] = given
    audience = QM_ONLY if _npc(table, by) else call.audience
    table.tell(audience, "calls.answered", call=call, category="answer")
    if len(call.answers) >= (call.pool.size if call.pool else len(call.asked)):
        _conclude(table, call)


def _npc(table: Table, key: str) -> bool:
    sheet = table.state.read_all(Sheet).get(key)
    return bool(sheet and sheet.npc)


def _conclude(table: Table, call: Call) -> None:
    table.state.remove(call)
    if call.pool:
        ranked = sorted(call.answers.values(), key=lambda given: given.merit)
        taken = ranked[-1] if call.pool.take == "best" else ranked[(len(ranked) - 1) // 2]
        table.tell(call.audience, "calls.pooled", call=call, taken=taken, verdict=not call.hidden)
        if call.hidden:
            table.tell(QM_ONLY, "calls.pooled", call=call, taken=taken, verdict=True)
    elif call.rivals:
        best = {
            rival: max(a.merit for key, a in call.answers.items() if (key in call.rivals) == rival)
            for rival in (False, True)
        }
        winners = [
            table.sheet(key)
            for key in call.asked
            if best[key in call.rivals] > best[key not in call.rivals]
        ]
        # The outcome would give away a secret roll.
        audience = QM_ONLY if any(a.secret for a in call.answers.values()) else call.audience
        names = [s.name if s.is_known else None for s in winners]
        table.tell(audience, "calls.opposed", number=call.key, winners=names)
