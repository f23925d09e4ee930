"""Sending mail by SMTP, and telling a rejection of one mail from an outage."""

import re
import selectors
import smtplib
from base64 import b64encode
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Self

from pbp.email.protocol.transport import connecting
from pbp.email.protocol.transport.account import Login, Outage, Server
from pbp.email.protocol.wire import wire_address
from pbp.refusal import Refusal

VERDICT_TIMEOUT = 600.0
"""Seconds to wait for the answer to a whole mail, which the server may be scanning (RFC 5321)."""
PATIENCE = 15.0
"""How many seconds other mail waits for that answer, before it goes on a new connection."""

# These codes mean that the server is closing down, or that we are not logged in.
_OUTAGE_CODES = {421, 432, 454, 530, 534, 535, 538}
# Providers report these only at RCPT or DATA, under codes that otherwise blame the one mail.
_ACCOUNT_TROUBLE = re.compile(
    r"""
      ^[45]\.(4\.5|1\.7|1\.8)\s
    | sender\ (address\ )?(rejected|refused) | SendAsDenied | OutboundSpam | Submission\S*Quota
    | (sending|sender|daily|hourly)\ (\w+\ )?(limit|quota)
    | (messages|mails)\ (per|in\ (one|this|a\ single))\ (connection|session)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# How Yahoo, Zoho and GMX throttle an account, under codes that mean a final refusal.
_THROTTLED = re.compile(r"^(6\.6\.0|5\.4\.6)\s|try again later", re.IGNORECASE)
_BAD_ADDRESS = re.compile(
    r"\b5\.[12]\.\d|no such|unknown|not found|not exist|mailbox (is )?(full|disabled)",
    re.IGNORECASE,
)


class InDoubt(Outage):
    """The whole mail went out and no answer came, so it may or may not have been delivered."""


class Unanswered(InDoubt):
    """The answer is late. `wait` returns if the server takes the mail after all, or else raises."""

    def __init__(self, message: str, wait: Callable[[], None]) -> None:
        super().__init__(message)
        self.wait = wait


class Rejected(Refusal):
    """The server will not take this one mail. Others may still go."""

    def __init__(self, message: str, permanent: bool, answer: str = "") -> None:
        super().__init__(message)
        self.permanent = permanent
        self.answer = answer
        """The server's code and words without the recipient, to compare with other rejections."""
        self.status = answer.split()[:2]
        """The answer's codes without its words, which may differ for each connection."""
        self.blames_address = not answer or bool(_BAD_ADDRESS.search(answer))


class SmtpClient:
    """One SMTP connection, opened on entry and reopened if the server closes it."""

    def __init__(
        self,
        server: Server,
        login: Login,
        timeout: float = connecting.TIMEOUT,
        verdict_timeout: float = VERDICT_TIMEOUT,
    ) -> None:
        self._server = server
        self._login = login
        self._timeout = timeout
        self._verdict_timeout = verdict_timeout
        self._smtp: smtplib.SMTP | None = None

    def __enter__(self) -> Self:
        self._connect()
        return self

    def __exit__(self, *_: object) -> None:
        if self._smtp and self._smtp.sock:
            with suppress(OSError):
                self._smtp.sock.settimeout(connecting.LOGOUT_TIMEOUT)
                self._smtp.quit()
        self._disconnect()

    def send(self, sender: str, recipient: str, raw: bytes) -> None:
        """Hand over one mail, whose lines end in CRLF. Raises Rejected, InDoubt or Outage."""
        try:
            sender, recipient = wire_address(sender), wire_address(recipient)
        except Refusal as refusal:
            raise Rejected(str(refusal), permanent=True) from None
        if self._smtp:
            try:
                return self._attempt(self._smtp, sender, recipient, raw)
            except InDoubt:
                raise
            except Outage:
                pass  # servers drop a connection that is idle or has carried many mails
        return self._attempt(self._connect(), sender, recipient, raw)

    def _attempt(self, smtp: smtplib.SMTP, sender: str, recipient: str, raw: bytes) -> None:
        try:
            self._transact(smtp, sender, recipient, raw)
        except Rejected:
            try:
                smtp.rset()
            except OSError:
                self._disconnect()
            raise
        except Outage:
            self._disconnect()
            raise
        except OSError as error:  # smtplib's own errors among them
            self._disconnect()
            raise connecting.explain(self._server, error) from error

    def _transact(self, smtp: smtplib.SMTP, sender: str, recipient: str, raw: bytes) -> None:
        option = ""
        if not (sender + recipient).isascii():
            if not smtp.has_extn("smtputf8"):
                raise Rejected(
                    f"The {self._server} cannot carry mail from {sender} to {recipient}. "
                    "Use an address with only ASCII letters before the @.",
                    permanent=True,
                )
            option = " SMTPUTF8"
        smtp.command_encoding = "utf-8"

        code, answer = smtp.docmd("MAIL", f"FROM:<{sender}>{option}")
        if code != 250:
            raise self._account_refused(sender, code, answer)
        code, answer = smtp.docmd("RCPT", f"TO:<{recipient}>")
        if code not in (250, 251):
            raise self._failure(sender, recipient, code, answer)
        code, answer = smtp.docmd("DATA")
        if code != 354:
            raise self._failure(sender, recipient, code, answer)
        # SMTP.data() would do, but its search for leading dots costs more than all the rest.
        stuffed = (b"\n" + raw.removesuffix(b"\r\n")).replace(b"\n.", b"\n..")[1:]
        smtp.send(stuffed + b"\r\n.\r\n")
        if self._verdict_timeout > PATIENCE and not _answers_within(smtp, PATIENCE):
            self._smtp = None  # the next mail gets a new connection
            wait = partial(self._finish_late, smtp, sender, recipient)
            raise Unanswered(self._no_answer(recipient), wait)
        self._finish(smtp, sender, recipient)

    def _finish(self, smtp: smtplib.SMTP, sender: str, recipient: str) -> None:
        code, answer = self._await_verdict(smtp, recipient)
        if code != 250:
            raise self._failure(sender, recipient, code, answer)

    def _finish_late(self, smtp: smtplib.SMTP, sender: str, recipient: str) -> None:
        with closing(smtp):
            self._finish(smtp, sender, recipient)

    def _await_verdict(self, smtp: smtplib.SMTP, recipient: str) -> tuple[int, bytes]:
        assert smtp.sock
        with suppress(OSError):
            smtp.sock.settimeout(self._verdict_timeout)
            code, answer = smtp.getreply()
            smtp.sock.settimeout(self._timeout)
            if 200 <= code < 600:
                return code, answer
        raise InDoubt(self._no_answer(recipient))

    def _no_answer(self, recipient: str) -> str:
        return (
            f"The {self._server} was given the mail to {recipient} but never answered, "
            "so it may have arrived. If this lasts, check your connection."
        )

    def _failure(self, sender: str, recipient: str, code: int, answer: bytes) -> Refusal:
        words = connecting.one_line(answer)
        general = words.replace(recipient, "")
        if (
            code in _OUTAGE_CODES
            or not 400 <= code < 600
            or _ACCOUNT_TROUBLE.search(general)
            or (code >= 500 and _THROTTLED.search(general))
        ):
            return self._account_refused(sender, code, answer)
        permanent = code >= 500
        cure = "Check the address." if permanent else "It may be taken later."
        return Rejected(
            f"The {self._server} refused the mail to {recipient} ({code} {words}). {cure}",
            permanent,
            f"{code} {general}",
        )

    def _account_refused(self, sender: str, code: int, answer: bytes) -> Outage:
        return Outage(
            f"The {self._server} is taking no mail from {sender} "
            f"({code} {connecting.one_line(answer)}). If this lasts, check the login, "
            "that the account may send from that address, and its sending limit."
        )

    def _connect(self) -> smtplib.SMTP:
        try:
            self._smtp = smtp = self._open()
            self._secure(smtp)
            self._log_in(smtp)
        except OSError as error:
            self._disconnect()
            raise connecting.explain(self._server, error) from None
        except Refusal:
            self._disconnect()
            raise
        return smtp

    def _open(self) -> smtplib.SMTP:
        host, port = self._server.host, self._server.port
        # Left to itself, smtplib asks DNS for this machine's name and tells it to every reader.
        name = "[127.0.0.1]"
        if self._server.implicit_tls:
            context = connecting.tls_context()
            return smtplib.SMTP_SSL(host, port, name, timeout=self._timeout, context=context)
        return smtplib.SMTP(host, port, name, timeout=self._timeout)

    def _secure(self, smtp: smtplib.SMTP) -> None:
        assert smtp.sock
        connecting.set_no_delay(smtp.sock)
        smtp.ehlo_or_helo_if_needed()
        if self._server.implicit_tls:
            return
        if smtp.has_extn("starttls"):
            smtp.starttls(context=connecting.tls_context())
            smtp.ehlo_or_helo_if_needed()
        else:
            connecting.allow_cleartext(self._server)

    def _log_in(self, smtp: smtplib.SMTP) -> None:
        server, login = self._server, self._login
        name = server.user or login.name
        offered = smtp.esmtp_features.get("auth", "").upper().split()
        secret = login.secret() if offered else None
        if not secret:
            if server.loopback:
                return
            if offered:
                raise connecting.no_secret(server, name)
            raise Outage(
                f"The {server} offers no way to log in. "
                "Use your provider's submission port, usually 465 or 587."
            )

        # SMTP.login() takes only ASCII, and repeats a wrong password by every mechanism.
        if login.oauth:
            # A refusal comes as one more challenge, which wants an empty line.
            lines = ["AUTH XOAUTH2 " + _base64(f"user={name}\1auth=Bearer {secret}\1\1"), ""]
        elif "PLAIN" in offered:
            lines = ["AUTH PLAIN " + _base64(f"\0{name}\0{secret}")]
        else:
            lines = ["AUTH LOGIN", _base64(name), _base64(secret)]
        for line in lines:
            code, answer = smtp.docmd(line)
            if code != 334:
                break
        if code != 235:
            words = f"{code} {answer.decode(errors='replace')}"
            for line in filter(None, lines):
                words = words.replace(line.split()[-1], "***")
            raise connecting.login_refused(server, login, secret, words)

    def _disconnect(self) -> None:
        if self._smtp:
            self._smtp.close()
        self._smtp = None


def _answers_within(smtp: smtplib.SMTP, seconds: float) -> bool:
    assert smtp.sock
    with selectors.DefaultSelector() as selector:
        selector.register(smtp.sock, selectors.EVENT_READ)
        return bool(selector.select(seconds))


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()
