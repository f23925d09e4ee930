"""Withholding text that bears our own “private #” tag, and so is a quote of a private result.

No splitter finds every quote. Secret words are never in a mail whose reply is public, but a
refusal or a foe's figures may be, and each carries the tag.
"""

from collections.abc import Sequence

from pbp.game.splitting import Part, WithheldProse
from pbp.regex import Regex

_TAG = Regex(r"private[\s>]+#\d")
_PARAGRAPH_END = Regex(r"(\n\s*\n)")


def withhold_tagged(parts: Sequence[Part]) -> list[Part]:
    """Withhold each paragraph that has the “private #” tag, along with any commands in it."""
    if not any(_TAG.search(_text(part)) for part in parts):
        return list(parts)
    kept: list[Part] = []
    for paragraph in _paragraphs(parts):
        text = "".join(map(_text, paragraph))
        kept += [WithheldProse(text)] if _TAG.search(text) else paragraph
    return kept


def _paragraphs(parts: Sequence[Part]) -> list[list[Part]]:
    """Group a post's parts into paragraphs. Each gap between paragraphs is a group too."""
    paragraphs: list[list[Part]] = [[]]
    for part in parts:
        first, *others = _PARAGRAPH_END.split(part) if isinstance(part, str) else [part]
        paragraphs[-1].append(first)
        paragraphs += ([piece] for piece in others)
    return paragraphs


def _text(part: Part) -> str:
    return (
        part
        if isinstance(part, str)
        else part.prose
        if isinstance(part, WithheldProse)
        else part.text
    )
