"""The records of voting: ballots, the votes by mail in each, and what a forum's thread holds."""

from datetime import UTC, datetime, timedelta
from typing import ClassVar, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel

from pbp.commands.votes.choices import Choice, Miss
from pbp.game.state import Record, State

CASTS_KEPT = 20

R = TypeVar("R", bound=Record)
Method = Literal["plain", "ranked", "schulze", "scored", "approval"]
Grouping = Literal["nested", "line", "block", "post"]
"""What makes one option: a line whatever its sub-votes, any line, a line and its sub-votes
exactly, or a voter's whole vote."""


class Ballot(Record):
    """A question put to a vote, keyed by the number of the entry that opened it."""

    kind: ClassVar[str] = "ballot"

    question: str
    opened: AwareDatetime
    since: AwareDatetime | None = None
    """When its votes start to count, unless an update on the forum says otherwise."""
    start: AwareDatetime | None = None
    """The time of the forum post from which the QM has said to count."""
    deadline: AwareDatetime | None = None
    closed: AwareDatetime | None = None
    previous: str | None = None
    beside: str | None = None
    """The ballot that was left open when this one opened."""
    early: bool = False
    """Whether the QM asked the question on the forum before opening the ballot."""
    moratorium: timedelta | AwareDatetime | None = None
    """For how long after its start, or until when, no vote counts."""
    method: Method = "plain"
    by: Grouping | None = None
    """How lines are grouped into options. None if an older pbp closed it, until it is recounted."""
    offered: list[Choice] = []
    """The vote lines in the post that opened it."""
    excluded: list[str] = []
    """The names of those whose votes do not count."""
    retracted: list[int] = []
    """The posts that had been retracted when it closed. A later retraction changes nothing."""
    merged: dict[str, str] = {}
    """Each option that the QM merged away, and the one that it now counts as."""
    favoured: list[str] = []
    """The options for which the QM broke ties."""

    @property
    def is_counted_the_old_way(self) -> bool:
        return self.by is None and self.closed is not None

    @property
    def grouping(self) -> Grouping:
        return self.by or ("block" if self.closed else "nested")

    @property
    def ended(self) -> datetime | None:
        return min(filter(None, (self.deadline, self.closed)), default=None)

    def is_late(self, written: datetime) -> bool:
        after_closing = self.closed is not None and written >= self.closed
        return after_closing or self.is_past_deadline(written)

    def is_past_deadline(self, written: datetime) -> bool:
        return self.deadline is not None and written > self.deadline


class Latest(Record):
    """A pointer to the newest ballot, which saves loading them all to find it."""

    kind: ClassVar[str] = "latest_ballot"

    ballot: str


class Cast(BaseModel):
    """The votes in one post."""

    written: AwareDatetime
    choices: list[Choice]
    misses: list[Miss] = []
    post: int = 0
    edited: AwareDatetime | None = None


class Vote(Record):
    """One voter's posts by mail or shell in one ballot. Earlier ones still define their plans."""

    kind: ClassVar[str] = "vote"
    business = "own"

    voter: str
    name: str
    casts: list[Cast] = []
    """The oldest comes first."""

    def add(self, cast: Cast) -> None:
        """Add a cast, merging it with any other from the same post."""
        for same in [each for each in self.casts if each.post == cast.post]:
            cast.choices[:0] = same.choices
            self.casts.remove(same)
        self.casts = sorted([*self.casts, cast], key=lambda each: each.written)[-CASTS_KEPT:]


class ForumVote(Vote):
    """One forum post's vote, with a cast for each edit. Its key starts with its time.

    Its ballot is only worked out at the count, so pages and ballots may come in any order.
    """

    kind: ClassVar[str] = "forum_vote"

    number: int | None = None


class ThreadPost(Record):
    """A post that was seen on the forum. It is keyed by its time, which no other post shares."""

    kind: ClassVar[str] = "thread_post"
    on_ledger: ClassVar[bool] = False

    thread: str
    number: int
    position: int | None = None
    written: AwareDatetime
    seen: AwareDatetime
    """When the first page that we read it on was fetched or saved."""
    edited: AwareDatetime | None = None


class Deletion(Record):
    """Marks a forum post that has gone from its page, under the same key as its `ThreadPost`."""

    kind: ClassVar[str] = "deletion"
    on_ledger: ClassVar[bool] = False

    noticed: AwareDatetime


class ForumUpdate(Record):
    """A post of the QM's that may start a vote. It is keyed by its time."""

    kind: ClassVar[str] = "forum_update"
    on_ledger: ClassVar[bool] = False

    number: int | None = None
    written: AwareDatetime
    offered: list[Choice] = []
    is_threadmark: bool = False
    ballots: list[str] = []
    """The ballots that it announces, if it holds our export."""


def time_key(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def around(state: State, model: type[R], start: datetime | None, end: datetime) -> list[R]:
    """Load the records that are keyed by a time in the months from start to end."""
    if start is None:
        return state.under(model, "")
    first, last = (
        at.astimezone(UTC).year * 12 + at.astimezone(UTC).month - 1 for at in (start, end)
    )
    months = (f"{month // 12}-{month % 12 + 1:02}" for month in range(first, last + 1))
    return [record for month in months for record in state.under(model, month)]


def vote_key(ballot: Ballot, voter: str) -> str:
    return f"{ballot.key} {voter}"


def latest_ballot(state: State) -> Ballot | None:
    latest = state.get(Latest)
    return state.get(Ballot, latest.ballot) if latest else None


def all_ballots(state: State) -> list[Ballot]:
    """List the ballots, oldest first, with the running command's changes. Do not edit them."""
    ballots = {**state.read_all(Ballot), **{each.key: each for each in state.edited(Ballot)}}
    return sorted(ballots.values(), key=lambda ballot: int(ballot.key))


def open_ballots(state: State) -> list[Ballot]:
    return [ballot for ballot in all_ballots(state) if not ballot.closed]
