"""Attribute checks, advantage and disadvantage. Every roll must come at or under its target."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pbp.commands.attempts import Attempt, whose
from pbp.dice.roll import Modifier
from pbp.game.names import nearest
from pbp.game.table import Table
from pbp.game.values import Reads, Text, between
from pbp.game.verbs import verb
from pbp.refusal import Refusal
from pbp.rulesets.attributes import ATTRIBUTE_NAMES, Attribute, attribute_called
from pbp.rulesets.gritwit.attributes import IN_ORDER
from pbp.rulesets.gritwit.house import GritWitHouse
from pbp.rulesets.gritwit.sheet import Adventurer

Bonus = Annotated[int, between(-99, 99)]


@dataclass(frozen=True)
class Edge:
    """The sources of a roll's advantage and of its disadvantage."""

    advantage: tuple[str, ...] = ()
    disadvantage: tuple[str, ...] = ()

    def given(self, source: str, *, adv: bool = False, dis: bool = False) -> "Edge":
        return Edge(self.advantage + (source,) * adv, self.disadvantage + (source,) * dis)

    def laden(self, sheet: Adventurer, house: GritWitHouse) -> "Edge":
        return self.given("load", dis=sheet.burdened(house))

    def notation(self, sides: int, house: GritWitHouse) -> str:
        """Advantage keeps the lower die and disadvantage the higher. They cancel, never stack."""
        if bool(self.advantage) == bool(self.disadvantage):
            return f"1d{sides}"
        return f"{house.advantage_dice}d{sides}{'kl' if self.advantage else 'kh'}1"


@dataclass(frozen=True)
class Trial:
    """What a roll is for. It is kept with the roll, so that the QM can rule on it."""

    verb: Literal["check", "test", "morale", "order", "attack", "argue"]
    character: str | None
    on: str
    """The attribute or the skill."""
    purpose: str = ""
    edges: str = ""
    """Any advantage and disadvantage, in words."""

    def with_edge(self, table: Table, edge: Edge) -> "Trial":
        return replace(self, edges=table.phrase("gritwit.edges", {"edge": edge}))

    def fields(self, table: Table, target: int) -> dict[str, Any]:
        """Return the fields of the `Roll` for this trial."""
        label = table.phrase("gritwit.label", {"trial": self})
        return {"label": label, "target": target, "under": True, "basis": dict(vars(self))}


def check_ready(table: Table, sheet: Adventurer) -> Adventurer:
    table.limit(not sheet.unfinished, f"{sheet.name} is still being made. Finish with [[ready]].")
    return sheet


def edge_of(attempt: Attempt[Adventurer], *, adv: bool, dis: bool) -> Edge:
    """Combine the call's advantage or disadvantage with the author's, noting who gave each."""
    called_adv, called_dis = attempt.terms.get("adv", False), attempt.terms.get("dis", False)
    adv, dis = adv and not called_adv, dis and not called_dis
    if (adv or dis) and attempt.call and attempt.call.pool:
        raise Refusal("Everyone in a pooled roll rolls the same dice. Leave out “adv” and “dis”.")
    return (
        Edge()
        .given("QM", adv=called_adv, dis=called_dis)
        .given(whose(attempt.table), adv=adv, dis=dis)
    )


def helping(bonuses: list[Modifier]) -> list[Modifier]:
    """Negate bonuses. Low rolls are good, so a bonus comes off the die."""
    return [bonus.model_copy(update={"value": -bonus.value}) for bonus in bonuses]


def roll_under(
    attempt: Attempt[Adventurer], trial: Trial, *, sides: int, target: int, edge: Edge, mod: int
) -> None:
    table = attempt.table
    check_ready(table, attempt.sheet)
    attempt.roll(
        edge.notation(sides, table.rules(GritWitHouse)),
        modifiers=helping(attempt.modifiers(mod)),
        **trial.with_edge(table, edge).fields(table, target),
    )


def _checked(table: Table, words: str) -> Attribute:
    if not nearest(words, ATTRIBUTE_NAMES, cutoff=0.75):
        raise Refusal(
            f"“{words}” is not one of {', '.join(IN_ORDER).upper()}. "
            "For a skill, use “test”, as in [[test stealth]]."
        )
    return attribute_called(words)


@verb(roll=True)
def check(
    table: Table,
    attribute: Annotated[Attribute, Reads(_checked)],
    *,
    adv: bool = False,
    dis: bool = False,
    mod: Bonus = 0,
    label: Text = "",
) -> None:
    """Try what anyone might: roll a d20 at or under an attribute.

    “adv” rolls two and keeps the lower, and “dis” the higher. Too great a load gives disadvantage
    by itself. A “mod” of +2 helps: it takes 2 off the die.

    [[check dex]] [[check str adv: heave at the gate]]
    """
    attempt = Attempt.of(table, Adventurer, attribute)
    sheet, house = attempt.sheet, table.rules(GritWitHouse)
    edge = edge_of(attempt, adv=adv, dis=dis).laden(sheet, house)
    table.rely_on(sheet, "attributes", attribute)
    trial, score = Trial("check", sheet.key, attribute, label), sheet.attributes[attribute]
    roll_under(attempt, trial, sides=house.check_die, target=score, edge=edge, mod=mod)
