"""What a forum's web address says: the site, the thread, and the page or post within it."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from pbp.regex import Regex

MAX_URL = 1_000
DISCOURSE_TOPIC = r"/t/(?:\d*[^\d/?][^/?]*/)?(\d+)"
_THREADS = [
    Regex(pattern)
    for pattern in (
        r"[/?]threads/(?:[^/?&]*\.)?(\d+)(?:[/?&]|$)",  # XenForo
        r"[?&;](?:t|showtopic|threadid)=(\d+)",  # phpBB, vBulletin 3, old Invision
        r"[?&;/]topic[=,/](\d+)",  # SMF, Invision, NodeBB
        r"(?:showthread\.php[/?]|/threads/)(\d+)",  # vBulletin 4
        DISCOURSE_TOPIC,
        r"[-/]t(\d+)(?:-s?\d+)?\.html",  # phpBB, with rewritten addresses
        r"/(\d+)-[^/?]*(?:/page\d+)?/?(?:\?|$)",  # vBulletin, with rewritten addresses
    )
]
_PAGE = Regex(r"[/?&;]page[-/=]?(\d{1,9})|/\d+-[^/?]*-(\d{1,4})\.html")
_FIRST_POST = Regex(r"[?&;](?:start|st)=(\d{1,9})|topic[=,]\d+\.(\d{1,9})|t\d+-s?(\d{1,9})\.html")
_POST = Regex(
    r"(?:[#/]post-?|/posts/|[?&;](?:p|comment|postid)=|#p|[.#]msg|#(?:find)?[cC]omment-)(\d{1,15})\b"
    r"|/t/(?:\d*[^\d/?][^/?]*/)?\d+/(\d{1,9})"
)


@dataclass(frozen=True)
class PageLink:
    url: str
    site: str
    thread: str | None
    offset: int
    """How far into the thread its page is, in pages or in posts. The first page's is 0."""
    post: int | None


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def read_link(url: str) -> PageLink:
    try:
        parts = urlsplit(url[:MAX_URL])
    except ValueError:
        return PageLink(url, "", None, 0, None)
    where = f"/{parts.path}?{parts.query}".removesuffix("?")
    thread = next((found[1] for pattern in _THREADS if (found := pattern.search(where))), None)
    page = _number(_PAGE, where)
    offset = max(page - 1, 0) if page else _number(_FIRST_POST, where) or 0
    site = (parts.hostname or "").removeprefix("www.")
    return PageLink(url, site, thread, offset, _number(_POST, f"{where}#{parts.fragment}"))


def _number(pattern: Regex, text: str) -> int | None:
    found = pattern.search(text)
    return int(found[found.lastindex or 0]) if found else None
