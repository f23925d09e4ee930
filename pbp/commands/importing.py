"""Importing a sheet as a QM typed it."""

from pydantic import ValidationError

from pbp.commands.characters import enrol
from pbp.game.audience import QM_ONLY
from pbp.game.members import Member, Role
from pbp.game.names import fold
from pbp.game.sheet import SLOTS, Belief, Sheet, Slot
from pbp.game.state import Fields, explain
from pbp.game.table import Table
from pbp.game.typed_sheet import TypedSheet
from pbp.game.values import Passage
from pbp.game.verbs import verb
from pbp.refusal import Refusal

_SECTIONS = {"beliefs": ("belief",), "notes": ("note",)}
NO_PLAN = "(no plan yet)"


@verb(by=Role.QM, aside=True, private=True)
def sheet_import(
    table: Table, player: Member | None = None, *, npc: bool = False, sheet: Passage
) -> None:
    """Read a typed sheet, for a player or as an NPC. It updates a living namesake's.

    Whatever the typed sheet does not mention is kept. To empty a list or a belief, write “none”.
    """
    if bool(player) == npc:
        raise Refusal("Say whose sheet this is: a player's name, or “npc”.")
    if npc:
        table.hide(QM_ONLY)
    typed, read = read_typed(table, sheet)
    living = (s for s in table.nameable() if s.status == "active" or s.status == read.status)
    if old := next((s for s in living if fold(s.name) == fold(read.name)), None):
        if old.npc != npc or (player and player.key not in old.players):
            raise Refusal(
                f"{old.name} is already in the game, and is not {'an NPC' if npc else 'theirs'}. "
                "Use another name, or hand the character over with “assign”."
            )
        typed, read = read_typed(table, sheet, old)  # only now is it known whose sheet this is
        table.credit(table.state.put(read))
    else:
        read.players, read.npc = [player.key] if player else [], npc
        if player and (others := table.characters_of(player.key)):
            typed.disagreements.append(f"{player.name} also still plays {others[0].name}.")
        enrol(table, read)

    table.tell(read.audience, "characters.imported", sheet=read, player=player, again=bool(old))
    typed.disagreements += table.ruleset.objections(table, read)
    notes = [line for line in typed.left_over() if line.section != "notes"]
    if notes or typed.disagreements:
        table.tell(QM_ONLY, "characters.read", notes=notes, disagreements=typed.disagreements)


def read_typed(table: Table, text: str, old: Sheet | None = None) -> tuple[TypedSheet, Sheet]:
    typed = TypedSheet(text, {**_SECTIONS, **table.ruleset.sections}, old)
    common = _common_fields(typed) | {"beliefs": _beliefs(typed, old)}
    try:
        own = table.ruleset.read_sheet(typed, table.house).model_dump(exclude_unset=True)
        if (glory := typed.number("glory")) is not None:
            common["glory"] = glory
        fields = (old.model_dump() if old else {}) | own | common | {"notes": _notes(typed, old)}
        return typed, table.ruleset.sheet.model_validate(fields)
    except ValidationError as error:
        raise Refusal(f"The sheet cannot be right: {explain(error)}.") from None


def _common_fields(typed: TypedSheet) -> Fields:
    fields: Fields = {}
    if (xp := typed.number("xp", "experience", "experience points")) is not None:
        fields["xp"] = xp
    if line := typed.field("also known as", "aka", "alias", "aliases"):
        fields["aliases"] = [alias.strip() for alias in line.value.split(",") if alias.strip()]
    for line in typed.lines:
        if line.label == "status" and fold(line.value) in ("active", "dead", "retired"):
            fields["status"] = fold(line.value)
            typed.take([line])
    return fields


def _beliefs(typed: TypedSheet, old: Sheet | None) -> dict[Slot, Belief]:
    beliefs = dict(old.beliefs) if old else {}
    for slot in SLOTS:
        if line := typed.field(slot, f"{slot} belief"):
            belief = Belief.read(line.value.removesuffix(NO_PLAN))
            if fold(belief.declaration) == "none":
                beliefs.pop(slot, None)
            elif fold(belief.declaration) not in ("", "none yet"):
                beliefs[slot] = belief
    return beliefs


def _notes(typed: TypedSheet, old: Sheet | None) -> list[str]:
    """Return a sheet's notes.

    Unread lines join the old notes, and a Notes section replaces them.
    """
    kept = old.notes if old and "notes" not in typed.mentioned else []
    lines = (line.typed.removeprefix("- ") for line in typed.left_over())
    return kept + [line for line in lines if line not in kept and fold(line) != "none"]
