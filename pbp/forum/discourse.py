"""Reading a Discourse topic through its JSON, since its pages are drawn by a script."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import AwareDatetime, BaseModel, ValidationError

from pbp.forum.bbcode import read_bbcode, read_fragment
from pbp.forum.links import DISCOURSE_TOPIC, PageLink
from pbp.forum.pages import ThreadPage
from pbp.forum.posts import ForumPost
from pbp.refusal import Refusal

if TYPE_CHECKING:
    from pbp.forum.client import ForumClient

POSTS_AT_ONCE = 20
_ORDINARY = 1


class _Message(BaseModel):
    post_number: int
    post_type: int = _ORDINARY
    username: str | None = None
    raw: str | None = None
    cooked: str = ""
    created_at: AwareDatetime
    updated_at: AwareDatetime | None = None
    version: int = 1
    wiki: bool = False
    hidden: bool = False
    user_deleted: bool = False

    @property
    def is_its_authors(self) -> bool:
        """Whether this is an ordinary post by its author alone. Anyone can edit a wiki post."""
        return self.post_type == _ORDINARY and not (self.wiki or self.hidden or self.user_deleted)


class _Stream(BaseModel):
    posts: list[_Message] = []
    stream: list[int] = []
    """The id of every post in the topic."""


class _Topic(BaseModel):
    post_stream: _Stream
    highest_post_number: int = 0


def is_topic(link: PageLink) -> bool:
    return re.search(DISCOURSE_TOPIC, link.url) is not None


def topic_pages(client: "ForumClient", link: PageLink, now: datetime) -> Iterator[ThreadPage]:
    root = re.split(DISCOURSE_TOPIC, link.url)[0]
    topic = _read(client, f"{root}/t/{link.thread}.json")
    ids = topic.post_stream.stream
    # Deleted posts leave gaps in the numbers, so a post may stand this much earlier in the list.
    gaps = max(topic.highest_post_number - len(ids), 0)
    first = max(min((link.post or 1) - 1 - gaps, len(ids) - 1), 0)
    starts = range(first, len(ids), POSTS_AT_ONCE)
    for start in starts:
        wanted = "".join(f"post_ids[]={each}&" for each in ids[start : start + POSTS_AT_ONCE])
        batch = _read(client, f"{root}/t/{link.thread}/posts.json?{wanted}include_raw=1")
        site = f"{link.site}/t/{link.thread}"
        posts = [_post(site, each) for each in batch.post_stream.posts if each.is_its_authors]
        url = f"{root}/t/-/{link.thread}/{posts[0].number if posts else start + 1}"
        rest = [at for at in (start + POSTS_AT_ONCE, starts[-1]) if start < at <= starts[-1]]
        later = [PageLink(url, link.site, link.thread, at, None) for at in rest]
        yield ThreadPage("Discourse", link.site, link.thread, posts, now, start, later, url)


def _read(client: "ForumClient", url: str) -> _Topic:
    try:
        return _Topic.model_validate_json(client.get(url)[1])
    except ValidationError:
        raise Refusal(f"{url} is not a Discourse topic. Check the address.") from None


def _post(site: str, message: _Message) -> ForumPost:
    html, quotes = read_bbcode(message.raw) if message.raw else read_fragment(message.cooked)
    return ForumPost(
        site=site,
        number=message.post_number,
        author=message.username or "(deleted)",
        html=html,
        quotes=quotes,
        written=message.created_at,
        edited=message.updated_at if message.version > 1 else None,
    )
