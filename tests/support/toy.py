"""A third ruleset, with no attributes and no hit points. It keeps the core honest."""

from pbp.commands.attempts import Attempt
from pbp.commands.characters import enrol, may_create
from pbp.dice.roll import Modifier
from pbp.game.house import House
from pbp.game.ruleset import Ruleset
from pbp.game.sheet import Sheet
from pbp.game.table import Table
from pbp.game.values import Text
from pbp.game.verbs import verb


class Mouse(Sheet):
    knacks: list[str] = []


@verb(roll=True)
def dare(table: Table, knack: str, *, vs: int | None = None, mod: int = 0, label: Text = ""):
    """Roll a d12, and add 2 for a knack that you have.

    [[dare climbing vs 7]]
    """
    attempt = Attempt.of(table, Mouse, knack)
    bonus = [Modifier(value=2, source="knack")] if knack in attempt.sheet.knacks else []
    modifiers = bonus + attempt.modifiers(mod)
    attempt.roll("1d12", label=label or knack.title(), modifiers=modifiers, target=vs)


@verb()
def create(table: Table, *, name: Text):
    """Make a mouse.

    [[create: Pip]]
    """
    if may_create(table):
        mouse = enrol(table, Mouse(name=name, players=[table.author.key]))
        table.tell(mouse.audience, "toy.born", sheet=mouse)


def read_sheet(typed, house):
    (name,) = typed.take(typed.top()[:1])
    return Mouse(name=name.text, knacks=[line.text for line in typed.take(typed.section("knacks"))])


RULESET = Ruleset(
    name="toy",
    title="Mice",
    sheet=Mouse,
    house=House,
    read_sheet=read_sheet,
    sections={"knacks": ()},
    verbs=(dare, create),
)
