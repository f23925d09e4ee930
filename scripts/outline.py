"""Draws pbp/cli/outline.json, from which help and completion are served."""

import json

import click

from pbp.app import rulebook
from pbp.cli.drawing import draw, draw_verbs
from pbp.cli.main import COMMANDS, main
from pbp.cli.outline import CommandSketch

RULESETS = ("bretwalda", "gritwit")


def drawn() -> str:
    """From the fixed commands and each ruleset's verbs."""
    ctx = click.Context(main, **main.context_settings)
    fixed = {name: draw(command) for name in COMMANDS if (command := main.get_command(ctx, name))}
    games = {rules: draw_verbs(rulebook(rules)) | fixed for rules in RULESETS}
    first, *others = games.values()
    shared = {
        name: each for name, each in first.items() if all(o.get(name) == each for o in others)
    }
    own = {
        rules: {name: each for name, each in game.items() if name not in shared}
        for rules, game in games.items()
    }
    # A command to a line, so that a change is easy to review.
    return "{\n" + ",\n".join(_lines(*game) for game in {"": shared, **own}.items()) + "\n}\n"


def _lines(rules: str, commands: dict[str, CommandSketch]) -> str:
    lines = (f' "{name}": {json.dumps(commands[name], ensure_ascii=False)}' for name in commands)
    return f'"{rules}": {{\n' + ",\n".join(sorted(lines)) + "\n}"
