"""Where the game's mail servers are, and how to log in to them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal, Self
from urllib.parse import unquote, urlsplit

from pbp.refusal import Refusal

DEFAULT_PORTS = {"imaps": 993, "imap": 143, "smtps": 465, "smtp": 587}


class Outage(Refusal):
    """A server cannot be used now. No one mail is to blame, so try them all again later."""


class LoginRefused(Outage):
    """The server refused the login. Wait long before retrying, or it may lock the account."""


@dataclass(frozen=True)
class Server:
    protocol: Literal["imap", "smtp"]
    host: str
    port: int
    implicit_tls: bool  # TLS from the first byte; otherwise STARTTLS
    user: str | None = None  # overrides the login's name

    @classmethod
    def parse(cls, url: str, protocol: Literal["imap", "smtp"]) -> Self:
        # No refusal repeats the URL: a mistyped one may hold a password.
        title = f"The {protocol.upper()} server's URL"
        malformed = Refusal(
            f"{title} should look like {protocol}s://{protocol}.example.org:"
            f"{DEFAULT_PORTS[protocol + 's']}, or start with {protocol}:// for STARTTLS."
        )
        try:
            parts = urlsplit(url.strip())
            port = parts.port
            host = (parts.hostname or "").encode("idna").decode()
        except ValueError:
            raise malformed from None
        if parts.password is not None:
            raise Refusal(
                f"{title} holds a password. Take it out, and keep it in the system keyring "
                "or PBP_PASSWORD."
            )
        if parts.scheme not in (protocol, protocol + "s") or port == 0:
            raise malformed
        if not host or " " in host or parts.path.strip("/") or parts.query or parts.fragment:
            raise malformed
        return cls(
            protocol,
            host,
            port or DEFAULT_PORTS[parts.scheme],
            implicit_tls=parts.scheme != protocol,
            user=unquote(parts.username) if parts.username else None,
        )

    @property
    def loopback(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.protocol.upper()} server {host}:{self.port}"


@dataclass(frozen=True)
class Login:
    name: str
    secret: Callable[[], str | None] = field(repr=False)  # asked at each connect: tokens expire
    oauth: bool = False  # the secret is a token for XOAUTH2
