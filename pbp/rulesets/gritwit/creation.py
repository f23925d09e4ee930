"""Creating a character: class and dice, then scores and a name, then the free choices."""

from typing import Annotated, cast

from pbp.commands.characters import enrol, may_create, without_preamble
from pbp.game.audience import QMS, audience_key
from pbp.game.grammar import quoted
from pbp.game.names import choose, fold
from pbp.game.sheet import LONGEST_NAME
from pbp.game.table import Table
from pbp.game.values import Reads, Text, between, listed
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attributes import AnyAttribute
from pbp.rulesets.gritwit.attributes import IN_ORDER
from pbp.rulesets.gritwit.classes import ALSO_CALLED, CLASSES, ClassName
from pbp.rulesets.gritwit.drafts import CharacterDraft, Guided
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import MAX_SCORE, Adventurer
from pbp.rulesets.gritwit.skills import FIRST_RANK, check_skill_limit, skill_called, skills_in_play
from pbp.rulesets.gritwit.specials import check_special_limit


def _class_and_name(table: Table, words: str) -> tuple[str, str]:
    """Split words such as `a fighter called Brannoc` into a class and a name, either optional."""
    left = without_preamble(words).split()
    for length in (1, 2):
        typed = fold(" ".join(left[:length])).replace(" ", "-")
        if (class_ := ALSO_CALLED.get(typed, typed)) in CLASSES:
            return class_, without_preamble(" ".join(left[length:]))
    name, comma, last = " ".join(left).rpartition(",")
    if comma and (class_ := _class_and_name(table, last)[0]):
        return class_, name
    return choose("class", " ".join(left), CLASSES) if left else "", ""


def _skills(table: Table, words: str) -> list[str]:
    if fold(words) == "none":
        return []
    without_commas = set(fold(words).split()) <= set(skills_in_play(table))
    names = fold(words).split() if without_commas else listed(words)
    return list(dict.fromkeys(skill_called(table, name) for name in names))


ClassAndName = Annotated[tuple[str, str], Reads(_class_and_name, greedy=True)]
Score = Annotated[int, between(1, MAX_SCORE)]


@verb(public=True)
def create(table: Table, class_: ClassAndName = ("", ""), *, name: Text = "") -> None:
    """Start a fighter, specialist, bard, magic-user or hopeless. The reply says what comes next.

    The scores and the silver are rolled once. Until “ready”, you can send this again to change
    class on the same dice, or with no class to be told what is left. The QM's own is an NPC.

    [[create fighter]] [[create bard: Mirela Voss]]
    """
    _create(table, class_[0], name or class_[1])


def _create(table: Table, class_: str, name: str) -> None:
    member = _maker(table)
    draft = _open_draft(table, member)
    if draft or class_:
        table.state.ensure(Guided, member).text = ""  # so that the guide is sent again
    if not class_:
        table.entry.aside = True
        table.reply("gritwit_creation.classes", draft=draft)
        return
    if name:
        _check_name(table, name, member, draft.character if draft else None)
    if draft:
        _change_class(table, draft, cast("ClassName", class_))
    elif may_create(table):
        draft = _roll_up(table, member, cast("ClassName", class_))
    if draft and name:
        _christen(table, draft, name)


def _roll_up(table: Table, member: str, class_: ClassName) -> CharacterDraft:
    """3d6 for each attribute, and 3d6 x 10 silver. Hopeless roll 2d6 for both."""
    draft = CharacterDraft(key=member, class_=class_, totals=[], silver=0)
    dice, keep = f"{draft.character_class.dice}d6", f"creation:{member}"
    scores = [table.roll(dice, draft.audience, keep=f"{keep}:{n}") for n in range(len(IN_ORDER))]
    silver = table.roll(f"{dice}*10", draft.audience, keep=f"{keep}:silver", label="Silver")
    draft.totals, draft.silver = [roll.total for roll in scores], silver.total
    who = table.name_of(member)
    table.tell(
        draft.audience, "gritwit_creation.begun", rolls=[*scores, silver], who=who, draft=draft
    )
    return table.state.put(draft)


