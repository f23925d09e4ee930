"""Reading a page of a thread, from any of the forums that `engines` describes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cache
from itertools import takewhile
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pbp.forum.dates import DateReader, board_zone
from pbp.forum.engines import ANY_DATE, ENGINES, SCHEMA_AUTHOR, SCHEMA_DATE, ForumEngine
from pbp.forum.limits import check_size
from pbp.forum.links import PageLink, read_link
from pbp.forum.posts import UNKNOWN_SITE, ForumPost, outermost, own_words
from pbp.refusal import Refusal

_EDITS = re.compile(r"edited (\d{1,6}) times? in total")  # phpBB
_LOOKS_LIKE_HTML = re.compile(r"<(?:!doctype html|html|body|article|div|li)\b", re.I)
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)([!-~]+)")
_POSITION = re.compile(r"#?(\d[\d,.]{0,9})")
_DATE_AND_TIME = re.compile(r".{4,50} \d\d?:\d\d\b.*")
_NEXT = "[rel='next'], a.right-box.right, a[class*='next'], .next > a"
_BOARDS_LINKS = "a:not(.signature *, .message-signature *)"
_NOT_THE_BOARDS = "script, style, select, .signature, .postprofile, .userinfo, .poster"
_FOOTER_LENGTH = 3_000


@dataclass(frozen=True)
class ThreadPage:
    engine: str
    site: str
    thread: str | None
    posts: list[ForumPost]
    seen: datetime
    """When it was fetched or saved."""
    offset: int = 0
    later: list[PageLink] = field(default_factory=list)
    """The later pages that it links to, nearest first."""
    url: str = ""
    """Where it was fetched from."""

    @property
    def pages_after(self) -> int:
        """How many more pages there are, as far as this one's links tell."""
        if not self.later:
            return 0
        return round((self.later[-1].offset - self.offset) / (self.later[0].offset - self.offset))


def is_page(text: str) -> bool:
    return _LOOKS_LIKE_HTML.search(text) is not None and "</" in text


def read_page(html: str | bytes, zone: tzinfo, seen: datetime, url: str = "") -> ThreadPage:
    """Read the posts on a page. `zone` is the time zone of any dates that do not give one."""
    source = html.encode() if isinstance(html, str) else html
    check_size(source.decode("latin-1"))
    document = LexborHTMLParser(html, encoding=True)
    outlines = (_Outline(document, engine, body) for engine in ENGINES for body in engine.body)
    if not (outline := next((each for each in outlines if each.bodies), None)):
        raise _no_posts()
    engine = outline.engine

    edited = outline.parts(engine.edited)  # Invision's is inside the body
    words = outline.take_words()
    named = _own_addresses(document, url, source)
    home = url or next((each.url for each in named), "")
    links = _links(document, document.css("a, link"), home)
    threads = Counter(link.thread for link in links if link.thread)
    thread = next((each.thread for each in named if each.thread), None)
    thread = thread or max(threads, key=threads.__getitem__, default=None)
    site = next((each.site for each in named if each.site), UNKNOWN_SITE)
    offset = max((each.offset for each in named), default=0)

    authors = outline.parts([*engine.author, *SCHEMA_AUTHOR])
    notices, threadmarks = outline.parts(["div.notice"]), outline.parts(engine.threadmark)
    positions = outline.parts(engine.position, _POSITION)
    dates = DateReader(board_zone(_footer(document)) or zone, _language(document), seen)
    written_at, edited_at = outline.written(dates), dates.read(edited)
    posts = [
        ForumPost(
            site=f"{site}/t/{thread}" if engine.numbers_each_thread else site,
            number=number,
            author=authors[at] or f"the author of post {number}",
            html=words[at][0],
            quotes=words[at][1],
            written=written_at[at],
            edited=edited_at[at],
            edits=_figure(_EDITS, notices[at]) or 0,
            position=_figure(_POSITION, positions[at]),
            is_threadmark=bool(threadmarks[at]),
        )
        for at, number in enumerate(outline.bodies)
    ]
    later = _later_pages(document, home, thread, offset)
    return ThreadPage(engine.name, site, thread, posts, seen, offset, later, url)


def _no_posts() -> Refusal:
    *names, last = dict.fromkeys(engine.name for engine in ENGINES)
    return Refusal(
        f"There are no posts in it from {', '.join(names)} or {last}. Open the thread in your "
        "browser, logged in if need be, and save it as “Web page, HTML only”."
    )


