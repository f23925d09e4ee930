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
    """If the work fails, all that it added is taken away again."""
    check_vacant(folder)
    new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
    before = set() if new_folders else set(folder.iterdir())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not before:  # a folder with other things in it is not ours to close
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
