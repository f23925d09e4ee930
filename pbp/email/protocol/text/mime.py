"""A mail's tree of parts, within limits, and the content of one part."""

import re
from email.message import Message
from email.parser import BytesFeedParser
from email.policy import Compat32
from email.utils import collapse_rfc2231_value
from functools import lru_cache
from itertools import count
from typing import Any, cast

from pbp.email.protocol import charsets
from pbp.email.protocol.headers import decoded, head_size
from pbp.email.protocol.limits import (
    MAX_BYTES,
    MAX_FIELD,
    MAX_MIME_DEPTH,
    MAX_MIME_PARTS,
    MAX_PARAMETERS,
    MAX_RAW_LINES,
)
from pbp.refusal import Refusal

ENCLOSED = "application/x-enclosed-message"
"""The type given to every message/* part, so that the parser leaves its bytes as they are."""

_FED_AT_ONCE = 65_536
"""How many bytes the parser is fed at a time. Given a whole mail, it needs ten times the memory."""

# Matches a line that is not a header, which the parser would take for the start of the body.
_NO_FIELD = re.compile(rb"(?m)^(?![!-9;-~]+:|[ \t]).*\n?")


class _Policy(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        return _readable(value[:MAX_FIELD])


@lru_cache(maxsize=32)  # a part's Content-Type is asked for many times
def _readable(value: str) -> str:
    """Read raw bytes as UTF-8, and cut a field that would take quadratic time to parse."""
    value = ";".join(value.split(";")[:MAX_PARAMETERS])
    return charsets.decode(value.encode(errors="surrogateescape"), None)


class Part(Message):
    depth = 1

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_MIME_DEPTH:
            raise Refusal(
                f"This mail's parts are nested more than {MAX_MIME_DEPTH} deep. "
                "Send your post in a fresh mail."
            )
        super().attach(payload)

    def get_content_type(self) -> str:
        kind = super().get_content_type()
        return ENCLOSED if kind.startswith("message/") else kind

    def parameter(self, name: str) -> str:
        """One of Content-Type's parameters, such as format, in lower case."""
        return collapse_rfc2231_value(self.get_param(name) or "").lower()

    @property
    def children(self) -> list["Part"]:
        return cast(list[Part], self.get_payload()) if self.is_multipart() else []

    @property
    def filename(self) -> str:
        """The name of an attachment, without any folder."""
        return re.split(r"[/\\]", decoded(self.get_filename("")))[-1][-100:].strip(". ")

    @property
    def content(self) -> bytes:
        return cast(bytes | None, self.get_payload(decode=True)) or b""

    def text(self) -> str:
        """The content as text, with LF line ends."""
        text = charsets.decode(self.content, self.parameter("charset"))
        return text.replace("\r\n", "\n").replace("\r", "\n")


def parse(raw: bytes) -> Part:
    """Parse a mail into its parts. Raises Refusal if it is past a limit."""
    if len(raw) > MAX_BYTES or max(raw.count(b"\n"), raw.count(b"\r")) > MAX_RAW_LINES:
        raise Refusal(
            f"This mail is larger than {MAX_BYTES // 1_000_000} MB or {MAX_RAW_LINES:,} lines. "
            "Send it again with smaller attachments."
        )
    made = count()

    def new_part(policy: Any = None) -> Part:
        if next(made) > MAX_MIME_PARTS:  # the parser makes one extra part to test this factory
            raise Refusal(
                f"This mail has more than {MAX_MIME_PARTS} parts. Send it with fewer attachments."
            )
        return Part(policy)

    size = head_size(raw)
    head = _NO_FIELD.sub(b"", raw[:size].replace(b"\r", b"") + b"\n") if size else b""
    parser = BytesFeedParser(new_part, policy=_Policy())
    parser.feed(head)
    for start in range(size + 1 if size else 0, len(raw), _FED_AT_ONCE):
        parser.feed(raw[start : start + _FED_AT_ONCE])
    return cast(Part, parser.close())
