"""Playing a post once when it comes twice: by the game's list, and directly."""

from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple, Self

from pbp.campaign.campaign import Transaction
from pbp.email.inbound.parsing import hashed
from pbp.email.protocol.lists import ListLetter
from pbp.email.protocol.reading import Letter
from pbp.posting.submission import Submission
from pbp.store.facts import Fact
from pbp.store.tables import Inbound, InboundStatus

PATIENCE = timedelta(minutes=10)
"""How long an unproven copy of a post waits for a copy that may prove its sender."""
KEPT = 20
"""How many of a member's mails with one Date are remembered."""
AWAITS_TWIN = "its other copy may show whose it is"


class Copy(NamedTuple):
    mail: int
    by_list: bool
    key: str
    fingerprint: str


@dataclass
class Copies:
    """A mail and its possible copies: those from its author with the same Date header.

    Lists do not change the Date.
    """

    _tx: Transaction
    _mail: Inbound
    _letter: Letter
    _this: Copy
    _others: list[Copy]

    @classmethod
    def noting(cls, tx: Transaction, mail: Inbound, letter: Letter, post: Submission) -> Self:
        """Record this mail, and return it along with its possible copies."""
        dated = f"{post.author.key} {' '.join(letter.headers('date')).split()}"
        fact = Fact("copies", list[Copy]).of(hashed(dated)[:24])
        this = Copy(mail.id, isinstance(letter, ListLetter), post.key, post.fingerprint)
        others = [copy for copy in tx.facts[fact] or () if copy.mail != mail.id]
        copies = cls(tx, mail, letter, this, others)
        # Played copies come first, so that forgeries cannot push them off the list.
        kept = [
            *copies._having(InboundStatus.PLAYED),
            *copies._having(InboundStatus.WAITING, InboundStatus.UNPROVEN),
        ]
        tx.facts[fact] = [*kept[:KEPT], this]
        return copies

    def twin_was_played(self) -> bool:
        """Whether this post was already played from its other copy, the list's or the direct one.

        A list may change the Message-ID or reformat the text, so a match on either counts.
        """
        this = self._this
        return any(
            copy.by_list != this.by_list
            and (copy.key == this.key or copy.fingerprint == this.fingerprint)
            for copy in self._having(InboundStatus.PLAYED)
        )

    def any_was_played(self) -> bool:
        return bool(self._having(InboundStatus.PLAYED))

    def supersede(self) -> bool:
        """Set aside the unproven copy with the same words, and say whether there was one."""
        twins = self._twins(InboundStatus.WAITING, InboundStatus.UNPROVEN)
        for twin in twins:
            twin.status, twin.why, twin.code = InboundStatus.DUPLICATE, "", None
        self._tx.inbox.drop_raw(twins)
        return bool(twins)

    def leave_to_twin(self) -> bool:
        """Drop or delay this unproven copy in favour of its twin. Returns whether it did either."""
        settings, mail = self._tx.settings, self._mail
        if self._twins(InboundStatus.UNPROVEN):
            mail.status = InboundStatus.DUPLICATE
            return True
        both_ways = self._letter.recipients >= {settings.address, settings.list.address}
        if self.supersede() or not both_ways or self._tx.now >= mail.received + PATIENCE:
            return False
        mail.attempts, mail.not_before = 0, mail.received + PATIENCE
        mail.why = AWAITS_TWIN
        return True

    def _twins(self, *statuses: InboundStatus) -> list[Inbound]:
        this = self._this
        return self._tx.inbox.numbered(
            [
                copy.mail
                for copy in self._having(*statuses)
                if copy.by_list != this.by_list and copy.fingerprint == this.fingerprint
            ]
        )

    def _having(self, *statuses: InboundStatus) -> list[Copy]:
        stored = ((copy, self._tx.inbox.get(copy.mail)) for copy in self._others)
        return [copy for copy, mail in stored if mail and mail.status in statuses]
