"""The four kinds of action: Main, Move, On-Turn and Instant. Attacks have a file of their own."""

import re
from typing import Annotated, Literal

from pbp.commands.early import EarlyTurn
from pbp.commands.pace.turns import sat_out
from pbp.game.audience import EVERYONE
from pbp.game.table import Table
from pbp.game.values import Reads, Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.battle.attacks import attack
from pbp.rulesets.bretwalda.battle.fight import Fight, Target, pick
from pbp.rulesets.bretwalda.battle.turns import acts_now, fighting, has_acted
from pbp.rulesets.bretwalda.hero import Hero

MOVE_FEET = 30

Going = Literal["climbing", "swimming", "dangerous"]
Feet = Annotated[
    int,
    Reads(
        lambda table, words: between(1, 9999).read(table, re.sub(r"(?i) ?(ft|feet|')$", "", words))
    ),
]


def reach(going: Going | None) -> int:
    """Return how many feet a Move covers: 30, or half that if the going is hard."""
    return MOVE_FEET // 2 if going else MOVE_FEET


@verb(aliases=("main",), public=True)
def act(table: Table, *, deed: Text) -> None:
    """Spend your Main action on anything but an attack that takes about six seconds.

    If it needs a roll, the QM will call for one.

    [[act: I brace the door]]
    """
    fight, sheet = fighting(table)
    if acts_now(table, fight, sheet):
        table.tell(EVERYONE, "bretwalda_battle.acted", sheet=sheet, kind="Main", deed=deed)


@verb(public=True)
def move(
    table: Table,
    feet: Feet | None = None,
    going: Going | None = None,
    *,
    engage: Target | None = None,
    where: Text = "",
) -> None:
    """Move up to 30 feet at one go, or 15 if climbing, swimming or on dangerous ground.

    A second move spends your Main action. If you leave a melee without “disengage”, each enemy in
    it has a free attack. “engage” ends the move in melee with someone.

    [[move 20: behind the oak]] [[move 15 climbing]] [[move engage wolf]]
    """
    fight, sheet = fighting(table)
    table.limit(
        (feet or 0) <= reach(going),
        f"A Move is {reach(going)} feet at most. To go further, move a second time, which spends "
        "the Main action.",
    )
    enemy = pick(table, fight, sheet.key, engage) if engage else None
    if enemy and enemy not in fight.enemies(table, sheet.key):
        raise Refusal(f"{enemy.name} is not an enemy who is still fighting.")
    if not acts_now(table, fight, sheet):
        return
    table.tell(
        EVERYONE,
        "bretwalda_battle.moved",
        sheet=sheet,
        feet=feet,
        going=going,
        enemy=enemy,
        second=fight.spent(sheet.key).count("move") > 1,
        where=where,
    )
    _leave_melee(table, fight, sheet, staying_with=enemy)
    if enemy:
        fight.engage(sheet.key, enemy.key)


@verb(public=True)
def flee(table: Table, *, where: Text = "") -> None:
    """Spend a Move to leave the fight. As with any Move, “disengage” first or risk free attacks.

    [[flee: into the reeds]]
    """
    fight, sheet = fighting(table)
    if acts_now(table, fight, sheet):
        table.tell(EVERYONE, "bretwalda_battle.fled", sheet=sheet, where=where)
        _leave_melee(table, fight, sheet)
        fight.fighters[sheet.key].fled = True
        fight.fighters[sheet.key].out_in = table.post


def _leave_melee(table: Table, fight: Fight, sheet: Hero, staying_with: Hero | None = None) -> None:
    """Take a fighter out of melee. Each enemy that they leave gets a free attack at once."""
    enemies = [enemy for enemy in fight.engaged_with(table, sheet.key) if enemy != staying_with]
    fight.part(sheet.key)
    if enemies:
        table.tell(EVERYONE, "bretwalda_battle.free_attacks", enemies=enemies)
    for enemy in enemies:
        table.follow_up(attack.invoke(enemy, target=sheet, instant=True))


@verb(public=True)
def disengage(table: Table, *, how: Text = "") -> None:
    """Spend your Main action to break from melee, so that a move after it draws no free attack.

    [[disengage]]
    """
    fight, sheet = fighting(table)
    enemies = fight.engaged_with(table, sheet.key)
    # A command posted early is not refused, since a foe may close in before the turn comes.
    if not enemies and sheet.key in fight.up:
        raise Refusal(f"{sheet.name} is not in melee, and can move freely.")
    if acts_now(table, fight, sheet):
        fight.part(sheet.key)
        table.tell(EVERYONE, "bretwalda_battle.disengaged", sheet=sheet, enemies=enemies, how=how)


@verb(aliases=("on turn",), public=True)
def quick(table: Table, *, deed: Text) -> None:
    """Take an On-Turn action, such as a shout or dropping prone. It is free, on your own turn.

    [[quick: I draw my seax]]
    """
    fight, sheet = fighting(table)
    if acts_now(table, fight, sheet):
        table.tell(EVERYONE, "bretwalda_battle.acted", sheet=sheet, kind="On-Turn", deed=deed)


@verb(public=True)
def instant(table: Table, *, deed: Text) -> None:
    """Take an Instant action, such as a Talent allows, whoever's turn it is.

    For a blow, add “instant” to an attack. The Instants of one post happen together.

    [[instant: I throw my shield over the boy]]
    """
    fight, sheet = fighting(table)
    table.limit(sheet.hp > 0 or fight.just_out(sheet.key, table.post), f"{sheet.name} is down.")
    table.tell(EVERYONE, "bretwalda_battle.acted", sheet=sheet, kind="Instant", deed=deed)


@verb(aliases=("pass",), public=True, ends_turn=True)
def done(table: Table) -> None:
    """End your turn in a fight. It ends by itself with the post that spends your Main action.

    [[done]]
    """
    if sat_out(table):
        return
    fight, sheet = fighting(table)
    acted = has_acted(fight.spent(sheet.key))
    if sheet.key not in fight.up and acted and not table.state.get(EarlyTurn, sheet.key):
        raise Refusal(f"{sheet.name}’s turn in this round has already ended.")
    if acts_now(table, fight, sheet):
        table.tell(EVERYONE, "bretwalda_battle.turn_done", category="turn", sheets=[sheet])
