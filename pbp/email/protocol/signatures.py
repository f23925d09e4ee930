"""Which DKIM signatures prove that a mail came from its From domain.

The steps are dkimpy's, called one by one. Its `verify` tries only the top signature, ignores
alignment, honours `l=`, accepts SHA-1, and takes a DNS failure for a forgery.
"""

import re
from base64 import b64decode
from collections import Counter
from dataclasses import dataclass
from hashlib import sha256

import dkim
from dkim.canonicalization import (
    CanonicalizationPolicy,
    InvalidCanonicalizationPolicyError,
    Relaxed,
    Simple,
)
from dkim.util import InvalidTagValueList, parse_tag_value

from pbp.email.protocol.dkim_keys import Keys, TryLater
from pbp.email.protocol.headers import addresses
from pbp.email.protocol.wire import wire_domain

__all__ = ["Signature", "TryLater", "Verifier"]

MAX_SIGNATURES = 5  # aligned ones; others cost nothing, so they cannot crowd these out
# dkimpy takes quadratic time over headers.
MAX_HEAD_BYTES = 100_000
MAX_SIGNATURE_BYTES = 4_096

_ALGORITHMS = (b"rsa-sha256", b"ed25519-sha256")
_SINGLE = (b"from", b"subject", b"content-type", b"content-transfer-encoding")
_ADDRESSED = (b"to", b"cc")
_HEAD_END = re.compile(rb"\n\r?\n")
_SIGNATURE_DATA = re.compile(rb"(;\s*+b\s*+=)[^;]*")
_SELECTOR = re.compile(rb"[\w.-]+")
_COUNTRY_SUFFIX = re.compile(r"[^.]{1,3}\.[^.]{2}")  # co.uk, com.au, ne.jp
_GARBAGE = (
    dkim.DKIMException,
    InvalidCanonicalizationPolicyError,
    ValueError,
    IndexError,
)

_Header = tuple[bytes, bytes]
_Tags = dict[bytes, bytes]


@dataclass(frozen=True)
class Signature:
    fingerprint: str  # the hash that was signed, so no change to the mail can vary it
    # Lower-case names of the headers that are as the signer left them, present or absent.
    # To and Cc are listed even if an unsigned one was added: read those from `recipients`.
    signed: frozenset[str]
    recipients: frozenset[str]  # lower-case addresses in the To and Cc that were signed


class Verifier:
    def __init__(self, nameserver: str | None, timeout: float = 5.0) -> None:
        self._keys = Keys(nameserver, timeout)

    def verify(self, raw: bytes, domain: str) -> list[Signature]:
        """The valid signatures that speak for `domain`. Raises TryLater if DNS fails."""
        head_end = _HEAD_END.search(raw, 0, MAX_HEAD_BYTES)
        if head_end is None and len(raw) > MAX_HEAD_BYTES:
            return []
        cut = head_end.end() if head_end else len(raw)
        head, body = raw[:cut], raw[cut:]
        if b"dkim-signature" not in head.lower() or _is_ambiguous(head):
            return []
        try:
            headers, _ = dkim.rfc822_parse(head)
            domain = wire_domain(domain).lower()
        except _GARBAGE:
            return []
        present = Counter([name.lower() for name, _ in headers])
        if not present[b"from"] or any(present[name] > 1 for name in _SINGLE):
            return []

        candidates = [
            (header, tags)
            for header in headers
            if header[0].lower() == b"dkim-signature" and (tags := _acceptable(header[1], domain))
        ]
        valid: dict[str, Signature] = {}
        for header, tags in candidates[:MAX_SIGNATURES]:
            try:
                if signature := self._check(header, tags, headers, present, body):
                    valid[signature.fingerprint] = signature
            except _GARBAGE:
                continue
        return list(valid.values())

    def _check(
        self,
        header: _Header,
        tags: _Tags,
        headers: list[_Header],
        present: Counter[bytes],
        body: bytes,
    ) -> Signature | None:
        dkim.validate_signature_fields(tags)
        names = [name.strip() for name in tags[b"h"].lower().split(b":")]
        named = Counter(names)
        policy = CanonicalizationPolicy.from_c_value(tags.get(b"c"))
        if not named[b"from"] or _body_hash(body, policy) != b64decode(tags[b"bh"]):
            return None

        digest = sha256()
        relevant = policy.canonicalize_headers([h for h in headers if h[0].lower() in named])
        unsigned = (header[0], _SIGNATURE_DATA.sub(rb"\1", header[1]))  # dkimpy's way is slow
        covered = dkim.hash_headers(digest, policy, relevant, names, unsigned, tags)
        key = self._keys.find((tags[b"s"] + b"._domainkey." + tags[b"d"]).decode().lower())
        if key is None or not key.made(b64decode(tags[b"b"]), digest.digest()):
            return None

        intact = [name for name in named if named[name] >= present[name] or name in _ADDRESSED]
        addressed = [value for name, value in covered if name.lower() in _ADDRESSED]
        return Signature(
            fingerprint=digest.hexdigest(),
            signed=frozenset([name.decode() for name in intact]),
            recipients=addresses([" ".join(v.decode(errors="replace").split()) for v in addressed]),
        )


def _is_ambiguous(head: bytes) -> bool:
    """Whether there is a line that dkimpy passes over but another parser may read as a header."""
    return (
        head.count(b"\r") != head.count(b"\r\n")
        or b"\nFrom " in head
        or re.match(rb"From\s+:", head) is not None
    )


def _acceptable(value: bytes, domain: str) -> _Tags | None:
    """A signature's tags, if it would prove something were it valid."""
    if len(value) > MAX_SIGNATURE_BYTES:
        return None
    try:
        tags: _Tags = parse_tag_value(value)
    except InvalidTagValueList:
        return None
    strong = tags.get(b"a") in _ALGORITHMS and b"l" not in tags
    signer = tags.get(b"d", b"").decode("latin-1").lower()
    if strong and _SELECTOR.fullmatch(tags.get(b"s", b"")) and _speaks_for(signer, domain):
        return tags
    return None


def _speaks_for(signer: str, domain: str) -> bool:
    """A domain speaks for itself and for those below it, whose DNS it controls anyway.

    Never for a sibling or a parent: under a public suffix, those belong to strangers.
    """
    if signer == domain:
        return bool(domain)
    is_registry = "." not in signer or _COUNTRY_SUFFIX.fullmatch(signer)
    return domain.endswith(f".{signer}") and not is_registry


def _body_hash(body: bytes, policy: CanonicalizationPolicy) -> bytes:
    if body.count(b"\n") != body.count(b"\r\n"):
        body = body.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    if policy.body_algorithm is Relaxed:
        # dkimpy's patterns for this are slow on prose and quadratic on a run of spaces.
        body = re.sub(b"  +", b" ", body.replace(b"\t", b" ")).replace(b" \r\n", b"\r\n")
        if Simple.canonicalize_body(body) == b"\r\n":
            return sha256().digest()
    return sha256(Simple.canonicalize_body(body)).digest()
