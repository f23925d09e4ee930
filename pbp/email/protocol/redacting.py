"""Taking words out of a stored mail, however its parts are encoded."""

from collections.abc import Callable
from contextlib import suppress
from email import encoders, message_from_bytes, policy
from email.errors import MessageError

_AS_WRITTEN = policy.compat32.clone(linesep="\r\n", max_line_length=None)


def redacted(raw: bytes, edit: Callable[[str], str]) -> bytes:
    """Apply `edit` to a mail's text. If nothing changes, the bytes and signature stay intact."""

    def edit_bytes(content: bytes) -> bytes:
        return edit(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    with suppress(MessageError, RecursionError, ValueError):
        raw = _with_parts_edited(raw, edit_bytes)
    return edit_bytes(raw)


def _with_parts_edited(raw: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    message = message_from_bytes(raw, policy=_AS_WRITTEN)
    changed = False
    for part in message.walk():
        content = part.get_payload(decode=True)
        if isinstance(content, bytes) and (edited := edit(content)) != content:
            del part["Content-Transfer-Encoding"]
            part.set_payload(edited)
            encoders.encode_base64(part)
            changed = True
    return message.as_bytes() if changed else raw
