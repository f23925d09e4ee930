"""The `pbp` command. Only the subcommand in use is imported, so that help is instant."""

import os
import re
import sys
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import click

from pbp.cli import outline, paths
from pbp.game.prefixes import PREFIXES
from pbp.refusal import Refusal, in_words

COMMANDS = {
    "demo": "demo",
    "init": "creating",
    "serve": "serving",
    "service": "service",
    "poll": "serving",
    "receive": "serving",
    "digest": "serving",
    "post": "posting",
    "status": "reports",
    "log": "reports",
    "review": "review",
    "sheet": "sheets",
    "tally": "ballots",
    "import": "forum",
    "export": "exports",
    "verify": "exports",
    "doctor": "doctor",
    "password": "creating",
    "backup": "backups",
    "restore": "backups",
    "completion": "completion",
}
"""The shell's own commands, each with its module. Any other name is one of the game's verbs."""


class Pbp(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(outline.sketches(ctx))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if ctx.resilient_parsing:  # the shell is completing a word
            return outline.sketch(ctx, name)
        if name in COMMANDS:
            module = import_module(f"pbp.cli.{COMMANDS[name]}")
            command: click.Command = getattr(module, f"{name}_", None) or getattr(module, name)
            return command
        from pbp.cli.verbs import command_named

        return command_named(ctx, name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Take the first words as a post would have them: `secret 1d20`, `ooc: hello`."""
        name, *rest = args
        if name.lower() in PREFIXES and rest:
            found, command, rest = self.resolve_command(ctx, rest)
            # The option goes first, or it could be taken for a value or for text after `--`.
            rest.insert(1 if isinstance(command, click.Group) else 0, f"--{name.lower()}")
            return found, command, rest
        if re.match(r"\d*d[\d%f]", name, re.I):
            return super().resolve_command(ctx, ["roll", *args])
        name, colon, text = name.partition(":")
        words = [name.lower(), *filter(None, [colon + text]), *rest]
        found, command, rest = super().resolve_command(ctx, words)
        if command and sys.platform == "win32":
            rest = paths.expanded(command, rest)
        return found, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sketches = outline.sketches(ctx)
        with formatter.section("Running a game"):
            formatter.write_dl([(name, sketches[name]["help"]) for name in COMMANDS])
        with formatter.section("Playing, here or in a post (pbp NAME --help explains one)"):
            formatter.write_text(", ".join(name for name in sketches if name not in COMMANDS))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as problem:
            if os.environ.get("PBP_DEBUG") and not isinstance(problem, Refusal):
                raise
            raise click.ClickException(in_words(problem)) from None


@click.group(cls=Pbp, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="PBP_CAMPAIGN",
    default=".",
    callback=lambda ctx, param, folder: folder.expanduser(),
    is_eager=True,  # help lists the verbs of this campaign's rules
    metavar="DIR",
    help="The campaign's folder. By default $PBP_CAMPAIGN, then the current folder.",
)
@click.version_option(package_name="pbp")
def main(folder: Path) -> None:
    """A game-master's assistant for play-by-post role-playing. New here? Try: pbp demo"""


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # Files and pipes get UTF-8. A roll is shown even where the terminal lacks a letter.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    main(prog_name="pbp", windows_expand_args=False)
