"""Reading a hero from a sheet as a QM typed it."""

import re
from collections import Counter

from pbp.game.names import fold, nearest
from pbp.game.sheet import LONGEST_NAME
from pbp.game.things import counted, counted_apart
from pbp.game.typed_sheet import FreeList, Line, TypedSheet
from pbp.game.values import at_commas
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.rulesets.bretwalda.hero import BASE_HIT_POINTS, Hero
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.reading_scores import read_scores
from pbp.rulesets.bretwalda.terms import SAVES, SKILLS, Skill, skill_called

SECTIONS = {
    "attributes": ("attribute", "stats", "abilities", "ability scores"),
    "skills": ("skill",),
    "saves": ("saving throws",),
    "talents": ("talent",),
    "inventory": FreeList(("equipment", "gear", "items", "possessions")),
}

_AGED = Regex(
    r"(?P<name>.{1,200}?),? ?(?:\((?:aged?:? ?)?|\baged? )(?P<age>\d{1,4})(?:\)|$)"
    r"[ ,–—-]*(?P<epithet>.*)",
    re.I,
)
_OUT_OF = Regex(r"(\d{1,9}) ?(?:/|(?:out )?of) ?(\d{1,9})", re.I)
_LEVEL = Regex(r"(?:[ ,:：=(\[|–—-]+(?:level |lvl )?\+?(\d{1,2})[)\]]?)?[ .|]*", re.I)
_UNTRAINED = Regex(r"(?: ?[:：=] ?| )\(?(?:[-−–]1|[-–—]+|untrained)\)?", re.I)


def read_sheet(typed: TypedSheet, house: HouseRules) -> Hero:
    # What is bulleted in these lists stays in them, even if it looks like "Strength: a charm".
    listed = {name: typed.take(typed.bullets(name)) for name in ("talents", "inventory")}
    for section in SECTIONS:
        typed.unfold(section)
    attributes, golden_child = read_scores(typed, house)
    old = typed.old(Hero)
    sheet = old.model_copy() if old else Hero.model_construct(name="", attributes={}, hp=0)
    sheet.attributes, sheet.golden_child = attributes, golden_child or sheet.golden_child
    _read_renown(typed, house, sheet)
    _read_hit_points(typed, sheet)
    if (defence := typed.number("defence", "defense")) is not None:
        sheet.defence = defence
    if line := typed.field("damage"):
        sheet.damage = line.value
    _compare_derived(typed, house, sheet)
    last_talent = typed.number("last talent at level")
    _read_name(typed, sheet)

    if "skills" in typed.mentioned:
        sheet.skills = _skills(typed, house)
    if "talents" in typed.mentioned:
        had = set(sheet.talent_names)
        sheet.talents = [line.text for line in _entries(typed, "talents", listed["talents"])]
        if set(sheet.talent_names) - had:  # even a starting Talent counts against the next one
            sheet.last_talent_level = sheet.level
    sheet.last_talent_level = (
        min(sheet.last_talent_level, sheet.level) if last_talent is None else last_talent
    )
    if "inventory" in typed.mentioned:
        sheet.inventory = _inventory(typed, listed["inventory"])
    return sheet


def _read_name(typed: TypedSheet, sheet: Hero) -> None:
    if (age := typed.number("age")) is not None:
        sheet.age = age
    named = typed.field("name", "character name")
    epithet = typed.field("epithet", "known as")
    top = [line for line in typed.top() if not line.taken and fold(line.text) != "bretwalda"]
    if not named:
        if not top:
            raise Refusal("The sheet has no name. Put the character's name on its first line.")
        aged = [line for line in top if _AGED.fullmatch(line.text)]
        (named,) = typed.take(aged[:1] or [_name_among(top, typed)])
    sheet.name = named.value
    if found := _AGED.fullmatch(named.value):
        sheet.name, sheet.age = found["name"], int(found["age"])
    below = [line for line in top if line.number > named.number and len(line.text) <= LONGEST_NAME]
    if found and found["epithet"]:
        sheet.epithet = found["epithet"]
    elif below and not epithet:
        (epithet,) = typed.take(below[:1])
    if epithet:
        sheet.epithet = epithet.value or None


