"""Surprise: Sneak against Notice, or the QM's decree. The surprised lose the first round."""

from pbp.dice.roll import Modifier, Roll
from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.table import Table
from pbp.rulesets.bretwalda.battle.fight import Fight, Side, other
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.skills import CHECK_DICE, Check
from pbp.rulesets.bretwalda.terms import Skill

_COUNTS = {"worst": min, "best": max}


def is_sprung(sneaks: list[int], notices: list[int], by: Side, house: HouseRules) -> bool:
    sneak = _COUNTS[house.ambush_sneak](sneaks)
    notice = _COUNTS[house.ambush_notice](notices)
    return by == house.ambush_tie if sneak == notice else sneak > notice


def roll_ambush(table: Table, fight: Fight, by: Side, alert: int) -> Side | None:
    """The side that is surprised, if one is. Everyone rolls at once, so that no one is awaited."""
    wariness = [Modifier(value=alert, source="alert")] if alert else []
    sneaks = _roll_for_all(table, fight.able(table, by), "sneak", [])
    notices = _roll_for_all(table, fight.able(table, other(by)), "notice", wariness)
    if is_sprung(sneaks, notices, by, table.rules(HouseRules)):
        return other(by)
    table.tell(EVERYONE, "bretwalda_battle.ambush_seen", by=by)
    return None


def caught_unawares(table: Table, fight: Fight, side: Side) -> list[str]:
    """Those who lose the first round. Only a Talent against surprise helps: swiftness does not."""
    sheets = fight.able(table, side)
    caught = [sheet for sheet in sheets if not sheet.wary]
    ready = [sheet for sheet in sheets if sheet.wary]
    table.tell(EVERYONE, "bretwalda_battle.surprised", side=side, caught=caught, ready=ready)
    return [sheet.key for sheet in caught]


def _roll_for_all(
    table: Table, sheets: list[Hero], skill: Skill, extra: list[Modifier]
) -> list[int]:
    shown: dict[Audience, list[Roll]] = {EVERYONE: [], QM_ONLY: []}
    for sheet in sheets:
        modifiers = Check.by(sheet, skill).modifiers(table.rules(HouseRules)) + extra
        shown[sheet.audience].append(
            table.roll(CHECK_DICE, sheet.audience, label=sheet.name, modifiers=modifiers)
        )
    for audience, rolls in shown.items():
        if rolls:
            table.tell(
                audience,
                "bretwalda_battle.ambush_rolls",
                rolls=rolls,
                skill=skill,
                category="caption",
            )
    return [roll.total for rolls in shown.values() for roll in rolls]
