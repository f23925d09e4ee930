"""Which thread a member's mail joins. A reply goes to the people who were being spoken to."""

import re
from collections.abc import Sequence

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
from pbp.posting.readers import names_at

_QM = r"(?:the )?[qgd]ms?"
_FOR_THE_QMS = re.compile(rf"\b(?:{_QM} (?:eyes )?only|(?:for|to) {_QM})\b")
_ASKS_FOR_PRIVACY = re.compile(
    r"\b(?:private(?:ly)?|confidential|eyes only|in secret|between (?:us|ourselves|you and me)"
    r"|(?:not for|do ?n[o ]?t (?:tell|show)) (?:the )?(?:others|players|table|group|anyone))\b"
)
_IS_ONLY_A_REQUEST = re.compile(
    rf"(?:top )?(?:secret|whisper|pm|psst|{_QM})(?: (?:to|for) .*| \w+)?"
)
_REPLY_MARKS = re.compile(r"^(?:(?:re|aw|sv|fwd?) )+")


def thread_for(tx: Transaction, letter: Letter, member: Member, post_keys: Sequence[str]) -> Thread:
    """Choose the thread that a member's mail joins.

    `post_keys` are the keys that the mail it replies to would have, if that was a member's post.
    """
    with_qms = Thread.with_qms(member)
    replied_to = _replied_to(tx, letter, post_keys) or _tapped(tx, letter.subject)
    if replied_to and replied_to.is_private:
        thread = as_it_is_now(tx.state, replied_to)
        # A mail may have been forwarded to someone who is not in its thread.
        is_in_it = may_see(member, thread.audience)
        return thread if is_in_it and not _asks_for_fewer(tx, letter.subject, thread) else with_qms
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
    if not _asks_for_privacy(tx, subject):
        return False
    # A public scene may well be called “A Private War”.
    titles = (
        scene.title for scene in all_scenes(tx.table()) if not scene.split or scene.split.revealed
    )
    for ours in (tx.settings.name, *titles):
        subject = re.sub(rf"(?<=\] ){re.escape(ours)}|\[{re.escape(ours)}(?=\])", "", subject)
    return _asks_for_privacy(tx, subject)


def _asks_for_fewer(tx: Transaction, subject: str, thread: Thread) -> bool:
    """Whether the author has changed a private mail's subject, to shut out some of its readers."""
    name, subject = tx.settings.name, " ".join(subject.split())
    ours = [
        *(row.subject for row in tx.outbox.threads()),
        tx.phrase("mail.subject", campaign=name, topic=tx.phrase("mail.tapped_in_private")),
        tx.phrase("threads.subject", campaign=name, topic="…", names=[]).partition("…")[0],
        f"[{name}]",
    ]
    for words in sorted(ours, key=len, reverse=True):
        subject = subject.replace(words, "")
    # “Private” already describes this thread
    if thread.is_private and len(thread.players or ()) < 2:
        return bool(_FOR_THE_QMS.search(fold(subject)))
    return _asks_for_privacy(tx, subject)


def _asks_for_privacy(tx: Transaction, subject: str) -> bool:
    words = fold(subject)
    pieces = (fold(piece) for piece in re.split(r"[\[\]():|—–]| - ", subject))
    return bool(
        _ASKS_FOR_PRIVACY.search(words)
        or _FOR_THE_QMS.search(words)
        or any(map(_IS_ONLY_A_REQUEST.fullmatch, pieces))
        or _names_its_readers(tx, words)
    )


def _names_its_readers(tx: Transaction, words: str) -> bool:
    """Whether a subject names its readers, as in “For Ann only”."""
    if not re.search(r"\b(?:only|just)\b", words):
        return False
    who = "|".join(re.escape(fold(name)) for name in names_at(tx.table()))
    return bool(re.search(rf"\b(?:(?:{who}) only|(?:only|just) (?:for|to) (?:{who}))\b", words))


def _tapped(tx: Transaction, subject: str) -> Thread | None:
    """Return the thread named in the subject of a mail that began as a mailto: link of ours."""
    subject = " ".join(subject.split())
    named = (row for row in tx.outbox.threads() if subject.endswith(THREAD_NUMBER.format(row.id)))
    return next((row.thread for row in named), TABLE if subject.endswith(TO_EVERYONE) else None)


def _replied_to(tx: Transaction, letter: Letter, post_keys: Sequence[str]) -> Thread | None:
    """Return the thread of the mail that this one replies to, or None for a new mail.

    If its References name several threads, a private one wins.
    """
    found = []
    if ours := tokens.tokens_in(letter.references):
        numbered = {thread_token(row.id): row.thread for row in tx.outbox.threads()}
        found = [numbered.get(token) or tx.outbox.thread_of(token) or TABLE for token in ours]
    # People also press Reply on a whisper that they have just sent, or were sent a copy of.
    if post_keys and (post := tx.ledger.post_with_key(*post_keys)):
        told = post.in_threads(post.thread.__eq__)
        found.append(post.thread if told.prose or told.entries else post.threads[-1])
    return max(
        reversed(found), key=lambda thread: (thread.is_private, thread != TABLE), default=None
    )
