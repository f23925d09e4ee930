"""A simple turn order. It says who is up, and leaves what they do to the system's rolls."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel

from pbp.commands.homebrew.sheet_dice import NoDice, filled_from
from pbp.commands.pace.turns import sat_out
from pbp.dice.notation import parse
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.members import Role
from pbp.game.names import EVERYONE_WORDS, candidates, find, fold
from pbp.game.owed import Owed
from pbp.game.sheet import Name, Sheet
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.turn_order import TurnOrder
from pbp.game.values import Reads, Text, listed
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attendance import as_needed, is_being_undone, keep_moving, who_plays
from pbp.rulesets.systems.sheet import SystemSheet

MAX_PLACES = 50

Names = Annotated[str, Reads(lambda table, words: words, greedy=True)]


class PlaceInLine(BaseModel):
    name: Name
    character: str | None = None
    """A foe needs no sheet."""
    initiative: int = 0
    done: bool = False


class LineUp(Record):
    """The turn order of a fight, keyed by its thread."""

    kind: ClassVar[str] = "line_up"

    places: list[PlaceInLine] = []
    round: int = 1
    announced: tuple[int, str] | None = None
    """The round and the name that the table was last told of."""


@dataclass
class SimpleOrder(TurnOrder):
    table: Table
    line: LineUp

    @classmethod
    def of(cls, table: Table) -> Self | None:
        line = table.state.get(LineUp, table.thread.key)
        return cls(table, line) if line else None

    @classmethod
    def going_on(cls, table: Table) -> Self:
        if not (order := cls.of(table)):
            raise Refusal("There is no fight going on.")
        return order

    @property
    def round(self) -> int:
        return self.line.round

    def able(self) -> list[PlaceInLine]:
        places = self.line.places
        return [p for p in places if not p.character or self._sheets([p])]

    def summary(self) -> dict[str, Any]:
        up, names = self.first_in_line(), [place.name for place in self.able()]
        return {"round": self.round, "names": names, "up": up.name if up else None}

    def first_in_line(self) -> PlaceInLine | None:
        return next((place for place in self.able() if not place.done), None)

    def fighting(self) -> list[Sheet]:
        return self._sheets(self.line.places)

    def up(self) -> list[Sheet]:
        return self._sheets([place] if (place := self.first_in_line()) else [])

    def pass_turn(self, sheets: Sequence[Sheet]) -> None:
        for place in self.line.places:
            place.done |= any(sheet.key == place.character for sheet in sheets)

    def say_away(self, sheets: Sequence[Sheet]) -> None:
        self.table.tell(EVERYONE, "system.turn_away", name=sheets[0].name, category="turn")

    def advance(self) -> bool:
        line = self.line
        if not (place := self.first_in_line()):
            if not self.able():
                return False
            line.round += 1
            for each in line.places:
                each.done = False
            return True
        if line.announced != (line.round, place.name):
            if line.announced and line.announced[0] == line.round:
                self.table.tell(EVERYONE, "system.turn_up", name=place.name, category="turn")
            else:
                self.table.tell(EVERYONE, "system.turn_order", category="turn", **self.summary())
            line.announced = (line.round, place.name)
        return False

    def named(self, names: str) -> list[PlaceInLine]:
        places = [(place.name, place) for place in self.line.places]
        return [find("fighter", name, places) for name in listed(names)]

    def _sheets(self, places: Sequence[PlaceInLine]) -> list[Sheet]:
        sheets = (self.table.state.get(Sheet, p.character) for p in places if p.character)
        return [sheet for sheet in sheets if sheet and sheet.status == "active"]


def move_the_fight_on(table: Table) -> None:
    order = SimpleOrder.of(table) if table.author.role is not Role.READER else None
    if order and not is_being_undone(table, LineUp.kind):
        keep_moving(table, order)


def require_a_sheet(table: Table) -> None:
    """Explain why the QM cannot act as a foe who is only a name in the turn order."""
    if not (table.by_qm and (name := table.acting_as) and (order := SimpleOrder.of(table))):
        return
    try:
        table.character(name)
    except Refusal:
        foes = [(place.name, place) for place in order.line.places if not place.character]
        for foe, _ in candidates(name, foes):
            raise Refusal(
                f"“{foe}” is in the fight, but has no sheet. Give them one with "
                f"[[sheet import npc: {foe}]], and send this again."
            ) from None
        raise


def owed_by(table: Table, member: str) -> list[Owed]:
    order = SimpleOrder.of(table)
    if not order or not (place := order.first_in_line()):
        return []
    sheet = next((sheet for sheet in order.up() if not sheet.npc), None)
    if member not in (who_plays(table, sheet) if sheet else table.qms()):
        return []
    command = done.invoke(as_needed(table, sheet, member)) if sheet else next_.invoke()
    words = table.phrase("system.turn_owed", {"name": place.name})
    rolls = [each.name for each in table.ruleset.verbs if each.roll and each.name != "roll"]
    facts = {"name": place.name, "rolls": ["attack"] if "attack" in rolls else rolls[:4]}
    how = table.phrase("system.turn_owed_how", facts) if sheet else ""
    return [Owed(words, [command.typed], beside_commands=how)]


@verb(by=Role.QM, public=True, aliases=("initiative",))
def fight(table: Table, who: Names = "all") -> None:
    """Start a turn order, or add to it. A name that is no character's is a foe with no sheet.

    The whole party is in it unless you name some of them. The order is by the system's initiative
    roll or, if it has none, as you list them.

    [[fight 3 wolves, the reeve]]
    """
    line = table.state.ensure(LineUp, table.thread.key)
    joining = [each for name in listed(who) for each in _fighters(table, name)]
    if not line.places and not any(sheet and not sheet.npc for _, sheet in joining):
        joining = [*((hero.name, hero) for hero in table.party()), *joining]
    there = {fold(place.name) for place in line.places}
    new = {fold(name): (name, sheet) for name, sheet in joining if fold(name) not in there}
    if not 0 < len(new) <= MAX_PLACES - len(there):
        raise Refusal(f"Name someone who is not yet in the fight. It holds {MAX_PLACES} at most.")
    dice = {key: _initiative(table, sheet) for key, (_, sheet) in new.items()}
    rolls = defaultdict(list)
    for key, (name, sheet) in new.items():
        place = PlaceInLine(name=name[:80], character=sheet and sheet.key)
        if notation := dice[key]:
            audience = sheet.audience if sheet else EVERYONE
            rolls[audience].append(table.roll(notation, audience, label=name))
            place.initiative = rolls[audience][-1].total
        line.places.append(place)
    line.places.sort(key=lambda place: -place.initiative)
    line.announced = None
    names = [name for name, _ in new.values()]
    table.tell(
        EVERYONE, "system.fight_joined", rolls=rolls[EVERYONE], names=names, late=bool(there)
    )
    if rolls[QM_ONLY]:
        table.tell(QM_ONLY, "rolls.rolled", rolls=rolls[QM_ONLY])


def _fighters(table: Table, name: str) -> list[tuple[str, Sheet | None]]:
    if fold(name) in EVERYONE_WORDS:
        return [(hero.name, hero) for hero in table.party()]
    with suppress(Refusal):
        sheet = table.character(name)
        return [(sheet.name if sheet.is_known else name, sheet)]
    return [(name, None)] if fold(name) else []


def _initiative(table: Table, sheet: Sheet | None) -> str | None:
    """Return the dice for a fighter's initiative. A foe with no sheet uses a new one's values."""
    model = table.ruleset.sheet
    assert issubclass(model, SystemSheet)
    numbers = (sheet or model(name="Foe")).numbers(table.house)
    with suppress(NoDice):
        if model.system.initiative:
            return parse(filled_from(model.system.initiative, numbers))[0].notation
    return None


@verb(ends_turn=True)
def done(table: Table, *, how: Text = "") -> None:
    """End your turn in a fight. If it has not come yet, it is passed when it does.

    [[done]]
    """
    if not how and sat_out(table):
        return
    order, sheet = SimpleOrder.going_on(table), table.actor(Sheet)
    if not any(place.character == sheet.key and not place.done for place in order.line.places):
        raise Refusal(f"{sheet.name} has no turn to come in this round.")
    order.pass_turn([sheet])
    table.tell(EVERYONE, "system.turn_done", names=[sheet.name], how=how, category="turn")


@verb(by=Role.QM, public=True, aliases=("skip",))
def next_(table: Table, who: Names = "") -> None:
    """End the turn of whoever is up, such as a foe, or this round's turn of those named.

    [[next]]
    """
    order = SimpleOrder.going_on(table)
    places = order.named(who) or [place for place in [order.first_in_line()] if place]
    for place in places:
        place.done = True
    table.tell(
        EVERYONE, "system.turn_done", names=[p.name for p in places], how="", category="turn"
    )


@verb(aside=True)
def round_(table: Table) -> None:
    """See the turn order, and who is up.

    [[round]]
    """
    table.reply("system.turn_order", category="turn", **SimpleOrder.going_on(table).summary())


@verb(by=Role.QM, public=True)
def fight_out(table: Table, who: Names, *, reason: Text = "") -> None:
    """Take someone who has fallen or fled out of the turn order.

    [[fight out the reeve: he runs]]
    """
    order = SimpleOrder.going_on(table)
    leaving = order.named(who)
    order.line.places = [place for place in order.line.places if place not in leaving]
    table.tell(EVERYONE, "system.fight_left", names=[p.name for p in leaving], reason=reason)


@verb(by=Role.QM, public=True, aliases=("fight end", "end fight"))
def peace(table: Table, *, reason: Text = "") -> None:
    """End the fight.

    [[peace: the wolves slink off]]
    """
    table.state.remove(SimpleOrder.going_on(table).line)
    table.tell(EVERYONE, "system.fight_ended", reason=reason)
