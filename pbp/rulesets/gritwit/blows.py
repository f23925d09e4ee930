"""Attacks and arguments. Each is a check, and the harm is rolled with it, hit or miss.

So a ruling that turns a miss into a hit needs no new dice.
"""

from typing import Annotated

from pbp.commands.attempts import by_hand, whose
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.ledger import Category
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Reads, Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.amounts import Amount, points
from pbp.rulesets.gritwit.checks import Bonus, Edge, Trial, helping
from pbp.rulesets.gritwit.conflict import Combatant, Fray, Someone
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import Adventurer
from pbp.rulesets.gritwit.turns import CombatTurn
from pbp.rulesets.weapons import UNARMED, Armoury


def armoury(house: GritWitHouse) -> Armoury:
    return Armoury({**house.weapons, UNARMED: house.unarmed_harm}, missiles=("bow",))


def _weapon(table: Table, words: str) -> str:
    turn = CombatTurn.of(table) if table.acting_as or not table.by_qm else None
    sheet = turn.fray.sheet(turn.one) if turn else None
    return armoury(table.rules(GritWitHouse)).called(words, sheet.inventory if sheet else ())


@verb()
def attack(
    table: Table,
    foe: Someone | None = None,
    weapon: Annotated[str, Reads(_weapon)] = "",
    *,
    adv: bool = False,
    dis: bool = False,
    mod: Bonus = 0,
    how: Text = "",
) -> None:
    """Attack in a Fight: a check on the better of STR and DEX, for your weapon's harm.

    Left out, the foe is the first still standing and the weapon is the one in your hand, or
    else your best. You need not wait for your turn: an early attack is kept until it comes.

    [[attack]] [[attack wolf 2 dagger adv: from behind]]
    """
    turn = CombatTurn.of(table)
    if not turn.fray.fight:
        raise Refusal("This is a Parley. Use “argue”, or ask the QM to make it a Fight.")
    _strike(turn, foe, weapon, how, adv=adv, dis=dis, mod=mod)


@verb()
def argue(
    table: Table,
    foe: Someone | None = None,
    *,
    adv: bool = False,
    dis: bool = False,
    mod: Bonus = 0,
    argument: Text = "",
) -> None:
    """Press your case in a Parley: a CHA check, for 1d6 harm to an opponent's Wit.

    [[argue: the bridge was ours before it was yours]] [[argue toll-keeper adv]]
    """
    turn = CombatTurn.of(table)
    if turn.fray.fight:
        raise Refusal("This is a Fight. Use “attack”, or ask the QM to make it a Parley.")
    _strike(turn, foe, "", argument, adv=adv, dis=dis, mod=mod)


def _strike(
    turn: CombatTurn,
    target: Combatant | None,
    weapon: str,
    words: str,
    *,
    adv: bool,
    dis: bool,
    mod: int,
) -> None:
    fray, one, table, house = turn.fray, turn.one, turn.fray.table, turn.fray.house
    target = _target(fray, one, target)
    edge = Edge().given(whose(table), adv=adv, dis=dis)
    if sheet := fray.sheet(one):
        on = sheet.best_of(house.attack_with if fray.fight else house.argue_with)
        harm = house.argument_harm
        if fray.fight:
            weapon, harm = _armed(table, sheet, weapon, one.in_hand)
        attribute, score, edge = str(on), sheet.attributes[on], edge.laden(sheet, house)
    else:
        assert one.figures
        attribute, score, harm = "", one.figures.score, one.figures.harm
    if turn.held():
        return
    turn.spend()
    if weapon not in ("", UNARMED):
        one.in_hand = weapon

    audience = one.audience
    trial = Trial("attack" if fray.fight else "argue", one.character, attribute)
    fields = trial.with_edge(table, edge).fields(table, score)
    modifiers = helping(by_hand(table, mod))
    check = table.roll(
        edge.notation(house.check_die, house), audience, modifiers=modifiers, **fields
    )
    dealt, rolls = points(table, harm, audience, "Harm")
    aim = {"target": target.name, "harm": dealt}
    rolls = [check.but(basis=check.basis | aim), *rolls]

    hurt = check.success and fray.harm(target, dealt, table.entry.id)
    facts = fray.facts(
        one=one, target=target, words=words, hit=check.success, harm=dealt, hurt=hurt
    )
    facts["category"] = _outcome(fray, target) if check.success else "miss"
    if one.foe:
        table.tell(EVERYONE, "gritwit_conflict.struck", weapon="", **facts)
        table.tell(QM_ONLY, "rolls.rolled", rolls=rolls)
    else:
        table.tell(EVERYONE, "gritwit_conflict.struck", rolls=rolls, weapon=weapon, **facts)


