"""Foes, added in one command. Each is an NPC sheet that lasts as long as the fight."""

import re
from contextlib import suppress
from typing import Annotated, Any

from pbp.game.audience import QM_ONLY
from pbp.game.members import Role
from pbp.game.names import fold, without_title
from pbp.game.table import Table
from pbp.game.values import Reads, Verbatim, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.amounts import PlainDice
from pbp.rulesets.attributes import ATTRIBUTES
from pbp.rulesets.bands import checked_band, clauses, numbered
from pbp.rulesets.bretwalda.battle.fight import Fight, enlist
from pbp.rulesets.bretwalda.battle.initiative import slot_in
from pbp.rulesets.bretwalda.battle.weapons import ATTACK_SKILLS, weapon_called
from pbp.rulesets.bretwalda.hero import BASE_HIT_POINTS, Hero, hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.terms import Skill

MAX_FIGHTERS = 50
ORDINARY = 10
"""A foe's score in each attribute."""

Level = Annotated[int, between(0, 20)]


@verb("foes", synonyms={"defense": "defence", "ac": "defence", "dexterity": "dex"})
def _one_kind(
    table: Table,
    name: str,
    *,
    hp: Annotated[int, between(1, 9999)] | None = None,
    defence: int | None = None,
    attack: Level = 0,
    damage: PlainDice | None = None,
    weapon: Annotated[str, Reads(weapon_called)] | None = None,
    dex: Annotated[int, between(1, 30)] = ORDINARY,
    sneak: Level = 0,
    notice: Level = 0,
    swift: bool = False,
    wary: bool = False,
) -> None:
    """One of the clauses of `foes`, which has the same grammar as a command.

    [[foes 3 wolves hp 6 attack 1 damage 1d4]]
    """
    house, fight = table.rules(HouseRules), table.state.ensure(Fight, table.thread.key)
    hp = hp or house.foe_hit_points
    skills: dict[Skill, int] = dict.fromkeys(ATTACK_SKILLS, attack)
    talents = {"Swift of Hand": swift, "Wary: guards against surprise": wary}
    for each in _names(table, fight, name):
        sheet = Hero(
            key=f"{fold(each).replace(' ', '-')}-of-{table.entry.id}",
            name=each,
            npc=True,
            scene=table.thread.scene,
            attributes={**dict.fromkeys(ATTRIBUTES, ORDINARY), "dex": dex},
            hp=hp,
            extra_hp=hp - BASE_HIT_POINTS - ORDINARY,
            defence=defence,
            damage=damage or (None if weapon else house.foe_damage),
            skills=skills | {"sneak": sneak, "notice": notice},
            talents=[talent for talent, held in talents.items() if held],
            inventory={weapon: 1} if weapon else {},
        )
        enlist(table, fight, table.state.put(sheet), "foes", fleeting=True)


@verb(by=Role.QM, aliases=("foe",), public=True, clause=_one_kind)
def foes(table: Table, foes: Verbatim) -> None:
    """Add foes, ready for “fight” or to the fight in hand. Commas separate their kinds.

    After each kind, give any of: hp, defence, attack (its bonus to hit), damage (dice), weapon,
    dex (the score), sneak, notice, swift and wary. A character's name alone brings in their own
    sheet. Players never see these figures, and hear of no foe until the fight begins.

    [[foes 3 wolves]] [[foes boar hp 20 defence 9 attack 2 damage 1d8, 2 outlaws weapon bow]]
    """
    muster(table, foes)


def muster(table: Table, foes: str, *, at_once: bool = False) -> None:
    """Add foes and tell the QM their figures. `at_once` says that the fight is about to begin."""
    fight = table.state.ensure(Fight, table.thread.key)
    before = set(fight.fighters)
    for arguments in clauses(table, foes, _one_kind):
        if known := _with_own_sheet(table, fight, arguments):
            enlist(table, fight, known, "foes")
        else:
            _one_kind.run(table, **arguments)
    if not (added := [hero(table, key) for key in fight.fighters if key not in before]):
        raise Refusal("Name the foes, such as [[foes 3 wolves hp 6]].")
    if fight.round:
        slot_in(table, fight, added)
    table.tell(
        QM_ONLY,
        "bretwalda_battle.mustered",
        foes=[foe.shown(table.house) for foe in added],
        house=table.house,
        begun=at_once or fight.round > 0,
    )


def _with_own_sheet(table: Table, fight: Fight, arguments: dict[str, Any]) -> Hero | None:
    if arguments.keys() == {"name"}:
        with suppress(Refusal):
            sheet = hero(table, table.character(arguments["name"]).key)
            if without_title(arguments["name"], [(sheet.name, sheet)]) and not (
                sheet.npc and arguments["name"][0].isupper()
            ):
                return None  # “foes wolf” does not mean a hero named Grey Wolf
            fighter = fight.fighters.get(sheet.key)
            return None if sheet.status != "active" or (fighter and fighter.fleeting) else sheet
    return None


def _names(table: Table, fight: Fight, typed: str) -> list[str]:
    kind, count = checked_band(typed, _one_kind)
    if re.search(r"\d", kind):
        raise Refusal(f"Foes are numbered for you. Leave the number out of “{kind}”.")
    if len(fight.fighters) + count > MAX_FIGHTERS:
        raise Refusal(f"A fight can hold {MAX_FIGHTERS}. Let one foe stand for a band of them.")
    for sheet in table.nameable():
        fleeting = sheet.key in fight.fighters and fight.fighters[sheet.key].fleeting
        if sheet.status == "active" and not fleeting and fold(sheet.name) == fold(kind):
            raise Refusal(f"{sheet.name} has a sheet. Give the name alone, or use another name.")
    return numbered(kind, count, taken=[hero(table, key).name for key in fight.fighters])
