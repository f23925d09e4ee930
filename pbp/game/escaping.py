"""Escaping users' text for BBCode, which has no escapes, by using look-alike brackets."""

import re
from urllib.parse import quote

from pbp.regex import Regex

_LOOK_ALIKES = str.maketrans("[]［］【】", "⟨⟩⟨⟩⟨⟩")
_BRACKETS = Regex(r"\[(?P<figure>[-+]\d{1,3})\]|[\[\]［］]|【【+|】】+")
_ROLLER = Regex(r"^([^\S\n]*)(?=[/!][rw]|dice\+)", re.I | re.M)
_MAY_ACT = Regex(r"[\[\]［］【】/!+]")


def inert(text: str) -> str:
    """Return text in which nothing can act as a tag, a command or a vote. `[+3]` is left alone."""
    if not _MAY_ACT.search(text):
        return text
    return _BRACKETS.sub(_look_alike, _ROLLER.sub(r"\1›", text))


def _look_alike(found: re.Match[str]) -> str:
    return found[0] if found["figure"] else found[0].translate(_LOOK_ALIKES)


def link_target(address: str) -> str | None:
    """Quote an http(s) address so that it cannot end its tag early. Other kinds give None."""
    if not address.lower().startswith(("http://", "https://")):
        return None
    return quote(address, safe="%/:?#@!$&+,;=~")
