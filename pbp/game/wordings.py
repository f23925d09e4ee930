"""Other ways of wording a command, such as `delete post 20` for `retract 20`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

LONGEST = 400

_GAP = r"(?:\s+|(?<!\S)|$)"


@dataclass(frozen=True)
class Wording:
    openers: str
    """The words that it may start with, separated by spaces."""
    rest: str
    """A pattern for what follows, as far as any colon. A space in it matches between any words."""
    command: str
    """What it means. Braces take a named group of the pattern."""

    @property
    def verb(self) -> str:
        return re.split(r"[ :]", self.command)[0]


class Phrasebook:
    """Wordings, filed under their first word so that few patterns are tried on any command."""

    def __init__(self, wordings: Iterable[Wording] = ()) -> None:
        self._by_opener: dict[str, list[Wording]] = {}
        for wording in wordings:
            for opener in wording.openers.split():
                self._by_opener.setdefault(opener, []).append(wording)

    def opening_with(self, word: str) -> list[Wording]:
        return self._by_opener.get(re.sub(r"['’,]", "", word.lower()), [])

    def rewordings(self, head: str) -> Iterator[str]:
        """Yield the commands that these words, which come before any colon, could stand for."""
        words = " ".join(head.split()) if len(head) <= LONGEST else ""
        first, _, rest = words.rstrip("?!. ").partition(" ")
        for wording in self.opening_with(first):
            if found := re.fullmatch(wording.rest.replace(" ", _GAP), rest, re.I):
                yield wording.command.format_map(found.groupdict(default=""))
