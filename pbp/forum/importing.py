"""Importing a thread's pages, or pasted posts, into the game."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pbp.campaign.campaign import Campaign, Transaction
from pbp.commands.votes.ballots import all_ballots
from pbp.commands.votes.periods import Period, Periods
from pbp.commands.votes.tallying import tally
from pbp.forum.bookmark import ENGINE
from pbp.forum.deletions import note_deletions
from pbp.forum.links import read_link
from pbp.forum.pages import ThreadPage
from pbp.forum.posts import UNKNOWN_SITE, ForumPost
from pbp.forum.reception import Reception
from pbp.forum.report import ImportReport
from pbp.store.facts import Fact

BATCH = 250
"""Posts imported in each transaction, so that mail need not wait for the whole of a long thread."""

_THREADS = Fact("forum.threads", list[tuple[str, str]])
"""The site and number of each of the game's threads. A long quest has several."""


def import_posts(
    campaign: Campaign,
    pages: Sequence[ThreadPage] = (),
    pasted: Iterable[ForumPost] = (),
    *,
    as_member: str | None = None,
    again: bool = False,
    new_thread: bool = False,
    is_to_the_end: bool = False,
    progress: Callable[[int], object] = int,
) -> ImportReport:
    """Play posts in the order in which they were written.

    `as_member` names a pasted post's author, and with `again` it is new even if the same words were
    imported before. `is_to_the_end` promises that no post follows those on the last page.
    """
    now, report = campaign.clock(), ImportReport()
    with campaign.write() as tx:
        pages = _of_our_threads(tx, pages, report, new_thread=new_thread)
        before = _periods(tx)
    posts = sorted(
        [*(post for page in pages for post in page.posts), *pasted],
        key=lambda p: (p.written or now, p.number or 0, bool(p.edited), p.edits),
    )
    for start in range(0, len(posts), BATCH):
        with campaign.write() as tx:
            reception = Reception(tx, report, as_member)
            for post in posts[start : start + BATCH]:
                reception.take(post, again=again and post.number is None)
            if reception.members_edits:
                tx.notify_qms("forum.edited", posts=reception.members_edits)
        progress(len(posts[start : start + BATCH]))
    with campaign.write() as tx:
        note_deletions(tx.state, pages, report, is_to_the_end=is_to_the_end)
    with campaign.read() as tx:
        _review_ballots(tx, before, report)
    return report


def _of_our_threads(
    tx: Transaction, pages: Sequence[ThreadPage], report: ImportReport, *, new_thread: bool
) -> list[ThreadPage]:
    """Keep the pages of the game's threads: the first imported, and any that the QM adds."""
    ours = tx.facts[_THREADS] or []
    if (followed := read_link(tx.settings.forum.thread or "")).thread:
        ours = [*ours, (followed.site, followed.thread)]
    given = Counter((page.site, page.thread) for page in pages if page.thread)
    if new_thread or not ours:
        ours += [thread for thread, _ in given.most_common(None if new_thread else 1)]
    kept = []
    for page in pages:
        sites = [site for site, thread in ours if thread == page.thread]
        named = [site for site in (page.site, *sites) if site != UNKNOWN_SITE]
        site = named[0] if named else UNKNOWN_SITE
        is_ours = {site, UNKNOWN_SITE, read_link(page.url).site}.intersection(sites)
        if page.thread and not is_ours:
            name = f"thread {page.thread}{f' on {page.site}' * (page.site != UNKNOWN_SITE)}"
            report.other_threads += [name] * (name not in report.other_threads)
            continue
        ours += [(site, page.thread)] if page.thread else []
        posts = [
            replace(
                post,
                site=post.site.replace(UNKNOWN_SITE, site) if page.site != site else post.site,
                thread=f"{site} {page.thread}",
                seen=page.seen,
            )
            for post in page.posts
        ]
        kept.append(replace(page, site=site, posts=posts))
    if kept:
        tx.facts[_THREADS], tx.facts[ENGINE] = list(dict.fromkeys(ours)), kept[-1].engine
    return kept


def _periods(tx: Transaction) -> list[Period]:
    periods = Periods(tx.state)
    return [periods.of(ballot) for ballot in all_ballots(tx.state)]


def _review_ballots(tx: Transaction, before: list[Period], report: ImportReport) -> None:
    """Say which of the new votes do not count, and which closed ballots have changed."""
    times, earlier = report.voting_times, {period.ballot.key: period for period in before}
    periods = _periods(tx)
    report.no_ballot = 0 if periods else report.votes
    for period in periods:
        ballot, was = period.ballot, earlier.get(period.ballot.key, period)
        near = set(filter(period.is_near, times))
        has_moved = (was.start, was.cut_short_at) != (period.start, period.cut_short_at)
        if ballot.closed and (has_moved or not all(map(period.fault, near))):
            report.closed_ballots.add(ballot.key)
        if near:
            listed = {(vote.author, vote.written) for vote in report.uncounted}
            report.uncounted += [
                vote
                for vote in tally(tx.table(), ballot).uncounted
                if vote.written in near and (vote.author, vote.written) not in listed
            ]
