"""How large a page or a pasted post may be. Each limit is far above real use."""

import re
from collections import Counter

from pbp.refusal import Refusal

MAX_PAGE_BYTES = 20_000_000
MAX_PAGES = 2_000
MAX_DEPTH = 200
MAX_TAGS = 1_000_000

_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)[^<>]*(?<!/)>", re.I)
_LEFT_OPEN = {
    *("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"),
    *("dd", "dt", "li", "option", "p", "param", "td", "th", "tr", "track"),
}


def check_size(html: str) -> None:
    """Refuse HTML with too many tags or too deep a nesting, which would be slow to parse."""
    if html.count("<") > MAX_TAGS:
        raise Refusal(f"It has over {MAX_TAGS:,} tags. Import the thread a page at a time.")
    depth: Counter[str] = Counter()
    for slash, name in _TAG.findall(html):
        if (name := name.lower()) not in _LEFT_OPEN:
            depth[name] = max(0, depth[name] + (-1 if slash else 1))
            if depth[name] > MAX_DEPTH:
                raise Refusal(f"Its tags are nested over {MAX_DEPTH} deep, as no real post's are.")
