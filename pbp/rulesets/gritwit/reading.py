"""Reading a sheet as a QM typed it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pbp.game.names import choose, fold
from pbp.game.things import counted_apart
from pbp.game.typed_sheet import FreeList, Line, TypedSheet
from pbp.game.values import MAX_LINE, at_commas
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.rulesets.attributes import ATTRIBUTE_NAMES, Attribute, attribute_called
from pbp.rulesets.gritwit.attributes import IN_ORDER
from pbp.rulesets.gritwit.classes import CLASSES
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.items import Gear, lot
from pbp.rulesets.gritwit.sheet import MAX_SCORE, SKILL_DIE, Adventurer
from pbp.rulesets.gritwit.skills import FIRST_RANK, TOP_RANK

SECTIONS = {
    "attributes": ("stats", "abilities", "ability scores", "scores"),
    "skills": ("skill",),
    "specials": ("class specials", "deeds", "trusty items", "polemics", "spells"),
    "followers": ("retainers",),
    "inventory": FreeList(("equipment", "gear", "items", "possessions")),
    "figures": ("derived", "derived values", "secondary abilities", "limits"),
}
# What the rules work out, each with the labels that it goes by.
_FIGURES = {
    "grit_dice": ("grit", "grit dice", "grit die"),
    "wit_dice": ("wit", "wit dice", "wit die"),
    "capacity": ("carrying capacity", "capacity"),
    "load": ("load", "encumbrance"),
    "purses": ("purses", "coin purses"),
    "speed": ("speed",),
    "walk": ("walk",),
    "run": ("run",),
    "shift": ("shift",),
    "morale": ("morale", "followers morale"),
    "wound_limit": ("wound limit",),
    "concession_limit": ("concession limit",),
    "skill_limit": ("skill limit",),
    "special_limit": ("special limit",),
}
_LISTS = ("skills", "specials", "followers", "inventory")

_RANKED = Regex(r"(.+?)[\s:：=(,–—-]*(?:rank\s*)?(\d+)(?:\s*(?:/|-?in-?)\s*6)?\)?", re.I)


def read_sheet(typed: TypedSheet, house: GritWitHouse) -> Adventurer:
    # Bullets first, so that a spell called “Speed: haste” is not taken for the speed.
    bullets = {name: typed.take(typed.bullets(name)) for name in _LISTS}
    for name in ("attributes", *_LISTS):
        typed.unfold(name)
    old = typed.old(Adventurer)
    fields = old.model_dump() if old else {}
    fields |= {"attributes": _attributes(typed), "class": _class(typed)}
    prime = typed.field("prime requisite", "prime")
    if prime or (old and old.class_ != fields["class"]):
        fields["prime_requisite"] = _prime(prime)
    figures = {figure: typed.field(*labels) for figure, labels in _FIGURES.items()}
    wounds, making = typed.field("wounds"), typed.field("creation")
    silver = typed.field("silver", "money", "coins")
    fields["name"] = _name(typed)
    fields["unfinished"] = bool(making and fold(making.value) == "unfinished")
    lists = {name: list(_entries(typed, name, bullets[name])) for name in _LISTS}
    lots = [(line, lot(each)) for line, text in lists["inventory"] for each in counted_apart(text)]
    listed = {
        "skills": _skills(lists["skills"]),
        "specials": [text for _, text in lists["specials"]],
        "followers": [text for _, text in lists["followers"]],
        "inventory": _inventory(lots),
    }
    fields |= {name: entries for name, entries in listed.items() if name in typed.mentioned}
    if (coins := _silver(silver, lots)) is not None:
        fields["silver"] = coins
    if wounds:
        fields["wounds"] = wounds.numbers[0] if wounds.numbers else 0
    sheet = Adventurer.model_validate(fields)
    if wounds and len(wounds.numbers) > 1:
        typed.compare(wounds, "the Wound limit", wounds.numbers[1], sheet.wound_limit)
    _compare_figures(typed, figures, sheet.derived(house))
    typed.disagreements += _limits_passed(sheet, house)
    return sheet


def _name(typed: TypedSheet) -> str:
    if line := typed.field("name", "character", "character name"):
        return line.value
    if not (lines := typed.take([line for line in typed.top() if not line.taken][-1:])):
        raise Refusal("The sheet has no name. Put it on the first line, or after “Name:”.")
    return lines[0].text


def _class(typed: TypedSheet) -> str:
    if not (line := typed.field("class")):
        raise Refusal(f"The sheet has no class. Add “Class:” and one of {', '.join(CLASSES)}.")
    return line.read(lambda typed: choose("class", typed, CLASSES))


def _prime(line: Line | None) -> Attribute | None:
    if not line or fold(line.value) in ("", "none"):
        return None
    return line.read(attribute_called, fold(line.value).split()[0])


def _attributes(typed: TypedSheet) -> dict[Attribute, int]:
    """Read the six attribute scores, whether they are one to a line or several."""
    scores: dict[Attribute, int] = {}
    for line, name, score, _ in typed.figures(ATTRIBUTE_NAMES):
        typed.take([line])
        attribute = ATTRIBUTE_NAMES[name]
        if not 1 <= score <= MAX_SCORE:
            raise line.refusal(f"a score should be from 1 to {MAX_SCORE}.")
        if scores.setdefault(attribute, score) != score:
            raise line.refusal(f"{attribute.upper()} is already given. Keep one of them.")
    if missing := [name.upper() for name in IN_ORDER if name not in scores]:
        raise Refusal(f"The sheet lacks {', '.join(missing)}. Write each as “{missing[0]}: 10”.")
    return {name: scores[name] for name in IN_ORDER}


def _entries(typed: TypedSheet, section: str, bullets: list[Line]) -> Iterator[tuple[Line, str]]:
    """Yield a section's entries: its bullets if it has any, or else its plain lines."""
    plain = [line for line in typed.section(section) if line.label != "glory"]
    for line in bullets or typed.take(plain):
        if len(line.text) > MAX_LINE:
            raise Refusal(f"Line {line.number} of the sheet is over {MAX_LINE:,} characters long.")
        parted = not bullets and section in ("skills", "inventory")
        for text in at_commas(line.text) if parted else [line.text]:
            if fold(text) not in ("", "none", "none yet", "nothing"):
                yield line, text


