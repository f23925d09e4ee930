"""What the ledger holds: an entry for each command, and how much of it a reader is shown."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Protocol, Self

from pydantic import BaseModel, Field, JsonValue

from pbp.dice.roll import Roll
from pbp.game.audience import EVERYONE, QM, Audience, may_see

Channel = Literal["mail", "shell", "forum", "order"]
"""How a post reached the table. A standing order is played at a deadline."""


class Note(BaseModel):
    """Something that happened, in words, and who may hear of it."""

    kind: str
    text: str
    audience: Audience
    rolls: tuple[Roll, ...] = ()
    secret: str | None = None
    """Words that must not reach others by being quoted in a later post."""

    def seen_by(self, reader: str) -> Self | None:
        if not may_see(reader, self.audience):
            return None
        if reader == QM or not any(roll.hidden_target for roll in self.rolls):
            return self
        rolls = (roll.but(target=None) if roll.hidden_target else roll for roll in self.rolls)
        return self.model_copy(update={"rolls": tuple(rolls)})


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
    """What the dice are set aside for if the entry is undone, so that they are not rolled again."""


class Entry(BaseModel):
    id: int
    author: str
    who: str
    """The name to show: the character who acted, or else the member."""
    character: str | None = None
    verb: str | None = None
    command: str | None = None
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
        return any(note.kind == "beliefs.awarded" for note in self.notes)

    @property
    def is_admin(self) -> bool:
        """The QM's housekeeping, such as adding a player or importing a sheet."""
        return self.aside and self.author == QM and self.verb not in ("ooc", "away", "back")

    @property
    def is_private(self) -> bool:
        """Whether its author meant it for only some. A refused command might have been."""
        if not self.notes or (first := self.notes[0]).audience == EVERYONE:
            return False
        return bool(first.secret or self.refused or not self.aside)

    def is_news_to(self, reader: str) -> bool:
        """Whether it is worth a mail by itself. Others' slips and the QM's admin are not."""
        return self.author == reader if self.refused else bool(self.notes) and not self.is_admin

    def seen_by(self, reader: str) -> "Entry | None":
        """The entry as it may leave the table for this reader. Everything shown comes this way."""
        notes = [seen for note in self.notes if (seen := note.seen_by(reader))]
        if reader == QM:
            return self if notes == self.notes else self.model_copy(update={"notes": notes})
        if not notes:
            return None
        # What the QM types can hold a hidden difficulty or a foe's figures.
        typed_openly = self.author != QM and may_see(reader, self.notes[0].audience)
        command = self.command if reader == self.author or typed_openly else None
        return self.model_copy(
            update={"notes": notes, "command": command, "draws": [], "changes": [], "relies_on": []}
        )


@dataclass(frozen=True)
class Post:
    """A post that has been played: its public prose, with its entries in their places."""

    id: int
    author: str
    speaker: str
    """The name to show: the author's character, if they have just one."""
    at: datetime
    scene: int
    source: Channel
    message_id: str | None
    parts: tuple[str | Entry, ...]

    @property
    def entries(self) -> list[Entry]:
        return [part for part in self.parts if isinstance(part, Entry)]

    @property
    def prose(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str)).strip()

    def seen_by(self, reader: str) -> "Post":
        return self._with(p if isinstance(p, str) else p.seen_by(reader) for p in self.parts)

    def only(self, entries: Iterable[Entry]) -> "Post":
        """The prose, with just these of its entries."""
        kept = {entry.id for entry in entries}
        return self._with(p if isinstance(p, str) or p.id in kept else None for p in self.parts)

    def _with(self, parts: Iterable[str | Entry | None]) -> "Post":
        """The prose closes over what is left out, so that no gap shows where a secret was."""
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
    """What to look for in later entries, so that the rest need not be read. Any one will do."""

    changing: Sequence[Change] = ()
    relying_on: Sequence[Change] = ()
    characters: Collection[str] = ()


class History(Protocol):
    """The ledger, as commands use it."""

    @property
    def next_entry(self) -> int: ...

    def entry(self, number: int) -> Entry | None: ...

    def entries_after(self, number: int, trail: Trail) -> Iterable[Entry]:
        """Newest first: all that are on the trail, and perhaps some others."""

    def append(self, entry: Entry) -> None: ...
