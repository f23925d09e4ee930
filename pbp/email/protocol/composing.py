"""Turning a mail's parts into the bytes that are sent.

The standard library encodes each piece. They are joined here because its generator takes several
times as long, and encodes a long Message-ID, which loses the thread in Outlook.
"""

import base64
import binascii
import re
import textwrap
from collections.abc import Mapping, Sequence
from datetime import datetime
from email.header import Header
from email.utils import encode_rfc2231, format_datetime, formataddr
from functools import lru_cache
from urllib.parse import quote

from pbp.email.protocol.wire import wire_address
from pbp.refusal import Refusal

_FOLD = "\r\n "
_LONGEST_WORD = 900  # a line may hold 998 characters
_UNPRINTABLE = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ud800-\udfff]+")
_ID_PUNCTUATION = "!\"#$%&'()*+,/:;=?@[\\]^`{|}"
_HEADER_NAME = re.compile(r"(?!content-)[a-z][a-z0-9-]{0,60}", re.IGNORECASE | re.ASCII)
_LEAF_TYPE = re.compile(
    r"(?!multipart/|message/)[\w.+-]{1,60}/[\w.+-]{1,100}(; ?charset=[\w-]{1,40})?",
    re.IGNORECASE | re.ASCII,
)


def compose(
    *,
    sender: str,
    sender_name: str,
    to: str,
    to_name: str,
    subject: str,
    text: str,
    html: str | None,
    message_id: str,
    date: datetime,
    in_reply_to: str | None = None,
    references: Sequence[str] = (),
    reply_to: str | None = None,
    headers: Mapping[str, str] = {},
    attachments: Sequence[tuple[str, str, bytes]] = (),
    automatic: bool = True,
) -> bytes:
    """A 7-bit mail with CRLF line ends. The same arguments always give the same bytes.

    Attachments are (file name, content type, content). Raises Refusal for a malformed address.
    """
    fields = {
        "From": _mailbox(sender_name, sender),
        "To": _recipient(to_name, to),
        "Subject": _unstructured("Subject", subject),
        "Date": format_datetime(date),
        "Message-ID": _identifier(message_id),
        "MIME-Version": "1.0",
    }
    if reply_to:
        fields["Reply-To"] = _mailbox("", reply_to)
    if in_reply_to:
        fields["In-Reply-To"] = _identifier(in_reply_to)
        references = references or [in_reply_to]
    if references:
        fields["References"] = _FOLD.join(map(_identifier, references))
    if automatic:
        fields["Auto-Submitted"] = "auto-replied" if in_reply_to else "auto-generated"
        fields["X-Auto-Response-Suppress"] = "All"
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name) or name.lower() in map(str.lower, fields):
            raise ValueError(f"{name!r} cannot be added as a header")
        fields[name] = _unstructured(name, value)

    body = _text_part("plain", text)
    if html is not None:
        body = _multipart("alternative", [body, _text_part("html", html)])
    if attachments:
        body = _multipart("mixed", [body, *(_attachment(*each) for each in attachments)])
    head = "".join([f"{name}: {value}\r\n" for name, value in fields.items()])
    return head.encode("ascii") + body.replace(b"\n", b"\r\n")


def _one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def _needs_encoding(text: str) -> bool:
    # Readers would decode a typed "=?...?=", and might find a line break inside.
    return not text.isascii() or "=?" in text


def _encoded(name: str, text: str) -> str:
    return Header(text, "utf-8", header_name=name).encode(maxlinelen=76, linesep="\r\n")


@lru_cache(maxsize=256)
def _unstructured(name: str, value: str) -> str:
    value = _one_line(value)
    if _needs_encoding(value) or any(len(word) > _LONGEST_WORD for word in value.split()):
        return _encoded(name, value)
    width = 76 - len(name)
    if len(value) <= width:
        return value
    return _FOLD.join(textwrap.wrap(value, width, break_long_words=False, break_on_hyphens=False))


@lru_cache(maxsize=1024)
def _mailbox(name: str, address: str) -> str:
    name, address = _one_line(name[:200]), wire_address(address)
    if not address.isascii():
        raise Refusal(f"Mail cannot come from {address}. Use only ASCII letters before the @.")
    if _needs_encoding(name):
        return f"{_encoded('From', name)}{_FOLD}<{address}>"
    return formataddr((name, address))


def _recipient(name: str, address: str) -> str:
    if address.isascii() or wire_address(address).isascii():
        return _mailbox(name, address)
    # Seven bits cannot spell it, so it becomes the name of an empty group (RFC 6857).
    return f"{_encoded('To', _one_line(f'{name[:200]} {address}'))} :;"


def _identifier(message_id: str) -> str:
    bare = message_id.strip().removeprefix("<").removesuffix(">")
    return f"<{quote(bare, _ID_PUNCTUATION, errors='replace')[:_LONGEST_WORD]}>"


# Parts are built with LF line ends, as the encoders give them.


def _text_part(subtype: str, text: str) -> bytes:
    content = text.encode(errors="replace")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.endswith(b"\n"):
        content += b"\n"
    head = (
        f"Content-Type: text/{subtype}; charset=utf-8\nContent-Transfer-Encoding: quoted-printable"
    )
    return b"%b\n\n%b" % (head.encode(), binascii.b2a_qp(content))


def _attachment(name: str, content_type: str, content: bytes) -> bytes:
    if not _LEAF_TYPE.fullmatch(content_type):
        content_type = "application/octet-stream"
    name = _one_line(name)[-70:]  # what fits on a line however it is encoded
    plain = re.fullmatch(r"[\w .-]+", name, re.ASCII)
    filename = f'filename="{name}"' if plain else f"filename*={encode_rfc2231(name, 'utf-8')}"
    head = (
        f"Content-Type: {content_type}\n"
        f"Content-Disposition: attachment;\n {filename}\n"
        "Content-Transfer-Encoding: base64"
    )
    return b"%b\n\n%b" % (head.encode(), base64.encodebytes(content))


def _multipart(subtype: str, parts: list[bytes]) -> bytes:
    # "=_" can occur in neither quoted-printable nor base64, so no text can end a part early.
    boundary = f"=_{subtype}"
    head = f'Content-Type: multipart/{subtype}; boundary="{boundary}"\n'
    return (
        f"\n--{boundary}\n".encode().join([head.encode(), *parts]) + f"\n--{boundary}--\n".encode()
    )
