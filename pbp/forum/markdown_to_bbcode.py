"""A post's Markdown as BBCode. The QM's own tags stand, and anyone else's text stays text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING, Literal

from pbp.campaign.markdown import SLOT, SLOTS, has_fence, unwrapped, with_slots
from pbp.commands.votes.vote_lines import offered_line
from pbp.forum.bbcode import TAGS
from pbp.game.escaping import inert, link_target
from pbp.game.ledger import Entry

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Forum = Literal["phpbb", "xenforo"]
"""The forums whose BBCode we can write. XenForo has all of stock phpBB's tags."""

_STOCK_PHPBB = {
    "strong": ("[b]", "[/b]"),
    "em": ("[i]", "[/i]"),
    "s": ("~~", "~~"),  # stock phpBB has no strike-through, tables or spoilers
    "heading": ("[b]", "[/b]\n\n"),
    "blockquote": ("[quote]", "[/quote]\n\n"),
    "bullet_list": ("[list]\n", "[/list]\n\n"),
    "ordered_list": ("[list=1]\n", "[/list]\n\n"),
    "list_item": ("[*]", ""),
    "table": ("[list]\n", "[/list]\n\n"),
    "tr": ("[*]", "\n"),
    "th": ("[b]", "[/b]"),
    "td": ("", ""),
    "details": ('[quote="{}"]', "[/quote]"),
}
_MOST_FORUMS = _STOCK_PHPBB | {
    "table": ("[table]\n", "[/table]\n\n"),
    "tr": ("[tr]", "[/tr]\n"),
    "th": ("[th]", "[/th]"),
    "td": ("[td]", "[/td]"),
    "details": ("[spoiler={}]", "[/spoiler]"),
}
_XENFORO = _MOST_FORUMS | {"s": ("[s]", "[/s]")}
_RULE = "— · —"
_TASK = re.compile(r"\[([a-z]+)(?: [\w ]*)?\]", re.I)
_DETAILS = re.compile(r"<details[^<>]*>\s*(?:<summary>([^<>]*)</summary>)?|(</details>)", re.I)
_ROLLS = re.compile(r"\[\[|\]\]|\[/?(?:dice|roll)\b[^\[\]]*\]", re.I)
_PLAIN_PARAGRAPH = re.compile(
    rf"(?:\A|(?<=\n\n))((?:[^\W\d_]|{SLOT})[^\n*_`~\[<\\&]*+(?<!\s))(?:\n\n|\Z)"
)
_SLACK = re.compile(r"\n+(?=\[/quote\])|(?<=\n)\n+(?=\[/list\]|\[\*\])|(?<=\n\n)\n+")


def as_bbcode(
    parts: Iterable[str | Entry], show: Callable[[Entry], str], *, by_qm: bool, forum: Forum | None
) -> str:
    """Write a post as BBCode. `show` gives an entry's BBCode.

    If the forum is unknown, a QM's tables are assumed to work there.
    """
    source, entries = with_slots(parts)
    waiting = dict(enumerate(entries))

    def fill(found: re.Match[str]) -> str:
        entry = waiting.pop(int(found[1]), None)
        return show(entry) if entry else ""

    usual = _MOST_FORUMS if by_qm and not forum else _STOCK_PHPBB
    writer = _Writer(_XENFORO if forum == "xenforo" else usual, by_qm)
    text = SLOTS.sub(fill, "".join(writer.convert(unwrapped(source))))
    # Markdown can swallow a slot, in a link's address say. No result may go missing.
    return _SLACK.sub("", "\n\n".join([text, *map(show, waiting.values())])).strip()


@dataclass(frozen=True)
class _Writer:
    tags: dict[str, tuple[str, str]]
    by_qm: bool

    def convert(self, source: str) -> Iterator[str]:
        """Convert Markdown to BBCode. For speed, plain paragraphs skip the parser."""
        pieces = [source] if has_fence(source) else _PLAIN_PARAGRAPH.split(source)
        for marked, plain in zip_longest(pieces[::2], pieces[1::2]):
            if marked:
                # A list's star would be read as emphasis.
                yield from self._write(_markdown().parse(marked.replace("[*]", r"[\*]")))
            if plain:
                yield f"{self._text(plain)}\n\n"

    def _write(self, tokens: Sequence["Token"]) -> Iterator[str]:
        link_end, last = "", ""
        for token in tokens:
            kind, _, edge = token.type.rpartition("_")
            if token.type in ("th_open", "td_open") and last != "tr_open":
                yield " · " if self.tags is _STOCK_PHPBB else ""
            last = token.type
            if kind in self.tags:
                yield self.tags[kind][edge == "close"]
            elif token.type == "inline":
                yield from self._write(token.children or ())
            elif token.type == "paragraph_close":
                yield "\n" if token.hidden else "\n\n"
            elif token.type in ("softbreak", "hardbreak"):
                yield "\n"
            elif token.type == "hr":
                yield f"{_RULE}\n\n"
            elif token.type == "fence":
                yield f"[code]{inert(token.content.rstrip())}[/code]\n\n"
            elif token.type == "code_inline":
                yield inert(token.content)
            elif token.type == "image":
                address = str(token.attrs["src"])
                target = self.by_qm and link_target(address)
                yield f"[img]{target}[/img]" if target else inert(f"{token.content} ({address})")
            elif token.type == "link_open":
                address = str(token.attrs["href"])
                if self.by_qm and (target := link_target(address)):
                    yield f"[url={target}]"
                    link_end = "[/url]"
                else:
                    link_end = "" if token.markup == "autolink" else f" ({inert(address)})"
            elif token.type == "link_close":
                yield link_end
            else:
                yield self._text(token.content)

    def _text(self, text: str) -> str:
        if not self.by_qm:
            return inert(text)
        text = _ROLLS.sub(lambda found: inert(found[0]), _offered(text))
        opening, closing = self.tags["details"]

        def details(found: re.Match[str]) -> str:
            title = inert(found[1] or "Spoiler").replace('"', "”")
            return closing if found[2] else opening.format(title)

        return _DETAILS.sub(details, text)


def _offered(text: str) -> str:
    """If a line offers a vote option, give it an empty box for readers to copy and tick."""
    if not (offer := offered_line(text)):
        return text
    before, after = offer
    task = _TASK.match(after)
    if task and task[1].lower() in TAGS and f"[/{task[1].lower()}]" not in after.lower():
        after = inert(task[0]) + after[task.end() :]  # a task that the forum would take for a tag
    return f"{before}[ ]{after}"


@cache
def _markdown() -> "MarkdownIt":
    """Build the parser for forums, which keeps pictures and leaves indents and `--` as typed."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False})
    return parser.enable(["strikethrough", "table"]).disable(["code", "lheading", "reference"])
