"""How much a mail can hold and still be shown whole."""

import binascii

MAX_HTML = 90_000
"""The most bytes of HTML in one mail, as sent. Gmail clips a mail at about 102,000."""


def size_as_sent(html: str) -> int:
    encoded = binascii.b2a_qp(f"{html}\n".encode(errors="replace"))
    return len(encoded) + encoded.count(b"\n")
