"""The people behind a ballot's votes. Each counts once, however many ways they voted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pbp.commands.votes.ballots import (
    Ballot,
    Cast,
    Deletion,
    ForumVote,
    Vote,
    around,
    open_ballots,
    time_key,
    vote_key,
)
from pbp.commands.votes.choices import Choice, Reason, wording
from pbp.commands.votes.forum_names import linked, reader_key
from pbp.commands.votes.periods import Period, Periods, meant_for
from pbp.game.members import Member
from pbp.game.names import fold
from pbp.game.revisions import Revision
from pbp.game.table import Table

_FURTHEST_AHEAD = timedelta(days=366)
"""How far ahead to look for forum votes, since a forum's clock may be ahead of ours."""
_HARMLESS: tuple[Reason, ...] = ("quoted", "struck", "before_start")
"""Reasons for not counting a line that go unreported if its author has a vote that counts."""


@dataclass(eq=False)
class Voter:
    name: str
    member: Member | None
    casts: list[Cast] = field(default_factory=list)
    """The voter's casts, oldest first."""
    drafts: list[Cast] = field(default_factory=list)
    """Those of the casts that were made in a moratorium. They only define plans."""

    @property
    def names(self) -> list[str]:
        return [self.name, *(self.member.forum_names if self.member else ())]


@dataclass(frozen=True)
class Uncounted:
    author: str
    line: str
    reason: Reason
    written: datetime
    post: int | None = None
    """Its number on the forum."""


class Turnout:
    """Sorts all that was cast in or near a ballot into what counts and what does not."""

    def __init__(
        self, table: Table, period: Period, beside: list[Period], only: Member | None = None
    ) -> None:
        """Read the ballot's votes or, which is quicker, those of `only` one member."""
        self._period, self._beside, self._ballot = period, beside, period.ballot
        self._deleted = table.state.read_all(Deletion)
        self._revisions = table.state.read_all(Revision)
        self._members = table.state.read_all(Member)
        # Links are read now, so that one made after the vote still counts.
        self._by_key = {**self._members, **linked(self._members.values())}
        self._voters: dict[str, Voter] = {}
        self._posts: dict[tuple[Voter, datetime], int | None] = {}
        self._left_out: list[tuple[Voter, Uncounted]] = []

        def is_wanted(vote: Vote) -> bool:
            return not only or self._by_key.get(vote.voter, vote).key == only.key

        for vote in filter(is_wanted, table.state.under(Vote, vote_key(self._ballot, ""))):
            for cast in vote.casts:
                is_late = self._ballot.is_past_deadline(cast.written)
                self._take(self._voter(vote), cast, "late" if is_late else None)
        last = period.next_start or table.now + _FURTHEST_AHEAD
        # A ballot that an older pbp closed has its forum votes among the others, above.
        has_none = self._ballot.is_counted_the_old_way or (only and not only.forum_names)
        posts = [] if has_none else around(table.state, ForumVote, period.near_from, last)
        posts = [
            post for post in posts if is_wanted(post) and period.is_near(post.casts[0].written)
        ]
        self._names = {wording(name) for post in posts for name in self._voter(post).names}
        # A post may be cast twice: as a reader's, then as a linked member's. Take the member's
        # last.
        for post in sorted(posts, key=lambda post: post.voter in self._members):
            self._take_from_forum(post)

        for voter in self._voters.values():
            voter.casts.sort(key=lambda cast: cast.written)
        voters = (voter for voter in self._voters.values() if voter.casts)
        self.voters = sorted(voters, key=lambda voter: voter.casts[-1].written)

    @property
    def uncounted(self) -> list[Uncounted]:
        """What was left out, unless its author has voted properly since."""

        def is_made_good(voter: Voter, miss: Uncounted) -> bool:
            if not voter.casts or voter.casts[-1] in voter.drafts:
                return False
            return miss.reason in _HARMLESS or voter.casts[-1].written > miss.written

        found = (miss for voter, miss in self._left_out if not is_made_good(voter, miss))
        return sorted(dict.fromkeys(found), key=lambda miss: miss.written)

    def leave_out(self, voter: Voter, choice: Choice, reason: Reason) -> None:
        self._note(voter, voter.casts[-1], choice.title, reason)

    def _voter(self, vote: Vote) -> Voter:
        member = self._by_key.get(vote.voter)
        key, name = (member.key, member.name) if member else (vote.voter, vote.name)
        return self._voters.setdefault(key, Voter(name, member))

    def _take_from_forum(self, post: ForumVote) -> None:
        voter, written = self._voter(post), post.casts[0].written
        self._posts[voter, written] = post.number
        in_time = [c for c in post.casts if not c.edited or not self._ballot.is_late(c.edited)]
        cast, latest = (in_time or post.casts)[-1], post.casts[-1]
        fault = self._period.fault(written)
        if not fault and latest not in in_time:
            self._note(voter, latest, _first_line(latest), "edited_late")
        if not fault and not in_time:
            return
        voter.casts = [each for each in voter.casts if each.written != written]
        deletion = self._deleted.get(time_key(written))
        if deletion and not (self._ballot.closed and self._ballot.closed <= deletion.noticed):
            fault = fault or "deleted"
        own = self._own_lines(voter, cast)
        update = self._period.next_update
        if update and written > update.written and not any(map(self._period.offers, own)):
            fault = fault or "next_update"
        self._take(voter, cast.model_copy(update={"choices": own}), fault)

    def _own_lines(self, voter: Voter, cast: Cast) -> list[Choice]:
        """Leave out the lines that answer another ballot which was open at the time."""
        if not (others := [each for each in self._beside if not each.fault(cast.written)]):
            return cast.choices
        is_in_time = not self._period.fault(cast.written)
        own = []
        for choice in cast.choices:
            period = meant_for(choice, [self._period, *others])
            if period is self._period or (not period and wording(choice.words) in self._names):
                own.append(without_number(choice, self._period))
            elif not period and is_in_time:
                self._note(voter, cast, choice.title, "which_ballot")
        return own

    def _take(self, voter: Voter, cast: Cast, fault: Reason | None) -> None:
        if voter.member and voter.member.is_qm:
            return
        if revision := self._revisions.get(str(cast.post)):  # its old words must not be shown
            cast = cast.model_copy(update={"misses": []})
            if revision.retracted and cast.choices and self._was_retracted_in_time(cast):
                self._note(voter, cast, "", "deleted")
                return
        fault = fault or fault_of(self._period, voter.names, cast.written)
        if fault and cast.choices:
            self._note(voter, cast, _first_line(cast), fault)
        for miss in cast.misses if fault in (None, "moratorium") else ():
            if not (cast.choices and miss.reason == "empty_box"):  # an option that was passed over
                self._note(voter, cast, miss.line, miss.reason)
        if cast.choices and fault in (None, "moratorium"):
            voter.casts.append(cast)
            voter.drafts += [cast] * bool(fault)

    def _was_retracted_in_time(self, cast: Cast) -> bool:
        return not self._ballot.closed or cast.post in self._ballot.retracted

    def _note(self, voter: Voter, cast: Cast, line: str, reason: Reason) -> None:
        post = self._posts.get((voter, cast.written))
        self._left_out.append((voter, Uncounted(voter.name, line, reason, cast.written, post)))


