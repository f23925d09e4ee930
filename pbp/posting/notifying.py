"""Who is told of a post. Each reader gets one notification for each thread that it speaks in."""

from collections.abc import Iterator, Sequence

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import (
    Attachment,
    Notification,
    PicturesSent,
    PublicPost,
    Receipt,
    Relay,
)
from pbp.game.audience import OUTSIDER, Reader, Thread, may_see
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.game.viewpoints import Viewpoints
from pbp.posting.housekeeping import concerns, is_all_housekeeping
from pbp.posting.submission import Submission


def notifications(
    tx: Transaction,
    submission: Submission,
    post: Post,
    pictures: Sequence[Attachment],
    sent: PicturesSent,
) -> Iterator[Notification]:
    threads = list(dict.fromkeys([*post.threads, *([sent.thread] if pictures else [])]))
    if submission.wants_receipt:
        yield from _receipts(submission, post, threads, sent)
    public = post.seen_by(OUTSIDER)
    yield PublicPost(public, () if sent.thread.is_private else pictures, submission.origin)
    views = Viewpoints(post)
    for reader in tx.table().members():
        # Private words are relayed to those who take only the digest too.
        taken = (each for each in threads if each.is_private or reader.delivery == "each")
        for thread in taken if reader.key != post.author else ():
            relay = relay_to(reader, thread, views, pictures if thread == sent.thread else ())
            if relay and concerns(tx.state, relay, post):
                yield relay


def relay_to(
    reader: Member, thread: Thread, views: Viewpoints, pictures: Sequence[Attachment]
) -> Relay | None:
    """Build a reader's relay of a post in one thread, or None if it would tell them nothing."""
    if not may_see(reader, thread.audience):
        return None
    seen = views.seen_in(thread, reader)
    return Relay(reader, thread, seen, pictures) if pictures or is_news(seen, reader) else None


def is_news(seen: Post, reader: Reader) -> bool:
    return bool(seen.prose) or any(entry.is_news_to(reader) for entry in seen.entries)


def _receipts(
    submission: Submission, post: Post, threads: list[Thread], sent: PicturesSent
) -> Iterator[Receipt]:
    author = submission.author
    seen = post.seen_by(author)
    parts = {thread: seen.in_threads(thread.__eq__) for thread in threads}
    answered = [thread for thread, part in parts.items() if part.prose or part.entries]
    quiet = is_all_housekeeping(post) and not sent.names
    for thread in answered or [post.thread]:
        elsewhere = [other for other in answered if other != thread]
        yield Receipt(author, thread, parts[thread], elsewhere, sent, submission.origin, quiet)
