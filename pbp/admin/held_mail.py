"""The QM deals with mail that is held, parked or undelivered."""

from typing import Annotated

from pbp.campaign.campaign import CampaignTable
from pbp.email.inbound.authors import registered
from pbp.email.protocol.reading import read
from pbp.game.members import Member, Role
from pbp.game.values import NUMBER, Reads
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.reports.review import text_of
from pbp.store.inbox import HELD, MailSummary
from pbp.store.tables import Inbound, InboundStatus, Outbound, OutboundStatus

LISTED = 30


def _held_mail(table: CampaignTable, word: str) -> Inbound:
    mail = table.tx.inbox.get(NUMBER.read(table, word))
    if not mail or mail.status not in (*HELD, InboundStatus.AUTOMATIC, InboundStatus.DISCARDED):
        raise Refusal(f"Mail {word} is not being held. “held” lists what is.")
    return mail


def _playable_mail(table: CampaignTable, word: str) -> Inbound:
    mail = _held_mail(table, word)
    if not mail.size:
        raise Refusal(
            f"The mail server has not handed over mail {mail.id}. Look for it in the game's "
            "mailbox, and ask its author to send it again."
        )
    return mail


def _held_back(table: CampaignTable, word: str) -> Outbound:
    ours = table.tx.outbox.get(NUMBER.read(table, word))
    if not ours or ours.status != OutboundStatus.HELD:
        raise Refusal(f"Our mail {word} is not being held back. “outbox list” shows what is.")
    return ours


Held = Annotated[Inbound, Reads(_held_mail, one_word=True)]
Playable = Annotated[Inbound, Reads(_playable_mail, one_word=True)]
HeldBack = Annotated[Outbound, Reads(_held_back, one_word=True)]


@verb(by=Role.QM, aside=True)
def held(table: CampaignTable, number: Held | None = None, *, machines: bool = False) -> None:
    """List the mail that is held or came from strangers, or read one.

    “machines” lists what was taken for a bounce or an automatic reply instead.

    [[held]] [[held 7]]
    """
    inbox = table.tx.inbox
    if not number:
        statuses = (InboundStatus.AUTOMATIC,) if machines else HELD
        mails = list(map(MailSummary.of, inbox.having(*statuses, most=LISTED)))
        table.reply("host.held", mails=mails, total=inbox.count(*statuses))
        return
    text = text_of(table.tx, number) if number.size else ""
    table.reply("host.held_mail", mail=MailSummary.of(number), text=text, secret=True)


@verb(by=Role.QM, aside=True)
def release(
    table: CampaignTable, number: Playable | None = None, *, restored: bool = False
) -> None:
    """Play a held mail, vouching that it is from whom it says.

    For a stranger's mail, first link the address to a member with “player link”.

    “restored” plays all the mail that a restore held. Such mail is not vouched for: it goes
    through the usual checks of its sender.

    [[release 7]] [[release restored]]
    """
    if bool(number) == restored:
        raise Refusal("Give a mail's number, or “restored”.")
    if not number:
        mails = table.tx.inbox.having(InboundStatus.RESTORED)
        for mail in mails:
            _try_again(mail)
        table.reply("keeping.released", mails=mails)
        return
    if number.status != InboundStatus.RESTORED:
        _vouch_for(table, number)
    _try_again(number)
    table.reply("host.released", mail=MailSummary.of(number))


def _vouch_for(table: CampaignTable, mail: Inbound) -> None:
    row = registered(table.tx.address_book.addresses, mail.sender)
    if not row or table.state.read_all(Member)[row.member].left:
        raise Refusal(
            f"{mail.sender or 'Its sender'} is not a member's address. "
            f"First: [[player link NAME {mail.sender or 'ADDRESS'}]]."
        )
    mail.vouched = mail.released = True


