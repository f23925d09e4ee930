"""A closing block that a member's mails keep repeating is their signature, and is left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pbp.campaign.campaign import Transaction
from pbp.email.inbound.parsing import hashed
from pbp.game.splitting import Part
from pbp.store.facts import Fact

REPEATS = 2
"""How many other mails, each with different words above it, must have ended in the block."""
MAILS_KEPT = 6
SIGNATURES_KEPT = 8
MOST_LINES = 30
LONGEST = 2_000

_VOTE = re.compile(r"[^\w\[]*(?:\d\d?[.)]\s*)?\[.{0,4}\]")
# "What do you do?" may end every post of a QM's, and is still part of the story.
_SHORT_SENTENCE = re.compile(r""".{0,50}[.!?…]["”’'*_)]*""")
_WRAPPED = re.compile(r".{60,}[\w,]")


@dataclass
class _Memory:
    """What has been learnt about one member's signatures.

    Only hashes are kept, since a signature may hold a telephone number.
    """

    recent: dict[str, list[str]] = field(default_factory=dict)
    """The possible signatures of the member's latest mails, keyed by a hash of each mail's text."""
    known: list[str] = field(default_factory=list)


_MEMORY = Fact("signatures", _Memory)


class Closing:
    """Splits one post into its story and its signature, if it has one."""

    def __init__(self, tx: Transaction, member: str, parts: Sequence[Part]) -> None:
        self._tx, self._fact = tx, _MEMORY.of(member)
        self._memory = tx.facts[self._fact] or _Memory()
        # Digits are ignored, so a machine's numbered notices count as one mail and teach no
        # signature.
        self._text = _digest(re.sub(r"\d", "", str(parts)[: 5 * LONGEST]))
        *earlier, last = parts or [""]
        lines = last.split("\n") if isinstance(last, str) else []
        # After a command, skip the first line, which is the rest of the line that the command is
        # on.
        self._endings = _endings(lines, first=1 if earlier else 0)
        self._found = next(filter(self._is_signature, self._endings), None)

        self.story, self.signature = list(parts), ""
        if self._found:
            start = self._endings[self._found]
            self.story = [*earlier, *filter(None, ["\n".join(lines[:start]).rstrip()])]
            self.signature = "\n".join(lines[start:])

    def remember(self) -> bool:
        """Learn from a post that is being played, and say whether its signature is a new one."""
        memory = self._memory
        if self._found in memory.known or not (endings := self._below_other_words()):
            return False
        if self._found:
            memory.known = [*memory.known, self._found][-SIGNATURES_KEPT:]
        memory.recent = dict([*memory.recent.items(), (self._text, endings)][-MAILS_KEPT:])
        self._tx.facts[self._fact] = memory
        return bool(self._found)

    def _is_signature(self, ending: str) -> bool:
        others = (endings for text, endings in self._memory.recent.items() if text != self._text)
        repeats = sum(ending in endings for endings in others)
        return ending in self._memory.known or (repeats >= REPEATS and self._endings[ending] > 0)

    def _below_other_words(self) -> list[str]:
        return [ending for ending, start in self._endings.items() if start]


def _endings(lines: list[str], first: int) -> dict[str, int]:
    """Map the hash of each possible signature to its first line's index, longest first."""
    found, block = {}, ""
    for start in reversed(range(max(first, len(lines) - MOST_LINES), len(lines))):
        line = lines[start].strip()
        block = f"{line} {block}"
        if len(block) > LONGEST or _VOTE.match(line):
            break
        in_mid_sentence = start and _WRAPPED.fullmatch(lines[start - 1])
        if line and not (in_mid_sentence or _SHORT_SENTENCE.fullmatch(line)):
            found[_digest(block)] = start
    return dict(reversed(found.items()))


def _digest(text: str) -> str:
    return hashed("".join(text.split()))[:10]
