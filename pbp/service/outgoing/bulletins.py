"""A bulletin is a post's public side, sent once to the game's list in place of relays."""

from collections.abc import Sequence

from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.service.sitting import Sitting
from pbp.service.submission import Answering, Attachment, Submission
from pbp.store.facts import Fact


def reaches(sitting: Sitting, member: Member) -> bool:
    listed = sitting.settings.list
    return bool(listed.address) and set(listed.unsubscribed).isdisjoint(sitting.book.of(member.key))


def already_on_list(sitting: Sitting, submission: Submission) -> bool:
    """A list may refuse mail from someone who is not on it."""
    answering = submission.answering
    return bool(answering and answering.on_list and reaches(sitting, submission.author))


def send(
    sitting: Sitting, public: Post, pictures: Sequence[Attachment], under: Answering | None
) -> None:
    replies = sitting.phrase("lists.replies", game=sitting.settings.address)
    sitting.postman.publish(
        sitting.postman.draft("bulletin", post=public, replies=replies),
        reply_to=_reply_to(sitting),
        answering=under,
        post=public.id,
        speaker=public.speaker,
        attachments=pictures,
    )


def note_signing(sitting: Sitting, *, signs: bool) -> None:
    """One signed post settles it, since a post that was confirmed is not verified again."""
    if not sitting.facts[fact := _signs_fact(sitting)]:
        sitting.facts[fact] = signs


def _reply_to(sitting: Sitting) -> str:
    """A bulletin has no key, so send its replies by the way that can prove them for most players.

    A list that signs vouches for everyone. Failing that, most providers sign a direct mail.
    """
    game, listed = sitting.settings.address, sitting.settings.list
    vouches = listed.trust and sitting.facts[_signs_fact(sitting)] is not False
    return listed.address if listed.address and vouches else game


def _signs_fact(sitting: Sitting) -> Fact[bool]:
    return Fact("signs", bool).of(sitting.settings.list.address)
