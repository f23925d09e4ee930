"""The schema. A change here needs a migration, and a test checks that the two agree."""

import json
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Column, Dialect, Index, String, TypeDecorator, UniqueConstraint
from sqlmodel import Field, SQLModel

from pbp.game.audience import TABLE, Thread


class ThreadColumn(TypeDecorator[Thread]):
    """A column that stores a thread as JSON. The public thread is stored as the empty string."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: Thread | None, dialect: Dialect) -> str | None:
        if value is None:
            return None
        return "" if value == TABLE else json.dumps([value.players, value.scene])

    def process_result_value(self, value: str | None, dialect: Dialect) -> Thread | None:
        if not value:
            return None if value is None else TABLE
        players, scene = json.loads(value)
        return Thread(None if players is None else tuple(players), scene)


def _thread_field() -> Any:
    return Field(default=TABLE, sa_type=ThreadColumn, sa_column_kwargs={"server_default": ""})


class _Row(SQLModel):
    # A table's rows are never validated, so pydantic need not build their validators.
    model_config = {"defer_build": True}


class FactRow(_Row, table=True):
    __tablename__ = "fact"

    name: str = Field(primary_key=True)
    value: str


# The game


class RecordRow(_Row, table=True):
    __tablename__ = "record"
    __table_args__ = (UniqueConstraint("kind", "key"),)

    id: int = Field(default=None, primary_key=True)
    kind: str
    key: str
    fields: str


class PostRow(_Row, table=True):
    __tablename__ = "post"
    __table_args__ = (Index("ix_post_author_at", "author", "at"),)

    id: int = Field(primary_key=True)
    key: str = Field(unique=True)
    """The post's unique key, which also goes into its dice."""
    fingerprint: str
    """A hash of its words, to tell a second copy from an altered one."""
    source: str
    message_id: str | None
    author: str
    speaker: str
    at: datetime
    scene: int = Field(index=True)
    parts: str
    """JSON: its prose, with its entries' numbers in their places."""
    thread: Thread = _thread_field()
    by_qm: bool = Field(default=False, sa_column_kwargs={"server_default": "0"})
    character: str | None = None


class EntryRow(_Row, table=True):
    __tablename__ = "entry"

    id: int = Field(primary_key=True)
    post: int = Field(index=True)
    verb: str | None = Field(index=True)
    entry: str


class Picture(_Row, table=True):
    id: int = Field(default=None, primary_key=True)
    post: int = Field(foreign_key="post.id", index=True)
    name: str
    content_type: str
    content: bytes
    thread: Thread = _thread_field()


# The dice


class Epoch(_Row, table=True):
    number: int = Field(primary_key=True)
    seed: bytes
    secret_seed: bytes
    """The seed of secret rolls, which is never revealed."""
    retired: bool = Field(default=False, index=True)


class LinkRow(_Row, table=True):
    __tablename__ = "link"

    number: int = Field(primary_key=True)
    link: str
    head: str


# The mail


class Address(_Row, table=True):
    id: int = Field(default=None, primary_key=True)
    address: str = Field(unique=True)
    member: str
    verified: bool = False
    """Whether this address has sent signed mail. If so, a reply key alone no longer proves it."""


class ReplyKey(_Row, table=True):
    __tablename__ = "reply_key"

    member: str = Field(primary_key=True)
    key: str


class SeenSignature(_Row, table=True):
    __tablename__ = "seen_signature"

    fingerprint: str = Field(primary_key=True)


class InboundStatus(StrEnum):
    """What has become of a mail that we received."""

    WAITING = "waiting"
    PLAYED = "played"
    DUPLICATE = "duplicate"
    REFUSED = "refused"
    CONFIRMATION = "confirmation"
    AUTOMATIC = "automatic"
    DISCARDED = "discarded"
    UNPROVEN = "unproven"
    UNADDRESSED = "unaddressed"
    """It asks for privacy in a way that we do not know, so its author is asked who reads it."""
    STRANGER = "stranger"
    ECHO = "echo"
    """It may be a machine's, so it is left unanswered for the QMs to judge."""
    PARKED = "parked"
    WITHHELD = "withheld"
    """The mail server lists it, but will not hand it over."""
    RESTORED = "restored"
    """From before a restore, so the game that was backed up may have answered it."""
    ERASED = "erased"


class Inbound(_Row, table=True):
    __table_args__ = (Index("ix_inbound_status_id", "status", "id"),)

    id: int = Field(default=None, primary_key=True)
    digest: str = Field(unique=True)
    arrived: datetime
    """When it reached the mail server, by the server's clock."""
    received: datetime
    """When we fetched it."""
    size: int
    """Its size on the server. For a mail over the size limit, only the headers are stored."""
    status: InboundStatus = Field(default=InboundStatus.WAITING, sa_type=String)
    vouched: bool = False
    """Whether its From address has been confirmed as true."""
    released: bool = False
    """The QM or its sender has said to play this very mail, however odd it looks."""
    attempts: int = 0
    not_before: datetime | None = None
    sender: str | None = None
    subject: str = ""
    why: str = ""
    code: str | None = Field(default=None, index=True)
    """The code in our question about this mail, by which the member's reply is matched to it."""
    post: int | None = None
    """The post that it became."""
    readers: Thread | None = Field(default=None, sa_type=ThreadColumn)
    """Who should read it, as its author answered when asked."""


class RawMail(_Row, table=True):
    """The bytes of a received mail, which are emptied once it has been played or answered.

    They are kept apart from `Inbound`, since SQLite rewrites a whole row to change one column.
    """

    __tablename__ = "raw_mail"

    inbound: int = Field(primary_key=True, foreign_key="inbound.id")
    raw: bytes


class OutboundStatus(StrEnum):
    """Where a mail of ours has got to."""

    QUEUED = "queued"
    SENT = "sent"
    FAILED = "failed"
    BOUNCED = "bounced"
    FOLDED = "folded"
    """A relay left for the digest to carry, to stay inside the provider's cap."""
    HELD = "held"
    """Queued before a restore, so the game that was backed up may have sent it."""
    CLOSED = "closed"


class MailThread(_Row, table=True):
    """Gives a thread a number, which rides in the References of its mail."""

    __tablename__ = "mail_thread"

    id: int = Field(default=None, primary_key=True)
    thread: Thread = Field(sa_type=ThreadColumn, unique=True)
    subject: str


class Outbound(_Row, table=True):
    __table_args__ = (
        Index("ix_outbound_status_id", "status", "id"),
        Index("ix_outbound_member_kind", "member", "kind", "queued"),
    )

    id: int = Field(default=None, primary_key=True)
    kind: str
    member: str
    recipient: str
    token: str = Field(unique=True)
    """The part of its Message-ID that is not the reply key."""
    post: int | None = None
    """The post that it tells of or, in a digest or a relay, the last one."""
    posts: list[int] | None = Field(default=None, sa_column=Column(JSON(none_as_null=True)))
    """The posts in a relay, once they are gathered."""
    thread: Thread = _thread_field()
    queued: datetime
    status: OutboundStatus = Field(default=OutboundStatus.QUEUED, sa_type=String)
    attempts: int = 0
    not_before: datetime | None = None
    sent: datetime | None = Field(default=None, index=True)
    copies: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """How many times the server has taken it, or may have."""
    why: str = ""
    raw: bytes | None
    """The mail's bytes. A relay has none, since it is rendered as it is sent."""

    @property
    def can_be_resent(self) -> bool:
        return bool(self.raw or self.posts)
