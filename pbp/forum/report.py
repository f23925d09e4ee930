"""What an import did, and what the QM should know of it."""

from dataclasses import dataclass, field
from datetime import datetime

from pbp.commands.votes.voters import Uncounted
from pbp.forum.posts import ForumPost


@dataclass
class ImportReport:
    read: int = 0
    new: int = 0
    played: int = 0
    votes: int = 0
    rolls: int = 0
    ours: int = 0
    chatter: int = 0
    deleted: int = 0
    no_ballot: int = 0
    undated: int = 0
    edited: list[tuple[ForumPost, bool]] = field(default_factory=list)
    """The posts that were edited, each with whether its vote changed."""
    problems: list[tuple[ForumPost, str]] = field(default_factory=list)
    exposed: list[ForumPost] = field(default_factory=list)
    uncounted: list[Uncounted] = field(default_factory=list)
    closed_ballots: set[str] = field(default_factory=set)
    unlinked: set[str] = field(default_factory=set)
    namesakes: set[str] = field(default_factory=set)
    other_threads: list[str] = field(default_factory=list)
    voting_times: set[datetime] = field(default_factory=set)
    """When each post was written whose vote has been cast, changed or taken away."""

    @property
    def late(self) -> int:
        """How many votes came after a ballot's end, and so may answer a question that has none."""
        return sum(vote.reason in ("late", "next_update") for vote in self.uncounted)
