"""The mail channel: each notification for a member becomes a mail in the outbox."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Notice, Notification, Receipt, Relay, Revised
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.origin import MailOrigin, mail_origin
from pbp.email.outbound.receipts import queue_receipt
from pbp.email.outbound.relays import pictures_in, thread_now
from pbp.email.protocol.reading import read
from pbp.game.audience import EVERYONE, OUTSIDER, Reader
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.game.viewpoints import Viewpoints
from pbp.posting.notifying import relay_to
from pbp.store import views
from pbp.store.tables import Outbound, OutboundStatus


def deliver_by_mail(tx: Transaction, notifications: Sequence[Notification]) -> None:
    for each in notifications:
        match each:
            case Receipt():
                queue_receipt(tx, each)
            case Notice():
                _queue_notice(tx, each)
            case Revised():
                # so that a bounce cannot resend the old words
                tx.outbox.forget_sent_about(each.post)
                for mail in tx.outbox.unsent_about(each.post):
                    if mail.raw and (mail.post == each.post or _is_a_receipt_with_quotes(tx, mail)):
                        _rewrite(tx, mail)
    _queue_relays(tx, [n for n in notifications if isinstance(n, Relay) and _is_wanted(tx, n)])


def is_on_list(tx: Transaction, member: Member) -> bool:
    listed = tx.settings.list
    addresses = tx.address_book.of(member.key)
    return bool(listed.address) and set(listed.unsubscribed).isdisjoint(addresses)


def as_revised(tx: Transaction, mail: Outbound, reader: Reader) -> Post | None:
    """The post of an unsent mail, as it now stands."""
    assert mail.post
    return next(views.posts(tx.session, reader, views.Span(numbers=(mail.post,))), None)


def answered_by(mail: Outbound) -> MailOrigin | None:
    """Return the member's mail that an unsent mail of ours replies to, if there is one."""
    ours = read(mail.raw or b"")
    parent = next(iter(ours.headers("in-reply-to")), None)
    return (
        MailOrigin(mail.recipient, ours.subject, parent, ours.references[:-1]) if parent else None
    )


def _is_wanted(tx: Transaction, relay: Relay) -> bool:
    """Whether to mail a relay. A reader on the game's list gets only what the list is not sent."""
    if relay.thread.is_private or not is_on_list(tx, relay.reader):
        return True
    news = (entry for entry in relay.post.entries if entry.is_news_to(relay.reader))
    return any(
        note.audience != EVERYONE or note.seen_by(OUTSIDER) != note
        for entry in news
        for note in entry.notes
    )


def _queue_relays(tx: Transaction, relays: Sequence[Relay]) -> None:
    mailer = Mailer(tx)
    tx.outbox.add_all(
        [
            {
                "kind": "relay",
                "member": relay.reader.key,
                "recipient": recipient,
                "token": secrets.token_hex(8),
                "post": relay.post.id,
                "thread": relay.thread,
                "queued": tx.now,
            }
            for relay in relays
            if (recipient := mailer.address_of(relay.reader))
        ]
    )


def _queue_notice(tx: Transaction, notice: Notice) -> None:
    mailer, subject = Mailer(tx), notice.subject
    draft = mailer.draft(
        "notice",
        subject,
        thread=notice.thread,
        reader=notice.reader,
        title=subject,
        words=notice.words,
    )
    mailer.queue(notice.reader, draft, Envelope(mail_origin(notice.origin), topic="notices"))


def _is_a_receipt_with_quotes(tx: Transaction, mail: Outbound) -> bool:
    post = tx.ledger.post(mail.post) if mail.kind == "receipt" and mail.post else None
    return bool(post and any(map(_quotes_story, post.entries)))


def _quotes_story(entry: Entry) -> bool:
    return any(note.quotes_story for note in entry.notes)


def _without_quotes(tx: Transaction, post: Post) -> Post:
    """Replace recaps and look-ups with “ask again”, since they may quote words now retracted."""

    def emptied(entry: Entry) -> Entry:
        blank = {"text": tx.phrase("threads.ask_again", verb=entry.verb), "pictures_of": None}
        return entry.with_notes([note.model_copy(update=blank) for note in entry.notes])

    parts = (emptied(p) if isinstance(p, Entry) and _quotes_story(p) else p for p in post.parts)
    return replace(post, parts=tuple(parts))


def _rewrite(tx: Transaction, mail: Outbound) -> None:
    if mail.kind == "relay":  # drop any text that 0.2.0 stored, so it is rendered afresh
        mail.raw = None
    elif mail.kind == "receipt":
        reader, thread = tx.member(mail.member), thread_now(tx, mail.thread)
        post = (stored := as_revised(tx, mail, reader)) and _without_quotes(tx, stored)
        pictures = pictures_in(tx, post, reader, thread) if post else []
        if left := post and relay_to(reader, thread, Viewpoints(post), pictures):
            queue_receipt(tx, Receipt(reader, thread, left.post, origin=answered_by(mail)), mail)
        else:
            mail.status, mail.raw = OutboundStatus.CLOSED, None
