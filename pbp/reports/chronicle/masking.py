"""Keeping mail addresses, and links that lead nowhere, out of the pages.

This works on finished HTML, so it covers whatever a template shows and however Markdown spelt it.
"""

import re

from markupsafe import Markup

MASK = "[address hidden]"

_AT_SIGNS = ("@", "＠", "%40")
_ADDRESS = re.compile(
    rf"""(?: (?:[\w.+%=-] | (?<=\w)(?:'|&\#39;)){{1,64}} | (?<=</em>) | (?<=</strong>) )
         (?:{"|".join(_AT_SIGNS)}) (?:[\w-]{{1,63}}\.){{1,8}} [^\W\d_][\w-]{{1,62}}""",
    re.X,
)
_TYPED_LINK = re.compile(r'<a href="(?P<target>[^"]*)"[^>]*>(?P<words>.*?)</a>', re.S)


def without_addresses(html: str) -> str:
    if not _has_at_sign(html):
        return html
    return "\n".join(
        _ADDRESS.sub(MASK, line) if _has_at_sign(line) else line for line in html.split("\n")
    )


def _has_at_sign(text: str) -> bool:
    return any(sign in text for sign in _AT_SIGNS)


def only_web_links(story: Markup) -> Markup:
    """Unlink the links in a story that do not lead to a web page, and keep their words."""

    def checked(link: re.Match[str]) -> str:
        target = link["target"]
        on_the_web = target.lower().startswith(("http://", "https://"))
        return link[0] if on_the_web and not _ADDRESS.search(target) else link["words"]

    return Markup(_TYPED_LINK.sub(checked, story))
