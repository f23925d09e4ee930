"""HTML mail as the Markdown-flavoured plain text its author might have sent, quotes marked `>`."""

import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pbp.email.protocol.limits import MAX_BYTES, MAX_HTML_DEPTH, MAX_HTML_TAGS
from pbp.email.protocol.marks import CLOSING_PATTERN
from pbp.email.protocol.text.brackets import has_brackets
from pbp.email.protocol.text.emphasis import PLAIN, Run, Style, markdown
from pbp.email.protocol.text.introductions import ORIGINAL_MESSAGE
from pbp.email.protocol.text.signoffs import LONGEST_SIGNATURE
from pbp.refusal import Refusal

PICTURE = re.compile("\ufff9([0-9]+)\ufffb")
"""Matches the placeholder of an embedded picture, which is kept or cut with the words around it."""
REACTION = "\ufffa"
"""Stands in the text for the emoji of an Outlook reaction, which a later reply may quote."""

_UNSEEN = ["head", "style", "script", "title", "template", "xml", "iframe", "noembed", "noframes"]
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_PARAGRAPHS = {"p", "blockquote", "pre", "table", "ul", "ol", "dl", *_HEADINGS}
_LINES = {"div", "li", "tr", "dt", "dd", "section", "article", "header", "footer", "center"}
_NEVER_NESTED = {"br", "hr", "img", "meta", "link", "wbr", "col", "p", "li", "td", "th", "tr"}
_STYLE_OF_TAG = {
    **dict.fromkeys(("b", "strong", *_HEADINGS), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("s", "strike", "del"), "struck"),
}
_TALLEST_LOGO = 100  # pixels

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
_SPACES = re.compile(r"[ \t\n\r\f]{2,}|[\t\n\r\f]")
_HIDDEN = re.compile(r"(?:^|;)(?:display:none|visibility:hidden|mso-hide:all)")
_LINKABLE = re.compile(r"(?i)(?:https?://|mailto:)\S")
_BOLD = re.compile(r"font-weight:(?:bold|[6-9]00)")
_NO_MARGIN = re.compile(r"margin(?:-bottom)?:0[a-z]*(?:;|$)")
# Classes and ids. Webmail puts prefixes on those of a mail it displays.
_QUOTE_BOX = re.compile(
    r"yahoo_quoted|moz-forward-container|OLK_SRC_BODY_SECTION|isForwardContent|isReplyContent"
    r"|AOLMsgPart|ntes-mailmaster-quote|name=quote$"
)
# These hold a quote whole, unless a blockquote within them marks it and answers stand beside that.
_QUOTE_SECTION = re.compile(r"messageReplySection|protonmail_quote|zmail_extra\b|edo-original")
_QUOTE_BEGINS = re.compile(
    r"divRplyFwdMsg|zwchr|stopSpelling|__DIVIDER__|mail-editor-reference-message-container"
)
_OUTLOOK_RULE = re.compile(
    r"border-top(?:-color)?:[^;]{0,20}(?:#b5c4df|rgb\(181,196,223)|border-top:solid#e1e1e11\.0pt"
)
# On an iPhone, whole posts end up in AppleMailSignature boxes, one for each paragraph.
_SIGNATURE_BOX = re.compile(
    r"(?i)(?<!AppleMail)signature(?!_prefix|_below)|bloop_sign|_rc_sig|\bsig\d+\b|DAB4FAD8-2DD7"
)
_TOO_DEEP = (
    f"This mail's formatting is nested more than {MAX_HTML_DEPTH} deep, or deep throughout. "
    "Send your post in a fresh mail, or as plain text."
)


class _Setting(NamedTuple):
    """What a node inherits from the elements around it."""

    style: Style = PLAIN
    keeps_lines: bool = False
    indent: str = ""


