"""Turning a mail's parts into the bytes that are sent."""

import base64
import quopri
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from email.header import Header
from email.message import Message
from email.policy import SMTP
from email.utils import format_datetime, formataddr
from urllib.parse import quote

from pbp.email.protocol.wire import wire_address
from pbp.refusal import Refusal
from pbp.regex import Regex

# Fields are encoded and folded here, and then left as they are. Parsing them takes several times as
# long, and encodes a long Message-ID, which loses the thread in Outlook.
_POLICY = SMTP.clone(refold_source="none", header_factory=lambda name, value: value)
_FOLD = "\n "
_LONGEST_VALUE = 900  # a line may hold 998 characters
_UNPRINTABLE = Regex(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ud800-\udfff]+")
_ID_PUNCTUATION = "!\"#$%&'()*+,/:;=?@[\\]^`{|}"
_HEADER_NAME = Regex(r"(?!content-)[a-z][a-z0-9-]{0,60}", re.IGNORECASE | re.ASCII)
_LEAF_TYPE = Regex(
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
    mail = Message()
    for name, value in (*fields.items(), *body.items()):
        mail[name] = value
    mail.set_payload(body.get_payload())
    return mail.as_string(policy=_POLICY).encode("ascii")


def _one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def _needs_encoding(text: str) -> bool:
    # Readers would decode a typed "=?...?=", and might find a line break inside.
    return not text.isascii() or "=?" in text


def _encoded(name: str, text: str) -> str:
    return Header(text, "utf-8", header_name=name).encode(maxlinelen=76)


def _unstructured(name: str, value: str) -> str:
    value = _one_line(value)
    if _needs_encoding(value) or len(value) > _LONGEST_VALUE:
        return _encoded(name, value)
    return value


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
    # A non-ASCII address is written as the name of an empty group (RFC 6857).
    return f"{_encoded('To', _one_line(f'{name[:200]} {address}'))} :;"


def _identifier(message_id: str) -> str:
    bare = message_id.strip().removeprefix("<").removesuffix(">")
    return f"<{quote(bare, _ID_PUNCTUATION, errors='replace')[:_LONGEST_VALUE]}>"


def _text_part(subtype: str, text: str) -> Message:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") + "\n"
    encoded = quopri.encodestring(lines.encode(errors="replace"))
    return _leaf(f"text/{subtype}; charset=utf-8", "quoted-printable", encoded)


def _attachment(name: str, content_type: str, content: bytes) -> Message:
    if not _LEAF_TYPE.fullmatch(content_type):
        content_type = "application/octet-stream"
    part = _leaf(content_type, "base64", base64.encodebytes(content))
    name = _one_line(name)[-70:]  # what fits on a line however it is encoded
    filename = ("utf-8", "", name) if _needs_encoding(name) else name
    part.add_header("Content-Disposition", "attachment", filename=filename)
    return part


def _leaf(content_type: str, encoding: str, encoded: bytes) -> Message:
    part = Message()
    part["Content-Type"], part["Content-Transfer-Encoding"] = content_type, encoding
    part.set_payload(encoded.decode("ascii"))
    return part


def _multipart(subtype: str, parts: list[Message]) -> Message:
    whole = Message()
    # "=_" can occur in neither quoted-printable nor base64, so no text can end a part early.
    whole.add_header("Content-Type", f"multipart/{subtype}", boundary=f"=_{subtype}")
    for part in parts:
        whole.attach(part)
    return whole
