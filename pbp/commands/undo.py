"""Taking an entry back. The ledger is never edited: an undo is one more entry."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, ClassVar

from pydantic import JsonValue

from pbp.game.audience import EVERYONE, QM_ONLY, with_qm
from pbp.game.ledger import Change, Entry, Note, Trail
from pbp.game.members import Member, Role
from pbp.game.revisions import Revision
from pbp.game.scene import revealed_scenes
from pbp.game.sheet import Sheet
from pbp.game.state import Record, State
from pbp.game.table import SetAside, Table
from pbp.game.values import NUMBER, Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal


class Standing(Record):
    """Whether an entry has been undone or ruled on, keyed by the entry's number."""

    kind: ClassVar[str] = "standing"

    undone_by: int | None = None
    ruled_by: dict[str, int] = {}
    """The latest ruling on each of its rolls, by the roll's place in the entry."""


def undone(state: State) -> dict[int, int]:
    """The entries that no longer stand, each with the one that took it back."""
    standings = state.read_all(Standing).values()
    return {int(each.key): each.undone_by for each in standings if each.undone_by}


def past_entry(table: Table, word: str) -> Entry:
    number = NUMBER.read(table, word)
    if not (entry := table.history.entry(number)):
        raise Refusal(f"There is no entry #{number}. Receipts and the log show the numbers.")
    return entry.revealing(revealed_scenes(table.state))


Past = Annotated[Entry, Reads(past_entry, one_word=True)]


@verb(by=Role.QM, public=True)
def undo(table: Table, number: Past, *, reason: Text = "") -> None:
    """Take back everything that an entry did. An undo can itself be undone.

    If later play depends on the entry, you are told which, and nothing changes.

    [[undo 31: wrong hero]]
    """
    entry = number
    table.move_to(entry.thread, words=reason)
    check_it_stands(table, entry)
    if entry.refused or (entry.aside and not entry.changes):
        raise Refusal(f"#{entry.id} changed nothing, so there is nothing to undo.")
    if any(change.kind == Member.kind and not change.path for change in entry.changes):
        raise Refusal("To take a player out of the game, use “player remove”.")
    if later := _dependant(table, entry):
        raise _depended_on(entry, later)
    _revert(table, entry)
    _check_cast_is_here(table, entry)
    _mark_undone(table, entry, "undo.undone", reason)


def void(table: Table, entry: Entry, reason: str) -> None:
    """Strike out a roll. Unlike undo, this goes ahead even if later entries build on the roll."""
    check_it_stands(table, entry)
    table.move_to(entry.thread, words=reason)
    later = _dependant(table, entry)
    if not later:
        _revert(table, entry)
    _mark_undone(table, entry, "undo.voided", reason)
    if later:
        table.tell(QM_ONLY, "undo.left_standing", entry=entry, later=later)


def check_it_stands(table: Table, entry: Entry) -> None:
    if by := undone_by(table, entry):
        raise Refusal(f"#{entry.id} is already undone. To bring it back: [[undo {by}]].")


def undone_by(table: Table, entry: Entry) -> int | None:
    standing = table.state.get(Standing, str(entry.id))
    return standing.undone_by if standing else None


def _mark_undone(table: Table, entry: Entry, kind: str, reason: str) -> None:
    table.entry.undoes, table.entry.aside = entry.id, entry.aside
    table.entry.character, table.entry.who = entry.character, entry.who
    table.state.ensure(Standing, str(entry.id)).undone_by = table.entry.id
    seen = max(entry.notes, key=_reach, default=None)
    audience = seen.audience if seen else QM_ONLY
    audience = audience if audience == EVERYONE else with_qm(*audience)
    table.tell(audience, kind, entry=entry, note=seen, reason=reason)


def _reach(note: Note) -> float:
    return float("inf") if note.audience == EVERYONE else len(note.audience)


def _standing_since(table: Table, entry: Entry, trail: Trail) -> Iterator[Entry]:
    """Later entries, newest first, less those that are undone and the undos that cancel them."""
    for later in table.history.entries_after(entry.id, trail):
        if not undone_by(table, later) and (later.undoes or 0) < entry.id:
            yield later


def _dependant(table: Table, entry: Entry) -> Entry | None:
    """The latest entry that builds on this one."""
    if not entry.changes and not table.state.get(Standing, str(entry.id)):
        return None
    fixed = [c for c in entry.changes if not _is_count(table, c)]
    made = {c.key for c in fixed if c.kind == Sheet.kind and not c.path and c.before is None}

    def builds_on(later: Entry) -> bool:
        had_effects = any(change.kind != Standing.kind for change in later.changes)
        return (
            (later.rerules == entry.id and had_effects)
            or later.character in made
            or any(a.overlaps(b) for a in later.changes for b in fixed)
            or any(a.overlaps(b) for a in later.relies_on for b in entry.changes)
        )

    ruling = Change(kind=Standing.kind, key=str(entry.id), path=())
    trail = Trail(changing=[*fixed, ruling], relying_on=entry.changes, characters=made)
    return next(filter(builds_on, _standing_since(table, entry, trail)), None)


def _is_count(table: Table, change: Change) -> bool:
    counters = table.state.model(change.kind).counters
    numbers = isinstance(change.before, int) and isinstance(change.after, int)
    return numbers and change.path[0] in counters


def _revert(table: Table, entry: Entry) -> None:
    records: dict[tuple[str, str], dict[tuple[str, ...], JsonValue]] = defaultdict(dict)
    for change in entry.changes:
        now, value = table.state.value_at(change), change.before
        if _is_count(table, change) and isinstance(now, int):
            value = now - (change.after - change.before)  # type: ignore[operator]
        records[change.kind, change.key][change.path] = value
    for (kind, key), values in records.items():
        try:
            table.state.rewrite(kind, key, values)
        except Refusal:  # such as points that have been spent since
            for later in _standing_since(table, entry, Trail(changing=entry.changes)):
                if any(a.overlaps(b) for a in later.changes for b in entry.changes):
                    raise _depended_on(entry, later) from None
            raise
    for draw in entry.draws:
        if draw.keep:
            table.state.ensure(SetAside, draw.keep).dice += zip(draw.sides, draw.faces, strict=True)


def _check_cast_is_here(table: Table, undo: Entry) -> None:
    """Refuse to restore an undone entry if a character that it relied on no longer exists."""
    first, times = undo, 0
    while first.undoes and (earlier := table.history.entry(first.undoes)):
        first, times = earlier, times + 1
    for need in first.relies_on if times % 2 else ():
        if need.kind == Sheet.kind and not table.state.get(Sheet, need.key):
            raise Refusal(f"#{first.id} needs a character who has since been taken back.")


def _depended_on(entry: Entry, later: Entry) -> Refusal:
    what = later.command or (later.notes[0].text if later.notes else later.who)
    what = (
        "private"
        if later.thread.is_private or Revision.kind in {c.kind for c in later.changes}
        else what
    )
    return Refusal(
        f"#{later.id} ({what[:80]}) depends on #{entry.id}, so nothing was changed. "
        f"Take that back first, with [[undo {later.id}]], or correct the sheet with “set”."
    )
