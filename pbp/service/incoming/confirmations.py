"""Mail that proves nothing is held, and its member is asked whether it is theirs."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from pbp.game.names import fold
from pbp.game.splitting import Part, Typed
from pbp.mail import tokens
from pbp.mail.reading import Letter
from pbp.service.incoming.senders import other_recipients
from pbp.service.sitting import Sitting
from pbp.service.submission import Submission
from pbp.store.tables import Fate, Inbound

REQUESTS_A_DAY = 5
"""Less those that are answered yes, so that a forger cannot use the game to flood a member."""
YES = {"yes", "y", "yep", "yeah", "aye", "ok", "okay", "sure", "confirm", "confirmed", "oui", "ja"}
NO = {"no", "n", "nope", "not", "non", "nein"}
BARE_ANSWER = 4
"""Words, with room for a greeting and a name."""
SHORT_ANSWER = 30
"""Words, with room for a signature. A longer reply is also a post in its own right."""


def hold(sitting: Sitting, mail: Inbound, post: Submission) -> None:
    mail.fate, mail.why = Fate.UNPROVEN, "nothing shows that it is really theirs"
    mail.code = secrets.token_hex(12)
    _ask(sitting, mail, post, shown=post.parts)


def take_answer(sitting: Sitting, letter: Letter, post: Submission) -> bool:
    """Act on an answer about a held mail. True if the letter is not also a post."""
    if not (codes := tokens.codes_in(letter.references)):
        return False
    prose = " ".join(" ".join(p for p in post.parts if isinstance(p, str))[:2000].split())
    words = fold(prose).split()
    yes, no = (not answers.isdisjoint(words[:BARE_ANSWER]) for answers in (YES, NO))
    short = len(words) <= SHORT_ANSWER and all(isinstance(part, str) for part in post.parts)
    bare = short and len(words) <= BARE_ANSWER
    held = sitting.intray.with_code(codes[-1])
    if not held or held.sender not in sitting.book.of(post.author.key):
        return bare and (yes or no)  # the same answer again

    if yes == no or not (short or words[0] in YES | NO):
        if other_recipients(sitting, letter, post.author.key):
            retire_codes(sitting, letter)
            return False
        if short:
            _ask(sitting, held, post, unclear=prose)
        return short

    held.code, held.attempts = None, 0
    held.vouched = held.released = yes
    held.fate = Fate.WAITING if yes else Fate.DISCARDED
    left_out = prose if short and not bare else ""
    if no or left_out:
        sitting.postman.notify(
            post.author.key,
            "notices.answered",
            answering=post.answering,
            yes=yes,
            left_out=left_out,
        )
    return short


def _ask(
    sitting: Sitting,
    held: Inbound,
    post: Submission,
    shown: Sequence[Part] = (),
    unclear: str | None = None,
) -> None:
    yesterday = sitting.now - timedelta(days=1)
    asked = sitting.outtray.count_written(post.author.key, "confirm", yesterday)
    if asked >= REQUESTS_A_DAY:
        asked -= sitting.intray.count_released(sitting.book.of(post.author.key), yesterday)
    if asked < REQUESTS_A_DAY:
        draft = sitting.postman.draft(
            "confirm",
            commands=[part.text for part in shown if isinstance(part, Typed)],
            prose=" ".join("".join(part for part in shown if isinstance(part, str)).split()),
            unclear=unclear,
        )
        sitting.postman.queue(post.author, draft, answering=post.answering, code=held.code)


def retire_codes(sitting: Sitting, letter: Letter) -> None:
    """Whoever else has seen a code could say yes with it. The QM can still release the mail."""
    for code in tokens.codes_in(letter.references):
        if held := sitting.intray.with_code(code):
            held.code = None
