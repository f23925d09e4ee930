"""A list's signed record of how it checked a post before changing it: an ARC set (RFC 8617)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import authres
import dkim

from pbp.email.protocol.headers import addresses
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.signatures import (
    MAX_SIGNATURES,
    Signature,
    Verifier,
    acceptable,
    load,
    signed_names,
    speaks_for,
    unless_malformed,
)

_PROVEN_BY = {("dmarc", "from"), ("dkim", "d"), ("dkim", "i")}
_ADDRESSED = ("to", "cc")


class Pass(NamedTuple):
    """A check that a mail passed, such as `dkim=pass header.d=example.org`."""

    method: str
    name: str
    value: str


@dataclass(frozen=True)
class ArcSet:
    signature: Signature
    """What its signature covers of the mail as it reached us."""
    passed: frozenset[Pass]
    """The checks that the mail passed when it reached the sealer."""

    def shows_sent_to(self, letter: Letter, ours: set[str]) -> bool:
        """Whether the mail came from its author's domain, and the author addressed it to us.

        A rival could pass on a signed mail that was written to someone else, with a Cc added.
        """
        domain = (letter.sender or "").rpartition("@")[2]
        domains = (p.value.rpartition("@")[2] for p in self.passed if p[:2] in _PROVEN_BY)
        if not any(speaks_for(passed, domain) for passed in domains):
            return False
        if Pass("spf", "mailfrom", letter.sender or "") in self.passed:  # no one passed it on
            return not ours.isdisjoint(addresses(letter.headers("to") + letter.headers("cc")))
        return not ours.isdisjoint(_recipients_as_signed(letter, domain))


def sealed_by(verifier: Verifier, raw: bytes, domain: str) -> ArcSet | None:
    """The first set that `domain` sealed over the mail as it now is. Raises TryLater.

    An earlier set may have been copied from another mail, and a later one tells only of the
    mail's way from the list to us.
    """
    if not (message := load(raw, dkim.ARC)):
        return None
    _, fields = message.sorted_arc_headers()
    seals = {n for n, (name, value) in fields if name == b"arc-seal" and acceptable(value, domain)}
    signatures = [
        (number, field, tags)
        for number, field in reversed(fields)
        if number in seals and field[0] == b"arc-message-signature"
        if (tags := acceptable(field[1], domain))
    ]
    for number, field, tags in signatures[:MAX_SIGNATURES]:
        # RFC 8617's examples leave out c=, and mean relaxed.
        if signature := verifier.check(message, field, {b"c": b"relaxed/relaxed"} | tags):
            found = unless_malformed(message.verify_instance, fields, number, verifier.find_key)
            if not (found and found["as-valid"]):
                return None
            return ArcSet(signature, unless_malformed(_passed, found["aar-value"]) or frozenset())
    return None


def _passed(record: bytes) -> frozenset[Pass]:
    results = record.decode(errors="replace").partition(";")[2].strip()
    header: Any = authres.AuthenticationResultsHeader.parse_value(results)
    return frozenset(
        Pass(result.method, fact.name, fact.value.lower())
        for result in header.results
        if result.result == "pass"
        for fact in result.properties
    )


def _recipients_as_signed(letter: Letter, domain: str) -> frozenset[str]:
    """Return the recipients that the author's signature covered, so no one can have added them.

    The list's changes have since broken that signature, so only its list of headers is read.
    """
    signatures = (acceptable(value.encode(), domain) for value in letter.headers("dkim-signature"))
    covered = [signed_names(tags) for tags in signatures if tags]
    # A list may take signatures off. Nearly all of them cover To, and few a Cc that is absent.
    fields = [f for f in _ADDRESSED if all(f.encode() in names for names in covered or [[b"to"]])]
    return addresses([values[0] for values in map(letter.headers, fields) if len(values) == 1])
