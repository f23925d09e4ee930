"""pbp backup and pbp restore"""

import time
from pathlib import Path

import click

from pbp import app
from pbp.admin import backups, restoring
from pbp.admin.backup_file import MEGABYTE
from pbp.cli.terminal import open_campaign, progress, say


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the whole campaign into one file. It is safe while the server runs."""
    campaign = open_campaign()
    with progress("Megabytes", campaign.database.path.stat().st_size // MEGABYTE) as advance:
        backups.back_up(campaign, file, advance)
    say(f"{campaign.settings.name} is backed up in {file}. It holds every secret: keep it private.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def restore(file: Path, folder: Path) -> None:
    """Bring a backup back, in a new folder.

    A backup cannot know what was answered after it was made, so all mail in doubt is held for you
    to decide. Stop the original game first.
    """
    with progress("Megabytes") as advance:
        held = restoring.restore(file, folder, app.open_campaign, advance)
    with open_campaign(folder).read() as tx:
        say(tx.phrase("keeping.restored", campaign=tx.settings, folder=folder, held=held))
    # Mail is dated in whole seconds, so wait out this second. Whatever arrives after it is new.
    time.sleep(max(held.restored.timestamp() - time.time(), 0))
