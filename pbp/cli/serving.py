"""pbp serve, poll, receive and digest"""

import logging
import os
import signal
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from threading import Event

import click

from pbp.cli.terminal import folder, open_campaign, progress, say
from pbp.email.inbound import processing, saved_mail
from pbp.refusal import Refusal
from pbp.schedule.digest import nightly
from pbp.server import tasks


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path))
def serve(folders: tuple[Path, ...]) -> None:
    """Run games until stopped: mail as it arrives, deadlines, nightly digests and backups.

    Name several folders to run them all. Ctrl-C or SIGTERM stops it.
    """
    start_logging(logging.StreamHandler())
    serve_until_stopped(folders or [folder()], nullcontext())


def start_logging(handler: logging.Handler) -> None:
    logging.basicConfig(
        format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S", handlers=[handler]
    )
    logging.getLogger("pbp").setLevel("DEBUG" if os.environ.get("PBP_DEBUG") else "INFO")


def serve_until_stopped(folders: Sequence[Path], once_open: AbstractContextManager[object]) -> None:
    from pbp.server.scheduler import Scheduler  # poll, which cron runs often, needs no scheduler

    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with Scheduler(folders), once_open:
        # Windows runs no signal handler until a wait has ended.
        while not stop.wait(1):
            pass


@click.command()
def poll() -> None:
    """Fetch, resolve and send once, with any deadline or digest that is due, then exit."""
    logging.basicConfig(format="%(message)s")
    campaign = open_campaign()
    with progress("Mail") as advance:
        tasks.poll(campaign, advance)


@click.command()
@click.option("--trust", is_flag=True, help="Vouch for their From. All other checks still apply.")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
def receive(trust: bool, files: tuple[Path, ...]) -> None:
    """Take saved .eml files, by the same path as the mailbox."""
    campaign = open_campaign()
    stored = saved_mail.receive(campaign, (path.read_bytes() for path in files), trust=trust)
    with progress("Mail", len(files)) as advance:
        processing.resolve(campaign, advance)
    with campaign.read() as tx:
        for path, (number, is_new) in zip(files, stored, strict=True):
            mail = tx.inbox.get(number) if number else None
            say(f"{path}: {tx.phrase('host.received', mail=mail, is_new=is_new)}")


@click.command()
def digest() -> None:
    """Queue the digests that would go out tonight."""
    if not (campaign := open_campaign()).settings.has_mailbox:
        raise Refusal("This game has no mailbox. Use “pbp tally” and “pbp export bbcode -”.")
    queued = nightly.send_now(campaign)
    say(f"Digests queued: {queued}." if queued else "There is no news since the last digest.")