def _change_class(table: Table, draft: CharacterDraft, class_: ClassName) -> None:
    if CLASSES[class_].dice != draft.character_class.dice:
        raise Refusal(
            f"Your dice were rolled for the {draft.character_class.title} class, and Hopeless roll "
            "fewer than the others. To switch, ask the QM to undo your “create”."
        )
    if (sheet := draft.sheet(table)) and sheet.class_ != class_:
        sheet.class_, sheet.prime_requisite = class_, None
        check_special_limit(table, sheet)
    draft.class_ = class_
    who = table.name_of(draft.key)
    table.tell(draft.audience, "gritwit_creation.again", who=who, draft=draft)


@verb(aliases=("attributes",))
def scores(
    table: Table, *, str_: Score, dex: Score, con: Score, cha: Score, int_: Score, wis: Score
) -> None:
    """Put your six rolled totals on the attributes, in any order.

    [[scores str 15 dex 12 con 13 cha 8 int 10 wis 9]]
    """
    draft = _draft(table)
    draft.attributes = dict(zip(IN_ORDER, (str_, dex, con, cha, int_, wis), strict=True))
    table.limit(
        sorted(draft.attributes.values()) == sorted(draft.totals),
        f"Use each of your six totals once: {', '.join(map(str, draft.totals))}.",
    )
    if sheet := draft.sheet(table):
        sheet.attributes = draft.attributes
        check_skill_limit(table, sheet, len(sheet.skills))
        check_special_limit(table, sheet)
    who = table.name_of(draft.key)
    table.tell(draft.audience, "gritwit_creation.scored", who=who, draft=draft)
    _make_sheet(table, draft)


@verb()
def name(table: Table, name: str = "", *, in_full: Text = "") -> None:
    """Name the character whom you are making. No two of the party start with the same letter.

    [[name: Brannoc]]
    """
    if not _open_draft(table, _maker(table)) and table.characters_of(table.author.key):
        raise Refusal("Your character is made. To change their name, send [[rename: the new one]].")
    draft, chosen = _draft(table), " ".join(filter(None, [name, in_full]))
    _check_name(table, chosen, draft.key, draft.character)
    _christen(table, draft, chosen)


def _check_name(table: Table, name: str, member: str, own: str | None) -> None:
    if not fold(name) or len(name) > LONGEST_NAME:
        raise Refusal(f"Give a name of up to {LONGEST_NAME} letters, as in [[name: Brannoc]].")
    others = [s.name for s in table.nameable() if s.status == "active" and s.key != own]
    if fold(name) in map(fold, others):
        raise Refusal(f"There is already a character called {name}.")
    if member != QMS and (rival := same_initial(table, name, own, member)):
        problem = f"{rival} already starts with {name[0].upper()}. Choose another first letter."
        table.limit(False, problem)


def same_initial(table: Table, name: str, own: str | None, member: str = "") -> str | None:
    """Return the name of any other hero, living or being made, that has the same initial."""
    sheets = table.state.read_all(Adventurer).values()
    drafts = [
        d for d in table.state.read_all(CharacterDraft).values() if d.key not in (member, QMS)
    ]
    names = [s.name for s in sheets if s.status == "active" and not s.npc and s.key != own]
    names += [draft.name for draft in drafts if draft.name and not draft.character]
    return next((other for other in names if fold(other)[:1] == fold(name)[:1]), None)


def objections(table: Table, sheet: Adventurer) -> list[str]:
    rival = sheet.in_party and same_initial(table, sheet.name, sheet.key)
    return [f"{sheet.name} and {rival} start with the same letter."] if rival else []


def _christen(table: Table, draft: CharacterDraft, name: str) -> None:
    draft.name = name = name.rstrip(" .,")
    if sheet := draft.sheet(table):
        sheet.name = name
    who = table.name_of(draft.key)
    table.tell(draft.audience, "gritwit_creation.named", who=who, draft=draft)
    _make_sheet(table, draft)


def _make_sheet(table: Table, draft: CharacterDraft) -> None:
    if draft.name and draft.attributes and not draft.character:
        fields = draft.model_dump(include={"name", "class_", "attributes", "silver"})
        whose = {"npc": True} if draft.is_npc else {"players": [draft.key]}
        sheet = Adventurer.model_validate(fields | whose | {"unfinished": True})
        draft.character = enrol(table, sheet).key


