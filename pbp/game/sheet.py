"""What every character sheet has, whatever the rulebook."""

from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BaseModel, Field, NonNegativeInt, StringConstraints

from pbp.game.audience import EVERYONE, QM_ONLY, Audience
from pbp.game.plain import snapshot
from pbp.game.state import Record

Slot = Literal["goal", "comrade", "world"]
Event = Literal["fulfilled", "upheld", "changed", "abandoned"]
SLOTS: tuple[Slot, ...] = get_args(Slot)

LONGEST_NAME = 80
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)
]


class Belief(BaseModel):
    declaration: str
    plan: str | None = None

    @classmethod
    def read(cls, text: str) -> "Belief":
        declaration, _, plan = text.partition("|")
        return cls(declaration=declaration.strip(), plan=plan.strip() or None)


class Sheet(Record):
    kind: ClassVar[str] = "sheet"
    business = "own"
    counters: ClassVar[frozenset[str]] = frozenset({"xp", "glory"})

    name: Name
    aliases: list[Name] = []
    players: list[str] = []
    npc: bool = False
    known: bool = False
    """Players have met this NPC, so may name it. They still cannot read its sheet."""
    scene: int | None = None
    """For a foe made for one fight, the only scene in which it can be named. 0 is the table's."""
    status: Literal["active", "dead", "retired"] = "active"
    glory: NonNegativeInt = 0
    xp: NonNegativeInt = Field(default=0, title="Experience")
    beliefs: dict[Slot, Belief] = {}
    notes: list[str] = []

    @property
    def audience(self) -> Audience:
        """Who may read this sheet, or hear of changes to it."""
        return QM_ONLY if self.npc else EVERYONE

    @property
    def is_known(self) -> bool:
        """Whether players may hear this character named."""
        return self.known or not self.npc

    @property
    def in_party(self) -> bool:
        return self.status == "active" and not self.npc

    def derived(self, house: Any) -> dict[str, Any]:
        """The values that the rules work out from the sheet, under the ruleset's own House."""
        return {}

    def shown(self, house: Any) -> Any:
        """The sheet as the `sheet` and `glance` macros get it, with its derived values."""
        return snapshot(self, derived=self.derived(house))

    def title_of(self, name: str) -> str:
        """What a digest calls a field, or a key within one, that has no title of its own."""
        return name.replace("_", " ")

    def numbers(self, house: Any) -> dict[str, int]:
        """Return the values that dice can name, as in `{dex}`. Derived values override stored."""
        numbers: dict[str, Any] = {}
        for name, value in (self.model_dump(by_alias=True) | self.derived(house)).items():
            numbers |= value if isinstance(value, dict) else {name: value}
        return {name: value for name, value in numbers.items() if type(value) is int}


def handle(key: str) -> str:
    """Return `@key`, which names a character even after a rename or when two share a name."""
    return f"@{key}"
