"""Characters: showing them, correcting them, and who plays them."""

import re
from itertools import count
from typing import Annotated, Any, ClassVar, TypeVar

from pbp.commands.sheet_parts import part_of
from pbp.game.audience import EVERYONE, with_qm
from pbp.game.invocation import Invocation
from pbp.game.ledger import Change
from pbp.game.members import Member, Role
from pbp.game.names import choose, fold, unknown
from pbp.game.requests import Request
from pbp.game.sheet import Sheet
from pbp.game.state import Record
from pbp.game.table import Table
from pbp.game.values import Reads, Text
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

S = TypeVar("S", bound=Sheet)

_ONESELF = Regex(r"(?:me|myself|(?:my )?(?:character|hero|name))?")
_RENAMING = Regex(
    r"(?P<whom>(?:.+ )?to |me |myself |(?:my|our|the) \w+ )?(?P<new>.*?)(?:,? please)?"
)
_PREAMBLE = Regex(
    r"^(?:(?:an?|my|new|me|myself|player|character|char|hero|pc|sheet|please|one)(?:,? +|$))*"
    r"(?:(?:called|named) +)?",
    re.I,
)


class Leave(Record):
    """The QM's permission for a member to make one more character, keyed by the member."""

    kind: ClassVar[str] = "leave"


class SteppedDown(Record):
    """Marks a member who retired their own character, perhaps only to roll a better one."""

    kind: ClassVar[str] = "stepped_down"


class AskedLeave(Request):
    kind: ClassVar[str] = "asked_leave"

    member: str
    command: Invocation

    def grant(self, table: Table) -> None:
        table.state.put(Leave(key=self.member))
        table.tell(self.audience, "characters.leave_given", who=table.name_of(self.member))
        table.follow_up(self.command, by=self.member)


def may_create(table: Table) -> bool:
    """Whether the author may start a character now. If not, the QM is asked for permission."""
    member = table.author.key
    if table.by_qm or not (table.characters_of(member) or table.state.get(SteppedDown, member)):
        return True
    if leave := table.state.get(Leave, member):
        table.state.remove(leave)
        table.state.remove(SteppedDown(key=member))
        return True
    if any(asked.member == member for asked in table.state.read_all(AskedLeave).values()):
        raise Refusal("You have already asked the QM for leave to play another character.")
    playing = [sheet.name for sheet in table.characters_of(member)]
    table.tell(with_qm(member), "characters.leave_asked", who=table.author.name, playing=playing)
    AskedLeave.open(table, member=member, command=table.invocation)
    return False


def enrol(table: Table, sheet: S) -> S:
    """Bring a new character into the game, under a key of its own."""
    _check_is_free(table, sheet.name)
    stem = fold(sheet.name).replace(" ", "-")
    keys = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
    sheet.key = next(key for key in keys if not table.state.get(Sheet, key))
    return table.credit(table.state.put(sheet))


def _check_is_free(table: Table, name: str, own: str | None = None) -> None:
    if not fold(name):
        raise Refusal(f"“{name}” will not do as a name: it needs a letter.")
    for other in table.nameable():
        if other.status == "active" and fold(other.name) == fold(name) and other.key != own:
            raise Refusal(f"There is already a character called {other.name}.")


def sheet_text(table: Table, sheet: Sheet) -> str:
    return _in_words(table, sheet, "sheet")


def glance(table: Table, sheet: Sheet) -> str:
    """The sheet in one line."""
    return _in_words(table, sheet, "glance")


def _in_words(table: Table, sheet: Sheet, macro: str) -> str:
    facts = {"sheet": sheet.shown(table.house), "house": table.house}
    return table.phrase(f"{table.ruleset.name}.{macro}", facts)


def readable(table: Table, sheet: Sheet) -> Sheet:
    if sheet.npc and not table.by_qm:
        raise Refusal(f"Only the QM can read the sheet of {sheet.name}.")
    return sheet


@verb(aside=True, aliases=("sheet show",))
def sheet(table: Table, who: Sheet | None = None, *, only: str = "") -> None:
    """Send yourself your character's sheet, or a comrade's.

    [[sheet]] [[sheet only inventory]]
    """
    own = [] if table.acting_as else table.characters_of(table.author.key)
    for shown in [who] if who else own or [table.actor(Sheet)]:
        text = sheet_text(table, readable(table, shown))
        if only and (part := part_of(text, only)):
            text = f"{shown.name}\n{part}"
        elif only:
            lacking = table.phrase("characters.no_such_part", {"name": shown.name, "part": only})
            text = f"{lacking}\n\n{text}"
        table.reply("characters.sheet", text=text, secret=shown.npc)


