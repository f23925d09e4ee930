"""Finding the votes in a post's prose: lines such as `[X] Take the ford`."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from pbp.commands.votes.choices import TICK, Choice, Marker, Miss, Reason
from pbp.game.names import fold
from pbp.regex import Regex

MAX_LINES = 100
MAX_LINE = 2_000
WRAPPED_BETWEEN = range(68, 81)
"""The columns at which mail clients break lines."""
ROUNDED = str.maketrans("[]［］", "()()")

_TICKS = "xXхХｘＸ✓✔√🗸✗✘×✕✖❌☒☑✅+"
_TICKED = rf"(?:[\[［【]\s?[{_TICKS}]\ufe0f?\s?[\]］】]|[☒☑]\ufe0f?)"
_INDENT = r"(?P<indent>[-–—−\s]*+)(?:(?:•|\d\d?[.)])\s*)?"
_LINE = Regex(
    rf"{_INDENT}(?P<marker>{_TICKED}|☐|\[\s?(?:#?(?P<rank>[1-9]\d{{0,2}})|(?P<score>\d{{1,3}}) ?%"
    r"|(?P<against>[-–—−])|)\s?\])\s*(?:\[(?P<task>[^\[\]]{0,60})\])?[\s:]*(?P<words>.*)"
)
_OPENING_MARKS = Regex(r"^(?:[*_\s]|\[(?:[biu]|(?:color|size)=[^\[\]]*)\])*", re.I)
_EMPTY_BOX = Regex(r"☐|\[\s*\]")
_ANY_BOX = (
    rf"[☐☒☑✓✔✅]\ufe0f?|\[[xX]\s(?!\s*\])|\b[xX]\]"
    rf"|[\[［【({{⟨][\s*_]*[-{_TICKS}]{{0,2}}[{_TICKS}]\ufe0f?[\s*_]*\\?[\]］】)}}⟩]"
    r"|\[[*_]*\s?(?:[-#]?\d{1,3}(?:[.,]\d+)? ?(?:%|st|nd|rd|th)?|[-–—−vVyY])?"
    r"\s?[*_]*\\?\](?<!\[\*\])"
)
"""Matches anything that may be a vote's box. A line that starts so is counted or reported."""
_MAY_VOTE = Regex(_ANY_BOX)
_PART_OF_A_BOX = Regex(r"[☐☒☑✓✔✅\[\]［【({⟨]")
"""Every box has one of these characters, and they are much quicker to look for."""
_MISSHAPEN = Regex(rf"[-–—−\s]*+(?:{_ANY_BOX})")
_MID_LINE = Regex(rf"(?:{_TICKED}|: \[#?\d{{1,3}}%?\])\s*\S")
_TALLY_HEAD = Regex(r"\W{0,4}(?:#####|(?:adhoc|scheduled) vote count\b|vote tally\b)", re.I)
_TALLY_ROW = Regex(r"\W{0,4}no\. of votes: \d", re.I)
_SPOILER = Regex(r"\[(/?)spoiler(?:=([^\[\]]{0,200}))?\]", re.I)
_SET_ASIDE = Regex(r"\[(/?)(quote|code|s|strike)(?:[= ][^\[\]]{0,200})?\]", re.I)
_FENCED = Regex(r"^\s{0,3}(```|~~~).*?(?:^\s{0,3}\1|\Z)", re.M | re.S)
_STRUCK = Regex(r"~~(?=\S)(?:(?!\n\n)[^~]){1,20000}~~")
_LINK = Regex(r"\[([^\[\]]*)\]\((?:https?|mailto):[^\s()]*\)")
_DECORATION = Regex(
    r"\[/?(?:[biu*]|color|size|font|url|user|list|center|indent|spoiler)(?:=[^\[\]]*)?\]"
    r"|(?<![^\W_])_+|_+(?![^\W_])|\\(?=\W)",
    re.I,
)
_FIGURE = Regex(r"^[^\n:\[]{1,30}:[ \t]*[-+]?\d", re.M)
_FOOTNOTE_MARK = Regex(r"(?<=[\w.,!?”\"])\[(\d{1,3})\]")
_ADDRESS = Regex(r"<?(?:https?|mailto):\S+")


