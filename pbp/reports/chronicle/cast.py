"""The players' characters: their sheets, and what they have believed and earned."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any

from pbp.campaign.campaign import Transaction
from pbp.commands.characters import glance, sheet_text
from pbp.commands.notebook.pages import pages
from pbp.game.ledger import Change
from pbp.game.sheet import SLOTS, Belief, Sheet
from pbp.reports.chronicle.outline import EarnedAward, Outline
from pbp.reports.chronicle.sheet_layout import Row, layout, sections
from pbp.store import views
from pbp.store.views import SheetChange


@dataclass
class HeldBelief:
    """A belief, for as long as a character held it."""

    belief: Belief
    began: SheetChange
    ended: SheetChange | None = None


@dataclass
class Character:
    number: int
    sheet: Sheet
    players: list[str]
    glance: str
    description: str
    sections: list[list[str]]
    """The sheet's text as the ruleset writes it, in groups of lines, without its beliefs."""
    awards: list[EarnedAward]
    beliefs: dict[str, list[HeldBelief]]
    counts: dict[str, list[tuple[datetime, int]]]
    """Glory and experience, each time that they changed."""

    @property
    def layout(self) -> list[list[Row]]:
        return layout(self.sections, self.sheet.name)

    @property
    def present_beliefs(self) -> dict[str, HeldBelief]:
        return {slot: held for slot, held in self._all_beliefs() if not held.ended}

    @property
    def past_beliefs(self) -> list[tuple[str, HeldBelief]]:
        """The beliefs that have ended, each with its slot, in the order they were taken up."""
        past = ((slot, held) for slot, held in self._all_beliefs() if held.ended)
        return sorted(past, key=lambda each: each[1].began.entry)

    def _all_beliefs(self) -> Iterator[tuple[str, HeldBelief]]:
        return ((slot, held) for slot, history in self.beliefs.items() for held in history)

    @property
    def goal(self) -> Belief | None:
        return held.belief if (held := self.present_beliefs.get("goal")) else None

    @property
    def file(self) -> str:
        return f"character-{self.number}.html"


def cast(tx: Transaction, outline: Outline) -> list[Character]:
    table = tx.table()
    history: dict[str, list[SheetChange]] = defaultdict(list)
    for each in views.sheet_changes(tx.session):
        history[each.change.key].append(each)

    described = {page.about: page.latest for page in pages(tx.state, outline.reader, "description")}
    characters: list[Character] = []
    for sheet in tx.state.read_all(Sheet).values():
        if sheet.npc:
            continue
        changes = history[sheet.key]
        mistakes = _mistakes(changes, outline.undone)
        text = sheet_text(table, sheet.model_copy(update={"beliefs": {}}))
        characters.append(
            Character(
                number=len(characters) + 1,
                sheet=sheet,
                players=[table.name_of(player) for player in sheet.players],
                glance=glance(table, sheet),
                description=described.get(sheet.key, ""),
                sections=sections(text),
                awards=outline.contents.awards.get(sheet.key, []),
                beliefs=_beliefs([each for each in changes if each.entry not in mistakes]),
                counts={name: list(_counts(name, changes, mistakes)) for name in ("glory", "xp")},
            )
        )
    return characters


def _mistakes(changes: list[SheetChange], undone: dict[int, int]) -> set[int]:
    """Return the entries that were undone, and their undos, which the history leaves out."""
    entries = {each.entry for each in changes}
    return {number for pair in undone.items() if pair[1] in entries for number in pair}


def _beliefs(changes: list[SheetChange]) -> dict[str, list[HeldBelief]]:
    history: dict[str, list[HeldBelief]] = {slot: [] for slot in SLOTS}
    now: dict[str, Any] = {}
    for _, of_one_entry in groupby(changes, key=lambda each: each.entry):
        for each in (together := list(of_one_entry)):
            _replay(now, each.change)
        for slot, held in history.items():
            fields = now.get(slot) or {}
            belief = Belief(**fields) if fields.get("declaration") else None
            last = held[-1] if held and not held[-1].ended else None
            if belief == (last.belief if last else None):
                continue
            if last:
                last.ended = together[0]
            if belief:
                held.append(HeldBelief(belief, together[0]))
    return history


def _replay(beliefs: dict[str, Any], change: Change) -> None:
    match change.path, change.after:
        case ((), {"beliefs": dict(whole)}) | (("beliefs",), dict(whole)):
            beliefs.update(whole)
        case ("beliefs", slot), belief:
            beliefs[slot] = belief
        case ("beliefs", slot, part), words:
            beliefs[slot] = {**(beliefs.get(slot) or {}), part: words}


def _counts(
    name: str, changes: list[SheetChange], mistakes: set[int]
) -> Iterator[tuple[datetime, int]]:
    given_in_error = 0
    for each in changes:
        match each.change:
            case Change(path=(), after=dict(sheet)) if each.entry not in mistakes:
                yield each.at, int(str(sheet[name]))
            case Change(path=path, before=int(before), after=int(after)) if path == (name,):
                if each.entry in mistakes:
                    given_in_error += after - before
                else:
                    yield each.at, max(0, after - given_in_error)
