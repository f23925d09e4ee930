"""The world in writing: its premise and date, its places and its people."""

from functools import partial

from pbp.commands.glossary import on_own_sheet
from pbp.commands.notebook.answers import answer_in_parts, look_up, thread_here
from pbp.commands.notebook.pages import NotebookPage, called
from pbp.commands.notebook.writing import announce, check_name, jot, page_here, require_qm
from pbp.game.names import fold, nearest
from pbp.game.table import Table
from pbp.game.values import Passage, Text
from pbp.game.verbs import verb
from pbp.refusal import ForTheQM, Refusal


@verb(aside=True, aliases=("notebook", "who is"))
def lore(table: Table, name: str = "", *, replace: bool = False, words: Passage = "") -> None:
    """Write an entry in the notebook, read one, or list them all.

    More words under the same name are added to the entry, unless you say “replace”. The QM's
    “secret lore” is only for the QMs, and what is written in a private thread stays as private.

    [[lore Wantage: a market town]] [[lore Wantage]] [[lore]] [[lore Wantage replace: a ruin]]
    """
    _write_or_read(table, name, words, replace=replace, npc=False)


@verb(aside=True, aliases=("npcs",))
def npc(table: Table, name: str = "", *, replace: bool = False, words: Passage = "") -> None:
    """Write down someone who needs no scores, read of them, or list everyone.

    It is lore about a person, and works in the same way.

    [[npc Reeve: sour, and missing a thumb]] [[npc Reeve]] [[npc]]
    """
    _write_or_read(table, name, words, replace=replace, npc=True)


def _write_or_read(table: Table, name: str, words: str, *, replace: bool, npc: bool) -> None:
    if words:
        _write(table, name, words, replace=replace, npc=npc)
    elif replace:
        raise Refusal("It needs the new words, after a colon.")
    elif name:
        _read(table, name)
    else:
        listed = look_up(table, "lore", pick=partial(_in_order, only_npcs=npc))
        answer_in_parts(table, "notebook.contents", *listed, only_npcs=npc)


def _write(table: Table, name: str, words: str, *, replace: bool, npc: bool) -> None:
    if not name:
        raise Refusal(
            "Give the entry a name, as in [[lore Wantage: a market town]], or keep it for yourself "
            "with [[note: your words]]."
        )
    check_name(table, name)
    if table.acting_as:
        raise Refusal("A name with “as” in it needs double quotes around it.")
    page = page_here(table, "lore", name)
    if page and replace:
        name, npc = page.name, npc or page.is_npc
        for each in page.jottings:
            if each.thread == thread_here(table) and (
                table.by_qm or each.author == table.author.key
            ):
                table.state.remove(each)
    jot(table, "lore", name=name, words=words, npc=npc)
    added, private = bool(page) and not replace, thread_here(table).is_private
    announce(table, "notebook.written", name=name, words=words, added=added, private=private)


def _read(table: Table, name: str) -> None:
    here, apart = look_up(table, "lore", pick=partial(called, name))
    if not (here or apart):
        listed, _ = look_up(table, "lore")
        if not (meant := nearest(name, (page.name for page in listed), cutoff=0.75)):
            _look_elsewhere(table, name)
            return
        here, apart = look_up(table, "lore", pick=partial(called, meant))
    answer_in_parts(table, "notebook.entries", here, apart)


def _look_elsewhere(table: Table, name: str) -> None:
    """Answer from the author's sheet or from the story, when the notebook has no such entry."""
    if entry := on_own_sheet(table, name):
        table.reply("help.term", meaning=entry)
        return
    if search := table.ruleset.vocabulary.get("search"):
        search.run(table, name)
        if any(note.kind == "lookups.search" for note in table.entry.notes):
            return
    raise ForTheQM(
        f"The notebook has nothing called “{name}”. To write an entry, put a colon after its name: "
        "[[lore Wantage: a market town]].",
        "[[lore]] lists what the notebook has.",
    )


def _in_order(found: list[NotebookPage], *, only_npcs: bool) -> list[NotebookPage]:
    wanted = (page for page in found if page.is_npc or not only_npcs)
    return sorted(wanted, key=lambda page: fold(page.name))


@verb(aside=True)
def premise(table: Table, *, words: Passage = "") -> None:
    """Read what the game is about. The QM gives words to set it.

    It opens each recap, a new player's welcome and the chronicle.

    [[premise: Wessex in 878, and the Danes hold the fords]] [[premise]]
    """
    if not words:
        known = look_up(table, "premise")
        answer_in_parts(table, "notebook.premise", *known)
        if not (any(known) or table.by_qm) and (recap := table.ruleset.vocabulary.get("recap")):
            recap.run(table)
        return
    require_qm(table, "give the premise")
    jot(table, "premise", words=words)
    announce(table, "notebook.premise_set", words=words)


@verb(aside=True)
def date(table: Table, day: str = "", *, words: Text = "") -> None:
    """Ask what day it is in the story. The QM gives any words to set it.

    [[date]] [[date: the third day of Lent, 878]]
    """
    if not (day or words):
        answer_in_parts(table, "notebook.date", *look_up(table, "date"))
        return
    require_qm(table, "set the date")
    words = ": ".join(filter(None, [day, words]))
    table.entry.aside = False
    jot(table, "date", words=words)
    announce(table, "notebook.date_set", words=words)
