"""The posts on a thread page that a browser saved from XenForo 1 or 2, or from phpBB 3."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pbp.forum.limits import check_size
from pbp.forum.posts import ForumPost, own_words
from pbp.refusal import Refusal


@dataclass(frozen=True)
class Layout:
    """Where one kind of forum keeps the parts of a post."""

    post: str
    body: str
    author: str
    written: str
    edited: str


LAYOUTS = (
    Layout(  # XenForo 2
        post="article.message--post, article.js-post",
        body=".message-body .bbWrapper, .message-body, .message-content > .bbWrapper",
        author=".message-name",
        written=".message-attribution time, .message-attribution-main time, header time",
        edited=".message-lastEdit time",
    ),
    Layout(  # XenForo 1
        post="li.message[id^='post-']",
        body=".messageText",
        author=".userText .username",
        written=".datePermalink .DateTime",
        edited=".editDate .DateTime",
    ),
    Layout(  # phpBB's prosilver, and the styles made from it
        post="div.post[id^='p']",
        body=".content",
        author=".author strong, .author .username, .author .username-coloured, "
        ".postprofile .username, .postprofile .username-coloured",
        written=".author time, p.author",
        edited=".notice time",
    ),
)

_EDITS = re.compile(r"edited (\d{1,6}) times? in total")  # phpBB
_LOOKS_LIKE_HTML = re.compile(r"<(?:!doctype html|html|body|article|div|li)\b", re.I)
_NUMBER = re.compile(r"(?:js-)?p(?:ost-)?(\d{1,15})")
_HOST = re.compile(r"https?://(?:www\.)?([\w.-]+)", re.I)
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+)")
_BOARD_ZONE = re.compile(
    r"All times are (?:<[^<>]*>)?(?:UTC|GMT)(?: ?(?P<sign>[-+]) ?(?P<hours>[01]?\d)"
    r"(?::(?P<minutes>[0-5]\d))?)?(?: hours?)?(?P<summer> \[ <abbr)?"
)
_DATE_FORMATS = (
    "%a %b %d, %Y %I:%M %p",
    "%b %d, %Y at %I:%M %p",
    "%d %b %Y at %H:%M",
    "%d %b %Y, %H:%M",
    "%d %b %Y %H:%M",
    "%a %d %b %Y, %H:%M",
    "%a %b %d, %Y %H:%M",
    "%B %d, %Y, %I:%M %p",
    "%b %d, %y, %H:%M",
)


def is_page(text: str) -> bool:
    return _LOOKS_LIKE_HTML.search(text) is not None and "</" in text


def read_page(html: str, zone: tzinfo) -> list[ForumPost]:
    """`zone` is that of any date that comes with none of its own."""
    check_size(html)
    document = LexborHTMLParser(html)
    site, zone = _site(document, html), _board_zone(html) or zone
    for layout in LAYOUTS:
        if posts := list(_posts(document, layout, site, zone)):
            return posts
    raise Refusal(
        "There are no XenForo or phpBB posts in it. Open the thread in your browser, and save it "
        "as “Web page, HTML only”."
    )


def _posts(
    document: LexborHTMLParser, layout: Layout, site: str, zone: tzinfo
) -> Iterator[ForumPost]:
    for node in {node.mem_id: node for node in document.css(layout.post)}.values():
        number = _NUMBER.fullmatch(node.attrs.get("data-content") or node.id or "")
        body, name = node.css_first(layout.body), node.css_first(layout.author)
        author = " ".join((node.attrs.get("data-author") or (name.text() if name else "")).split())
        is_deleted = {"deleted", "message--deleted"} & set((node.attrs.get("class") or "").split())
        if number and body and author and not is_deleted:
            written, edited = (_time(node.css(at), zone) for at in (layout.written, layout.edited))
            counted = _EDITS.search(" ".join(each.text() for each in node.css("div.notice")))
            edits = int(counted[1]) if counted else 0
            yield ForumPost(site, int(number[1]), author, own_words(body), written, edited, edits)


def _site(document: LexborHTMLParser, html: str) -> str:
    named = document.css("link[rel='canonical'], meta[property='og:url'], base")
    addresses = [node.attrs.get("href") or node.attrs.get("content") or "" for node in named]
    hosts = filter(None, map(_HOST.match, [*addresses, *_SAVED_FROM.findall(html[:2000])]))
    return next((host[1].lower() for host in hosts), "forum")


def _board_zone(html: str) -> tzinfo | None:
    """phpBB's footer names the zone of its dates. A post that says the same comes before it."""
    if not (found := _BOARD_ZONE.match(html, max(0, html.rfind("All times are")))):
        return None
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    summer = timedelta(hours=bool(found["summer"]))
    return timezone((-offset if found["sign"] == "-" else offset) + summer)


def _time(nodes: list[LexborNode], zone: tzinfo) -> datetime | None:
    for node in reversed(nodes):  # the innermost is the most exact
        if moment := _stamped(node) or _spelt(node):
            return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
    return None


def _stamped(node: LexborNode) -> datetime | None:
    attributes = node.attributes
    with suppress(ValueError):
        return datetime.fromisoformat(attributes.get("datetime") or "")
    for name in ("data-timestamp", "data-time"):
        if re.fullmatch(r"\d{1,10}", seconds := attributes.get(name) or ""):
            return datetime.fromtimestamp(int(seconds), UTC)
    return None


def _spelt(node: LexborNode) -> datetime | None:
    words = (node.attrs.get("title") or node.text()).rpartition("»")[2]
    words = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", " ".join(words.split()))
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(words, form)  # noqa: DTZ007 (the board's zone is added)
    return None
