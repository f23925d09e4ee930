"""Looking up a domain's DKIM public keys in DNS."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import dns.exception
import dns.name
import dns.resolver

from pbp.email.protocol.transport.account import Outage
from pbp.refusal import Refusal

MAX_KEYS = 1024


class TryLater(Outage):
    """DNS gave no answer, so the mail's signature is neither good nor bad yet."""


class Keys:
    """Finds keys, and remembers each for as long as DNS allows."""

    def __init__(self, nameserver: str | None, timeout: float) -> None:
        self._nameserver = _parse_nameserver(nameserver) if nameserver else None
        self._timeout = timeout
        self._cache = dns.resolver.LRUCache(MAX_KEYS)
        self._resolver: dns.resolver.Resolver | None = None

    def find(self, name: str) -> bytes | None:
        """The record published at `selector._domainkey.domain`. Raises TryLater."""
        try:
            self._resolver = resolver = self._resolver or self._new_resolver()
            records = resolver.resolve(dns.name.from_text(name), "TXT", lifetime=self._timeout)
        except (
            dns.resolver.NXDOMAIN,
            dns.resolver.NoAnswer,
            dns.name.NameTooLong,
            dns.exception.SyntaxError,
        ):
            return None
        except (dns.exception.DNSException, OSError):
            self._resolver = None  # a laptop's nameservers change with its network
            raise TryLater(
                f"DNS did not answer for {name}, so a signature cannot be checked yet. "
                "If this lasts, check your connection or set PBP_NAMESERVER."
            ) from None
        texts = (b"".join(record.strings) for record in records)
        return next((text for text in texts if b"p=" in text), None)

    def _new_resolver(self) -> dns.resolver.Resolver:
        resolver = dns.resolver.Resolver(configure=self._nameserver is None)
        if self._nameserver:
            host, resolver.port = self._nameserver
            resolver.nameservers = [host]
        resolver.use_edns(payload=1232)  # a key seldom fits the old 512 bytes
        resolver.cache = self._cache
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
