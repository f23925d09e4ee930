"""A member's letter becomes a post that is ready to play."""

from dataclasses import replace

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment
from pbp.email.inbound.parsing import ParsedMail, hashed
from pbp.email.inbound.questions import asked_about, is_held
from pbp.email.inbound.senders import other_recipients
from pbp.email.inbound.threads import looks_private, thread_for
from pbp.email.outbound.origin import MailOrigin
from pbp.email.protocol import tokens
from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.routing import games_named
from pbp.game.audience import Thread
from pbp.game.members import Member
from pbp.game.names import fold
from pbp.game.privacy_requests import once_answered
from pbp.game.splitting import Typed, split_post
from pbp.posting import readers
from pbp.posting.submission import Submission
from pbp.refusal import Refusal
from pbp.store.tables import Inbound


def origin_of(tx: Transaction, mail: Inbound, letter: Letter, thread: Thread) -> MailOrigin:
    # Once a scene is revealed, our answer must not go under a subject that says “Private”.
    misleads = not thread.is_private and looks_private(tx, letter.subject)
    return MailOrigin(
        mail.sender or "",
        "" if misleads else letter.subject,
        letter.message_id,
        letter.references,
        number=mail.id,
        on_list=tx.settings.list.address in letter.recipients,
    )


def thread_joined(tx: Transaction, letter: Letter, member: Member) -> Thread:
    parent = letter.references[-1] if letter.references else None
    if not parent or tokens.is_ours(parent):
        return thread_for(tx, letter, member, ())
    # What is said on the list is for everyone, whatever the mail that it answers had in it.
    on_list = tx.settings.list.address in letter.recipients
    if not on_list and is_held(tx, parent):
        return Thread.with_qms(member)
    authors = [member] if on_list else tx.table().members()
    return thread_for(tx, letter, member, [_post_key(author, parent) for author in authors])


def _post_key(member: Member, name: str) -> str:
    """Return a post's unique key. It goes into the dice, so the host must control no part of it."""
    return hashed(f"{member.key}\n{name}")


def submission_from(
    tx: Transaction, mail: Inbound, parsed: ParsedMail, member: Member
) -> Submission:
    letter = parsed.letter
    if mail.size > MAX_BYTES:
        raise Refusal(
            f"It is {mail.size / 10**6:.1f} MB, and the limit is {MAX_BYTES // 10**6} MB. "
            "Send it again with smaller attachments."
        )
    # The QM's own address may be the mailbox that the game's plus address belongs to.
    recipients = letter.recipients - tx.address_book.addresses.keys()
    if len(games := games_named(recipients, tx.settings.address)) > 1:
        raise Refusal(f"It is addressed to {' and '.join(sorted(games))}. Send it to one game.")
    body, parts = letter.body(), parsed.parts
    thread = thread_joined(tx, letter, member)
    if mail.readers:
        thread = readers.within(thread, mail.readers)
        text = once_answered(parsed.ruleset, body.text, readers.names_at(tx.table()))
        parts = split_post(parsed.ruleset, text, body.signature)
    origin = origin_of(tx, mail, letter, thread)
    # An Unsubscribe button may write any body. Sent to the list, it means leaving only the list.
    if fold(letter.subject) == "unsubscribe" and not origin.on_list:
        parts = [Typed("leave")]

    name = letter.message_id or f"{letter.headers('date')} {letter.subject} {parsed.fingerprint}"
    return Submission(
        author=member,
        parts=parts,
        source="mail",
        key=_post_key(member, name),
        fingerprint=parsed.fingerprint,
        at=mail.arrived,
        pictures=[Attachment(each.name, each.content_type, each.content) for each in body.pictures],
        thread=thread,
        message_id=letter.message_id,
        origin=replace(
            origin,
            other_files=body.other_files,
            also_sent_to_others=bool(other_recipients(tx, letter, member.key)),
            open_question=asked.code if (asked := asked_about(tx, letter, member.key)) else None,
        ),
    )
