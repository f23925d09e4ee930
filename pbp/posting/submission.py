"""A post that is yet to be played, as mail, the shell or a forum hands it in."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pbp.game.ledger import Channel, Post
from pbp.game.members import Member
from pbp.game.splitting import Part

Attachment = tuple[str, str, bytes]
"""Its name, content type and bytes."""


@dataclass(frozen=True)
class Answering:
    """The mail that one of ours is threaded under."""

    sender: str
    subject: str
    message_id: str | None
    references: Sequence[str]
    on_list: bool = False
    """Everyone on the game's list has it too."""


@dataclass(frozen=True)
class Submission:
    author: Member
    parts: Sequence[Part]
    source: Channel
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    """No two posts share one."""
    fingerprint: str = ""
    at: datetime | None = None
    """When it reached the forum or the mailbox. Never a Date header, which anyone can write."""
    pictures: Sequence[Attachment] = ()
    rehearsed: Post | None = None
    """The post that this one asks for a preview of."""

    # For the receipt of a post that came by mail.
    answering: Answering | None = None
    also_sent_to_others: bool = False
    quoted_commands: bool = False
    other_files: Sequence[str] = ()
