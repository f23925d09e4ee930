"""What a running campaign needs done: fetch, resolve, do what the clock says is due, send."""

from collections.abc import Callable, Iterable
from functools import partial

from pbp.admin import backups
from pbp.campaign.campaign import Campaign
from pbp.email import credentials
from pbp.email.inbound import fetching, processing
from pbp.email.outages import watching
from pbp.email.outbound import sending
from pbp.email.outbound.connection import SmtpConnection
from pbp.email.protocol.transport.imap import Mailbox
from pbp.forum.bookmark import is_due
from pbp.schedule import deadlines, timed_drafts, wrong_clock
from pbp.schedule.digest import nightly

Task = Callable[[], object]

PLAYING = "playing posts"
SENDING = "sending mail"
BACKING_UP = "the nightly backup"
FOLLOWING = "following the forum"


def poll(campaign: Campaign, progress: Callable[[int], object] = int) -> None:
    """Do all of a campaign's tasks once.

    A failure is raised only after the other tasks have run.
    """
    work = of(campaign, progress)
    # The forum comes after the mail, so that a slow one holds up none of it.
    forum: list[Task] = [partial(follow_forum, campaign), work[SENDING]]
    _do_all([partial(_fetch, campaign), *work.values(), *(forum if is_due(campaign) else [])])


def follow_forum(campaign: Campaign, progress: Callable[[int], object] = int) -> None:
    if is_due(campaign):
        from pbp.forum.following import keep_up  # most games never need the web client

        keep_up(campaign, progress)


def of(
    campaign: Campaign, progress: Callable[[int], object], smtp: SmtpConnection | None = None
) -> dict[str, Task]:
    """Return every task but fetching, in order, keyed by its name in the log.

    Each is independent.
    """
    return {
        "checking the clock": partial(wrong_clock.mend_dates, campaign),
        PLAYING: partial(processing.resolve, campaign, progress),
        "posting drafts": partial(timed_drafts.post_due_drafts, campaign),
        "keeping deadlines": partial(deadlines.keep_time, campaign),
        "writing the digest": partial(nightly.send_if_due, campaign),
        SENDING: partial(_send, campaign, progress, smtp),
        BACKING_UP: partial(backups.keep_nightly, campaign),
    }


def open_mailbox(campaign: Campaign) -> Mailbox:
    settings = campaign.settings
    server, login = credentials.server(settings, "imap"), credentials.login(settings)
    return Mailbox(server, login, settings.mail.folder)


def _fetch(campaign: Campaign) -> None:
    if not campaign.settings.has_mailbox:
        return
    with watching(campaign, "imap"), open_mailbox(campaign) as mailbox:
        fetching.collect(campaign, mailbox)


def _send(
    campaign: Campaign, progress: Callable[[int], object], smtp: SmtpConnection | None
) -> None:
    if campaign.settings.has_mailbox:
        sending.deliver(campaign, progress, smtp)


def _do_all(work: Iterable[Task]) -> None:
    """Run every task even if some fail, and then raise the first failure."""
    failures = []
    for task in work:
        try:
            task()
        except Exception as failure:
            failures.append(failure)
    if failures:
        raise failures[0]
