"""Plain copies of values for templates, which then cannot change the game or run anything."""

from collections import namedtuple
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, time, timedelta, tzinfo
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel

from pbp.game.invocation import Invocation

_SIMPLE = (str, int, float, type(None), date, time, timedelta, tzinfo, bytes, Enum, PurePath)


def plain(value: Any) -> Any:
    """A copy made of strings, numbers and dates, and of lists, dicts and tuples of those.

    What cannot be copied so, such as the table, a store or a function, raises TypeError.
    """
    if isinstance(value, _SIMPLE):
        return value
    if isinstance(value, Invocation):
        return value.typed
    if isinstance(value, BaseModel) or is_dataclass(value):
        return snapshot(value)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(plain, value))
    if isinstance(value, Mapping):
        return {plain(key): plain(each) for key, each in value.items()}
    if isinstance(value, frozenset):
        return frozenset(map(plain, value))
    if isinstance(value, Iterable):
        return [plain(each) for each in value]
    raise TypeError(f"A macro takes plain values, and a {type(value).__name__} is not one.")


def snapshot(record: Any, /, **worked_out: Any) -> Any:
    """A named tuple of a model's or a dataclass's fields and properties, and of any extras."""
    values = {name: getattr(record, name) for name in _public(record.__class__)} | worked_out
    return _named_tuple(type(record).__name__, tuple(values))._make(map(plain, values.values()))


@cache
def _public(kind: Any) -> list[str]:
    """The names of a class's fields, properties and constants."""
    stored = kind.model_fields if issubclass(kind, BaseModel) else [f.name for f in fields(kind)]
    own = (name for name in dir(kind) if not hasattr(BaseModel, name))
    others = [name for name in own if isinstance(getattr(kind, name, None), property | str | int)]
    return [name for name in (*stored, *others) if not name.startswith("_")]


_named_tuple: Any = cache(namedtuple)
