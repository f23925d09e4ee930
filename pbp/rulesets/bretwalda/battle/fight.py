"""The state of the fight in hand. Everyone in it, foes too, has a sheet."""

from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel

from pbp.game.names import matching, no_one_called
from pbp.game.sheet import Sheet, handle
from pbp.game.table import Table
from pbp.game.things import words_of
from pbp.game.turn_order import FightRecord
from pbp.game.values import Reads
from pbp.refusal import Refusal
from pbp.rulesets.bands import endings, for_advice, kind_of, names_of_foe, readings
from pbp.rulesets.bretwalda.battle.weapons import armoury
from pbp.rulesets.bretwalda.hero import Hero, hero
from pbp.rulesets.bretwalda.house import HouseRules

Side = Literal["heroes", "foes"]
SIDES: tuple[Side, Side] = ("heroes", "foes")
Action = Literal["main", "move", "done"]


class Fighter(BaseModel):
    side: Side
    fleeting: bool = False
    """Whether this is a foe made for this fight, whose sheet is removed after it."""
    fled: bool = False
    out_in: int | None = None
    """The post in which they fled, or fell to an Instant. Its other Instants still involve them."""
    allowed_in: int | None = None
    """The post in which the QM last approved an Instant attack of theirs."""
    melee: list[str] = []
    """Those whom they have closed with."""
    spent: dict[str, list[Action]] = {}
    """The actions used, kept by round so that undoing one does not conflict with later rounds."""
    reminded_in: int | None = None
    """The last round in which they were told that a turn was left half taken."""
    in_hand: str | None = None
    """The weapon that they last attacked with."""
    will_attack: bool = False
    """The QM has told this foe to attack when its turn comes."""


class InitiativePlace(BaseModel):
    """A place in the order of initiative: one fighter's, or a whole side's."""

    who: list[str]
    swift: bool = False
    total: int
    dex: int

    @property
    def rank(self) -> tuple[bool, int, int]:
        """Swift of Hand goes first, then the higher roll, then the higher Dexterity score."""
        return self.swift, self.total, self.dex


class Fight(FightRecord):
    kind: ClassVar[str] = "fight"

    fighters: dict[str, Fighter] = {}
    round: int = 0
    """The round's number. It is 0 while the QM gathers the foes, unknown to the players."""
    by_side: bool = False
    order: list[InitiativePlace] = []
    """The order of initiative, which is empty in a round of surprise."""
    up: list[str] = []
    waiting: list[str] = []
    """Those whose turn in this round is still to come."""
    foes_press: bool = False
    """The foes attack every round without being told."""
    quarry: str | None = None
    """The character whom the foes were told to attack."""

    def spent(self, key: str) -> list[Action]:
        return self.fighters[key].spent.get(str(self.round), [])

    def spend(self, key: str, action: Action) -> None:
        self.fighters[key].spent[str(self.round)] = [*self.spent(key), action]

    def is_able(self, sheet: Hero) -> bool:
        return sheet.standing and not self.fighters[sheet.key].fled

    def just_out(self, key: str, post: int) -> bool:
        return self.fighters[key].out_in == post

    def able(self, table: Table, side: Side | None = None) -> list[Hero]:
        """Those still fighting, heroes first."""
        keys = [key for s in SIDES for key, f in self.fighters.items() if f.side == s]
        sheets = (hero(table, key) for key in keys if side in (None, self.fighters[key].side))
        return [sheet for sheet in sheets if self.is_able(sheet)]

    def enemies(self, table: Table, key: str) -> list[Hero]:
        return self.able(table, other(self.fighters[key].side))

    def in_melee(self, one: str, another: str) -> bool:
        return another in self.fighters[one].melee or one in self.fighters[another].melee

    def engaged_with(self, table: Table, key: str) -> list[Hero]:
        return [enemy for enemy in self.enemies(table, key) if self.in_melee(key, enemy.key)]

    def engage(self, key: str, enemy: str) -> None:
        if not self.in_melee(key, enemy):
            self.fighters[key].melee.append(enemy)

    def set_foes_on(self, table: Table, to_attack: bool = True) -> None:
        for sheet in self.able(table, "foes"):
            self.fighters[sheet.key].will_attack = to_attack and sheet.npc

    def part(self, key: str) -> None:
        """Take one fighter out of every melee."""
        self.fighters[key].melee = []
        for fighter in self.fighters.values():
            fighter.melee = [enemy for enemy in fighter.melee if enemy != key]


