"""The party: who they are, what ails them, and the loot that they hold in common."""

import re
from dataclasses import dataclass
from functools import partial

from pbp.commands.characters import glance
from pbp.commands.notebook.answers import answer, answer_in_parts, look_up, pages_here
from pbp.commands.notebook.pages import NotebookPage, called, subject_of
from pbp.commands.notebook.writing import announce, check_name, jot, require_qm, the_one
from pbp.game.audience import EVERYONE, QM_ONLY
from pbp.game.names import fold, unknown
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.values import NUMBER_WORDS, Passage, Text, at_commas
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

_COUNTS = {"a": 1, "an": 1, "the": 1} | NUMBER_WORDS
_COUNTED = Regex(rf"(\d[\d,]{{0,12}}|{'|'.join(_COUNTS)})\s+(?:x\s+)?(\S.*)", re.I)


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


@verb(aside=True, aliases=("loot add",))
def loot(table: Table, things: str = "", *, words: Text = "") -> None:
    """Add to what the party holds in common, or list it.

    [[loot: 30 pennies, a silver cup]] [[loot]]
    """
    if not (things or words):
        answer_in_parts(table, "notebook.loot", *look_up(table, "loot"))
        return
    if things:
        check_name(table, things)
    held, added = pages_here(table, "loot"), _counted(words or things)
    table.entry.aside = False
    for place, (count, name) in enumerate(added):
        same = (page.name for page in held if _singular(page.name) == _singular(name))
        jot(table, "loot", place, name=next(same, name), amount=count or 1)
    table.tell(EVERYONE, "notebook.looted", counted=[(count or 1, name) for count, name in added])


@verb()
def loot_take(table: Table, things: str = "", *, words: Text = "") -> None:
    """Move something from the party's loot to your sheet: so many, or else all of it.

    In a private thread it only leaves the loot, since everyone can read your sheet.

    [[loot take 10 pennies]] [[loot take the silver cup]]
    """
    taken = _take_out(table, things or words)
    has_hero = table.acting_as or (not table.by_qm and table.characters_of(table.author.key))
    if not has_hero:
        return
    if table.max_audience != EVERYONE:
        table.reply("notebook.not_pocketed")
        return
    sheet, qms = table.actor(Sheet), table.qms()
    for page, count in taken:
        is_vouched = all(each.author in qms for each in page.jottings if each.amount > 0)
        table.ruleset.pocket(table, sheet, page.name, count, is_vouched)


@verb(aliases=("loot remove",))
def loot_spend(table: Table, things: str = "", *, words: Text = "") -> None:
    """Strike from the party's loot what is spent or lost. No sheet is changed.

    [[loot spend 10 pennies]]
    """
    _take_out(table, things or words)


def _take_out(table: Table, things: str) -> list[tuple[NotebookPage, int]]:
    held = pages_here(table, "loot")
    taken: list[tuple[NotebookPage, int]] = []
    for place, (count, name) in enumerate(_counted(things)):
        same = [page for page in held if _singular(page.name) == _singular(name)]
        if not (found := same or called(name, held)):
            raise unknown("loot", name, [page.name for page in held])
        page = the_one(table, name, found)
        taken.append((page, count or page.amount))
        if sum(amount for each, amount in taken if each is page) > page.amount:
            raise Refusal(f"The party has only {page.amount:,} {page.name}.")
        for each in (each for each in page.jottings if each.amount > 0):
            table.rely_on(each)
        jot(table, "loot", place, name=page.name, amount=-(count or page.amount))
    table.tell(EVERYONE, "notebook.loot_taken", counted=[(n, page.name) for page, n in taken])
    return taken


def _counted(words: str) -> list[tuple[int | None, str]]:
    """Each thing in “30 pennies, a cup, rope”, with its number if it has one."""
    things: list[tuple[int | None, str]] = []
    for piece in at_commas(re.sub(r"(?i),?\s+and\s+(?=\d|an?\s)", ", ", words)):
        count, name = found.groups() if (found := _COUNTED.fullmatch(piece)) else ("", piece)
        number = _COUNTS.get(count.lower()) or (int(count.replace(",", "")) if count else None)
        if number == 0 or not fold(name) or re.match(r"[-+]\d", name):
            raise Refusal(f"“{piece}” is not an amount of something, such as “30 pennies”.")
        things.append((number, name.rstrip(".")))
    if not things:
        raise Refusal("Say what, as in “30 pennies, a silver cup”.")
    return things


def _singular(name: str) -> str:
    """Strip a word's ending, just enough that “penny” and “pennies” compare equal."""
    return re.sub(r"(?:ies|y|e?s|e)$", "", fold(name))
