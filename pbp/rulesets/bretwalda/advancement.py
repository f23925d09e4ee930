"""Glory raises a hero's level, Shame holds it back, and experience buys skill."""

from typing import Annotated

from pbp.dice.roll import Modifier
from pbp.game.members import Role
from pbp.game.table import Table
from pbp.game.values import Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.hero import Hero, hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.terms import Skill

ShamePoints = Annotated[int, between(1, 100)]


def level_is_due(sheet: Hero, house: HouseRules) -> bool:
    needed = house.glory_needed(sheet.level, sheet.shame)
    return sheet.status == "active" and needed is not None and sheet.glory >= needed


def training_cost(level: int, house: HouseRules) -> int:
    return house.training_cost * (level + 2)


def gain_levels(table: Table, sheet: Hero) -> None:
    """Raise a hero to the level that their Glory has earned, rolling hit points for each level."""
    house = table.rules(HouseRules)
    while level_is_due(sheet, house):
        sheet.level += 1
        roll = table.roll(
            house.level_hit_die,
            sheet.audience,
            keep=f"level:{sheet.key}:{sheet.level}",
            label="Hit points",
            modifiers=[Modifier(value=sheet.modifier("con", house), source="CON")],
        )
        gained = max(1, roll.total)
        sheet.extra_hp += gained
        if sheet.hp:  # Glory does not lift the fallen
            sheet.hp += gained
        table.rely_on(sheet, "glory")
        table.tell(
            sheet.audience, "bretwalda_heroes.levelled", rolls=[roll], sheet=sheet, gained=gained
        )


def grant_levels_due(table: Table) -> None:
    """Grant any levels that are due after a QM's post, as when Shame is undone or rules change."""
    if table.by_qm:
        house = table.rules(HouseRules)
        for sheet in table.state.read_all(Hero).values():
            if sheet.in_party and level_is_due(sheet, house):
                gain_levels(table, hero(table, sheet.key))


@verb(by=Role.QM)
def shame(table: Table, who: Hero, points: ShamePoints = 1, *, reason: Text = "") -> None:
    """Lay Shame on a hero. Until it is atoned for, their next level needs more Glory.

    [[shame Aelfstan: he left his lord's side]] [[shame Aelfstan 2: a broken oath]]
    """
    who.shame += points
    who.lifetime_shame += points
    _tell_of_shame(table, who, "bretwalda_heroes.shamed", points, reason)


@verb(by=Role.QM)
def atone(table: Table, who: Hero, points: ShamePoints = 1, *, reason: Text = "") -> None:
    """Lift Shame that a hero has atoned for. It stays in their lifetime's count.

    [[atone Aelfstan: he paid the wergild]] [[atone Aelfstan 2]]
    """
    if points > who.shame:
        raise Refusal(f"{who.name} has {who.shame or 'no'} Shame to atone for.")
    who.shame -= points
    _tell_of_shame(table, who, "bretwalda_heroes.atoned", points, reason)
    gain_levels(table, who)


def _tell_of_shame(table: Table, sheet: Hero, kind: str, points: int, reason: str) -> None:
    needed = table.rules(HouseRules).glory_needed(sheet.level, sheet.shame)
    table.credit(sheet)
    table.tell(sheet.audience, kind, sheet=sheet, points=points, needed=needed, reason=reason)


@verb()
def train(table: Table, skill: Skill, *, how: Text = "") -> None:
    """Spend experience to learn a skill at level 0, or to raise it by one level.

    Unless the QM has set other prices, a new skill costs 12, and each level 6 more than the last.

    [[train hunt]]
    """
    sheet, house = table.actor(Hero), table.rules(HouseRules)
    level = sheet.skills.get(skill, -1) + 1
    cost = training_cost(level, house)
    table.limit(level <= house.training_limit, f"Training stops at level {house.training_limit}.")
    table.limit(
        cost <= sheet.xp,
        f"{skill.title()} at level {level} costs {cost} experience, and {sheet.name} has "
        f"{sheet.xp}.",
    )
    paid = min(cost, sheet.xp)
    sheet.xp -= paid
    sheet.skills[skill] = level
    table.tell(
        sheet.audience, "bretwalda_heroes.trained", sheet=sheet, skill=skill, paid=paid, how=how
    )
