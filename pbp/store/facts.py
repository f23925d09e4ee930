"""Named values that are stored with a campaign but are not game state, such as the mail cursor."""

import json
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, Self, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import bindparam, delete, insert
from sqlmodel import Session, col, select

from pbp.store.tables import FactRow

T = TypeVar("T")

_NAMED = col(FactRow.name) == bindparam("name")
_GET = select(FactRow.value).where(_NAMED)
_SET = insert(FactRow).prefix_with("OR REPLACE")
_FORGET = delete(FactRow).where(_NAMED)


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
        stored = self._db.scalar(_GET, {"name": fact.name})
        adapter: TypeAdapter[T] = _adapter(fact.holds)
        return adapter.validate_python(json.loads(stored)) if stored else None

    def __setitem__(self, fact: Fact[T], value: T | None) -> None:
        if value is None:
            self._db.execute(_FORGET, {"name": fact.name})
        else:
            plain = _adapter(fact.holds).dump_python(value, mode="json", exclude_defaults=True)
            self._db.execute(_SET, {"name": fact.name, "value": json.dumps(plain)})


_adapter: Any = cache(TypeAdapter)
