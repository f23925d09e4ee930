"""Addresses as mail servers want them written."""

import re

from pbp.refusal import Refusal
from pbp.regex import Regex

_ATOMS = r"[^\x00-\x20\x7f-\x9f\ud800-\udfff()<>\[\]:;@\\,\"]+"
_ADDRESS = Regex(rf'({_ATOMS}|"[ !#-\[\]-~]+")@({_ATOMS}|\[[\w.:]+\])', re.ASCII)


def wire_domain(domain: str) -> str:
    """The ASCII form of a domain. Raises UnicodeError if it has none."""
    if domain.isascii():
        return domain
    # The standard library's codec is the old IDNA, which sends straße.de's mail to strasse.de.
    import idna

    return idna.encode(domain, uts46=True).decode()


def wire_address(address: str) -> str:
    """The address with its domain in ASCII, and sure not to break out of a header or command."""
    try:
        if len(address) <= 254 and (match := _ADDRESS.fullmatch(address)):
            return f"{match[1]}@{wire_domain(match[2])}"
    except UnicodeError:
        pass
    raise Refusal(f"{address[:80]!r} is not a mail address. Write it like ann@example.org.")
