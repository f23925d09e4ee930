"""Paths on the command line, for Windows, whose shells leave `~` and `*` to the program."""

import glob
import os
from itertools import pairwise

import click


def expanded(command: click.Command, args: list[str]) -> list[str]:
    """Expand only the words that `command` takes as paths. Click would expand a post's too."""
    if isinstance(command, click.Group) and args and args[0] in command.commands:
        return [args[0], *expanded(command.commands[args[0]], args[1:])]
    takes_path = {
        name: _is_path(option)
        for option in command.params
        if isinstance(option, click.Option) and not option.is_flag
        for name in option.opts
    }
    bare_words_are_paths = any(
        _is_path(param) for param in command.params if isinstance(param, click.Argument)
    )
    words = []
    for before, word in pairwise(["", *args]):
        words += _matches(word) if takes_path.get(before, bare_words_are_paths) else [word]
    return words


def _is_path(param: click.Parameter) -> bool:
    return isinstance(param.type, click.Path | click.File)


def _matches(word: str) -> list[str]:
    # As a Path, a forum's URL would lose a slash. Brackets are ordinary letters in Windows names.
    word = os.path.expanduser(word)  # noqa: PTH111
    return sorted(glob.glob(word.replace("[", "[[]"))) or [word]  # noqa: PTH207
