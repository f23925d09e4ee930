"""The secrets that ride in our Message-IDs and come back by themselves in a reply's References."""

import re
from collections.abc import Iterable

from pbp.regex import Regex

_OURS = Regex(r"<pbp\.(?P<token>\w+)(?:\.k(?P<key>[0-9a-f]{24}))?(?:\.c(?P<code>[0-9a-f]{24}))?@")


def message_id(token: str, key: str | None, domain: str, code: str | None = None) -> str:
    """An id that may carry a member's reply key, and a one-time confirmation code."""
    domain = domain if domain.isascii() else domain.encode("idna").decode()
    return f"<pbp.{token}{f'.k{key}' if key else ''}{f'.c{code}' if code else ''}@{domain}>"


def is_ours(message_id: str) -> bool:
    return _OURS.match(message_id.lower()) is not None


def tokens_in(ids: Iterable[str]) -> list[str]:
    return _parts("token", ids)


def keys_in(ids: Iterable[str]) -> list[str]:
    return _parts("key", ids)


def codes_in(ids: Iterable[str]) -> list[str]:
    return _parts("code", ids)


def redacted(text: str) -> str:
    """Remove reply keys from text, such as a server's error, before the QM is shown it."""
    return re.sub(r"\.k[0-9a-f]{24}\S*", "…", text, flags=re.I)


def _parts(name: str, ids: Iterable[str]) -> list[str]:
    return [found[name] for id_ in ids if (found := _OURS.match(id_.lower())) and found[name]]
