"""A forum post, cut down to the words that are its author's own."""

from dataclasses import dataclass
from datetime import datetime

from selectolax.lexbor import LexborNode

from pbp.commands.votes.vote_lines import has_marker
from pbp.game.escaping import inert

UNKNOWN_SITE = "forum"

_QUOTES = (
    "blockquote:not(.postcontent), .quotecontent, .quotemain, table:has(> * > * > td.quote), "
    ":is([class$='quote' i], [class*='quote ' i]):not(.js-selectToQuote), "
    # vBulletin 3 has no class for one: it is a box under a label.
    "div:has(> .smallfont + table td.alt2, > div + div.alt2, > .smallfont ~ [class*='quote'])"
)
_FURNITURE = (
    "script, style, button, noscript, iframe, svg, .bbCodeBlock-title, .bbCodeCode > .type, "
    ".codebox > p, .codebox > dt, .inline-attachment, .messageTextEndMarker, .bbCodeBlock--unfurl, "
    ".quotetitle, .quoteheader, .quotetop, .codeheader, .citation, .onebox, .ipsSpoiler_header, "
    "[data-excludequote], .signature, .message-signature, .lastedited"
)
_CODE = "pre, code, .codebox, .bbCodeCode, .bbCodeBlock--code, .bbcode_code, .code"
_STRUCK = "s, strike, del, .bbc_strike, [style*='line-through']"
_FOLDED = {
    "[spoiler=Tally]": "div[class*='tally' i]",
    "[spoiler]": "details, [class*='spoiler' i]",
}
_SMILEYS = ("smilie", "smiley", "emoji")


@dataclass(frozen=True)
class ForumPost:
    site: str
    number: int | None
    """The post's number, which is unique on its site. A pasted post has none."""
    author: str
    html: str
    written: datetime | None = None
    edited: datetime | None = None
    edits: int = 0
    """How many times it was edited, if the page says."""
    position: int | None = None
    """Its place in its thread, where the page shows it."""
    is_threadmark: bool = False
    quotes: str = ""
    """The text of what it quotes."""
    thread: str = ""
    seen: datetime | None = None
    """When its page was fetched or saved."""


def own_words(body: LexborNode, signature_rule: str = "") -> tuple[str, str]:
    """Return a post's own HTML, and its quotes. Brackets in code or struck text are disarmed."""
    for box in _within(body, ".chcklst-box"):  # Discourse draws [x] as a box
        box.replace_with("[X]" if "checked" in (box.attrs.get("class") or "").split() else "[ ]")
    quotes = "\n".join(node.text(separator="\n") for node in outermost(body, _QUOTES))
    for node in outermost(body, f"{_QUOTES}, {_FURNITURE}"):
        if node.tag in ("blockquote", "div", "aside", "table"):
            node.insert_before(_line(body, ""))
        node.decompose()
    if signature_rule:
        _cut_from(body, signature_rule)
    for image in _within(body, "img"):
        is_smiley = any(word in (image.attrs.get("class") or "").lower() for word in _SMILEYS)
        image.replace_with((image.attrs.get("alt") or "") if is_smiley else "")
    for mention in _within(body, "a.username, a.mention, a[data-mentionid]"):
        mention.unwrap()
    for node in outermost(body, f"{_CODE}, {_STRUCK}"):
        for text in _texts(node):
            text.replace_with(inert(text.text_content or ""))
    for tag, selector in _FOLDED.items():  # the reader of votes sets these aside
        for node in outermost(body, selector):
            if has_marker(node.text()):
                node.insert_before(_line(body, tag))
                node.insert_after(_line(body, "[/spoiler]"))
    for node in _within(body, "[style*='display'], [hidden]"):  # a spoiler that is shut
        node.attrs["style"] = ""
        if "hidden" in node.attrs:
            del node.attrs["hidden"]
    for wrapper in _within(body, "blockquote"):  # vBulletin 4 puts one round the whole post
        wrapper.unwrap()
    return body.inner_html or "", quotes


def _cut_from(body: LexborNode, rule: str) -> None:
    """Blank the last line that is only this rule, and all the text after it."""
    texts = _texts(body)
    rules = [at for at, text in enumerate(texts) if (text.text_content or "").strip() == rule]
    for text in texts[rules[-1] :] if rules else ():
        text.decompose()


def _texts(node: LexborNode) -> list[LexborNode]:
    return [each for each in node.traverse(include_text=True) if each.is_text_node]


def _within(body: LexborNode, selector: str) -> list[LexborNode]:
    found = {node.mem_id: node for node in body.css(selector) if node.mem_id != body.mem_id}
    return list(found.values())


def outermost(body: LexborNode, selector: str) -> list[LexborNode]:
    found = {node.mem_id: node for node in _within(body, selector)}

    def is_nested(node: LexborNode) -> bool:
        parent = node.parent
        while parent is not None and parent.mem_id not in found:
            parent = parent.parent
        return parent is not None

    return [node for node in found.values() if not is_nested(node)]


def _line(body: LexborNode, text: str) -> LexborNode:
    line = body.parser.create_node("div")
    line.insert_child(text)
    return line
