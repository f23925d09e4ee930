"""Where a chart's lines and labels go, in percent of its width and height."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count

from pbp.reports.chronicle.cast import Character

MOST_GRID_LINES = 5


@dataclass(frozen=True)
class ChartLine:
    character: Character
    path: str
    first_x: float
    last: int
    last_y: float


@dataclass(frozen=True)
class Timeline:
    lines: list[ChartLine]
    grid: list[tuple[int, float]]
    """The value and height of each horizontal grid line."""
    began: datetime
    ended: datetime

    def shift(self, line: int) -> float:
        """Return a line's offset in pixels, so that lines at one value do not hide each other."""
        return round((line - (len(self.lines) - 1) / 2) * min(3, 12 / len(self.lines)), 1)


def timeline(characters: Sequence[Character], counter: str, until: datetime) -> Timeline | None:
    """A stepped line for each character, or None while there is nothing but zero to show."""
    points = [point for character in characters for point in character.counts[counter]]
    if not (most := max((value for _, value in points), default=0)):
        return None
    began = min(at for at, _ in points)
    ended = max(until, *(at for at, _ in points))
    length = max(ended - began, timedelta(seconds=1))
    step = _round_step(most)
    top = -(-most // step) * step

    def y(value: int) -> float:
        return round(100 - 100 * value / top, 1)

    lines = []
    for character in characters:
        # Changes too close to tell apart become one, which bounds the size of a long game's chart.
        steps: dict[float, int] = {}
        x = 0.0
        for at, value in character.counts[counter]:
            x = max(x, round(100 * ((at - began) / length), 1))  # imported posts can be back-dated
            steps[x] = value
        if steps:
            (x, first), *later = steps.items()
            path = f"M{x} {y(first)}" + "".join(f"H{x}V{y(value)}" for x, value in later) + "H100"
            last = character.counts[counter][-1][1]
            lines.append(ChartLine(character, path, x, last, y(last)))
    return Timeline(lines, [(value, y(value)) for value in range(0, top + 1, step)], began, ended)


def _round_step(most: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * MOST_GRID_LINES >= most))
