"""Faults to inject into a pbp process, from outside the product."""

import os
import resource
import signal
from itertools import count

from sqlmodel import Session

from pbp.mail.transport.imap import Mailbox
from pbp.mail.transport.smtp import Courier
from pbp.service import backoff
from pbp.service.incoming import inbox
from pbp.service.server import listening, scheduler


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_at_boundary(number):
    """The boundaries lie before and after each download, commit and send."""
    boundaries = count(1)

    def bounded(step):
        def run(*args):
            if next(boundaries) == number:
                _die()
            result = step(*args)
            if next(boundaries) == number:
                _die()
            return result

        return run

    for owner, name in ((Mailbox, "_download"), (Session, "commit"), (Courier, "send")):
        setattr(owner, name, bounded(getattr(owner, name)))


def die_reading(poison):
    examine = inbox.examine
    inbox.examine = lambda batch, *args: (
        _die() if any(poison in raw for raw, _ in batch.values()) else examine(batch, *args)
    )


def fill_disk(room):
    """No file can be written past this many bytes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))


def hurry():
    """Shorten the server's pauses, all but those after a refused login."""
    backoff.PAUSES = (0.05, 0.1)
    scheduler.GLANCE_SECONDS = 0.05
    listening.FRESH_SECONDS = 0
    scheduler.GRACE_SECONDS = 0.3
