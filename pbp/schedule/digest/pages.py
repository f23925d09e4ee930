"""Laying a digest out in mails that are each small enough to be shown whole."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from pbp.campaign.notifications import Attachment
from pbp.email.outbound.sizes import size_as_sent
from pbp.game.ledger import Entry, Note, Post
from pbp.posting.pictures import MAX_PICTURE_BYTES

MOST_PAGES = 8
POST_SIZES = (400_000, 100_000, 20_000, 5_000)
"""The sizes, in characters, to which long posts are cut in turn until a digest has few pages.

Each page counts against the daily cap.
"""

Parts = tuple[str | Entry, ...]


@dataclass(frozen=True)
class Block:
    """A piece of a digest, rendered, that no page break goes through."""

    html: Markup
    text: str
    size: int
    pictures: Sequence[Attachment] = ()

    @classmethod
    def of(cls, html: str, text: str) -> "Block":
        return cls(Markup(html.strip()), text.strip("\n"), size_as_sent(html))


@dataclass
class Section:
    heading: Block
    blocks: list[Block] = field(default_factory=list)


def paginate(sections: Iterable[Section], room: int) -> list[list[Section]]:
    """Lay sections out on pages. A section that runs over a page break repeats its heading."""
    pages: list[list[Section]] = [[]]
    size = weight = 0
    for section in sections:
        begun = False
        for block in section.blocks:
            heading = section.heading.size
            load = sum(len(content) for _, _, content in block.pictures)
            if pages[-1] and (
                size + heading + block.size > room or weight + load > MAX_PICTURE_BYTES
            ):
                pages.append([])
                size, weight, begun = 0, 0, False
            if not begun:
                pages[-1].append(Section(section.heading))
                size, begun = size + heading, True
            pages[-1][-1].blocks.append(block)
            size, weight = size + block.size, weight + load
    return pages


def is_short_enough(sections: Iterable[Section], room: int) -> bool:
    return sum(block.size for section in sections for block in section.blocks) <= MOST_PAGES * room


def abridged(post: Post, size: int, mark: str) -> Post:
    """Cut a post down to about `size` characters if it is longer, and end it with `mark`."""
    parts = post.parts
    if _size(parts) <= size:
        return post
    kept: Parts = ()
    while cut := halves(parts):
        if _size(kept + cut[0]) > size:
            parts = cut[0]
        else:
            kept, parts = kept + cut[0], cut[1]
        if _size(kept) > size / 2:
            break
    # put the mark in a note, which shows even where prose is left out
    if kept and isinstance(last := kept[-1], Entry):
        note = last.notes[-1].model_copy(update={"text": mark, "rolls": ()})
        return replace(post, parts=(*kept[:-1], last.with_notes([*last.notes, note])))
    return replace(post, parts=(*kept, f"\n\n{mark}"))


def _size(parts: Parts) -> int:
    """Roughly how many characters these parts come to in HTML."""
    notes = [note for part in parts if isinstance(part, Entry) for note in part.notes]
    return (
        sum(len(part) for part in parts if isinstance(part, str))
        + sum(len(note.text) for note in notes)
        + sum(200 + 30 * len(roll.faces) for note in notes for roll in note.rolls)
    )


def halves(parts: Parts) -> tuple[Parts, Parts] | None:
    """Cut a post's parts in two at a natural break, or return None if they cannot be cut."""
    if len(parts) > 1:
        return parts[: len(parts) // 2], parts[len(parts) // 2 :]
    (part,) = parts
    if isinstance(part, str):
        first, second = _text_halves(part)
        return ((first,), (second,)) if first else None
    notes = part.notes if len(part.notes) > 1 else list(_note_halves(part.notes[0]))
    if len(notes) < 2:
        return None
    middle = len(notes) // 2
    return (
        (part.model_copy(update={"notes": notes[:middle]}),),
        (part.model_copy(update={"notes": notes[middle:]}),),
    )


def _note_halves(note: Note) -> Iterator[Note]:
    middle = len(note.rolls) // 2
    if middle:
        yield note.model_copy(update={"rolls": note.rolls[:middle]})
        yield note.model_copy(update={"rolls": note.rolls[middle:], "text": ""})
    elif len(note.text) > 1_000:
        first, second = _text_halves(note.text)
        yield note.model_copy(update={"text": first, "rolls": ()})
        yield note.model_copy(update={"text": second})


def _text_halves(text: str) -> tuple[str, str]:
    quarter = len(text) // 4
    for gap in ("\n\n", "\n", ". ", " "):
        if (at := text.rfind(gap, quarter, 3 * quarter)) >= 0:
            return text[: at + len(gap)], text[at + len(gap) :]
    return text[: len(text) // 2], text[len(text) // 2 :]
