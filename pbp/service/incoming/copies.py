"""In a game on a list one post can come twice, by the list and directly, and not quite alike."""

from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple, Self

from pbp.mail.lists import ListLetter
from pbp.mail.reading import Letter
from pbp.service.incoming.arrivals import hashed
from pbp.service.sitting import Sitting
from pbp.service.submission import Submission
from pbp.store.facts import Fact
from pbp.store.tables import Fate, Inbound

PATIENCE = timedelta(minutes=10)
"""How long a copy that proves nothing waits for one that may."""
KEPT = 20
"""Of one member's mails with one Date."""


class Copy(NamedTuple):
    mail: int
    by_list: bool
    key: str
    fingerprint: str


@dataclass
class Copies:
    """A mail, and the others from its author that bear the same Date, which lists leave alone."""

    _sitting: Sitting
    _mail: Inbound
    _letter: Letter
    _this: Copy
    _others: list[Copy]

    @classmethod
    def noting(cls, sitting: Sitting, mail: Inbound, letter: Letter, post: Submission) -> Self:
        """Put this mail on record as one of them."""
        dated = f"{post.author.key} {' '.join(letter.headers('date')).split()}"
        fact = Fact("copies", list[Copy]).of(hashed(dated)[:24])
        this = Copy(mail.id, isinstance(letter, ListLetter), post.key, post.fingerprint)
        others = [copy for copy in sitting.facts[fact] or () if copy.mail != mail.id]
        copies = cls(sitting, mail, letter, this, others)
        # Forgeries must not push out what was played.
        kept = [*copies._having(Fate.PLAYED), *copies._having(Fate.WAITING, Fate.UNPROVEN)]
        sitting.facts[fact] = [*kept[:KEPT], this]
        return copies

    def twin_was_played(self) -> bool:
        """A list may change a post's Message-ID or reformat its text, so either will do."""
        this = self._this
        return any(
            copy.by_list != this.by_list
            and (copy.key == this.key or copy.fingerprint == this.fingerprint)
            for copy in self._having(Fate.PLAYED)
        )

    def any_was_played(self) -> bool:
        return bool(self._having(Fate.PLAYED))

    def supersede(self) -> bool:
        """Set aside the unproven copy with the same words, and say whether there was one."""
        twins = self._twins(Fate.WAITING, Fate.UNPROVEN)
        for twin in twins:
            twin.fate, twin.why, twin.code = Fate.DUPLICATE, "", None
        return bool(twins)

    def leave_to_twin(self) -> bool:
        """Whether the author need not be asked about this unproven copy, now or at all."""
        settings, mail = self._sitting.settings, self._mail
        if self._twins(Fate.UNPROVEN):
            mail.fate = Fate.DUPLICATE
            return True
        both_ways = self._letter.recipients >= {settings.address, settings.list.address}
        if self.supersede() or not both_ways or self._sitting.now >= mail.received + PATIENCE:
            return False
        mail.attempts, mail.not_before = 0, mail.received + PATIENCE
        mail.why = "its other copy may show whose it is"
        return True

    def _twins(self, *fates: Fate) -> list[Inbound]:
        this = self._this
        return self._sitting.intray.numbered(
            [
                copy.mail
                for copy in self._having(*fates)
                if copy.by_list != this.by_list and copy.fingerprint == this.fingerprint
            ]
        )

    def _having(self, *fates: Fate) -> list[Copy]:
        stored = ((copy, self._sitting.intray.get(copy.mail)) for copy in self._others)
        return [copy for copy, mail in stored if mail and mail.fate in fates]
