"""What a running campaign needs done: fetch, resolve, do what the clock says is due, send."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial

from pbp.mail.transport.imap import Mailbox
from pbp.service import credentials
from pbp.service.campaign import Campaign, now
from pbp.service.clock import deadlines
from pbp.service.incoming import collecting, inbox
from pbp.service.keeping import backups
from pbp.service.nightly import digest
from pbp.service.outages import watching
from pbp.service.outgoing import outbox
from pbp.service.outgoing.lines import Line
from pbp.service.outgoing.runner import sending_meanwhile

Duty = Callable[[], object]

PLAYING = "playing posts"
SENDING = "sending mail"
POLL_BATCH = 200
"""Faster than a server's batch, for memory that a poll soon gives back."""
BACKLOG = 750
"""Mails. For fewer, a second process would not have started before the work was done."""


def poll(campaign: Campaign, progress: Callable[[int], object] = int) -> None:
    """An outage is raised only after all that does not depend on it has been done."""
    work = of(campaign, progress) | {PLAYING: partial(_resolve_backlog, campaign, progress)}
    _do_all([partial(_fetch, campaign), *work.values()])


def of(
    campaign: Campaign, progress: Callable[[int], object], line: Line | None = None
) -> dict[str, Duty]:
    """All but fetching, in order, by the names that the log uses. None needs another to work."""
    return {
        PLAYING: partial(inbox.resolve, campaign, progress),
        "keeping deadlines": partial(deadlines.keep_time, campaign),
        "writing the digest": partial(digest.send_if_due, campaign),
        SENDING: partial(outbox.deliver, campaign, progress, line),
        "the nightly backup": partial(backups.keep_nightly, campaign),
    }


def open_mailbox(campaign: Campaign) -> Mailbox:
    settings = campaign.settings
    server, login = credentials.server(settings, "imap"), credentials.login(settings)
    return Mailbox(server, login, settings.mail.folder)


def _resolve_backlog(campaign: Campaign, progress: Callable[[int], object]) -> None:
    with campaign.looking() as sitting:
        due = sitting.intray.count_due(sitting.now)
    shared = due >= BACKLOG and campaign.clock is now  # the second process tells its own time
    with sending_meanwhile(campaign.folder) if shared else nullcontext():
        inbox.resolve(campaign, progress, _tapering(due))


def _tapering(due: int) -> Iterator[int]:
    """Batch sizes that shrink towards the end, so that little is then left to send."""
    while due > inbox.BATCH:
        yield (size := min(due // 2, POLL_BATCH))
        due -= size


def _fetch(campaign: Campaign) -> None:
    with watching(campaign, "imap"), open_mailbox(campaign) as mailbox:
        collecting.collect(campaign, mailbox)


def _do_all(work: Iterable[Duty]) -> None:
    """Go on past a failure, and raise the first at the end."""
    failures = []
    for duty in work:
        try:
            duty()
        except Exception as failure:
            failures.append(failure)
    if failures:
        raise failures[0]
