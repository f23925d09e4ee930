"""The one way in for a post: play it, keep its pictures, and notify those who may hear of it."""

from dataclasses import replace

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import PicturesSent, Revised
from pbp.game.ledger import Post
from pbp.game.revisions import Revision, quoting_none_of, retracted_words
from pbp.game.scene import revealed_scenes
from pbp.posting import drafts, notifying, pictures, previews
from pbp.posting.courtesies import without_courtesies
from pbp.posting.introductions import introduce_characters
from pbp.posting.readers import check_is_addressed
from pbp.posting.recording import play_and_record
from pbp.posting.submission import Submission
from pbp.posting.unbracketed import bracketed
from pbp.posting.unsent import check_is_whole


def accept(tx: Transaction, submission: Submission) -> tuple[Post, PicturesSent]:
    """Play a post. Returns it as its author may see it, and where its pictures went.

    Raises `Unaddressed` if it is not clear who should read it, and `Unsent` for a QM's story with a
    command that is refused. Nothing has then been kept.
    """
    author, previewed = submission.author, None
    table = replace(tx.table(author), thread=submission.thread)
    if not (submission.checked or submission.addressed):
        check_is_addressed(table, submission.parts)
    if requests := previews.requests_in(tx, submission):
        previewed = previews.try_out(tx, submission, requests)
        submission = replace(submission, parts=requests, pictures=())
    submission = drafts.set_aside(tx.campaign.ruleset, submission)
    if not submission.checked:
        parts = bracketed(table, submission.parts, has_pictures=bool(submission.pictures))
        kept = parts if submission.pictures else without_courtesies(table, parts)
        submission = replace(submission, parts=kept)
    if author.is_qm and not submission.checked:
        with tx.all_or_nothing():
            post = play_and_record(tx, submission, previewed)
            check_is_whole(submission, post)
    else:
        post = play_and_record(tx, submission, previewed)
    post = _as_it_stands(tx, post) if author.is_qm else post
    attached, sent = pictures.keep(tx, post, submission.pictures)
    tx.notify(*notifying.notifications(tx, submission, post, attached, sent))
    if author.is_qm:
        introduce_characters(tx, post)
    if revised := _revised_by(post):
        tx.save()  # the channels read the post again
        tx.notify(*map(Revised, revised))
    refused = sum(entry.refused for entry in post.entries)
    tx.events.append(
        f"post {post.id} from {author.name} by {post.source}: "
        f"{len(post.entries) - refused} run, {refused} refused"
    )
    return post.seen_by(author), sent


def _as_it_stands(tx: Transaction, post: Post) -> Post:
    """Apply retractions and revealed scenes to a QM's new post, which may quote or cause them."""
    post = quoting_none_of(retracted_words(tx.state.read_all(Revision).values()), post)
    return post.revealing(revealed_scenes(tx.state)) if post.thread.scene else post


def _revised_by(post: Post) -> set[int]:
    changes = (change for entry in post.entries for change in entry.changes)
    return {int(change.key) for change in changes if change.kind == Revision.kind}