@dataclass
class VoteLines:
    choices: list[Choice] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    """The lines that were not counted. Only the first is kept for each reason."""

    def miss(self, line: str, reason: Reason) -> None:
        if all(miss.reason != reason for miss in self.misses):
            found = _MAY_VOTE.search(line := _plain(line[:MAX_LINE]))
            words = (line[found.end() :] if found else "").strip(" ~`") or line
            self.misses.append(Miss(line=_tidy(words)[:80], reason=reason))


def has_marker(prose: str) -> bool:
    """Whether prose has anything that may be a vote's box. This is only a quick first test."""
    return bool(_PART_OF_A_BOX.search(prose) and _MAY_VOTE.search(prose))


def read_votes(
    prose: str, *, wrapped: bool = False, sheet_headings: Collection[str] = ()
) -> VoteLines:
    """Read the author's own votes. A mail client may have `wrapped` the long ones."""
    return _read(prose, wrapped, sheet_headings, offering=False)


def read_offers(prose: str, *, wrapped: bool = False) -> list[Choice]:
    """Read the options that a QM lists, whose boxes may be empty or ticked."""
    choices = _read(prose, wrapped, (), offering=True).choices
    return [choice for choice in choices if choice.marker == TICK]


def offered_line(line: str) -> tuple[str, str] | None:
    """Split a line that offers an option into what stands before its box and what follows."""
    found = _LINE.match(line, len(line) - len(_OPENING_MARKS.sub("", line)))
    if not found or _marker(found) != TICK:
        return None
    return line[: found.start("marker")], line[found.end("marker") :]


def unticked(prose: str) -> str:
    """Empty the box of each option, so that none looks chosen already."""
    lines = prose.split("\n")
    return "\n".join("[ ]".join(offered_line(line) or [line]) for line in lines)


def _read(prose: str, wrapped: bool, headings: Collection[str], *, offering: bool) -> VoteLines:
    read = VoteLines()
    if not has_marker(prose):
        return read
    lines = _own_words(prose, read).split("\n")
    if len(_FIGURE.findall(prose)) >= 3:  # a pasted sheet, whose ticked boxes are not votes
        lines = list(_outside_sections(lines, headings))
    footnotes = set(_FOOTNOTE_MARK.findall(prose))
    # The first line is left out, since a post's leading spaces are trimmed.
    margin = min((_spaces(line) for line in lines[1:] if _LINE.match(line)), default=0)
    depths: list[int] = []  # the depths of the current vote line and its open sub-votes
    counted = 0
    for line, aside in _marked_lines(lines, wrapped):
        if not (found := _LINE.match(plain := _plain(line[: MAX_LINE + 1]))):
            if reason := _flaw(plain):
                read.miss(line, aside or reason)
            continue
        depth, marker = _depth(line, found["indent"], margin), _marker(found)
        is_sub_vote = bool(depths) and depth > depths[0]
        words, task = _tidy(found["words"]), _tidy(found["task"] or "")
        words, task = (words, task) if words else (task, "")
        is_empty = _EMPTY_BOX.fullmatch(found["marker"])
        is_footnote = marker.rank and (found["rank"] in footnotes or _ADDRESS.fullmatch(words))
        if is_footnote or (is_empty and not words):
            continue
        if not words:
            aside = aside or "no_words"
        elif is_empty and not offering:
            aside = aside or "empty_box"
        elif aside == "spoiler" and (is_sub_vote or offering):  # long plans are folded away
            aside = None
        if aside:
            read.miss(line, aside)
            depths = depths if is_sub_vote else []
        elif (counted := counted + 1) > MAX_LINES or len(line) > MAX_LINE:
            read.choices.clear()
            read.miss(line, "too_long")
            break
        elif not is_sub_vote:
            read.choices.append(Choice(words=words, task=task, marker=marker))
            depths = [depth]
        elif marker.rank or marker.is_support:
            depths = [*(above for above in depths if above < depth), depth]
            read.choices[-1].details.append(f"{task}: {words}" if task else words)
            read.choices[-1].depths.append(len(depths) - 1)
    return read


def _depth(line: str, indent: str, margin: int) -> int:
    """Return how deep a sub-vote is nested: a level for each dash, or two spaces before one."""
    dashes = len("".join(indent.split()))
    return dashes and dashes + max(_spaces(line) - margin, 0) // 2


