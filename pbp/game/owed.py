"""What the game waits for from a member, and what they can type to settle it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pbp.game.audience import TABLE, Thread


@dataclass(frozen=True)
class Owed:
    words: str
    """They follow “You owe”."""
    commands: Sequence[str] = ()
    """Any one settles it, the likeliest first. With none, a post does."""
    thread: Thread = TABLE
    """Where the answer belongs."""
    request: str | None = None
    """The number of the entry that asked for it."""
    question: str = ""
    """What the QM asked."""
    beside_commands: str = ""
    """Shorter words, for a mail that shows the commands too."""
    is_example: bool = False
    """The command runs as it stands, but is meant to be put into the player's own words."""
    can_wait: bool = False
    """It holds no one up."""
