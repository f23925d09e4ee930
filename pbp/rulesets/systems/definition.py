"""What a system's file may hold. Each value is checked here. `checking` sees that they agree."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictInt, model_validator

from pbp.commands.homebrew.formulas import (
    FACES,
    MAX_NUMBER,
    Formula,
    Values,
    formula,
    name_in_formulas,
)
from pbp.commands.homebrew.sheet_dice import formulas_in, specimen
from pbp.commands.homebrew.table_rows import BRACES, RandomTable, row_of, table_of
from pbp.dice.notation import looks_like_dice
from pbp.game.house import checked
from pbp.game.names import choose, fold
from pbp.game.sheet import Name
from pbp.refusal import Refusal
from pbp.regex import Regex

MAX_PARTS = 200
"""The limit on each of: fields, names in a group, derived values, rolls, outcomes and tables."""
LONGEST_NAME = 40

_BARE_DICE = Regex(r"(?:\+?\d+d[\d%F]+(?:![<>=]*\d*)?(?=\+|$))+")

T = TypeVar("T")
Kind = Literal["number", "meter", "text", "list", "group"]


def key_for(typed: Any) -> str:
    key = name_in_formulas(str(typed))
    if not key.isidentifier() or len(key) > LONGEST_NAME:
        raise Refusal(f"“{typed}” should start with a letter, and have {LONGEST_NAME} at most.")
    return key


def _rekeyed(rename: Callable[[str], str], written: Any) -> Any:
    if not isinstance(written, dict):
        return written
    renamed = {}
    for typed, value in written.items():
        if (key := rename(typed)) in renamed:
            raise Refusal(f"“{typed}” is there twice. Keep one.")
        renamed[key] = value
    return renamed


def _one_of(what: str, *words: str) -> Any:
    return checked(lambda typed: choose(what, str(typed), words), before=True)


def _dice(typed: str) -> str:
    specimen(dice := " ".join(typed.split()))
    return dice


def _saying(words: str) -> str:
    for inside in BRACES.findall(words):
        if looks_like_dice(inside):
            raise Refusal(f'Its braces cannot roll. Add then = "{inside}", and write {{then}}.')
        formula(inside)
    return words


Key = Annotated[str, checked(key_for, before=True)]
Keys = Annotated[
    list[Key],
    Field(max_length=MAX_PARTS),
    checked(lambda typed: typed.split(",") if isinstance(typed, str) else typed, before=True),
]
Keyed = Annotated[
    dict[str, T],
    Field(max_length=MAX_PARTS),
    checked(lambda written: _rekeyed(key_for, written), before=True),
]
Number = Annotated[StrictInt, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]
Words = Annotated[str, Field(max_length=1_000), checked(lambda words: " ".join(words.split()))]
FormulaText = Annotated[str, checked(lambda typed: formula(str(typed)).text, before=True)]
DiceText = Annotated[str, Field(max_length=500), checked(_dice)]


class Section(BaseModel):
    """A table in the file. Its keys may be in any letter case."""

    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _respelt(cls, written: Any) -> Any:
        try:
            return _rekeyed(lambda typed: choose("key", typed, cls.model_fields), written)
        except Refusal as refusal:
            raise ValueError(f"is wrong. {refusal}") from None


class SheetField(Section):
    kind: Annotated[Kind, _one_of("kind", "number", "meter", "text", "list", "group")]
    default: Number | Words | list[Words] | None = None
    min: Number | None = None
    max: FormulaText | None = None
    start: Annotated[str, _one_of("start", "empty", "full")] = "empty"
    names: Keys | None = None
    defaults: Keyed[Number] = {}
    """Names in a group that start at numbers of their own."""

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        keys, default = _FOR_KIND[self.kind]
        if stray := sorted(self.model_fields_set - {"kind", "default", *keys}):
            raise ValueError(f"is a {self.kind}, which has no “{stray[0]}”. Take that out")
        if not isinstance(self.default, default | None):
            example = {int: "0", str: '"tall"', list: '["rope"]'}[default]
            raise ValueError(f"is a {self.kind}, so its default is written like {example}")
        return self

    @property
    def is_open(self) -> bool:
        return self.kind == "group" and self.names is None

    def member(self, name: str) -> "SheetField":
        """Return the field for one of this group's numbers."""
        default = self.defaults.get(name, self.default)
        return self.model_copy(update={"kind": "number", "default": default})


_FOR_KIND: dict[Kind, tuple[tuple[str, ...], type]] = {
    "number": (("min", "max"), int),
    "meter": (("min", "max", "start"), int),
    "group": (("min", "max", "names", "defaults"), int),
    "text": ((), str),
    "list": ((), list),
}
NUMBER = SheetField(kind="number")
COUNTER = SheetField(kind="number", min=0)


class RollOutcome(Section):
    when: FormulaText | None = None
    say: Annotated[Words, checked(_saying)] = ""
    success: bool | None = None
    add: Keyed[FormulaText] = {}
    then: DiceText | None = None

    def said(self, values: Values) -> str:
        return BRACES.sub(lambda found: str(formula(found[1])(values)), self.say)


