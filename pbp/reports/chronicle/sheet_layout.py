"""Laying out a sheet. The core knows no ruleset's fields, so this goes by the sheet's text."""

import re
from dataclasses import dataclass
from typing import Literal

SHORT = 24
"""A value shorter than this is shown on the same line as its label."""
_BETWEEN_SECTIONS = re.compile(r"\n(?:[\s=_-]*\n)+")


@dataclass(frozen=True)
class Row:
    style: Literal["heading", "field", "long field", "item", "text"]
    words: str
    label: str = ""


def sections(text: str) -> list[list[str]]:
    return [section.split("\n") for section in _BETWEEN_SECTIONS.split(text)]


def layout(sheet: list[list[str]], name: str) -> list[list[Row]]:
    """The rows of each section, less the name and the beliefs, which the page has already shown."""
    laid_out = []
    for number, lines in enumerate(sheet):
        if lines[0] != "Beliefs":
            shown = enumerate(line for line in lines if line != name)
            laid_out.append([_row(line, may_head=number > 0 and at == 0) for at, line in shown])
    return laid_out


def _row(line: str, *, may_head: bool) -> Row:
    words = line.removeprefix("- ")
    label, colon, value = words.partition(": ")
    if colon and len(value) < SHORT:
        return Row("field", value, label)
    if words != line:
        return Row("item", words)
    if colon:
        return Row("long field", value, label)
    return Row("heading" if may_head else "text", line)
