"""Draws pbp/cli/outline.json, from which help and completion are served."""

import json
import re

import click

from pbp.app import rulebook
from pbp.cli.main import COMMANDS, main
from pbp.cli.outline import CommandSketch
from pbp.cli.verbs import shell_command

RULESETS = ("bretwalda", "gritwit")


def drawn() -> str:
    """From the fixed commands and each ruleset's verbs."""
    ctx = click.Context(main, **main.context_settings)
    fixed = {name: _draw(command) for name in COMMANDS if (command := main.get_command(ctx, name))}
    games = {rules: _verbs(rules) | fixed for rules in RULESETS}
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


def _verbs(rules: str) -> dict[str, CommandSketch]:
    verbs = {verb.name: _draw(shell_command(verb)) for verb in rulebook(rules).verbs}
    commands = {name: outline for name, outline in verbs.items() if " " not in name}
    for name in sorted(verbs.keys() - commands.keys()):
        first, second = name.split(" ", 1)
        command = commands.setdefault(first, {"commands": {}})
        if "commands" in command:
            command["commands"][second] = verbs[name]
            command["help"] = f"{', '.join(command['commands']).capitalize()}."
        else:  # “turn extend” beside “turn”
            command["words"].append(second)
    return commands


def _draw(command: click.Command) -> CommandSketch:
    summary = command.get_short_help_str(100)
    if isinstance(command, click.Group):
        return {
            "help": summary,
            "commands": {n: _draw(c) for n, c in command.commands.items() if not c.hidden},
        }
    options = [
        [option.opts[0], None if option.is_flag else _takes(option), option.help]
        for option in command.params
        if isinstance(option, click.Option) and not option.hidden
    ]
    arguments = [_takes(param) for param in command.params if isinstance(param, click.Argument)]
    return {"help": summary, "options": options, "words": next(filter(None, arguments), [])}


def _takes(param: click.Parameter) -> str | list[str]:
    """A kind of path, or the words that can be offered."""
    if isinstance(param.type, click.Path | click.File):
        return "file" if getattr(param.type, "file_okay", True) else "folder"
    if isinstance(param.type, click.Choice):
        return list(param.type.choices)
    choices = re.findall(r"[\w-]+(?:\|[\w-]+)+", param.metavar or "")
    return [word for choice in choices for word in choice.split("|")]
