"""The party: who they are, and what ails them."""

from dataclasses import dataclass
from functools import partial

from pbp.commands.characters import glance
from pbp.commands.notebook.answers import answer, answer_in_parts, look_up
from pbp.commands.notebook.pages import NotebookPage, subject_of
from pbp.commands.notebook.writing import announce, check_name, jot, require_qm
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.values import Passage, Text, at_commas
from pbp.game.verbs import verb
from pbp.refusal import Refusal


@dataclass(frozen=True)
class PartyMember:
    name: str
    players: list[str]
    glance: str
    description: str
    conditions: list[str]


@verb(aside=True)
def party(table: Table) -> None:
    """See every hero at a glance, with their conditions and the party's loot.

    [[party]]
    """
    here, apart = look_up(table, "description", "condition", "loot")
    heroes = [party_member(table, sheet, here) for sheet in table.heroes()]
    answer(table, "notebook.party", heroes=heroes, shared=_of("loot", here))
    if apart:
        about = [(subject_of(table.state, page), page) for page in apart if page.about]
        answer(
            table, "notebook.party_in_private", secret=True, about=about, shared=_of("loot", apart)
        )


def party_member(table: Table, sheet: Sheet, known: list[NotebookPage]) -> PartyMember:
    theirs = [page for page in known if page.about == sheet.key]
    return PartyMember(
        name=sheet.name,
        players=[table.name_of(player) for player in sheet.players],
        glance=glance(table, sheet),
        description=next((page.latest for page in _of("description", theirs)), ""),
        conditions=[page.name for page in _of("condition", theirs)],
    )


def _of(section: str, found: list[NotebookPage]) -> list[NotebookPage]:
    return [page for page in found if page.section == section]


@verb(aside=True)
def describe(table: Table, who: str = "", *, words: Passage) -> None:
    """Say what your hero looks like. It is shown by “party” and in the chronicle.

    [[describe: tall, grey-eyed, and never without her bow]]
    """
    sheet = _own(table, table.character(who) if who else None)
    jot(table, "description", about=sheet.key, words=words)
    announce(table, "notebook.described", name=sheet.name, words=words)


@verb(aside=True, aliases=("conditions",))
def condition(table: Table, who: Sheet | None = None, what: str = "", *, words: Text = "") -> None:
    """Note that someone is poisoned, lame or the like, or list all who are. “cross out” ends it.

    It is only a reminder, and changes no roll. The QM can name anyone, with a sheet or without.

    [[condition: soaked]] [[condition Aelfstan: poisoned, lame]] [[condition]]
    """
    if not (what or words):
        parts = look_up(table, "condition", pick=partial(_about, who))
        named = ([(subject_of(table.state, page), page.name) for page in part] for part in parts)
        answer_in_parts(table, "notebook.conditions", *named)
        return
    if what and words and not who:
        require_qm(table, "give a condition to someone else")
        check_name(table, what)
        about = name = what
    else:
        sheet = _own(table, who)
        about, name = sheet.key, sheet.name
    conditions = at_commas(", ".join([what, words]) if who or not words else words)
    if not conditions:
        raise Refusal("It needs the condition, after a colon.")
    table.entry.aside = False
    for place, each in enumerate(conditions):
        check_name(table, each)
        jot(table, "condition", place, about=about, name=each)
    table.tell(EVERYONE, "notebook.afflicted", name=name, conditions=conditions)


def _about(who: Sheet | None, found: list[NotebookPage]) -> list[NotebookPage]:
    return [page for page in found if not who or page.about == who.key]


def _own(table: Table, who: Sheet | None) -> Sheet:
    """Return the character to write about, hiding the command if it is an NPC not yet met."""
    if who and not table.by_qm and table.author.key not in who.players:
        raise Refusal(f"{who.name} is not your character.")
    sheet = table.credit(who) if who else table.actor(Sheet)
    if not sheet.is_known:
        table.hide(QM_ONLY)
    return sheet
