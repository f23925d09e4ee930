"""A post that is yet to be played, as a channel hands it in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pbp.campaign.notifications import Attachment
from pbp.game.audience import TABLE, Thread
from pbp.game.members import Member
from pbp.game.splitting import Part


@dataclass(frozen=True)
class Submission:
    author: Member
    parts: Sequence[Part]
    source: str
    """The channel's name, for the record."""
    key: str = ""
    """The post's unique key, which goes into its dice.

    Without one, rolls are marked as the host's.
    """
    fingerprint: str = ""
    at: datetime | None = None
    """When it reached the forum or the mailbox. Never a Date header, which anyone can write."""
    backdated: bool = False
    """Whether the post is recorded as made `at` that time, rather than now."""
    thread: Thread = TABLE
    pictures: Sequence[Attachment] = ()
    message_id: str | None = None
    wants_receipt: bool = True
    checked: bool = False
    """Whether to skip looking for slips, as the post is public already or was checked before."""
    addressed: bool = False
    """Its author has said who reads it, so nothing in it is taken as a request for privacy."""
    in_person: bool = True
    """False when the game posts for its author, who then does not count as having taken part."""
    origin: object = None
    """Anything that the channel will need in order to answer. It comes back on the receipt."""
