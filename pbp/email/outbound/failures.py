"""What becomes of a mail that did not go, may not have gone, or came back."""

import logging
import re
from datetime import timedelta

from pbp.campaign.campaign import Campaign, Transaction
from pbp.email.outbound.mailer import report_undelivered
from pbp.email.protocol import tokens
from pbp.email.protocol.transport.smtp import VERDICT_TIMEOUT, InDoubt, Unanswered
from pbp.store.tables import Outbound, OutboundStatus

FIRST_RETRY = timedelta(minutes=1)
LONGEST_WAIT = timedelta(hours=1)
GIVE_UP_AFTER = 100
"""How many times a mail is tried, which takes about four days. Tries in an outage do not count."""
MOST_COPIES = 3
"""The most times that a mail is sent when the server never says whether it was delivered."""
AFTER_A_LIMIT = (timedelta(hours=1), timedelta(hours=6), timedelta(hours=24))
"""How long to wait before each resending of a mail that bounced as over the provider's limit."""

_OVER_THE_LIMIT = re.compile(
    r"limit for sending|sending (?:limit|quota)|\b5\.4\.[56]\b|try again later", re.IGNORECASE
)


def put_off(campaign: Campaign, mail: Outbound, why: Exception) -> None:
    if mail.attempts >= GIVE_UP_AFTER:
        give_up(campaign, mail, why)
    else:
        _delay(campaign, mail, why, min(FIRST_RETRY * 2 ** min(mail.attempts, 10), LONGEST_WAIT))


def give_up(campaign: Campaign, mail: Outbound, why: Exception) -> None:
    mail.why = tokens.redacted(str(why))
    with campaign.write() as tx:
        report_undelivered(tx, mail, OutboundStatus.FAILED)
        tx.outbox.mark(mail.id, status=OutboundStatus.FAILED, why=mail.why)
    campaign.log(f"{mail.kind} to {mail.recipient} failed. {mail.why}", logging.WARNING)


def note_doubt(campaign: Campaign, mail: Outbound, doubt: InDoubt) -> None:
    """Record that a mail may have been sent. It counts against the cap, and is sent again later."""
    with campaign.write() as tx:
        tx.outbox.mark(mail.id, copies=mail.copies + 1, sent=tx.now)
    if mail.copies + 1 >= MOST_COPIES:
        give_up(campaign, mail, doubt)
    else:
        listening = timedelta(seconds=VERDICT_TIMEOUT if isinstance(doubt, Unanswered) else 0)
        _delay(campaign, mail, doubt, listening + 5 * FIRST_RETRY * mail.copies)


def note_returned(tx: Transaction, mail: Outbound, reason: str) -> None:
    """Record a bounce. A mail bounced as over a sending limit, as Gmail does, is queued again."""
    mail.why, copies = tokens.redacted(reason), max(mail.copies, 1)
    if _OVER_THE_LIMIT.search(reason) and mail.can_be_resent and copies <= len(AFTER_A_LIMIT):
        mail.status, mail.not_before = OutboundStatus.QUEUED, tx.now + AFTER_A_LIMIT[copies - 1]
        mail.attempts += 1
    else:
        report_undelivered(tx, mail, OutboundStatus.BOUNCED)
        mail.status = OutboundStatus.BOUNCED


def _delay(campaign: Campaign, mail: Outbound, why: Exception, wait: timedelta) -> None:
    words = tokens.redacted(str(why))
    with campaign.write() as tx:
        tx.outbox.mark(mail.id, attempts=mail.attempts + 1, not_before=tx.now + wait, why=words)
    if not mail.attempts:
        campaign.log(f"{mail.kind} to {mail.recipient} is delayed. {words}", logging.WARNING)
