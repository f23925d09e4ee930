"""Plain dice in answer to a call. The QM's terms hold, and the player may add their own."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from pbp.dice import tree
from pbp.dice.notation import Expression, parse
from pbp.dice.pool import Dice
from pbp.refusal import Refusal


def spelt_out(notation: str) -> str:
    return notation.replace("d%", "d100")


def same_dice(called: str, rolled: str) -> bool:
    """Whether a roll has the same dice as a call, ignoring any bonus or advantage.

    If those were enough to make the dice differ, adding one would give a player a free try.
    """
    one, other = (parse(notation)[0].pools[0] for notation in (called, rolled))
    return one.faces == other.faces and not _counts(one).isdisjoint(_counts(other))


def as_called(notation: str, typed: Expression) -> tuple[Expression, int]:
    """Merge the typed dice with the called ones. Returns the dice and the roller's own bonus."""
    called = parse(notation)[0]
    dice = called.pools[0]
    if _is_plain(dice):
        if called.root == tree.Thrown(0):
            return typed, 0
        notation = notation.replace(dice.notation, typed.pools[0].notation, 1)
    own = list((_additions(typed) - _additions(called)).elements())
    numbers, left_out = _numbers(own), _numbers(_additions(called) - _additions(typed))
    bonus = sum(map(int, numbers))
    if numbers and left_out and (bonus := bonus - sum(map(int, left_out))):
        raise Refusal(
            f"The call is for {called.notation}, so it is not clear whether {typed.notation} "
            f"includes that. Roll [[{called.notation}]], with any bonus of your own after it."
        )
    (whole,) = parse(notation + "".join(term for term in own if term not in numbers))
    return replace(whole, label=typed.label, target=typed.target), bonus


def _numbers(terms: Iterable[str]) -> list[str]:
    return [term for term in terms if term[1:].isdigit()]


def _counts(dice: Dice) -> set[int]:
    """Return how many of these dice are thrown, and how many are kept."""
    kept = list(range(dice.count))
    for selection in dice.selections:
        kept = selection.survivors(kept)
    return {dice.count, len(kept)}


def _is_plain(dice: Dice) -> bool:
    return dice == Dice(dice.notation, dice.count, dice.faces)


def _additions(expression: Expression) -> Counter[str]:
    """Count the signed terms that are added to an expression's first dice."""
    node, terms = expression.root, []
    while isinstance(node, tree.Operation) and node.sign in "+-":
        terms.append((node.sign, node.right))
        node = node.left
    return Counter(
        sign + spelt_out(tree.notation(term, expression.pools))
        for sign, term in [("+", node), *reversed(terms)]
        if tree.Thrown(0) not in tree.spell(term)
    )
