"""A cursor over one roll as it was typed, whatever the mail client did to its characters."""

import re
import string
from collections.abc import Callable

from pbp.dice.limits import MAX_DIGITS
from pbp.refusal import Refusal
from pbp.regex import Regex

SIDES = r" ?(?:\d+|%)|f(?![a-z]{3})| f\b"
"""What follows the `d` of a die, in folded text."""

_INVISIBLE = Regex(r"[\x00-\x08\x0e-\x1b\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
_LOOKALIKES = {
    **{chr(ord(plain) + 0xFEE0): plain.lower() for plain in map(chr, range(0x21, 0x7F))},  # wide
    **{capital: capital.lower() for capital in string.ascii_uppercase},
    **dict.fromkeys("‐‑‒–—−➖", "-"),
    **dict.fromkeys("×✕✖∗", "*"),
    **dict.fromkeys("÷⁄➗", "/"),
    "➕": "+",
}
_FOLD = str.maketrans(_LOOKALIKES)


def tidy(typed: str) -> str:
    """One line with single spaces, and nothing that cannot be seen."""
    return " ".join(_INVISIBLE.sub("", typed).split())


def fold(typed: str) -> str:
    """Lower case and plain signs, with every character left in its place."""
    return typed.translate(_FOLD)


def number(digits: str) -> int:
    if len(digits.lstrip("-")) > MAX_DIGITS:
        raise Refusal(
            f"A number in a roll may have {MAX_DIGITS} digits at most. Use a smaller one."
        )
    return int(digits)


class Scanner:
    """Patterns match the folded `text`. Labels and advice quote what was `typed`.

    `suggest` gives the whole command with this roll rewritten, or None if that would not run.
    """

    def __init__(self, typed: str, suggest: Callable[[str], str | None]) -> None:
        self.suggest = suggest
        self.typed = typed.strip()
        self.text = fold(self.typed)
        self.at = 0

    @property
    def done(self) -> bool:
        return self.at == len(self.text)

    def peek(self, pattern: Regex) -> re.Match[str] | None:
        return pattern.match(self.text, self.at + self.text.startswith(" ", self.at))

    def take(self, pattern: Regex) -> re.Match[str] | None:
        if found := self.peek(pattern):
            self.at = found.end()
        return found

    def quote(self, found: re.Match[str]) -> str:
        return f"“{self.typed[found.start() : found.end()].strip()}”"

    def amended(self, found: re.Match[str], better: str) -> str:
        """Suggest the command with one part corrected, or only that part if other faults remain."""
        before, after = self.typed[: found.start()], self.typed[found.end() :]
        part = f"“{better.strip()}” there" if better else f"it without {self.quote(found)}"
        return self.suggest(before + better + after) or part

    def labelled(self, start: int, end: int, label: str) -> str:
        """The command with some words moved to its end as a label."""
        rest = self.typed[:start] + " " * self.text[end : end + 1].isalnum() + self.typed[end:]
        return self.suggest(f"{rest} # {label}") or f"“# {label}” at the end"
