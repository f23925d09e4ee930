"""A mail's header block, and the addresses and ids in it.

The MIME parser gives up at the first odd line. Deciding who wrote a mail needs every field, as it
was written.
"""

import re
from email.errors import HeaderParseError, InvalidHeaderDefect
from email.header import decode_header
from email.headerregistry import HeaderRegistry
from functools import lru_cache
from typing import Any, NamedTuple

from pbp.email.protocol import charsets
from pbp.email.protocol.limits import MAX_FIELD
from pbp.regex import Regex

_MOST_ADDRESS_FIELDS = 20

_BLANK_LINE = re.compile(rb"\n\r?\n")
_FOLD = Regex(r"\n[ \t]+")
_ADDRESS = Regex(r"[\w.!#$%&'*+/=?^`{|}~-]{1,128}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,10}")
_ENCODED_WORD = r"=\?[\w*:.-]+\?[bqBQ]\?[ ->@-~]*\?="
_ENCODED_WORDS = Regex(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*")
_CONTROLS = Regex(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BRACKETS_AS_COMMENT = str.maketrans("[]", "()")
_parse_field: Any = HeaderRegistry()

MESSAGE_ID = Regex(r"<[^<>\s]{1,900}>")


class NamedAddress(NamedTuple):
    name: str
    address: str


class Headers:
    """Fields by lower-cased name, unfolded but otherwise as written."""

    def __init__(self, raw: bytes) -> None:
        self.size = head_size(raw)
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


def head_size(raw: bytes) -> int:
    """How many of a mail's bytes are its header block."""
    if raw.startswith((b"\n", b"\r\n")):
        return 0
    blank = _BLANK_LINE.search(raw)
    return blank.start() if blank else len(raw)


def decoded(value: str) -> str:
    """A field's text on one line, with its encoded words undone."""
    return _one_line(_ENCODED_WORDS.sub(_decode_words, value[:MAX_FIELD]))


def mailbox(value: str) -> NamedAddress | None:
    """The field's mailbox, if it holds exactly one and no other parser could find another."""
    if value.count("@") == 1:  # some programs do not quote a name such as Ann [GM]
        value = value.translate(_BRACKETS_AS_COMMENT)
    found, malformed = _parse_addresses(value[:MAX_FIELD])
    if len(found) != 1 or len(value) > MAX_FIELD:
        return None
    address, written = found[0].address, _ADDRESS.findall(value.lower())
    names_no_other = written == [address] * value.count("@")
    return found[0] if names_no_other or (address in written and not malformed) else None


def addresses(values: list[str]) -> frozenset[str]:
    """Every address in these fields, leaving out any that is only part of a display name."""
    fields = (_parse_addresses(value[:MAX_FIELD]) for value in values[:_MOST_ADDRESS_FIELDS])
    return frozenset(each.address for found, _ in fields for each in found)


def mentioned(values: list[str]) -> frozenset[str]:
    """Whatever looks like an address in these fields, however malformed they are."""
    return frozenset(_ADDRESS.findall(" ".join(values)[:MAX_FIELD].lower()))


@lru_cache(maxsize=256)  # a game's mails name the same few people
def _parse_addresses(value: str) -> tuple[tuple[NamedAddress, ...], bool]:
    """A field's mailboxes, and whether it is malformed."""
    try:
        field = _parse_field("To", value)
    except Exception:  # the parser lets errors of many kinds escape, as for `a@`
        return (), True
    found = tuple(
        NamedAddress(_one_line(each.display_name), each.addr_spec.lower())
        for each in field.addresses
        if each.domain
    )
    return found, any(isinstance(defect, InvalidHeaderDefect) for defect in field.defects)


def _decode_words(words: re.Match[str]) -> str:
    try:
        return "".join(charsets.decode(*piece) for piece in decode_header(words[0]))
    except HeaderParseError:
        return words[0]


def _one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())
