"""The part of a mail that tells its reader what to do next, with a link to start their answer.

That mailto: link is called a tap. It opens a new mail, which has no References, so the subject
names the thread. The name is no secret and admits no one: the sender is proved as for any new mail.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote

from pbp.campaign.campaign import Transaction
from pbp.commands.owing import own_debts
from pbp.email.outbound.mailer import Mailer
from pbp.game.audience import Thread, may_see
from pbp.game.escaping import inert
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.game.owed import Owed
from pbp.game.requests import open_requests
from pbp.game.scene import as_it_is_now, current_scene
from pbp.store.facts import Fact

TO_EVERYONE = "(to everyone)"
THREAD_NUMBER = "(thread {})"
RULINGS_SHOWN = 3

_SUGGESTED = Fact("suggested", str)
"""For each member: the day on which a belief was last suggested to them, and which it was."""


@dataclass(frozen=True)
class NextStep:
    words: str
    commands: list[str]
    question: str
    is_example: bool
    can_wait: bool
    where: Literal["here", "table", "private"]
    """Whether it is answered in this mail's thread, or in another."""


@dataclass(frozen=True)
class NextSteps:
    steps: list[NextStep]
    tap: str
    """A mailto: link that lacks only the words of its body."""

    @property
    def is_pressing(self) -> bool:
        return not all(step.can_wait for step in self.steps)

    @property
    def has_commands(self) -> bool:
        return any(step.commands for step in self.steps)


def debts_of(tx: Transaction, reader: Member, thread: Thread) -> list[Owed]:
    """What a reader owes, as a mail in this thread may put it."""
    thread = as_it_is_now(tx.state, thread)
    return [*own_debts(tx.table(reader), thread), *_rulings(tx, reader, thread)]


def next_steps(
    tx: Transaction,
    reader: Member,
    thread: Thread,
    beside: Iterable[Post] = (),
    debts: list[Owed] | None = None,
) -> NextSteps:
    """List what a mail asks of its reader, without repeating questions in the posts `beside` it.

    Pass the reader's `debts` if they are known already, since they are slow to work out in a fight.
    """
    thread = as_it_is_now(tx.state, thread)
    entries = [entry for post in beside for entry in post.entries]
    shown = {str(entry.id) for entry in entries}
    debts = debts_of(tx, reader, thread) if debts is None else debts
    is_guided = any(_guides_creation(entry, reader) for entry in entries)
    steps = [
        NextStep(
            words=(owed.thread == thread and owed.beside_commands) or owed.words,
            commands=[inert(command) for command in owed.commands],
            question="" if owed.request in shown else owed.question,
            is_example=owed.is_example,
            can_wait=owed.can_wait,
            where="here" if owed.thread == thread else _kind_of(owed.thread),
        )
        for owed in debts
        if owed.thread == thread or not owed.can_wait
        if not (is_guided and "create" in owed.commands)
    ]
    return NextSteps(steps, tap(tx, thread) if steps else "")


def offer_steps(
    tx: Transaction,
    reader: Member,
    thread: Thread,
    posts: list[Post],
    debts: list[Owed] | None = None,
) -> NextSteps:
    """Give a receipt or a relay its next steps, noting any belief so it is suggested once a day."""
    found = next_steps(tx, reader, thread, posts, debts)
    needed = [step for step in found.steps if not (step.can_wait and step.is_example)]
    own = (entry for post in posts for entry in post.entries if entry.author == reader.key)
    if needed == found.steps or any(entry.verb == "status" for entry in own):
        return found
    fact, today = _SUGGESTED.of(reader.key), f"{tx.now.date()} {found.steps[-1].words}"
    if found.is_pressing or tx.facts[fact] == today:
        return replace(found, steps=needed)
    tx.facts[fact] = today
    return found


def _guides_creation(entry: Entry, reader: Member) -> bool:
    """Whether an entry already says how to go on making a character, as `create` would."""
    is_answer = entry.verb == "create" and entry.author == reader.key and not entry.refused
    return is_answer or any(note.kind.endswith(".guide") for note in entry.notes)


def tap(tx: Transaction, thread: Thread) -> str:
    """The start of a link that opens a new mail to this thread."""
    name, is_private = tx.settings.name, thread.is_private
    topic = tx.phrase("mail.tapped_in_private") if is_private else current_scene(tx.state).title
    if is_private or thread.scene:
        mark = THREAD_NUMBER.format(Mailer(tx).number_of(thread))
    else:
        mark = TO_EVERYONE
    subject = f"{tx.phrase('mail.subject', campaign=name, topic=topic)} {mark}"
    return f"mailto:{quote(tx.settings.address, '@')}?subject={quote(subject, '')}&body="


def _kind_of(thread: Thread) -> Literal["table", "private"]:
    return "private" if thread.is_private else "table"


def _rulings(tx: Transaction, reader: Member, thread: Thread) -> Iterator[Owed]:
    """The newest requests of this thread that await a QM. Their status screen has them all."""
    waiting = [
        request
        for request in (open_requests(tx.state) if reader.is_qm else ())
        if request.awaits_qm and may_see(reader, request.audience)
        if as_it_is_now(tx.state, request.thread) == thread
    ]
    for request in waiting[-RULINGS_SHOWN:]:
        words = tx.phrase("status.owed_ruling", number=request.key)
        summary = tx.phrase("digest.awaiting", request=request)
        yield Owed(words, request.settled_by, thread, request.key, summary)
