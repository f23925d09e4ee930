"""Initiative: 1d8 + the DEX modifier, highest first, rolled once for the whole fight."""

from itertools import groupby
from typing import ClassVar

from pbp.dice.roll import Modifier, Roll
from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.members import Role
from pbp.game.requests import Request
from pbp.game.table import Table
from pbp.game.values import Characters
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.battle.fight import (
    SIDES,
    Fight,
    InitiativePlace,
    current_fight,
    enlist,
    show_to_players,
)
from pbp.rulesets.bretwalda.hero import Hero, hero
from pbp.rulesets.bretwalda.house import HouseRules


class InitiativeTie(Request):
    """The QM breaks a tie. The fight does not wait: until then, heroes go before foes."""

    kind: ClassVar[str] = "initiative_tie"

    tied: list[list[str]]

    def grant(self, table: Table) -> None:
        table.tell(QM_ONLY, "bretwalda_battle.tie_stands")

    def refuse(self, table: Table, reason: str) -> None:
        raise Refusal(f"Say who goes first instead, as in [[{self.settled_by[-1]}]].")


def roll_initiative(table: Table, fight: Fight) -> None:
    """Roll initiative for each fighter, or for each side. The Swift of Hand always roll alone."""
    bands: dict[str, list[Hero]] = {}
    for side in SIDES:
        for key, fighter in fight.fighters.items():
            if fighter.side == side and not fighter.fled:
                sheet = hero(table, key)
                bands.setdefault(
                    side if fight.by_side and not sheet.swift else f"@{key}", []
                ).append(sheet)
    _roll_places(table, fight, bands)


def slot_in(table: Table, fight: Fight, latecomers: list[Hero]) -> None:
    """A latecomer rolls once, and acts in this round if their place is still to come."""
    for sheet in latecomers:
        show_to_players(table, sheet)
    table.tell(EVERYONE, "bretwalda_battle.joined", sheets=latecomers)
    if not fight.order:  # everyone rolls when the surprise is over
        return
    _roll_places(table, fight, {f"@{sheet.key}": [sheet] for sheet in latecomers})
    keys = [key for place in fight.order for key in place.who]
    reached = max((keys.index(key) for key in fight.up), default=-1)
    fight.waiting += [sheet.key for sheet in latecomers if keys.index(sheet.key) > reached]


def insert(order: list[InitiativePlace], place: InitiativePlace) -> None:
    """Insert a place after all that rank as high, so that earlier rulings on ties stand."""
    higher = [at for at, other in enumerate(order, start=1) if other.rank >= place.rank]
    order.insert(max(higher, default=0), place)


def _roll_places(table: Table, fight: Fight, bands: dict[str, list[Hero]]) -> None:
    house = table.rules(HouseRules)
    shown: dict[Audience, list[Roll]] = {EVERYONE: [], QM_ONLY: []}
    new = []
    for name, band in bands.items():
        whole_side = [sheet for side in SIDES if side == name for sheet in fight.able(table, side)]
        best = max(whole_side or band, key=lambda sheet: sheet.attributes["dex"])
        roll = table.roll(
            "1d8",
            best.audience,
            keep=f"initiative:{name}",
            label=f"The {name}" if name in SIDES else best.name,
            modifiers=[Modifier(value=best.modifier("dex", house), source="DEX")],
        )
        shown[best.audience].append(roll)
        who = [sheet.key for sheet in band]
        new.append(
            InitiativePlace(
                who=who, swift=band[0].swift, total=roll.total, dex=best.attributes["dex"]
            )
        )
        insert(fight.order, new[-1])
    for audience, rolls in shown.items():
        if rolls:
            table.tell(audience, "bretwalda_battle.initiative", rolls=rolls, category="caption")
    _ask_about_ties(table, fight, new)


def _ask_about_ties(table: Table, fight: Fight, new: list[InitiativePlace]) -> None:
    """Ask the QM to break any new ties. Foes who tie only with each other go as listed."""
    ties = []
    for _, group in groupby(fight.order, key=lambda place: place.rank):
        places = list(group)
        sheets = [hero(table, place.who[0]) for place in places]
        all_foes = all(sheet.npc and fight.fighters[sheet.key].side == "foes" for sheet in sheets)
        if len(places) > 1 and not all_foes and any(place in new for place in places):
            ties.append(sheets)
    if ties:
        table.tell(QM_ONLY, "bretwalda_battle.tied", ties=ties)
        InitiativeTie.open(
            table,
            settled_by=[f"approve {table.entry.id}", f"first {ties[0][-1].name}"],
            tied=[[sheet.key for sheet in sheets] for sheets in ties],
        )


@verb(by=Role.QM, public=True)
def first(table: Table, who: Characters) -> None:
    """Break a tie for initiative: those named go before whoever they tie with.

    [[first Aelfstan]]
    """
    fight = current_fight(table)
    for sheet in reversed(who):
        if not (place := next((p for p in fight.order if sheet.key in p.who), None)):
            raise Refusal(f"{sheet.name} has not rolled initiative.")
        level = [at for at, other in enumerate(fight.order) if other.rank == place.rank]
        table.limit(len(level) > 1, f"{sheet.name} ties with no one.")
        fight.order.remove(place)
        fight.order.insert(level[0] if table.overruling is None else 0, place)
        for tie in table.state.all(InitiativeTie):
            tie.tied = [keys for keys in tie.tied if place.who[0] not in keys]
            if not tie.tied:
                table.state.remove(tie)
    if not any(fight.spent(key) for key in fight.up):
        fight.waiting, fight.up = fight.up + fight.waiting, []
    table.tell(EVERYONE, "bretwalda_battle.put_first", sheets=who)


@verb(public=True)
def join(table: Table) -> None:
    """Enter the fight late, on the heroes' side. You roll initiative once, and are slotted in.

    [[join]]
    """
    fight, sheet = current_fight(table), table.actor(Hero)
    table.limit(sheet.hp > 0, f"{sheet.name} is down.")
    if (fighter := fight.fighters.get(sheet.key)) and fighter.fled:
        fighter.fled = False
        if any(sheet.key in place.who for place in fight.order):
            table.tell(EVERYONE, "bretwalda_battle.joined", sheets=[sheet])
            return
    else:
        enlist(table, fight, sheet, "heroes")
    slot_in(table, fight, [sheet])
