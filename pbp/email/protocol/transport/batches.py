"""What reading a folder yields: mail, and how far the folder has been read."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Cursor:
    """How far a folder has been read."""

    uidvalidity: int
    uid: int


@dataclass(frozen=True)
class Fetched:
    raw: bytes
    received: datetime
    size: int
    whole: bool  # False for a message over the size limit, whose `raw` is only its headers


@dataclass(frozen=True)
class Withheld:
    """A message that the server lists but will not hand over."""

    uidvalidity: int
    uid: int


@dataclass(frozen=True)
class Batch:
    mail: list[Fetched]
    cursor: Cursor  # to be committed together with the mail
    withheld: list[Withheld] = field(default_factory=list)  # the cursor is past these too