def _skills(entries: list[tuple[Line, str]]) -> dict[str, int]:
    skills: dict[str, int] = {}
    for line, text in entries:
        ranked = _RANKED.fullmatch(text)
        if not ranked and (re.search(r"[\d:]", text) or len(text.split()) > 4):
            raise line.refusal("write a skill and its rank, as “Stealth: 2”.")
        skill, rank = (
            (ranked[1].lower(), int(ranked[2][:9])) if ranked else (text.lower(), FIRST_RANK)
        )
        if not 1 <= rank <= SKILL_DIE:
            raise line.refusal(f"a rank should be from {FIRST_RANK} to {TOP_RANK}.")
        if skills.setdefault(skill, rank) != rank:
            raise line.refusal(f"{skill} is already given. Keep one of them.")
    return skills


def _silver(line: Line | None, lots: list[tuple[Line, Gear]]) -> int | None:
    """Read a sheet's silver, from its own line or from the inventory."""
    sums = [(line, each.quantity) for line, each in lots if each.is_silver]
    if line:
        digits = re.sub(r"(?<=\d)[,.' ](?=\d{3}\b)", "", line.value)
        if not (found := re.fullmatch(r"[^\d-]*(\d{1,9})(?:\.0+)?(?![.,]?\d).*", digits)):
            raise line.refusal("silver should be a whole number, 0 or more.")
        sums.insert(0, (line, int(found[1])))
    for other, silver in sums[1:]:
        if silver != sums[0][1]:
            raise other.refusal(f"line {sums[0][0].number} gives other silver. Keep one of them.")
    return sums[0][1] if sums else None


def _inventory(lots: list[tuple[Line, Gear]]) -> dict[str, int]:
    inventory: Counter[str] = Counter()
    for _, each in lots:
        if not (each.is_silver or each.is_purse):
            inventory[each.name] += each.quantity
    return dict(+inventory)


def _compare_figures(
    typed: TypedSheet, lines: dict[str, Line | None], derived: dict[str, Any]
) -> None:
    for figure, line in lines.items():
        if not line or not line.numbers:
            continue
        given, what = line.numbers[0], _FIGURES[figure][0]
        if figure.endswith("_dice"):
            dice = 1 if fold(line.value) == "d6" else given
            typed.compare(line, what.title(), f"{dice}d6", f"{derived[figure]}d6")
        else:
            typed.compare(line, f"the {what}", given, derived[figure])


def _limits_passed(sheet: Adventurer, house: GritWitHouse) -> Iterator[str]:
    """Yield a remark for each limit that a sheet exceeds. The QM may mean it, so it is allowed."""
    dice, title = sheet.character_class.dice, sheet.character_class.title
    for name, score in sheet.attributes.items():
        if not dice <= score <= dice * 6:
            yield f"{name.upper()} is {score}, which {dice}d6 cannot roll."
    if sheet.prime_requisite and sheet.prime_requisite not in sheet.prime_choices(house):
        yield f"{sheet.prime_requisite.upper()} is not a Prime Requisite of the {title} class."
    if len(sheet.skills) > sheet.skill_limit:
        yield f"It has {len(sheet.skills)} skills, and the skill limit is {sheet.skill_limit}."
    for skill, rank in sheet.skills.items():
        if not FIRST_RANK <= rank <= TOP_RANK:
            yield f"{skill.capitalize()} is rank {rank}, outside {FIRST_RANK} to {TOP_RANK}."
    if len(sheet.specials) > (limit := sheet.special_limit(house)):
        yield f"The special limit is {limit}, and it has {len(sheet.specials)}."
    if sheet.burdened(house):
        effect = "no movement" if sheet.immobile(house) else "disadvantage"
        yield f"The load is {sheet.load(house)}, over the capacity of {sheet.capacity}: {effect}."
    if sheet.status == "active" and sheet.wounds >= sheet.wound_limit:
        yield f"Wounds have reached the limit of {sheet.wound_limit}, which is death."
