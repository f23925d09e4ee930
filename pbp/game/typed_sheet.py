"""A character sheet as a QM typed it, cut into lines that a ruleset takes one by one."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from pbp.game.names import fold
from pbp.game.sheet import Sheet
from pbp.game.values import at_commas
from pbp.refusal import Refusal
from pbp.regex import Regex

T = TypeVar("T")
S = TypeVar("S", bound=Sheet)

_MARKUP = Regex(r"\[/?(?:b|i|u|size|color|center|font|list)(?:=[^\]]*)?\]|\*\*|^#+\s", re.I)
_RULE = Regex(r"[-=_*~—–\s]{3,}")
_BULLET = Regex(r"(?:[-*•–·]|\[\*\])\s*")
_LABELLED = Regex(r"([^:=：]{1,40}?)\s*[:=：]\s*(.*)")
_FIGURE_WITHOUT_COLON = Regex(r"([^\W\d][^\d:=]{0,39}?) (?:[-–—] )?([-+]?\d.*)")
_OWNER = Regex(r"^\w[\w ]{0,60}['’]s? ")
_MINUS = str.maketrans("−–", "--")
_TITLE = Regex(r"\b(?:sheet|ruleset|character|campaign)\b", re.I)
_NUMBER = Regex(r"[-+]?\d{1,9}")


@dataclass
class Line:
    number: int
    typed: str
    text: str
    """The line without its bullet or markup."""
    section: str | None
    label: str
    """What stands before the colon, folded. Empty when there is none."""
    value: str
    bulleted: bool = False
    taken: bool = False

    @property
    def numbers(self) -> list[int]:
        return [int(n) for n in _NUMBER.findall(self.value.translate(_MINUS))]

    def refusal(self, problem: str) -> Refusal:
        return Refusal(f"Line {self.number} of the sheet, “{self.typed}”: {problem}")

    def read(self, reader: Callable[[str], T], text: str | None = None) -> T:
        """Apply `reader` to the line's value, or to `text`, so that any refusal names the line."""
        try:
            return reader(self.value if text is None else text)
        except Refusal as refusal:
            raise self.refusal(str(refusal)) from None


class Figure(NamedTuple):
    line: Line
    name: str
    number: int
    rest: str
    """What follows the number, up to the next name."""


class FreeList(tuple[str, ...]):
    """The headings of a section whose entries may be any words, even `Smith's gear`."""


class TypedSheet:
    def __init__(
        self, text: str, sections: Mapping[str, Iterable[str]], old: Sheet | None = None
    ) -> None:
        """Cut the text into lines. `sections` gives the headings that each section may go by."""
        headings = {fold(h): name for name, others in sections.items() for h in (name, *others)}
        self._headings, self._old = headings, old
        self.mentioned: set[str] = set()
        """The sections whose headings are there, even with nothing under them."""
        self.lines: list[Line] = []
        self.disagreements: list[str] = []
        free = {"notes", *(name for name in sections if isinstance(sections[name], FreeList))}
        section = None
        for number, typed in enumerate(text.splitlines(), start=1):
            plain = " ".join(_MARKUP.sub("", typed.strip()).split())
            bullet = _BULLET.match(plain)
            heading = headings.get(fold(plain))
            # "Ann's Talents" is a heading, but "Smith's gear" in a list of things is not.
            if not bullet and section not in free:
                heading = heading or headings.get(fold(_OWNER.sub("", plain)))
            if _RULE.fullmatch(plain):
                if section and self.section(section):  # else it only underlines a heading
                    section = ""
            elif heading and not (bullet and section):
                section = heading
                self.mentioned.add(heading)
            elif plain := plain[bullet.end() if bullet else 0 :]:
                label, value = _labelled(plain) if section != "notes" else ("", plain)
                line = Line(number, typed.strip(), plain, section, label, value, bool(bullet))
                self.lines.append(line)

    def old(self, model: type[S]) -> S | None:
        """The sheet that this one updates, which keeps whatever is not mentioned."""
        return self._old if isinstance(self._old, model) else None

    def field(self, *labels: str) -> Line | None:
        """Take the line with one of these labels, wherever it is."""
        for line in self.left_over():
            if not (line.label or line.bulleted or line.section == "notes"):
                figure = _FIGURE_WITHOUT_COLON.fullmatch(line.text)
                if figure and fold(figure[1]) in labels:
                    line.label, line.value = fold(figure[1]), figure[2]
        found = [line for line in self.left_over() if line.label in labels]
        for line in found[1:]:
            if line.value != found[0].value:
                raise line.refusal(f"line {found[0].number} says otherwise. Keep one of them.")
        return self.take(found)[0] if found else None

    def number(self, *labels: str) -> int | None:
        """Take a labelled line, and return its first number."""
        if not (line := self.field(*labels)):
            return None
        if not line.numbers:
            raise line.refusal("it should have a number.")
        return line.numbers[0]

    def section(self, name: str) -> list[Line]:
        """The lines not yet taken under a heading."""
        return [line for line in self.lines if line.section == name and not line.taken]

    def bullets(self, name: str) -> list[Line]:
        return [line for line in self.section(name) if line.bulleted]

    def unfold(self, name: str) -> None:
        """Split a one-line list, such as `Gear: rope, lamp`, into a line for each entry."""
        lines = []
        for line in self.lines:
            if line.taken or self._headings.get(line.label) != name:
                lines.append(line)
                continue
            self.mentioned.add(name)
            for text in at_commas(line.value):
                label, value = _labelled(text)
                entry = replace(line, typed=text, text=text, label=label, value=value)
                lines.append(replace(entry, section=name, bulleted=False))
        self.lines = lines

    def figures(self, names: Iterable[str]) -> Iterator[Figure]:
        """Yield the number given for each of these names, as in `STR 9, DEX: 14`."""
        named = re.compile(
            rf"\b({'|'.join(names)})\b(?: save| ?\(\w{{3}}\))?[ :：=|.-]*(\d{{1,9}})\d*", re.I
        )
        for line in self.left_over():
            before, *pieces = named.split(line.text.translate(_MINUS))
            if line.section != "notes" and not fold(before):
                for at in range(0, len(pieces), 3):
                    name, number, rest = pieces[at : at + 3]
                    yield Figure(line, fold(name), int(number), rest.rstrip(" ,;|/"))

    def top(self) -> list[Line]:
        """Return the unlabelled lines above the first heading, where the character's name is."""
        lines = [line for line in self.lines if line.section is None and not line.label]
        return [line for line in lines if not _TITLE.search(line.text)] or lines

    def take(self, lines: list[Line]) -> list[Line]:
        for line in lines:
            line.taken = True
        return lines

    def compare(self, line: Line, what: str, typed: object, by_rules: object) -> None:
        """Report a typed figure that the rules work out differently."""
        if typed != by_rules:
            self.disagree(line, f"gives {what} as {typed}, but the rules make it {by_rules}")

    def disagree(self, line: Line, clause: str) -> None:
        self.disagreements.append(f"Line {line.number} {clause}.")

    def left_over(self) -> list[Line]:
        return [line for line in self.lines if not line.taken]


def _labelled(text: str) -> tuple[str, str]:
    found = _LABELLED.fullmatch(text)
    return (fold(found[1]), found[2]) if found else ("", text)
