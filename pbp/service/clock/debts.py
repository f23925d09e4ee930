"""How long each member has owed what the rules or a call ask of them."""

from collections.abc import Iterable
from datetime import datetime

from pydantic import AwareDatetime, BaseModel

from pbp.commands.agenda import asked_of
from pbp.commands.pace.times import Stretch
from pbp.commands.pace.turns import Turn
from pbp.game.audience import QM
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.game.requests import open_requests
from pbp.service.sitting import Sitting
from pbp.store import views
from pbp.store.facts import Fact

POSTS_LOOKED_AT = 50


class Debt(BaseModel):
    member: str
    words: str
    request: str | None
    since: AwareDatetime
    told: bool
    """A receipt or a relay has shown it to them."""
    no_nudge: bool = False

    def is_older(self, sitting: Sitting, *, days: int) -> bool:
        since = self.since.astimezone(sitting.settings.zone)
        pause = sitting.settings.pause_at_weekends
        return Stretch(days=days).after(since, pause_at_weekends=pause) <= sitting.now


class Debts(BaseModel):
    """Only a post can change what is owed, so between posts the rules are not asked."""

    through: int = 0
    """The last post that it takes account of."""
    open: list[Debt] = []

    def save(self, sitting: Sitting) -> None:
        sitting.facts[_DEBTS] = self

    def outside_turns(self, sitting: Sitting) -> list[Debt]:
        """Whoever a running turn waits for has until its deadline, and gets its nudge."""
        turns = sitting.state.glance(Turn).values() if self.open else ()
        running = (turn for turn in turns if not turn.summed_up)
        awaited = {member.key for turn in running for member in turn.awaited(sitting.table())}
        return [debt for debt in self.open if debt.member not in awaited]


_DEBTS = Fact("clock.debts", Debts)


def on_record(sitting: Sitting) -> Debts:
    return sitting.facts[_DEBTS] or Debts()


def review(sitting: Sitting) -> Debts:
    """Bring the record up to date."""
    before, last = on_record(sitting), sitting.ledger.last_post
    if before.through == last:
        return before
    table, requests = sitting.table(), open_requests(sitting.state)
    owed = [(m, asked) for m in table.members() for asked in asked_of(table, m.key, requests)]
    span = views.Span(after=max(before.through, last - POSTS_LOOKED_AT))
    posts = list(views.posts(sitting.session, QM, span)) if owed else []
    known = {(debt.member, debt.request, debt.words): debt for debt in before.open}

    debts = Debts(through=last)
    for member, (request, words) in owed:
        debt = known.get((member.key, request, words))
        # A fight can come round to the same turn, in the same words, within one post.
        if not debt or (not request and _has_acted(sitting, member, posts)):
            debt = _new(member, request, words, sitting.now, posts)
        debts.open.append(debt)
    debts.save(sitting)
    return debts


def _new(member: Member, request: str | None, words: str, now: datetime, posts: list[Post]) -> Debt:
    had_receipt = any(post.author == member.key and post.source != "forum" for post in posts[-1:])
    told = had_receipt or member.delivery == "each"
    return Debt(member=member.key, words=words, request=request, since=now, told=told)


def _has_acted(sitting: Sitting, member: Member, posts: Iterable[Post]) -> bool:
    own = {sheet.key for sheet in sitting.table().characters_of(member.key)}
    return any(
        entry.author == member.key or entry.character in own
        for post in posts
        for entry in post.entries
        if entry.is_story and entry.character and entry.changes and not entry.is_award
    )
