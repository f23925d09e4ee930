"""Telling the new text of a mail from what it quotes.

A marked quote has `>` before each line, and is only a gap: new text may follow. An unmarked quote
has nothing but its introduction, and runs to the end of the mail, or to our closing line when the
mail it quotes is ours.
"""

import re
from itertools import compress, groupby
from operator import itemgetter

from pbp.email.protocol.marks import CLOSING, CLOSING_PATTERN, OPENING_PATTERN
from pbp.email.protocol.text import introductions
from pbp.email.protocol.text.brackets import COMMAND, has_brackets, leaves_open
from pbp.email.protocol.text.flowed import was_wrapped
from pbp.email.protocol.text.introductions import Introduction, Kind
from pbp.email.protocol.text.omissions import Omission, Place
from pbp.email.protocol.text.signoffs import cut_signoff
from pbp.email.protocol.text.subjects import SubjectLine

_OPENING = "pbp · reply to play"

# Some clients put the author's initials first. ">:(" is a face and ">>> Hear ye <<<" a poster.
_MARKED = re.compile(r"[ \t*]{0,8}(?:>(?![:;]-?[()]|[_.]<|>>.{1,200}<<<)|[A-Z]{1,3}>+(?: |$))")
_INITIALS = re.compile(r"[ \t*]*[A-Z]{1,3}> ")
# A footer speaks of the mail itself, or says how to reach somebody.
_FOOTER = re.compile(
    r"(?i)\be-?mail|\bthis (?:\w+ )?(?:mail|message|communication)|virus|confidential|recipient"
    r"|://|www\.|\w@\w|\d{3}[ -]?\d{3}"
)
_VOTE = re.compile(r"\[[xX]\]")
_GROUPWISE = re.compile(r">>> .{10,200} >>>\s*")
_BRACKET_PUSHED_DOWN = re.compile(r">[^<>]{0,30}[:：]\s*")
_MAY_INTRODUCE = (":", "：", "@", "--", "==", "__", "——", "wrote")
# Clients that make plain text from HTML may run an introduction on from the line before.
_RUN_ON = re.compile(
    r"(?<=[^\s>*-]) {0,8}(?=-{4,12} ?\w[\w ]{5,40}-{4,12} ?\w{2,12} ?:)"
    r"|(?<=[^\s>*-]) {1,8}(?=On \w{3,9},? [^\n@\[]{8,120}@[^\n:]{3,100}wrote:)"
)


def split(text: str, subject: SubjectLine) -> tuple[list[str], str, list[Omission]]:
    """The passages of new text, all that was quoted, and what may have been left out wrongly."""
    lines = _lines(text)
    splitter = _Splitter(lines, subject)
    old = splitter.find_old()
    runs = [
        (is_old, "\n".join(line for line, _ in run))
        for is_old, run in groupby(zip(lines, old, strict=True), key=itemgetter(1))
    ]
    runs = [(is_old, run) for is_old, run in runs if run.strip()]
    omissions = []
    for line, marked in compress(zip(lines, splitter.marked, strict=True), old):
        if _INITIALS.match(line):
            omissions.append(Omission(Place.AFTER_INITIALS, line))
        elif "[[" in line and not marked:
            omissions.append(Omission(Place.IN_QUOTE, line))
    if _ends_in_footer(runs):
        omissions.append(Omission(Place.BELOW_QUOTE, runs.pop()[1]))
    passages = [run for is_old, run in runs if not is_old]
    return passages, "\n".join(compress(lines, old)), omissions


def _ends_in_footer(runs: list[tuple[bool, str]]) -> bool:
    """Whether the author wrote above the whole of our mail, and a server added the words below."""
    new = [at for at, (is_old, _) in enumerate(runs) if not is_old]
    if new != [0, len(runs) - 1]:
        return False
    above, quote, last = runs[0][1], runs[-2][1], runs[-1][1]
    is_footer = _FOOTER.search(last) and not (has_brackets(last) or _VOTE.search(last))
    has_written = cut_signoff(above).story.strip()  # not just “Sent from my phone”
    return bool(is_footer and has_written and CLOSING_PATTERN.search(quote[-200:]))


