"""Building the outlines of commands, from which help and completion are served."""

import re
from contextlib import suppress
from pathlib import Path

import click

from pbp.app import ruleset_in
from pbp.cli.outline import CommandSketch
from pbp.cli.verbs import shell_command
from pbp.game.ruleset import Ruleset
from pbp.refusal import Refusal


def own_commands(folder: Path) -> dict[str, CommandSketch]:
    """Outline the commands that a campaign's rules add, or none if the rules cannot be read."""
    with suppress(Refusal):
        ruleset = ruleset_in(folder)
        own = {verb.name.split()[0] for verb in ruleset.verbs if verb not in ruleset.added_verbs}
        return {name: sketch for name, sketch in draw_verbs(ruleset).items() if name in own}
    return {}


def draw_verbs(ruleset: Ruleset) -> dict[str, CommandSketch]:
    verbs = {verb.name: draw(shell_command(verb)) for verb in ruleset.verbs}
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


def draw(command: click.Command) -> CommandSketch:
    summary = command.get_short_help_str(100)
    if isinstance(command, click.Group):
        shown = {name: draw(each) for name, each in command.commands.items() if not each.hidden}
        return {"help": summary, "commands": shown}
    options = [
        [option.opts[0], None if option.is_flag else _takes(option), option.help]
        for option in command.params
        if isinstance(option, click.Option) and not option.hidden
    ]
    arguments = [_takes(param) for param in command.params if isinstance(param, click.Argument)]
    return {"help": summary, "options": options, "words": next(filter(None, arguments), [])}


def _takes(param: click.Parameter) -> str | list[str]:
    """Return what a parameter can be completed with: "file", "folder" or a list of words."""
    if isinstance(param.type, click.Path | click.File):
        return "file" if getattr(param.type, "file_okay", True) else "folder"
    if isinstance(param.type, click.Choice):
        return list(param.type.choices)
    choices = re.findall(r"[\w-]+(?:\|[\w-]+)+", param.metavar or "")
    return [word for choice in choices for word in choice.split("|")]
