"""Which thread a member's mail joins. A reply goes to the people who were being spoken to."""

import re

from pbp.campaign.campaign import Transaction
from pbp.commands.scenes import all_scenes
from pbp.email.outbound.mailer import thread_token
from pbp.email.outbound.next_steps import THREAD_NUMBER, TO_EVERYONE
from pbp.email.protocol import tokens
from pbp.email.protocol.reading import Letter
from pbp.game.audience import TABLE, Thread, may_see
from pbp.game.members import Member
from pbp.game.names import fold
from pbp.game.scene import as_it_is_now, thread_of

_QM = r"(?:the )?[qgd]ms?"
_ASKS_FOR_PRIVACY = re.compile(
    rf"\b(?:private(?:ly)?|confidential|{_QM} (?:eyes )?only|(?:for|to) {_QM}"
    r"|eyes only|in secret)\b"
)
_IS_ONLY_A_REQUEST = re.compile(
    rf"(?:top )?(?:secret|whisper|pm|psst|{_QM})(?: (?:to|for) .*| \w+)?"
)
_REPLY_MARKS = re.compile(r"^(?:(?:re|aw|sv|fwd?) )+")


def thread_for(tx: Transaction, letter: Letter, member: Member, post_key: str | None) -> Thread:
    """`post_key` is that of the mail it answers, were that the member's own post."""
    with_qms = Thread.with_qms(member)
    replied_to = _replied_to(tx, letter, post_key) or _tapped(tx, letter.subject)
    if replied_to and replied_to.is_private:
        thread = as_it_is_now(tx.state, replied_to)
        # Someone may have been sent the mail by a member of the thread.
        return thread if may_see(member, thread.audience) else with_qms
    if looks_private(tx, letter.subject):
        return with_qms
    if replied_to:
        return as_it_is_now(tx.state, replied_to)
    on_list = tx.settings.list.address in letter.recipients
    return TABLE if on_list else thread_of(tx.state, member.key)


def looks_private(tx: Transaction, subject: str) -> bool:
    """Whether a subject asks for privacy, or is a private thread's."""
    words = _REPLY_MARKS.sub("", fold(subject))
    if any(fold(row.subject) in words for row in tx.outbox.threads() if row.thread.is_private):
        return True
    if not _asks_for_privacy(subject):
        return False
    # A public scene may well be called “A Private War”.
    titles = (
        scene.title for scene in all_scenes(tx.table()) if not scene.split or scene.split.revealed
    )
    for ours in (tx.settings.name, *titles):
        subject = re.sub(rf"(?<=\] ){re.escape(ours)}|\[{re.escape(ours)}(?=\])", "", subject)
    return _asks_for_privacy(subject)


def _asks_for_privacy(subject: str) -> bool:
    pieces = (fold(piece) for piece in re.split(r"[\[\]():|—–]| - ", subject))
    return bool(_ASKS_FOR_PRIVACY.search(fold(subject))) or any(
        map(_IS_ONLY_A_REQUEST.fullmatch, pieces)
    )


def _tapped(tx: Transaction, subject: str) -> Thread | None:
    """The thread that a tap in one of our mails wrote into a new mail's subject."""
    subject = " ".join(subject.split())
    named = (row for row in tx.outbox.threads() if subject.endswith(THREAD_NUMBER.format(row.id)))
    return next((row.thread for row in named), TABLE if subject.endswith(TO_EVERYONE) else None)


def _replied_to(tx: Transaction, letter: Letter, post_key: str | None) -> Thread | None:
    """None for a new mail. Where its References name several threads, a private one wins."""
    found = []
    if ours := tokens.tokens_in(letter.references):
        numbered = {thread_token(row.id): row.thread for row in tx.outbox.threads()}
        found = [numbered.get(token) or tx.outbox.thread_of(token) or TABLE for token in ours]
    # People also press Reply on what they have just sent, to add to a whisper.
    if post_key and (own := tx.ledger.post_with_key(post_key)):
        told = own.in_threads(own.thread.__eq__)
        found.append(own.thread if told.prose or told.entries else own.threads[-1])
    return max(
        reversed(found), key=lambda thread: (thread.is_private, thread != TABLE), default=None
    )
