"""The receipt: an author's results, and what became of the rest of their mail."""

import secrets
from dataclasses import replace

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Receipt
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.next_steps import offer_steps
from pbp.email.outbound.origin import MailOrigin, mail_origin
from pbp.game.audience import EVERYONE, TABLE, audience_key
from pbp.game.ledger import Entry
from pbp.game.scene import thread_of
from pbp.posting.old_pictures import asked_for
from pbp.posting.readers import readers_of
from pbp.store.tables import Outbound

_NOT_BY_MAIL = MailOrigin("", "", None, ())


def queue_receipt(tx: Transaction, receipt: Receipt, replacing: Outbound | None = None) -> None:
    post, origin, mailer = receipt.post, mail_origin(receipt.origin), Mailer(tx)
    if origin and post.thread != TABLE and not receipt.thread.is_private:
        origin = replace(origin, subject="")  # the subject may be a private scene's title
    rolled = any(entry.rolls for entry in post.entries) and tx.chain.length and not replacing
    draft = mailer.draft(
        "receipt",
        thread=receipt.thread,
        reader=receipt.reader,
        post=post,
        remarks=_remarks(tx, receipt, origin or _NOT_BY_MAIL),
        next=offer_steps(tx, receipt.reader, receipt.thread, [post]),
        chain={"length": tx.chain.length, "head": tx.chain.head} if rolled else None,
    )
    code = _question_code(tx, receipt, origin) if origin else None
    maps = asked_for(tx, receipt.reader, post.entries)
    envelope = Envelope(origin, post=post.id, code=code, attachments=maps, replacing=replacing)
    mailer.queue(receipt.reader, draft, envelope)


def _remarks(tx: Transaction, receipt: Receipt, origin: MailOrigin) -> str:
    post, thread, reader, pictures = receipt.post, receipt.thread, receipt.reader, receipt.pictures
    notes = [note for entry in post.entries for note in entry.notes]
    has_secrets = any(each.is_private for each in (thread, *receipt.elsewhere))
    public = bool(post.prose) or any(note.audience == EVERYONE for note in notes)
    about_the_mail = tx.phrase(
        "receipt.remarks",
        post={"id": post.id, "speaker": post.speaker, "parts": len(post.parts)},
        private=thread.is_private,
        public=public,
        waits_for_digest=receipt.is_housekeeping,
        partly_private=any(note.audience != EVERYONE for note in notes),
        kept_to={} if thread.is_private else _kept_to(tx, receipt),
        exposed=origin.also_sent_to_others and has_secrets,
        on_list=origin.on_list,
        only_quoted_commands=origin.quoted_commands and not (post.entries or receipt.elsewhere),
        pictures=pictures.names,
        pictures_shared=not pictures.thread.is_private,
        other_files=origin.other_files,
        unjudged=not reader.is_qm and any(map(_awaits_a_verdict, post.entries)),
    )
    is_away = thread_of(tx.state, reader.key).is_private
    about_threads = tx.phrase(
        "threads.remarks",
        readers=readers_of(tx, thread, reader) if thread.is_private else None,
        has_private_part=any(each.is_private for each in receipt.elsewhere),
        is_split_off=public and is_away and not thread.is_private,
        open_question=bool(origin.open_question),
    )
    about_pictures = tx.phrase(
        "threads.pictures",
        names=pictures.names,
        readers=readers_of(tx, pictures.thread, reader),
        in_doubt=pictures.in_doubt,
        can_answer=origin.number is not None,
        left_out=pictures.left_out,
    )
    return "\n".join(filter(None, [about_the_mail, *origin.remarks, about_threads, about_pictures]))


def _awaits_a_verdict(entry: Entry) -> bool:
    """Whether a roll from a sheet has only a total to show for itself."""
    bare = (roll for note in entry.notes if not note.text for roll in note.rolls)
    return entry.verb != "roll" and any(roll.success is None for roll in bare)


def _kept_to(tx: Transaction, receipt: Receipt) -> dict[tuple[str, ...], list[int]]:
    """Group the numbers of a post's private entries by the names of the others who were told."""
    kept_to: dict[tuple[str, ...], list[int]] = {}
    for entry in receipt.post.entries:
        if (audience := entry.notes[0].audience) != EVERYONE:
            others = sorted(audience - {audience_key(receipt.reader)})
            kept_to.setdefault(tuple(tx.member(key).name for key in others), []).append(entry.id)
    return kept_to


def _question_code(tx: Transaction, receipt: Receipt, origin: MailOrigin) -> str | None:
    """Return the code by which a reply to this receipt can say who should see the post."""
    if receipt.pictures.in_doubt and origin.number and (mail := tx.inbox.get(origin.number)):
        mail.code = mail.code or secrets.token_hex(12)
        return mail.code
    return origin.open_question
