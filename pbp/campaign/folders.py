"""Making a campaign's folder, whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pbp import private_files
from pbp.campaign import settings
from pbp.campaign.campaign import DATABASE
from pbp.refusal import Refusal


def check_vacant(folder: Path) -> None:
    # A journal left by another database would be replayed into the new one.
    if (folder / settings.FILE).exists() or any(folder.glob(f"{DATABASE}*")):
        raise Refusal(f"There is already a campaign in {folder}. Choose another folder.")


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Create a campaign's folder for the block to fill, and remove what was added if it fails."""
    check_vacant(folder)
    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    before = set() if new_folders else set(folder.iterdir())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not before:  # leave the permissions of a folder that already held files
            private_files.restrict(folder)
        yield
    except BaseException:
        with suppress(OSError):
            for path in set(folder.iterdir()) - before:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        for each in new_folders:
            with suppress(OSError):
                each.rmdir()
        raise
