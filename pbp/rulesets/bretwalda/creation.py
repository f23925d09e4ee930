"""Making a hero: six scores rolled in the open, then assigned freely, with a few skills."""

import re
from typing import Annotated, ClassVar

from pbp.commands.characters import enrol, may_create, without_preamble
from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.names import fold
from pbp.game.sheet import LONGEST_NAME
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.values import Reads, Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attributes import ATTRIBUTES, Attribute, attribute_called
from pbp.rulesets.bretwalda.hero import BASE_HIT_POINTS, Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.terms import GOLDEN_CHILD, SCORES, SKILLS, Skill, skill_called

_NO_NAME = "NAME"
_EXAMPLE_SKILLS = ("battle-craft", "exert", "notice", "talk")
_FORM_OF_SCORES = (
    "After the name, write each attribute and its score, with no colon: “str 15 con 9”."
)


class Unborn(Record):
    """The scores that a member has rolled and not yet assigned, keyed by the member."""

    kind: ClassVar[str] = "unborn"
    business = "creation"

    totals: list[int]
    name: str = ""
    beside: int = 0
    """How many characters the member then had."""


def _skill_list(table: Table, words: str) -> list[Skill]:
    names = fold(words).replace("battle craft", "battlecraft").split()
    return [skill_called(name) for name in names if name != "and"]


def _name_and_scores(table: Table, words: str) -> tuple[str, dict[Attribute, int]]:
    words = without_preamble(words)
    first_score = re.search(r"\S+\s+\d|\S*\d|$", words)
    assert first_score
    name, scores = words[: first_score.start()], fold(words[first_score.start() :]).split()
    return name.strip(" ,"), _scores(table, names=scores[::2], figures=scores[1::2])


def _scores(table: Table, names: list[str], figures: list[str]) -> dict[Attribute, int]:
    if len(names) != len(figures) or not all(figure.isdecimal() for figure in figures):
        raise Refusal(_FORM_OF_SCORES)
    score = between(SCORES[0], SCORES[-1]).read
    given = {attribute_called(n): score(table, f) for n, f in zip(names, figures, strict=True)}
    if len(given) < len(names):
        raise Refusal("Give each attribute one score.")
    return {attribute: given[attribute] for attribute in ATTRIBUTES if attribute in given}


NameAndScores = Annotated[tuple[str, dict[Attribute, int]], Reads(_name_and_scores, greedy=True)]
Golden = Annotated[
    Attribute, Reads(lambda table, words: attribute_called(fold(words).removeprefix("child ")))
]


@verb(public=True)
def create(
    table: Table,
    name_and_scores: NameAndScores | None = None,
    *,
    golden: Golden | None = None,
    skills: Annotated[list[Skill], Reads(_skill_list)] | None = None,
    age: Annotated[int, between(1, 999)] | None = None,
    epithet: Text = "",
) -> None:
    """Make a hero, in two posts. The first rolls six scores, once, and says what to send next.

    The second assigns them, names the score that Golden child raises by 2, and picks the skills.
    A character that the QM makes is an NPC.

    [[create Osgar]]
    [[create Osgar str 15 con 13 dex 12 int 10 wis 9 cha 8 golden str skills hunt,ride,shoot,talk]]
    """
    if re.search(r"\d", epithet):  # a colon has cut the scores off
        raise Refusal(_FORM_OF_SCORES)
    name, scores = name_and_scores or ("", {})
    unborn = table.state.get(Unborn, table.author.key)
    if not (name or (unborn and unborn.name)):
        name, epithet = epithet, ""
    if max(len(name), len(epithet)) > LONGEST_NAME:
        raise Refusal(f"A name or an epithet can have {LONGEST_NAME} characters.")
    if not (scores or golden or skills):
        _roll_scores(table, unborn, name)
        return
    if not unborn:
        raise Refusal("The scores are rolled first. Send [[create]], and assign them afterwards.")

    _check_choices(table, unborn, scores, golden, skills or [])
    if (name := name or unborn.name) in ("", _NO_NAME):
        raise Refusal("The hero needs a name. Put it straight after “create”.")
    # A character may have been imported for them since they rolled.
    if len(table.characters_of(unborn.key)) > unborn.beside and not may_create(table):
        return
    if golden:
        scores[golden] = min(scores[golden] + GOLDEN_CHILD, SCORES[-1])
    sheet = Hero(
        name=name,
        epithet=epithet or None,
        age=age,
        attributes=scores,
        golden_child=golden,
        hp=BASE_HIT_POINTS + scores["con"],
        skills=dict.fromkeys(skills or [], 0),
        players=[] if table.by_qm else [table.author.key],
        npc=table.by_qm,
    )
    enrol(table, sheet)
    table.state.remove(unborn)
    table.tell(sheet.audience, "bretwalda_heroes.born", sheet=sheet, house=table.house)
    if not sheet.npc:
        table.reply("bretwalda_heroes.what_next")


def _roll_scores(table: Table, unborn: Unborn | None, name: str) -> None:
    house, member = table.rules(HouseRules), table.author.key
    if not unborn:
        if not may_create(table):
            return
        audience: Audience = QM_ONLY if table.by_qm else EVERYONE
        rolls = [
            table.roll(house.creation_dice, audience, keep=f"scores:{member}") for _ in ATTRIBUTES
        ]
        totals = [roll.total for roll in rolls]
        unborn = Unborn(key=member, totals=totals, beside=len(table.characters_of(member)))
        table.state.put(unborn)
        table.tell(
            audience, "bretwalda_heroes.rolled", rolls=rolls, who=table.author.name, totals=totals
        )
    unborn.name = name or unborn.name
    choices = example_choices(table, unborn)
    # A player's receipt closes with what they owe, which has the command to copy.
    is_below = table.source == "mail" and not (table.by_qm or table.thread.is_private)
    name = unborn.name or _NO_NAME
    table.reply("bretwalda_heroes.how_to_assign", name=name, is_below=is_below, **choices)


def example_choices(table: Table, unborn: Unborn) -> dict[str, object]:
    """One way to assign these scores, for the player to change."""
    house = table.rules(HouseRules)
    return {
        "scores": dict(zip(ATTRIBUTES, unborn.totals, strict=True)),
        "skills": list(dict.fromkeys([*_EXAMPLE_SKILLS, *SKILLS]))[: house.starting_skills],
        "house": house,
    }


def _check_choices(
    table: Table,
    unborn: Unborn,
    scores: dict[Attribute, int],
    golden: Attribute | None,
    skills: list[Skill],
) -> None:
    house = table.rules(HouseRules)
    rolled = ", ".join(map(str, unborn.totals))
    if missing := [attribute for attribute in ATTRIBUTES if attribute not in scores]:
        raise Refusal(f"Give a score to {', '.join(missing)} too. You rolled {rolled}.")
    table.limit(
        sorted(scores.values()) == sorted(unborn.totals),
        f"Use each of your rolls once, before Golden child is added: {rolled}.",
    )
    if house.golden_child:
        table.limit(bool(golden), "Say which score Golden child raises by 2, as in “golden str”.")
    else:
        table.limit(not golden, "This game has no Golden child. Leave out “golden”.")
    table.limit(
        len(set(skills)) == len(skills) == house.starting_skills,
        f"Name {house.starting_skills} different skills after “skills”. [[skills]] lists them.",
    )