def _spaces(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _marker(found: re.Match[str]) -> Marker:
    if found["rank"]:
        return Marker(rank=min(int(found["rank"]), 99))
    if found["score"]:
        return Marker(score=min(int(found["score"]), 100))
    return Marker(against=True) if found["against"] else TICK


def _flaw(line: str) -> Reason | None:
    """What is wrong with a line that was perhaps meant for a vote."""
    if line.startswith(">"):
        return "quoted" if _flaw(line.lstrip("> ")) else None
    if _MISSHAPEN.match(line.lstrip("~`")):
        return "struck" if "⟨" in line or line[0] in "~`" else "misshapen"
    return "mid_line" if _MID_LINE.search(line) else None


def _own_words(prose: str, read: VoteLines) -> str:
    """Leave out what is quoted, struck out or shown as code, and note any vote in it."""

    def set_aside(text: str, reason: Reason = "struck") -> str:
        for line in text.split("\n"):
            if _flaw(_plain(line[:MAX_LINE])):
                read.miss(line, reason)
        return ""

    kept, depth, at = [], 0, 0
    reason: Reason = "struck"
    for tag in _SET_ASIDE.finditer(prose):
        text = prose[at : tag.start()]
        kept.append(set_aside(text, reason) if depth else text)
        if not depth:
            reason = "quoted" if tag[2].lower() == "quote" else "struck"
        depth, at = max(0, depth + (-1 if tag[1] else 1)), tag.end()
    text = "".join(kept) + (set_aside(prose[at:], reason) if depth else prose[at:])
    for pattern in (_FENCED, _STRUCK):
        text = pattern.sub(lambda found: set_aside(found[0]), text)
    return text


def _outside_sections(lines: list[str], headings: Collection[str]) -> Iterator[str]:
    inside = False
    for line in lines:
        inside = bool(line.strip()) and (inside or fold(line) in headings)
        if not inside:
            yield line


def _marked_lines(lines: list[str], wrapped: bool) -> Iterator[tuple[str, Reason | None]]:
    """Yield each line that has a marker, unwrapped, and whether it is in a spoiler or a tally."""
    heads = [_plain(line[:200]) for line in lines]
    is_all_tally = any(map(_TALLY_ROW.match, heads)) and not any(map(_TALLY_HEAD.match, heads))
    depth, tally_depth = 0, 0 if is_all_tally else None  # a tally ends with the box around it
    for at, line in enumerate(lines):
        marker = _MAY_VOTE.search(line)
        aside: Reason | None = None
        tags = list(_SPOILER.finditer(line))
        before = sum(tag.start() < marker.start() for tag in tags) if marker else len(tags)
        for place, tag in enumerate([*tags[:before], None, *tags[before:]]):
            depth = max(0, depth + (-1 if tag[1] else 1)) if tag else depth
            begins = fold(tag[2] or "") == "tally" if tag else _TALLY_HEAD.match(heads[at])
            if tally_depth is None:
                tally_depth = depth if begins else None
            elif depth < tally_depth:
                tally_depth = None
            if place == before:
                aside = "tally" if tally_depth is not None else "spoiler" if depth else None
        if marker:
            last = at
            while wrapped and last + 1 < len(lines) and _runs_on(lines[last], lines[last + 1]):
                last += 1
            yield " ".join(lines[at : last + 1]), aside


def _runs_on(line: str, following: str) -> bool:
    """Whether a mail client seems to have wrapped `line`, so that `following` continues it."""
    if not following.strip() or has_marker(following) or following.startswith(">"):
        return False
    width = len(line.rstrip())
    was_full = width + 1 + len(following.split()[0]) > WRAPPED_BETWEEN.start
    return was_full and width < WRAPPED_BETWEEN.stop


def _plain(line: str) -> str:
    line = _DECORATION.sub("", _LINK.sub(r"\1", line))
    is_emphasis = line.count("*") > 1  # a lone star within a line is its author's, as in 2*3
    return line.replace("*", "") if is_emphasis else line.strip().strip("*")


def _tidy(words: str) -> str:
    # Options are mailed to everyone, so nothing in one may read as a command.
    return " ".join(words.translate(ROUNDED).split())
