"""How long each member has owed what the rules or a call ask of them."""

from collections.abc import Iterable
from datetime import datetime

from pydantic import AwareDatetime, BaseModel

from pbp.campaign.campaign import Transaction
from pbp.commands.owing import asked_of
from pbp.commands.pace.times import Stretch
from pbp.commands.pace.turns import Turn
from pbp.game.audience import ANY_QM, TABLE, Thread
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.game.owed import Owed
from pbp.store import views
from pbp.store.facts import Fact

POSTS_LOOKED_AT = 50


class PendingAction(BaseModel):
    member: str
    words: str
    request: str | None
    thread: Thread = TABLE
    since: AwareDatetime
    told: bool
    """Whether a receipt or a relay has shown the member that they owe it."""
    no_nudge: bool = False
    deadline: AwareDatetime | None = None
    """When a turn in a fight passes. There is none until a nudge has named it."""

    def is_older(self, tx: Transaction, *, days: int) -> bool:
        since = self.since.astimezone(tx.settings.zone)
        pause = tx.settings.pause_at_weekends
        return Stretch(days=days).after(since, pause_at_weekends=pause) <= tx.now


class PendingActions(BaseModel):
    """What each member owes, cached until the next post, since only a post can change it."""

    through: int = 0
    """The last post that it takes account of."""
    open: list[PendingAction] = []

    def save(self, tx: Transaction) -> None:
        tx.facts[_PENDING] = self

    def outside_turns(self, tx: Transaction) -> list[PendingAction]:
        """Return the actions of members whom no running turn awaits.

        A turn does its own nudging.
        """
        turns = tx.state.read_all(Turn).values() if self.open else ()
        running = (turn for turn in turns if not turn.summed_up)
        awaited = {member.key for turn in running for member in turn.awaited(tx.table())}
        return [action for action in self.open if action.member not in awaited]


_PENDING = Fact("clock.debts", PendingActions)


def on_record(tx: Transaction) -> PendingActions:
    return tx.facts[_PENDING] or PendingActions()


def review(tx: Transaction) -> PendingActions:
    """Return the pending actions, updated for any posts since they were last saved."""
    before, last = on_record(tx), tx.ledger.last_post
    if before.through == last:
        return before
    table = tx.table()
    owed = [(m, asked) for m in table.members() for asked in asked_of(table, m)]
    span = views.Span(after=max(before.through, last - POSTS_LOOKED_AT))
    posts = list(views.posts(tx.session, ANY_QM, span)) if owed else []
    known = {(action.member, action.request, action.words): action for action in before.open}

    pending = PendingActions(through=last)
    for member, asked in owed:
        action = known.get((member.key, asked.request, asked.words))
        # A fight can come round to the same turn, in the same words, within one post.
        if not action or (not asked.request and _has_acted(tx, member, posts)):
            action = _new(member, asked, tx.now, posts)
        pending.open.append(action)
    pending.save(tx)
    return pending


def _new(member: Member, owed: Owed, now: datetime, posts: list[Post]) -> PendingAction:
    had_receipt = any(post.author == member.key and post.source != "forum" for post in posts[-1:])
    told = had_receipt or member.delivery == "each" or owed.thread.is_private
    return PendingAction(
        member=member.key,
        words=owed.words,
        request=owed.request,
        thread=owed.thread,
        since=now,
        told=told,
    )


def _has_acted(tx: Transaction, member: Member, posts: Iterable[Post]) -> bool:
    own = {sheet.key for sheet in tx.table().characters_of(member.key)}
    return any(
        entry.author == member.key or entry.character in own
        for post in posts
        for entry in post.entries
        if entry.is_story and entry.character and entry.changes and not entry.is_award
    )
