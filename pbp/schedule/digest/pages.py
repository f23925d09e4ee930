"""Laying a digest out in mails that are each small enough to be shown whole."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from pbp.campaign.notifications import Attachment
from pbp.email.outbound.sizes import size_as_sent
from pbp.game.ledger import Entry, Note
from pbp.posting.pictures import MAX_PICTURE_BYTES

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
    """A section that runs over a page break has its heading again."""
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


def halves(parts: Parts) -> tuple[Parts, Parts] | None:
    """Some of a post, cut in two where it hurts least. None if it is a single roll."""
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
