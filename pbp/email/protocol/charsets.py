"""Turning a mail's bytes into text."""

import webencodings


def decode(content: bytes, charset: str | None) -> str:
    """Read a charset's label as a browser does. Text without a known label is UTF-8."""
    encoding = webencodings.lookup(charset or "") or webencodings.UTF8
    return str(webencodings.decode(content, encoding)[0])