def _outcome(fray: Fray, harmed: Combatant) -> Category:
    return "hit" if fray.stands(harmed) else "fall"


def _target(fray: Fray, one: Combatant, named: Combatant | None) -> Combatant:
    """Check a named target, or choose one: heroes go for the first foe, and foes spread out."""
    if not named:
        others = fray.standing(foes=not one.foe)
        turn = fray.standing(foes=True).index(one) + fray.round - 1 if one.foe else 0
        return others[turn % len(others)]
    if not fray.stands(named):
        raise Refusal(f"{named.name} is out of the {fray.title}. Choose another.")
    fray.table.limit(named.foe != one.foe, f"{named.name} is on {one.name}’s own side.")
    return named


def _armed(table: Table, sheet: Adventurer, named: str, in_hand: str | None) -> tuple[str, str]:
    """The weapon that is named, or else the one last used, or else the best; and its harm."""
    arms = armoury(table.rules(GritWitHouse))
    kept = in_hand if in_hand and arms.is_to_hand(in_hand, sheet.inventory) else None
    weapon = named or kept or arms.best(sheet.inventory) or UNARMED
    table.limit(arms.is_to_hand(weapon, sheet.inventory), f"{sheet.name} carries no {weapon}.")
    return weapon, arms.dice(weapon)


def land(fray: Fray, target: Combatant, harm: int, entry: int) -> None:
    """Deal harm to a target and tell the table. `entry` is the number of the blow's entry."""
    hurt = fray.harm(target, harm, entry)
    facts = fray.facts(one=target, harm=harm, hurt=hurt)
    fray.table.tell(EVERYONE, "gritwit_conflict.harmed", category=_outcome(fray, target), **facts)


@verb(by=Role.QM)
def harm(
    table: Table,
    who: Someone,
    amount: Amount,
    *,
    reason: Text = "",
) -> None:
    """Harm anyone in a Fight or a Parley, with no check: for a spell, a trap or a telling fact.

    [[harm wolf 2 1d6: the burning oil]] [[harm Mirela 3]]
    """
    fray = Fray.going_on(table)
    if not fray.stands(who):
        raise Refusal(f"{who.name} is out of the {fray.title}.")
    dealt, rolls = points(table, amount, EVERYONE, "Harm")
    hurt = fray.harm(who, dealt, table.entry.id)
    facts = fray.facts(one=who, harm=dealt, hurt=hurt, category=_outcome(fray, who))
    table.tell(EVERYONE, "gritwit_conflict.befell", rolls=rolls, reason=reason, **facts)


Points = Annotated[int, between(0, 999)]


@verb(by=Role.QM)
def adjust(
    table: Table,
    who: Someone,
    *,
    grit: Points | None = None,
    wit: Points | None = None,
    wounds: Points | None = None,
    concessions: Points | None = None,
    reason: Text = "",
) -> None:
    """Set how someone stands in a Fight (grit, wounds) or a Parley (wit, concessions).

    [[adjust Mirela grit 6: a second wind]] [[adjust wolf 2 wounds 0]]
    """
    fray = Fray.going_on(table)
    in_fight, in_parley = (grit, wounds), (wit, concessions)
    (pool, hurts), others = (in_fight, in_parley) if fray.fight else (in_parley, in_fight)
    if (pool, hurts) == (None, None) or others != (None, None):
        figures = "“grit” or “wounds”" if fray.fight else "“wit” or “concessions”"
        raise Refusal(f"In a {fray.title}, give {figures} and a number.")
    who.pool, who.last_blow = who.pool if pool is None else pool, None
    if hurts is not None:
        fray.set_hurts(who, hurts)
    table.tell(who.audience, "gritwit_conflict.adjusted", reason=reason, **fray.facts(one=who))
