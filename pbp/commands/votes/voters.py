"""The people behind a ballot's votes. Each counts once, however many ways they voted."""

from dataclasses import dataclass, field

from pbp.commands.votes.ballots import Ballot, Cast, votes_in
from pbp.commands.votes.forum_names import linked
from pbp.commands.votes.vote_lines import wording
from pbp.game.members import FIRST_QM, Member
from pbp.game.names import fold
from pbp.game.table import Table


@dataclass(eq=False)
class Voter:
    name: str
    member: Member | None
    casts: list[Cast] = field(default_factory=list)
    """Oldest first."""


def voters_in(table: Table, ballot: Ballot) -> list[Voter]:
    """In the order of the votes that stand. Links are read now, so a late one still counts."""
    members = table.state.read_all(Member)
    by_key = {**members, **linked(members.values())}
    voters: dict[str, Voter] = {}
    # A post may be cast as a reader's and again, once linked, as a member's. That one is newer.
    for vote in sorted(votes_in(table.state, ballot), key=lambda vote: vote.voter in members):
        member = by_key.get(vote.voter)
        key, name = (member.key, member.name) if member else (vote.voter, vote.name)
        casts = [c for c in vote.casts if not ballot.deadline or c.written <= ballot.deadline]
        if casts and key != FIRST_QM:
            voter = voters.setdefault(key, Voter(name, member))
            voter.casts = sorted(voter.casts + casts, key=lambda cast: cast.written)
    return sorted(voters.values(), key=lambda voter: voter.casts[-1].written)


def by_name(voters: list[Voter]) -> dict[str, Voter]:
    """Under the wording of each name that they go by. A member's beats a reader's."""
    named = {wording(voter.name): voter for voter in voters if not voter.member}
    for voter in voters:
        for name in (voter.name, *voter.member.forum_names) if voter.member else ():
            named[wording(name)] = voter
    return named


def name_meant(ballot: Ballot, words: str) -> str | None:
    """The voter's name that a line could be. In “Ann or Bob?”, Ann is an option; @Ann is not."""
    if words.startswith("@"):
        return wording(words[1:])
    return None if f" {fold(words)} " in f" {fold(ballot.question)} " else wording(words)
