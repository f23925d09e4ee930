"""The commands that our own mail shows as examples, which come back in the quote of a reply."""

from collections import Counter
from hashlib import sha256

from pbp.campaign.campaign import Transaction
from pbp.email.protocol.text.brackets import COMMAND
from pbp.store.facts import Fact

KEPT = 500

_SHOWN = Fact("examples", dict[str, int])
"""For each member: the hash of each example, and the most times that one mail has shown it."""


def note_shown(tx: Transaction, member: str, text: str) -> None:
    if "[[" in text:
        shown = Counter(tx.facts[_SHOWN.of(member)]) | Counter(map(_digest, COMMAND.findall(text)))
        tx.facts[_SHOWN.of(member)] = dict(list(shown.items())[-KEPT:])


def other_commands(tx: Transaction, member: str, quoted: str) -> list[str]:
    """The commands in a quote that we did not write there ourselves."""
    if "[[" not in quoted:
        return []
    ours, others = Counter(tx.facts[_SHOWN.of(member)]), []
    for command in COMMAND.findall(quoted):
        ours[digest := _digest(command)] -= 1
        if ours[digest] < 0:
            others.append(command)
    return others


def _digest(command: str) -> str:
    """Quoting wraps a command and adds marks, so only its letters and digits are compared."""
    return sha256("".join(filter(str.isalnum, command)).encode()).hexdigest()[:8]
