"""What a vote line says, and when two lines say the same."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel, ConfigDict

from pbp.game.names import plainly
from pbp.regex import Regex

Reason = Literal[
    "quoted",
    "struck",
    "spoiler",
    "tally",
    "empty_box",
    "mid_line",
    "misshapen",
    "no_words",
    "too_long",
    "before_start",
    "moratorium",
    "late",
    "edited_late",
    "next_update",
    "deleted",
    "excluded",
    "which_ballot",
    "not_ranked",
    "low_score",
    "no_leader",
    "abstained",
]
"""Why a vote is not counted. Each has its words in templates/notes/ballots.txt."""

_TYPOGRAPHY = str.maketrans("‘’ʼ–—−", "'''---", '"“”„')
_THOUSANDS = Regex(r"(?<=\d),(?=\d{3}\b)")
# Punctuation is kept where it is part of a figure, as in 1.5, 2-3 and -1, and so are # and %.
_PUNCTUATION = Regex(r"(?<=\d)[-.,:/](?=\d)|(?<!\w)-(?=\d)|[#%]|(\W|_)")


class Marker(BaseModel):
    """What stands in a vote's brackets. With nothing set it is a tick."""

    model_config = ConfigDict(frozen=True)

    rank: int | None = None
    score: int | None = None
    against: bool = False

    @property
    def is_support(self) -> bool:
        return self.points > 50

    @property
    def points(self) -> int:
        if self.score is not None:
            return self.score
        return 0 if self.against or (self.rank or 1) > 1 else 100

    def __str__(self) -> str:
        if self.score is not None:
            return f"{self.score}%"
        return f"#{self.rank}" if self.rank else "against" if self.against else ""


TICK = Marker()


class Choice(BaseModel):
    """A vote line, with the sub-votes beneath it."""

    words: str
    task: str = ""
    details: list[str] = []
    depths: list[int] = []
    """How deep each of the details is nested, from 1."""
    marker: Marker = TICK

    @property
    def steps(self) -> list[tuple[int, str]]:
        return list(zip(self.depths or [1] * len(self.details), self.details, strict=True))

    @property
    def title(self) -> str:
        return f"{self.task}: {self.words}" if self.task else self.words

    @property
    def label(self) -> str:
        return f"{self.words} ({'; '.join(self.details)})" if self.details else self.words

    def but(self, **fields: object) -> "Choice":
        return self.model_copy(update=fields)


class Miss(BaseModel):
    """A line that looks like a vote, and why it is none."""

    line: str
    reason: Reason


@lru_cache(maxsize=4096)
def wording(words: str) -> str:
    """Reduce a line's words for comparing, ignoring case, accents, spacing and punctuation."""

    def kept(found: re.Match[str]) -> str:
        is_idle = found[1] and unicodedata.category(found[1])[0] in "PZC"
        return "" if is_idle else found[0]

    plain = _THOUSANDS.sub("", plainly(words).translate(_TYPOGRAPHY)).replace("\ufe0f", "")
    return _PUNCTUATION.sub(kept, plain) or exact_wording(words)


def exact_wording(words: str) -> str:
    """Reduce a line's words as 0.2.0 did, ignoring only case, spacing and final punctuation."""
    plain = unicodedata.normalize("NFKC", words).casefold().translate(_TYPOGRAPHY)
    plain = "".join(plain.split())
    return plain.rstrip(".,;:!?。") or plain
