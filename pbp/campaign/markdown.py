"""A post's Markdown as HTML, with its results inside the author's own sentences."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from pbp.game.ledger import Entry
from pbp.regex import Regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Posts are cleaned of this character, so no one can type a slot.
SLOT = "\ufffc"
SLOTS = Regex(rf"{SLOT}(\d+){SLOT}")
_EXAMPLE = Regex(r"\[\[[^\[\]\n]*\]\]")
_PARAGRAPH_END = Regex(r"\n[ \t]*\n\s*?(?=^[^\n]*\S)", re.M)
_BARE_LINK = Regex(r"://|www\.", re.I)
_INLINE_MARKS = Regex(r"\*|_|`|~|\[|<|\\|&|://|www\.")
_BLOCK_MARKS = Regex(r"\n(?:[\s#>+\d-]|(?<=\s\n)|[*_][*_ \t]*(?:\s|$)|```|~~~|[|:][ |:]*-)")
_TABLE_RULE = Regex(r"^ *\|?(?: *:?-+:? *\|)+(?: *:?-+:? *)?$", re.M)
MAX_MARKDOWN = 100_000
"""The most characters of one post that are parsed as Markdown. The rest is shown as typed."""
WRAPPED_AT = 60
"""A line this long that runs on into the next is taken to have been wrapped by a mail client."""


def with_slots(parts: Iterable[str | Entry]) -> tuple[str, list[Entry]]:
    """The Markdown of a post, with a numbered slot for each entry."""
    pieces: list[str] = []
    entries: list[Entry] = []
    for part in parts:
        if isinstance(part, Entry):
            entries.append(part)
            part = f"{SLOT}{len(entries) - 1}{SLOT}"
        pieces.append(part)
    return "".join(pieces).strip(), entries


def woven(parts: Iterable[str | Entry], show: Callable[[Entry], str]) -> Markup:
    """Render a post as HTML, with each entry in its place. `show` gives an entry's HTML."""
    source, entries = with_slots(parts)
    waiting, html = dict(enumerate(entries)), to_html(source)

    def fill(slot: re.Match[str]) -> str:
        in_a_tag = html.rfind("<", 0, slot.start()) > html.rfind(">", 0, slot.start())
        entry = None if in_a_tag else waiting.pop(int(slot[1]), None)
        return show(entry) if entry else slot[0]

    filled = SLOTS.sub(fill, html)
    # Markdown can swallow a slot, in a link's address say. No result may go missing.
    return Markup(filled + "".join(f"<p>{show(entry)}</p>" for entry in waiting.values()))


def emphasised(text: str) -> Markup:
    return Markup(_for(text).renderInline(text) if _INLINE_MARKS.search(text) else lines(text))


def lines(text: str) -> Markup:
    return Markup(str(escape(text)).replace("\n", "<br>\n"))


def listed(text: str) -> Markup:
    """Render a note's text as HTML, with example commands as code and its line breaks kept."""
    marked = _EXAMPLE.sub(r"<code>\g<0></code>", str(escape(text)))
    if "\n" not in marked:
        return Markup(marked)
    rows = (f'<span class="row">{line}<br></span>' for line in marked.split("\n"))
    return Markup("\n".join(rows))


def excerpt(source: str, length: int) -> str:
    """The opening words of some Markdown, as plain text."""
    html = to_html(source[: length * 5])
    words = Markup(re.sub(r"(?s)<(s|table)>.*?</\1>", "", html)).striptags()
    words = re.sub(r" (?=[,.;](?: |$))", "", words)  # close the gap that a removed roll left
    if len(words) <= length and len(source) <= length * 5:
        return words
    return f"{words[:length].rsplit(' ', 1)[0]} …"


@lru_cache(maxsize=4)  # a post is rendered once for each of its readers
def to_html(source: str) -> str:
    """Render Markdown as HTML. For speed, a paragraph with no Markdown in it skips the parser."""
    paragraphs = [source] if has_fence(source) else _PARAGRAPH_END.split(source)
    html: list[str] = []
    allowance = MAX_MARKDOWN
    for blocks, group in groupby(map(unwrapped, paragraphs), key=_has_blocks):
        for text in ["\n\n".join(group)] if blocks else filter(None, map(str.strip, group)):
            if (blocks or _INLINE_MARKS.search(text)) and (allowance := allowance - len(text)) >= 0:
                parser = _for(text)
                html.append(parser.render(text) if blocks else _p(parser.renderInline(text)))
            else:
                html += (_p(lines(paragraph.strip())) for paragraph in text.split("\n\n"))
    return "".join(html)


def _p(html: str) -> str:
    return f"<p>{html}</p>\n"


def unwrapped(text: str) -> str:
    if "|" in text and _TABLE_RULE.search(text):
        return text
    first, *others = text.split("\n")
    pieces = [first]
    for before, line in zip([first, *others], others, strict=False):
        runs_on = len(before) >= WRAPPED_AT and (line[:1].isalpha() or line[:1] == SLOT)
        pieces += [" " if runs_on and not before.startswith("#") else "\n", line]
    return "".join(pieces)


def has_fence(source: str) -> bool:
    """Whether text may have a code fence, which can span blank lines and so must not be split."""
    return "```" in source or "~~~" in source


def _has_blocks(paragraph: str) -> bool:
    """Whether a paragraph may be a list, a quote, a heading, a rule, a table or code."""
    return _BLOCK_MARKS.search(f"\n{paragraph}") is not None


@cache
def markdown() -> "MarkdownIt":
    """Return the parser for the subset of Markdown that a forum can show too."""
    return _parser()


def _for(text: str) -> "MarkdownIt":
    """Choose a parser for this text. The one that finds bare links is slower, and seldom needed."""
    return _with_links() if _BARE_LINK.search(text) else _with_tables()


@cache
def _with_tables() -> "MarkdownIt":
    return _parser().enable("table")


@cache
def _with_links() -> "MarkdownIt":
    parser = _parser().enable(["table", "linkify"])
    parser.options["linkify"] = True
    assert parser.linkify
    # Left to guess, it would take “the hall.It was dark” for an Italian web site.
    parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})
    parser.linkify.add("//", None).add("ftp:", None).add("mailto:", None)
    parser.linkify.add("www.", {"validate": _after_www, "normalize": _with_scheme})
    return parser


def _after_www(linkify: Any, text: str, at: int) -> int:
    return int(linkify.test_schema_at(f"//{text[at:]}", "http:", 0) or 2) - 2


def _with_scheme(linkify: Any, link: Any) -> None:
    link.url = f"https://{link.url}"


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # HTML is off, and so are images, which would tell their host who is reading. Mail is full of
    # indents, `--` lines and `[X]:`, which must not become code, headings or link definitions.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "xhtmlOut": False})
    return parser.enable("strikethrough").disable(["image", "code", "lheading", "reference"])
