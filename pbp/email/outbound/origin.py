"""What we keep of a member's mail in order to answer it."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class MailOrigin:
    sender: str
    subject: str
    message_id: str | None
    references: Sequence[str]
    number: int | None = None
    """Its number in the inbox."""
    on_list: bool = False
    """Everyone on the game's list has it too."""
    also_sent_to_others: bool = False
    quoted_commands: bool = False
    other_files: Sequence[str] = ()
    remarks: Sequence[str] = ()
    """Sentences for the receipt, about passages that were left out of the post."""
    open_question: str | None = None
    """The code of our question about who should read a post, if this mail did not answer it."""


def mail_origin(origin: object) -> MailOrigin | None:
    """Return a post's origin if the post came by mail, or else None."""
    return origin if isinstance(origin, MailOrigin) else None
