"""A mail's header block, and the addresses and ids in it.

The MIME library gives up at the first odd line and reports only the first of two senders. Deciding
who wrote a mail needs every field, as it was written.
"""

import re
from typing import NamedTuple

from fast_mail_parser import parse_email

_LONGEST_TEXT = 4000

_BLANK_LINE = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\n[ \t]+")
_LITERAL = re.compile(r'"(?:[^"\\]++|\\.)*+"?|\([^()]*+\)')
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,128}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,10}")
_NAMED = re.compile(r"([^<>]*+)<([^<>]*+)>\s*")
_PARAMETER = re.compile(r';\s*+([\w-]++)\s*+=\s*+"?([^";\s]*)')
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

MESSAGE_ID = re.compile(r"<[^<>\s]{1,900}>")


class Mailbox(NamedTuple):
    name: str
    address: str


class Headers:
    """Fields by lower-cased name, unfolded but otherwise as written."""

    def __init__(self, raw: bytes) -> None:
        blank = _BLANK_LINE.search(raw)
        end = blank.start() if blank else len(raw)
        self.size = 0 if raw.startswith((b"\n", b"\r\n")) else end
        self.fields: dict[str, list[str]] = {}
        block = raw[: self.size].decode("utf-8-sig", "replace").replace("\r", "")
        for line in _FOLD.sub(" ", block).split("\n"):
            name, colon, value = line.partition(":")
            if colon:
                self.fields.setdefault(name.rstrip().lower(), []).append(value.strip())

    def every(self, *names: str) -> list[str]:
        return [value for name in names for value in self.fields.get(name, ())]

    def first(self, name: str) -> str:
        return self.fields[name][0] if name in self.fields else ""


def decoded(value: str) -> str:
    """A field's text on one line, with its encoded words undone."""
    value = value[:_LONGEST_TEXT]
    if "=?" in value:
        value = parse_email(f"Subject: {value}\n\n", mode="metadata").subject
    return " ".join(_CONTROLS.sub(" ", value).split())


def mailbox(value: str) -> Mailbox | None:
    """The field's mailbox, if it holds exactly one."""
    bare = _LITERAL.sub(lambda literal: " " * len(literal[0]), value)
    name, address = "", bare.strip()
    if named := _NAMED.fullmatch(bare):
        # "Doe, Jo <jo@x>" is one careless mailbox; "al@x, Jo <jo@x>" is two.
        if "@" in named[1] and ("," in named[1] or ";" in named[1]):
            return None
        name, address = value[: named.end(1)], named[2].strip()
    if not _ADDRESS.fullmatch(address):
        return None
    return Mailbox(decoded(name.strip().strip('"').replace('\\"', '"')), address.lower())


def addresses(values: list[str]) -> frozenset[str]:
    """Every address in these fields, leaving out any that is only part of a display name."""
    entries = re.split("[,;:]", _LITERAL.sub(" ", ",".join(values)))
    found = (entry.rpartition("<")[2].partition(">")[0].strip() for entry in entries)
    return frozenset(address.lower() for address in found if _ADDRESS.fullmatch(address))


def parameters(value: str) -> dict[str, str]:
    """A Content-Type's simple parameters, such as charset and format, lower-cased."""
    return dict(_PARAMETER.findall(value.lower()))
