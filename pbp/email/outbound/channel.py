"""The mail channel: each notification for a member becomes a mail in the outbox."""

from collections.abc import Sequence
from dataclasses import replace

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment, Notice, Notification, Receipt, Relay, Revised
from pbp.email.outbound.mailer import Draft, Envelope, Mailer
from pbp.email.outbound.origin import MailOrigin, mail_origin
from pbp.email.outbound.receipts import queue_receipt
from pbp.email.protocol.reading import read
from pbp.game.audience import EVERYONE, OUTSIDER, Reader
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.game.scene import revealed_scenes
from pbp.posting.notifying import relay_to
from pbp.store import views
from pbp.store.tables import Outbound, OutboundStatus


def deliver_by_mail(tx: Transaction, notifications: Sequence[Notification]) -> None:
    public_drafts: list[tuple[Post, Draft]] = []  # most readers see the same
    for each in notifications:
        match each:
            case Receipt():
                queue_receipt(tx, each)
            case Relay() if _is_wanted(tx, each):
                _queue_relay(tx, each, public_drafts)
            case Notice():
                _queue_notice(tx, each)
            case Revised():
                for mail in tx.outbox.unsent_about(each.post):
                    if mail.post == each.post and mail.kind in ("receipt", "relay"):
                        _rewrite(tx, mail)


def is_on_list(tx: Transaction, member: Member) -> bool:
    listed = tx.settings.list
    addresses = tx.address_book.of(member.key)
    return bool(listed.address) and set(listed.unsubscribed).isdisjoint(addresses)


def as_revised(
    tx: Transaction, mail: Outbound, reader: Reader
) -> tuple[Post | None, list[Attachment]]:
    """The post of an unsent mail as it now stands, and the pictures that go with it."""
    assert mail.post
    post = next(views.posts(tx.session, reader, views.Span(numbers=(mail.post,))), None)
    stored = views.pictures(tx.session, mail.post, reader) if post and post.has_pictures else []
    return post, [
        Attachment(each.name, each.content_type, each.content)
        for each in stored
        if each.thread.key == mail.thread.key
    ]


def answered_by(mail: Outbound) -> MailOrigin | None:
    """The mail under which an unsent one is threaded."""
    ours = read(mail.raw or b"")
    parent = next(iter(ours.headers("in-reply-to")), None)
    return (
        MailOrigin(mail.recipient, ours.subject, parent, ours.references[:-1]) if parent else None
    )


def _is_wanted(tx: Transaction, relay: Relay) -> bool:
    """Private words go at once, to those who take only the digest too."""
    if relay.thread.is_private:
        return True
    if relay.reader.delivery != "each":
        return False
    news = (entry for entry in relay.post.entries if entry.is_news_to(relay.reader))
    return not is_on_list(tx, relay.reader) or any(
        note.audience != EVERYONE or note.seen_by(OUTSIDER) != note
        for entry in news
        for note in entry.notes
    )


def _queue_relay(
    tx: Transaction,
    relay: Relay,
    public_drafts: list[tuple[Post, Draft]],
    old: Outbound | None = None,
) -> None:
    mailer, post = Mailer(tx), relay.post
    if not (
        draft := next(
            (d for seen, d in public_drafts if (seen, d.thread) == (post, relay.thread)), None
        )
    ):
        draft = mailer.draft("relay", thread=relay.thread, reader=relay.reader, post=post)
        if not relay.thread.is_private:
            public_drafts.append((post, draft))
    envelope = Envelope(
        post=post.id, speaker=post.speaker, attachments=relay.pictures, replacing=old
    )
    mailer.queue(relay.reader, draft, envelope)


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


def _rewrite(tx: Transaction, mail: Outbound) -> None:
    reader, thread = tx.member(mail.member), mail.thread
    if thread.scene in revealed_scenes(tx.state):
        thread = replace(thread, players=None)
    post, pictures = as_revised(tx, mail, reader)
    relay = post and relay_to(reader, thread, post, pictures)
    if not relay:
        mail.status, mail.raw = OutboundStatus.CLOSED, None
    elif mail.kind == "relay":
        _queue_relay(tx, relay, [], mail)
    else:
        queue_receipt(tx, Receipt(reader, thread, relay.post, origin=answered_by(mail)), mail)
