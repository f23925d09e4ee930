"""Ballots and the votes in them. A vote belongs to the ballot that was open when it was written."""

from datetime import datetime
from typing import ClassVar

from pydantic import AwareDatetime, BaseModel

from pbp.commands.votes.vote_lines import Choice
from pbp.game.state import Record, State

CASTS_KEPT = 20


class Ballot(Record):
    """Keyed by the number of the entry that opened it."""

    kind: ClassVar[str] = "ballot"

    question: str
    opened: AwareDatetime
    since: AwareDatetime | None = None
    """No vote written before this counts."""
    deadline: AwareDatetime | None = None
    closed: AwareDatetime | None = None
    previous: str | None = None
    offered: list[Choice] = []
    """The vote lines in the post that opened it."""
    merged: dict[str, str] = {}
    """Each option that the QM merged away, and the one that it now counts as."""
    favoured: list[str] = []
    """The options for which the QM broke ties."""

    def is_late(self, written: datetime) -> bool:
        after_closing = self.closed is not None and written >= self.closed
        return after_closing or (self.deadline is not None and written > self.deadline)

    def takes(self, written: datetime) -> bool:
        return not self.is_late(written) and (self.since is None or written >= self.since)


class Latest(Record):
    """Points to the newest ballot, so that a vote need not load them all."""

    kind: ClassVar[str] = "latest_ballot"

    ballot: str


class Cast(BaseModel):
    """The votes in one post."""

    written: AwareDatetime
    choices: list[Choice]
    post: int = 0


class Vote(Record):
    """One voter's part in one ballot. Their earlier posts still define their plans."""

    kind: ClassVar[str] = "vote"

    voter: str
    name: str
    casts: list[Cast] = []
    """Oldest first."""

    def cast(self, post: int, written: datetime, choices: list[Choice]) -> None:
        """One post's votes add up. Another with the same time is an edit, and replaces them."""
        choices = [c for cast in self.casts if cast.post == post for c in cast.choices] + choices
        casts = [cast for cast in self.casts if cast.written != written]
        casts += [Cast(written=written, choices=choices, post=post)] if choices else []
        self.casts = sorted(casts, key=lambda cast: cast.written)[-CASTS_KEPT:]


def vote_key(ballot: Ballot, voter: str) -> str:
    return f"{ballot.key} {voter}"


def votes_in(state: State, ballot: Ballot) -> list[Vote]:
    return state.under(Vote, vote_key(ballot, ""))


def latest_ballot(state: State) -> Ballot | None:
    latest = state.get(Latest)
    return state.get(Ballot, latest.ballot) if latest else None


def ballot_at(state: State, written: datetime) -> Ballot | None:
    """The ballot that a vote was meant for, though it may be too early or too late for it."""
    ballot = latest_ballot(state)
    while ballot and ballot.previous and ballot.since and written < ballot.since:
        ballot = state.get(Ballot, ballot.previous)
    return ballot


def all_ballots(state: State) -> list[Ballot]:
    """Oldest first, and only for reading."""
    return sorted(state.read_all(Ballot).values(), key=lambda ballot: int(ballot.key))
