"""A character's sheet, with the secondary values and limits that follow from it."""

from math import ceil
from typing import Annotated, Any, ClassVar

from pydantic import ConfigDict, Field, NonNegativeInt, field_validator

from pbp.game.plain import snapshot
from pbp.game.sheet import SLOTS, Name, Sheet, Slot
from pbp.rulesets.attributes import AnyAttribute, Attribute
from pbp.rulesets.gritwit import attributes as derive
from pbp.rulesets.gritwit.attributes import BODY, IN_ORDER, MIND
from pbp.rulesets.gritwit.classes import CLASSES, CharacterClass, ClassName
from pbp.rulesets.gritwit.house import GritWitHouse, Word
from pbp.rulesets.gritwit.items import Gear

MAX_SCORE = 30
MAX_QUANTITY = 9_999
MAX_LISTED = 200
SKILL_DIE = 6


class Adventurer(Sheet):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)
    counters: ClassVar[frozenset[str]] = Sheet.counters | {"silver"}

    class_: ClassName = Field(alias="class", title="Class")
    attributes: dict[Attribute, Annotated[int, Field(ge=1, le=MAX_SCORE)]]
    prime_requisite: AnyAttribute | None = Field(default=None, title="Prime Requisite")
    """The chosen Prime Requisite. If None, it is the best that the class allows."""
    skills: dict[Word, Annotated[int, Field(ge=1, le=SKILL_DIE)]] = {}
    specials: list[str] = []
    followers: list[Name] = Field(default=[], max_length=MAX_LISTED)
    silver: NonNegativeInt = 0
    inventory: dict[str, Annotated[int, Field(ge=1, le=MAX_QUANTITY)]] = Field(
        default={}, max_length=MAX_LISTED
    )
    wounds: NonNegativeInt = 0
    unfinished: bool = Field(default=False, json_schema_extra={"quiet": True})
    """Still being made: choices are free, and the character is not yet in play."""

    @field_validator("attributes")
    @classmethod
    def _all_six(cls, scores: dict[Attribute, int]) -> dict[Attribute, int]:
        if missing := [name.upper() for name in IN_ORDER if name not in scores]:
            raise ValueError(f"should include {', '.join(missing)}")
        return scores

    @property
    def in_party(self) -> bool:
        return super().in_party and not self.unfinished

    @property
    def character_class(self) -> CharacterClass:
        return CLASSES[self.class_]

    def best_of(self, names: list[Attribute]) -> Attribute:
        return max(names, key=self.attributes.__getitem__)

    @property
    def grit_dice(self) -> int:
        return derive.pool_dice(self.attributes[name] for name in BODY)

    @property
    def wit_dice(self) -> int:
        return derive.pool_dice(self.attributes[name] for name in MIND)

    @property
    def paces(self) -> dict[str, int]:
        """The units moved in a round: a Run is twice a Walk, and a Shift is half of one."""
        speed = derive.speed(self.attributes["dex"])
        return {"walk": speed, "run": speed * 2, "shift": speed // 2}

    @property
    def wound_limit(self) -> int:
        return derive.endurance(self.attributes["con"]) + self.character_class.extra_wounds

    @property
    def concession_limit(self) -> int:
        return derive.endurance(self.attributes["wis"]) + self.character_class.extra_concessions

    @property
    def skill_limit(self) -> int:
        return derive.repertoire(self.attributes["int"])

    @property
    def skills_left(self) -> int:
        return max(self.skill_limit - len(self.skills), 0)

    def can_afford(self, house: GritWitHouse) -> list[str]:
        """Things that their silver would buy all together, in the order of the price list."""
        things, left = [], self.silver
        for thing, price in house.prices.items():
            if price <= left:
                things.append(thing)
                left -= price
        return things

    def specials_left(self, house: GritWitHouse) -> int:
        return max(self.special_limit(house) - len(self.specials), 0)

    @property
    def beliefs_left(self) -> list[Slot]:
        return [slot for slot in SLOTS if slot not in self.beliefs and not self.npc]

    def prime_choices(self, house: GritWitHouse) -> list[Attribute]:
        """Return the Prime Requisites that the class allows. The Hopeless have none."""
        return getattr(house.prime_requisites, self.class_.replace("-", "_"), [])

    def prime(self, house: GritWitHouse) -> Attribute | None:
        choices = self.prime_choices(house)
        return (self.prime_requisite or self.best_of(choices)) if choices else None

    def special_limit(self, house: GritWitHouse) -> int:
        prime = self.prime(house)
        return derive.repertoire(self.attributes[prime]) if prime else 0

    @property
    def capacity(self) -> int:
        return self.attributes["str"]

    @property
    def lots(self) -> list[Gear]:
        return [Gear(*item) for item in self.inventory.items()]

    def purses(self, house: GritWitHouse) -> int:
        return ceil(self.silver / house.purse_holds)

    def load(self, house: GritWitHouse) -> int:
        """Return how many slots are filled: one for each item, and one for each purse."""
        return sum(self.inventory.values()) + self.purses(house)

    def burdened(self, house: GritWitHouse) -> bool:
        """Whether the load is over STR, which gives disadvantage on every check and test."""
        return self.load(house) > self.capacity

    def immobile(self, house: GritWitHouse) -> bool:
        """Whether the load is over twice STR."""
        return self.load(house) > 2 * self.capacity

    def shown(self, house: Any) -> Any:
        return snapshot(
            self,
            load=self.load(house),
            purses=self.purses(house),
            burdened=self.burdened(house),
            immobile=self.immobile(house),
            prime=self.prime(house),
            prime_choices=self.prime_choices(house),
            special_limit=self.special_limit(house),
            specials_left=self.specials_left(house),
            can_afford=self.can_afford(house),
        )

    def derived(self, house: GritWitHouse) -> dict[str, Any]:
        return {
            "grit_dice": self.grit_dice,
            "wit_dice": self.wit_dice,
            "capacity": self.capacity,
            "load": self.load(house),
            "purses": self.purses(house),
            "speed": self.paces["walk"],
            **self.paces,
            "morale": self.attributes["cha"],
            "prime_requisite": self.prime(house),
            "wound_limit": self.wound_limit,
            "concession_limit": self.concession_limit,
            "skill_limit": self.skill_limit,
            "special_limit": self.special_limit(house),
        }
