"""Noticing that a post has gone from its thread, or has been put back."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from pbp.commands.votes.ballots import Deletion, ThreadPost, around
from pbp.forum.pages import ThreadPage
from pbp.forum.report import ImportReport
from pbp.game.state import State

MOST_AFTER_THE_FIRST = 3
"""Some boards show the thread's first post on every page. More than these missing after a page's
first post means that, and not that they were deleted."""
_SAME_SITTING = timedelta(hours=1)


def note_deletions(
    state: State, pages: Sequence[ThreadPage], report: ImportReport, *, is_to_the_end: bool
) -> None:
    """A post has gone if a newer page shows the posts on both sides of it, and not it."""
    deleted = state.read_all(Deletion)
    for run in _runs([page for page in pages if page.posts]):
        posts, seen = [post for page in run for post in page.posts], run[0].seen
        numbers = list(dict.fromkeys(post.number or 0 for post in posts))
        if numbers != sorted(numbers):  # sorted by votes, or nested
            continue
        shown = {post.number for page in pages if page.seen >= seen for post in page.posts}
        first = min((post.written for post in posts if post.written), default=seen)
        known = around(state, ThreadPost, first, seen + timedelta(days=1))
        known = [post for post in known if post.thread == posts[0].thread]
        last = None if is_to_the_end and run[-1] is pages[-1] else numbers[-1]
        gone = [
            post
            for post in known
            if numbers[0] < post.number < (last or post.number + 1)
            and post.number not in shown
            and post.seen <= seen
        ]
        after_the_first = [post for post in gone if post.number < min(numbers[1:], default=0)]
        if len(after_the_first) > MOST_AFTER_THE_FIRST:
            gone = [post for post in gone if post not in after_the_first]
        for post in gone:
            if post.key not in deleted:
                state.put(Deletion(key=post.key, noticed=seen))
                report.deleted += 1
                report.voting_times.add(post.written)
        for post in known:
            if post.key in deleted and post.number in numbers and deleted[post.key].noticed < seen:
                state.remove(deleted[post.key])
                report.voting_times.add(post.written)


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
