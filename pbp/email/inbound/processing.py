"""Working through stored mail in batches. No network call happens inside a transaction."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from operator import attrgetter
from threading import Lock

from filelock import FileLock

from pbp.campaign.campaign import Campaign, Transaction
from pbp.email.inbound import confirmations
from pbp.email.inbound.parsing import Batch, examine, verifier
from pbp.email.inbound.triage import triage
from pbp.store.database import StorageFault
from pbp.store.inbox import MailSummary
from pbp.store.tables import Inbound, InboundStatus

BATCH = 100
BATCH_BYTES = 2_000_000
MAX_ATTEMPTS = 3

# A mail that has failed before is retried alone. If it kills the process, no other is blamed.
_ONE_SUSPECT_AT_A_TIME = Lock()


def resolve(campaign: Campaign, progress: Callable[[int], object] = int) -> None:
    """Deal with every stored mail that is due. `progress` is told how many."""
    if _next_due(campaign):
        _resolve_due(campaign, progress)
    confirmations.ask_about_the_rest(campaign)


def _resolve_due(campaign: Campaign, progress: Callable[[int], object]) -> None:
    verifier()  # a bad setting is refused now, and not blamed on a mail
    with FileLock(campaign.folder / ".resolve.lock"):
        while first := _next_due(campaign):
            with _ONE_SUSPECT_AT_A_TIME if first.attempts else nullcontext():
                done = _attempt(campaign, _claim(campaign, BATCH))
            progress(done)


def _next_due(campaign: Campaign) -> Inbound | None:
    with campaign.read() as tx:
        return next(iter(tx.inbox.due(tx.now, 1)), None)


def _attempt(campaign: Campaign, batch: Batch) -> int:
    try:
        _resolve_together(campaign, batch)
    except StorageFault as fault:
        _uncount_attempt(campaign, batch, str(fault))
        raise
    except Exception as bug:
        # There is no telling which mail of a batch failed, so each will be retried alone.
        if len(batch) > 1:
            return 0
        logging.getLogger("pbp").debug("while resolving mail", exc_info=True)
        _park_all(campaign, batch, f"{type(bug).__name__}: {bug}"[:200])
    return len(batch)


def _claim(campaign: Campaign, most: int) -> Batch:
    """Take the next batch, counting the attempt first so that it counts even if pbp crashes."""
    with campaign.write(durable=False) as tx:
        due = tx.inbox.due(tx.now, most)
        if due and due[0].attempts >= MAX_ATTEMPTS:
            _park(tx, due[0], f"pbp stopped {MAX_ATTEMPTS} times while reading it")
            return {}
        batch = _untried_that_fit(due) or due[:1]
        numbers = [mail.id for mail in batch]
        tx.inbox.count_attempts(numbers, 1)
        raw = tx.inbox.raw(numbers)
        return {mail.id: (raw[mail.id], mail.vouched) for mail in batch}


def _untried_that_fit(due: list[Inbound]) -> list[Inbound]:
    batch, size = [], 0
    for mail in due:
        if mail.attempts or (size := size + mail.size) > BATCH_BYTES:
            break
        batch.append(mail)
    return batch


def _resolve_together(campaign: Campaign, batch: Batch) -> None:
    parsed_mails = examine(batch, campaign)
    with campaign.write() as tx:
        mails = sorted(tx.inbox.numbered(list(batch)), key=attrgetter("arrived"))
        put_off = [mail for mail in tx.inbox.put_off() if mail.id not in batch]
        for mail in mails:
            if mail.status == InboundStatus.WAITING:
                triage(tx, mail, parsed_mails[mail.id], put_off)
        tx.inbox.drop_raw(mails)


def _park_all(campaign: Campaign, batch: Batch, why: str) -> None:
    try:
        with campaign.write() as tx:
            for mail in tx.inbox.numbered(list(batch)):
                if mail.status == InboundStatus.WAITING:
                    _park(tx, mail, why)
                else:  # the bug struck after the commit, and a second try would play it twice
                    tx.events.append(f"mail {mail.id} is dealt with, but then: {why}")
    except Exception:
        # Not even a notice can be written, so the fault is the campaign's, such as a template's.
        _uncount_attempt(campaign, batch, why)
        raise


def _uncount_attempt(campaign: Campaign, batch: Batch, why: str) -> None:
    """Take back an attempt that failed through no fault of the mail, if that can be written."""
    with campaign.write(durable=False) as tx:
        tx.inbox.count_attempts(list(batch), -1, why)


def _park(tx: Transaction, mail: Inbound, why: str) -> None:
    mail.status, mail.why = InboundStatus.PARKED, why
    tx.events.append(f"mail {mail.id} is parked; “pbp held” says why")
    tx.notify_qms("notices.parked", mail=MailSummary.of(mail))
