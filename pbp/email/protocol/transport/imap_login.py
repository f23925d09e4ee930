"""Securing a new IMAP connection, and logging in."""

import re
from typing import Any

from imapclient import IMAPClient

from pbp.email.protocol.transport import connecting
from pbp.email.protocol.transport.account import Login, Server


def secure(client: Any, server: Server) -> None:
    if server.implicit_tls:
        return
    if client.has_capability("STARTTLS"):
        client.starttls(connecting.tls_context())
    else:
        connecting.allow_cleartext(server)


def log_in(client: Any, server: Server, login: Login) -> None:
    name = server.user or login.name
    secret = login.secret()
    if not secret:
        raise connecting.no_secret(server, name)
    try:
        if login.oauth:
            client.oauth2_login(name, secret)
        elif re.fullmatch(r"[\w.+@-]+\n[ -~]+", f"{name}\n{secret}", re.ASCII):
            client.login(name, secret)
        else:  # LOGIN, which every server knows, cannot carry other characters
            client.plain_login(name, secret)
    except IMAPClient.Error as error:
        if isinstance(error.__context__, IMAPClient.AbortError):
            raise  # hung up on, which is no fault of the password
        words = re.sub(r"^b['\"](.*)['\"]$", r"\1", str(error))
        raise connecting.login_refused(server, login, secret, words) from None
