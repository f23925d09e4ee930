"""What the ledger holds: an entry for each command, and how much of it a reader is shown."""

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Protocol, Self

from pydantic import BaseModel, Field, JsonValue

from pbp.dice.roll import Roll
from pbp.game.audience import EVERYONE, TABLE, Audience, Reader, Thread, may_see

Category = Literal[
    "event",
    "speech",
    "presence",
    "turn",
    "held",
    "caption",
    "answer",
    "award",
    "notebook",
    "lookup",
    "byline",
    "hit",
    "miss",
    "fall",
    "referral",
]
"""What sort of thing a note tells of, so that a digest can place it without knowing the rules.

`speech` is someone's own words, `presence` their going away or coming back, and `turn` whose turn
it is. `held` is a command that waits for its turn. A `caption` only names the dice beside it, and
an `answer` says which call they answer. `notebook` is words written there, and a `lookup` is a
copy of older words for someone who asked, which only their receipt shows. A `byline` says whose
early turn follows. A blow is a `hit`, a `miss` or, if it puts someone out of the fight, a `fall`.
A `referral` tells the QMs of a command that no rule covers.
"""


class Note(BaseModel):
    """Something that happened, in words, and who may hear of it."""

    kind: str
    text: str
    audience: Audience
    rolls: tuple[Roll, ...] = ()
    category: Category = "event"
    thread: Thread = TABLE
    """The thread whose mail carries it. Words written in secret are never in a public one."""
    revealable: bool = False
    """Whether the note becomes public when its private scene is revealed."""
    quotes_story: bool = False
    """Whether it repeats earlier posts, whose words may be taken back before it is sent."""
    pictures_of: int | None = None
    """The number of an earlier post whose pictures are sent again with this note."""

    def seen_by(self, reader: Reader) -> Self | None:
        if not may_see(reader, self.audience):
            return None
        if reader.is_qm or not any(roll.hidden_target for roll in self.rolls):
            return self
        rolls = (roll.but(target=None) if roll.hidden_target else roll for roll in self.rolls)
        return self.model_copy(update={"rolls": tuple(rolls)})

    def revealing(self, scenes: Container[int]) -> Self:
        """Return the note as it is shown once these private scenes have been revealed."""
        if self.thread.scene not in scenes:
            return self
        audience = EVERYONE if self.revealable else self.audience
        thread = Thread(scene=self.thread.scene)
        return self.model_copy(update={"audience": audience, "thread": thread})


class Change(BaseModel):
    """One field of one record, before and after. None stands for absent."""

    kind: str
    key: str
    path: tuple[str, ...]
    before: JsonValue = None
    after: JsonValue = None

    def overlaps(self, other: "Change") -> bool:
        same_branch = all(a == b for a, b in zip(self.path, other.path, strict=False))
        return (self.kind, self.key) == (other.kind, other.key) and same_branch


class Draw(BaseModel):
    """The dice freshly drawn for one roll, as the source gave them."""

    place: int
    secret: bool
    sides: list[int]
    faces: list[int]
    label: str | None = None
    total: int
    keep: str | None = None
    """The key under which these dice are saved if the entry is undone, for a redo to reuse."""


class Entry(BaseModel):
    id: int
    author: str
    who: str
    """The name to show: the character who acted, or else the member."""
    by_qm: bool = False
    character: str | None = None
    verb: str | None = None
    command: str | None = None
    command_is_private: bool = False
    """Whether only the QMs see the typed command, as for an edit that may be retracted later."""
    refused: bool = False
    aside: bool = False
    """Table talk or admin: no part of the story."""
    notes: list[Note] = Field(default_factory=list)
    draws: list[Draw] = Field(default_factory=list)
    changes: list[Change] = Field(default_factory=list)
    relies_on: list[Change] = Field(default_factory=list)
    undoes: int | None = None
    rerules: int | None = None

    @property
    def rolls(self) -> list[Roll]:
        return [roll for note in self.notes for roll in note.rolls]

    @property
    def is_story(self) -> bool:
        return not (self.aside or self.refused)

    @property
    def is_award(self) -> bool:
        return any(note.category == "award" for note in self.notes)

    @property
    def is_admin(self) -> bool:
        """Whether it is a QM's housekeeping, such as adding a player or importing a sheet."""
        talk = any(note.category in ("speech", "presence") for note in self.notes)
        return self.aside and self.by_qm and not talk

    @property
    def thread(self) -> Thread:
        return self.notes[0].thread if self.notes else TABLE

    def is_news_to(self, reader: Reader) -> bool:
        """Whether this entry is worth a mail. Others' refused commands and a QM's admin are not."""
        if self.refused:
            is_referred = any(note.category == "referral" for note in self.notes)
            return self.author == reader.key or (is_referred and reader.is_qm)
        return bool(self.notes) and not self.is_admin

    def seen_by(self, reader: Reader) -> "Entry | None":
        """Return what this reader may see of the entry, if anything.

        All output goes through this.
        """
        notes = [seen for note in self.notes if (seen := note.seen_by(reader))]
        if reader.is_qm:
            return self.with_notes(notes)
        if not notes:
            return None
        # What a QM types can hold a hidden difficulty or a foe's figures.
        typed_openly = not self.by_qm and may_see(reader, self.notes[0].audience)
        shown = (reader.key == self.author or typed_openly) and not self.command_is_private
        command = self.command if shown else None
        return self.model_copy(
            update={"notes": notes, "command": command, "draws": [], "changes": [], "relies_on": []}
        )

    def revealing(self, scenes: Container[int]) -> "Entry":
        return self.with_notes([note.revealing(scenes) for note in self.notes])

    def with_notes(self, notes: list[Note]) -> "Entry":
        return self if notes == self.notes else self.model_copy(update={"notes": notes})


