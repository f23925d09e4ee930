"""Which DKIM signatures prove that a mail came from a domain.

dkimpy checks each signature. The policy is ours, because `dkim.verify` tries only the top
signature, ignores alignment, honours `l=`, accepts SHA-1, and takes a DNS failure for a forgery.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar

import dkim
from dkim.canonicalization import CanonicalizationPolicy
from dkim.util import InvalidTagValueList, parse_tag_value
from publicsuffixlist import PublicSuffixList

from pbp.email.protocol.dkim_keys import Keys, TryLater
from pbp.email.protocol.headers import addresses
from pbp.email.protocol.wire import wire_domain

__all__ = ["Signature", "TryLater", "Verifier"]

MAX_SIGNATURES = 5  # counting only signatures of the right domain, so others cannot crowd them out
CLOCK_SLACK = 36_000  # seconds, which is dkimpy's own allowance
# dkimpy takes quadratic time over headers, and over a run of spaces.
MAX_HEAD_BYTES = 100_000
MAX_FIELDS = 500
MAX_SIGNATURE_BYTES = 4_096
_LONG_GAP = re.compile(rb"\s{40}")
_SPACES = re.compile(rb"   *")  # a pattern that starts with fixed bytes is found 30 times faster
_BARE_LINE_FEED = re.compile(rb"\n(?<!\r\n)")

_ALGORITHMS = (b"rsa-sha256", b"ed25519-sha256")
_SINGLE = (b"from", b"subject", b"content-type", b"content-transfer-encoding")
_ADDRESSED = (b"to", b"cc")
_HEAD_END = re.compile(rb"\n\r?\n")
_SELECTOR = re.compile(rb"[\w.-]+")

T = TypeVar("T")
RawField = tuple[bytes, bytes]
Tags = dict[bytes, bytes]

_public_suffixes = cache(PublicSuffixList)


@dataclass(frozen=True)
class Signature:
    fingerprint: str  # the hash that was signed, so no change to the mail can vary it
    # Lower-case names of the headers that are as the signer left them, present or absent.
    # To and Cc are listed even if an unsigned one was added: read those from `recipients`.
    signed: frozenset[str]
    recipients: frozenset[str]  # lower-case addresses in the To and Cc that were signed


class Verifier:
    """Checks signatures against the keys in DNS."""

    def __init__(self, nameserver: str | None, timeout: float = 5.0) -> None:
        self._keys = Keys(nameserver, timeout)

    def verify(self, raw: bytes, domain: str, received: datetime | None = None) -> list[Signature]:
        """The signatures that speak for `domain` and were valid when the mail was received.

        Raises TryLater if DNS fails.
        """
        if not (message := load(raw, dkim.DKIM)):
            return []
        candidates = [
            (field, tags)
            for field in message.headers
            if field[0].lower() == b"dkim-signature" and (tags := acceptable(field[1], domain))
        ]
        checked = (
            self.check(message, field, tags)
            for field, tags in candidates[:MAX_SIGNATURES]
            if unless_malformed(_is_in_force, tags, received or datetime.now().astimezone())
        )
        return list({each.fingerprint: each for each in checked if each}.values())

    def check(self, message: Any, field: RawField, tags: Tags) -> Signature | None:
        """One signature of a loaded mail, if it is valid."""
        names = signed_names(tags)
        body = message.body
        if tags.get(b"c", b"").endswith(b"/relaxed"):
            message.body = _SPACES.sub(b" ", body.replace(b"\t", b" "))
        # This is `verify(idx)` without its test of `x=` against today's date.
        valid = b"from" in names and unless_malformed(
            message.verify_sig, tags, names.copy(), field, self.find_key
        )
        message.body = body
        return _describe(message, field, tags, names) if valid else None

    def find_key(self, name: bytes, timeout: float) -> bytes | None:
        """The `dnsfunc` that dkimpy calls."""
        return self._keys.find(name.decode().lower().removesuffix("."))


def unless_malformed(step: Callable[..., T], *arguments: object) -> T | None:
    """Run one of dkimpy's steps, which let errors of many kinds escape from malformed input."""
    try:
        return step(*arguments)
    except TryLater:
        raise
    except Exception:
        return None


