"""Making a new campaign: a folder with a commented campaign.toml and an empty database."""

import textwrap
from collections.abc import Container, Iterator
from contextlib import contextmanager
from datetime import time
from pathlib import Path
from string import capwords
from typing import Any

import tomlkit
from tomlkit.items import Table

from pbp import private_files
from pbp.campaign import settings
from pbp.campaign.folders import making
from pbp.game.house import Settings

WIDTH = 96
HEADING = "A pbp campaign. Passwords do not go in this file: “pbp password” stores one."
MAIL_HEADING = (
    "A setting with # in front is not set. It shows what pbp uses, which for a known provider "
    "is kept up to date, or else an example. To set one, take the # away."
)


@contextmanager
def new_folder(folder: Path, written: dict[str, Any]) -> Iterator[None]:
    """Write the settings into a new folder, which is removed again if the body fails."""
    chosen = settings.validated({"name": name_for(folder), **written})
    text = commented(chosen, written.get("mail", ()))
    with making(folder):
        private_files.create(folder / settings.FILE)
        (folder / settings.FILE).write_text(text, encoding="utf-8")
        yield


def name_for(folder: Path) -> str:
    words = folder.resolve().name.replace("-", " ").replace("_", " ").strip()[:80]
    return (capwords(words) if words.islower() else words) or "Campaign"


def commented(chosen: Settings, mail_set: Container[str] = ()) -> str:
    """Return the text of a new campaign.toml, with a comment on each setting.

    House rules are written out, so that new defaults never change a running game. Mail settings
    that are not in `mail_set` are commented out, since providers do change them.
    """
    document = tomlkit.document()
    _remark(document, HEADING)
    _fill(document, chosen)
    for name, field in type(chosen).model_fields.items():
        if isinstance(part := getattr(chosen, name), Settings):
            section = tomlkit.table(is_super_table=False)
            _remark(section, MAIL_HEADING if name == "mail" else field.description)
            _fill(section, part, mail_set if name == "mail" else None, nested=True)
            document.add(name, section)
    return tomlkit.dumps(document)


def _fill(
    table: tomlkit.TOMLDocument | Table,
    chosen: Settings,
    live: Container[str] | None = None,
    nested: bool = False,
) -> None:
    values = chosen.model_dump(mode="json")
    fields = type(chosen).model_fields
    # In TOML, plain values must come before any sub-table.
    for name in sorted(fields, key=lambda name: _is_long(values[name])):
        field, value = fields[name], getattr(chosen, name)
        if isinstance(value, Settings) and not nested:
            continue
        if _is_long(values[name]):
            section = tomlkit.table(is_super_table=False)
            _remark(section, field.description)
            section.update({key: _inline(item) for key, item in values[name].items()})
            table.add(name, section)
            continue
        table.add(tomlkit.nl())
        _remark(table, field.description)
        shown = f"{value:%H:%M}" if isinstance(value, time) else _inline(values[name])
        if value is None or (live is not None and name not in live):
            example = (field.examples or [""])[0] if value is None else shown
            table.add(tomlkit.comment(f"{name} = {tomlkit.item(example).as_string()}"))
        else:
            table.add(name, shown)


def _remark(table: tomlkit.TOMLDocument | Table, words: str | None) -> None:
    for line in textwrap.wrap(words or "", WIDTH):
        table.add(tomlkit.comment(line))


def _is_long(value: Any) -> bool:
    return isinstance(value, dict) and len(value) > 4


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    inline = tomlkit.inline_table()
    inline.update({key: _inline(item) for key, item in value.items()})
    return inline
