"""Playing forum posts. A member's is played whole; a reader's only votes and joins pooled rolls."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from pbp.campaign.campaign import Transaction
from pbp.commands.calls.call import Call
from pbp.commands.votes.ballots import ForumUpdate, ThreadPost, open_ballots, time_key
from pbp.commands.votes.casting import votes_in
from pbp.commands.votes.forum_names import linked, reader, reader_key
from pbp.commands.votes.vote_lines import has_marker, read_offers, unticked
from pbp.forum.marks import ballots_in, without_exports
from pbp.forum.post_text import Story, fingerprint, markdown_of
from pbp.forum.posts import ForumPost
from pbp.forum.report import ImportReport
from pbp.forum.seen_posts import Sighting, Sightings
from pbp.game.audience import ANY_QM, EVERYONE, Thread
from pbp.game.grammar import is_open_roll
from pbp.game.members import Member, Role
from pbp.game.splitting import Part, Typed, split_post
from pbp.posting.accepting import accept
from pbp.posting.recording import play_and_record
from pbp.posting.submission import Submission
from pbp.refusal import Refusal
from pbp.store import views

CHAPTER_WORDS = 200
"""A post of the QM's that is this long is story, even with no options, dice or threadmark."""


class Reception:
    """Plays forum posts, within one transaction."""

    def __init__(self, tx: Transaction, report: ImportReport, as_member: str | None) -> None:
        self._tx, self._report = tx, report
        self._ruleset = tx.campaign.ruleset
        self._sightings = Sightings(tx.facts, tx.now)
        self._paster = tx.named(as_member) if as_member else None
        self._qms = tx.table().qms()
        self._has_no_qm = not any(tx.member(key).forum_names for key in self._qms)
        self._called_at: dict[str, datetime] = {}
        self.members_edits: list[ForumPost] = []

    def take(self, post: ForumPost, *, again: bool) -> None:
        self._report.read += 1
        try:
            whole = markdown_of(post)
        except Refusal:
            self._report.new += 1
            self._report.problems.append((post, "it is too large or too deeply nested to read."))
            return
        version = fingerprint(whole)
        known = None if again else self._sightings.find(post, version)
        seen = known.model_copy(deep=True) if known else self._sightings.first(post, version)
        if again:
            seen.key += f" {secrets.token_hex(8)}"
        is_edit = bool(known and known.is_edited_to(post, version))
        if is_edit:
            seen.versions.append(version)
            seen.edited, seen.changed = post.edited, post.edited or self._tx.now
        elif version != seen.versions[-1]:
            return  # an older copy of the page
        seen.edits = max(seen.edits or 0, post.edits)
        if known and post.number is None and self._is_another_ballot_open(known.written):
            # the same short vote is often pasted again for a new ballot
            seen.written, seen.vote = self._tx.now, ""
        self._report.new += not known
        self._report.undated += not known and not post.written and post.number is not None

        self._locate(post, seen)
        was_played = self._tx.ledger.fingerprint_of(seen.key) is not None or seen.spent
        try:
            self._play(post, whole, seen, is_new=not known, is_edit=is_edit, was_played=was_played)
        except Refusal as refusal:  # a post past a limit, which has changed nothing
            if not known or is_edit:
                self._report.problems.append((post, str(refusal)))
        if known and is_edit:
            self._report.edited.append((post, seen.vote != known.vote))
            if was_played and self._author(post).role is not Role.READER:
                self.members_edits.append(post)
        if seen != known:
            self._sightings.keep(post, seen)

    def _locate(self, post: ForumPost, seen: Sighting) -> None:
        """Note where and when the post is, for the count."""
        state, key = self._tx.state, time_key(seen.written)
        if post.number is not None:
            first = state.get(ThreadPost, key)
            state.put(
                ThreadPost(
                    key=key,
                    thread=post.thread,
                    number=post.number,
                    position=post.position,
                    written=seen.written,
                    seen=first.seen if first else post.seen or self._tx.now,
                    edited=seen.changed,
                )
            )
            state.settle()

    def _play(
        self,
        post: ForumPost,
        whole: str,
        seen: Sighting,
        *,
        is_new: bool,
        is_edit: bool,
        was_played: bool,
    ) -> None:
        author, text = self._author(post), without_exports(whole).strip()
        is_qm = author.key in self._qms
        is_update = self._note_update(post, whole, seen, is_qm=is_qm)
        if (whole and not text) or (is_qm and not was_played and self._story.has_most_of(text)):
            self._report.ours += not seen.spent
            seen.spent = True
            return
        parts = split_post(self._ruleset, unticked(text) if is_qm else text)
        if is_qm and not is_update and _is_chatter(post, parts):
            self._report.chatter += is_new
            return
        plays_whole = author.role is not Role.READER and not was_played and bool(parts)
        if plays_whole:
            self._accept(post, _submission(author, parts, seen, seen.key))
        elif author.role is Role.READER and is_new:
            self._join_pools(post, author, parts, seen)
        if plays_whole or (is_new and seen.spent):
            self._sightings.note_words(post, seen.versions[-1])
        if not is_qm and (is_edit or plays_whole or not seen.vote):
            prose = "".join(part for part in parts if isinstance(part, str))
            quoted = [f"> {line}" for line in post.quotes.split("\n") if has_marker(line)]
            self._vote(author, "\n\n".join([*quoted[:1], prose]), seen, is_cast=plays_whole)

    def _note_update(self, post: ForumPost, whole: str, seen: Sighting, *, is_qm: bool) -> bool:
        """Keep a post that may start a vote. Only a thread's owner can make a threadmark."""
        if not (is_qm or post.is_threadmark or self._has_no_qm):
            return False
        ballots = ballots_in(whole)
        offered = read_offers(whole) if is_qm or post.is_threadmark or ballots else []
        if not (offered or ballots or post.is_threadmark):
            return False
        update = ForumUpdate(
            key=time_key(seen.written),
            number=post.number,
            written=seen.written,
            offered=offered,
            is_threadmark=post.is_threadmark,
            ballots=ballots,
        )
        self._tx.state.put(update)
        self._tx.state.settle()
        return True

    def _is_another_ballot_open(self, written: datetime) -> bool:
        ballots = open_ballots(self._tx.state)
        return any(b.since and written < b.since and not b.is_late(self._tx.now) for b in ballots)

    def _author(self, post: ForumPost) -> Member:
        members = self._tx.state.read_all(Member).values()
        member = self._paster if post.number is None else None
        member = member or linked(members).get(reader_key(post.author))
        if member and not member.left:
            # Anyone can write a page, so nothing on one carries the QM's authority.
            return member.model_copy(update={"role": Role.PLAYER})
        stranger = reader(post.author, members)
        if not member and stranger.name == f"{post.author} (forum)":
            self._report.namesakes.add(post.author)
        return stranger

    def _accept(self, post: ForumPost, submission: Submission) -> None:
        tx = self._tx
        played, _ = accept(tx, submission)
        self._report.played += 1
        private = [e for e in played.entries if any(n.audience != EVERYONE for n in e.notes)]
        exposed = any(note.thread.is_private for entry in private for note in entry.notes)
        self._report.exposed += [post] * exposed
        self._report.problems += [(post, e.notes[0].text) for e in private if e.refused]
        # The forum will show its author the rest, once the QM exports it.
        if private and not played.by_qm:
            results = tx.campaign.templates.render("shell/entries.txt", post=played.only(private))
            tx.send_notice(
                played.author,
                "forum.private",
                thread=Thread.with_qms(submission.author),
                post=post,
                results=results.strip(),
                exposed=exposed,
            )

    def _join_pools(
        self, post: ForumPost, author: Member, parts: list[Part], seen: Sighting
    ) -> None:
        commands = [part for part in parts if isinstance(part, Typed)]
        rolls = [c for c in commands if not c.fault and is_open_roll(self._ruleset, c.text)]
        joined = 0
        if rolls and self._pool_was_open(seen.written):
            # Use a separate key, so that if no roll joins a pool the post can still be played as a
            # member's.
            played = play_and_record(
                self._tx, _submission(author, rolls, seen, f"{seen.key} pooled")
            )
            joined = sum(bool(entry.command) and not entry.refused for entry in played.entries)
        self._report.rolls += joined
        seen.spent = bool(joined)
        if joined < len(commands):
            self._report.unlinked.add(post.author)

    def _pool_was_open(self, written: datetime) -> bool:
        """Whether a pooled roll was open when a post was written, so a late roll joins no other."""
        pools = [call.key for call in self._tx.state.read_all(Call).values() if call.pool]
        # A quest may be under way on the forum before its campaign is made.
        if written < self._tx.campaign.founded:
            return bool(pools)
        for number in set(pools) - set(self._called_at):
            (call,) = views.posts(self._tx.session, ANY_QM, views.Span(entry=int(number)))
            self._called_at[number] = call.at.replace(second=0, microsecond=0)
        return any(self._called_at[number] <= written for number in pools)

    def _vote(self, author: Member, prose: str, seen: Sighting, *, is_cast: bool) -> None:
        """Cast the post's vote, unless it stands already."""
        lines = votes_in(self._ruleset, prose)
        vote = fingerprint(repr(lines)) if lines.choices or lines.misses else ""
        if vote == seen.vote:
            return
        if not is_cast:
            voter = author.model_copy(update={"role": Role.READER})  # a reader's prose is not kept
            play_and_record(
                self._tx, Submission(voter, [prose], "forum", at=seen.written, backdated=True)
            )
        seen.vote = vote
        self._report.votes += bool(lines.choices)
        self._report.voting_times.add(seen.written)

    @cached_property
    def _story(self) -> Story:
        return Story(self._tx)


def _is_chatter(post: ForumPost, parts: Sequence[Part]) -> bool:
    """Whether a QM's forum post is short talk with no commands. A pasted post never is."""
    prose = [part for part in parts if isinstance(part, str)]
    is_short = len("".join(prose).split()) < CHAPTER_WORDS
    return post.number is not None and len(prose) == len(parts) and is_short


def _submission(author: Member, parts: Sequence[Part], seen: Sighting, key: str) -> Submission:
    return Submission(
        author,
        parts,
        "forum",
        key,
        seen.versions[-1],
        at=seen.written,
        backdated=True,
        wants_receipt=False,
        checked=True,
    )
