"""Beliefs, and the Experience Dice and Glory that they earn. A player claims; only the QM pays."""

from typing import Annotated, ClassVar

from pydantic import BaseModel

from pbp.game.house import Reward
from pbp.game.members import Role
from pbp.game.names import fold
from pbp.game.related import gist
from pbp.game.requests import Request
from pbp.game.sheet import SLOTS, Belief, Event, Sheet, Slot, handle
from pbp.game.sheet_secrets import WaitingChange
from pbp.game.table import Table
from pbp.game.values import Characters, Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.regex import Regex

Payment = Annotated[int, between(0, 100)]

_BEFORE_A_PLAN = Regex(r"(?:[.;]|,? so|, and) (?=I(?: will| shall|['’]ll) )")


class Deed(BaseModel):
    """What became of a belief."""

    key: str = ""
    """The number of the entry that claims or awards it."""
    slot: Slot
    event: Event
    belief: Belief
    """The belief as it stood when claimed, since the player may replace it straight away."""
    reason: str

    def is_about(self, belief: Belief | None) -> bool:
        """Whether this deed is about that belief, ignoring changes of plan or punctuation."""
        return belief is not None and _gist(belief) == _gist(self.belief)

    def reward(
        self, table: Table, sheet: Sheet, glory: int | None, dice: int | None, reason: str
    ) -> None:
        if self.event in ("fulfilled", "abandoned") and self.is_about(sheet.beliefs.get(self.slot)):
            del sheet.beliefs[self.slot]
        usual: Reward = getattr(table.house, self.event)
        glory = usual.glory if glory is None else glory
        dice = usual.dice if dice is None else dice
        _pay(table, sheet, glory, dice, reason or self.reason, self)


class BeliefClaim(Request, Deed):
    kind: ClassVar[str] = "claim"
    business = "own"

    character: str

    def grant(
        self, table: Table, glory: int | None = None, dice: int | None = None, reason: str = ""
    ) -> None:
        table.state.remove(self)
        self.reward(table, table.sheet(self.character), glory, dice, reason)


@verb()
def belief(table: Table, slot: Slot | None = None, *, declaration: Text) -> None:
    """Declare a belief, and after | your plan to act on it.

    A character has three: a short-term goal, one about a comrade, and one about the world. If
    only one is empty, you need not name it.

    [[belief goal: The boar must die | I will track it to its den]]
    """
    sheet = table.actor(Sheet)
    slot = slot or _empty_slot(sheet, declaration)
    with_bar = declaration if "|" in declaration else _BEFORE_A_PLAN.sub("|", declaration, 1)
    declared, was = Belief.read(with_bar), sheet.beliefs.get(slot)
    if not declared.declaration:
        raise Refusal("Put the belief before the | and the plan after it.")
    table.ruleset.check_belief(table, sheet, slot, declaration)
    sheet.beliefs[slot] = declared
    table.tell(sheet.audience, "beliefs.declared", sheet=sheet, slot=slot, belief=declared, was=was)


@verb()
def claim(
    table: Table, slot: Slot | None = None, event: Event = "upheld", *, reason: Text = ""
) -> None:
    """Ask the QM to reward a belief that you have fulfilled, upheld, changed or abandoned.

    If you do not say which of those, it is claimed as upheld, and the QM may judge otherwise.

    [[claim goal fulfilled: its head is on the gate]]
    """
    sheet = table.actor(Sheet)
    slot = slot or _slot_meant(sheet, event, reason, table.prose)
    if _is_being_replaced(table, slot):
        raise Refusal(
            f"Your new {slot} belief is not on the sheet yet, so this would claim the old one. "
            "Send [[reveal sheet]] first."
        )
    deed = _deed(table, sheet, slot, event, reason)
    for other in _claims(table, sheet, slot):
        if other.is_about(deed.belief):
            raise Refusal(f"That belief is already claimed, as #{other.key}. It awaits the QM.")
    table.tell(sheet.audience, "beliefs.claimed", sheet=sheet, claim=deed)
    BeliefClaim.open(table, character=sheet.key, **dict(deed))


@verb(by=Role.QM, aliases=("reward",), synonyms={"experience": "xp", "die": "dice"})
def award(
    table: Table,
    who: Characters,
    slot: Slot | None = None,
    event: Event | None = None,
    *,
    glory: Payment | None = None,
    dice: Payment | None = None,
    xp: Annotated[int, between(1, 9999)] = 0,
    reason: Text = "",
) -> None:
    """Pay one character, several or all in Experience Dice and Glory, for a belief or any deed.

    A belief pays the house amounts unless you name others, and settles the player's claim on it.
    Each character rolls their own dice. “xp” pays points with no roll.

    [[award Aelfstan goal fulfilled: at last]] [[award all glory 1 dice 2: held the ford]]
    """
    if bool(slot) != bool(event):
        raise Refusal("Name the belief and what became of it, such as “goal fulfilled”.")
    if not (slot or glory or dice or xp):
        raise Refusal("Name a belief (“goal fulfilled”) or an amount (“glory 1 dice 2”).")
    if slot and xp:
        raise Refusal("A belief pays “dice”. Give “xp” in an award of its own.")
    first, *others = who
    # Each character gets an entry of their own, which can be undone by itself.
    for sheet in others:
        if slot and event and not _claim_meant(table, sheet, slot, event):
            _deed(table, sheet, slot, event, reason)  # refuses now, before anyone is paid
        arguments = table.invocation.arguments | {"who": handle(sheet.key)}
        own = table.invocation.model_copy(update={"arguments": arguments})
        table.follow_up(own, by=table.author.key)
    if slot and event:
        _award_belief(table, first, slot, event, glory, dice, reason)
    else:
        _pay(table, first, glory or 0, dice or 0, reason, None, xp)


