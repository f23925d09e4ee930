"""Guards against mail loops that set no headers."""

import re
from collections import Counter
from datetime import datetime, timedelta
from typing import ClassVar

from pydantic import AwareDatetime

from pbp.campaign.campaign import Transaction
from pbp.email.inbound.auto_replies import AUTOMATIC
from pbp.game.ledger import Post
from pbp.game.splitting import Typed
from pbp.game.state import Record
from pbp.posting.submission import Submission
from pbp.store.inbox import MailSummary
from pbp.store.tables import Inbound, InboundStatus

REPEATS_ALLOWED = 3
ALIKE = 0.85
COMPARED = 5_000
"""How many characters of a post are compared."""
SHORTEST_NOTICE = 5
"""A held text with at least this many words is still held if it comes again on a later day.

A shorter text may be a battle cry that a player really repeats.
"""
HOUR = timedelta(hours=1)

# Ticket numbers and dates change with each automatic reply.
_CHANGEABLE = re.compile(r"\b(?:\w*\d\w*|(?i:ticket|case|ref|reference|id)\W{1,3}[A-Z]{5,})\b")


class Run(Record):
    """A member's latest run of near-identical replies that did nothing but talk."""

    kind: ClassVar[str] = "echo"
    on_ledger: ClassVar[bool] = False

    words: list[str]
    commands: list[str]
    """The replies' commands, which were all refused. A person trying again would change them."""
    answered: AwareDatetime
    count: int = 1


def hold_if_looping(tx: Transaction, mail: Inbound, post: Submission) -> bool:
    """Hold, unanswered, what looks like one more reply from an auto-responder."""
    run = _continued(tx, post)
    if not run or run.count < REPEATS_ALLOWED:
        return False
    mail.status, mail.why = InboundStatus.ECHO, AUTOMATIC
    if run.count == REPEATS_ALLOWED:
        tx.notify_qms("notices.echo", mail=MailSummary.of(mail), member=post.author)
    run.count, run.answered = run.count + 1, tx.now
    tx.state.settle()
    return True


def note_played(tx: Transaction, post: Submission, played: Post) -> None:
    """Count a played post towards a run of repeats.

    A command that ran or a picture ends the run.
    """
    state, member = tx.state, post.author.key
    if post.pictures or any(not entry.refused for entry in played.entries):
        if run := state.get(Run, member):
            state.remove(run)
    else:
        count = run.count + 1 if (run := _continued(tx, post)) else 1
        words, commands = _wording(post)
        state.put(Run(key=member, words=words, commands=commands, answered=tx.now, count=count))
    state.settle()


def _continued(tx: Transaction, post: Submission) -> Run | None:
    run = tx.state.get(Run, post.author.key)
    if not run or post.pictures:
        return None
    # A machine answers our receipt at once. Someone who keeps watch every night does not.
    is_known = run.count > REPEATS_ALLOWED and len(run.words) >= SHORTEST_NOTICE
    if not is_known and abs((post.at or tx.now) - run.answered) > HOUR:
        return None
    words, commands = _wording(post)
    shared = (Counter(words) & Counter(run.words)).total()
    alike = shared >= ALIKE * max(len(words), len(run.words))
    return run if alike and commands == run.commands else None


def words_of(post: Submission) -> list[str]:
    """Return a post's words, with `#` for the numbers and ids that vary in automatic replies."""
    prose = " ".join(part for part in post.parts if isinstance(part, str))
    return _CHANGEABLE.sub("#", prose[:COMPARED]).casefold().split()


def _wording(post: Submission) -> tuple[list[str], list[str]]:
    typed = (part.text[:100] for part in post.parts if isinstance(part, Typed))
    return words_of(post), [re.sub(r"\d{3,}", "", command) for command in typed]


def next_free_moment(tx: Transaction, member: str) -> datetime | None:
    """When a member who has reached the hourly cap may post again."""
    cap = tx.settings.mail.posts_per_hour
    oldest = tx.ledger.nth_latest_post(member, cap, tx.now - HOUR)
    return oldest + HOUR if oldest and oldest <= tx.now else None
