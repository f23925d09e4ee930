"""A character in the making, and the guide that tells their player what to send next."""

from typing import Any, ClassVar

from pbp.game.audience import EVERYONE, QM_ONLY, QMS, Audience
from pbp.game.sheet import Name
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.rulesets.attributes import Attribute
from pbp.rulesets.gritwit.classes import CLASSES, CharacterClass, ClassName
from pbp.rulesets.gritwit.sheet import Adventurer


class CharacterDraft(Record):
    """A character being made, with their dice. Keyed by the player, or by `QMS` for an NPC."""

    kind: ClassVar[str] = "draft"
    business = "creation"

    class_: ClassName
    totals: list[int]
    silver: int
    name: Name | None = None
    attributes: dict[Attribute, int] | None = None
    character: str | None = None
    """The key of the sheet, which is made as soon as there are a name and scores."""

    @property
    def character_class(self) -> CharacterClass:
        return CLASSES[self.class_]

    @property
    def is_npc(self) -> bool:
        return self.key == QMS

    @property
    def audience(self) -> Audience:
        return QM_ONLY if self.is_npc else EVERYONE

    def sheet(self, table: Table) -> Adventurer | None:
        return table.state.get(Adventurer, self.character) if self.character else None

    def under_way(self, table: Table) -> bool:
        sheet = self.sheet(table)
        return not sheet or (sheet.unfinished and sheet.status == "active")


class Guided(Record):
    """The guide that a member was last sent, keyed by the member."""

    kind: ClassVar[str] = "guided"
    on_ledger: ClassVar[bool] = False

    text: str = ""


def comrades(table: Table, own: str | None) -> list[Adventurer]:
    """The other living heroes, with those who are still being made."""
    sheets = table.state.read_all(Adventurer).values()
    return [s for s in sheets if s.key != own and not s.npc and s.status == "active"]


def guide(table: Table) -> None:
    """After a post, tell each player making a character what is left to do, if that changed."""
    for draft in table.state.read_all(CharacterDraft).values():
        if not draft.under_way(table):
            continue
        sheet = draft.sheet(table)
        must_say_who = draft.is_npc or len(table.characters_of(draft.key)) > 1
        facts: dict[str, Any] = {
            "draft": draft,
            "sheet": sheet and sheet.shown(table.house),
            "house": table.house,
            "say_who": must_say_who,
            "comrade": next((s.name for s in comrades(table, draft.character)), ""),
        }
        guided = table.state.ensure(Guided, draft.key)
        if guided.text != (text := table.phrase("gritwit_creation.guide", facts)):
            guided.text, table.entry.aside = text, True
            table.tell(frozenset({draft.key}), "gritwit_creation.guide", **facts)
