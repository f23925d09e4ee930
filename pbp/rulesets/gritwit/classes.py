"""The five classes."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator

from pbp.game.names import fold

ClassName = Annotated[
    Literal["fighter", "specialist", "bard", "magic-user", "hopeless"],
    BeforeValidator(lambda typed: fold(str(typed)).replace(" ", "-")),
]


@dataclass(frozen=True)
class CharacterClass:
    title: str
    special: str | None
    """What one of its specials is called."""
    extra_wounds: int = 0
    extra_concessions: int = 0
    dice: int = 3
    """The d6s rolled for each attribute, and for silver."""


ALSO_CALLED = {
    **dict.fromkeys(("wizard", "mage", "sorcerer", "witch", "spellcaster"), "magic-user"),
    **dict.fromkeys(("thief", "rogue"), "specialist"),
    "warrior": "fighter",
}
"""What other games call the same classes."""

CLASSES = {
    "fighter": CharacterClass("Fighter", "Deed", extra_wounds=1),
    "specialist": CharacterClass("Specialist", "trusty item"),
    "bard": CharacterClass("Bard", "Polemic", extra_concessions=1),
    "magic-user": CharacterClass("Magic-User", "spell"),
    "hopeless": CharacterClass("Hopeless", None, dice=2),
}