@verb(by=Role.QM, aside=True)
def discard(
    table: CampaignTable,
    number: Held | None = None,
    *,
    strangers: bool = False,
    restored: bool = False,
) -> None:
    """Set a held mail aside unplayed.

    “strangers” does so for all mail from unknown addresses, and “restored” for all that a restore
    held.

    [[discard 7]] [[discard strangers]]
    """
    if bool(number) + strangers + restored != 1:
        raise Refusal("Give a mail's number, “strangers” or “restored”.")
    status = InboundStatus.STRANGER if strangers else InboundStatus.RESTORED
    mails = [number] if number else table.tx.inbox.having(status)
    for mail in mails:
        mail.status, mail.code = InboundStatus.DISCARDED, None
    table.reply("host.discarded", mails=list(map(MailSummary.of, mails)))


@verb(by=Role.QM, aside=True)
def retry(table: CampaignTable, number: Playable | None = None) -> None:
    """Try a parked mail again. With no number: all parked mail, and all of ours that failed.

    [[retry 7]] [[retry]]
    """
    tx = table.tx
    parked = [number] if number else tx.inbox.having(InboundStatus.PARKED)
    for mail in parked:
        _try_again(mail)
    bounced = [ours for ours in tx.outbox.at(OutboundStatus.BOUNCED) if ours.can_be_resent]
    stuck = [] if number else [*tx.outbox.at(OutboundStatus.FAILED), *bounced, *tx.outbox.delayed()]
    for ours in stuck:
        # The address may have been put right since.
        addresses = tx.address_book.of(ours.member) or [ours.recipient]
        ours.recipient = ours.recipient if ours.recipient in addresses else addresses[0]
        ours.status, ours.attempts, ours.not_before = OutboundStatus.QUEUED, 0, None
    table.reply("host.retried", parked=len(parked), undelivered=len(stuck))


@verb(by=Role.QM, aside=True)
def dismiss(table: CampaignTable) -> None:
    """Clear bounced and undeliverable mail from the status screen.

    [[dismiss]]
    """
    undelivered = table.tx.outbox.at(OutboundStatus.FAILED, OutboundStatus.BOUNCED)
    for ours in undelivered:
        ours.status, ours.raw = OutboundStatus.CLOSED, None
    table.reply("host.dismissed", undelivered=len(undelivered))


@verb(by=Role.QM, aside=True)
def outbox_list(table: CampaignTable) -> None:
    """List the game's own mail that a restore held back, since it may have been sent already.

    [[outbox list]]
    """
    held_back = table.tx.outbox.at(OutboundStatus.HELD)
    rows = [
        (ours, read(ours.raw).subject if ours.raw else f"post {ours.post}")
        for ours in held_back[:LISTED]
    ]
    table.reply("keeping.outbox", rows=rows, total=len(held_back))


@verb(by=Role.QM, aside=True)
def outbox_send(
    table: CampaignTable, number: HeldBack | None = None, *, all_: bool = False
) -> None:
    """Send a mail that a restore held back, or “all” of them.

    [[outbox send 12]] [[outbox send all]]
    """
    chosen = _chosen(table, number, all_)
    for ours in chosen:
        ours.status, ours.attempts, ours.not_before = OutboundStatus.QUEUED, 0, None
    table.reply("keeping.queued", mails=chosen)


@verb(by=Role.QM, aside=True)
def outbox_drop(
    table: CampaignTable, number: HeldBack | None = None, *, all_: bool = False
) -> None:
    """Drop a mail that a restore held back, or “all” of them.

    [[outbox drop 12]] [[outbox drop all]]
    """
    chosen = _chosen(table, number, all_)
    for ours in chosen:
        ours.status, ours.raw = OutboundStatus.CLOSED, None
    table.reply("keeping.dropped", mails=chosen)


def _chosen(table: CampaignTable, one: Outbound | None, every: bool) -> list[Outbound]:
    if bool(one) == every:
        raise Refusal("Give a number from “outbox list”, or “all”.")
    return [one] if one else table.tx.outbox.at(OutboundStatus.HELD)


def _try_again(mail: Inbound) -> None:
    mail.status, mail.attempts, mail.not_before, mail.code = InboundStatus.WAITING, 0, None, None
    mail.why = ""


REPLAYING = (release, retry)
"""The verbs that leave mail waiting to be played."""
