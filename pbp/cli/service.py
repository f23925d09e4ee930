"""pbp service"""

import logging
import os
from logging.handlers import RotatingFileHandler
from pathlib import Path

import click

from pbp.admin.service.service import Service
from pbp.cli.serving import serve_until_stopped, start_logging
from pbp.cli.terminal import folder, say
from pbp.refusal import Refusal, in_words

LOG_BYTES = 1_000_000

folders_argument = click.argument(
    "folders", metavar="[DIR]...", nargs=-1, type=click.Path(file_okay=False, path_type=Path)
)


@click.group()
def service() -> None:
    """Run games in the background, starting again whenever the computer does."""


@service.command()
@folders_argument
def install(folders: tuple[Path, ...]) -> None:
    """Run this game, or those named, unattended from now on.

    It uses systemd on Linux, launchd on a Mac and Task Scheduler on Windows.
    """
    ours = _service()
    when = ours.add(folders or [folder()])
    _list_games(ours, "The service is running")
    say(f"{when}\nIts log is {ours.log}.")


@service.command()
@folders_argument
def remove(folders: tuple[Path, ...]) -> None:
    """Stop running this game, or those named, unattended. The campaign itself is kept."""
    ours = _service()
    ours.remove(folders or [folder()])
    if ours.plan().games:
        _list_games(ours, "The service is now running only")
    else:
        say("The service has been stopped and removed.")


@service.command()
def status() -> None:
    """Show whether the service is running, its games, and the end of its log."""
    ours = _service()
    if not ours.plan().games:
        raise Refusal("No game runs unattended. “pbp service install” sets one to.")
    running = ours.is_running()
    _list_games(ours, f"The service {'is' if running else 'should be'} running")
    say("\n  ".join([f"Its log is {ours.log}, which ends:", *ours.latest_log()]))
    if not running:
        raise Refusal("It is not running. Mend what the log says, and run “pbp service install”.")


@service.command(hidden=True)
@click.argument("home", type=click.Path(file_okay=False, path_type=Path))
def run(home: Path) -> None:
    """Serve the service's games. This is what the system starts."""
    ours = Service(home)
    start_logging(
        RotatingFileHandler(ours.log, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    )
    try:
        plan = ours.plan()
        os.environ.update(plan.environment)
        os.chdir(Path.home())
        serve_until_stopped(plan.games, ours.running())
    except Exception as problem:
        # a service's standard error is never seen
        logging.getLogger("pbp").error(in_words(problem))
        raise


def _service() -> Service:
    return Service(Path(click.get_app_dir("pbp")))


def _list_games(ours: Service, heading: str) -> None:
    say("\n  ".join([f"{heading}:", *map(str, ours.plan().games)]))