@verb(by=Role.QM)
def set_(
    table: Table,
    who: Sheet,
    field: Annotated[str, Reads(lambda table, word: word, one_word=True)],
    value: str,
    *,
    reason: Text,
) -> None:
    """Set any field of a sheet, with the reason on the record.

    A dot reaches inside a field, commas separate a list, and “none” removes a value.

    [[set Aelfstan xp 12: miscounted]] [[set Aelfstan aliases Alf, Elf: his nicknames]]
    """
    fields = who.model_dump(mode="json", exclude={"key", "players"})
    path = _path_to(fields, field, who.derived(table.house))
    was: Any = fields
    for step in path:
        was = was.get(step) if isinstance(was, dict) else None
    new: Any = None if fold(value) == "none" else value
    if isinstance(was, list):
        new = [item.strip() for item in value.split(",") if item.strip()] if new else []
    table.state.rewrite(Sheet.kind, who.key, {path: new})
    changed = table.credit(table.sheet(who.key))
    now = table.state.value_at(Change(kind=Sheet.kind, key=who.key, path=path))
    table.tell(
        changed.audience,
        "characters.set",
        name=who.name,
        field=".".join(path),
        was=was,
        now=now if isinstance(now, int) else value,  # the sheet may have bounded it
        reason=reason,
    )
    table.ruleset.on_set(table, who, changed)
    table.ruleset.on_glory(table, changed)


def _path_to(fields: dict[str, Any], typed: str, derived: dict[str, Any]) -> tuple[str, ...]:
    first, *deeper = typed.replace("_", " ").split(".")
    inner = [
        (name, key)
        for name, value in fields.items()
        if isinstance(value, dict)
        for key in value
        if fold(key) == fold(first)
    ]
    path: tuple[str, ...]
    if fold(first) in map(fold, fields):
        path = (choose("field", first, fields),)
    elif len(inner) == 1:
        path = inner[0]
    elif fold(first) in map(fold, derived):
        raise Refusal(f"The rules work out {typed} from other fields. Set one of those.")
    else:
        raise unknown("field", first, fields)

    holder: Any = fields
    for step in path:
        holder = holder[step]
    for step in deeper:
        if not isinstance(holder, dict):
            raise Refusal(f"{'.'.join(path)} has no part called “{step}”.")
        key = next((key for key in holder if fold(key) == fold(step)), step.lower())
        path, holder = (*path, key), holder.get(key, {})
    return path


@verb(by=Role.QM, public=True, table_only=True)
def assign(table: Table, who: Sheet, player: Member, *, only: bool = False) -> None:
    """Let a player run a character, beside its other players or, with “only”, in their place.

    An NPC that is assigned joins the party, and its sheet is no longer secret.

    [[assign Aelfstan Ann]]
    """
    who.players = list(dict.fromkeys([*([] if only else who.players), player.key]))
    who.npc = False
    table.credit(who)
    table.tell(EVERYONE, "characters.assigned", sheet=who, players=map(table.name_of, who.players))


@verb(by=Role.QM, public=True, table_only=True)
def introduce(table: Table, who: Sheet) -> None:
    """Let players name an NPC in their commands. Its sheet stays secret.

    [[introduce Wulfric]]
    """
    if who.is_known:
        raise Refusal(f"The players already know of {who.name}.")
    who.known = True
    table.tell(EVERYONE, "characters.introduced", sheet=table.credit(who))


@verb()
def rename(table: Table, name: str = "", *, in_full: Text = "") -> None:
    """Change your character's name.

    [[rename: Osric]]
    """
    sheet = table.actor(Sheet)
    named = _RENAMING.fullmatch(name)
    assert named
    whom, new = (name, in_full) if in_full else (named["whom"] or "", named["new"])
    if not new:
        raise Refusal("Give the new name, as in [[rename: Osric]].")
    whom = re.sub(r"(?:^| )to$", "", fold(whom))
    if not (_ONESELF.fullmatch(whom) or f" {whom} " in f" {fold(sheet.name)} "):
        raise Refusal(f"“rename” changes {sheet.name}’s own name, as in [[rename: Osric]].")
    _check_is_free(table, new, sheet.key)
    faults = table.ruleset.objections(table, sheet)
    was, sheet.name = sheet.name, new
    for fault in table.ruleset.objections(table, sheet)[len(faults) :]:
        table.limit(False, fault)
    table.tell(sheet.audience, "characters.renamed", was=was, name=new)


@verb()
def retire(table: Table, *, dead: bool = False, reason: Text = "") -> None:
    """Take a character out of play. They stay in the history, and their player can make another.

    After retiring your own, the next needs the QM's leave.

    [[retire: he goes home to his fields]] [[retire dead as Aelfstan: drowned at the ford]]
    """
    retired = table.actor(Sheet)
    retired.status = "dead" if dead else "retired"
    if not table.by_qm:
        table.state.ensure(SteppedDown, table.author.key)
    table.tell(retired.audience, "characters.retired", sheet=retired, reason=reason)


def without_preamble(words: str) -> str:
    """Drop the filler from words such as `a new character called Osgar`, leaving the name."""
    return _PREAMBLE.sub("", words, count=1)
