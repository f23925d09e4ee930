"""The brief digest, for those who had each post relayed: what it leaves out, and what it lists."""

from collections.abc import Container
from typing import Literal

from pbp.game.audience import EVERYONE
from pbp.game.ledger import Entry, Note
from pbp.game.ruleset import Ruleset

Place = Literal["story", "rolls", "awards", "secrets"]


def without_bookkeeping(entry: Entry, still_held: Container[int]) -> Entry:
    """Drop an entry's notes about whose turn it is and what is held, which are stale by evening."""

    def is_stale(note: Note) -> bool:
        if note.category == "held":
            return entry.id not in still_held
        return note.category == "turn" and not note.rolls

    return entry.with_notes([note for note in entry.notes if not is_stale(note)])


def places(entry: Entry, ruleset: Ruleset) -> dict[Place, Entry]:
    """Share an entry among the digest's sections. Dice are listed apart from their outcomes."""
    if entry.is_award:
        return {"awards": entry}
    if entry.aside:
        return {"story": entry}
    if all(note.audience != EVERYONE for note in entry.notes):
        return {"secrets": entry}
    if not entry.rolls:
        return {"story": entry}
    verb = ruleset.vocabulary.get(entry.verb or "")
    told = [note for note in entry.notes if _is_outcome(note, only_rolls=bool(verb and verb.roll))]
    listed = [
        note.model_copy(update={"text": ""}) if note in told else note
        for note in entry.notes
        if note.rolls or note not in told
    ]
    words = [note.model_copy(update={"rolls": ()}) for note in told]
    found: dict[Place, Entry] = {"rolls": entry.with_notes(listed)}
    if words:
        found["story"] = entry.with_notes(words)
    return found


def _is_outcome(note: Note, *, only_rolls: bool) -> bool:
    if note.audience != EVERYONE or note.category in ("answer", "turn"):
        return False
    return not note.rolls or not (only_rolls or note.category == "caption" or not note.text)
