"""What people are to be told, and in which thread. A channel delivers each notification."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pbp.game.audience import TABLE, Thread
from pbp.game.ledger import Post
from pbp.game.members import Member


class Attachment(NamedTuple):
    name: str
    content_type: str
    content: bytes


@dataclass(frozen=True)
class PicturesSent:
    """Where a post's pictures went."""

    names: Sequence[str] = ()
    thread: Thread = TABLE
    in_doubt: bool = False
    """Whether only the QMs have the pictures so far, since they may belong to a secret."""
    left_out: Sequence[str] = ()
    """The names of pictures that were too large, or whose camera tags could not be removed."""


@dataclass(frozen=True)
class Receipt:
    """The results of a post in one thread, for its author."""

    reader: Member
    thread: Thread
    post: Post
    elsewhere: Sequence[Thread] = ()
    """The other threads in which the author is sent a receipt for it."""
    pictures: PicturesSent = PicturesSent()
    origin: object = None
    """Whatever the channel that brought the post attached to it."""
    is_housekeeping: bool = False
    """Whether the post is relayed only to those whom it touches."""


@dataclass(frozen=True)
class Relay:
    """What one member may see of someone else's post, in one thread."""

    reader: Member
    thread: Thread
    post: Post
    pictures: Sequence[Attachment] = ()


@dataclass(frozen=True)
class PublicPost:
    """What anyone may see of a post, for a channel that speaks to everyone at once."""

    post: Post
    pictures: Sequence[Attachment] = ()
    origin: object = None


@dataclass(frozen=True)
class Notice:
    """A short message from the game itself."""

    reader: Member
    thread: Thread
    subject: str
    words: str
    origin: object = None


@dataclass(frozen=True)
class Revised:
    """News that a post was edited or retracted, so channels can update what is unsent."""

    post: int


Notification = Receipt | Relay | PublicPost | Notice | Revised
