"""Accepting a post: play it, keep its pictures, and tell those who may hear of it."""

from collections.abc import Sequence

from pbp.campaign.campaign import Campaign, Transaction
from pbp.email.protocol.limits import MAX_BYTES
from pbp.game.audience import QM
from pbp.game.ledger import Post
from pbp.game.splitting import Part
from pbp.posting.notifying import tell_of
from pbp.posting.playing import play
from pbp.posting.previews import rehearsed_if_asked
from pbp.posting.submission import Attachment, Submission
from pbp.refusal import Refusal
from pbp.store.tables import Picture

MAX_PICTURE_BYTES = MAX_BYTES * 7 // 10
"""What still fits in a mail once it is encoded."""


def post_from_shell(
    campaign: Campaign, parts: Sequence[Part], name: str = QM, pictures: Sequence[Attachment] = ()
) -> Post:
    """Post for the member of this name, and return the post as they may see it."""
    if not parts and not pictures:
        raise Refusal("The post is empty, so nothing was sent.")
    if _weight(pictures) > MAX_PICTURE_BYTES:
        raise Refusal(f"A post can carry {MAX_PICTURE_BYTES // 10**6} MB of pictures.")
    with campaign.write() as tx:
        return accept(tx, Submission(tx.named(name), parts, "shell", pictures=pictures))


def accept(tx: Transaction, submission: Submission) -> Post:
    """Returns the post as its author may see it."""
    author = submission.author
    submission = rehearsed_if_asked(tx, submission)
    post = play(tx, submission)

    # A picture sent with a secret may be the secret.
    has_secrets = any(entry.is_private for entry in post.entries)
    share = not has_secrets and _weight(submission.pictures) <= MAX_PICTURE_BYTES
    for name, content_type, content in submission.pictures if share else ():
        tx.session.add(Picture(post=post.id, name=name, content_type=content_type, content=content))

    seen = post.seen_by(author.key)
    tell_of(tx, submission, post, seen, pictures_shared=share)
    refused = sum(entry.refused for entry in post.entries)
    tx.events.append(
        f"post {post.id} from {author.name} by {post.source}: "
        f"{len(post.entries) - refused} run, {refused} refused"
    )
    return seen


def _weight(pictures: Sequence[Attachment]) -> int:
    return sum(len(content) for _, _, content in pictures)
