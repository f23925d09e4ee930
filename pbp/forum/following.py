"""Keeping up with the game's thread, as with its mailbox."""

from collections.abc import Callable
from datetime import timedelta

from pbp.campaign.campaign import Campaign, Transaction
from pbp.commands.votes.ballots import open_ballots
from pbp.commands.votes.periods import Periods
from pbp.forum.bookmark import BOOKMARK, NOT_BEFORE, Bookmark, PageRead, bookmark
from pbp.forum.client import AskedToWait, NoSuchPage, TurnedAway
from pbp.forum.fetching import FetchedPages, fetch_thread
from pbp.forum.importing import import_posts
from pbp.forum.links import read_link
from pbp.forum.pages import ThreadPage
from pbp.forum.report import ImportReport
from pbp.refusal import Refusal

MOST_PAGES_BACK = 3
REREAD_AFTER = timedelta(days=1)
"""How often the pages of an open ballot are read again, for edits and deletions."""


def keep_up(campaign: Campaign, progress: Callable[[int], object] = int) -> None:
    """Play what is new in the thread, and tell the QM of anything that cannot wait."""
    report, problem = follow(campaign, lambda page: progress(0))
    with campaign.write() as tx:
        if report.closed_ballots or report.problems or report.other_threads:
            tx.notify_qms("forum.news", report=report)
        if bookmark(tx).is_turned_away:
            tx.notify_qms("forum.not_following", reason=str(problem))
        if report.new:
            tx.events.append(f"{report.new} new posts on the forum")
    if problem:
        raise problem


def follow(
    campaign: Campaign, progress: Callable[[ThreadPage], object], *, reread: bool = False
) -> tuple[ImportReport, Refusal | None]:
    """Read on from the last page that was read. Return what that did, and what stopped it short."""
    thread = campaign.settings.forum.thread or ""
    with campaign.write() as tx:
        mark, now = bookmark(tx), tx.now
        mark.looked = now  # at once, so that no other process starts on the same pages
        tx.facts[BOOKMARK.of(thread)] = mark
        reread = reread or not mark.reread or now - mark.reread >= REREAD_AFTER
        place = _first_to_read(tx, mark) if reread else max(len(mark.pages) - 1, 0)

    fetched = fetch(campaign, mark.pages[place].url if place else thread, progress)
    first_wanted = mark.pages[place].first_post if place else None
    for _ in range(min(place, MOST_PAGES_BACK)):
        if _starts_after(fetched, first_wanted):
            place -= 1
            fetched = fetch(campaign, mark.pages[place].url if place else thread, progress)
    problem = fetched.problem
    report = import_posts(campaign, fetched.pages, new_thread=True, is_to_the_end=not problem)

    read = [
        PageRead(url=page.url, first_post=page.posts[0].number, last_written=page.posts[-1].written)
        for page in fetched.pages
        if page.posts
    ]
    mark.pages[place : place + len(read) if problem else None] = read
    mark.problem = str(problem or "")
    mark.reread = now if reread and not problem else mark.reread
    mark.is_turned_away = isinstance(problem, TurnedAway)
    with campaign.write() as tx:
        tx.facts[BOOKMARK.of(thread)] = mark
    return report, problem


def fetch(campaign: Campaign, url: str, progress: Callable[[ThreadPage], object]) -> FetchedPages:
    """Read a thread from this address, unless its site has asked us to stay away for now."""
    site = read_link(url).site
    with campaign.read() as tx:
        if (not_before := tx.facts[NOT_BEFORE.of(site)]) and tx.now < not_before:
            return FetchedPages(problem=AskedToWait(site, not_before - tx.now))
    fetched = fetch_thread(url, campaign.settings.zone, campaign.clock(), progress)
    if isinstance(fetched.problem, AskedToWait):
        with campaign.write() as tx:
            tx.facts[NOT_BEFORE.of(site)] = tx.now + fetched.problem.wait
    return fetched


def _first_to_read(tx: Transaction, mark: Bookmark) -> int:
    """The page on which the votes of the open ballots begin, or else the last."""
    periods = Periods(tx.state)
    starts = [periods.of(each).start or each.opened for each in open_ballots(tx.state)]
    for place, page in enumerate(mark.pages):
        if starts and page.last_written and page.last_written >= min(starts).replace(microsecond=0):
            return place
    return max(len(mark.pages) - 1, 0)


def _starts_after(fetched: FetchedPages, post: int | None) -> bool:
    """Whether a page now starts after `post`, because deletions have moved posts back."""
    if not fetched.pages or not fetched.pages[0].posts:
        return isinstance(fetched.problem, NoSuchPage)
    return (fetched.pages[0].posts[0].number or 0) > (post or 0)
