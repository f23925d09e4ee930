"""Mail that we have written, queued in the same transaction as what it tells of."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import and_, bindparam, case, delete, func, insert, or_, tuple_, update
from sqlmodel import Session, col, select

from pbp.game.audience import TABLE, Thread
from pbp.store.tables import MailThread, Outbound, OutboundStatus, Picture

BATCH_BYTES = 4_000_000
LARGEST_KEPT = 200_000

_QUEUED = col(Outbound.status) == OutboundStatus.QUEUED
_READY = or_(col(Outbound.not_before).is_(None), col(Outbound.not_before) <= bindparam("now"))
_WAITING = and_(
    _QUEUED,
    col(Outbound.kind) == "relay",
    col(Outbound.raw).is_(None),
    col(Outbound.posts).is_(None),
)
"""Selects the relays that have not yet been gathered into a mail."""
_ANY_DUE = select(Outbound.id).where(_QUEUED, _READY).limit(1)
_THREAD = select(col(Outbound.thread)).where(Outbound.token == bindparam("token"))
_ADD = insert(Outbound)
_MARK = update(Outbound).where(col(Outbound.id) == bindparam("number"))
_REMOVE = delete(Outbound).where(col(Outbound.id).in_(bindparam("numbers")))


class WaitingRelay(NamedTuple):
    """One post that is due to one member, and has not yet been gathered into a mail."""

    id: int
    member: str
    thread: Thread
    post: int


class Outbox:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._threads: list[MailThread] | None = None

    def add(self, **columns: Any) -> None:
        self._session.connection().execute(_ADD, columns)

    def add_all(self, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self._session.connection().execute(_ADD, rows)

    def mark(self, number: int, **columns: Any) -> None:
        self._session.connection().execute(_MARK, {"number": number, **columns})

    def get(self, number: int) -> Outbound | None:
        return self._session.get(Outbound, number)

    def with_token(self, token: str) -> Outbound | None:
        return self._session.exec(select(Outbound).where(Outbound.token == token)).first()

    def thread_of(self, token: str) -> Thread | None:
        return self._session.connection().scalar(_THREAD, {"token": token})

    def any_due(self, now: datetime) -> bool:
        return self._session.connection().scalar(_ANY_DUE, {"now": now}) is not None

    def due(self, now: datetime, most: int, *conditions: Any) -> list[Outbound]:
        """Return the oldest mail that may be sent now, up to `most` mails or `BATCH_BYTES`."""
        sizes = select(Outbound.id, func.length(Outbound.raw)).where(_QUEUED, _READY, ~_WAITING)
        numbers, room = [], BATCH_BYTES
        oldest = sizes.where(*conditions).order_by(col(Outbound.id)).limit(most)
        for number, size in self._session.exec(oldest, params={"now": now}).all():
            if room > 0:
                numbers.append(number)
                room -= size or 0
        return self._having(col(Outbound.id).in_(numbers)) if numbers else []

    def answers(self, now: datetime, most: int) -> list[Outbound]:
        """Return the receipts and confirmations that are due, except any that have had trouble."""
        kinds = ("receipt", "confirm")
        return self.due(now, most, col(Outbound.kind).in_(kinds), Outbound.why == "")

    def all_but_relays(self, now: datetime, most: int) -> list[Outbound]:
        return self.due(now, most, Outbound.kind != "relay")

    def waiting(self, since: datetime, most: int | None = None) -> list[WaitingRelay]:
        """Return the waiting relays of each reader and thread that had one queued by `since`."""
        pair = (col(Outbound.member), col(Outbound.thread))
        ripe = select(*pair).where(_WAITING, col(Outbound.queued) <= since)
        relays = select(Outbound.id, *pair, Outbound.post).where(_WAITING, tuple_(*pair).in_(ripe))
        oldest = relays.order_by(col(Outbound.id)).limit(most)
        return list(map(WaitingRelay._make, self._session.exec(oldest)))

    def join(self, relays: Sequence[WaitingRelay], token: str) -> None:
        """Merge these relays into one mail, which is kept in the last relay's row."""
        *earlier, last = relays
        self.mark(last.id, posts=[relay.post for relay in relays], token=token)
        self._session.connection().execute(_REMOVE, {"numbers": [relay.id for relay in earlier]})

    def weight_of_pictures(self, post: int) -> int:
        weight = select(func.sum(func.length(Picture.content))).where(Picture.post == post)
        return self._session.exec(weight).one() or 0

    def latest(self, most: int) -> list[Outbound]:
        query = select(Outbound).where(_QUEUED).order_by(col(Outbound.id).desc()).limit(most)
        return list(self._session.exec(query))

    def queued(self, kind: str) -> list[Outbound]:
        return self._having(_QUEUED, Outbound.kind == kind)

    def unsent_about(self, post: int) -> list[Outbound]:
        """Mail that tells of this post, or a later one, and may yet be sent."""
        unsent = (OutboundStatus.QUEUED, OutboundStatus.HELD, OutboundStatus.FAILED)
        return self._having(col(Outbound.status).in_(unsent), col(Outbound.post) >= post)

    def thread_number(self, thread: Thread, subject: str) -> int:
        db = self._session.connection()
        if known := db.scalar(select(MailThread.id).where(MailThread.thread == thread)):
            return known
        self._threads = None
        return db.execute(insert(MailThread).values(thread=thread, subject=subject)).lastrowid

    def threads(self) -> Sequence[MailThread]:
        if self._threads is None:
            self._threads = list(self._session.exec(select(MailThread)))
        return self._threads

    def at(self, *statuses: OutboundStatus, most: int | None = None) -> list[Outbound]:
        return self._having(col(Outbound.status).in_(statuses), most=most)

    def delayed(self, most: int | None = None) -> list[Outbound]:
        """Queued mail that the server has put off."""
        return self._having(_QUEUED, Outbound.attempts > 0, most=most)

    def mark_sent(self, tokens: list[str], now: datetime) -> None:
        """Mark mails as sent.

        Their bytes are kept for a while in case they bounce, unless large.
        """
        # Filtering on status = queued would make SQLite scan the whole queue.
        unsent = col(Outbound.status).not_in([OutboundStatus.SENT, OutboundStatus.BOUNCED])
        raw = case((func.length(Outbound.raw) <= LARGEST_KEPT, Outbound.raw))
        sent = (
            update(Outbound)
            .where(col(Outbound.token).in_(tokens), unsent)
            .values(
                status=OutboundStatus.SENT, sent=now, copies=Outbound.copies + 1, raw=raw, why=""
            )
        )
        self._session.connection().execute(sent)

    def forget_sent(self, before: datetime) -> None:
        self._forget_sent(col(Outbound.sent) < before)

    def forget_sent_about(self, post: int) -> None:
        self._forget_sent(col(Outbound.post) >= post)

    def _forget_sent(self, *conditions: Any) -> None:
        """Drop the bytes of mail that has gone, which then cannot be sent again."""
        gone = col(Outbound.status).in_([OutboundStatus.SENT, OutboundStatus.BOUNCED])
        kept = update(Outbound).where(gone, col(Outbound.raw).is_not(None), *conditions)
        self._session.connection().execute(kept.values(raw=None))

    def sent_to(self, members: Sequence[str], since: datetime, until: datetime) -> list[Outbound]:
        between = (col(Outbound.sent) >= since, col(Outbound.sent) <= until)
        sent = self._having(*between, col(Outbound.member).in_(members))
        return [mail for mail in sent if mail.status == OutboundStatus.SENT]

    def is_any_left_to_digest(self, member: str, before_post: int) -> bool:
        theirs = (Outbound.member == member, col(Outbound.post) < before_post)
        return bool(self._count(Outbound.status == OutboundStatus.FOLDED, *theirs))

    def fold_relays(self, since: datetime) -> int:
        """Leave public relays queued by `since` to the digest, unless they have pictures."""
        relays = (_WAITING, col(Outbound.thread) == TABLE, col(Outbound.queued) <= since)
        plain = ~select(Picture.id).where(Picture.post == Outbound.post).exists()
        fold = update(Outbound).where(*relays, plain).values(status=OutboundStatus.FOLDED)
        return self._session.connection().execute(fold).rowcount

    def count_queued(self) -> int:
        return self._count(_QUEUED)

    def count_sent(self, since: datetime) -> int:
        copies = func.sum(func.max(Outbound.copies, 1))  # 0.2.0 did not count them
        return self._session.exec(select(copies).where(col(Outbound.sent) > since)).one() or 0

    def times_sent(self, kind: str, since: datetime) -> list[datetime]:
        """Return when each mail of this kind was sent after `since`, newest first."""
        sent = col(Outbound.sent)
        query = select(sent).where(sent > since, Outbound.kind == kind).order_by(sent.desc())
        return [time for time in self._session.exec(query) if time]

    def count_written(self, member: str, kind: str, since: datetime) -> int:
        return self._count(
            Outbound.member == member, Outbound.kind == kind, Outbound.queued > since
        )

    def _having(self, *conditions: Any, most: int | None = None) -> list[Outbound]:
        query = select(Outbound).where(*conditions)
        return list(self._session.exec(query.order_by(col(Outbound.id)).limit(most)))

    def _count(self, *conditions: Any) -> int:
        return self._session.exec(select(func.count()).where(*conditions)).one()
