"""Faults to inject into a pbp process, from outside the product."""

import os
import resource
import signal
from itertools import count

from sqlmodel import Session

from pbp.campaign.templates import Templates
from pbp.email import backoff
from pbp.email.inbound import processing
from pbp.email.protocol.transport.imap import Mailbox
from pbp.email.protocol.transport.smtp import SmtpClient
from pbp.server import listener, scheduler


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

    for owner, name in ((Mailbox, "_download"), (Session, "commit"), (SmtpClient, "send")):
        setattr(owner, name, bounded(getattr(owner, name)))


def die_reading(poison):
    examine = processing.examine
    processing.examine = lambda batch, *args: (
        _die() if any(poison in raw for raw, _ in batch.values()) else examine(batch, *args)
    )


def break_mail(while_exists):
    """No mail can be written until this file is gone."""
    render = Templates.render

    def broken(*args, **context):
        if while_exists.exists():
            raise KeyError("no_such_thing")
        return render(*args, **context)

    Templates.render = broken
    hurry()


def fill_disk(room):
    """No file can be written past this many bytes."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))


def hurry():
    """Shorten the server's pauses, all but those after a refused login."""
    backoff.PAUSES = (0.05, 0.1)
    scheduler.CHECK_SECONDS = 0.05
    listener.FRESH_SECONDS = 0
    scheduler.GRACE_SECONDS = 0.3
