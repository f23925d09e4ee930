"""The commands' names and options, drawn ahead of time so that Tab need not load the game."""

import json
import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import click

FILE = Path(__file__).with_name("outline.json")
"""Written by scripts/docs. Under "" are the commands of every game, then each ruleset's own."""

CommandSketch = dict[str, Any]


def sketches(ctx: click.Context) -> dict[str, CommandSketch]:
    """The commands of the campaign in hand or, outside one, those that every game has."""
    return _for_folder(Path(ctx.find_root().params.get("folder") or ".").expanduser())


def sketch(ctx: click.Context, name: str) -> click.Command | None:
    """A command that can be completed, but not run."""
    outline = sketches(ctx).get(name)
    return _command(name, outline) if outline else None


@cache
def _for_folder(folder: Path) -> dict[str, CommandSketch]:
    games = json.loads(FILE.read_text(encoding="utf-8"))
    rules = ""
    with suppress(OSError, ValueError):
        written = tomllib.loads((folder / "campaign.toml").read_text("utf-8-sig"))
        rules = str({name.lower(): value for name, value in written.items()}.get("rules")).lower()
        rules = re.sub(r"\band\b|\W", "", rules)  # “Grit and Wit” is gritwit
    if rules and rules not in games:
        from pbp.cli.drawing import own_commands  # the rules are in a file that the QM may edit

        games[rules] = own_commands(folder)
    return dict(sorted((games[""] | games.get(rules, {})).items()))


def _command(name: str, outline: CommandSketch) -> click.Command:
    if "commands" in outline:
        commands = {word: _command(word, each) for word, each in outline["commands"].items()}
        return click.Group(name, commands, short_help=outline["help"])
    params: list[click.Parameter] = [
        click.Option([option], is_flag=takes is None, type=_type(takes), help=words)
        for option, takes, words in outline["options"]
    ]
    params.append(click.Argument(["words"], nargs=-1, type=_type(outline["words"])))
    return click.Command(name, params=params, short_help=outline["help"])


def _type(takes: str | list[str] | None) -> click.ParamType[Any] | None:
    if isinstance(takes, str):
        return click.Path(file_okay=takes == "file")
    return click.Choice(takes) if takes else None
