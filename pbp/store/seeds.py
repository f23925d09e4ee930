"""The seeds that dice come from, and the chain of public rolls."""

import secrets
from collections.abc import Iterator
from functools import cached_property

from sqlmodel import Session, col, select

from pbp.dice.chain import GENESIS, Link
from pbp.dice.seeded import SEED_BYTES
from pbp.game.ledger import Post
from pbp.store import sql
from pbp.store.facts import Fact, Facts
from pbp.store.tables import Epoch, LinkRow

_ADD_LINK = "INSERT INTO link (number, link, head) VALUES (?, ?, ?)"
_BROKEN = Fact("chain.broken", bool)


class Seeds:
    def __init__(self, session: Session) -> None:
        self._session = session

    @cached_property
    def open(self) -> list[Epoch]:
        """The epoch in play and the next one, whose commitment is published ahead."""
        query = select(Epoch).where(col(Epoch.retired).is_(False)).order_by(col(Epoch.number))
        return list(self._session.exec(query))

    def begin(self) -> None:
        """Open epochs until there are two."""
        last = self._session.exec(select(Epoch.number).order_by(col(Epoch.number).desc())).first()
        for number in range(1, 3 - len(self.open)):
            seed, secret_seed = secrets.token_bytes(SEED_BYTES), secrets.token_bytes(SEED_BYTES)
            self.open.append(Epoch(number=(last or 0) + number, seed=seed, secret_seed=secret_seed))
        self._session.add_all(self.open)

    def retire(self) -> Epoch:
        """End the epoch in play. Its seed may now be revealed."""
        ended = self.open.pop(0)
        ended.retired = True
        self.begin()
        return ended

    def epochs(self) -> list[Epoch]:
        return list(self._session.exec(select(Epoch).order_by(col(Epoch.number))))


class Chain:
    def __init__(self, session: Session) -> None:
        self._db = session.connection()
        self._facts = Facts(session)
        self.ends_in_break = bool(self._facts[_BROKEN])
        latest = select(LinkRow.number, LinkRow.head).order_by(col(LinkRow.number).desc()).limit(1)
        self.length, self.head = self._db.execute(latest).first() or (0, GENESIS)

    def add_rolls(self, post: Post, key: str, epoch: int, *, by_host: bool) -> None:
        draws = [(e, draw) for e in post.entries for draw in e.draws if not draw.secret]
        self.add(
            *(
                Link(
                    number=number,
                    entry=entry.id,
                    epoch=epoch,
                    member=post.author,
                    post=key,
                    place=draw.place,
                    by_host=by_host,
                    label=draw.label,
                    sides=draw.sides,
                    faces=draw.faces,
                    total=draw.total,
                )
                for number, (entry, draw) in enumerate(draws, start=self.length + 1)
            )
        )

    def add(self, *links: Link) -> None:
        for link in links:
            if self.ends_in_break:
                link = link.model_copy(update={"after_break": True})
                self.ends_in_break, self._facts[_BROKEN] = False, None
            self.length, self.head = link.number, link.hash(self.head)
            sql.execute(self._db, _ADD_LINK, link.number, link.model_dump_json(), self.head)

    def mark_break(self) -> None:
        """Mark a break in the chain of rolls, since some may be missing after a restore."""
        self.ends_in_break = self._facts[_BROKEN] = True

    def links(self) -> Iterator[tuple[Link, str]]:
        """Each link, with the head that it made."""
        rows = self._db.execute(select(LinkRow.link, LinkRow.head).order_by(col(LinkRow.number)))
        return ((Link.model_validate_json(link), head) for link, head in rows)
