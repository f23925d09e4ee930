"""Domains' DKIM public keys, from DNS and remembered for a while."""

from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address
from threading import Lock
from time import monotonic
from urllib.parse import urlsplit

import dkim
import dns.exception
import dns.name
import dns.resolver
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ed25519, padding, rsa, utils
from cryptography.hazmat.primitives.hashes import SHA256

from pbp.email.protocol.transport.account import Outage
from pbp.refusal import Refusal

MAX_KEYS = 1024
SHORTEST_MEMORY = 300.0  # seconds, and how long a missing key stays missing
LONGEST_MEMORY = 3600.0
_RSA_SCHEME = (padding.PKCS1v15(), utils.Prehashed(SHA256()))


class TryLater(Outage):
    """DNS gave no answer, so the mail's signature is neither good nor bad yet."""


@dataclass(frozen=True)
class Key:
    # dkimpy's own RSA is pure Python, and would take longer than the rest of the check.
    public: rsa.RSAPublicKey | ed25519.Ed25519PublicKey

    def made(self, signature: bytes, digest: bytes) -> bool:
        try:
            if isinstance(self.public, rsa.RSAPublicKey):
                self.public.verify(signature, digest, *_RSA_SCHEME)
            else:
                self.public.verify(signature, digest)
        except InvalidSignature:
            return False
        return True


@dataclass(frozen=True)
class _Answer:
    expires: float
    key: Key | None = None
    failed: bool = False


class Keys:
    def __init__(
        self, nameserver: str | None, timeout: float, clock: Callable[[], float] = monotonic
    ) -> None:
        self._nameserver = _parse_nameserver(nameserver) if nameserver else None
        self._timeout = timeout
        self._clock = clock
        self._answers: dict[str, _Answer] = {}
        self._lock = Lock()

    def find(self, name: str) -> Key | None:
        """The key published at `selector._domainkey.domain`. Raises TryLater."""
        answer = self._answers.get(name)
        if answer is None or answer.expires <= self._clock():
            answer = self._look_up(name)
            with self._lock:
                self._answers.pop(name, None)
                self._answers[name] = answer
                if len(self._answers) > MAX_KEYS:
                    del self._answers[next(iter(self._answers))]
        if answer.failed:
            raise TryLater(
                f"DNS did not answer for {name}, so a signature cannot be checked yet. "
                "If this lasts, check your connection or set PBP_NAMESERVER."
            )
        return answer.key

    def _look_up(self, name: str) -> _Answer:
        try:
            records = self._resolver().resolve(
                dns.name.from_text(name), "TXT", lifetime=self._timeout
            )
        except (
            dns.resolver.NXDOMAIN,
            dns.resolver.NoAnswer,
            dns.name.NameTooLong,
            dns.exception.SyntaxError,
        ):
            return _Answer(self._clock() + SHORTEST_MEMORY)
        except (dns.exception.DNSException, OSError):
            # Kept briefly, so that a batch of posts waits for one time-out and not one each.
            return _Answer(self._clock() + self._timeout, failed=True)
        keys = (_parse_key(name, b"".join(record.strings)) for record in records)
        memory = min(max(records.chaining_result.minimum_ttl, SHORTEST_MEMORY), LONGEST_MEMORY)
        return _Answer(self._clock() + memory, next(filter(None, keys), None))

    def _resolver(self) -> dns.resolver.Resolver:
        # Made afresh, because a laptop's resolver changes with its network.
        resolver = dns.resolver.Resolver(configure=self._nameserver is None)
        if self._nameserver:
            host, resolver.port = self._nameserver
            resolver.nameservers = [host]
        resolver.use_edns(payload=1232)  # a key seldom fits the old 512 bytes
        return resolver


def _parse_nameserver(text: str) -> tuple[str, int]:
    text = text.strip()
    bare_ipv6 = text.count(":") > 1 and "[" not in text
    try:
        parts = urlsplit(f"//[{text}]" if bare_ipv6 else f"//{text}")
        host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname
        return str(ip_address(host or "")), parts.port or 53
    except ValueError:
        raise Refusal(
            f"The nameserver {text!r} should be an IP address, with a port if it is not 53, "
            "like 127.0.0.1:5353."
        ) from None


def _parse_key(name: str, record: bytes) -> Key | None:
    try:
        key, bits, kind, only_for_reports = dkim.evaluate_pk(name, record)
        if only_for_reports:
            return None
        if kind == b"ed25519":
            return Key(ed25519.Ed25519PublicKey.from_public_bytes(bytes(key)))
        if kind == b"rsa" and 1024 <= bits <= 8192:
            return Key(rsa.RSAPublicNumbers(key["publicExponent"], key["modulus"]).public_key())
    except Exception:  # dkimpy lets errors of many kinds escape from a malformed record
        return None
    return None