@verb(aliases=("prime requisite",))
def prime(table: Table, attribute: AnyAttribute) -> None:
    """Choose your Prime Requisite, if you do not want the best that your class allows.

    [[prime dex]]
    """
    sheet = _being_made(table)
    if not (choices := sheet.prime_choices(table.rules(GritWitHouse))):
        raise Refusal("Hopeless have no Prime Requisite.")
    options = " or ".join(choice.upper() for choice in choices)
    table.limit(attribute in choices, f"A {sheet.character_class.title} takes {options}.")
    sheet.prime_requisite = attribute
    check_special_limit(table, sheet)
    table.tell(
        sheet.audience, "gritwit_creation.primed", sheet=sheet.shown(table.house), house=table.house
    )


@verb()
def skills(table: Table, names: Annotated[list[str], Reads(_skills, greedy=True)]) -> None:
    """Choose a new character's skills, all at once. Each starts at rank 2, and any name will do.

    [[skills stealth, navigation, horse lore]]
    """
    sheet = _being_made(table, "Learn a skill with “train”.")
    check_skill_limit(table, sheet, len(names))
    sheet.skills = {skill: sheet.skills.get(skill, FIRST_RANK) for skill in names}
    table.tell(sheet.audience, "gritwit_creation.skilled", sheet=sheet)


@verb()
def ready(table: Table, *, anyway: bool = False) -> None:
    """Finish a new character, and bring them into play. Beliefs and specials can still follow.

    It waits if skills are left to choose, or if a command before it in the post was refused.
    “anyway” says that you mean it.

    [[ready]] [[ready anyway]]
    """
    sheet = _being_made(table)
    if not anyway and (doubt := _doubt_about(table, sheet)):
        whose = f" as {quoted(sheet.name)}" if table.acting_as else ""
        raise Refusal(
            f"{sheet.name} is not in play yet, because {doubt}. Put that right and send "
            f"[[ready{whose}]] again or, if you mean it, send [[ready anyway{whose}]]."
        )
    sheet.unfinished = False
    for draft in table.state.read_all(CharacterDraft).values():
        if draft.character == sheet.key:
            table.state.remove(draft)
    table.tell(sheet.audience, "gritwit_creation.ready", sheet=sheet, missing=sheet.beliefs_left)


def _doubt_about(table: Table, sheet: Adventurer) -> str | None:
    if table.refusals:
        return "a command before this one was refused"
    if sheet.skills_left and not sheet.npc:
        chosen = f"{len(sheet.skills)} of {sheet.skill_limit}"
        return f"“skills” has chosen {chosen}, and any more would then cost experience"
    return None


def _maker(table: Table) -> str:
    """The member whose character is being made. The QM can act “as” any."""
    return audience_key(
        table.member(table.acting_as) if table.by_qm and table.acting_as else table.author
    )


def _open_draft(table: Table, member: str) -> CharacterDraft | None:
    draft = table.state.get(CharacterDraft, member)
    if not draft or not (sheet := draft.sheet(table)):
        return draft
    if not sheet.unfinished:
        return None
    if sheet.status != "active":  # retiring a half-made character must not earn new dice
        draft.name = draft.attributes = draft.character = None
    return draft


def _draft(table: Table) -> CharacterDraft:
    if not (draft := _open_draft(table, _maker(table))):
        raise Refusal("No character is being made. Start one with a class: [[create fighter]].")
    return draft


def _being_made(table: Table, cure: str = "") -> Adventurer:
    draft = table.state.read_all(CharacterDraft).get(audience_key(table.author))
    if draft and not table.acting_as and draft.under_way(table):
        if not draft.character:
            raise Refusal("The scores and the name come first. [[create]] says what to send.")
        return table.credit(table.sheet(draft.character, Adventurer))
    sheet = table.actor(Adventurer)
    table.limit(sheet.unfinished, f"{sheet.name} is already in play. {cure}".strip())
    return sheet
