"""Answering a look-up, so that private words are never in a mail of a wider thread."""

from collections.abc import Callable
from typing import Any

from pbp.commands.notebook.pages import NotebookPage, Section, gathered, jottings
from pbp.commands.owing import may_repeat
from pbp.game.audience import EVERYONE, Thread
from pbp.game.table import Table


def thread_here(table: Table) -> Thread:
    """Return the thread that the running command's notes go to."""
    return table.thread if table.hidden_to == EVERYONE else Thread.of(table.max_audience)


def fits_here(table: Table, source: Thread) -> bool:
    """Whether words from `source` may be repeated in the running command's thread."""
    here = thread_here(table)
    if here.scene:  # it may be revealed one day, so it takes no other thread's secrets
        return source == here or not source.is_private
    return may_repeat(table, source, here)


def pages_here(table: Table, *sections: Section) -> list[NotebookPage]:
    """The notebook as it may be repeated in this thread."""
    known = jottings(table.state, table.author, *sections)
    return gathered(each for each in known if fits_here(table, each.thread))


def look_up(
    table: Table,
    *sections: Section,
    pick: Callable[[list[NotebookPage]], list[NotebookPage]] = list,
) -> tuple[list[NotebookPage], list[NotebookPage]]:
    """The pages to show in this thread, and those of which the author knows more in private."""
    known = jottings(table.state, table.author, *sections)
    here = pick(gathered(each for each in known if fits_here(table, each.thread)))
    return here, [page for page in pick(gathered(known)) if page not in here]


def answer(table: Table, kind: str, /, *, secret: bool = False, **facts: Any) -> None:
    """Answer a look-up.

    A `secret` answer goes in its own mail, whose replies reach only the QMs.
    """
    table.reply(kind, category="lookup", secret=secret, private=secret, **facts)
    table.entry.notes[-1].quotes_story = True


def answer_in_parts(
    table: Table, kind: str, here: list[Any], apart: list[Any], /, **facts: Any
) -> None:
    """Answer with what fits in this thread, and then in private with whatever does not."""
    if here or not apart:
        answer(table, kind, found=here, **facts)
    if apart:
        answer(table, kind, secret=True, found=apart, **facts)
