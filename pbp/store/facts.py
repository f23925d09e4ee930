"""Named values that are stored with a campaign but are not game state, such as the mail cursor."""

import json
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, Self, TypeVar

from pydantic import TypeAdapter
from sqlmodel import Session

from pbp.store import sql

T = TypeVar("T")

_SET = "REPLACE INTO fact (name, value) VALUES (?, ?)"


@dataclass(frozen=True)
class Fact(Generic[T]):
    """The name and type of a stored value. Changing the name needs a migration."""

    name: str
    holds: type[T]

    def of(self, *whose: object) -> Self:
        """Return this fact for one owner, such as a member, by adding the owner to its name."""
        return replace(self, name=" ".join([self.name, *map(str, whose)]))


class Facts:
    """The stored facts, read and written like a dict. A fact is None until it is set."""

    def __init__(self, session: Session) -> None:
        self._db = session.connection()

    def __getitem__(self, fact: Fact[T]) -> T | None:
        stored = sql.scalar(self._db, "SELECT value FROM fact WHERE name = ?", fact.name)
        adapter: TypeAdapter[T] = _adapter(fact.holds)
        return adapter.validate_python(json.loads(stored)) if stored else None

    def __setitem__(self, fact: Fact[T], value: T | None) -> None:
        if value is None:
            sql.execute(self._db, "DELETE FROM fact WHERE name = ?", fact.name)
        else:
            plain = _adapter(fact.holds).dump_python(value, mode="json", exclude_defaults=True)
            sql.execute(self._db, _SET, fact.name, json.dumps(plain))


_adapter: Any = cache(TypeAdapter)
