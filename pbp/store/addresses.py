"""Members' addresses, and the secrets by which their mail is known."""

import secrets
from collections.abc import Iterable
from functools import cached_property

from sqlmodel import Session, col, select

from pbp.store import sql
from pbp.store.tables import Address, ReplyKey

_SEE = "INSERT OR IGNORE INTO seen_signature (fingerprint) VALUES (?)"


class AddressBook:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._of: dict[str, list[str]] = {}

    @cached_property
    def addresses(self) -> dict[str, Address]:
        rows = self._session.exec(select(Address).order_by(col(Address.id)))
        return {row.address: row for row in rows}

    def of(self, member: str) -> list[str]:
        """A member's addresses. The game writes to the first of them."""
        if member not in self._of:
            self._of[member] = [at for at, row in self.addresses.items() if row.member == member]
        return self._of[member]

    def link(self, member: str, address: str, *, first: bool = False) -> None:
        row = self.addresses.get(address) or Address(address=address, member=member)
        if first:
            row.id = min((other.id for other in self.addresses.values()), default=1) - 1
        self._session.add(row)
        self._session.flush()
        del self.addresses  # to be read again, in order
        self._of.clear()

    def unlink(self, address: str) -> None:
        self._session.delete(self.addresses.pop(address))
        self._of.clear()
        self._session.flush()

    @cached_property
    def _keys(self) -> dict[str, ReplyKey]:
        return {row.member: row for row in self._session.exec(select(ReplyKey))}

    def reply_key(self, member: str) -> str:
        if member not in self._keys:
            self._keys[member] = ReplyKey(member=member, key=_new_key())
            self._session.add(self._keys[member])
        return self._keys[member].key

    def holders(self, keys: Iterable[str]) -> set[str]:
        """The members whose current reply keys are among these."""
        return {
            row.member
            for key in set(keys)
            for row in self._keys.values()
            if secrets.compare_digest(row.key, key)
        }

    def rotate_key(self, member: str) -> None:
        if member in self._keys:
            self._keys[member].key = _new_key()

    def first_sight(self, fingerprints: Iterable[str]) -> bool:
        """Note a mail's signatures, and say whether all of them are new."""
        db = self._session.connection()
        added = [sql.execute(db, _SEE, each).rowcount for each in set(fingerprints)]
        return all(added)


def _new_key() -> str:
    return secrets.token_hex(12)
