"""Text that stays text. BBCode has no escape, so look-alikes stand in for its brackets."""

import re
from urllib.parse import quote

_LOOK_ALIKES = str.maketrans("[]［］【】", "⟨⟩⟨⟩⟨⟩")
_BRACKETS = re.compile(r"\[(?P<figure>[-+]\d{1,3})\]|[\[\]［］]|【【+|】】+")
_ROLLER = re.compile(r"^([^\S\n]*)(?=[/!][rw]|dice\+)", re.I | re.M)
_MAY_ACT = re.compile(r"[\[\]［］【】/!+]")


def inert(text: str) -> str:
    """Nothing in the result is a tag, a command or a vote. A sheet's `[+3]` is none of those."""
    if not _MAY_ACT.search(text):
        return text
    return _BRACKETS.sub(_look_alike, _ROLLER.sub(r"\1›", text))


def _look_alike(found: re.Match[str]) -> str:
    return found[0] if found["figure"] else found[0].translate(_LOOK_ALIKES)


def link_target(address: str) -> str | None:
    """A web address that cannot end its tag early. Any other kind is not linked."""
    if not address.lower().startswith(("http://", "https://")):
        return None
    return quote(address, safe="%/:?#@!$&+,;=~")
