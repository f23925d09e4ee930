"""Holding mail whose sender is not proven, and asking the member whether they sent it."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from pbp.campaign.campaign import Campaign, Transaction
from pbp.email.inbound import unplayed
from pbp.email.inbound.parsing import ParsedMail
from pbp.email.inbound.senders import keep_to_keys
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.origin import mail_origin
from pbp.email.protocol import lists, tokens
from pbp.email.protocol.reading import Letter
from pbp.game.audience import Thread
from pbp.game.grammar import may_be_secret
from pbp.game.members import Member
from pbp.game.splitting import Part, Typed
from pbp.posting.readers import unclear_request
from pbp.posting.submission import Submission
from pbp.refusal import Refusal
from pbp.store.facts import Fact
from pbp.store.tables import Inbound, InboundStatus

UNPROVEN = "nothing shows that it is really theirs"
ALTERED = "its signature is broken, perhaps by the game's own mail provider"

REQUESTS_A_DAY = 5
"""The most requests to confirm that a member gets singly in a day, not counting confirmed ones.

After that, one request covers several mails.
"""
BETWEEN_GATHERED = timedelta(hours=3)
"""The pause between requests that cover several mails, so a forger cannot flood a member."""
GATHERED_AT_ONCE = 20

_COVERED = Fact("confirm.covers", list[int])
"""The numbers of the mails that one request asks about, keyed by the request's code."""
_LAST_GATHERED = Fact("confirm.gathered", datetime)


def hold(tx: Transaction, mail: Inbound, post: Submission, why: str) -> None:
    mail.status, mail.why, mail.not_before = InboundStatus.UNPROVEN, why, None
    mail.code, member = secrets.token_hex(12), post.author
    if ask(tx, mail.code, post, shown=post.parts):
        return
    last = tx.facts[_LAST_GATHERED.of(member.key)]
    is_too_soon = last and last <= tx.now < last + BETWEEN_GATHERED
    mail.not_before = last + BETWEEN_GATHERED if last and is_too_soon else tx.now
    if is_too_soon and unplayed.is_news(tx, member, UNPROVEN):
        tx.notify_qms("notices.many_unproven", number=mail.id, name=member.name)


def ask(
    tx: Transaction,
    code: str,
    post: Submission,
    shown: Sequence[Part] = (),
    unclear: str | None = None,
) -> bool:
    """Queue a request to confirm one mail, unless the member has had too many today."""
    yesterday = tx.now - unplayed.DAY
    asked = tx.outbox.count_written(post.author.key, "confirm", yesterday)
    if asked >= REQUESTS_A_DAY:
        asked -= tx.inbox.count_released(tx.address_book.of(post.author.key), yesterday)
    if asked >= REQUESTS_A_DAY:
        return False
    mailer = Mailer(tx)
    draft = mailer.draft(
        "confirm",
        thread=Thread.with_qms(post.author) if _may_hold_secrets(tx, post) else post.thread,
        reader=post.author,
        commands=[part.text for part in shown if isinstance(part, Typed)],
        prose=" ".join("".join(part for part in shown if isinstance(part, str)).split()),
        unclear=unclear,
    )
    mailer.queue(post.author, draft, Envelope(mail_origin(post.origin), code=code))
    return True


def ask_about_the_rest(campaign: Campaign) -> None:
    """Send each member one request for all their held mail that has had none of its own."""
    with campaign.read() as tx:
        if not tx.inbox.unasked(tx.now):
            return
    with campaign.write() as tx:
        due = tx.inbox.unasked(tx.now)
        for mail in due:
            mail.not_before = None
        for member in tx.table().members():
            addresses = tx.address_book.of(member.key)
            if theirs := [mail for mail in due if mail.sender in addresses]:
                _ask_about_several(tx, member, theirs)


def _ask_about_several(tx: Transaction, member: Member, unasked: list[Inbound]) -> None:
    for mail in unasked[GATHERED_AT_ONCE:]:
        mail.not_before = tx.now + BETWEEN_GATHERED
    todays = tx.inbox.unproven(tx.address_book.of(member.key), tx.now - unplayed.DAY)
    numbers = [mail.id for mail in (*unasked, *todays) if not mail.not_before]
    covered = sorted(list(dict.fromkeys(numbers))[:GATHERED_AT_ONCE])
    code = secrets.token_hex(12)
    tx.facts[_COVERED.of(code)], tx.facts[_LAST_GATHERED.of(member.key)] = covered, tx.now

    posts = [_as_shown(tx, raw) for _, raw in sorted(tx.inbox.raw(covered).items())]
    subject, _, words = tx.phrase("notices.confirm_several", posts=posts).partition("\n")
    mailer = Mailer(tx)
    # The thread is private, since any of the quoted mails may hold a secret.
    draft = mailer.draft(
        "notice", subject, thread=Thread.with_qms(member), reader=member, title=subject, words=words
    )
    mailer.queue(member, replace(draft, kind="confirm"), Envelope(code=code))


def _as_shown(tx: Transaction, raw: bytes) -> str:
    """A mail's words on one line, with its commands in full, since a yes will run them."""
    try:
        parts = ParsedMail(lists.read(raw, tx.settings.mailing_list), tx.campaign.ruleset).parts
    except Refusal as refusal:
        return str(refusal)
    pieces = (f"«{p.text}»" if isinstance(p, Typed) else str(p)[:500] for p in parts)
    return " ".join("".join(pieces).split())


def _may_hold_secrets(tx: Transaction, post: Submission) -> bool:
    """Whether a post may hold a secret, in which case our question that quotes it is private."""
    ruleset, commands = tx.campaign.ruleset, (p for p in post.parts if isinstance(p, Typed))
    return bool(unclear_request(tx.table(post.author), post.parts)) or any(
        typed.fault
        or may_be_secret(ruleset, typed.text)
        or ruleset.opens_thread(ruleset, typed.text)
        for typed in commands
    )


def awaiting(tx: Transaction, code: str, member: str) -> list[Inbound]:
    """The member's mails that the request with this code asks about, and that are still held."""
    numbers = tx.facts[_COVERED.of(code)]
    mails = tx.inbox.numbered(numbers) if numbers else filter(None, [tx.inbox.with_code(code)])
    addresses = tx.address_book.of(member)
    return [m for m in mails if m.status == InboundStatus.UNPROVEN and m.sender in addresses]


def settle(tx: Transaction, code: str, member: str, *, yes: bool) -> None:
    """Play or drop the mails that a request asked about."""
    for mail in awaiting(tx, code, member):
        if yes and mail.why == ALTERED:
            keep_to_keys(tx, member)
        mail.code, mail.attempts, mail.not_before = None, 0, None
        mail.vouched = mail.released = yes
        mail.status = InboundStatus.WAITING if yes else InboundStatus.DISCARDED
    if tx.facts[_COVERED.of(code)]:
        # The member is there to answer, so whatever has been held since need not wait.
        tx.facts[_COVERED.of(code)] = tx.facts[_LAST_GATHERED.of(member)] = None
        for mail in tx.inbox.unproven(tx.address_book.of(member), tx.now - unplayed.DAY):
            mail.not_before = mail.not_before and tx.now


def retire_codes(tx: Transaction, letter: Letter) -> None:
    """Cancel the confirmation codes in a mail that others have seen, so no one else can say yes.

    The QM can still release the held mail.
    """
    for code in tokens.codes_in(letter.references):
        tx.facts[_COVERED.of(code)] = None
        if held := tx.inbox.with_code(code):
            held.code = None
