"""A list's signed record of how it checked a post before changing it: an ARC set (RFC 8617)."""

from dataclasses import dataclass
from typing import Any

import authres
import dkim

from pbp.email.protocol.signatures import (
    MAX_SIGNATURES,
    Signature,
    Verifier,
    acceptable,
    load,
    speaks_for,
    unless_malformed,
)

_PROVEN_BY = {("dmarc", "from"), ("dkim", "d"), ("dkim", "i")}


@dataclass(frozen=True)
class ArcSet:
    signature: Signature
    """What its signature covers of the mail as it reached us."""
    passed: frozenset[str]
    """The domains for which the mail passed DKIM or DMARC when it reached the sealer."""

    def shows_pass_for(self, domain: str) -> bool:
        return any(speaks_for(passed, domain) for passed in self.passed)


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


def _passed(record: bytes) -> frozenset[str]:
    results = record.decode(errors="replace").partition(";")[2].strip()
    header: Any = authres.AuthenticationResultsHeader.parse_value(results)
    return frozenset(
        fact.value.rpartition("@")[2]
        for result in header.results
        if result.result == "pass"
        for fact in result.properties
        if fact.type == "header" and (result.method, fact.name) in _PROVEN_BY
    )
