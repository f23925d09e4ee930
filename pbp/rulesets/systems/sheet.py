"""A sheet in a QM's own system. It stores values by name, so an edit to the system loses none."""

from contextlib import suppress
from string import capwords
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from pbp.commands.homebrew.formulas import MAX_NUMBER, formula
from pbp.game.plain import snapshot
from pbp.game.sheet import Sheet
from pbp.refusal import Refusal
from pbp.rulesets.systems.checking import COUNTERS
from pbp.rulesets.systems.definition import COUNTER, NUMBER, SheetField, System, max_of, spoken

MAX_VALUES = 1_000

_ABBREVIATIONS = ("str", "dex", "con", "int", "wis", "cha", "siz", "pow", "app", "edu")


class Gauge(NamedTuple):
    """A number as it is shown. `now` is None if its formula fails. Only a meter has a `most`."""

    title: str
    now: int | None
    most: int | None = None


class Shift(NamedTuple):
    """A change to a number. `left_over` is the part for which it had no room."""

    gauge: Gauge
    by: int
    left_over: int


class SystemSheet(Sheet):
    counters: ClassVar[frozenset[str]] = Sheet.counters | {"stored"}
    system: ClassVar[System]
    working_order: ClassVar[tuple[str, ...]]

    stored: dict[str, int | str | list[str]] = Field(default={}, max_length=MAX_VALUES)
    grouped: dict[str, str] = Field(default={}, json_schema_extra={"quiet": True})
    """The group under which each number was written."""

    # Reading

    def numbers(self, house: Any = None) -> dict[str, int]:
        system = self.system
        numbers = {name: self._own(name) for name in (*self._added(), *COUNTERS, *system.numbers)}
        for name in self.working_order:
            with suppress(Refusal):  # it is left out, and any roll that needs it is refused
                if name in system.worked_out:
                    numbers[name] = system.worked_out[name](numbers)
                else:
                    numbers[name] = self._level(name, numbers)
        return numbers

    def field_of(self, name: str) -> SheetField | None:
        """What a stored number is, if the system has a place for it."""
        system = self.system
        if name in system.numbers or name in COUNTERS:
            return system.numbers.get(name, COUNTER)
        if not isinstance(self.stored.get(name), int) or not self.is_free(name):
            return None
        if (group := system.fields.get(self.grouped.get(name, ""))) and group.is_open:
            return group.member(name)
        if system.open and max_of(name) in self.stored:
            return SheetField(kind="meter", max=max_of(name), start="full")
        return NUMBER if system.open else None

    def number_called(self, typed: str) -> str | None:
        """The stored number that goes by this name, in the singular or the plural."""
        name = "xp" if typed.lower() == "experience" else self.system.meant_by(typed)
        return next(filter(self.field_of, (name, f"{name}s", name.removesuffix("s"))), None)

    def is_free(self, name: str) -> bool:
        """Whether a sheet may have a number of its own by this name."""
        system = self.system
        return not any(name in each for each in (system.fields, system.worked_out, system.numbers))

    def members(self, group: str) -> list[str]:
        named = [name for name, key in self.system.members.items() if key == group]
        return named + [name for name in self._added() if self.grouped.get(name) == group]

    def words(self, name: str) -> Any:
        """What a text or a list holds."""
        field = self.system.fields[name]
        kind: Any = list if field.kind == "list" else str
        value = self.stored.get(name)
        return kind(value if isinstance(value, kind) else field.default or kind())

    def gone(self) -> dict[str, Any]:
        """What is stored, but has no place in the system as it now is."""
        fields = self.system.fields

        def has_place(name: str, value: object) -> bool:
            if isinstance(value, int):
                return self.field_of(name) is not None
            return name in fields and fields[name].kind == (
                "text" if type(value) is str else "list"
            )

        return {n: v for n, v in self.stored.items() if v not in ("", []) and not has_place(n, v)}

    def derived(self, house: Any) -> dict[str, Any]:
        numbers = self.numbers()
        shown: dict[str, Any] = {}
        for name in self._ungrouped():
            gauge = self.gauge(name, numbers)
            shown[name] = gauge.now if gauge.most is None else {"now": gauge.now, "max": gauge.most}
        for group in self.system.of_kind("group"):
            shown[group] = {spoken(name): numbers[name] for name in self.members(group)}
        shown |= {name: self.words(name) for name in self.system.of_kind("text", "list")}
        return {name: value for name, value in shown.items() if name not in Sheet.model_fields}

    # Showing

    def shown(self, house: Any) -> Any:
        return snapshot(
            self,
            gauges=self.gauges(),
            groups=self.groups(),
            texts=self.written("text"),
            lists=self.written("list"),
            gone=self.gone(),
        )

    @classmethod
    def blank(cls) -> dict[str, Any]:
        """What a player is asked to fill in."""
        sheet = cls(name="?")
        return {
            "gauges": sheet.gauges(typed_only=True),
            "groups": sheet.groups(),
            "written": [*sheet.written("text"), *sheet.written("list")],
            "is_open": cls.system.open,
        }

    def title_of(self, name: str) -> str:
        return "" if name == "stored" else title(name)

    def gauge(self, name: str, numbers: dict[str, int] | None = None) -> Gauge:
        numbers, field = numbers or self.numbers(), self.field_of(name)
        most = numbers.get(max_of(name)) if field and field.kind == "meter" else None
        return Gauge(title(name), numbers.get(name), most)

    def gauges(self, *, typed_only: bool = False) -> list[Gauge]:
        """Return the numbers to show. `typed_only` leaves out those that the rules work out."""
        numbers, worked_out = self.numbers(), self.system.worked_out
        names = self._ungrouped()
        if typed_only:
            names = [n for n in names if n not in worked_out and max_of(n) not in worked_out]
        return [self.gauge(name, numbers) for name in names]

    def groups(self) -> dict[str, list[Gauge]]:
        numbers = self.numbers()
        return {
            title(group): [self.gauge(name, numbers) for name in self.members(group)]
            for group in self.system.of_kind("group")
        }

    def written(self, kind: Any) -> dict[str, Any]:
        """Its texts or its lists, by their titles."""
        return {title(name): self.words(name) for name in self.system.of_kind(kind)}

    # Changing

    def bounds(self, name: str, numbers: dict[str, int] | None = None) -> tuple[int, int]:
        field = self.field_of(name) or NUMBER
        low = field.min if field.min is not None else 0 if field.kind == "meter" else -MAX_NUMBER
        high = formula(field.max)(numbers or self.numbers()) if field.max else MAX_NUMBER
        return low, max(low, high)

    def put(self, name: str, value: int, group: str | None = None) -> None:
        if name in COUNTERS:
            setattr(self, name, value)
            return
        self.stored[name] = value
        if group := group or self.system.members.get(name):
            self.grouped[name] = group

    def add(self, name: str, amount: int) -> Shift:
        """Add as much as the number has room for."""
        numbers = self.numbers()
        (low, high), was = self.bounds(name, numbers), numbers[name]
        now = min(max(was + amount, min(low, was)), max(high, was))
        if now != was:
            self.put(name, now)
        return Shift(self.gauge(name), now - was, was + amount - now)

    def fill_in(self) -> None:
        """Store each default, so that a later edit to the system does not change the character."""
        numbers = self.numbers()
        for name in self.system.numbers:
            if name not in self.stored:
                self.put(name, numbers[name])
        for name in self.system.of_kind("text", "list"):
            self.stored.setdefault(name, self.words(name))

    def _own(self, name: str) -> int:
        value = getattr(self, name) if name in COUNTERS else self.stored.get(name)
        if not isinstance(value, int):
            value = self.system.numbers[name].default
        return value if isinstance(value, int) else 0

    def _level(self, meter: str, numbers: dict[str, int]) -> int:
        field, (low, high) = self.system.numbers[meter], self.bounds(meter, numbers)
        is_new = not isinstance(self.stored.get(meter), int) and field.default is None
        return high if is_new and field.start == "full" else min(max(numbers[meter], low), high)

    def _added(self) -> list[str]:
        """The numbers that this sheet has and the system does not name."""
        return [n for n in self.stored if n not in self.system.numbers and self.field_of(n)]

    def _ungrouped(self) -> list[str]:
        """List the numbers that are shown outside any group. A meter's `max` is shown with it."""
        system = self.system
        loose = [name for name in self._added() if self.grouped.get(name) not in system.fields]
        own = [name for name in loose if name not in map(max_of, loose)]
        return [*system.of_kind("number", "meter"), *own, *system.derived]


def title(name: str) -> str:
    return name.upper() if len(name) < 3 or name in _ABBREVIATIONS else capwords(spoken(name))
