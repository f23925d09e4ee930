"""Making a character by mail, and changing one."""

from typing import Annotated

from pbp.commands import characters
from pbp.commands.characters import enrol, may_create
from pbp.commands.importing import read_typed
from pbp.game.members import Role
from pbp.game.names import fold
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.typed_sheet import TypedSheet
from pbp.game.values import Passage, Reads, Text, at_commas
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.rulesets.systems.definition import spoken
from pbp.rulesets.systems.reading import SheetReader, sections_of
from pbp.rulesets.systems.sheet import Gauge, SystemSheet

_NAME_LINE = Regex(r"(?im)^ *name ?: *(.*\S)")


@verb()
def create(table: Table, name: str = "", *, sheet: Passage = "") -> None:
    """Make your character: a name, and then any of the sheet, on lines or between semicolons.

    “create” alone sends a sheet to fill in. What you leave out starts as the rules say, and
    “update” changes it later.

    [[create: Odda Reed]]
    """
    if table.by_qm:
        raise Refusal("For a player's sheet or an NPC's, use “sheet import”.")
    if not (name or sheet):
        table.entry.aside = True
        assert issubclass(table.ruleset.sheet, SystemSheet)
        table.reply("system.blank", category="lookup", **table.ruleset.sheet.blank())
        return
    if sheet and "," in name:  # the colon was a field's, as in `Odda, playbook: Driver`
        name, sheet = "", f"{name}: {sheet}"
    elif not sheet:
        name, sheet = "", name
    typed, made = read_typed(table, f"{name}\n{_on_lines(sheet, name_first=not name)}".strip())
    if made.xp or made.glory:
        raise Refusal("Only the QM gives experience and Glory. Leave those lines out.")
    if may_create(table):
        made.players, made.status = [table.author.key], "active"
        enrol(table, made)
        table.tell(made.audience, "system.created", sheet=made, player=table.author.name)
        notes = [line for line in typed.left_over() if line.section != "notes"]
        if notes or typed.disagreements:
            table.reply("characters.read", notes=notes, disagreements=typed.disagreements)
        if isinstance(made, SystemSheet) and (untouched := _groups_left_blank(made)):
            table.reply("system.still_to_fill", groups=untouched)
        if isinstance(made, SystemSheet) and (empty := [g for g in made.gauges() if g.most == 0]):
            table.reply("system.no_most", title=empty[0].title)


def _groups_left_blank(sheet: SystemSheet) -> dict[str, list[Gauge]]:
    """The sheet's groups of numbers, if every one is still as it is on a blank sheet."""
    groups = {title: gauges for title, gauges in sheet.groups().items() if gauges}
    return groups if sheet.groups() == sheet.blank()["groups"] else {}


@verb()
def update(table: Table, *, lines: Passage) -> None:
    """Rewrite parts of your sheet, in the open. Type them as the sheet has them.

    [[update: Look: tall, and always damp]]
    """
    sheet = table.actor(SystemSheet)
    lines = _on_lines(lines)
    new_name = next((name for name in _NAME_LINE.findall(lines) if name != sheet.name), None)
    if new_name:
        characters.rename.run(table, in_full=new_name)
    if (others := _NAME_LINE.sub("", lines)).strip() or not new_name:
        changes = _write(sheet, others)
        table.tell(sheet.audience, "system.updated", name=sheet.name, changes=changes)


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

    A dot reaches inside a group, commas separate a list, and “none” removes a value.

    [[set Aelfstan xp 12: miscounted]] [[set Aelfstan aliases Alf, Elf: his nicknames]]
    """
    sheet = table.credit(table.sheet(who.key, SystemSheet))
    group, _, inner = field.rpartition(".")
    name = sheet.system.meant_by(inner)
    if fold(field.partition(".")[0]) in Sheet.model_fields:
        characters.set_.run(table, who, field, value, reason=reason)
        return
    if name in sheet.system.worked_out:
        raise Refusal(f"The rules work out {spoken(name)} from other fields. Set one of those.")
    was = sheet.numbers().get(name, sheet.stored.get(name))
    if fold(value) == "none" and name in sheet.stored and name not in sheet.system.fields:
        del sheet.stored[name]
        sheet.grouped.pop(name, None)
    else:
        _write(sheet, f"{spoken(group)}\n{spoken(inner)}: {value}")
    table.tell(
        sheet.audience,
        "characters.set",
        name=sheet.name,
        field=spoken(name),
        was=was,
        now=value,
        reason=reason,
    )


def _write(sheet: SystemSheet, text: str) -> list[tuple[str, object, object]]:
    """Write typed text on to a sheet, and return each change as (name, before, after)."""
    typed, was = TypedSheet(text, sections_of(sheet.system)), dict(sheet.stored)
    SheetReader(sheet, typed).read()
    for line in typed.left_over():
        names = [*sheet.system.fields, *sheet.system.members]
        raise Refusal(
            f"A sheet has no place for “{line.typed}”. Write a name, a colon and the value. "
            f"The names are: {', '.join(map(spoken, names[:40]))}."
        )
    if typed.disagreements:
        raise Refusal(typed.disagreements[0])
    if was == sheet.stored:
        raise Refusal("That leaves the sheet as it is.")
    now = sheet.stored.items()
    return [(spoken(name), was.get(name), value) for name, value in now if value != was.get(name)]


def _on_lines(text: str, *, name_first: bool = False) -> str:
    """Split a sheet that was typed on one line, such as `Odda, cool +1; Gear: rope, lamp`."""
    first, newline, rest = text.strip().partition("\n")
    if newline and ";" not in first:
        return text
    lines = " ".join([first, *rest.split("\n")]).split(";")
    if name_first and len(pieces := at_commas(lines[0])) > 1 and _is_no_title(pieces[1]):
        lines[:1] = [pieces[0], ", ".join(pieces[1:])]
    return "\n".join(lines)


def _is_no_title(words: str) -> bool:
    """Whether what follows a name's comma is no part of it, as `Lady of Ely` or `Jr` may be."""
    return words[-1].isdigit() or ":" in words or words.lower().startswith(("a ", "an "))
