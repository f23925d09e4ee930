"""Finding the votes in a post's prose: lines such as `[X] Take the ford`."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from pydantic import BaseModel

from pbp.game.names import fold
from pbp.refusal import Refusal

MAX_LINES = 100
MAX_LINE = 2_000
WRAPPED_BETWEEN = range(68, 81)
"""The columns at which mail clients break lines."""

MARKER = r"\[\s?[xXхХ✓✔✗✘×✕✖☒☑✅+]\ufe0f?\s?\]"
_ANY_MARKER = re.compile(MARKER.replace(r"\]", r"\\?\]"))
_VOTE = re.compile(
    rf"(?P<indent>[-–—−\s]*)(?:(?:•|\d\d?[.)])\s*)?{MARKER}\s*"
    r"(?:\[(?P<task>[^\[\]]{0,60})\])?[\s:]*(?P<words>.*)"
)
_TALLY = re.compile(
    r"^\W{0,4}(?:#####|no\. of votes: \d|(?:adhoc|scheduled) vote count\b)", re.I | re.M
)
_SET_ASIDE = re.compile(r"\[(/?)(?:quote|code|s|strike)(?:[= ][^\[\]]{0,200})?\]", re.I)
_FENCED = re.compile(r"^\s{0,3}(```|~~~).*?(?:^\s{0,3}\1|\Z)", re.M | re.S)
_STRUCK = re.compile(r"~~(?=\S)(?:(?!\n\n)[^~]){1,20000}~~")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:https?|mailto):[^\s()]*\)")
_DECORATION = re.compile(
    r"\[/?(?:[biu*]|color|size|font|url|user|list|center|indent|spoiler)(?:=[^\[\]]*)?\]"
    r"|\*+|(?<![^\W_])_+|_+(?![^\W_])|\\(?=\W)",
    re.I,
)
_FIGURE = re.compile(r"^[^\n:\[]{1,30}:[ \t]*[-+]?\d", re.M)
ROUNDED = str.maketrans("[]［］", "()()")
_TYPOGRAPHY = str.maketrans("‘’ʼ–—−", "'''---", '"“”„')


class Choice(BaseModel):
    """A vote line, with the sub-votes beneath it."""

    words: str
    task: str = ""
    details: list[str] = []

    @property
    def key(self) -> str:
        """The same for every wording of one option."""
        return "\n".join(map(wording, [self.task, self.words, *self.details]))


def wording(words: str) -> str:
    """What is left when case, spacing and final punctuation are set aside."""
    plain = unicodedata.normalize("NFKC", words).casefold().translate(_TYPOGRAPHY)
    plain = "".join(plain.split())
    return plain.rstrip(".,;:!?。") or plain


def ticked(prose: str) -> str:
    """The QM may offer an option with an empty box."""
    return re.sub(r"\[\s?\]", "[X]", prose)


def has_marker(prose: str) -> bool:
    return _ANY_MARKER.search(prose) is not None


def is_tally(prose: str) -> bool:
    return _TALLY.search(prose) is not None


def read_choices(
    prose: str, *, wrapped: bool = False, sheet_headings: Collection[str] = ()
) -> list[Choice]:
    """The author's own votes. A mail client may have `wrapped` the long ones."""
    if not has_marker(prose) or is_tally(prose):
        return []
    lines = _own_words(prose).split("\n")
    if len(_FIGURE.findall(prose)) >= 3:  # a pasted sheet, whose ticked boxes are not votes
        lines = list(_outside_sections(lines, sheet_headings))
    choices: list[Choice] = []
    top = 0
    for count, found in enumerate(_vote_lines(lines, wrapped), start=1):
        if count > MAX_LINES:
            raise Refusal(f"A vote can have {MAX_LINES} lines.")
        depth = len("".join(found["indent"].split()))
        words, task = _tidy(found["words"]), _tidy(found["task"] or "")
        if not words:
            words, task = task, ""
        if not words:
            continue
        if choices and depth > top:
            choices[-1].details.append(f"{task}: {words}" if task else words)
        else:
            choices.append(Choice(words=words, task=task))
            top = depth
    return choices


def _own_words(prose: str) -> str:
    """Without what is quoted, struck out or shown as code."""
    kept, depth, at = [], 0, 0
    for tag in _SET_ASIDE.finditer(prose):
        if not depth:
            kept.append(prose[at : tag.start()])
        depth, at = max(0, depth + (-1 if tag[1] else 1)), tag.end()
    text = "".join(kept) + ("" if depth else prose[at:])
    return _STRUCK.sub("", _FENCED.sub("", text))


def _outside_sections(lines: list[str], headings: Collection[str]) -> Iterator[str]:
    inside = False
    for line in lines:
        inside = bool(line.strip()) and (inside or fold(line) in headings)
        if not inside:
            yield line


def _vote_lines(lines: list[str], wrapped: bool) -> Iterator[re.Match[str]]:
    for at, line in enumerate(lines):
        if not (has_marker(line[:200]) and _VOTE.match(_plain(line[:200]))):
            continue
        last = at
        while wrapped and last + 1 < len(lines) and _runs_on(lines[last], lines[last + 1]):
            last += 1
        if len(whole := " ".join(lines[at : last + 1])) > MAX_LINE:
            raise Refusal(f"A vote line can have {MAX_LINE:,} characters.")
        if found := _VOTE.match(_plain(whole)):
            yield found


def _runs_on(line: str, following: str) -> bool:
    """Whether the next line's first word was only put there because it did not fit."""
    if not following.strip() or has_marker(following) or following.startswith(">"):
        return False
    width = len(line.rstrip())
    was_full = width + 1 + len(following.split()[0]) > WRAPPED_BETWEEN.start
    return was_full and width < WRAPPED_BETWEEN.stop


def _plain(line: str) -> str:
    return _DECORATION.sub("", _LINK.sub(r"\1", line))


def _tidy(words: str) -> str:
    # Options are mailed to everyone, so nothing in one may read as a command.
    return " ".join(words.translate(ROUNDED).split())
