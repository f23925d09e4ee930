"""Turning a mail's bytes into text."""

import webencodings


def decode(content: bytes, charset: str | None) -> str:
    """Decode bytes, reading the charset's label as a browser does. The default is UTF-8."""
    encoding = webencodings.lookup(charset or "") or webencodings.UTF8
    return str(webencodings.decode(content, encoding)[0])