def other(side: Side) -> Side:
    return "foes" if side == "heroes" else "heroes"


def current_fight(table: Table) -> Fight:
    fight = table.state.get(Fight, table.thread.key)
    if fight and fight.round:
        return fight
    if not table.by_qm and table.entry.verb in ("done", "move", "flee", "act", "quick"):
        raise Refusal("No fight is on, so there are no turns. Just write what you do.")
    if not table.by_qm:
        missiles = {*armoury(table.rules(HouseRules)).missiles, "arrow"}
        is_shot = not missiles.isdisjoint(words_of(table.entry.command or ""))
        raise Refusal(
            "No fight is on; the QM starts one. For a blow outside a fight, roll the skill: "
            f"[[check {'shoot' if is_shot else 'battle-craft'}]]."
        )
    start = "Begin it" if fight else "Name the foes, as in [[foes 3 wolves]], and begin it"
    raise Refusal(f"No fight is on. {start} with [[fight]].")


def is_fighting(table: Table, sheet: Sheet) -> bool:
    fight = table.state.get(Fight, table.thread.key)
    return bool(fight and fight.round and sheet.key in fight.fighters)


def enlist(table: Table, fight: Fight, sheet: Hero, side: Side, *, fleeting: bool = False) -> None:
    if sheet.key in fight.fighters:
        raise Refusal(f"{sheet.name} is already in the fight.")
    if sheet.status != "active":
        raise Refusal(f"{sheet.name} is {sheet.status}.")
    table.require_here(*sheet.players)
    pressing = fight.foes_press and side == "foes" and sheet.npc
    fight.fighters[sheet.key] = Fighter(side=side, fleeting=fleeting, will_attack=pressing)
    table.rely_on(sheet, "key")


def show_to_players(table: Table, sheet: Hero) -> None:
    """Make an NPC known to the players, unless a lasting NPC is met only in a private thread."""
    sheet.known |= sheet.npc and (sheet.scene is not None or not table.thread.is_private)


def _named(table: Table, words: str) -> list[str]:
    """The fighters whom these words may mean: `wolf` is any grey wolf, and `wolf 2` just one."""
    fight = current_fight(table)
    sheets = [hero(table, key) for key in fight.fighters]
    if handled := [sheet.key for sheet in sheets if words == handle(sheet.key)]:
        return handled
    names = [(name, sheet.key) for sheet in sheets for name in (sheet.name, *sheet.aliases)]
    names += [
        (name, sheet.key)
        for sheet in sheets
        if fight.fighters[sheet.key].fleeting
        for name in names_of_foe(sheet.name)[1:]
    ]
    for wanted in readings(words):
        if found := matching(wanted, names) or matching(wanted, endings(names)):
            meant = [hero(table, key) for _, key in found]
            kinds = {kind_of(sheet.name) for sheet in meant}
            if len(kinds) > 1:
                raise Refusal(f"“{words}” could be {' or '.join(sorted(kinds))}. Say which.")
            alike = [sheet for sheet in sheets if kind_of(sheet.name) in kinds]
            return [sheet.key for sheet in (meant if wanted[-1].isdigit() else alike)]
    foes = [pair for pair in names if fight.fighters[pair[1]].side == "foes"]
    raise no_one_called("fighter", words, for_advice(names if table.by_qm else foes))


Target = Annotated[list[str], Reads(_named)]


def pick(table: Table, fight: Fight, key: str, named: list[str] | None) -> Hero:
    """Choose a target among those named or all enemies: one in melee, else the least engaged."""
    enemies = fight.enemies(table, key)
    if named:
        enemies = [enemy for enemy in enemies if enemy.key in named] or [hero(table, named[0])]
    if not enemies:
        raise Refusal("No enemy is left standing.")

    def reluctance(enemy: Hero) -> tuple[bool, int]:
        beset = 0 if named else len(fight.engaged_with(table, enemy.key))
        return not fight.in_melee(key, enemy.key), beset

    return min(enemies, key=reluctance)
