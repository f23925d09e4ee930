"""Choosing the mail that goes next."""

from typing import NamedTuple

from pbp.campaign.campaign import Transaction
from pbp.email.outbound import daily_cap
from pbp.email.outbound.daily_cap import Allowance
from pbp.email.outbound.mailer import report_undelivered
from pbp.email.outbound.relays import RelayWriter
from pbp.refusal import in_words
from pbp.store.outbox import BATCH_BYTES
from pbp.store.tables import Outbound, OutboundStatus

GATHERED_AT_ONCE = 1_000
"""The most relays gathered in one transaction. No post can be played while they are rendered."""


class Outgoing(NamedTuple):
    mail: Outbound
    raw: bytes


def is_any_due(tx: Transaction, sent_by_others: int) -> bool:
    """Whether any mail can be sent now. This only reads, as a server asks every few seconds."""
    if not tx.outbox.any_due(tx.now):
        return False
    allowance = daily_cap.allowance(tx, sent_by_others)
    return bool(
        tx.outbox.waiting(tx.now - allowance.hold, 1)
        or (allowance.left != 0 and tx.outbox.due(tx.now, 1))
    )


def next_batch(tx: Transaction, most: int, sent_by_others: int) -> list[Outgoing]:
    """Return the mail to send next: answers to members' own mail if any, or else the oldest."""
    allowance, writer = daily_cap.allowance(tx, sent_by_others), RelayWriter(tx)
    most = most if allowance.left is None else min(most, allowance.left)
    if allowance.is_spent and daily_cap.warn_once(tx):
        return _written(tx, writer, tx.outbox.latest(len(tx.table().qms()))[:most])
    answers = tx.outbox.answers(tx.now, most)
    return _written(tx, writer, answers or _rest(tx, writer, allowance, most))


def _rest(tx: Transaction, writer: RelayWriter, allowance: Allowance, most: int) -> list[Outbound]:
    outbox, long_enough = tx.outbox, tx.now - allowance.hold
    if allowance.is_spent:
        outbox.fold_relays(long_enough)
    writer.gather(outbox.waiting(long_enough, GATHERED_AT_ONCE))
    before_relays = outbox.all_but_relays(tx.now, most) if allowance.is_spent else []
    return before_relays or outbox.due(tx.now, most)


def _written(tx: Transaction, writer: RelayWriter, mails: list[Outbound]) -> list[Outgoing]:
    """Pair mails with their bytes, rendering relays as needed, until `BATCH_BYTES` is reached."""
    batch: list[Outgoing] = []
    room = BATCH_BYTES
    for mail in mails:
        if room > 0 and (raw := mail.raw or _composed(tx, writer, mail)):
            batch.append(Outgoing(mail, raw))
            room -= len(raw)
    return batch


def _composed(tx: Transaction, writer: RelayWriter, mail: Outbound) -> bytes | None:
    try:
        raw = writer.compose(mail)
    except Exception as fault:  # a bug in a QM's template must not hold up other mail
        mail.why = in_words(fault)
        report_undelivered(tx, mail, OutboundStatus.FAILED)
        mail.status = OutboundStatus.FAILED
        return None
    if not raw:
        mail.status = OutboundStatus.CLOSED
    return raw
