"""Reads what follows a roll's sum: its target, its label, and `adv` or `dis`.

Plain words are a label only if nothing in them looks like part of the roll.
"""

import re
from dataclasses import dataclass, field

from pbp.dice.scanner import SIDES, Scanner, number
from pbp.refusal import Refusal
from pbp.regex import Regex

_EDGE = r"(?P<edge>adv(?:antage)?|dis(?:adv(?:antage)?)?)(?![^\W\d]|['’]|-[a-z])"
_VERSUS = r"(?:(?:vs?|versus|against)\.? ?(?:[ad]c|tn)|vs|v(?=[. ])|versus|dc|tn)\.?(?: ?[:=])? ?"
_TARGET = rf"(?<![^\W\d]){_VERSUS}(?P<target>[-+]?\d+)(?!\w|[.,]\d)(?:\+(?= ?(?:$|[#:,)])))?"


def _aside(pattern: str) -> str:
    """The pattern as it may stand among words: after a comma or a dash, or in parentheses."""
    return rf"(?:[-,;] ?)?(?P<open>\()?{pattern}(?(open)\))[.!]?"


EDGE = Regex(_aside(rf"(?:(?:with|at) )?{_EDGE}"))
_TARGET_ASIDE = Regex(_aside(_TARGET))
_CLOSING_TARGET = Regex(_aside(_TARGET) + "$")
_MARK = Regex(r"#|:(?! ?[-+] ?\d+$)")
_PLURAL = Regex(r"(?<= )(?:[a-z]{2,}(?<!ic)[^\Wsiu]s|[a-z]*men)\b")
_AFTER_WORDS = (
    _TARGET_ASIDE,
    Regex(_aside(rf"\b(?:with|at) {_EDGE}")),
    Regex(r"#(?!\d)|$"),
)

_LEADING_PUNCTUATION = Regex(r"[-,;. ]*")
_NUMERAL = r"(?:\d|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen)\b)"
_END_OF_POOL = r"(?:best|worst|top|bottom|(?:high|low)(?:est|er)?|largest|biggest|smallest)"
_ORDINAL = r"\d+(?:st|nd|rd|th)\b"


@dataclass(frozen=True)
class _Mistake:
    """Something in plain words that was probably meant as part of the roll."""

    anywhere: str
    opening: str
    """A pattern that is suspect only at the start of the words."""
    looks_like: str
    cure: str

    def find(self, words: str) -> re.Match[str] | None:
        opening = re.match(rf"[-,;.( ]*+(?:{self.opening})", words) if self.opening else None
        return opening or re.search(self.anywhere, words)


_MISTAKES = (
    _Mistake(
        anywhere=rf"\b\d*d(?! )(?:{SIDES})",
        opening=r"d \d+",
        looks_like="more dice",
        cure="Add dice with a sign, as in [[1d8+1d6]], or part rolls with a comma: [[1d20, 1d8]].",
    ),
    _Mistake(
        anywhere=r"(?<![a-z])x ?\d+|\b\d+ ?(?:x|times)\b",
        opening=rf"(?:twice|thrice|{_NUMERAL} times)\b",
        looks_like="either a multiplier or a repeat",
        cure="To multiply, write [[1d6*3]]. To roll three times, write [[3x 1d6]].",
    ),
    _Mistake(
        anywhere=(
            rf"[<>=≥≤]+ ?-?\d+|\b(?:vs|versus|dc)\b\.?(?: ?$| ?[-+(]* ?(?!{_ORDINAL}){_NUMERAL})"
            r"|\b(?:against|target|ac|difficulty|beats?|need(?:s|ing)?|over|under)"
            r"(?: an?| of|:)? ?\d+(?! ?\w)"
        ),
        opening=r"or (?:less|lower|under|below)\b|(?:vs|dc)\d+",
        looks_like="a target",
        cure="A target is one whole number to meet or beat, as in [[2d6+1 vs 8]].",
    ),
    _Mistake(
        anywhere=(
            r"\b(?:[kd][hl]|ro)\d+|\b(?:keep|drop)(?:p?ing)? (?:the )?(?:high|low)(?:est|er)\b"
            r"|\b(?:keep|drop|tak|discard|remov|us)(?:e|p?ing)? (?:the )?"
            rf"(?:{_NUMERAL} )?{_END_OF_POOL}(?: {_NUMERAL}| di(?:c)?e\b|\W*$)"
            r"|\bre-?roll(?:ing)? (?:\d|ones\b)"
        ),
        opening=(
            r"(?:[a-z]{1,2}|min|max)\d+|(?:keep|drop|take|best|worst|min|max) (?:\d+|high$|low$)"
            rf"|(?:keep|drop|{_END_OF_POOL}) {_NUMERAL}(?: of\b|\W*$)"
            r"|(?:take )?(?:the )?(?:highest|lowest)\b|explod(?:e|es|ing)$|(?:k|r|ro)$|!"
        ),
        looks_like="a rule for the dice",
        cure="Those go straight after the dice, as in [[4d6kh3+1]], [[2d6r1]] or [[1d6!]].",
    ),
    _Mistake(
        anywhere=(
            rf"[-+*/^] ?\(?(?!{_ORDINAL})\d+|\+ ?[a-z]+"
            rf"|\b(?:plus|minus|times|divided by|mod) {_NUMERAL}"
        ),
        opening=rf"(?!{_ORDINAL})\d+|[+*/^%=<>]|(?:plus|minus|halved|doubled)\b",
        looks_like="arithmetic",
        cure="Write the whole sum first, in whole numbers, as in [[1d20+5 attack]].",
    ),
)
_STRAY_EDGE = Regex(r"\b(?:adv|dis|disadv|disadvantage)\b(?![-'’])")
_STRAY_EDGE_ON_ONE_DIE = Regex(rf"\b{_EDGE}")


