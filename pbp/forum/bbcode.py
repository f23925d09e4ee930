"""Pasted BBCode, as the HTML that a forum would make of it."""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser

from pbp.forum.limits import check_size
from pbp.forum.posts import own_words
from pbp.game.escaping import link_target

ELEMENTS = {
    **{name: name for name in ("b", "i", "u", "s", "strike", "table", "tr", "td", "th")},
    **dict.fromkeys(("color", "size", "font", "user", "email", "ispoiler"), "span"),
    **dict.fromkeys(("center", "left", "right", "indent", "heading"), "div"),
    **dict.fromkeys(("spoiler", "details"), "details"),
    "quote": "blockquote",
    "list": "ul",
    "*": "li",
    "url": "a",
}
"""The tags that are read. Any other word in brackets, such as a vote's X, is left as typed."""
VERBATIM = {"code": "pre", "php": "pre", "html": "pre", "icode": "code", "plain": "code"}
EMBEDDED = ("img", "media", "attach", "attachment")
TAGS = frozenset({*ELEMENTS, *VERBATIM, *EMBEDDED})

# Not the inside of a [[command]]. A quoted name may have brackets of its own.
_TAG = re.compile(
    r"(?<!\[)\[(?P<closes>/?)(?P<name>[a-z]{1,10}|\*)"
    r"""(?:[= ](?P<option>(?:"[^"\n]{0,200}")?[^\[\]\n]{0,2000}))?\]""",
    re.I,
)


def read_bbcode(text: str) -> tuple[str, str]:
    """The author's own words as HTML, and their quotes. An unclosed tag runs to the end."""
    text = "\n".join(text.splitlines())
    pieces, at = [], 0
    while tag := _TAG.search(text, at):
        name = tag["name"].lower()
        pieces.append(_html(text[at : tag.start()]))
        at = tag.end()
        if name not in TAGS:
            pieces.append(_html(tag[0]))
        elif name in ELEMENTS:
            target = link_target((tag["option"] or "").strip("\"'")) if name == "url" else None
            link = f' href="{escape(target)}"' if target else ""
            pieces.append(f"<{tag['closes']}{ELEMENTS[name]}{link}>")
        elif not tag["closes"]:
            end = re.compile(rf"\[/{name}\]|\Z", re.I).search(text, at)
            assert end
            if element := VERBATIM.get(name):
                pieces.append(f"<{element}>{escape(text[at : end.start()])}</{element}>")
            at = end.end()
    return read_fragment("".join(pieces) + _html(text[at:]))


def read_fragment(html: str) -> tuple[str, str]:
    check_size(html)
    body = LexborHTMLParser(html).body
    return own_words(body) if body else ("", "")


def _html(text: str) -> str:
    return escape(text).replace("\n", "<br>")
