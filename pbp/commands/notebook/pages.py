"""What the notebook holds, and the pages of it that a reader is shown.

Each command adds a jotting in its own thread. A page is all the jottings under one name that a
reader may see, so something written in private never changes what the others read.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

from pbp.game.audience import TABLE, Reader, Thread, may_see
from pbp.game.names import fold, matching
from pbp.game.revisions import Revision
from pbp.game.scene import as_it_is_now
from pbp.game.sheet import Sheet
from pbp.game.state import Record, State

Section = Literal["premise", "date", "lore", "clock", "loot", "condition", "description"]


class Jotting(Record):
    """Something written in the notebook. Its key starts with its section, as in `lore/31/0`."""

    kind: ClassVar[str] = "jotting"

    section: Section
    entry: int
    post: int
    author: str
    thread: Thread = TABLE
    name: str = ""
    about: str = ""
    """For a condition or a description: a character's key, or the name of someone with no sheet."""
    words: str = ""
    amount: int = 0
    """What it adds to some loot or to a clock."""
    size: int = 0
    """The number of a clock's segments."""
    npc: bool = False
    from_a_sheet: bool | None = None
    """Whether this loot was taken off a hero's sheet."""


@dataclass(frozen=True)
class NotebookPage:
    """The jottings under one name, oldest first."""

    jottings: tuple[Jotting, ...]

    @property
    def section(self) -> Section:
        return self.jottings[0].section

    @property
    def name(self) -> str:
        return self.jottings[0].name

    @property
    def about(self) -> str:
        return self.jottings[0].about

    @property
    def passages(self) -> list[str]:
        return [each.words for each in self.jottings if each.words]

    @property
    def latest(self) -> str:
        return self.jottings[-1].words

    @property
    def size(self) -> int:
        return next((each.size for each in reversed(self.jottings) if each.size), 0)

    @property
    def amount(self) -> int:
        total = max(0, sum(each.amount for each in self.jottings))
        return min(total, self.size or total)

    @property
    def is_npc(self) -> bool:
        return any(each.npc for each in self.jottings)

    @property
    def is_private(self) -> bool:
        return any(each.thread.is_private for each in self.jottings)

    @property
    def is_blank(self) -> bool:
        """Whether there is nothing to show: loot that is used up, or ticks of a deleted clock."""
        return {"loot": not self.amount, "clock": not self.size}.get(self.section, False)


def jottings(state: State, reader: Reader, *sections: Section) -> list[Jotting]:
    """Return the jottings that a reader may see, oldest first, less those of retracted posts."""
    found = []
    for section in sections:
        for each in state.under(Jotting, f"{section}/"):
            each.thread = as_it_is_now(state, each.thread)
            revision = state.record(Revision.kind, str(each.post)) if each.words else None
            if may_see(reader, each.thread.audience) and not (revision and revision["retracted"]):
                found.append(each)
    return sorted(found, key=lambda each: each.entry)


def gathered(written: Iterable[Jotting]) -> list[NotebookPage]:
    by_name: dict[tuple[str, str, str], list[Jotting]] = defaultdict(list)
    for each in written:
        by_name[each.section, fold(each.about), fold(each.name)].append(each)
    found = (NotebookPage(tuple(together)) for together in by_name.values())
    return [page for page in found if not page.is_blank]


def pages(state: State, reader: Reader, *sections: Section) -> list[NotebookPage]:
    return gathered(jottings(state, reader, *sections))


def latest_words(state: State, reader: Reader, section: Literal["premise", "date"]) -> str:
    """The game's premise or its date, as this reader knows it. Empty if there is none."""
    return next((page.latest for page in pages(state, reader, section)), "")


def called(typed: str, among: list[NotebookPage]) -> list[NotebookPage]:
    """The pages with this name or, failing that, with these words in their names."""
    named = [page for _, page in matching(typed, [(page.name, page) for page in among])]
    words = fold(typed).removeprefix("the ")
    return named or [page for page in among if words and f" {words}" in f" {fold(page.name)}"]


def subject_of(state: State, page: NotebookPage) -> str:
    """The name of whomever a condition or a description is about."""
    sheet = state.read_all(Sheet).get(page.about)
    return sheet.name if sheet else page.about
