"""Reading a thread from its address, page by page, to its end."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo

from pbp.forum import discourse
from pbp.forum.client import ForumClient
from pbp.forum.limits import MAX_PAGES
from pbp.forum.links import read_link
from pbp.forum.pages import ThreadPage, read_page
from pbp.refusal import Refusal


@dataclass
class FetchedPages:
    pages: list[ThreadPage] = field(default_factory=list)
    problem: Refusal | None = None
    """What stopped us short of the end. The pages before it are still good."""


def fetch_thread(
    url: str, zone: tzinfo, now: datetime, progress: Callable[[ThreadPage], object] = id
) -> FetchedPages:
    """Read from the page or post that the address names. `progress` is given each page."""
    link, fetched = read_link(url), FetchedPages()
    try:
        with closing(ForumClient(url)) as client:
            is_discourse = discourse.is_topic(link)
            pages = discourse.topic_pages(client, link, now) if is_discourse else None
            for page in pages or _pages(client, url, zone, now):
                posts = [post for post in page.posts if (post.number or 0) >= (link.post or 0)]
                fetched.pages.append(replace(page, posts=posts))
                progress(page)
                if page.later and len(fetched.pages) == MAX_PAGES:
                    raise Refusal(f"pbp reads {MAX_PAGES:,} pages at a time.")
    except Refusal as problem:
        fetched.problem = problem
    return fetched


def _pages(client: ForumClient, url: str, zone: tzinfo, now: datetime) -> Iterator[ThreadPage]:
    seen: set[int | None] = set()
    while True:
        url, content = client.get(url)
        try:
            page = read_page(content, zone, now, url)
        except Refusal as refusal:
            raise Refusal(f"{url} cannot be read. {refusal}") from None
        numbers = {post.number for post in page.posts}
        if numbers <= seen:  # asked for a page past the end, a forum gives the last again
            return
        seen |= numbers
        yield page
        if not page.later:
            return
        following = [link.url for link in page.later if link.offset == page.later[0].offset]
        url = next(filter(client.is_home, following), following[0]).partition("#")[0]
