"""The journal: mail that the server has taken, and that the database may not yet know has gone."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO

from pbp.campaign.campaign import Campaign

FILE = ".sent"
SIZE = 8192
"""The journal's size in bytes, which is enough for one batch of tokens."""


class SentJournal:
    """A file that lists the tokens of the mails that have just been sent.

    Its space is claimed before anything is sent, so a full disk cannot make a mail go twice.
    """

    def __init__(self, campaign: Campaign, file: FileIO) -> None:
        self._campaign = campaign
        self._file = file
        self._tokens = file.read().decode(errors="replace").split()

    def note(self, token: str) -> None:
        self._file.write(f"{token}\n".encode())
        self._tokens.append(token)

    def settle(self) -> None:
        """Mark the noted mail as sent, and wipe the journal."""
        if self._tokens:
            with self._campaign.write(durable=False) as tx:
                tx.outbox.mark_sent(self._tokens, tx.now)
        self._tokens = []
        self._file.seek(0)
        self._file.write(b" " * SIZE)
        self._file.seek(0)


@contextmanager
def open_journal(campaign: Campaign) -> Iterator[SentJournal]:
    """Open the journal, first marking as sent any mail that a crash left in it."""
    path = campaign.folder / FILE
    path.touch()
    with FileIO(path, "r+") as file:
        journal = SentJournal(campaign, file)
        journal.settle()
        try:
            yield journal
        finally:
            journal.settle()
