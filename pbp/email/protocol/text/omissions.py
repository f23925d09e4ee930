"""Passages that were left out of a post, though its author may have meant them."""

from enum import StrEnum, auto
from typing import NamedTuple


class Place(StrEnum):
    IN_QUOTE = auto()
    """A line with a command in a quote that has no marks. It may also be the quoted mail's own."""
    AFTER_INITIALS = auto()
    """A line such as `GM> may I climb?`, which is how some mail programs mark a quote."""
    AFTER_DASHES = auto()
    """What follows `-- `, which is usually a signature. Its commands still run."""
    IN_SIGNATURE = auto()
    """What the mail program marked as a signature. People type into that box by mistake."""
    BELOW_QUOTE = auto()
    """What follows our whole mail and reads like a scanner's or an employer's footer."""


class Omission(NamedTuple):
    place: Place
    text: str
