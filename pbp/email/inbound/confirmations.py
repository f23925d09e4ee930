"""Mail that proves nothing is held, and its member is asked whether it is theirs."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from pbp.campaign.campaign import Transaction
from pbp.email.inbound.senders import other_recipients
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.origin import mail_origin
from pbp.email.protocol import tokens
from pbp.email.protocol.reading import Letter
from pbp.game.audience import Thread
from pbp.game.grammar import may_be_secret
from pbp.game.names import fold
from pbp.game.splitting import Part, Typed
from pbp.posting.readers import unclear_request
from pbp.posting.submission import Submission
from pbp.store.tables import Inbound, InboundStatus

REQUESTS_A_DAY = 5
"""Less those that are answered yes, so that a forger cannot use the game to flood a member."""
YES = {"yes", "y", "yep", "yeah", "aye", "ok", "okay", "sure", "confirm", "confirmed", "oui", "ja"}
NO = {"no", "n", "nope", "not", "non", "nein"}
BARE_ANSWER = 4
"""Words, with room for a greeting and a name."""
SHORT_ANSWER = 30
"""Words, with room for a signature. A longer reply is also a post in its own right."""


def hold(tx: Transaction, mail: Inbound, post: Submission) -> None:
    mail.status, mail.why = InboundStatus.UNPROVEN, "nothing shows that it is really theirs"
    mail.code = secrets.token_hex(12)
    _ask(tx, mail, post, shown=post.parts)


def take_answer(tx: Transaction, letter: Letter, post: Submission) -> bool:
    """Act on an answer about a held mail. True if the letter is not also a post."""
    if not (codes := tokens.codes_in(letter.references)):
        return False
    prose = " ".join(" ".join(p for p in post.parts if isinstance(p, str))[:2000].split())
    words = fold(prose).split()
    yes, no = (not answers.isdisjoint(words[:BARE_ANSWER]) for answers in (YES, NO))
    short = len(words) <= SHORT_ANSWER and all(isinstance(part, str) for part in post.parts)
    bare = short and len(words) <= BARE_ANSWER
    held = tx.inbox.with_code(codes[-1])
    if not held or held.sender not in tx.address_book.of(post.author.key):
        return bare and (yes or no)  # the same answer again

    if yes == no or not (short or words[0] in YES | NO):
        if other_recipients(tx, letter, post.author.key):
            retire_codes(tx, letter)
            return False
        if short:
            _ask(tx, held, post, unclear=prose)
        return short

    held.code, held.attempts = None, 0
    held.vouched = held.released = yes
    held.status = InboundStatus.WAITING if yes else InboundStatus.DISCARDED
    left_out = prose if short and not bare else ""
    if no or left_out:
        tx.send_notice(
            post.author.key,
            "notices.answered",
            thread=post.thread,
            origin=post.origin,
            yes=yes,
            left_out=left_out,
        )
    return short


def _ask(
    tx: Transaction,
    held: Inbound,
    post: Submission,
    shown: Sequence[Part] = (),
    unclear: str | None = None,
) -> None:
    yesterday = tx.now - timedelta(days=1)
    asked = tx.outbox.count_written(post.author.key, "confirm", yesterday)
    if asked >= REQUESTS_A_DAY:
        asked -= tx.inbox.count_released(tx.address_book.of(post.author.key), yesterday)
    if asked < REQUESTS_A_DAY:
        mailer = Mailer(tx)
        draft = mailer.draft(
            "confirm",
            thread=Thread.with_qms(post.author) if _may_hold_secrets(tx, post) else post.thread,
            reader=post.author,
            commands=[part.text for part in shown if isinstance(part, Typed)],
            prose=" ".join("".join(part for part in shown if isinstance(part, str)).split()),
            unclear=unclear,
        )
        mailer.queue(post.author, draft, Envelope(mail_origin(post.origin), code=held.code))


def _may_hold_secrets(tx: Transaction, post: Submission) -> bool:
    """Our question quotes the post, so a reply to it must reach no more people than those do."""
    ruleset, commands = tx.campaign.ruleset, (p for p in post.parts if isinstance(p, Typed))
    return bool(unclear_request(tx.table(post.author), post.parts)) or any(
        typed.fault
        or may_be_secret(ruleset, typed.text)
        or ruleset.opens_thread(ruleset, typed.text)
        for typed in commands
    )


def retire_codes(tx: Transaction, letter: Letter) -> None:
    """Whoever else has seen a code could say yes with it. The QM can still release the mail."""
    for code in tokens.codes_in(letter.references):
        if held := tx.inbox.with_code(code):
            held.code = None
