"""Beliefs, and the Experience Dice and Glory that they earn. A player claims; only the QM pays."""

from typing import Annotated, ClassVar

from pbp.game.house import Reward
from pbp.game.members import Role
from pbp.game.requests import Request
from pbp.game.sheet import Belief, Event, Sheet, Slot
from pbp.game.table import Table
from pbp.game.values import Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal

Amount = Annotated[int, between(0, 100)]


class Claim(Request):
    kind: ClassVar[str] = "claim"

    character: str
    slot: Slot
    event: Event
    belief: Belief
    """As it stood when claimed: the player may declare its successor straight away."""
    reason: str

    def grant(
        self, table: Table, glory: int | None = None, dice: int | None = None, reason: str = ""
    ) -> None:
        table.state.remove(self)
        sheet = table.sheet(self.character)
        if self.event in ("fulfilled", "abandoned") and sheet.beliefs.get(self.slot) == self.belief:
            del sheet.beliefs[self.slot]
        usual: Reward = getattr(table.house, self.event)
        glory = usual.glory if glory is None else glory
        dice = usual.dice if dice is None else dice
        _pay(table, sheet, glory, dice, reason or self.reason, self)


@verb()
def belief(table: Table, slot: Slot, *, declaration: Text) -> None:
    """Declare a belief, and after | your plan to act on it.

    A character has three: a short-term goal, one about a comrade, and one about the world.

    [[belief goal: The boar must die | I will track it to its den]]
    """
    sheet = table.actor(Sheet)
    declared, was = Belief.read(declaration), sheet.beliefs.get(slot)
    if not declared.declaration:
        raise Refusal("Put the belief before the | and the plan after it.")
    sheet.beliefs[slot] = declared
    table.tell(sheet.audience, "beliefs.declared", sheet=sheet, slot=slot, belief=declared, was=was)


@verb()
def claim(table: Table, slot: Slot, event: Event, *, reason: Text = "") -> None:
    """Ask the QM to reward a belief that you have fulfilled, upheld, changed or abandoned.

    [[claim goal fulfilled: its head is on the gate]]
    """
    sheet = table.actor(Sheet)
    claimed = _claim_on(table, sheet, slot, event, reason)
    for other in table.state.glance(Claim).values():
        if (other.character, other.slot, other.belief) == (sheet.key, slot, claimed.belief):
            raise Refusal(f"That belief is already claimed, as #{other.key}. It awaits the QM.")
    table.tell(sheet.audience, "beliefs.claimed", sheet=sheet, claim=claimed)
    claimed.summary, claimed.audience = table.entry.notes[0].text, table.entry.notes[0].audience
    table.state.put(claimed)


@verb(by=Role.QM)
def award(
    table: Table,
    who: Sheet,
    slot: Slot | None = None,
    event: Event | None = None,
    *,
    glory: Amount | None = None,
    dice: Amount | None = None,
    reason: Text = "",
) -> None:
    """Pay Experience Dice and Glory, for a belief or for any deed.

    A belief pays the house amounts unless you name others, and settles the player's claim on it.

    [[award Aelfstan goal fulfilled: at last]] [[award Aelfstan glory 1 dice 2: held the ford]]
    """
    if slot and event:
        claims = [c for c in table.state.all(Claim) if (c.character, c.slot) == (who.key, slot)]
        paid = next((c for c in claims if c.event == event), None)
        paid = paid or next(iter(claims), None) or _claim_on(table, who, slot, event, reason)
        paid.event = event
        paid.grant(table, glory, dice, reason)
    elif slot or event:
        raise Refusal("Name the belief and what became of it, such as “goal fulfilled”.")
    elif glory or dice:
        _pay(table, who, glory or 0, dice or 0, reason, None)
    else:
        raise Refusal("Name a belief (“goal fulfilled”) or an amount (“glory 1 dice 2”).")


def _claim_on(table: Table, sheet: Sheet, slot: Slot, event: Event, reason: str) -> Claim:
    if not (held := sheet.beliefs.get(slot)):
        cure = f"Declare one with [[belief {slot}: belief | plan]]."
        if table.by_qm:
            cure = "Name an amount instead, such as “glory 1 dice 2”."
        raise Refusal(f"{sheet.name} has no {slot} belief. {cure}")
    number = table.entry.id
    return Claim(
        key=str(number),
        summary="",
        audience=sheet.audience,
        settled_by=[f"approve {number}", f"deny {number}"],
        character=sheet.key,
        slot=slot,
        event=event,
        belief=held,
        reason=reason,
    )


def _pay(
    table: Table, sheet: Sheet, glory: int, dice: int, reason: str, paid: Claim | None
) -> None:
    table.credit(sheet)
    rolls = []
    if dice:
        keep = f"experience:{sheet.key}"
        rolls.append(table.roll(f"{dice}d6", sheet.audience, keep=keep, label="Experience Dice"))
    points = sum(roll.total for roll in rolls)
    sheet.xp += points
    sheet.glory += glory
    table.tell(
        sheet.audience,
        "beliefs.awarded",
        rolls=rolls,
        sheet=sheet,
        points=points,
        glory=glory,
        claim=paid,
        reason=reason,
    )
    if glory:
        table.ruleset.on_glory(table, sheet)
