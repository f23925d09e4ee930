"""Dice notation becomes expressions. Every refusal is made here, before a die is drawn.

command = roll ("," roll)*
roll    = [number "x"] sum tail
sum     = product (("+" | "-") product)*
product = factor (("*" | "/") factor)*
factor  = ["+" | "-"] (pool | number | "(" sum ")" | choice) ["adv" | "dis"]
choice  = ("max" | "min") "(" sum "," sum ")"
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Literal

from pbp.dice import tree
from pbp.dice.expression import Expression
from pbp.dice.limits import MAX_DICE, MAX_LENGTH, MAX_NESTING, MAX_ROLLS, MAX_TERMS
from pbp.dice.pool import Dice
from pbp.dice.pool_notation import COUNT, as_target, read_pool, with_edge
from pbp.dice.scanner import SIDES, Scanner, fold, number, tidy
from pbp.dice.tail import EDGE, read_tail
from pbp.refusal import Refusal
from pbp.regex import Regex

__all__ = ["Expression", "looks_like_dice", "parse"]

_BEFORE_DICE = r"(?:[-+*/x()\d ]|(?:max|min)(?= ?\())*"
_CHOICE = Regex(r"(?P<which>max|min) ?\(")
_ATTEMPT = Regex(rf"(?:[-+*/x()\d .,#]|{_CHOICE.pattern})*(?:d(?:{SIDES})|\dd(?![a-z]))")
_FORMULA = Regex(r"\{[^{}]*\}")
# Not the comma of "to hit, then hide", nor that of 1,000.
_NEXT_ROLL = Regex(rf"(?:;|(?<!\d),|,(?!\d{{3}}))(?= ?(?![-+*/x ]){_BEFORE_DICE}d(?:{SIDES}))")
_SOME_DICE = Regex(rf"\b\d*d(?! )(?:{SIDES})")

_UNREADABLE = Regex("[\x80-\x9f\ufffd]")

_REPEAT = Regex(r"(?P<times>\d+) ?(?P<mark>[x*#])")
_SIGN = Regex(r"[-+]")
# A dash before words opens a label, unless it is the minus of `1d20-str`.
_PLUS_OR_MINUS = Regex(
    rf"\+|-(?= ?[-+]?[( ]*(?:\d(?!\d*(?:st|nd|rd|th)\b)|d(?:{SIDES})|m(?:ax|in)\()|$)",
)
_MINUS_A_WORD = Regex(r"-(?P<word>[a-z]\w*)")
_TIMES_OR_OVER = Regex(r"[*/]")
_NUMBER = Regex(r"\d+")
_OPEN, _COMMA, _CLOSE = Regex(r"\("), Regex(","), Regex(r"\)")
_STUCK_ON = Regex(r"(?<=\w)(?!vs|versus|dc|x ?\d)[^\W\d]\w*")


def looks_like_dice(text: str) -> bool:
    """Whether a command is an attempt at dice, right or wrong, rather than a verb."""
    return _ATTEMPT.match(fold(tidy(_FORMULA.sub("1", text[:MAX_LENGTH])))) is not None


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[Expression, ...]:
    """One expression for each roll that the text asks for."""
    if _UNREADABLE.search(text):  # it may have been a minus sign
        raise Refusal(
            "A character in this roll was garbled on the way. Type it again with plain signs, "
            "as in [[1d20-3]]."
        )
    return _parse(text, _suggestion)


def _suggestion(before: str, after: str, roll: str) -> str | None:
    """A command with one of its rolls rewritten, if that runs."""
    command = tidy(before + roll + after)
    try:
        _parse(command, lambda *_: None)
    except Refusal:
        return None
    return f"[[{command}]]"


def _parse(text: str, suggest: Callable[[str, str, str], str | None]) -> tuple[Expression, ...]:
    typed = tidy(text)
    if len(typed) > MAX_LENGTH:
        raise Refusal(f"A roll may run to {MAX_LENGTH:,} characters, label included. Shorten it.")
    folded = fold(typed)
    commas = [found.start() for found in _NEXT_ROLL.finditer(folded)]
    commas = [at for at in commas if not _ends_inside_a_choice(folded[:at])]
    rolls: list[Expression] = []
    for comma, end in zip([-1, *commas], [*commas, len(typed)], strict=True):
        before = typed[: comma + 1] + " "
        scanner = Scanner(typed[comma + 1 : end], partial(suggest, before, typed[end:]))
        times, expression = _Parser(scanner).roll()
        if len(rolls) + times > MAX_ROLLS:
            raise Refusal(f"One command may make {MAX_ROLLS} rolls at most. Ask for fewer.")
        rolls += [expression] * times
    if sum(dice.count * (dice.mean_throws or 1) for r in rolls for dice in r.pools) > MAX_DICE:
        raise Refusal(
            f"That is too many dice. One command may throw {MAX_DICE:,}, "
            "counting likely rerolls and explosions. Ask for fewer."
        )
    return tuple(rolls)


def _ends_inside_a_choice(text: str) -> bool:
    rests = (text[found.start() :] for found in _CHOICE.finditer(text))
    return any(rest.count("(") > rest.count(")") for rest in rests)


class _Parser:
    """Reads one roll by recursive descent."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.pools: list[Dice] = []
        self.terms = 0
        self.has_edge = False

    def roll(self) -> tuple[int, Expression]:
        times = self._repeat()
        root = self._sum(depth=0)
        if not self.pools:
            raise self._no_dice()
        self._check_end_of_sum()
        one_die = sum(dice.count for dice in self.pools) == 1
        tail = read_tail(self.scanner, one_die=one_die)
        for edge in tail.edges:
            self._give_edge(edge, self.pools)
        tree.bounds(root, self.pools)
        return times, Expression(root, tuple(self.pools), tail.label, tail.target)

    def _repeat(self) -> int:
        found = self.scanner.peek(_REPEAT)
        if not found:
            return 1
        times, rest = number(found["times"]), self.scanner.typed[found.start("mark") :]
        if found["mark"] == "*" and (rest.startswith("*") or " " in found[0]):
            return 1
        if found["mark"] != "x" and not rest.startswith("× "):
            repeat, multiply = (self.scanner.amended(found, f"{times}{s}") for s in ("x ", "*"))
            raise Refusal(
                f"{self.scanner.quote(found)} could mean two things. "
                f"To repeat the roll, write {repeat}. To multiply it, write {multiply}."
            )
        if not times:
            raise Refusal(f"That asks for no rolls. Write {self.scanner.amended(found, '')}.")
        self.scanner.take(_REPEAT)
        return times

    def _sum(self, depth: int) -> tree.Node:
        first_pool = len(self.pools)
        node = self._product(depth, first_pool)
        while sign := self.scanner.take(_PLUS_OR_MINUS):
            node = tree.Operation(node, sign[0], self._product(depth, first_pool))
        self._check_counts(node)
        return node

    def _product(self, depth: int, first_pool: int) -> tree.Node:
        node = self._factor(depth, first_pool)
        while sign := self.scanner.take(_TIMES_OR_OVER):
            node = tree.Operation(node, sign[0], self._factor(depth, first_pool))
        return node

    def _factor(self, depth: int, first_pool: int) -> tree.Node:
        sign = self.scanner.take(_SIGN)
        node = self._operand(depth)
        while self.pools and (found := self.scanner.take(EDGE)):
            self._give_edge(found["edge"], self.pools[first_pool:])
        return tree.Negative(node) if sign and sign[0] == "-" else node

    def _operand(self, depth: int) -> tree.Node:
        self.terms += 1
        if self.terms > MAX_TERMS:
            raise Refusal(f"A sum may have {MAX_TERMS} parts at most. Add some up beforehand.")
        if dice := read_pool(self.scanner):
            self.pools.append(dice)
            return tree.Thrown(len(self.pools) - 1)
        if found := self.scanner.take(_NUMBER):
            return number(found[0])
        if self.scanner.take(_OPEN):
            return self._closed(tree.Parentheses(self._inner(depth)))
        if found := self.scanner.take(_CHOICE):
            return self._choice("max" if found["which"] == "max" else "min", depth)
        if not self.pools:
            raise self._no_dice()
        so_far = self.scanner.typed[: self.scanner.at]
        raise Refusal(f"A number or dice must follow “{so_far}”, as in [[1d20+3 # label]].")

    def _choice(self, which: Literal["max", "min"], depth: int) -> tree.Node:
        left = self._inner(depth)
        right = self._inner(depth) if self.scanner.take(_COMMA) else None
        if right is None or self.scanner.peek(_COMMA):
            raise Refusal(
                f"“{which}” chooses between two rolls, as in [[{which}(1d8, 1d6)]]. "
                "To keep one of several dice, write [[3d6kh1]] or [[3d6kl1]]."
            )
        return self._closed(tree.Choice(left, which, right))

    def _inner(self, depth: int) -> tree.Node:
        if depth >= MAX_NESTING:
            raise Refusal(f"Parentheses may go {MAX_NESTING} deep at most. Leave some out.")
        return self._sum(depth + 1)

    def _closed(self, node: tree.Node) -> tree.Node:
        if not self.scanner.take(_CLOSE):
            so_far = self.scanner.typed[: self.scanner.at]
            raise Refusal(
                f"A “)” must follow “{so_far}”. Targets and labels go after it, "
                "as in [[(1d4+1)*2 vs 6 # label]]."
            )
        return node

    def _give_edge(self, edge: str, candidates: list[Dice]) -> None:
        """Apply `adv` or `dis` to the one pool that it can mean, which is the latest."""
        if self.has_edge:
            raise Refusal("A roll takes “adv” or “dis” once, as in [[1d20 adv]].")
        if len(candidates) != 1:
            raise Refusal(
                f"It is not clear which die “{edge}” is for. "
                f"Put that die first and the word after it, as in [[1d20 {edge} + 1d4]]."
            )
        self.has_edge = True
        self.pools[-1] = with_edge(self.scanner, self.pools[-1], advantage=edge.startswith("adv"))

    def _check_counts(self, node: tree.Node) -> None:
        """`1d20+1d8>=8` would count the d8 alone, where its author surely meant the total."""
        first, *others = (self._is_count(operand) for operand in tree.operands(node))
        if any(others) and not first:
            raise Refusal(
                "A comparison at the end of a sum could mean two things. For a target, write "
                "[[1d20+1d8 vs 8]]. To count some of the dice, write [[1d20+(2d8>=8)]]."
            )

    def _is_count(self, node: tree.Node) -> bool:
        return isinstance(node, tree.Thrown) and self.pools[node.pool].successes is not None

    def _check_end_of_sum(self) -> None:
        scanner = self.scanner
        if (found := scanner.peek(COUNT)) and found["sign"] in (">=", "≥", "=>", ">"):
            target = number(found["face"]) + (found["sign"] == ">")
            raise Refusal(f"A target is written with “vs”: {as_target(scanner, found, target)}.")
        if (found := scanner.peek(_MINUS_A_WORD)) and scanner.typed[found.start()] in "-−":
            raise Refusal(
                f"Only a number or dice can be taken away, as in {scanner.amended(found, '-1')}. "
                f"For a label, write {scanner.labelled(*found.span(), found['word'])}."
            )
        if found := scanner.peek(_CLOSE):
            raise Refusal(f"A “)” has no “(” before it. Try {scanner.amended(found, '')}.")
        if found := scanner.peek(_STUCK_ON):
            raise Refusal(
                f"{scanner.quote(found)} is not dice notation like [[4d6kh3]] or [[2d6r1]]. "
                f"For a label, write {scanner.labelled(*found.span(), found[0])}."
            )

    def _no_dice(self) -> Refusal:
        found = _SOME_DICE.search(self.scanner.text)
        if not found:
            return Refusal("There are no dice in that. Write them as in [[d20]] or [[2d6+1 vs 8]].")
        before, rest = self.scanner.typed[: found.start()], self.scanner.typed[found.start() :]
        if before[:1].isalpha():
            example = self.scanner.suggest(f"{rest} {before.strip(':, ')}") or "[[1d20 attack]]"
            return Refusal(f"A roll starts with its dice, as in {example}.")
        return Refusal(
            f"“{before.strip()}” cannot stand before the dice. "
            "To repeat a roll, write [[2x 1d6]]. To multiply it, write [[2*(1d6+1)]]."
        )
