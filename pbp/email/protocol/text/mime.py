"""A mail's tree of parts, within limits, and the text of one part."""

import re

from fast_mail_parser import PyLazyMimePart as Part
from fast_mail_parser import parse_email, parse_email_tree

from pbp.email.protocol.headers import parameters
from pbp.email.protocol.limits import MAX_BYTES, MAX_ENCODED_WORDS, MAX_MIME_DEPTH, MAX_MIME_PARTS
from pbp.refusal import Refusal

__all__ = ["Part", "content_parameters", "parse", "text_of"]

_ENDLESS_FIELD = re.compile(rb"=\?(?:[^\n]|\n[ \t]){20000}+")


def parse(raw: bytes) -> Part:
    """Raises Refusal past a limit, and the library's ParseError for a broken mail."""
    if len(raw) > MAX_BYTES:
        raise Refusal(
            f"This mail is larger than {MAX_BYTES // 1_000_000} MB. "
            "Send it again with smaller attachments."
        )
    encoded_words = raw.count(b"=?")
    if encoded_words > MAX_ENCODED_WORDS or (encoded_words > 10 and _ENDLESS_FIELD.search(raw)):
        raise Refusal(
            f"This mail's headers are too long or have over {MAX_ENCODED_WORDS:,} encoded words. "
            "Send your post in a fresh mail, to the game alone."
        )
    root = parse_email_tree(raw, mode="lazy")
    level, count = [root], 0
    for _ in range(MAX_MIME_DEPTH):
        count += len(level)
        if count > MAX_MIME_PARTS:
            raise Refusal(
                f"This mail has more than {MAX_MIME_PARTS} parts. Send it with fewer attachments."
            )
        level = [child for part in level for child in part.children]
        if not level:
            return root
    raise Refusal(
        f"This mail's parts are nested more than {MAX_MIME_DEPTH} deep. "
        "Send your post in a fresh mail."
    )


def content_parameters(part: Part) -> dict[str, str]:
    for name, values in part.headers.items():
        if name.lower() == "content-type":
            return parameters(values[0])
    return {}


def text_of(part: Part) -> str:
    """A part's text, with LF line ends."""
    content = part.content or b""
    charset = content_parameters(part).get("charset", "")
    if charset in ("", "utf-8", "us-ascii"):
        text = content.decode(errors="replace")
    else:
        # The library knows the charset names that mail really uses, but only inside a mail.
        header = f"Content-Type: text/plain; charset={charset}\n\n".encode()
        text = "".join(parse_email(header + content).text_plain)
    return text.replace("\r\n", "\n").replace("\r", "\n")
