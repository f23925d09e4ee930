"""The rules that a campaign can play. Each is imported only by a campaign that plays it."""

from collections.abc import Collection
from importlib import import_module

from pbp.game.house import House
from pbp.game.ruleset import Ruleset

MODULES = {
    "bretwalda": "pbp.rulesets.bretwalda",
    "gritwit": "pbp.rulesets.gritwit",
}
"""The rulebooks that are written in Python. Each module has a `RULESET`."""

FREEFORM = "freeform"
READY = (FREEFORM, "pbta", "old-school", "percentile", "fudge", "dice-pool")
"""The systems that ship as a file, each in the folder of its name under campaigns/."""

SHIPPED = (*MODULES, *READY)

FILE = "system.toml"
"""The name of a campaign's rules file. As the `rules` setting, it means the QM's own system."""


def names() -> list[str]:
    return [*MODULES, *READY, FILE]


def house(name: str) -> type[House]:
    return load(name).house if name in MODULES else House


def load(name: str, text: str | None = None, commands: Collection[str] = ()) -> Ruleset:
    """Load a ruleset. `text` is the campaign's rules file, whose verbs must avoid `commands`."""
    if text is None:
        ruleset: Ruleset = import_module(MODULES[name]).RULESET
        return ruleset
    from pbp.rulesets import systems

    if name in MODULES:
        return systems.with_tables(load(name), text)
    return systems.ruleset_of(text, commands)
