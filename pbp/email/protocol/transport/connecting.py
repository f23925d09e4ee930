"""What IMAP and SMTP connections share: TLS, secrets, and plain words for what went wrong."""

import os
import socket
import ssl
from functools import lru_cache

import truststore

from pbp.email.protocol.transport.account import Login, LoginRefused, Outage, Server

TIMEOUT = 30.0  # seconds that a server may keep us waiting
LOGOUT_TIMEOUT = 0.3  # logging out is optional, and must not hold up a shutdown


def tls_context() -> ssl.SSLContext:
    return _context_trusting(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@lru_cache(maxsize=4)
def _context_trusting(file: str | None, folder: str | None) -> ssl.SSLContext:
    """Build a TLS context that trusts the environment's certificates, or else the system's."""
    if file or folder:
        return ssl.create_default_context()
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def set_no_delay(connection: socket.socket) -> None:
    """Send short commands at once, without waiting for the last to be acknowledged."""
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def allow_cleartext(server: Server) -> None:
    if not server.loopback:
        raise Outage(
            f"The {server} does not offer STARTTLS, so the password would travel unencrypted. "
            f"Use your provider's {server.protocol}s:// address."
        )


def no_secret(server: Server, name: str) -> Outage:
    return Outage(
        f"There is no password for {name} at the {server}. "
        "Store one with “pbp password”, or set PBP_PASSWORD."
    )


def login_refused(server: Server, login: Login, secret: str, answer: str) -> Outage:
    cure = (
        "Check that the password command prints a fresh OAuth2 token."
        if login.oauth
        else "Check the name and the password; most providers want an app password."
    )
    words = one_line(answer.replace(secret, "***"))
    return LoginRefused(
        f"The {server} refused the login of {server.user or login.name} ({words}). {cure}"
    )


def explain(server: Server, error: BaseException) -> Outage:
    """The outage that a network or protocol error amounts to."""
    # Both protocol libraries wrap some socket errors in their own.
    if isinstance(error.__context__, TimeoutError):
        error = error.__context__
    address_cure = f"the host, the port, and {server.protocol}s:// against {server.protocol}://"
    match error:
        case ssl.SSLCertVerificationError():
            return Outage(
                f"The certificate of the {server} is not trusted ({error.verify_message}). "
                "Check the host name; for a private authority, set SSL_CERT_FILE."
            )
        case ssl.SSLError(reason="WRONG_VERSION_NUMBER" | "RECORD_LAYER_FAILURE"):
            return Outage(f"The {server} does not speak TLS on that port. Check {address_cure}.")
        case socket.gaierror():
            return Outage(f"The {server} cannot be found. Check its name and your connection.")
        case TimeoutError():
            return Outage(f"The {server} timed out. If this lasts, check {address_cure}.")
        case ConnectionRefusedError():
            return Outage(
                f"The {server} refused the connection. If this lasts, check the host and the port."
            )
    return Outage(
        f"The connection to the {server} failed ({one_line(str(error))}). "
        "If this lasts, check your connection and the provider's status."
    )


def one_line(answer: str | bytes) -> str:
    """A server's words, made fit for a log or a terminal."""
    text = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return "".join(filter(str.isprintable, " ".join(text.split())[:300]))
