"""Adding to the notebook, and crossing things out of it."""

import re
from typing import Any

from pbp.commands.notebook.answers import pages_here, thread_here
from pbp.commands.notebook.pages import (
    Jotting,
    NotebookPage,
    Section,
    called,
    gathered,
    jottings,
    subject_of,
)
from pbp.game.audience import EVERYONE, Thread, with_qm
from pbp.game.grammar import SECRETLY
from pbp.game.names import fold, unknown
from pbp.game.sheet import LONGEST_NAME, Sheet
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

_ASKS_FOR_PRIVACY = Regex(rf"{SECRETLY}|^(?:secret|private|hidden)\b|\bhidden$")
_NAMED: tuple[Section, ...] = ("lore", "clock", "condition", "loot")


def jot(
    table: Table, section: Section, place: int = 0, *, thread: Thread | None = None, **fields: Any
) -> None:
    """Write in `thread`, or else the running command's. `place` tells its jottings apart."""
    entry = table.entry.id
    table.state.put(
        Jotting(
            key=f"{section}/{entry}/{place}",
            section=section,
            entry=entry,
            post=table.post,
            author=table.author.key,
            thread=thread or thread_here(table),
            **fields,
        )
    )


def announce(table: Table, kind: str, /, **facts: Any) -> None:
    """Tell the thread what was written down, in a note that goes if the post is retracted."""
    table.tell(EVERYONE, kind, category="notebook", **facts)


def require_qm(table: Table, what: str) -> None:
    if not table.by_qm:
        raise Refusal(f"Only the QM can {what}.")


def check_name(table: Table, name: str) -> None:
    """Refuse a name that is unusable, or that may be a request for secrecy in the wrong place."""
    is_quoted = re.search('["“]', table.invocation.typed.partition(":")[0])
    if _ASKS_FOR_PRIVACY.search(fold(name)) and not (is_quoted or thread_here(table).is_private):
        table.hide(with_qm(table.author.key))
        how = "start the command with “secret”" if table.by_qm else "send it as a “note”"
        raise Refusal(
            f"If this is a secret, {how}. If “{name}” is only its name, put that in double quotes."
        )
    if not fold(name) or len(name) > LONGEST_NAME:
        raise Refusal(f"It needs a name of up to {LONGEST_NAME} letters, before any colon.")


def page_here(table: Table, section: Section, name: str) -> NotebookPage | None:
    """The page that a jotting of this very name would join."""
    return next((p for p in pages_here(table, section) if fold(p.name) == fold(name)), None)


def the_one(table: Table, typed: str, found: list[NotebookPage]) -> NotebookPage:
    if len(found) > 1:
        if any(page.is_private for page in found):
            table.hide(with_qm(table.author.key))
        options = " or ".join(_in_full(table, page) for page in found)
        raise Refusal(f"“{typed}” could be {options}. Say which.")
    return found[0]


def _in_full(table: Table, page: NotebookPage) -> str:
    return f"{subject_of(table.state, page) or page.section} {page.name}"


@verb(
    aside=True,
    aliases=("lore remove", "npc remove", "clock remove", "condition remove", "condition end"),
)
def cross_out(table: Table, name: str, *, condition: Text = "") -> None:
    """Take some lore, an NPC, a clock, a condition or some loot out of the notebook.

    A player can cross out what they wrote, and their own hero's conditions. Where there is a
    public part and a private one, the part in this thread goes first.

    [[cross out Wantage]] [[cross out Aelfstan: poisoned]]
    """
    typed = f"{name} {condition}".strip()
    known = gathered(jottings(table.state, table.author, *_NAMED))
    if not (found := [page for page in known if _is_meant(table, typed, page)]):
        found = called(typed, known)
    if not found:
        raise unknown("notebook entry", typed, [page.name for page in pages_here(table, *_NAMED)])
    page = the_one(table, typed, found)
    if not (allowed := [each for each in page.jottings if _may_cross_out(table, each)]):
        raise Refusal(f"Only the QM, or whoever wrote it, can cross out “{typed}”.")
    here = thread_here(table)
    thread = here if any(each.thread == here for each in allowed) else allowed[0].thread
    crossed = NotebookPage(tuple(each for each in allowed if each.thread == thread))
    for each in crossed.jottings:
        table.state.remove(each)
    if thread != here:
        table.move_to(thread)
    table.entry.aside = page.section == "lore"
    who = subject_of(table.state, page)
    table.tell(EVERYONE, "notebook.crossed_out", name=crossed.name, who=who)


def _is_meant(table: Table, typed: str, page: NotebookPage) -> bool:
    """Whether `typed` is a page's name with its section or subject in front, as in `loot rope`."""
    words, name = fold(typed), fold(page.name)
    if not (before := words.removesuffix(f" {name}")) or before == words:
        return False
    sheet = table.state.read_all(Sheet).get(page.about)
    players = map(table.name_of, sheet.players) if sheet else ()
    owners = [page.section, subject_of(table.state, page), *players]
    return any(f"{fold(owner)} ".startswith(f"{before} ") for owner in owners)


def _may_cross_out(table: Table, jotting: Jotting) -> bool:
    own_heroes = [sheet.key for sheet in table.characters_of(table.author.key)]
    return table.by_qm or jotting.author == table.author.key or jotting.about in own_heroes