class Page:
    """One HTML part. The ids of the pictures it shows are appended to `pictures`."""

    def __init__(self, html: str, pictures: list[str]) -> None:
        _check_nesting(html)
        self.signatures: list[str] = []
        self._pictures = pictures
        self._runs: list[Run] = []
        self._breaks = 0  # line ends owed before the next words
        self._bullet = ""
        self._flattened = 0
        self._quote_begun = False
        self._items: Counter[int] = Counter()
        document = LexborHTMLParser(html)
        document.strip_tags(_UNSEEN, recursive=True)
        if document.body:
            self._read(document.body)
        self.text = markdown(self._runs)

    def _read(self, body: LexborNode) -> None:
        # A number on the stack is how many line breaks to add when an element closes.
        stack: list[tuple[LexborNode, _Setting] | int] = [(body, _Setting())]
        while stack:
            step = stack.pop()
            if isinstance(step, int):
                self._break(step)
                continue
            node, setting = step
            if (following := node.next) is not None:
                stack.append((following, setting))
            if node.is_text_node:
                self._words(node.text_content or "", setting)
            elif node.is_element_node and (entered := self._enter(node, setting)):
                breaks, inner = entered
                if breaks:
                    stack.append(breaks)
                if (child := node.first_child) is not None:
                    stack.append((child, inner))

    def _enter(self, node: LexborNode, setting: _Setting) -> tuple[int, _Setting] | None:
        """Begin an element. If its content is to be read, give its spacing and its setting."""
        tag = node.tag or ""
        if tag == "br":
            self._breaks += 1
            return None
        attributes = node.attributes
        css = "".join((attributes.get("style") or "").lower().split())
        names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
        if tag == "div" and (name := attributes.get("name")):
            names += f" name={name}"
        if "hidden" in attributes or _HIDDEN.search(css):
            return None
        if (attributes or tag == "blockquote") and self._set_aside(node, tag, names, css):
            return None
        if tag == "hr":
            self._paragraph("---")
        elif tag == "img":
            self._image(attributes, setting)
        elif tag == "li":
            self._bullet = setting.indent + self._marker(node)
            setting = setting._replace(indent=" " * min(len(self._bullet), 24))
        elif tag in ("td", "th"):
            self._words(" ", setting)
        elif tag == "a" and (link := self._link(node)):
            setting = setting._replace(style=setting.style._replace(link=link))
        if css or tag in _STYLE_OF_TAG or tag == "pre":
            setting = _restyled(setting, tag, css)
        # Outlook makes each line a paragraph with no margins.
        tight = setting.indent or (tag == "p" and ("Mso" in names or _NO_MARGIN.search(css)))
        breaks = 2 if tag in _PARAGRAPHS and not tight else int(tag in _LINES or tag in _PARAGRAPHS)
        self._break(breaks)
        return breaks, setting

    def _set_aside(self, node: LexborNode, tag: str, names: str, css: str) -> bool:
        """Handle an element that holds a quote or a signature. Returns True to skip its content."""
        if _is_quote(node, tag, names, css):
            self._paragraph(f"> {self._flat(node)}")
            return True
        if not self._quote_begun and self._is_quote_box(node, names):
            # These boxes cannot be split, so an answer below our mail is typed inside them.
            # An empty one only shows where the quote begins.
            if (words := self._flat(node)) and not CLOSING_PATTERN.search(words):
                self._paragraph(f"> {words}")
                return True
            self._begin_quote()
        elif _QUOTE_BEGINS.search(names) or (
            tag == "div" and _OUTLOOK_RULE.search(css) and ":" in self._flat(node)[:30]
        ):
            self._begin_quote()
            return tag == "hr"
        elif _SIGNATURE_BOX.search(names) and self._runs and not node.css_first("blockquote"):
            # People do type their whole post into the signature's box.
            words = self._flat(node)
            if len(words) < LONGEST_SIGNATURE and not has_brackets(words):
                if self._runs[-1][0].strip() == "--":
                    self._runs.pop()
                self.signatures.append(words.removeprefix("-- "))
                self._break(1)
                return True
        return False

    def _begin_quote(self) -> None:
        self._quote_begun = True
        self._paragraph(ORIGINAL_MESSAGE)

    def _is_quote_box(self, node: LexborNode, names: str) -> bool:
        if _QUOTE_BOX.search(names):
            return True
        if _QUOTE_SECTION.search(names):
            return not node.css_first("blockquote")
        # Gmail's box holds a forward whole; in a reply it also holds answers between quotes.
        first = node.first_child if "gmail_quote" in names else None
        return first is not None and self._flat(first).startswith("-----")

    def _flat(self, node: LexborNode) -> str:
        """Return an element's words on one line. The total is capped, as nesting repeats work."""
        words = node.text(separator=" ")
        self._flattened += len(words)
        if self._flattened > MAX_BYTES:
            raise Refusal(_TOO_DEEP)
        return " ".join(words.split())

    def _marker(self, item: LexborNode) -> str:
        holder = item.parent
        if holder is None or holder.tag != "ol":
            return "- "
        self._items[holder.mem_id] += 1
        return f"{self._items[holder.mem_id]}. "

    def _link(self, anchor: LexborNode) -> str:
        """Where a link leads, unless the client only linked an address that the author typed."""
        target = (anchor.attrs.get("href") or "").strip()
        is_link = _LINKABLE.match(target) and self._flat(anchor).lower() not in target.lower()
        return target if is_link else ""

    def _image(self, attributes: dict[str, str | None], setting: _Setting) -> None:
        source, height = attributes.get("src") or "", attributes.get("height") or ""
        is_logo = height.isdecimal() and len(height) < 4 and int(height) <= _TALLEST_LOGO
        alt = attributes.get("alt") or ""
        if "cdn.office.net/assets/reaction/" in source:
            self._words(REACTION, _Setting())
        elif 0 < len(alt) < 8 and not any(map(str.isalnum, alt)):
            self._words(alt, setting)  # an emoji
        elif source.startswith("cid:") and not is_logo:
            self._words(f"\ufff9{len(self._pictures)}\ufffb", _Setting())
            self._pictures.append(unquote(source[4:]))

    def _words(self, words: str, setting: _Setting) -> None:
        starts_line = self._breaks or self._bullet or not self._runs
        if not setting.keeps_lines:
            if words.lstrip().startswith("--\n") and words.strip() == "--":
                words = "--"  # a scene break, which the source's layout must not make a "-- "
            words = _SPACES.sub(" ", words)
            if starts_line or self._runs[-1][0].endswith(" "):
                words = words.lstrip(" ")
        if not words:
            return
        if starts_line:
            self._runs.append(("\n" * self._breaks + (self._bullet or setting.indent), PLAIN))
            self._breaks, self._bullet = 0, ""
        self._runs.append((words, setting.style))

    def _paragraph(self, text: str) -> None:
        self._break(2)
        self._bullet = ""
        self._words(text, _Setting(keeps_lines=True))
        self._break(2)

    def _break(self, count: int) -> None:
        self._breaks = max(self._breaks, count)


