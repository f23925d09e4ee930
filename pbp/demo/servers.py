"""Real IMAP and SMTP servers on loopback, which keep their mail in memory."""

import asyncio
import logging
import secrets
import socket
from argparse import Namespace
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from threading import Event, Thread
from typing import Any, Self

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword
from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Identity, Login
from pymap.concurrent import Subsystem
from pymap.exceptions import InvalidAuth
from pymap.imap import IMAPServer
from pymap.parsing.message import AppendMessage
from pymap.user import UserMetadata
from pysasl import SASLAuth
from pysasl.creds.server import ServerCredentials
from pysasl.hashing import Cleartext

HOST = "127.0.0.1"


class MailServers:
    """Mail sent by SMTP lands in its recipient's inbox. Any address logs in with `password`."""

    def __init__(self) -> None:
        self.host = HOST
        self.password = secrets.token_hex(4)

    def __enter__(self) -> Self:
        for name in ("mail.log", "pymap"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._accounts = _Accounts(_Config(self.password))
        self._imap_socket = socket.create_server((HOST, 0))
        self._smtp_socket = socket.create_server((HOST, 0))
        self.imap_port: int = self._imap_socket.getsockname()[1]
        self.smtp_port: int = self._smtp_socket.getsockname()[1]
        self.imap_url = f"imap://{HOST}:{self.imap_port}"
        self.smtp_url = f"smtp://{HOST}:{self.smtp_port}"
        self._started = Event()
        self._thread = Thread(target=lambda: asyncio.run(self._serve()), daemon=True)
        self._thread.start()
        self._started.wait()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._stop = asyncio.Event()
        self._started.set()  # the sockets are already listening
        self._imap = IMAPServer(self._accounts, self._accounts.config)
        imap = await asyncio.start_server(self._talk_imap, sock=self._imap_socket)
        smtp = await self._loop.create_server(self._talk_smtp, sock=self._smtp_socket)
        await self._stop.wait()
        imap.close()
        smtp.close()  # asyncio.run then cancels the conversations that are still open

    async def _talk_imap(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # pymap writes an answer in many pieces, each of which would wait for the last to arrive.
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError, asyncio.CancelledError):
            await self._imap(reader, writer, SocketInfoLocal(writer))

    def _talk_smtp(self) -> SMTP:
        return SMTP(
            self._accounts,
            hostname="localhost",
            enable_SMTPUTF8=True,
            auth_require_tls=False,
            authenticator=self._check_password,
        )

    def _check_password(self, *details: Any) -> AuthResult:
        given: LoginPassword = details[-1]
        return AuthResult(success=given.password == self.password.encode(), handled=False)


class _Config(Config):
    def __init__(self, password: str) -> None:
        super().__init__(
            Namespace(proxy_protocol=None),
            host=HOST,
            port=0,
            tls_enabled=False,
            hash_context=Cleartext(),
            cpu_subsystem=Subsystem.for_asyncio(),
            demo_data=False,
            demo_user="",
            demo_password=password,
        )

    @property
    def greeting(self) -> bytes:
        return b"pbp demo ready"  # pymap's own greeting asks DNS for this machine's name

    @cached_property
    def tls_auth(self) -> SASLAuth:
        return SASLAuth.defaults()  # cached, since this searches every installed package


class _Accounts(Login):
    """A mailbox for every address, made when it is first written to or opened."""

    async def authenticate(self, credentials: ServerCredentials) -> Identity:
        user = UserMetadata(self.config, credentials.authcid, password=self.config.demo_password)
        if not credentials.verify(user):
            raise InvalidAuth
        return self._identity(credentials.authcid)

    async def authorize(self, authenticated: Any, authzid: str) -> Identity:
        return self._identity(authzid)

    async def handle_DATA(self, server: SMTP, session: object, envelope: Envelope) -> str:  # noqa: N802
        assert envelope.original_content is not None
        message = AppendMessage(envelope.original_content, datetime.now(UTC))
        for recipient in envelope.rcpt_tos:
            async with self._identity(recipient).new_session() as mailboxes:
                inbox = await mailboxes.mailbox_set.get_mailbox("INBOX")
                await inbox.append(message, recent=True)
        return "250 Delivered"

    def _identity(self, address: str) -> Identity:
        name = address.lower()
        self.users_dict.setdefault(name, UserMetadata(self.config, name))
        return Identity(name, self, None, frozenset())
