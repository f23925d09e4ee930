"""A forum post, cut down to the words that are its author's own."""

from dataclasses import dataclass
from datetime import datetime

from selectolax.lexbor import LexborNode

from pbp.game.escaping import inert

_OTHERS_WORDS = (
    "blockquote, .bbCodeQuote, .bbCodeBlock--quote, .bbCodeBlock--unfurl, .quotetitle, "
    ".quotecontent, .signature, .message-signature"
)
_FURNITURE = (
    "script, style, button, noscript, iframe, svg, .bbCodeBlock-title, .bbCodeCode > .type, "
    ".codebox > p, .codebox > dt, .inline-attachment, .messageTextEndMarker"
)
_CODE = "pre, code, .codebox, .bbCodeCode, .bbCodeBlock--code"
_STRUCK = "s, strike, del, [style*='line-through']"


@dataclass(frozen=True)
class ForumPost:
    site: str
    number: int | None
    """Unique on its site. A pasted post has none."""
    author: str
    html: str
    written: datetime | None = None
    edited: datetime | None = None
    edits: int = 0
    """How many, where the page counts them."""


def own_words(body: LexborNode) -> str:
    """A post's HTML without its quotes, and with no live bracket in code or struck-out text."""
    # Innermost first, so that nothing is touched after it has gone.
    for node in reversed(_within(body, f"{_OTHERS_WORDS}, {_FURNITURE}")):
        if node.tag == "blockquote" or node.tag == "div":
            node.insert_before(_line_break(body))
        node.decompose()
    for image in _within(body, "img"):
        is_smiley = "smilie" in (image.attrs.get("class") or "").lower()
        image.replace_with((image.attrs.get("alt") or "") if is_smiley else "")
    for mention in _within(body, "a.username"):
        mention.unwrap()
    for node in _within(body, f"{_CODE}, {_STRUCK}"):
        for text in [each for each in node.traverse(include_text=True) if each.is_text_node]:
            text.replace_with(inert(text.text_content or ""))
    for node in _within(body, "[style*='display'], [hidden]"):  # a spoiler that is shut
        node.attrs["style"] = ""
        if "hidden" in node.attrs:
            del node.attrs["hidden"]
    return body.inner_html or ""


def _within(body: LexborNode, selector: str) -> list[LexborNode]:
    found = {node.mem_id: node for node in body.css(selector) if node.mem_id != body.mem_id}
    return list(found.values())


def _line_break(body: LexborNode) -> LexborNode:
    return body.parser.create_node("div")
