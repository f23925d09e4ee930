"""Saying why a member's mail was not played: to its author if that is safe, or else to the QMs."""

from datetime import datetime, timedelta

from pbp.campaign.campaign import Transaction
from pbp.email.inbound.authors import PROBABLE_AUTHOR, probable_authors
from pbp.email.inbound.parsing import hashed
from pbp.email.inbound.submissions import origin_of, thread_joined
from pbp.email.protocol.reading import Letter
from pbp.game.members import Member
from pbp.store.facts import Fact
from pbp.store.tables import Inbound, InboundStatus

DAY = timedelta(days=1)
NOTICES_A_DAY = 20
"""The most notices that one member is sent in a day. More may be a loop or a forger's flood."""
REPORTS_A_DAY = 5
"""The most reports about one member that the QMs get in a day. Their status lists the rest."""
REPORT_AGAIN_AFTER = timedelta(weeks=2)

_REPORTED = Fact("held.reported", dict[str, datetime])


def tell_author(
    tx: Transaction, mail: Inbound, letter: Letter, member: Member, kind: str, **facts: str
) -> None:
    """Answer with a notice or, if they have had too many today, hold the mail for the QMs."""
    if tx.outbox.count_written(member.key, "notice", tx.now - DAY) >= NOTICES_A_DAY:
        hold_for_qms(tx, mail, member, "it is one of many today that could not be played")
        return
    thread = thread_joined(tx, letter, member)
    origin = origin_of(tx, mail, letter, thread)
    tx.send_notice(member.key, kind, thread=thread, origin=origin, **facts)


def hold_for_qms(tx: Transaction, mail: Inbound, member: Member, why: str, words: str = "") -> None:
    """Hold a mail unanswered. The QMs hear once of all that have the same reason and `words`."""
    mail.status, mail.why = InboundStatus.ECHO, why
    if is_news(tx, member, why + words):
        tx.notify_qms("notices.unanswered", number=mail.id, name=member.name, why=why)


def note_probable_author(tx: Transaction, mail: Inbound, letter: Letter) -> None:
    """Tell the QMs if a stranger seems to be a member, at another address or a garbled one."""
    for member in probable_authors(tx, letter):
        tx.facts[PROBABLE_AUTHOR.of(mail.id)] = member.key
        if mail.sender:
            mail.why = f"not a member's address, but probably {member.name}'s"
            tx.notify_qms(
                "notices.probable_member", number=mail.id, sender=mail.sender, name=member.name
            )
        else:
            mail.why = f"its From cannot be read, but it may be {member.name}'s"
            if is_news(tx, member, mail.why):
                tx.notify_qms("notices.unreadable_sender", number=mail.id, name=member.name)


def is_news(tx: Transaction, member: Member, topic: str) -> bool:
    """Whether the QMs should be told of this about a member. If so, it is noted as told."""
    fact, digest = _REPORTED.of(member.key), hashed(topic)[:12]
    told = {
        each: at
        for each, at in (tx.facts[fact] or {}).items()
        if tx.now - REPORT_AGAIN_AFTER < at <= tx.now
    }
    if digest in told or sum(at > tx.now - DAY for at in told.values()) >= REPORTS_A_DAY:
        return False
    tx.facts[fact] = told | {digest: tx.now}
    return True
