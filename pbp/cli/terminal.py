"""What the commands share: the campaign in hand, files in, and words out."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import click
from pydantic_core import to_json

from pbp import app
from pbp.campaign.campaign import Campaign
from pbp.game.members import FIRST_QM
from pbp.game.splitting import cleaned
from pbp.refusal import Refusal

MAX_FILE_BYTES = 20_000_000

as_option = click.option(
    "--as", "name", default=FIRST_QM, metavar="NAME", help="As this player, with their rights."
)
scene_option = click.option("--scene", metavar="NUMBER", help="In this scene of a split party.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")


class Wordy(click.Command):
    """Takes words that start with a dash, such as `-1` or a line of dialogue."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]  # as an option, -h would be found in “- Who goes there?”

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["--help" if word == "-h" else word for word in args])


def folder() -> Path:
    chosen: Path = click.get_current_context().find_root().params["folder"]
    return chosen


def open_campaign(path: Path | None = None) -> Campaign:
    campaign = app.open_campaign(path or folder())
    click.get_current_context().call_on_close(campaign.database.close)
    if campaign.rules_problem and sys.stderr.isatty():  # cron would mail it every minute
        click.echo(f"{campaign.rules_problem} The last good file is in use.", err=True)
    return campaign


def read_text(file: IO[bytes], limit: int = MAX_FILE_BYTES) -> str:
    if len(content := file.read(limit + 1)) > limit:
        raise Refusal(f"{file.name} is over the limit of {limit // 10**6} MB.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(f"{file.name} is not UTF-8 text. Save it again as UTF-8.") from None


def say(text: str) -> None:
    """Print text without control characters, since it may come from anyone's mail."""
    click.echo(cleaned(text))


def print_json(value: Any) -> None:
    click.echo(to_json(value, indent=2).decode())


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """A bar for long work, on a terminal. Call what it yields with the amount done."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.advance(task, done)
