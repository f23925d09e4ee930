"""One of a character's three beliefs is about another member of the party."""

import re

from pbp.game.names import fold
from pbp.game.table import Table
from pbp.rulesets.gritwit.drafts import CharacterDraft, comrades
from pbp.rulesets.gritwit.sheet import Adventurer


def check_belief(table: Table, sheet: Adventurer, slot: str, words: str) -> None:
    """Refuse a comrade belief that names no comrade, if the party has any to name."""
    if slot != "comrade" or sheet.npc:
        return
    others = comrades(table, sheet.key)
    drafts = table.state.read_all(CharacterDraft).values()
    unborn = [d.name for d in drafts if d.name and not (d.character or d.is_npc)]
    names = [*(name for other in others for name in (other.name, *other.aliases)), *unborn]
    parts = {part for name in names for part in fold(name).split()} - {"the", "of", "son"}
    said = fold(re.sub(r"['’]s\b", "", words)).split()
    table.limit(
        not others or not parts.isdisjoint(said),
        "A comrade belief is about another member of the party, so name one in it: "
        f"{' or '.join(other.name for other in others)}.",
    )
