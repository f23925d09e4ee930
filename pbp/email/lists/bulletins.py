"""A bulletin is a post's public side, sent once to the game's list in place of relays."""

from collections.abc import Sequence

from pbp.campaign.campaign import Transaction
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.posting.submission import Answering, Attachment, Submission
from pbp.store.facts import Fact


def reaches(tx: Transaction, member: Member) -> bool:
    listed = tx.settings.list
    return bool(listed.address) and set(listed.unsubscribed).isdisjoint(
        tx.address_book.of(member.key)
    )


def already_on_list(tx: Transaction, submission: Submission) -> bool:
    """A list may refuse mail from someone who is not on it."""
    answering = submission.answering
    return bool(answering and answering.on_list and reaches(tx, submission.author))


def send(
    tx: Transaction, public: Post, pictures: Sequence[Attachment], under: Answering | None
) -> None:
    replies = tx.phrase("lists.replies", game=tx.settings.address)
    tx.mailer.publish(
        tx.mailer.draft("bulletin", post=public, replies=replies),
        reply_to=_reply_to(tx),
        answering=under,
        post=public.id,
        speaker=public.speaker,
        attachments=pictures,
    )


def note_signing(tx: Transaction, *, signs: bool) -> None:
    """One signed post settles it, since a post that was confirmed is not verified again."""
    if not tx.facts[fact := _signs_fact(tx)]:
        tx.facts[fact] = signs


def _reply_to(tx: Transaction) -> str:
    """A bulletin has no key, so send its replies by the way that can prove them for most players.

    A list that signs vouches for everyone. Failing that, most providers sign a direct mail.
    """
    game, listed = tx.settings.address, tx.settings.list
    vouches = listed.trust and tx.facts[_signs_fact(tx)] is not False
    return listed.address if listed.address and vouches else game


def _signs_fact(tx: Transaction) -> Fact[bool]:
    return Fact("signs", bool).of(tx.settings.list.address)