def _lines(text: str) -> list[str]:
    """The text's lines, with each unmarked opening and closing of ours whole and by itself."""
    if "----" in text or "wrote:" in text:
        text = "\n".join(map(_part_run_on, text.split("\n")))
    if "pbp" not in text:
        return text.split("\n")

    text = _set_apart(text, CLOSING_PATTERN, CLOSING, anywhere_before=len(text))
    last_closing = text.rfind(f"\n{CLOSING}\n")
    return _set_apart(text, OPENING_PATTERN, _OPENING, anywhere_before=last_closing).split("\n")


def _set_apart(text: str, pattern: re.Pattern[str], line: str, anywhere_before: int) -> str:
    """Replace each match that is not in a marked quote with `line`, on a line of its own.

    After the position `anywhere_before`, a match in mid-sentence is the author's own words.
    """
    pieces = []
    copied = searched = line_start = 0
    for mark in pattern.finditer(text):
        start = mark.start()
        line_start = max(line_start, text.rfind("\n", searched, start) + 1)
        searched = start
        lead = text[max(line_start, start - 20) : start].rstrip(" *")
        is_prose = start > anywhere_before and any(map(str.isalpha, lead)) and lead[-1] != ":"
        if not is_prose and not _MARKED.match(text[line_start : line_start + 20]):
            pieces += [text[copied:start].rstrip(" *_#"), f"\n{line}\n"]
            copied = mark.end()
    return "".join(pieces) + text[copied:]


def _part_run_on(line: str) -> str:
    if not _MARKED.match(line) and ("----" in line or " On " in line):
        return _RUN_ON.sub("\n", line)
    return line


def _marked_lines(lines: list[str]) -> list[bool]:
    marked = [">" in line and bool(_MARKED.match(line)) for line in lines]
    for at, line in enumerate(lines):
        above = lines[at - 1] if at else ""
        under_mark = at > 0 and marked[at - 1]
        over_mark = at + 1 < len(lines) and marked[at + 1]
        if under_mark and not marked[at]:
            marked[at] = _spilled(above, line, over_mark)
        elif marked[at] and not under_mark:
            if line.startswith(">From ") and not over_mark and not above.rstrip().endswith(":"):
                lines[at], marked[at] = line[1:], False  # a mail server's escape
            elif _GROUPWISE.fullmatch(line) or _ends_address(lines[max(0, at - 2) : at], line):
                marked[at] = False
    return marked


def _spilled(above: str, line: str, over_mark: bool) -> bool:
    """Whether a line is the end of the quoted line above, wrapped again without its mark."""
    if not line.strip() or not above.startswith(">"):
        return False
    if leaves_open(above) and "]]" in line.partition("[[")[0]:
        return True
    finished = above.rstrip().endswith((".", "!", "?", '"', "”", "]]"))
    return over_mark and not finished and not line[0].isupper() and was_wrapped(above, line)


def _ends_address(above: list[str], line: str) -> bool:
    """Whether a line's `>` closes the `<address` of a wrapped attribution."""
    text = "".join(above)
    unclosed = "@" in text and text.count("<") > text.count(">")
    return unclosed and bool(_BRACKET_PUSHED_DOWN.fullmatch(line))


def _hinted_lines(lines: list[str], marked: list[bool]) -> set[int]:
    """The unmarked lines that have something which every introduction to a quote needs."""
    unmarked = {at: line for at, line in enumerate(lines) if not marked[at]}
    text = "\n".join(unmarked.values())
    hints = [hint for hint in _MAY_INTRODUCE if hint in text]
    return {at for hint in hints for at, line in unmarked.items() if hint in line}


def _lines_in_commands(text: str) -> set[int]:
    """The lines that go on with a command begun above, such as a whisper or a sheet."""
    inside: set[int] = set()
    at = counted = 0
    for command in COMMAND.finditer(text):
        if "\n" in command[0]:
            at += text.count("\n", counted, command.start())
            counted = command.start()
            inside.update(range(at + 1, at + 1 + command[0].count("\n")))
    return inside


