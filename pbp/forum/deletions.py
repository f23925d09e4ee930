"""Noticing that a post has gone from its thread, or has been put back."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from math import inf

from pbp.commands.votes.ballots import Deletion, ThreadPost, around
from pbp.forum.pages import ThreadPage
from pbp.forum.report import ImportReport
from pbp.game.state import State

MOST_AFTER_THE_FIRST = 3
"""The most posts missing straight after a page's first post that are taken to be deleted.

More than that means that the board repeats the thread's first post on every page.
"""
_SAME_SITTING = timedelta(hours=1)


def note_deletions(
    state: State, pages: Sequence[ThreadPage], report: ImportReport, *, is_to_the_end: bool
) -> None:
    """Record as deleted each post that a newer page omits while showing both its neighbours."""
    pages = [page for page in pages if page.posts]
    if not pages:
        return
    last_shown: dict[int | None, datetime] = {}
    for page in sorted(pages, key=lambda page: page.seen):
        last_shown |= dict.fromkeys((post.number for post in page.posts), page.seen)
    first = min(post.written or page.seen for page in pages for post in page.posts)
    known = around(state, ThreadPost, first, max(last_shown.values()) + timedelta(days=1))
    known.sort(key=_place)
    deleted = state.read_all(Deletion)

    for post in known:
        shown = last_shown.get(post.number)
        if shown and post.key in deleted and deleted[post.key].noticed < shown:
            state.remove(deleted[post.key])
            report.voting_times.add(post.written)
    for run in _runs(pages):
        seen = run[0].seen
        for post in _missing(run, known, is_to_the_end=is_to_the_end and run[-1] is pages[-1]):
            is_elsewhere = post.number in last_shown and last_shown[post.number] >= seen
            if post.seen <= seen and not is_elsewhere and post.key not in deleted:
                state.put(Deletion(key=post.key, noticed=seen))
                report.deleted += 1
                report.voting_times.add(post.written)


def _place(post: ThreadPost) -> tuple[str, int]:
    return post.thread, post.number


def _missing(
    run: list[ThreadPage], known: list[ThreadPost], *, is_to_the_end: bool
) -> list[ThreadPost]:
    """The known posts that belong on these pages, and are not there."""
    shown = dict.fromkeys(post.number or 0 for page in run for post in page.posts)
    numbers, thread = list(shown), run[0].posts[0].thread
    if numbers != sorted(numbers):  # the page is sorted by votes, or nested
        return []
    start = bisect(known, (thread, numbers[0]), key=_place)
    end = bisect(known, (thread, inf if is_to_the_end else numbers[-1]), key=_place)
    missing = [post for post in known[start:end] if post.number not in shown]
    after_the_first = sum(post.number < min(numbers[1:], default=0) for post in missing)
    return missing[after_the_first:] if after_the_first > MOST_AFTER_THE_FIRST else missing


def _runs(pages: list[ThreadPage]) -> Iterator[list[ThreadPage]]:
    """Group the pages that follow one another and were read at about the same time."""
    run: list[ThreadPage] = []
    for page in sorted(pages, key=lambda page: (page.thread or "", page.posts[-1].number or 0)):
        if run and not _follows(page, run[-1]):
            yield run
            run = []
        run.append(page)
    if run:
        yield run


def _follows(page: ThreadPage, last: ThreadPage) -> bool:
    is_next = page.thread == last.thread and [page.offset] == [at.offset for at in last.later[:1]]
    return is_next and abs(page.seen - last.seen) < _SAME_SITTING
