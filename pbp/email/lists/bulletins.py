"""A bulletin is a post's public side, sent once to the game's list in place of relays."""

from collections.abc import Sequence
from dataclasses import replace

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Notification, PublicPost, Revised
from pbp.email.outbound.channel import answered_by, as_revised, is_on_list
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.origin import mail_origin
from pbp.email.outbound.relays import pictures_in
from pbp.game.audience import OUTSIDER
from pbp.game.ledger import Post
from pbp.store.facts import Fact
from pbp.store.tables import Outbound, OutboundStatus

KIND = "bulletin"


def deliver_to_list(tx: Transaction, notifications: Sequence[Notification]) -> None:
    for each in notifications if tx.settings.list.address else ():
        match each:
            case PublicPost():
                _publish(tx, each)
            case Revised():
                for mail in tx.outbox.unsent_about(each.post):
                    if (mail.kind, mail.post) == (KIND, each.post):
                        _rewrite(tx, mail)


def _publish(tx: Transaction, public: PublicPost) -> None:
    """Send the list what is public, unless the author's own mail has told it all of that."""
    post, origin = public.post, mail_origin(public.origin)
    # A list may refuse mail from someone who is not on it.
    there = bool(origin and origin.on_list and is_on_list(tx, tx.member(post.author)))
    pictures = () if there else public.pictures
    if (post.prose and not there) or pictures or any(e.is_news_to(OUTSIDER) for e in post.entries):
        _send(tx, post, Envelope(origin if there else None, attachments=pictures))


def _rewrite(tx: Transaction, mail: Outbound) -> None:
    if post := as_revised(tx, mail, OUTSIDER):
        pictures = pictures_in(tx, post, OUTSIDER, mail.thread)
        _send(tx, post, Envelope(answered_by(mail), attachments=pictures, replacing=mail))
    else:
        mail.status, mail.raw = OutboundStatus.CLOSED, None


def _send(tx: Transaction, post: Post, envelope: Envelope) -> None:
    mailer, replies = Mailer(tx), tx.phrase("lists.replies", game=tx.settings.address)
    draft = mailer.draft(KIND, thread=post.thread, post=post, replies=replies)
    envelope = replace(envelope, post=post.id, speaker=post.speaker, reply_to=_reply_to(tx))
    mailer.publish(draft, envelope)


def note_vouching(tx: Transaction, *, vouches: bool) -> None:
    """Record whether the list has proved a post's author. Once it has, that is never unset."""
    if not tx.facts[fact := _vouches_fact(tx)]:
        tx.facts[fact] = vouches


def _reply_to(tx: Transaction) -> str:
    """Choose the Reply-To of a bulletin, which has no reply key to prove who answers it.

    It is the list if the list vouches for authors. Otherwise it is the game, since most providers
    sign direct mail.
    """
    listed, seen = tx.settings.list, tx.facts[_vouches_fact(tx)]
    vouches = listed.trust and (listed.trust_unchecked if seen is None else seen)
    return listed.address if listed.address and vouches else tx.settings.address


def _vouches_fact(tx: Transaction) -> Fact[bool]:
    """Return the fact for whether the list vouches. Signing and checking are recorded apart."""
    listed = tx.settings.list
    return Fact("signs" if listed.trust_unchecked else "checks", bool).of(listed.address)
