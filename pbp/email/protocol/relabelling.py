"""Checking that a mail's Content-Type fits its body.

Gmail does not sign that header, so whoever holds a copy of a mail could change it, and the quoted
part of the signed body might then pass for new text.
"""

import re
from email.message import Message

from pbp.email.protocol.reading import Letter

_FIRST_PART = re.compile(rb"\n--(\S[^\r\n]{0,69}?)[ \t]*\r?\n(?i:content-)")
_HTML = re.compile(rb"\s*<(?:!doctype|html|div|p|body|meta)\b", re.I)
_DISGUISING_CHARSETS = (
    "utf-7",
    "utf7",
    "utf-16",
    "utf16",
    "utf-32",
    "unicode",
    "csunicode",
    "ucs-2",
    "iso-10646",
)


def label_fits_body(letter: Letter) -> bool:
    label = Message()
    label["Content-Type"] = next(iter(letter.headers("content-type")), "text/plain")
    body = b"\n" + re.split(rb"\n\r?\n", letter.raw, maxsplit=1)[-1]
    first_part = _FIRST_PART.search(body)
    if label.get_content_maintype() == "multipart":
        return bool(first_part and first_part[1].decode("latin-1") == label.get_boundary())
    return not (
        first_part
        or (_HTML.match(body) and label.get_content_subtype() != "html")
        or label.get_content_charset("").startswith(_DISGUISING_CHARSETS)
    )
