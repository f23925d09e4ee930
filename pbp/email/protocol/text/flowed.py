"""Undoing the line breaks that a mail program, and not the author, put into plain text."""

import re

from pbp.email.protocol.text.brackets import COMMAND
from pbp.regex import Regex

_NARROWEST_WRAP = 64
_FIELD = Regex(r"[^\W\d][\w ]{0,24}:(?: |$)")
_FIELDS_IN_A_FORM = 3
_AUTOLINK = re.compile(r"(?<=\S) ?<(?:mailto|tel):[^<>\s]{1,200}>")


def unflow(text: str, *, delete_space: bool = False) -> str:
    """Join the soft-broken lines of format=flowed text (RFC 3676)."""
    paragraphs: list[list[str]] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth = len(line) - len(words)
        words = words.removeprefix(" ")
        if depth != open_depth or words in ("", "-- "):
            paragraphs.append([">" * depth + " " if depth else ""])
        flows = words.endswith(" ") and words != "-- " and not words.isspace()
        paragraphs[-1].append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "\n".join(map("".join, paragraphs))


def was_wrapped(line: str, following: str) -> bool:
    """Whether the next line's first word had no room on this one."""
    return len(line) + len(following.partition(" ")[0]) >= _NARROWEST_WRAP


def mend_commands(text: str) -> str:
    """Put each hard-wrapped command back on one line, without the links a client added to it."""

    def mend(command: re.Match[str]) -> str:
        first, *rest = command[0].split("\n")
        start = command.start()
        previous = text[max(0, start - _NARROWEST_WRAP) : start].rpartition("\n")[2] + first
        pieces, is_a_form = [first], len(list(filter(_FIELD.match, rest))) >= _FIELDS_IN_A_FORM
        for line in rest:
            wrapped = previous and line and was_wrapped(previous, line)
            wrapped = wrapped and not (is_a_form and _FIELD.match(line))
            pieces += [" " if wrapped else "\n", line]
            previous = line
        return _AUTOLINK.sub("", "".join(pieces))

    return COMMAND.sub(mend, text)
