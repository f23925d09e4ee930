"""Clocks: a danger or a project that fills up, a segment at a time."""

from functools import partial
from typing import Annotated

from pbp.commands.notebook.answers import answer_in_parts, look_up, pages_here
from pbp.commands.notebook.pages import NotebookPage, called, pages
from pbp.commands.notebook.writing import check_name, jot, page_here, require_qm, the_one
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.members import Role
from pbp.game.names import Misspelt, nearest
from pbp.game.table import Table
from pbp.game.values import Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal

MOST_SEGMENTS = 100

Segments = Annotated[int, between(1, MOST_SEGMENTS)]
Ticks = Annotated[int, between(-MOST_SEGMENTS, MOST_SEGMENTS)]


@verb(aside=True, aliases=("clocks",))
def clock(table: Table, name: str = "", segments: Segments | None = None) -> None:
    """See how the clocks stand. The QM gives a name and a size to start one, or to resize it.

    A “secret clock” is only for the QMs.

    [[clock Alarm 6]] [[clock]]
    """
    if segments is None:
        here, apart = look_up(table, "clock", pick=partial(called, name) if name else list)
        if name and not (here or apart):
            raise _no_clock(table, name)
        answer_in_parts(table, "notebook.clocks", here, apart)
        return
    require_qm(table, "start a clock")
    check_name(table, name)
    ticks = page.amount if (page := page_here(table, "clock", name)) else 0
    table.entry.aside = False
    jot(table, "clock", name=name, size=segments)
    table.tell(EVERYONE, "notebook.ticked", name=name, ticks=min(ticks, segments), size=segments)


@verb(by=Role.QM)
def tick(table: Table, name: str = "", times: Ticks = 1, *, reason: Text = "") -> None:
    """Fill a segment of a clock, or several. A negative number winds it back.

    A secret clock ticks in secret, whatever post you tick it in.

    [[tick Alarm]] [[tick Alarm 2: the dogs are barking]]
    """
    if name.lstrip("+-").isdecimal() and times == 1:  # as in [[tick 2]]
        name, times = "", int(name)
    known = pages(table.state, table.author, "clock")
    if not (found := called(name, known) if name else known):
        raise _no_clock(table, name)
    whole = the_one(table, name or "tick", found)
    if not page_here(table, "clock", whole.name):
        table.narrow_to(whole.jottings[0].thread)
    if not (page := page_here(table, "clock", whole.name)):
        raise Refusal("That clock belongs to another private thread. Tick it there.")
    ticks = _within(page, page.amount + times)
    if ticks == page.amount:
        raise Refusal(f"{page.name} stands at {ticks} of {page.size} already.")
    table.rely_on(page.jottings[0])
    # The sum of the jottings can be past the ends, if the clock has been made smaller.
    jot(table, "clock", name=page.name, amount=ticks - sum(each.amount for each in page.jottings))
    table.tell(
        EVERYONE, "notebook.ticked", name=page.name, ticks=ticks, size=page.size, reason=reason
    )
    if whole != page:
        in_all = _within(whole, whole.amount + ticks - page.amount)
        table.tell(QM_ONLY, "notebook.ticked_in_all", ticks=in_all, size=whole.size, secret=True)


def _within(page: NotebookPage, ticks: int) -> int:
    return max(0, min(ticks, page.size))


def _no_clock(table: Table, name: str) -> Refusal:
    names = [page.name for page in pages_here(table, "clock")]
    if meant := nearest(name, names):
        return Misspelt(f"There is no clock called “{name}”.", name, meant)
    how = " Start one with its name and size: [[clock Alarm 6]]." if table.by_qm else ""
    return Refusal(f"There is no such clock.{how}")
