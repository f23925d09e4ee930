"""Formulas over whole numbers, such as `4 + max(0, hard)`. They cannot run any other code."""

import ast
import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from pbp.dice.scanner import fold as plain_signs
from pbp.game.names import fold, plainly, unknown
from pbp.refusal import Refusal
from pbp.regex import Regex

MAX_LENGTH = 300
MAX_DEPTH = 30
MAX_NUMBER = 999_999_999
FACES = "faces"

Values = Mapping[str, int | tuple[int, ...]]
"""What a formula's names stand for. Only `faces` is a tuple."""

KEYWORDS = ("and", "or", "not", "if", "else")
_NAME = rf"(?!(?:{'|'.join(KEYWORDS)})\b)[^\W\d]\w*"
_NAME_OF_WORDS = Regex(rf"\b{_NAME}(?: {_NAME})*")
_AS_IN_PYTHON = {"//?": "//", "(?<![<>=!])=(?!=)": "==", "≥": ">=", "≤": "<=", r"\b0+(?=\d)": ""}
_DICE = Regex(r"\b\d*d(?:\d+|%)(?!\w)|\b\d+df\b")
_ALLOWED = "Use whole numbers, names, + - * / %, comparisons, and, or, not, if and else."


def _band(x: int, *steps: int) -> int:
    """Given `limit, value, …, default`, return the value of the first limit that `x` is within."""
    bands = zip(steps[::2], steps[1::2], strict=False)
    return next((value for limit, value in bands if x <= limit), steps[-1])


def _count(faces: tuple[int, ...], low: int, high: int | None = None) -> int:
    return sum(low <= face <= (low if high is None else high) for face in faces)


FUNCTIONS: dict[str, tuple[Callable[..., int], str, str]] = {
    "min": (min, "nn+|f", "min(a, b) or min(faces)"),
    "max": (max, "nn+|f", "max(a, b) or max(faces)"),
    "abs": (abs, "n", "abs(a)"),
    "count": (_count, "fnn?", "count(faces, low, high)"),
    "band": (_band, "n(nn)+n", "band(x, limit, value, ..., otherwise)"),
}
"""Each function's argument pattern, where n is a number and f is `faces`, and its usage."""

_OPERATORS: dict[type[ast.AST], Callable[..., int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_NODES = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.IfExp, *_OPERATORS)
_EVALUATING = Lock()  # the one evaluator holds the names, and a server has several threads


def name_in_formulas(words: str) -> str:
    """Return a name as formulas spell it: `Spot Hidden` is `spot_hidden`."""
    return fold(words).replace(" ", "_")


@dataclass(frozen=True)
class Formula:
    text: str
    names: frozenset[str]
    tree: ast.expr

    def require(self, known: Collection[str]) -> None:
        if missing := sorted(name for name in self.names if name not in known):
            raise unknown("number", missing[0], known)

    def __call__(self, values: Values) -> int:
        self.require(values)
        with _EVALUATING:
            evaluator = _evaluator()
            evaluator.names = {f"_{name}": values[name] for name in self.names}
            try:
                result = int(evaluator.eval(self.text, self.tree))
            except ZeroDivisionError:
                raise Refusal(f"“{self.text}” divides by zero.") from None
        if abs(result) > MAX_NUMBER:
            raise Refusal(f"“{self.text}” comes to more than {MAX_NUMBER:,}.")
        return result


@lru_cache(maxsize=4096)
def formula(text: str) -> Formula:
    if len(text) > MAX_LENGTH:
        raise Refusal(f"A formula may have {MAX_LENGTH} characters at most. Shorten it.")
    source = " ".join(plainly(plain_signs(text)).split())
    if _DICE.search(source):
        raise Refusal(f"“{text}” has dice in it, and a formula cannot roll. Put them outside it.")
    for typed, python in _AS_IN_PYTHON.items():
        source = re.sub(typed, python, source)
    # The underscore keeps a name such as `def` from being read as a Python keyword.
    source = _NAME_OF_WORDS.sub(lambda name: "_" + name[0].replace(" ", "_"), source)
    try:
        if re.search(r"[^\w +\-*/%()<>=!,]|\b\d+[^\W\d]", source):
            raise SyntaxError
        tree = ast.parse(source, mode="eval").body
        return Formula(text, frozenset(_names(tree, depth=0)), tree)
    except SyntaxError:
        raise Refusal(f"“{text}” cannot be read as a formula. {_ALLOWED}") from None


def _names(node: ast.AST, depth: int) -> Iterator[str]:
    """Yield the names in a formula's syntax tree, refusing any part that is not numeric."""
    if depth > MAX_DEPTH:
        raise Refusal(f"A formula may go {MAX_DEPTH} steps deep at most. Shorten it.")
    parts: list[ast.AST] = []
    match node:
        case ast.Constant(value=int()):
            pass
        case ast.Name() if _is_faces(node):
            raise Refusal("“faces” is not one number. Write count(faces, 5, 6), or max(faces).")
        case ast.Name(id=name):
            yield name[1:]
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            _check_call(name[1:], "".join("f" if _is_faces(each) else "n" for each in arguments))
            yield from (FACES for each in arguments if _is_faces(each))
            parts = [each for each in arguments if not _is_faces(each)]
        case _ if isinstance(node, _NODES):
            parts = list(ast.iter_child_nodes(node))
        case _:
            raise SyntaxError
    for part in parts:
        yield from _names(part, depth + 1)


def _is_faces(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == f"_{FACES}"


def _check_call(name: str, arguments: str) -> None:
    if name not in FUNCTIONS:
        raise unknown("function", name, FUNCTIONS)
    _, pattern, form = FUNCTIONS[name]
    if not re.fullmatch(pattern, arguments):
        raise Refusal(f"“{name}” is written {form}.")


@cache
def _evaluator() -> Any:
    from simpleeval import SimpleEval  # most commands have no formula

    return SimpleEval(_OPERATORS, {f"_{name}": each[0] for name, each in FUNCTIONS.items()}, {})