class RollRule(Section):
    help: Words = ""
    pick: Keys = []
    picks: int = Field(default=1, ge=1, le=5)
    """How many values the player may name. `it` is their sum."""
    cost: Keyed[FormulaText] = {}
    dice: DiceText
    adv: DiceText | None = None
    dis: DiceText | None = None
    vs: FormulaText | None = None
    under: bool = False
    outcomes: list[RollOutcome] = Field(default=[], max_length=MAX_PARTS)

    def formulas(self) -> Iterator[tuple[str, Formula]]:
        """Yield the rule's formulas, each with its key in the file."""
        for key in ("dice", "adv", "dis"):
            yield from ((key, each) for each in formulas_in(getattr(self, key) or ""))
        yield from [("vs", formula(self.vs))] if self.vs else []
        yield from ((f"cost.{name}", formula(text)) for name, text in self.cost.items())
        for place, outcome in enumerate(self.outcomes, start=1):
            at = f"outcomes.{place}"
            yield from [(f"{at}.when", formula(outcome.when))] if outcome.when else []
            yield from ((f"{at}.then", each) for each in formulas_in(outcome.then or ""))
            yield from ((f"{at}.say", formula(text)) for text in BRACES.findall(outcome.say))
            yield from ((f"{at}.add.{name}", formula(text)) for name, text in outcome.add.items())

    @cached_property
    def uses(self) -> frozenset[str]:
        """The names in its formulas."""
        return frozenset(name for _, each in self.formulas() for name in each.names)

    @cached_property
    def has_sum(self) -> bool:
        """Whether the dice's sum is used. It is not if outcomes only read bare dice one by one."""
        if FACES not in self.uses or self.uses & {"total", "natural"}:
            return True
        return not _BARE_DICE.fullmatch(specimen(self.dice)[0].notation)

    @property
    def takes_target(self) -> bool:
        return self.has_sum or "vs" in self.uses

    @cached_property
    def as_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class AmendmentRule(Section):
    """Something that a player may pay for once the dice have fallen."""

    help: Words = ""
    rolls: Keys | None = None
    when: FormulaText | None = None
    cost: Keyed[FormulaText] = {}
    bonus: FormulaText | None = None
    reroll: bool | list[Number] = False
    """Whether to reroll all the dice, or else the faces that are rerolled."""
    times: int = Field(default=1, ge=1, le=100)

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.bonus or self.reroll):
            raise ValueError("changes nothing. Give it bonus = 2, or reroll = true")
        return self


class TableRule(Section):
    dice: str | None = None
    rows: dict[str, str] | list[str]

    def table(self, name: str) -> RandomTable:
        rows = self.rows.items() if isinstance(self.rows, dict) else enumerate(self.rows, start=1)
        return table_of(name, self.dice, (row_of(str(span), words) for span, words in rows))


class System(Section):
    name: Name
    open: bool = False
    """A sheet keeps any name and number that is typed on it."""
    initiative: DiceText | None = None
    fields: Keyed[SheetField] = {}
    derived: Keyed[FormulaText] = {}
    aliases: Keyed[Key] = {}
    rolls: Keyed[RollRule] = {}
    amendments: Keyed[AmendmentRule] = {}
    tables: Annotated[
        dict[str, TableRule],
        Field(max_length=MAX_PARTS),
        checked(lambda written: _rekeyed(fold, written), before=True),
    ] = {}

    def of_kind(self, *kinds: Kind) -> dict[str, SheetField]:
        return {name: field for name, field in self.fields.items() if field.kind in kinds}

    @cached_property
    def members(self) -> dict[str, str]:
        """The group of each number that a group names."""
        groups = self.of_kind("group").items()
        return {name: key for key, g in groups for name in (*(g.names or ()), *g.defaults)}

    @cached_property
    def numbers(self) -> dict[str, SheetField]:
        """The numbers that every sheet stores, including the maximum of a meter with no `max`."""
        numbers = self.of_kind("number", "meter")
        numbers |= {name: self.fields[key].member(name) for name, key in self.members.items()}
        for name, meter in self.of_kind("meter").items():
            if not meter.max:
                numbers[name] = meter.model_copy(update={"max": max_of(name)})
                if max_of(name) not in self.derived:
                    numbers.setdefault(max_of(name), COUNTER)
        return numbers

    @cached_property
    def worked_out(self) -> dict[str, Formula]:
        """The derived values, with the most that each meter holds."""
        meters = {max_of(name): each.max for name, each in self.of_kind("meter").items()}
        most = {key: text for key, text in meters.items() if text and key not in self.numbers}
        return {name: formula(text) for name, text in (most | self.derived).items()}

    def meant_by(self, typed: str) -> str:
        key = name_in_formulas(typed)
        return self.aliases.get(key, key)


def max_of(meter: str) -> str:
    return f"max_{meter}"


def spoken(key: str) -> str:
    """A name as it is typed in a command."""
    return key.replace("_", " ")
