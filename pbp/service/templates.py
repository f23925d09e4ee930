"""Every word that is mailed or exported comes from a template, and a campaign can override any."""

from collections.abc import Callable, Mapping, MutableMapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    TemplateSyntaxError,
    select_autoescape,
)

from pbp.forum.escaping import inert
from pbp.game.audience import EVERYONE, QM
from pbp.game.ledger import Entry
from pbp.refusal import Refusal
from pbp.service import prose
from pbp.service.bundled import bundled


class Templates:
    def __init__(self, overrides: Path | None) -> None:
        self._environment = _environment(overrides) if overrides else _stock()
        self._macros: dict[tuple[str, str], Callable[..., object]] = {}
        if overrides:
            self._check(overrides)

    def render(self, name: str, /, **context: Any) -> str:
        return self._environment.get_template(name).render(context)

    def phrase(self, kind: str, facts: Mapping[str, Any]) -> str:
        """The words of a note: `beliefs.awarded` is that macro of notes/beliefs.txt."""
        file, _, name = kind.partition(".")
        return self.macro(f"notes/{file}.txt", name, facts).strip()

    def macro(self, path: str, name: str, facts: Mapping[str, Any]) -> str:
        if (path, name) not in self._macros:
            # An override needs only the macros that it changes.
            own = getattr(self._environment.get_template(path).module, name, None)
            self._macros[path, name] = own or getattr(_stock().get_template(path).module, name)
        return str(self._macros[path, name](**facts))

    def _check(self, overrides: Path) -> None:
        for name in FileSystemLoader(overrides).list_templates():
            try:
                if not name.rpartition("/")[2].startswith("."):
                    self._environment.get_template(name)
            except TemplateSyntaxError as error:
                raise Refusal(f"{error.filename}, line {error.lineno}: {error.message}") from None
            except UnicodeDecodeError:
                raise Refusal(f"{overrides / name} is not UTF-8 text. Save it as UTF-8.") from None


@cache
def _stock() -> Environment:
    return _environment()


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # The usual ChainMap is slow to copy, and is copied for each template of each mail.
        return {**self.globals, **(d or {})}


def _environment(*overrides: Path) -> Environment:
    environment = _Environment(
        loader=FileSystemLoader([*overrides, bundled("templates")], encoding="utf-8-sig"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        cache_size=-1,
        bytecode_cache=FileSystemBytecodeCache(),
    )
    environment.globals |= {"EVERYONE": EVERYONE, "QM": QM}
    environment.tests["entry"] = lambda part: isinstance(part, Entry)
    environment.filters |= {
        "woven": prose.woven,
        "emphasised": prose.emphasised,
        "listed": prose.listed,
        "lines": prose.lines,
        "inert": inert,
        "signed": lambda number: f"{number:+}",
    }
    return environment
