"""Asking an author who should read their post, or see its pictures. One reply settles it."""

import secrets
from dataclasses import replace

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.origin import mail_origin
from pbp.email.protocol import tokens
from pbp.email.protocol.reading import Letter, read
from pbp.game.audience import Thread
from pbp.game.names import fold
from pbp.game.scene import as_it_is_now
from pbp.game.splitting import Typed
from pbp.posting import readers
from pbp.posting.accepting import accept
from pbp.posting.submission import Submission
from pbp.store import views
from pbp.store.tables import Inbound, InboundStatus

NO_ONE = ("no one", "noone", "nobody", "none", "no", "drop", "drop it", "cancel", "delete it")


def hold_if_unclear(tx: Transaction, mail: Inbound, post: Submission) -> bool:
    """Hold a post that asks for privacy in a form that we do not know, and ask its author."""
    table = tx.table(post.author)
    table.thread = post.thread
    if mail.readers or not (request := readers.unclear_request(table, post.parts)):
        return False
    mail.status, mail.why = InboundStatus.UNADDRESSED, "its author is asked who should read it"
    mail.code = secrets.token_hex(12)
    # Its sender is already proven. If a QM releases it unanswered, only the QMs read it.
    mail.vouched = mail.released = True
    mail.readers = Thread.with_qms(post.author)
    words = "".join(f"«{p.text}»" if isinstance(p, Typed) else str(p) for p in post.parts)
    subject, _, question = tx.phrase(
        "threads.who_reads",
        request=request,
        words=words,
        everyone=readers.readers_of(tx, post.thread, post.author),
    ).partition("\n")
    mailer = Mailer(tx)
    draft = mailer.draft(
        "notice",
        subject,
        thread=mail.readers,
        reader=post.author,
        title=subject,
        words=question.strip(),
    )
    mailer.queue(post.author, draft, Envelope(mail_origin(post.origin), code=mail.code))
    return True


def asked_about(tx: Transaction, letter: Letter, member: str) -> Inbound | None:
    """Return the member's earlier mail, if this letter replies to our question about it."""
    for code in tokens.codes_in(letter.references):
        mail = tx.inbox.with_code(code)
        is_open = mail and mail.status in (InboundStatus.UNADDRESSED, InboundStatus.PLAYED)
        if mail and is_open and mail.sender in tx.address_book.of(member):
            return mail
    return None


def is_held(tx: Transaction, message_id: str) -> bool:
    """Whether this mail waits for its author to say who should read it."""
    numbers = [mail.id for mail in tx.inbox.having(InboundStatus.UNADDRESSED)]
    return any(read(raw).message_id == message_id for raw in tx.inbox.raw(numbers).values())


def take_answer(tx: Transaction, asked: Inbound, reply: Submission) -> bool:
    """Act on a reply that says who should read a post.

    Returns False if it is not such an answer.
    """
    if not all(isinstance(part, str) for part in reply.parts):
        return False
    answer = _without_signature("".join(map(str, reply.parts)), reply.author.name)
    named = readers.named_in(tx.table(reply.author), answer)
    if not named and fold(answer) not in NO_ONE:
        return False
    asked.code = None
    was_held = asked.status == InboundStatus.UNADDRESSED
    if not named:
        asked.status = InboundStatus.DISCARDED if was_held else asked.status
        tx.send_notice(
            reply.author.key, "threads.dropped", thread=reply.thread, origin=reply.origin
        )
    elif was_held:
        asked.status, asked.attempts, asked.readers = InboundStatus.WAITING, 0, named
    else:
        _show_pictures(tx, asked, reply, named)
    return True


def _without_signature(answer: str, name: str) -> str:
    """Drop the author's own name from the end of an answer, so it is not taken for a reader."""
    lines = answer.strip().splitlines()
    return " ".join(lines[:-1] if len(lines) > 1 and fold(lines[-1]) == fold(name) else lines)


def _show_pictures(tx: Transaction, asked: Inbound, reply: Submission, named: Thread) -> None:
    assert asked.post
    post = tx.ledger.post(asked.post)
    assert post
    stored = views.pictures(tx.session, post.id, reply.author)
    pictures = [Attachment(each.name, each.content_type, each.content) for each in stored]
    thread = readers.within(as_it_is_now(tx.state, post.thread), named)
    origin = (mail := mail_origin(reply.origin)) and replace(mail, open_question=None)
    accept(tx, replace(reply, parts=[], pictures=pictures, thread=thread, origin=origin))
