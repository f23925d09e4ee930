"""The house rules: all that the rulebook leaves unsaid."""

from typing import Annotated

from pydantic import AfterValidator, Field, NonNegativeInt

from pbp.game.house import House, Settings
from pbp.game.sheet import Name
from pbp.rulesets.amounts import Amount
from pbp.rulesets.attributes import AnyAttribute

Word = Annotated[Name, AfterValidator(str.lower)]
AttributeChoice = Annotated[list[AnyAttribute], Field(min_length=1)]


class PrimeRequisites(Settings):
    fighter: AttributeChoice = ["str", "dex"]
    specialist: AttributeChoice = ["dex", "int"]
    bard: AttributeChoice = ["cha", "int"]
    magic_user: AttributeChoice = ["int", "wis", "cha"]


class Foe(Settings):
    pool: Amount = "1d6"
    limit: int = Field(default=1, ge=1, le=99)
    score: int = Field(default=10, ge=1, le=99)
    harm: Amount = "1d6"


class GritWitHouse(House):
    prime_requisites: PrimeRequisites = Field(
        default=PrimeRequisites(),
        description="The attributes that each class may take as its Prime Requisite.",
    )
    check_die: int = Field(
        default=20,
        ge=2,
        le=100,
        description="The sides of the die for an attribute check, which must not pass the score.",
    )
    advantage_dice: int = Field(
        default=2,
        ge=2,
        le=5,
        description="The dice rolled with advantage (the lowest counts) or disadvantage (highest).",
    )
    knowledge_skills: list[Word] = Field(
        default=["musicianship", "arcana", "architecture", "navigation"],
        description="Skills that fail with no roll for anyone who has not learnt them.",
    )
    new_skill_cost: NonNegativeInt = Field(
        default=12, description="The experience that a new skill costs, after creation."
    )
    purse_holds: int = Field(
        default=100, ge=1, description="The silver in a purse. A part-filled one takes a slot too."
    )
    fight_order: AnyAttribute = Field(
        default="dex", description="The check that puts a hero before the foes in a Fight."
    )
    parley_order: AnyAttribute = Field(
        default="int", description="The check that puts a hero before the foes in a Parley."
    )
    attack_with: AttributeChoice = Field(
        default=["str", "dex"], description="An attack is a check on the best of these."
    )
    argue_with: AttributeChoice = Field(
        default=["cha"], description="An argument is a check on the best of these."
    )
    unarmed_harm: Amount = Field(default="1d2", description="The harm of an attack with no weapon.")
    argument_harm: Amount = Field(default="1d6", description="The harm of an argument.")
    reaction_cost: NonNegativeInt = Field(
        default=1, description="The Grit that a reaction costs, or the Wit in a Parley."
    )
    foe: Foe = Field(
        default=Foe(),
        description="A foe, unless the QM says otherwise: its Grit or Wit, its limit of Wounds or "
        "Concessions, the score that it checks to hit, and its harm.",
    )
    weapons: dict[Word, Amount] = Field(
        default={
            "sword": "1d8",
            "axe": "1d8",
            "spear": "1d6",
            "mace": "1d6",
            "bow": "1d6",
            "dagger": "1d4",
            "knife": "1d4",
            "staff": "1d4",
            "club": "1d4",
            "sling": "1d4",
        },
        description="Each weapon's harm. A rusty sword is a sword, but a sword belt is not.",
    )
    prices: dict[Word, NonNegativeInt] = Field(
        default={
            "axe": 25,
            "bedroll": 3,
            "bow": 25,
            "chalk": 1,
            "club": 1,
            "crowbar": 6,
            "dagger": 5,
            "grappling hook": 8,
            "holy symbol": 15,
            "lantern": 10,
            "lockpicks": 20,
            "lute": 25,
            "mace": 12,
            "mirror": 8,
            "oil": 2,
            "rations": 3,
            "rope": 5,
            "shield": 15,
            "sling": 2,
            "spear": 10,
            "spellbook": 30,
            "staff": 2,
            "sword": 30,
            "tent": 12,
            "tinderbox": 2,
            "torch": 1,
            "waterskin": 2,
        },
        description="The equipment list, in silver.",
    )
