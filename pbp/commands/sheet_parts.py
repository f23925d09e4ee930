"""Picking one part out of a sheet, for someone who asks only for `hp` or `inventory`."""

from pbp.game.names import fold
from pbp.regex import Regex

_MONEY = ("money", "silver", "gold", "purse", "coins", "pennies", "cash", "wealth", "funds")
_COINS_CARRIED = Regex(
    r"(?i)\b(?:penny|pennies|pence|coins?|shillings?|marks|purse|silver$|gold$)\b"
)

PARTS = (
    ("hp", "hit points", "hitpoints", "health", "wounds", "harm"),
    ("inventory", "inv", "items", "gear", "equipment", "pack", "bag"),
    _MONEY,
    ("xp", "experience"),
    ("attributes", "scores"),
    ("beliefs", "goals"),
    ("skills",),
    ("moves",),
    ("talents",),
    ("spells",),
    ("followers",),
    ("glory",),
    ("level",),
    ("grit",),
    ("wit",),
)
"""The parts that are asked for, each with all the names that it goes by in one game or another."""


def part_of(sheet: str, asked: str) -> str:
    """Return the sections and lines of a sheet's text that have this name, if there are any."""
    names = next((names for names in PARTS if fold(asked) in names), (fold(asked),))
    found = []
    for section in sheet.split("\n\n"):
        lines = section.strip().splitlines()
        if lines and fold(lines[0]) in names:
            found += lines
        else:
            found += [line for line in lines if fold(line.partition(":")[0]) in names]
    if not found and names == _MONEY:  # some games keep it among the things carried
        found = list(filter(_COINS_CARRIED.search, part_of(sheet, "inventory").splitlines()))
    return "\n".join(found)
