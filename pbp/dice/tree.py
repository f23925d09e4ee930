"""The arithmetic of a roll, as a tree whose leaves are numbers and pools."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pbp.dice.limits import MAX_TOTAL
from pbp.dice.pool import Dice
from pbp.refusal import Refusal

_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "max": max,
    "min": min,
}


@dataclass(frozen=True)
class Thrown:
    """What a pool comes to. Pools are numbered from 0 as they are written."""

    pool: int


@dataclass(frozen=True)
class Negative:
    inner: "Node"


@dataclass(frozen=True)
class Parentheses:
    inner: "Node"


@dataclass(frozen=True)
class Operation:
    left: "Node"
    sign: str
    right: "Node"


@dataclass(frozen=True)
class Choice:
    """The higher or the lower of two sums."""

    left: "Node"
    sign: Literal["max", "min"]
    right: "Node"


Node = int | Thrown | Negative | Parentheses | Operation | Choice


def evaluate(node: Node, totals: Sequence[int]) -> int:
    match node:
        case int():
            return node
        case Thrown(pool):
            return totals[pool]
        case Negative(inner):
            return -evaluate(inner, totals)
        case Parentheses(inner):
            return evaluate(inner, totals)
        case Operation(left, sign, right) | Choice(left, sign, right):
            return _OPERATORS[sign](evaluate(left, totals), evaluate(right, totals))


def passed_over(node: Node, totals: Sequence[int]) -> set[int]:
    """The pools on the side of a `max` or a `min` that was not taken."""
    match node:
        case Negative(inner) | Parentheses(inner):
            return passed_over(inner, totals)
        case Operation(left, _, right):
            return passed_over(left, totals) | passed_over(right, totals)
        case Choice(taken, _, other):
            if evaluate(taken, totals) != evaluate(node, totals):
                taken, other = other, taken
            pools = {piece.pool for piece in spell(other) if isinstance(piece, Thrown)}
            return pools | passed_over(taken, totals)
    return set()


def bounds(node: Node, pools: Sequence[Dice]) -> tuple[int, int]:
    """Return a sum's lowest and highest results. Refuses one that some throw could break."""
    match node:
        case int():
            return node, node
        case Thrown(pool):
            return pools[pool].bounds
        case Negative(inner):
            low, high = bounds(inner, pools)
            return -high, -low
        case Parentheses(inner):
            return bounds(inner, pools)
        case Operation(left, sign, right) | Choice(left, sign, right):
            lefts, rights = bounds(left, pools), bounds(right, pools)
            if sign == "/" and rights[0] <= 0 <= rights[1]:
                raise Refusal(
                    f"That could divide by zero. In place of “{notation(right, pools)}”, "
                    "divide by something that is always 1 or more, as in [[1d6/2]]."
                )
            corners = [_OPERATORS[sign](a, b) for a in lefts for b in rights]
            if max(map(abs, corners)) > MAX_TOTAL:
                raise Refusal(f"That could come to over {MAX_TOTAL:,}. Use smaller numbers.")
            return min(corners), max(corners)


def operands(node: Node) -> list[Node]:
    """What a sum is made of, from left to right, without looking inside parentheses."""
    if isinstance(node, Operation):
        return operands(node.left) + operands(node.right)
    return [node]


def spell(node: Node, gap: str = "") -> Iterator[str | Thrown]:
    """The sum from left to right, with `gap` on each side of its signs."""
    match node:
        case int():
            yield str(node)
        case Thrown():
            yield node
        case Negative(inner):
            yield from ("-", *spell(inner, gap))
        case Parentheses(inner):
            yield from ("(", *spell(inner, gap), ")")
        case Operation(left, sign, right):
            yield from (*spell(left, gap), gap + sign + gap, *spell(right, gap))
        case Choice(left, sign, right):
            between = " or " if gap else ","
            yield from (f"{sign}(", *spell(left, gap), between, *spell(right, gap), ")")


def notation(node: Node, pools: Sequence[Dice]) -> str:
    return "".join(
        piece if isinstance(piece, str) else pools[piece.pool].notation for piece in spell(node)
    )
