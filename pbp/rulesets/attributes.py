"""The names of the six attributes. What each one does is for a rulebook to say."""

from typing import Annotated, Literal

from pbp.game.house import checked
from pbp.game.names import choose
from pbp.game.values import Reads

Attribute = Literal["str", "con", "dex", "int", "wis", "cha"]

ATTRIBUTES: dict[Attribute, str] = {
    "str": "strength",
    "con": "constitution",
    "dex": "dexterity",
    "int": "intelligence",
    "wis": "wisdom",
    "cha": "charisma",
}
ATTRIBUTE_NAMES: dict[str, Attribute] = {
    name: short for short, long in ATTRIBUTES.items() for name in (short, long)
}


def attribute_called(typed: str) -> Attribute:
    return ATTRIBUTE_NAMES[choose("attribute", typed, ATTRIBUTE_NAMES)]


AnyAttribute = Annotated[
    Attribute,
    checked(lambda typed: attribute_called(str(typed)), before=True),
    Reads(lambda table, word: attribute_called(word), one_word=True),
]
"""An attribute's name, short or in full and in any case, on a sheet or in a setting or command."""