def awaiting(table: Table, member: Member) -> Iterator[Ballot]:
    """The ballots that would take a vote from this member now, and have none."""
    if not (ballots := [each for each in open_ballots(table.state) if not each.is_late(table.now)]):
        return
    periods = Periods(table.state)
    for period in map(periods.of, ballots):
        ballot = period.ballot
        if fault_of(period, [member.name, *member.forum_names], table.now):
            continue
        turnout = Turnout(table, period, periods.beside(ballot), only=member)
        if not any(voter.casts != voter.drafts for voter in turnout.voters):
            yield ballot


def fault_of(period: Period, names: list[str], written: datetime) -> Reason | None:
    """Why a vote that is in time does not count, whichever way it came."""
    if not set(map(reader_key, names)).isdisjoint(map(reader_key, period.ballot.excluded)):
        return "excluded"
    return "moratorium" if period.voting_from and written < period.voting_from else None


def without_number(choice: Choice, period: Period) -> Choice:
    """Drop a line's task if it is only the ballot's number."""
    return choice.but(task="") if choice.task.removeprefix("#") == period.ballot.key else choice


def _first_line(cast: Cast) -> str:
    return cast.choices[0].title[:80] if cast.choices else ""


def by_name(voters: list[Voter]) -> dict[str, Voter]:
    """Index voters by the wording of each name that they go by. A member's beats a reader's."""
    members_last = sorted(voters, key=lambda voter: bool(voter.member))
    return {wording(name): voter for voter in members_last for name in voter.names}


def name_meant(period: Period, words: str) -> str | None:
    """The voter's name that a line could be. In “Ann or Bob?”, Ann is an option; @Ann is not."""
    is_option = f" {fold(words)} " in f" {fold(period.ballot.question)} " or (
        not period.ballot.is_counted_the_old_way and period.offers(Choice(words=words))
    )
    return None if is_option and not words.startswith("@") else wording(words)
