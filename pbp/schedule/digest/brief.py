"""The brief digest, for those who had each post relayed: what it leaves out, and what it lists."""

from collections.abc import Container
from typing import Literal

from pbp.game.audience import EVERYONE
from pbp.game.ledger import Entry, Note
from pbp.game.ruleset import Ruleset

Place = Literal["story", "rolls", "awards", "secrets"]


def without_bookkeeping(entry: Entry, still_held: Container[int]) -> Entry:
    """Whose turn it was, and what waited for it, is stale by the evening."""

    def is_stale(note: Note) -> bool:
        if note.kind == "table.held":
            return entry.id not in still_held
        return _keeps_turns(note) and not note.rolls

    return _with(entry, [note for note in entry.notes if not is_stale(note)])


def places(entry: Entry, ruleset: Ruleset) -> dict[Place, Entry]:
    """Where an entry is shown. Dice are listed apart, but what came of them is story."""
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
    listed = [note for note in entry.notes if note.rolls or note not in told]
    words = [note.model_copy(update={"rolls": ()}) for note in told]
    found: dict[Place, Entry] = {"rolls": _with(entry, listed)}
    if words:
        found["story"] = _with(entry, words)
    return found


def _is_outcome(note: Note, *, only_rolls: bool) -> bool:
    if note.audience != EVERYONE or note.kind == "calls.answered" or _keeps_turns(note):
        return False
    return not note.rolls or not (only_rolls or _is_caption(note))


def _keeps_turns(note: Note) -> bool:
    """A ruleset marks a note of whose turn it is by starting its macro's name with `turn_`."""
    return note.kind.partition(".")[2].startswith("turn_")


def _is_caption(note: Note) -> bool:
    """Beside dice, a lone word such as “Initiative.” only names them."""
    return " " not in note.text


def _with(entry: Entry, notes: list[Note]) -> Entry:
    return entry.model_copy(update={"notes": notes})
