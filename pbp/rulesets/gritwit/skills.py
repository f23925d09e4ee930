"""Skills: testing them and training them."""

import re
from typing import Annotated

from pbp.commands.attempts import Attempt
from pbp.commands.calls.call import Call
from pbp.game.audience import may_see
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.table import Table
from pbp.game.things import same_thing
from pbp.game.values import Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attributes import ATTRIBUTE_NAMES
from pbp.rulesets.gritwit.checks import Bonus, Trial, check_ready, edge_of, roll_under
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import SKILL_DIE, Adventurer

UNTRAINED_RANK, FIRST_RANK, TOP_RANK = 1, 2, 5
COST_PER_RANK = 6
TALENTS = ("stealth", "tinkering")
"""The talent-based skills that the rulebook names."""


def rank_in(sheet: Adventurer, skill: str, *, knowledge: bool) -> int | None:
    """Return a character's rank in a skill. Untrained, it is 1, or None for a knowledge skill."""
    if known := same_thing(skill, sheet.skills):
        return sheet.skills[known]
    return None if knowledge else UNTRAINED_RANK


def is_knowledge(skill: str, house: GritWitHouse) -> bool:
    return same_thing(skill, house.knowledge_skills) is not None


def training_cost(rank: int, house: GritWitHouse) -> int:
    """Return the experience that it costs to reach this rank."""
    return house.new_skill_cost if rank == FIRST_RANK else rank * COST_PER_RANK


def skills_in_play(table: Table) -> list[str]:
    """List the skills that the author may know of, which leaves out those only an NPC has."""
    sheets = table.state.read_all(Adventurer).values()
    calls = [c for c in table.state.read_all(Call).values() if may_see(table.author, c.audience)]
    asks = (ask for call in calls for asked in call.asked.values() for ask in asked.choices())
    return [
        *(skill for sheet in sheets if table.by_qm or not sheet.npc for skill in sheet.skills),
        *table.rules(GritWitHouse).knowledge_skills,
        *TALENTS,
        *(ask.topic for ask in asks if ask.verb == "test"),
    ]


def skill_called(table: Table, words: str) -> str:
    """Read a skill's name. Any name will do, but one that is nearly a known skill is queried."""
    typed, insisted = re.subn(r"\s+exactly$", "", re.sub(r"(?i)^for\s+", "", words), flags=re.I)
    known, wanted = skills_in_play(table), fold(typed)
    if skill := same_thing(typed, known):
        return skill
    if wanted in ATTRIBUTE_NAMES:
        raise Refusal(f"That is an attribute, not a skill. To roll it: [[check {wanted}]].")
    if not wanted or len(typed) > 40 or re.search(r"[\d,]", typed):
        raise Refusal(f"“{typed}” will not do for a skill. Name one, in a word or two.")
    if not insisted and (meant := _near_miss(wanted, known)):
        problem = f"No one here knows a skill “{typed}”. If it is right, add “exactly”."
        raise Misspelt(problem, typed, meant)
    return typed.lower()


def _near_miss(wanted: str, known: list[str]) -> str | None:
    """A known skill that is misspelt, cut short, or among stray words."""
    cut_short = (skill for skill in known if len(wanted) > 3 and fold(skill).startswith(wanted))
    among = (skill for skill in known if f" {fold(skill)} " in f" {wanted} ")
    return next(among, None) or next(cut_short, None) or nearest(wanted, known, cutoff=0.75)


SkillName = Annotated[str, Reads(skill_called, greedy=True)]


@verb(roll=True)
def test(
    table: Table,
    skill: SkillName,
    *,
    adv: bool = False,
    dis: bool = False,
    mod: Bonus = 0,
    talent: bool = False,
    knowledge: bool = False,
    label: Text = "",
) -> None:
    """Try what takes skill: roll a d6 at or under your rank.

    A talent that you have not learnt is rank 1, and knowledge that you lack fails with no roll.
    The QM can say which a skill is, for one test, with “talent” or “knowledge”.

    [[test stealth adv]] [[test tinkering: the strongbox]]
    """
    attempt = Attempt.of(table, Adventurer, skill)
    sheet, house = check_ready(table, attempt.sheet), table.rules(GritWitHouse)
    edge = edge_of(attempt, adv=adv, dis=dis).laden(sheet, house)
    knowledge = _takes_knowledge(attempt, skill, talent=talent, knowledge=knowledge)
    table.rely_on(sheet, "skills", same_thing(skill, sheet.skills) or skill)
    if (rank := rank_in(sheet, skill, knowledge=knowledge)) is None:
        attempt.fail("gritwit.unlearnt", sheet=sheet, skill=skill)
        return
    trial = Trial("test", sheet.key, skill, label)
    roll_under(attempt, trial, sides=SKILL_DIE, target=rank, edge=edge, mod=mod)


def _takes_knowledge(
    attempt: Attempt[Adventurer], skill: str, *, talent: bool, knowledge: bool
) -> bool:
    """Whether a test is of knowledge, by the QM's word or else by the house rules' list."""
    called = attempt.terms.get("talent", False), attempt.terms.get("knowledge", False)
    if not (talent or knowledge):
        talent, knowledge = called
    elif not attempt.table.by_qm and (talent, knowledge) != called:
        raise Refusal("The QM decides whether a skill is a talent or knowledge. Leave that out.")
    if talent and knowledge:
        raise Refusal("A skill is a “talent” or “knowledge”. Give just one.")
    return knowledge or (not talent and is_knowledge(skill, attempt.table.rules(GritWitHouse)))


@verb()
def train(table: Table, skill: SkillName) -> None:
    """Spend experience to raise a skill by one rank, or to learn a new one at rank 2.

    A rank costs six times its number, and 5 is the highest.

    [[train stealth]]
    """
    sheet = table.actor(Adventurer)
    if sheet.unfinished:
        raise Refusal(f"{sheet.name}’s first skills are free: [[skills {skill}]].")
    if known := same_thing(skill, sheet.skills):
        skill, rank = known, sheet.skills[known] + 1
        table.limit(rank <= TOP_RANK, f"{sheet.name} is at the top rank in {skill}.")
    else:
        rank = FIRST_RANK
        check_skill_limit(table, sheet, len(sheet.skills) + 1)
    cost = training_cost(rank, table.rules(GritWitHouse))
    short = f"Rank {rank} in {skill} costs {cost} experience, and {sheet.name} has {sheet.xp}."
    table.limit(cost <= sheet.xp, short)
    cost = min(cost, sheet.xp)
    sheet.xp -= cost
    sheet.skills[skill] = rank
    table.tell(
        sheet.audience, "gritwit.trained", sheet=sheet, skill=skill, cost=cost, new=not known
    )


def check_skill_limit(table: Table, sheet: Adventurer, skills: int) -> None:
    table.limit(
        skills <= sheet.skill_limit,
        f"{sheet.name}’s skill limit is {sheet.skill_limit}, a third of INT, "
        f"and that would make {skills}.",
    )
