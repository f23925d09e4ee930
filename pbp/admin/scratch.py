"""A temporary folder that is removed when the work ends, or by a later run if pbp is killed."""

import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import current_thread, main_thread

from filelock import FileLock

_PREFIX = ".pbp-unfinished-"
_LEFT_BY_0_2 = (".pbp-backup-", ".pbp-restore-")
_LOCK = ".lock"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    sweep(parent)
    with (
        _tidy_exit(),
        TemporaryDirectory(prefix=_PREFIX, dir=parent) as scratch,
        FileLock(Path(scratch, _LOCK)),
    ):
        yield Path(scratch)


def sweep(parent: Path) -> None:
    """Remove what a kill or a power cut left here. A folder that is in use is locked."""
    for prefix in (_PREFIX, *_LEFT_BY_0_2):
        for folder in parent.glob(f"{prefix}*"):
            with suppress(OSError):  # filelock's Timeout among them
                with FileLock(folder / _LOCK, blocking=False):
                    pass
                shutil.rmtree(folder)


@contextmanager
def _tidy_exit() -> Iterator[None]:
    """Make a closed terminal or a shutdown raise SystemExit, so that clean-up code still runs."""
    with ExitStack() as handlers:
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if current_thread() is main_thread() else ():
            if (number := getattr(signal, name, None)) and signal.getsignal(
                number
            ) == signal.SIG_DFL:
                signal.signal(number, lambda caught, _: sys.exit(128 + caught))
                handlers.callback(signal.signal, number, signal.SIG_DFL)
        yield