def _is_quote(node: LexborNode, tag: str, names: str, css: str) -> bool:
    if tag != "blockquote":
        return False
    # Apple Mail puts what is shared from another app in a blockquote.
    if node.parent and "URLShare" in (node.parent.attrs.get("class") or ""):
        return False
    # The Indent button of Gmail and Apple Mail makes a blockquote too, but one with no bar.
    indent = "border:none" in css and "border-left" not in css
    return not indent or "quote" in names or node.attrs.get("type") == "cite"


def _restyled(setting: _Setting, tag: str, css: str) -> _Setting:
    style, named = setting.style, _STYLE_OF_TAG.get(tag)
    bold = style.bold or named == "bold" or bool(_BOLD.search(css))
    return _Setting(
        Style(
            style.link,
            struck=style.struck or named == "struck" or "line-through" in css,
            bold=bold and "font-weight:normal" not in css,  # as pasted from Google Docs
            italic=style.italic or named == "italic" or "font-style:italic" in css,
        ),
        setting.keeps_lines or tag == "pre" or "white-space:pre" in css,
        setting.indent,
    )


def _check_nesting(html: str) -> None:
    """Refuse HTML that is nested too deeply, since parsing time grows as tags times depth."""
    closing = html.count("</")
    if max(html.count("<") - closing, closing) <= MAX_HTML_DEPTH:
        return
    unclosed: Counter[str] = Counter()
    depth = work = 0
    for slash, name in _TAG.findall(html):
        tag = name.lower()
        if tag not in _NEVER_NESTED and (unclosed[tag] or not slash):
            step = -1 if slash else 1
            unclosed[tag] += step
            depth += step
        work += depth
        if depth > MAX_HTML_DEPTH or work > 20 * MAX_HTML_TAGS:
            raise Refusal(_TOO_DEEP)
