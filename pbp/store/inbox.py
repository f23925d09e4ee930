"""Mail that we received, stored raw before anything is done about it."""

from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple, Self

from sqlalchemy import bindparam, func, insert, or_, update
from sqlmodel import Session, col, select

from pbp.store.database import driver
from pbp.store.tables import Inbound, InboundStatus, RawMail

HELD = (
    InboundStatus.UNPROVEN,
    InboundStatus.UNADDRESSED,
    InboundStatus.ECHO,
    InboundStatus.PARKED,
    InboundStatus.WITHHELD,
    InboundStatus.STRANGER,
    InboundStatus.RESTORED,
)
"""The statuses of mail that is held until someone decides about it."""
FINISHED = (
    InboundStatus.PLAYED,
    InboundStatus.DUPLICATE,
    InboundStatus.REFUSED,
    InboundStatus.CONFIRMATION,
)
"""The statuses of mail that will never be read again."""

_NUMBERS = select(Inbound.digest, Inbound.id).where(col(Inbound.digest).in_(bindparam("digests")))
_MAKE_ROOM = insert(RawMail).values(raw=func.zeroblob(bindparam("size")))
_TIME_IS_UP = col(Inbound.not_before) <= bindparam("now")
_READY = or_(col(Inbound.not_before).is_(None), _TIME_IS_UP)
_DUE = (
    select(Inbound)
    .where(Inbound.status == InboundStatus.WAITING, _READY)
    .order_by(col(Inbound.arrived), col(Inbound.id))
    .limit(bindparam("most"))
)


class RawDelivery(NamedTuple):
    raw: bytes
    size: int
    """Its size on the server. `raw` may be only its start."""
    arrived: datetime


class MailSummary(NamedTuple):
    """What a template may say of a received mail."""

    id: int
    sender: str | None
    subject: str
    status: str
    why: str

    @classmethod
    def of(cls, mail: Inbound) -> Self:
        return cls(mail.id, mail.sender, mail.subject, mail.status, mail.why)


class Inbox:
    def __init__(self, session: Session) -> None:
        self._session = session

    def add(self, mails: Sequence[RawDelivery], received: datetime) -> list[int | None]:
        """Store mails and return their numbers, with None for each mail that was stored already."""
        db, digests = self._session.connection(), [_digest(mail.raw) for mail in mails]
        known = dict(db.execute(_NUMBERS, {"digests": digests}).all())
        new = {d: mail for d, mail in zip(digests, mails, strict=True) if d not in known}
        if not new:
            return [None] * len(mails)
        rows = [
            {"digest": digest, "size": size, "arrived": min(arrived, received)}
            for digest, (_, size, arrived) in new.items()
        ]
        db.execute(insert(Inbound).values(received=received), rows)
        numbers = dict(db.execute(_NUMBERS, {"digests": list(new)}).all())
        db.execute(_MAKE_ROOM, [{"inbound": numbers[d], "size": len(new[d].raw)} for d in new])
        for digest, mail in new.items():
            # As a parameter, SQLite would copy it twice, and a mail with photos is large.
            with driver(db).blobopen(RawMail.__tablename__, "raw", numbers[digest]) as room:
                room.write(mail.raw)
        return [numbers.pop(digest, None) for digest in digests]

    def find(self, raw: bytes) -> Inbound:
        return self._session.exec(select(Inbound).where(Inbound.digest == _digest(raw))).one()

    def get(self, number: int) -> Inbound | None:
        return self._session.get(Inbound, number)

    def with_code(self, code: str) -> Inbound | None:
        return self._session.exec(select(Inbound).where(Inbound.code == code)).first()

    def due(self, now: datetime, most: int) -> list[Inbound]:
        return list(self._session.exec(_DUE, params={"now": now, "most": most}))

    def put_off(self) -> list[Inbound]:
        """Mail that has been looked at, and is waiting for a later try."""
        waiting = (Inbound.status == InboundStatus.WAITING, col(Inbound.not_before).is_not(None))
        return list(self._session.exec(select(Inbound).where(*waiting)))

    def unasked(self, now: datetime) -> list[Inbound]:
        """Unproven mail whose author is now due to be asked about it."""
        query = select(Inbound).where(Inbound.status == InboundStatus.UNPROVEN, _TIME_IS_UP)
        return list(self._session.exec(query.order_by(col(Inbound.id)), params={"now": now}))

    def unproven(self, senders: list[str], since: datetime) -> list[Inbound]:
        theirs = (col(Inbound.sender).in_(senders), Inbound.received > since)
        query = select(Inbound).where(Inbound.status == InboundStatus.UNPROVEN, *theirs)
        return list(self._session.exec(query))

    def numbered(self, numbers: list[int]) -> list[Inbound]:
        query = select(Inbound).where(col(Inbound.id).in_(numbers)).order_by(col(Inbound.id))
        return list(self._session.exec(query))

    def count_attempts(self, numbers: list[int], more: int, why: str = "") -> None:
        counted = update(Inbound).values(attempts=Inbound.attempts + more, why=why)
        self._session.connection().execute(counted.where(col(Inbound.id).in_(numbers)))

    def raw(self, numbers: list[int]) -> dict[int, bytes]:
        query = select(RawMail.inbound, RawMail.raw).where(col(RawMail.inbound).in_(numbers))
        return dict(self._session.exec(query).all())

    def drop_raw(self, mails: Sequence[Inbound]) -> None:
        """Delete the bytes of finished mails. Their digests stay, so that none is fetched again."""
        if numbers := [mail.id for mail in mails if mail.status in FINISHED]:
            emptied = update(RawMail).where(col(RawMail.inbound).in_(numbers)).values(raw=b"")
            self._session.connection().execute(emptied)

    def having(self, *statuses: InboundStatus, most: int | None = None) -> list[Inbound]:
        """The latest mail with one of these statuses, oldest first."""
        query = select(Inbound).where(col(Inbound.status).in_(statuses))
        return list(self._session.exec(query.order_by(col(Inbound.id).desc()).limit(most)))[::-1]

    def from_stranger(self, address: str) -> list[Inbound]:
        query = select(Inbound).where(
            Inbound.status == InboundStatus.STRANGER, Inbound.sender == address
        )
        return list(self._session.exec(query))

    def count_released(self, senders: list[str], since: datetime) -> int:
        theirs = (col(Inbound.sender).in_(senders), Inbound.received > since, Inbound.released)
        return self._session.exec(select(func.count()).where(*theirs)).one()

    def count(self, *statuses: InboundStatus) -> int:
        return self._session.exec(
            select(func.count()).where(col(Inbound.status).in_(statuses))
        ).one()


def _digest(raw: bytes) -> str:
    return sha256(raw).hexdigest()