@dataclass
class Tail:
    target: int | None = None
    edges: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)

    @property
    def label(self) -> str | None:
        return " ".join(filter(None, self.words)).replace(" )", ")") or None


def read_tail(scanner: Scanner, *, one_die: bool) -> Tail:
    tail = Tail()
    words_start = scanner.at
    while not scanner.done:
        if found := scanner.take(_TARGET_ASIDE):
            if tail.target is not None:
                raise Refusal(f"A roll has one target. Write {scanner.amended(found, '')}.")
            tail.target = number(found["target"])
            if tail.words and found[0][-1].isdigit() and (foes := scanner.peek(_PLURAL)):
                typed = scanner.typed
                target = scanner.labelled(foes.start(), len(typed), typed[foes.start() :])
                label = scanner.labelled(words_start, len(typed), typed[words_start:].strip())
                raise Refusal(
                    f"It is not clear whether {tail.target} is a target or a number of {foes[0]}. "
                    f"For a target, write {target}. For a label, write {label}."
                )
        elif found := scanner.take(EDGE):
            tail.edges.append(found["edge"])
        elif scanner.take(_MARK):
            _read_marked_label(scanner, tail)
        else:
            words_start = scanner.at
            tail.words.append(_read_plain_words(scanner, one_die))
    return tail


def _read_marked_label(scanner: Scanner, tail: Tail) -> None:
    """Read a label after `#`, where anything goes, though a closing `vs 8` is still the target."""
    end = len(scanner.text)
    if tail.target is None and (found := _CLOSING_TARGET.search(scanner.text, scanner.at)):
        tail.target, end = number(found["target"]), found.start()
    tail.words.append(scanner.typed[scanner.at : end].strip())
    scanner.at = len(scanner.text)


def _read_plain_words(scanner: Scanner, one_die: bool) -> str:
    start = scanner.at
    stops = (pattern.search(scanner.text, start + 1) for pattern in _AFTER_WORDS)
    end = scanner.at = min(stop.start() for stop in stops if stop)
    words, typed = scanner.text[start:end].strip(), scanner.typed[start:end].strip()
    punctuation = _LEADING_PUNCTUATION.match(words)
    assert punctuation
    label = typed[punctuation.end() :].rstrip(",;: ")

    def unclear(found: re.Match[str], looks_like: str, cure: str) -> Refusal:
        part = typed[found.start() : found.end()].strip()
        return Refusal(
            f"“{part}” looks like {looks_like}, but cannot be read there. {cure} "
            f"If it is only a label, write {scanner.labelled(start, end, label)}."
        )

    for mistake in _MISTAKES:
        if found := mistake.find(words):
            raise unclear(found, mistake.looks_like, mistake.cure)
    # "Create an advantage" is an action in Fate, whose rolls are never of one die.
    if found := (_STRAY_EDGE_ON_ONE_DIE if one_die else _STRAY_EDGE).search(words):
        cure = "It goes straight after the die, as in [[1d20 adv attack]]."
        raise unclear(found, "advantage or disadvantage", cure)
    return label
