"""A second process that sends a backlog's receipts while the rest of it is still being played.

A thread would only take turns with the playing. The send lock keeps the two processes apart.
"""

import gc
import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from pbp.service.opening import open_campaign
from pbp.service.outgoing import outbox

PAUSE_SECONDS = 0.05
BATCH = 400
"""Large, since after each it must wait for the parent to let go of the database."""


@contextmanager
def sending_meanwhile(folder: Path) -> Iterator[None]:
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    runner = context.Process(target=_keep_sending, args=(folder, theirs))
    runner.start()
    try:
        yield
    finally:
        ours.close()
        runner.join()


def _keep_sending(folder: Path, parent: Connection) -> None:
    """Stops when the parent closes its end of the pipe, or dies."""
    # The parent sends whatever is left, so it meets any trouble again and reports it.
    with suppress(Exception, KeyboardInterrupt):
        campaign = open_campaign(folder)
        gc.freeze()  # or the collector walks every library once more on the way out
        while not parent.poll(PAUSE_SECONDS):
            outbox.deliver(campaign, most=BATCH)