def _award_belief(
    table: Table,
    who: Sheet,
    slot: Slot,
    event: Event,
    glory: int | None,
    dice: int | None,
    reason: str,
) -> None:
    if not (claimed := _claim_meant(table, who, slot, event)):
        _deed(table, who, slot, event, reason).reward(table, who, glory, dice, reason)
        return
    table.move_to(claimed.thread, words=reason)
    asked, claimed.event = claimed.event, event
    claimed.grant(table, glory, dice, reason)
    if asked != event:
        table.tell(who.audience, "beliefs.rejudged", claim=claimed, asked=asked)


def _is_being_replaced(table: Table, slot: Slot) -> bool:
    """Whether the author wrote a new belief for this slot in private, and it is still waiting."""
    return any(
        waiting.member == table.author.key
        and waiting.command.verb == belief.name
        and fold(str(waiting.command.arguments.get("slot", ""))) == slot
        for waiting in table.state.read_all(WaitingChange).values()
    )


def _empty_slot(sheet: Sheet, declaration: str) -> Slot:
    """Return a character's only empty slot, or else refuse with a command for each slot."""
    if len(empty := [slot for slot in SLOTS if slot not in sheet.beliefs]) == 1:
        return empty[0]
    options = " or ".join(f"[[belief {slot}: {declaration}]]" for slot in SLOTS)
    warning = " It replaces any that you hold there." if sheet.beliefs else ""
    raise Refusal(f"Say which of the three beliefs it is: {options}.{warning}")


def _slot_meant(sheet: Sheet, event: Event, reason: str, story: str) -> Slot:
    """Return a character's only belief, or the only one that the reason or the story speaks of."""
    held, said = sheet.beliefs, gist(reason or story) - gist(sheet.name)
    spoken_of = [s for s in held if said & gist(f"{held[s].declaration} {held[s].plan}")]
    slots = spoken_of or list(held) or ["goal"]
    if len(slots) > 1:
        ending = ("" if event == "upheld" else f" {event}") + (f": {reason}" if reason else "")
        options = (f"[[claim {slot}{ending}]] for “{held[slot].declaration}”" for slot in held)
        raise Refusal(f"Say which belief it is for: {', or '.join(options)}.")
    return slots[0]


def _gist(belief: Belief) -> str:
    return fold(belief.declaration) or belief.declaration


def _claims(table: Table, sheet: Sheet, slot: Slot) -> list[BeliefClaim]:
    return [c for c in table.state.all(BeliefClaim) if (c.character, c.slot) == (sheet.key, slot)]


def _claim_meant(table: Table, sheet: Sheet, slot: Slot, event: Event) -> BeliefClaim | None:
    """Find the claim that an award settles: one for this event, or else for the current belief."""
    claims, held = _claims(table, sheet, slot), sheet.beliefs.get(slot)
    same_event = [claim for claim in claims if claim.event == event]
    same_belief = [claim for claim in claims if not held or claim.is_about(held)]
    return next(iter(same_event or same_belief), None)


def _deed(table: Table, sheet: Sheet, slot: Slot, event: Event, reason: str) -> Deed:
    if not (held := sheet.beliefs.get(slot)):
        cure = f"Declare one with [[belief {slot}: belief | plan]]."
        if table.by_qm:
            cure = "Name an amount instead, such as “glory 1 dice 2”."
        raise Refusal(f"{sheet.name} has no {slot} belief. {cure}")
    return Deed(key=str(table.entry.id), slot=slot, event=event, belief=held, reason=reason)


def _pay(
    table: Table, sheet: Sheet, glory: int, dice: int, reason: str, paid: Deed | None, xp: int = 0
) -> None:
    table.credit(sheet)
    rolls = []
    if dice:
        keep = f"experience:{sheet.key}"
        rolls.append(table.roll(f"{dice}d6", sheet.audience, keep=keep, label="Experience Dice"))
    points = xp + sum(roll.total for roll in rolls)
    sheet.xp += points
    sheet.glory += glory
    table.tell(
        sheet.audience,
        "beliefs.awarded",
        category="award",
        rolls=rolls,
        sheet=sheet,
        points=points,
        glory=glory,
        claim=paid,
        reason=reason,
    )
    if glory:
        table.ruleset.on_glory(table, sheet)
