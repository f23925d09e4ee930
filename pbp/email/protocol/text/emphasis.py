"""Runs of styled text written as Markdown, with every command left bare."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from pbp.email.protocol.text.brackets import COMMAND


class Style(NamedTuple):
    link: str = ""
    struck: bool = False
    bold: bool = False
    italic: bool = False


PLAIN = Style()
Run = tuple[str, Style]

_MARKS = ("", "~~", "**", "*")  # in the order of Style's fields


def markdown(runs: list[Run]) -> str:
    text = "".join([words for words, _ in runs])
    if all(style == PLAIN for _, style in runs):
        return text
    return _write(list(_free_commands(runs, text)), 0)


def _free_commands(runs: list[Run], text: str) -> Iterator[Run]:
    """Cut styled runs at the edges of commands, and make the text inside commands plain."""
    edges = [edge for command in COMMAND.finditer(text) for edge in command.span()]
    passed = at = 0
    for words, style in runs:
        end = at + len(words)
        while at < end:
            while passed < len(edges) and edges[passed] <= at:
                passed += 1
            stop = min(end, edges[passed]) if passed < len(edges) else end
            yield text[at:stop], PLAIN if passed % 2 else style
            at = stop


def _write(runs: list[Run], field: int) -> str:
    """Write runs one field of their style at a time, so that marks nest."""
    if field == len(_MARKS):
        return "".join([words for words, _ in runs])
    pieces = [""]
    for value, group in groupby(runs, key=lambda run: run[1][field]):
        text = _write(list(group), field + 1)
        if value is True:
            text = "\n".join(_between(_MARKS[field], line) for line in text.split("\n"))
        elif isinstance(value, str) and value:
            text = _link(text, value, after=pieces[-1])
        pieces.append(text)
    return "".join(pieces)


def _between(mark: str, line: str) -> str:
    """Put a Markdown mark tightly around a line's words, unless it is only punctuation."""
    words = line.strip()
    if not any(map(str.isalnum, words)):
        return line
    return line.replace(words, f"{mark}{words}{mark}", 1)


def _link(text: str, target: str, after: str) -> str:
    words = text.strip()
    if not words:
        return text
    target = quote(target, safe="%/:?#@!$&'+,;=~")
    if "[" in words or "]" in words or "\n" in words or after.endswith(("[", "!")):
        return text.replace(words, f"{words} <{target}>", 1)  # more brackets might make a command
    return text.replace(words, f"[{words}]({target})", 1)
