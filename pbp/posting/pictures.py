"""Who gets a post's pictures."""

from collections.abc import Sequence
from pathlib import PurePath

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment, PicturesSent
from pbp.game.audience import Thread
from pbp.game.ledger import Post
from pbp.images import picture_type, without_tags
from pbp.pdfs import PDF, without_metadata
from pbp.store.tables import Picture

MAX_PICTURE_BYTES = 7_000_000
"""The total size of pictures that still fits in one mail once they are encoded."""


def keep(
    tx: Transaction, post: Post, pictures: Sequence[Attachment]
) -> tuple[list[Attachment], PicturesSent]:
    """Store a post's pictures without their camera tags. Returns them, and where they were sent."""
    if not pictures:
        return [], PicturesSent()
    kept: list[Attachment] = []
    left_out = []
    for picture in pictures:
        clean = _fit_to_send(picture)
        if clean and weight([*kept, clean]) <= MAX_PICTURE_BYTES:
            kept.append(clean)
        else:
            left_out.append(picture.name)
    meant = _thread_meant(post)
    thread = meant or Thread.with_qms(tx.member(post.author))
    tx.session.add_all(Picture(post=post.id, thread=thread, **each._asdict()) for each in kept)
    names = [each.name for each in kept]
    return kept, PicturesSent(names, thread, in_doubt=bool(kept) and not meant, left_out=left_out)


def _fit_to_send(picture: Attachment) -> Attachment | None:
    name, content_type, content = picture
    clean = without_metadata(content) if content_type == PDF else without_tags(content, shrink=True)
    if clean is None:
        return None
    if picture_type(clean) != picture_type(content):
        name, content_type = f"{PurePath(name).stem}.jpg", "image/jpeg"
    return Attachment(name, content_type, clean)


def weight(pictures: Sequence[Attachment]) -> int:
    return sum(len(each.content) for each in pictures)


def _thread_meant(post: Post) -> Thread | None:
    """Choose the thread for a post's pictures: its prose's or, with no prose, its secret's.

    Returns None if the pictures could belong to more than one thread.
    """
    own, *others = post.threads
    secrets = [thread for thread in others if thread.is_private]
    notes = (note for entry in post.entries for note in entry.notes)
    has_prose = post.prose or any(n.category == "speech" and n.thread == own for n in notes)
    if not secrets or (has_prose and post.by_qm):
        return own
    if post.by_qm:  # a QM-only note counts only if the post has no other secret
        secrets = [thread for thread in secrets if thread.players != ()] or secrets
    return secrets[0] if len(secrets) == 1 and not has_prose else None
