"""An attack is a Battle-Craft, Shoot or Smite check against the target's defence."""

from typing import ClassVar

from pbp.commands.attempts import by_hand
from pbp.commands.undo import past_entry
from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.invocation import Invocation
from pbp.game.members import Role
from pbp.game.requests import Request
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attributes import AnyAttribute
from pbp.rulesets.bretwalda.battle.blows import Blow
from pbp.rulesets.bretwalda.battle.fight import Fight, Target, current_fight, pick
from pbp.rulesets.bretwalda.battle.turns import acts_now, fighting
from pbp.rulesets.bretwalda.battle.weapons import OwnWeapon, Weapon, armoury, wielded
from pbp.rulesets.bretwalda.hero import Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.skills import CHECK_DICE, Check
from pbp.rulesets.bretwalda.terms import Skill
from pbp.rulesets.weapons import UNARMED


class AskedInstant(Request):
    """A player's request to attack out of turn, which is free and so needs the QM's approval."""

    kind: ClassVar[str] = "asked_instant"

    character: str
    command: Invocation

    def grant(self, table: Table) -> None:
        table.tell(self.audience, "bretwalda_battle.instant_allowed", number=self.key)
        current_fight(table).fighters[self.character].allowed_in = table.post
        # It is played as whoever asked, so that a “mod” is shown as theirs.
        table.follow_up(self.command, by=past_entry(table, self.key).author)


@verb(aliases=("strike",), public=True)
def attack(
    table: Table,
    target: Target | None = None,
    weapon: OwnWeapon | None = None,
    attribute: AnyAttribute | None = None,
    *,
    thrown: bool = False,
    skill: Skill | None = None,
    near: bool = False,
    mod: int = 0,
    instant: bool = False,
    how: Text = "",
) -> None:
    """Spend your Main action on an attack. Post it early, and it is rolled when your turn comes.

    “wolf” means the wolf that you are fighting, or else the first still standing; “wolf 2” means
    that one alone. With no weapon named, you use the one in your hand, or else your best. A blow
    that is not shot or “thrown” locks you in melee. An “instant” attack comes out of turn, if the
    QM allows it.

    [[attack wolf seax]] [[attack wolf 2 spear thrown skill shoot]] [[attack]]
    """
    house = table.rules(HouseRules)
    fight, sheet = fighting(table)
    enemy = pick(table, fight, sheet.key, target)
    _check_target(table, fight, sheet, enemy, instant=instant)
    table.limit(
        not weapon or armoury(house).is_to_hand(weapon, sheet.inventory),
        f"{sheet.name} carries no {weapon}. To pick one up: [[take {weapon}]].",
    )
    fighter = fight.fighters[sheet.key]
    arm = wielded(sheet, house, weapon, in_hand=fighter.in_hand, free_blow=instant)
    thrown = thrown or (skill == "shoot" and not arm.missile)
    fitting = arm.skills(thrown)
    table.limit(skill in (None, *fitting), f"That attack uses {' or '.join(fitting).title()}.")
    skill = skill or max(fitting, key=lambda each: sheet.skills.get(each, -1))

    if not (_is_allowed_instant(table, fight, sheet) if instant else acts_now(table, fight, sheet)):
        return
    if not (instant or thrown or arm.name == UNARMED):
        fighter.in_hand = arm.name
    if not (instant or thrown or arm.missile):
        fight.engage(sheet.key, enemy.key)
    check = Check.by(sheet, skill, named_attribute=attribute, near=near)
    stood = enemy.standing
    _strike(table, sheet, enemy, arm, check, mod=mod, instant=instant, how=how)
    if instant and stood and not enemy.standing:
        fight.fighters[enemy.key].out_in = table.post


def _check_target(table: Table, fight: Fight, sheet: Hero, enemy: Hero, *, instant: bool) -> None:
    if enemy.key == sheet.key:
        raise Refusal(f"{sheet.name} is the attacker. Name an enemy.")
    table.limit(
        fight.fighters[enemy.key].side != fight.fighters[sheet.key].side,
        f"{enemy.name} is on the same side as {sheet.name}.",
    )
    # Instants that are declared together all meet the fight as it stood before the first.
    table.limit(
        fight.is_able(enemy) or (instant and fight.just_out(enemy.key, table.post)),
        f"{enemy.name} is out of the fight. Name another, or let [[attack]] choose.",
    )


