"""The game's records in memory. Commands edit them freely; the state works out what changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any, ClassVar, Literal, Protocol, TypeVar, cast

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from pbp.game.ledger import Change
from pbp.refusal import Refusal

Fields = dict[str, Any]


class Record(BaseModel):
    """A piece of game state, stored under its kind and key.

    An optional field must default to None, since None is stored as absence. Undo treats each item
    of a dict separately and a list as a whole.
    """

    model_config = ConfigDict(defer_build=True)  # one command needs few of the kinds

    kind: ClassVar[str]
    counters: ClassVar[frozenset[str]] = frozenset()
    """Fields that are running totals.

    Undo takes back only its own amount, keeping later changes.
    """
    on_ledger: ClassVar[bool] = True
    """False for bookkeeping that undo must leave alone."""
    business: ClassVar[Literal["table", "own", "creation"]] = "table"
    """Whom a change concerns: the table, one member, or one who is making a character."""
    kinds: ClassVar[dict[str, type["Record"]]] = {}

    key: str = ""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "kind" in vars(cls):
            other = Record.kinds.setdefault(cls.kind, cls)
            assert other is cls, f"{other.__module__} already stores records as “{cls.kind}”"

    def dump(self) -> Fields:
        return self.model_dump(mode="json", exclude_none=True)


R = TypeVar("R", bound=Record)


class Archive(Protocol):
    def record(self, kind: str, key: str) -> Fields | None: ...

    def records(self, kind: str, prefix: str = "") -> Mapping[str, Fields]: ...


class State:
    def __init__(self, archive: Archive, sheet: type[Record]) -> None:
        self._archive = archive
        self._sheet = sheet
        self._settled: dict[str, dict[str, Fields | None]] = defaultdict(dict)
        self._loaded_whole: set[str] = set()
        self._read_only: dict[str, dict[str, Record]] = {}
        self._touched: dict[tuple[str, str], Record | None] = {}
        self.unsaved: dict[tuple[str, str], Fields | None] = {}

    def get(self, model: type[R], key: str = "") -> R | None:
        """Return a record to read or edit. A kind that has only one record needs no key."""
        at = (model.kind, key)
        if at not in self._touched:
            fields = self.record(*at)
            self._touched[at] = self.model(model.kind).model_validate(fields) if fields else None
        return cast("R | None", self._touched[at])

    def ensure(self, model: type[R], key: str = "") -> R:
        return self.get(model, key) or self.put(model(key=key))

    def all(self, model: type[R]) -> list[R]:
        """Every record of a kind, oldest first, to read or edit."""
        added = [key for kind, key in self._touched if kind == model.kind]
        keys = dict.fromkeys([*self._whole(model.kind), *added])
        return [record for key in keys if (record := self.get(model, key))]

    def read_all(self, model: type[R]) -> Mapping[str, R]:
        """Every record of a kind as it stood before this command. Cheap, and only for reading."""
        if model.kind not in self._read_only:
            validate = self.model(model.kind).model_validate
            found = self._whole(model.kind).items()
            self._read_only[model.kind] = {key: validate(fields) for key, fields in found if fields}
        return cast("Mapping[str, R]", self._read_only[model.kind])

    def under(self, model: type[R], prefix: str) -> list[R]:
        """Return the records of a kind whose keys start with `prefix`, only for reading."""
        return [model.model_validate(each) for each in self.records(model.kind, prefix).values()]

    def put(self, record: R) -> R:
        self._touched[record.kind, record.key] = record
        return record

    def remove(self, record: Record) -> None:
        self._touched[record.kind, record.key] = None

    def model(self, kind: str) -> type[Record]:
        return self._sheet if kind == self._sheet.kind else Record.kinds[kind]

    def value_at(self, change: Change) -> JsonValue:
        """Return the current value of the field that a past change was made to."""
        value: Any = self._current(change.kind, change.key)
        for step in change.path:
            value = value.get(step) if isinstance(value, dict) else None
        return cast("JsonValue", value)

    def rewrite(self, kind: str, key: str, values: Mapping[tuple[str, ...], JsonValue]) -> None:
        """Set fields by path, all or none. The empty path is the whole record."""
        root: Fields = {"": self._current(kind, key)}
        if not root[""] and () not in values:
            raise Refusal(f"The {kind.replace('_', ' ')} that it changed is gone.")
        for path, value in values.items():
            *branch, leaf = ("", *path)
            holder = root
            for step in branch:
                holder = holder.setdefault(step, {})
            if value is None:
                holder.pop(leaf, None)
            else:
                holder[leaf] = deepcopy(value)
        self._touched[kind, key] = self._valid(kind, root[""]) if root.get("") else None

    def edited(self, model: type[R]) -> list[R]:
        """The records of a kind that the running command has changed."""
        touched = (each for (kind, _), each in self._touched.items() if each and kind == model.kind)
        return [cast("R", r) for r in touched if r.dump() != self.record(r.kind, r.key)]

    def settle(self) -> list[Change]:
        """End a command: check what it edited, keep it, and say what changed."""
        edited: list[tuple[str, str, Fields | None, Record | None]] = []
        for (kind, key), record in self._touched.items():
            fields = record.dump() if record else None
            if fields != self.record(kind, key):
                edited.append((kind, key, fields, self._valid(kind, fields) if fields else None))
        changes: list[Change] = []
        for kind, key, fields, record in edited:
            if self.model(kind).on_ledger:
                changes += _differences(kind, key, (), self.record(kind, key), fields)
            self._settled[kind][key] = self.unsaved[kind, key] = fields
            if kind in self._read_only and record:
                self._read_only[kind] = {**self._read_only[kind], key: record}
            else:
                self._read_only.pop(kind, None)
        self._touched.clear()
        return changes

    def fork(self) -> "State":
        """A state that starts as this one stood before the running command, and saves nothing."""
        fork = State(self, self._sheet)
        # safe to share, since a kind's dict is replaced and never edited
        fork._read_only = dict(self._read_only)
        return fork

    def records(self, kind: str, prefix: str = "") -> Mapping[str, Fields]:
        if not prefix:
            return {key: fields for key, fields in self._whole(kind).items() if fields}
        known = {k: v for k, v in self._settled[kind].items() if k.startswith(prefix)}
        found = {**self._archive.records(kind, prefix), **known}
        return {key: fields for key, fields in found.items() if fields}

    def abandon(self) -> None:
        """End a refused command: nothing that it edited is kept."""
        self._touched.clear()

    def record(self, kind: str, key: str) -> Fields | None:
        known = self._settled[kind]
        if key not in known and kind not in self._loaded_whole:
            known[key] = self._archive.record(kind, key)
        return known.get(key)

    def _whole(self, kind: str) -> dict[str, Fields | None]:
        if kind not in self._loaded_whole:
            self._settled[kind] = {**self._archive.records(kind), **self._settled[kind]}
            self._loaded_whole.add(kind)
        return self._settled[kind]

    def _current(self, kind: str, key: str) -> Fields | None:
        record = self.get(self.model(kind), key)
        return record.dump() if record else None

    def _valid(self, kind: str, fields: Fields) -> Record:
        try:
            return self.model(kind).model_validate(fields)
        except ValidationError as error:
            raise Refusal(f"That cannot be: {explain(error)}.") from None


def explain(error: ValidationError) -> str:
    """A validation error as a clause: the field's name and what it should be."""
    first = error.errors()[0]
    field = ".".join(str(step) for step in first["loc"] if step != "[key]")
    problem = first["msg"].removeprefix("Value error, ")
    for subject in ("Input ", "String ", "List ", "Tuple "):
        problem = problem.removeprefix(subject)
    return f"{field} {problem}".strip()


def _differences(
    kind: str, key: str, path: tuple[str, ...], before: Any, after: Any
) -> Iterator[Change]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        for name in {**before, **after}:
            yield from _differences(kind, key, (*path, name), before.get(name), after.get(name))
    else:
        yield Change(kind=kind, key=key, path=path, before=before, after=after)