def _name_among(top: list[Line], typed: TypedSheet) -> Line:
    """Pick the line with the hero's name, refusing if the first line may be a title instead."""
    first, below = top[0], top[1] if top[1:] else None
    if not below or any(first.number < line.number < below.number for line in typed.lines):
        return first
    if below.number > first.number + 1 and len(below.text) <= LONGEST_NAME:
        raise first.refusal(
            f"the name could be this or line {below.number}. Put “Name:” before it."
        )
    return first


def _part_of(line: Line) -> tuple[int, int | None]:
    """The figures in `1 of 4` or `1/4`, or a figure alone."""
    if found := _OUT_OF.search(line.value):
        return int(found[1]), int(found[2])
    if not line.numbers:
        raise line.refusal("it should have a number.")
    return line.numbers[0], None


def _read_renown(typed: TypedSheet, house: HouseRules, sheet: Hero) -> None:
    if line := typed.field("shame"):
        sheet.shame, lifetime = _part_of(line)
        sheet.lifetime_shame = max(
            sheet.shame, sheet.lifetime_shame if lifetime is None else lifetime
        )
        if lifetime is not None:
            typed.compare(line, "lifetime Shame", lifetime, sheet.lifetime_shame)
    levels = range(1, len(house.glory_for_levels) + 2)
    needs = {level: house.glory_needed(level, sheet.shame) for level in levels}
    needed = None
    if glory := typed.field("glory"):
        sheet.glory, needed = _part_of(glory)
    # Shame never costs a level, so "of 9" can show one that Glory alone would not.
    aimed_at = next((level for level, need in needs.items() if need and need == needed), None)
    old = typed.old(Hero)
    if (level := typed.number("level", "lvl")) is None:
        level = aimed_at or (house.level_earned(sheet.glory, sheet.shame) if glory else sheet.level)
        if old and sheet.glory >= old.glory:
            level = max(level, old.level)
    elif old and level < (regained := min(old.level, house.level_earned(sheet.glory, shame=0))):
        # Its Glory would bring those levels back, on new dice.
        typed.disagreements.append(f"The level stays {regained}, which its Glory has earned.")
        level = regained
    sheet.level = level
    if glory and needed is not None and needs.get(level):
        typed.compare(glory, f"the Glory needed for level {level + 1}", needed, needs[level])


def _read_hit_points(typed: TypedSheet, sheet: Hero) -> None:
    extra = typed.number("extra hp", "extra hit points")
    now = typed.number("current hp", "current hit points")
    most = None
    if full := typed.field("max hp", "maximum hp", "max hit points"):
        most = _part_of(full)[0]
    if line := typed.field("hp", "hit points", "hitpoints"):
        figure, out_of = _part_of(line)
        if out_of is not None:
            now, most = figure, out_of
        elif most is not None:
            now = figure
        elif "=" in line.value or "con" not in fold(line.value).split():
            worked_out = re.search(r"= ?(\d{1,9})\D*$", line.value)
            most = int(worked_out[1]) if worked_out else figure

    sheet.extra_hp = _extra_hit_points(typed, sheet, most) if extra is None else extra
    if now is not None:
        sheet.hp = max(now, 0)
    elif not (old := typed.old(Hero)):
        sheet.hp = sheet.max_hp
    elif old.hp:  # an import that gives no hit points neither heals nor fells the hero
        sheet.hp = max(old.hp + sheet.max_hp - old.max_hp, 1)
    if (source := full or line) and most is not None:
        typed.compare(source, "full hit points", most, sheet.max_hp)
    if line and sheet.hp > sheet.max_hp:
        typed.compare(line, "hit points", sheet.hp, f"at most {sheet.max_hp}")