@dataclass(frozen=True)
class Post:
    """A post that has been played: its prose, with its entries in their places."""

    id: int
    author: str
    speaker: str
    """The name to show: the author's character, if they have just one."""
    at: datetime
    scene: int
    """The scene that the table was playing."""
    source: str
    """How it came: by "mail", "shell" or "forum", as a standing "order", or at a "deadline"."""
    message_id: str | None
    parts: tuple[str | Entry, ...]
    thread: Thread = TABLE
    """The thread of the post's prose. Its notes may be in others."""
    by_qm: bool = False
    character: str | None = None
    """The key of the character whom `speaker` names."""
    has_pictures: bool = False
    edited: str = ""
    """Its new prose, if it has been edited."""
    retracted: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [part for part in self.parts if not isinstance(part, str)]

    @property
    def prose(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str)).strip()

    @property
    def threads(self) -> list[Thread]:
        """The post's own thread, followed by any others in which its commands left notes."""
        told = (note.thread for entry in self.entries for note in entry.notes)
        return list(dict.fromkeys([self.thread, *told]))

    def seen_by(self, reader: Reader) -> "Post":
        if not may_see(reader, self.thread.audience):
            return replace(self, thread=TABLE)._with(e.seen_by(reader) for e in self.entries)
        return self._with(p if isinstance(p, str) else p.seen_by(reader) for p in self.parts)

    def in_threads(self, wanted: Callable[[Thread], bool]) -> "Post":
        """Return the post with only the prose and notes that are in the wanted threads."""

        def kept(part: str | Entry) -> str | Entry | None:
            if isinstance(part, str):
                return part if wanted(self.thread) else None
            notes = [note for note in part.notes if wanted(note.thread)]
            return part.with_notes(notes) if notes else None

        return self._with(map(kept, self.parts))

    def revealing(self, scenes: Container[int]) -> "Post":
        """Return the post as it is shown once these private scenes have been revealed."""
        thread = Thread(scene=self.thread.scene) if self.thread.scene in scenes else self.thread
        parts = tuple(p if isinstance(p, str) else p.revealing(scenes) for p in self.parts)
        return replace(self, thread=thread, parts=parts)

    def only(self, entries: Iterable[Entry]) -> "Post":
        """Return the post with all its prose, but only these entries."""
        kept = {entry.id for entry in entries}
        return self._with(p if isinstance(p, str) or p.id in kept else None for p in self.parts)

    def _with(self, parts: Iterable[str | Entry | None]) -> "Post":
        """Return the post with these parts, joining prose so no gap shows where a secret was."""
        closed: list[str | Entry] = []
        for part in filter(None, parts):
            if isinstance(part, str) and closed and isinstance(closed[-1], str):
                closed[-1] = _joined(closed[-1], part)
            else:
                closed.append(part)
        return replace(self, parts=tuple(closed))


def _joined(before: str, after: str) -> str:
    left, right = before.rstrip(), after.lstrip()
    gaps = (before[len(left) :], after[: len(after) - len(right)])
    return left + max(gaps, key=lambda gap: (gap.count("\n"), len(gap))) + right


@dataclass(frozen=True)
class Trail:
    """A filter for later entries: an entry is on the trail if it matches any one field."""

    changing: Sequence[Change] = ()
    relying_on: Sequence[Change] = ()
    characters: Collection[str] = ()


class History(Protocol):
    """The ledger, as commands use it."""

    @property
    def next_entry(self) -> int: ...

    def entry(self, number: int) -> Entry | None: ...

    def entries_after(self, number: int, trail: Trail) -> Iterable[Entry]:
        """Return the later entries that match `trail`, newest first. Others may be included."""

    def entries_of(self, verb: str) -> Iterable[Entry]:
        """Return the entries that this verb made, oldest first."""

    def post(self, number: int) -> Post | None: ...

    def posts_by(self, author: str) -> Iterable[Post]:
        """Return this author's posts, newest first."""

    def append(self, entry: Entry) -> None: ...