class _Splitter:
    def __init__(self, lines: list[str], subject: SubjectLine) -> None:
        self.lines = lines
        self.subject = subject
        self.marked = _marked_lines(lines)
        self.old = self.marked.copy()
        self.may_introduce = _hinted_lines(lines, self.marked)
        self.may_introduce -= _lines_in_commands("\n".join(lines))
        self.quotes_ours = False
        self.last_closing = -1
        for at, line in enumerate(lines):
            if line == CLOSING:
                self.last_closing = at
            elif "pbp" in line and not self.quotes_ours:
                self.quotes_ours = self._is_opening(at)

    def find_old(self) -> list[bool]:
        """For each line, whether it is quoted."""
        at = floor = 0  # no introduction reaches above `floor`
        while at < len(self.lines):
            line = self.lines[at]
            if self.marked[at]:
                at = floor = at + 1
            elif line == CLOSING:
                at = floor = self._drop(at, at + 1, at)
            elif line == _OPENING:
                at = floor = self._drop(at, self._end_of_ours(at), floor)
            elif found := self._introduction(at, floor):
                at = floor = self._drop(found.start, self._end_of_quote(found), floor)
            else:
                at += 1
        return self.old

    def _drop(self, start: int, end: int, floor: int) -> int:
        """Count these lines as quoted, and any rule or title that leads into them."""
        for above in range(start - 1, max(floor, start - 6) - 1, -1):
            if introductions.is_lead_in(self.lines[above]):
                start = above
            elif self.lines[above].strip(" *_"):
                break
        self.old[start:end] = [True] * (end - start)
        return end

    def _introduction(self, at: int, floor: int) -> Introduction | None:
        """The introduction to a quote that is recognised at this line, unless it may be story."""
        if at not in self.may_introduce:
            return None
        found = self._candidate(at, floor)
        if found is None or found.certain:
            return found
        if self.quotes_ours:
            # Then the real introduction is the one above our mail, and any other is story.
            below = self._next_words(found.end)
            return found if self._is_opening(below) else None
        return found if self.subject.follows or found.kind is Kind.BANNER else None

    def _candidate(self, at: int, floor: int) -> Introduction | None:
        found = introductions.banner(self.lines, at)
        found = found or introductions.header_block(self.lines, at, self.subject)
        if found or not (found := self._attribution(at, floor)):
            return found
        # Its last word, or only its colon, may have been wrapped on to the next line.
        ended = self.lines[at].rstrip().endswith((":", "："))
        if not ended and at + 1 < len(self.lines) and not self.marked[at + 1]:
            longer = self._attribution(at + 1, floor)
            return longer if longer and longer.start <= at else found
        return found

    def _attribution(self, at: int, floor: int) -> Introduction | None:
        below = self._next_words(at + 1)
        above_ours = self._is_opening(below)
        found = introductions.attribution(
            self.lines, at, floor, above_ours or self._is_marked(below)
        )
        return found or (
            introductions.undated(self.lines, at, self.subject) if above_ours else None
        )

    def _follows_on(self, at: int) -> Introduction | None:
        """The introduction that starts on this line, as a header block does under a banner."""
        for key in range(at, min(at + 3, len(self.lines))):
            if self.marked[key] or not self.lines[key].strip():
                break
            if (found := self._candidate(key, at)) and found.start == at:
                return found
        return None

    def _end_of_quote(self, found: Introduction) -> int:
        """The line at which the unmarked quote below an introduction ends."""
        under_banner = found.kind is Kind.BANNER
        below = self._next_words(found.end)
        while found.kind is Kind.BANNER and (following := self._follows_on(below)):
            found, below = following, self._next_words(following.end)
        # Under a whole mail's headers, marks may only mean that it began with a quote of its own.
        whole_mail = found.kind is Kind.HEADER_BLOCK and (under_banner or self.subject.forwards)
        if self._is_marked(below) and (not whole_mail or self._is_opening(below)):
            return found.end
        for at in range(below, self.last_closing + 1):
            if self.lines[at] in (_OPENING, CLOSING):
                return self._end_of_ours(at)
            if not self.marked[at] and self._introduction(at, below):
                break  # ours is quoted within somebody's mail, whose text may go on below it
        return len(self.lines)

    def _end_of_ours(self, at: int) -> int:
        """Return where our quoted mail ends: at the last closing line, as others may be nested."""
        return self.last_closing + 1 if self.last_closing >= at else len(self.lines)

    def _next_words(self, at: int) -> int:
        while at < len(self.lines) and not self.lines[at].strip(" \t*_"):
            at += 1
        return at

    def _is_marked(self, at: int) -> bool:
        return at < len(self.lines) and self.marked[at]

    def _is_opening(self, at: int) -> bool:
        if self._is_marked(at):
            return bool(OPENING_PATTERN.search(" ".join(self.lines[at : at + 3]), 0, 300))
        return at < len(self.lines) and self.lines[at] == _OPENING