def _extra_hit_points(typed: TypedSheet, sheet: Hero, most: int | None) -> int:
    """Work out the hit points gained with levels from the typed maximum: at least 1 a level."""
    base, levels = BASE_HIT_POINTS + sheet.attributes["con"], sheet.level - 1
    if most is not None and (most - base >= levels if levels else most == base):
        return most - base
    old = typed.old(Hero)
    rolled, unknown = 0, levels
    if old and old.level <= sheet.level:
        rolled, unknown = old.extra_hp, sheet.level - old.level
    if unknown and most is None:
        typed.disagreements.append(
            f"The sheet gives no hit points for level {sheet.level}, so they are the least "
            f"that it allows: {base + rolled + unknown}."
        )
    return rolled + unknown


def _compare_derived(typed: TypedSheet, house: HouseRules, sheet: Hero) -> None:
    targets = {str(save): sheet.save_target(save, house) for save in SAVES}
    for line, save, figure, rest in typed.figures(targets):
        if line.label or line.section == "saves" or not rest:
            typed.compare(line, f"the {save.title()} save", figure, targets[save])
            line.taken = True
    if initiative := typed.field("initiative"):
        bonus = re.sub(r"(?i)1?d8| ", "", initiative.value) or "+0"
        if re.fullmatch(r"[-+]?\d{1,3}", bonus):
            by_rules = f"1d8{sheet.modifier('dex', house):+}"
            typed.compare(initiative, "initiative", f"1d8{int(bonus):+}", by_rules)
        else:
            initiative.taken = False


def _skills(typed: TypedSheet, house: HouseRules) -> dict[Skill, int]:
    levels: dict[Skill, int] = {}
    for line in typed.section("skills"):
        line.taken = True
        for text in filter(fold, at_commas(line.text)):
            name = re.split(r"[^\w -]|[ -]*(?:\d|level\b)", text.strip(" |"), flags=re.I)[0]
            if not nearest(name, SKILLS, cutoff=0.8):
                line.taken = fold(line.text) == "none"  # anything else is kept as a note
                continue
            skill, level = _skill(line, name, text.partition(name)[2].rstrip())
            if level is not None and levels.setdefault(skill, level) != level:
                raise line.refusal(f"{skill.title()} was already given as {levels[skill]}.")
            if level and level > house.training_limit:
                limit = f"training stops at {house.training_limit}"
                typed.disagree(line, f"gives {skill.title()} as {level}, but {limit}")
    return levels


def _skill(line: Line, name: str, rest: str) -> tuple[Skill, int | None]:
    """A skill and its level, which is None where the sheet marks it as untrained."""
    skill = line.read(skill_called, name)
    if _UNTRAINED.fullmatch(rest):
        return skill, None
    if not (found := _LEVEL.fullmatch(rest)):
        raise line.refusal(f"write the skill and its level alone, such as “{skill.title()}: 0”.")
    return skill, int(found[1] or 0)


def _inventory(typed: TypedSheet, bullets: list[Line]) -> dict[str, int]:
    inventory = Counter[str]()
    for line in _entries(typed, "inventory", bullets):
        for item, count in map(counted, counted_apart(line.text)):
            inventory[item] += count or 1
    return dict(inventory)


def _entries(typed: TypedSheet, section: str, bullets: list[Line]) -> list[Line]:
    """A list, without the prose around it: sentences, and plain lines under its bullets."""

    def is_entry(line: Line) -> bool:
        sentence = len(line.text) > LONGEST_NAME or (
            line.text[-1] == "." and line.text.count(" ") > 4
        )
        under_bullets = bullets and line.number > bullets[0].number
        return not (under_bullets or (sentence and not line.label))

    plain = typed.take([line for line in typed.section(section) if is_entry(line)])
    return [line for line in plain if fold(line.text) not in ("none", "nothing")] + bullets