def _is_allowed_instant(table: Table, fight: Fight, sheet: Hero) -> bool:
    table.limit(sheet.hp > 0 or fight.just_out(sheet.key, table.post), f"{sheet.name} is down.")
    if table.by_qm or fight.fighters[sheet.key].allowed_in == table.post:
        return True
    if any(asked.character == sheet.key for asked in table.state.read_all(AskedInstant).values()):
        raise Refusal(f"An Instant attack by {sheet.name} already awaits the QM.")
    audience = with_qm(*sheet.players)
    table.tell(audience, "bretwalda_battle.instant_asked", sheet=sheet, command=table.entry.command)
    AskedInstant.open(table, character=sheet.key, command=table.invocation.for_actor(sheet.key))
    return False


def _strike(
    table: Table,
    sheet: Hero,
    enemy: Hero,
    weapon: Weapon,
    check: Check,
    *,
    mod: int,
    instant: bool,
    how: str,
) -> None:
    """Roll an attack and its damage. Everyone hears of it, but only the QM sees an NPC's dice."""
    house = table.rules(HouseRules)
    roll = table.roll(
        CHECK_DICE,
        sheet.audience,
        target=enemy.defence_under(house),
        hidden_target=enemy.npc,
        **check.reading(house, by_hand(table, mod), "attack"),
    )
    blow = Blow(
        key=str(table.entry.id),
        target=enemy.key,
        target_name=enemy.name,
        by_npc=sheet.npc,
        dice=weapon.dice,
        hp_before=enemy.hp,
    )
    rolls = [roll, *table.state.put(blow).strike(table, roll)]
    table.rely_on(sheet, "skills", check.skill)
    enemy.hp = max(enemy.hp - blow.damage, 0)
    fell = bool(blow.hp_before and not enemy.hp)
    table.tell(
        EVERYONE,
        "bretwalda_battle.attacked",
        category="fall" if fell else "hit" if blow.damage else "miss",
        rolls=[] if sheet.npc else rolls,
        sheet=sheet,
        enemy=enemy,
        weapon=weapon.name,
        instead_of=weapon.instead_of,
        damage=blow.damage,
        fell=fell,
        instant=instant,
        how=how,
    )
    if sheet.npc:
        table.tell(QM_ONLY, "rolls.rolled", rolls=rolls)
    if blow.damage and enemy.npc and enemy.hp:
        table.tell(QM_ONLY, "bretwalda_heroes.hit_points", sheet=enemy)


@verb(by=Role.QM)
def foes_attack(table: Table, *, always: bool = False, target: Target | None = None) -> None:
    """Have every foe attack on its next turn or, with “always”, on every turn until “foes wait”.

    Each attacks the hero that it is fighting, or else the least beset, unless you name a “target”.
    Anything that you post for a foe, with “as”, is played in place of this.

    [[foes attack]] [[foes attack always]] [[foes attack target Aelfstan]]
    """
    fight = _order_foes(table, to_attack=True)
    fight.foes_press, fight.quarry = always, target[0] if target else None
    table.tell(QM_ONLY, "bretwalda_battle.foes_ordered", always=always)


@verb(by=Role.QM)
def foes_wait(table: Table) -> None:
    """Take back “foes attack”, so that the foes' turns wait for you again.

    [[foes wait]]
    """
    _order_foes(table, to_attack=False).foes_press = False
    table.tell(QM_ONLY, "bretwalda_battle.foes_waiting")


def _order_foes(table: Table, *, to_attack: bool) -> Fight:
    if not (fight := table.state.get(Fight, table.thread.key)):
        raise Refusal("There are no foes. Add some, as in [[foes 3 wolves]].")
    fight.set_foes_on(table, to_attack)
    return fight
