"""The character sheet, for heroes and for their foes alike."""

import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from pbp.game.names import fold
from pbp.game.sheet import Name, Sheet
from pbp.game.table import Table
from pbp.game.things import listing
from pbp.regex import Regex
from pbp.rulesets.amounts import PlainDice
from pbp.rulesets.attributes import ATTRIBUTES, Attribute
from pbp.rulesets.bretwalda.house import HouseRules
from pbp.rulesets.bretwalda.terms import SAVES, Save, Skill

BASE_HIT_POINTS = 8
BASE_SAVE = 16

# Matches a Talent that stops its holder being surprised, and not “no one escapes his ambush”.
_GUARDS_AGAINST_SURPRISE = Regex(
    r"""\b(?:never|not|cannot|cant) (?!\ fails|\ misses) (?:\ \w+){0,4}
        \ (?:surprised|ambushed|unawares)\b
    |   \b(?:never|not|cannot|cant) (?!\ fails|\ misses) (?:\ \w+){0,3}
        \ (?:by|in|into|to|for|from|suffers?|victim\ of)(?:\ an)?\ (?:surprise|ambush)\b
    |   \b(?:immune\ to|(?:guards?|proof)\ against)
        (?:\ (?!(?:his|her|their|my|your)\b)\w+){0,4}\ (?:surprised?|ambush(?:e[ds])?)\b
    |   \b(?:no\ (?:one|foe|enemy|man)|none|nobody|nothing)(?:\ (?:can|may|will|ever))*
        \ (?:(?:surprises?|ambush(?:es)?)\ (?!(?:like|as|so|better|more|quite)\b)
            |(?:catch(?:es)?|takes?)\ \w+\ (?:unawares|by\ surprise)\b)""",
    re.X,
)


class Hero(Sheet):
    counters: ClassVar[frozenset[str]] = Sheet.counters | {
        "hp",
        "extra_hp",
        "shame",
        "lifetime_shame",
    }

    epithet: Name | None = None
    age: NonNegativeInt | None = None
    level: int = Field(default=1, ge=1, le=30)
    shame: NonNegativeInt = 0
    """What is still to be atoned for."""
    lifetime_shame: NonNegativeInt = Field(default=0, title="Lifetime Shame")
    attributes: dict[Attribute, Annotated[int, Field(ge=1, le=30)]] = Field(min_length=6)
    golden_child: Attribute | None = None
    """The score that was raised. `attributes` already includes it."""
    hp: NonNegativeInt = Field(title="Hit points")
    extra_hp: int = Field(default=0, json_schema_extra={"quiet": True})
    """Hit points beyond 8 + CON, gained with levels or given by the QM."""
    defence: int | None = None
    damage: PlainDice | None = None
    """The damage dice of a natural attack, such as teeth or claws."""
    skills: dict[Skill, Annotated[int, Field(ge=0, le=20)]] = {}
    talents: list[str] = []
    """The hero's Talents, each a name and perhaps, after a colon, what it does."""
    last_talent_level: NonNegativeInt = Field(default=0, json_schema_extra={"quiet": True})
    inventory: dict[str, PositiveInt] = {}

    @model_validator(mode="after")
    def _within_bounds(self) -> Self:
        if self.max_hp < 1:
            raise ValueError("extra_hp should leave at least 1 hit point")
        self.hp = min(self.hp, self.max_hp)
        self.lifetime_shame = max(self.lifetime_shame, self.shame)
        return self

    @property
    def max_hp(self) -> int:
        """8 plus the Constitution score itself, not its modifier."""
        return BASE_HIT_POINTS + self.attributes["con"] + self.extra_hp

    @property
    def standing(self) -> bool:
        return self.status == "active" and self.hp > 0

    @property
    def talent_names(self) -> list[str]:
        return [talent_name(talent) for talent in self.talents]

    @property
    def swift(self) -> bool:
        return any(is_swift_of_hand(talent) for talent in self.talents)

    @property
    def wary(self) -> bool:
        return any(guards_against_surprise(talent) for talent in self.talents)

    @property
    def belongings(self) -> list[str]:
        return [listing(item, count) for item, count in self.inventory.items()]

    def modifier(self, attribute: Attribute, house: HouseRules) -> int:
        return house.modifier(self.attributes[attribute])

    def save_target(self, save: Save, house: HouseRules) -> int:
        """16, less the level, less the better modifier of the pair, even if that is a penalty."""
        better = max(self.modifier(attribute, house) for attribute in SAVES[save])
        return BASE_SAVE - self.level - better

    def defence_under(self, house: HouseRules) -> int:
        return house.defence if self.defence is None else self.defence

    def derived(self, house: HouseRules) -> dict[str, Any]:
        return {
            "max_hp": self.max_hp,
            "modifiers": {attribute: self.modifier(attribute, house) for attribute in ATTRIBUTES},
            "saves": {save: self.save_target(save, house) for save in SAVES},
            "initiative": f"1d8{self.modifier('dex', house):+}",
            "defence": self.defence_under(house),
            "glory_needed": house.glory_needed(self.level, self.shame),
            "talents": self.talent_names,
            "talents_in_full": self.talents,
        }


def talent_name(talent: str) -> str:
    return re.split(r"\s*(?::|\||\s[-–—]\s|\s\()", talent, maxsplit=1)[0].rstrip(".")


def is_swift_of_hand(talent: str) -> bool:
    return f"{fold(talent)} ".startswith("swift of hand ")


def guards_against_surprise(talent: str) -> bool:
    return _GUARDS_AGAINST_SURPRISE.search(fold(talent)) is not None


def hero(table: Table, key: str) -> Hero:
    return table.sheet(key, Hero)


def heroes(table: Table, sheets: list[Sheet]) -> list[Hero]:
    return [hero(table, sheet.key) for sheet in sheets]
