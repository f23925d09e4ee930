"""A post's Markdown as BBCode. Every tag in the result is ours, and none is the author's."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest

from markdown_it.token import Token

from pbp.campaign.markdown import SLOT, SLOTS, has_fence, markdown, unwrapped, with_slots
from pbp.commands.votes.vote_lines import MARKER
from pbp.forum.bbcode import TAGS
from pbp.game.escaping import inert, link_target
from pbp.game.ledger import Entry

_WRAPPERS = {
    "strong": ("[b]", "[/b]"),
    "em": ("[i]", "[/i]"),
    "s": ("~~", "~~"),  # stock phpBB cannot strike out
    "heading": ("[b]", "[/b]\n\n"),
    "blockquote": ("[quote]", "[/quote]\n\n"),
    "bullet_list": ("[list]\n", "[/list]\n\n"),
    "ordered_list": ("[list=1]\n", "[/list]\n\n"),
    "list_item": ("[*]", ""),
}
_RULE = "— · —"
_OFFER = re.compile(rf"([-\s]*)(?:{MARKER}|\[\s?\])(?:\[([\w ]{{1,40}})\])?(?!\])")
_PLAIN_PARAGRAPH = re.compile(
    rf"(?:\A|(?<=\n\n))((?:[^\W\d_]|{SLOT})[^\n*_`~\[<\\&]*+(?<!\s))(?:\n\n|\Z)"
)
_SLACK = re.compile(r"\n+(?=\[/quote\])|(?<=\n)\n+(?=\[/list\]|\[\*\])|(?<=\n\n)\n+")


def as_bbcode(
    parts: Iterable[str | Entry], show: Callable[[Entry], str], *, by_qm: bool, strikes: bool
) -> str:
    """`show` gives an entry's BBCode. Only the QM's links and boxes to tick are kept."""
    source, entries = with_slots(parts)
    waiting = dict(enumerate(entries))

    def fill(found: re.Match[str]) -> str:
        entry = waiting.pop(int(found[1]), None)
        return show(entry) if entry else ""

    wrappers = _WRAPPERS | ({"s": ("[s]", "[/s]")} if strikes else {})
    text = SLOTS.sub(fill, "".join(_convert(unwrapped(source), wrappers, by_qm)))
    # Markdown can swallow a slot, in a link's address say. No result may go missing.
    return _SLACK.sub("", "\n\n".join([text, *map(show, waiting.values())])).strip()


def _convert(source: str, wrappers: dict[str, tuple[str, str]], by_qm: bool) -> Iterator[str]:
    """Markdown is slow, so paragraphs that have none go round it."""
    pieces = [source] if has_fence(source) else _PLAIN_PARAGRAPH.split(source)
    for marked, plain in zip_longest(pieces[::2], pieces[1::2]):
        if marked:
            yield from _write(markdown().parse(marked), wrappers, by_qm)
        if plain:
            yield f"{inert(plain)}\n\n"


def _write(
    tokens: Sequence[Token], wrappers: dict[str, tuple[str, str]], by_qm: bool
) -> Iterator[str]:
    link_end = ""
    for token in tokens:
        kind, _, edge = token.type.rpartition("_")
        if kind in wrappers:
            yield wrappers[kind][edge == "close"]
        elif token.type == "inline":
            yield from _write(token.children or (), wrappers, by_qm)
        elif token.type == "paragraph_close":
            yield "\n" if token.hidden else "\n\n"
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "hr":
            yield f"{_RULE}\n\n"
        elif token.type == "fence":
            yield f"[code]{inert(token.content.rstrip())}[/code]\n\n"
        elif token.type == "link_open":
            address = str(token.attrs["href"])
            if by_qm and (target := link_target(address)):
                yield f"[url={target}]"
                link_end = "[/url]"
            else:
                link_end = "" if token.markup == "autolink" else f" ({inert(address)})"
        elif token.type == "link_close":
            yield link_end
        else:
            yield _offered(token.content) if by_qm else inert(token.content)


def _offered(text: str) -> str:
    """An option of the QM's gets an empty box, which readers copy and tick."""
    if not (offer := _OFFER.match(text)):
        return inert(text)
    task = f"[{offer[2]}]" if offer[2] else ""
    is_tag = bool(task) and offer[2].lower().partition(" ")[0] in {*TAGS, "dice", "roll"}
    return f"{offer[1]}[ ]{inert(task) if is_tag else task}{inert(text[offer.end() :])}"
