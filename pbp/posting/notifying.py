"""Telling of a post: a receipt for its author, a bulletin for the list, relays for the rest."""

from collections.abc import Sequence

from pbp.campaign.campaign import Transaction
from pbp.email.lists import bulletins
from pbp.email.outbound.mailer import Draft
from pbp.game.audience import EVERYONE, OUTSIDER, QM
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.posting.submission import Attachment, Submission


def tell_of(
    tx: Transaction, submission: Submission, post: Post, seen: Post, *, pictures_shared: bool
) -> None:
    """`seen` is the post as its author may see it."""
    # The QM at the shell reads the result there, and a forum is its own receipt.
    if (post.author, post.source) != (QM, "shell") and post.source != "forum":
        _send_receipt(tx, submission, seen, pictures_shared=pictures_shared)
    if tx.settings.list.address:
        _publish(tx, submission, post, pictures_shared)
    _relay(tx, post, submission.pictures, pictures_shared)


def _send_receipt(
    tx: Transaction, submission: Submission, seen: Post, *, pictures_shared: bool
) -> None:
    notes = [note for entry in seen.entries for note in entry.notes]
    remarks = tx.phrase(
        "receipt.remarks",
        post=seen,
        public=bool(seen.prose) or any(note.audience == EVERYONE for note in notes),
        partly_private=any(note.audience != EVERYONE for note in notes),
        kept_to=_kept_to(tx, seen),
        exposed=submission.also_sent_to_others and any(e.is_private for e in seen.entries),
        on_list=bool(submission.answering and submission.answering.on_list),
        only_quoted_commands=submission.quoted_commands and not seen.entries,
        pictures=[name for name, _, _ in submission.pictures],
        pictures_shared=pictures_shared,
        other_files=submission.other_files,
    )
    rolled = any(note.rolls for note in notes)
    chain = {"length": tx.chain.length, "head": tx.chain.head} if rolled else None
    draft = tx.mailer.draft("receipt", post=seen, remarks=remarks, chain=chain)
    tx.mailer.queue(submission.author, draft, answering=submission.answering, post=seen.id)


def _kept_to(tx: Transaction, seen: Post) -> dict[tuple[str, ...], list[int]]:
    """Who besides the author was told each entry that is private from its start."""
    kept_to: dict[tuple[str, ...], list[int]] = {}
    for entry in seen.entries:
        if entry.notes and (audience := entry.notes[0].audience) != EVERYONE:
            names = tuple(tx.member(key).name for key in sorted(audience - {seen.author}))
            kept_to.setdefault(names, []).append(entry.id)
    return kept_to


def _publish(tx: Transaction, submission: Submission, post: Post, share: bool) -> None:
    """Send the list what is public, unless the author's own mail has told it all of that."""
    seen = post.seen_by(OUTSIDER)
    there = bulletins.already_on_list(tx, submission)
    pictures = submission.pictures if share and not there else ()
    if (seen.prose and not there) or pictures or any(e.is_news_to(OUTSIDER) for e in seen.entries):
        bulletins.send(tx, seen, pictures, under=submission.answering if there else None)


def _relay(tx: Transaction, post: Post, pictures: Sequence[Attachment], share: bool) -> None:
    drafts: list[tuple[Post, Draft]] = []  # most readers see the same
    for reader in tx.state.read_all(Member).values():
        if reader.key == post.author or reader.left or reader.delivery != "each":
            continue
        seen = post.seen_by(reader.key)
        seen = seen.only(entry for entry in seen.entries if entry.notes)
        attached = pictures if share or reader.key == QM else ()
        if not (seen.prose or attached or any(e.is_news_to(reader.key) for e in seen.entries)):
            continue
        if bulletins.reaches(tx, reader) and not (
            (attached and not share) or _has_private_news(post, seen, reader.key)
        ):
            continue
        draft = next((draft for view, draft in drafts if view == seen), None)
        if not draft:
            drafts.append((seen, draft := tx.mailer.draft("relay", post=seen)))
        tx.mailer.queue(reader, draft, post=post.id, speaker=post.speaker, attachments=attached)


def _has_private_news(post: Post, seen: Post, reader: str) -> bool:
    public = {entry.id: entry.notes for entry in post.seen_by(OUTSIDER).entries}
    return any(e.is_news_to(reader) and e.notes != public.get(e.id) for e in seen.entries)
