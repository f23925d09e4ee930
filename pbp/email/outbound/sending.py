"""Send last. Each mail is noted as soon as the server takes it, so a crash repeats one at most."""

import logging
from collections.abc import Callable, Iterator
from datetime import timedelta
from time import monotonic

from filelock import FileLock

from pbp.campaign.campaign import Campaign
from pbp.email.outages import trouble, watching
from pbp.email.outbound import batches, daily_cap
from pbp.email.outbound.batches import Outgoing
from pbp.email.outbound.connection import SmtpConnection
from pbp.email.outbound.mailer import report_undelivered
from pbp.email.outbound.sent_journal import SentJournal, open_journal
from pbp.email.protocol import tokens
from pbp.email.protocol.transport.account import Outage
from pbp.email.protocol.transport.smtp import Rejected
from pbp.store.tables import Outbound, OutboundStatus

BATCH = 100
SETTLE_SECONDS = 1
"""A bounce counts only once its mail is marked as sent, so the marks must keep up."""
FIRST_RETRY = timedelta(minutes=1)
LONGEST_WAIT = timedelta(hours=1)
GIVE_UP_AFTER = 100
"""Attempts, which come to about four days. An outage uses none."""


def deliver(
    campaign: Campaign,
    progress: Callable[[int], object] = int,
    smtp: SmtpConnection | None = None,
    most: int = BATCH,
) -> int:
    """Send all that is due, on one connection and `most` at a time, and return how many went."""
    smtp = smtp or SmtpConnection()
    with campaign.read() as tx:
        smtp.sent_today[campaign.id] = daily_cap.count_sent(tx)
    if not _is_any_due(campaign, smtp):
        return 0

    sent = 0
    with FileLock(campaign.folder / ".send.lock"), smtp.turn(), open_journal(campaign) as journal:
        while _is_any_due(campaign, smtp):
            with campaign.write() as tx:
                batch = batches.next_batch(tx, most, smtp.sent_by_others(campaign.id))
            if not batch:
                continue
            with watching(campaign, "smtp"):
                for went in _send_each(campaign, batch, smtp, journal):
                    sent += went
                    smtp.sent_today[campaign.id] += went
                    progress(1)
    return sent


def _is_any_due(campaign: Campaign, smtp: SmtpConnection) -> bool:
    with campaign.read() as tx:
        return batches.is_any_due(tx, smtp.sent_by_others(campaign.id))


def _send_each(
    campaign: Campaign, batch: list[Outgoing], smtp: SmtpConnection, journal: SentJournal
) -> Iterator[bool]:
    client = smtp.client(campaign.settings)
    settled, others_went = monotonic(), False
    # Mail that has had trouble goes last, lest it be the cause and hold up the rest.
    for mail, raw in sorted(batch, key=lambda each: bool(each.mail.why)):
        try:
            client.send(campaign.settings.address, mail.recipient, raw)
        except Rejected as rejection:
            _put_off(campaign, mail, str(rejection), for_good=rejection.permanent)
            yield False
        except Outage as outage:
            if not (mail.why and others_went):
                _suspect(campaign, mail, outage)
                raise
            _put_off(campaign, mail, str(outage), for_good=False)
            yield False
        else:
            journal.note(mail.token)
            campaign.log(f"{mail.kind} sent to {mail.recipient}")
            if monotonic() - settled > SETTLE_SECONDS:
                journal.settle()
                settled = monotonic()
            others_went = True
            yield True
    journal.settle()


def _suspect(campaign: Campaign, mail: Outbound, outage: Outage) -> None:
    """One failure part-way is bad luck. A second in a row may be this mail's doing."""
    with campaign.write(durable=False) as tx:
        if trouble(tx, "smtp"):
            tx.outbox.mark(mail.id, why=tokens.redacted(str(outage)))


def _put_off(campaign: Campaign, mail: Outbound, why: str, *, for_good: bool) -> None:
    mail.why = tokens.redacted(why)
    give_up = for_good or mail.attempts >= GIVE_UP_AFTER
    with campaign.write() as tx:
        outbox = tx.outbox
        if give_up:
            report_undelivered(tx, mail, OutboundStatus.FAILED)
            outbox.mark(mail.id, status=OutboundStatus.FAILED, why=mail.why)
        else:
            later = tx.now + min(FIRST_RETRY * 2 ** min(mail.attempts, 10), LONGEST_WAIT)
            outbox.mark(mail.id, attempts=mail.attempts + 1, not_before=later, why=mail.why)
    if give_up or not mail.attempts:
        fate = "failed" if give_up else "is delayed"
        campaign.log(f"{mail.kind} to {mail.recipient} {fate}. {mail.why}", logging.WARNING)
