"""What the game waits for from a member, and what they can type to settle it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbp.game.audience import TABLE, Thread


@dataclass(frozen=True)
class Owed:
    words: str
    """What is owed, worded to follow “You owe”."""
    commands: Sequence[str] = ()
    """The commands that would each settle it, the likeliest first. If empty, any post will do."""
    thread: Thread = TABLE
    """Where the answer belongs."""
    request: str | None = None
    """The number of the entry that asked for it."""
    question: str = ""
    """What the QM asked."""
    beside_commands: str = ""
    """A shorter form of `words`, for a mail that shows the commands too."""
    is_example: bool = False
    """Whether the command is only an example, which the player should put in their own words."""
    can_wait: bool = False
    """Whether the game can go on without it."""