def load(raw: bytes, kind: Callable[[bytes], Any]) -> Any:
    """The mail as a dkim.DKIM or dkim.ARC, or None if no signature could prove anything of it."""
    head_end = _HEAD_END.search(raw, 0, MAX_HEAD_BYTES)
    head = raw[: head_end.end()] if head_end else raw
    if len(head) > MAX_HEAD_BYTES or b"-signature" not in head.lower() or _is_ambiguous(head):
        return None
    message = unless_malformed(kind, head)
    if not message or len(message.headers) > MAX_FIELDS:
        return None
    # dkimpy would make a list of the body's lines, which for a photo fills the memory.
    message.body = _BARE_LINE_FEED.sub(b"\r\n", raw[len(head) :])
    present = Counter(name.lower() for name, _ in message.headers)
    return message if present[b"from"] and all(present[name] < 2 for name in _SINGLE) else None


def acceptable(value: bytes, domain: str) -> Tags | None:
    """A signature's tags, if it would speak for `domain` were it valid."""
    if len(value) > MAX_SIGNATURE_BYTES or _LONG_GAP.search(value):
        return None
    try:
        tags: Tags = parse_tag_value(value)
    except InvalidTagValueList:
        return None
    strong = tags.get(b"a") in _ALGORITHMS and b"l" not in tags
    signer = tags.get(b"d", b"").decode("latin-1")
    if strong and _SELECTOR.fullmatch(tags.get(b"s", b"")) and speaks_for(signer, domain):
        return tags
    return None


def signed_names(tags: Tags) -> list[bytes]:
    """The headers that a signature says it covers."""
    return [name.strip() for name in tags.get(b"h", b"").lower().split(b":")]


def speaks_for(signer: str, domain: str) -> bool:
    """Whether a signer's domain is `domain` or a parent of it, other than a public suffix."""
    try:
        signer, domain = signer.lower(), wire_domain(domain).lower()
    except UnicodeError:
        return False
    if signer == domain:
        return bool(domain)
    if not domain.endswith(f".{signer}"):
        return False
    owner = _public_suffixes().privatesuffix(domain)
    return owner is not None and f".{signer}".endswith(f".{owner}")


def _is_ambiguous(head: bytes) -> bool:
    """Whether there is a line that dkimpy passes over but another parser may read as a header."""
    return (
        head.count(b"\r") != head.count(b"\r\n")
        or b"\nFrom " in head
        or re.match(rb"From\s+:", head) is not None
    )


def _is_in_force(tags: Tags, received: datetime) -> bool:
    """Whether a signature had not expired when the mail was received (RFC 6376, 3.5)."""
    dkim.validate_signature_fields({tag: tags[tag] for tag in tags.keys() - {b"t", b"x"}})
    return b"x" not in tags or int(tags[b"x"]) + CLOCK_SLACK >= received.timestamp()


def _describe(message: Any, field: RawField, tags: Tags, names: list[bytes]) -> Signature:
    """What the signature that dkimpy has just verified covers."""
    covered = message.signed_headers[::-1]
    policy = CanonicalizationPolicy.from_c_value(tags.get(b"c"))
    dkim.hash_headers(digest := sha256(), policy, covered, names, field, tags)
    unsigned = Counter(name.lower() for name, _ in message.headers) - Counter(names)
    intact = (name for name in names if name not in unsigned or name in _ADDRESSED)
    addressed = (value for name, value in covered if name.lower() in _ADDRESSED)
    return Signature(
        fingerprint=digest.hexdigest(),
        signed=frozenset(name.decode("latin-1") for name in intact),
        recipients=addresses([" ".join(v.decode(errors="replace").split()) for v in addressed]),
    )