class _Outline:
    """Finds posts by structure: each part of a post is the nearest of its kind to the body.

    The search climbs from the body, and stops short of an element that holds another post.
    """

    def __init__(self, document: LexborHTMLParser, engine: ForumEngine, body_selector: str) -> None:
        self._document, self.engine = document, engine
        self._numbers: dict[int, int | None] = {}
        """The number of the post within each element, or None if it holds several."""
        self.bodies: dict[int, LexborNode] = {}
        if not document.css_matches(body_selector):
            return
        _flatten(document, engine)
        for selector in engine.number:
            for node, value in self._values(selector):
                if (found := re.fullmatch(engine.number_pattern, value)) and len(found[1]) < 16:
                    self._note_number(node, int(found[1]))
        for body in document.css(body_selector):
            if number := next(filter(None, map(self._numbers.get, self._around(body))), None):
                self.bodies.setdefault(number, body)
        if not any(self.parts([*engine.author, *SCHEMA_AUTHOR])):
            self.bodies = {}

    def take_words(self) -> list[tuple[str, str]]:
        """Empty each body, so that nothing in a post can be taken for a part of the page."""
        words = [own_words(body, self.engine.signature_rule) for body in self.bodies.values()]
        for body in self.bodies.values():
            body.inner_html = ""
        return words

    def parts(self, selectors: Sequence[str], pattern: re.Pattern[str] | None = None) -> list[str]:
        """For each post, what the first selector that finds anything finds."""

        @cache
        def first_within(selector: str) -> dict[int, str]:
            found: dict[int, str] = {}
            for node, value in self._values(selector):
                if value and (not pattern or pattern.fullmatch(value)):
                    for holder in _ancestry(node):
                        if holder.mem_id in found:
                            break
                        found[holder.mem_id] = value
            return found

        def nearest(around: list[int]) -> str:
            found = (first_within(selector).get(at) for selector in selectors for at in around)
            return next(filter(None, found), "")

        return [nearest(self._around(body)) for body in self.bodies.values()]

    def written(self, dates: DateReader) -> list[datetime | None]:
        """Each post's date from its usual place, or else the nearest words that have a time."""
        usual = dates.read(self.parts([*self.engine.written, *SCHEMA_DATE]))
        if all(usual):
            return usual
        nearest = dates.read(self.parts(ANY_DATE, _DATE_AND_TIME))
        return [own or other for own, other in zip(usual, nearest, strict=True)]

    def _around(self, body: LexborNode) -> list[int]:
        """The elements that hold this post and no other, nearest first."""
        own = list(
            takewhile(lambda at: self._numbers.get(at.mem_id, 0) is not None, _ancestry(body))
        )
        # In a board that is one long table, a post's heading is a row above its body.
        while own and own[-1].mem_id not in self._numbers and (above := own[-1].prev):
            own.append(above)
        return [node.mem_id for node in own]

    def _values(self, selector: str) -> Iterator[tuple[LexborNode, str]]:
        css, _, attribute = selector.partition("@")
        for node in self._document.css(css):
            is_text = attribute in ("", "text")
            value = node.text(deep=not attribute) if is_text else node.attrs.get(attribute)
            yield node, " ".join((value or "").split())

    def _note_number(self, marked: LexborNode, number: int) -> None:
        for node in _ancestry(marked):
            if node.mem_id not in self._numbers:
                self._numbers[node.mem_id] = number
            elif self._numbers[node.mem_id] in (number, None):
                return
            else:
                self._numbers[node.mem_id] = None


def _flatten(document: LexborHTMLParser, engine: ForumEngine) -> None:
    """Remove what is no post, and move comments to the end, so that no post holds another."""
    if not (page := document.body):
        return
    for node in outermost(page, engine.left_out) if engine.left_out else ():
        node.decompose()
    for node in outermost(page, engine.comments) if engine.comments else ():
        page.insert_child(node)  # which copies it
        node.decompose()


def _ancestry(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None:
        yield node
        node = node.parent


def _own_addresses(document: LexborHTMLParser, url: str, source: bytes) -> list[PageLink]:
    named = document.css("link[rel='canonical'], meta[property='og:url'], base")
    addresses = [node.attrs.get("href") or node.attrs.get("content") or "" for node in named]
    saved_from = [found.decode() for found in _SAVED_FROM.findall(source[:2000])]
    return [read_link(address) for address in (*addresses, *saved_from, url) if address]


def _later_pages(
    document: LexborHTMLParser, url: str, thread: str | None, offset: int
) -> list[PageLink]:
    """Find the links to later pages, among only page numbers and “next” links."""
    numbered = [node for node in document.css(_BOARDS_LINKS) if node.text(strip=True).isdecimal()]
    pages, nexts = (
        [
            link
            for link in _links(document, nodes, url)
            if link.thread == thread and link.offset > offset
        ]
        for nodes in (numbered, document.css(_NEXT))
    )
    # A page that was reached by a post's address may say where it is only by its next link.
    least = min((link.offset for link in nexts), default=0)
    later = [link for link in (*nexts, *pages) if link.offset >= least]
    return sorted(later, key=lambda link: (link.offset, len(link.url)))


def _links(document: LexborHTMLParser, nodes: list[LexborNode], url: str) -> list[PageLink]:
    base = document.css_first("base[href]")
    hrefs = dict.fromkeys(node.attrs.get("href") or "" for node in nodes)
    links = []
    for href in filter(re.compile(r"\d").search, hrefs):
        try:
            start = urljoin(url, base.attrs["href"]) if base else url
            links.append(read_link(urljoin(start, href)))
        except ValueError:
            continue
    return links


def _footer(document: LexborHTMLParser) -> str:
    """The page's last words, without those that members write about themselves."""
    if not (body := document.clone().body):
        return ""
    for node in outermost(body, _NOT_THE_BOARDS):
        node.decompose()
    return " ".join(body.text().split())[-_FOOTER_LENGTH:]


def _language(document: LexborHTMLParser) -> str:
    root = document.css_first("html")
    tag = root and (root.attrs.get("lang") or root.attrs.get("xml:lang"))
    return (tag or "en").lower().replace("_", "-").partition("-")[0]


def _figure(pattern: re.Pattern[str], text: str) -> int | None:
    found = pattern.search(text)
    return int(re.sub(r"\D", "", found[1])) if found else None
