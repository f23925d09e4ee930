"""Waiting on an IMAP connection for word of new mail.

This talks on the socket itself. imapclient's `idle` fails if news comes before the go-ahead, and
its `idle_check` overlooks news that came with it, fails on half a line and spins once hung up on.
"""

import re
import socket
from threading import Event
from time import monotonic

from pbp.email.protocol.transport.connecting import LOGOUT_TIMEOUT

RENEW_SECONDS = 240.0  # Gmail and home routers drop a connection that is silent for much longer
POLL_SECONDS = 5.0  # for a server without IDLE
_MAX_LINE = 65_536
_TAG = b"wait"
_NOTICE = re.compile(rb"\* (\d{1,10}) (EXISTS|EXPUNGE)", re.IGNORECASE)


class Watch:
    """What the server has said about the folder's size, and a way to wait for more."""

    def __init__(self, connection: socket.socket, can_idle: bool, timeout: float) -> None:
        self.news = False
        self._socket = connection
        self._can_idle = can_idle
        self._timeout = timeout
        self._count: int | None = None
        self._line = bytearray()

    def counted(self, count: int) -> None:
        # Some servers repeat the count with every answer, so only a change is news.
        self.news |= count != self._count
        self._count = count

    def expunged(self) -> None:
        self._count = None

    def wait(self, seconds: float, stop: Event, tick: float) -> bool:
        """Whether there is news. Raises OSError if the connection is no longer fit for use."""
        deadline = monotonic() + seconds
        self._socket.settimeout(tick)
        while not self.news and not stop.is_set():
            # Not every server tells IDLE of mail that came before it began.
            self._socket.sendall(_TAG + b" NOOP\r\n")
            self._await(_TAG, stop)
            left = deadline - monotonic()
            if self.news or left <= 0:
                break
            if self._can_idle:
                self._idle(monotonic() + min(left, RENEW_SECONDS), stop)
            else:
                stop.wait(min(left, POLL_SECONDS))
        self._socket.settimeout(self._timeout)
        news, self.news = self.news, False
        return news

    def _idle(self, until: float, stop: Event) -> None:
        self._socket.sendall(_TAG + b" IDLE\r\n")
        ended = self._await((b"+", _TAG), stop).startswith(_TAG)
        while not (ended or self.news or stop.is_set() or monotonic() >= until):
            ended = self._read_line().startswith(_TAG)
        if ended:  # by the server, which may do so every time
            self._can_idle = False
        else:
            self._socket.sendall(b"DONE\r\n")
            self._await(_TAG, stop)

    def _await(self, start: bytes | tuple[bytes, ...], stop: Event) -> bytes:
        deadline = monotonic() + self._timeout
        while not (line := self._read_line()).startswith(start):
            if stop.is_set():
                deadline = min(deadline, monotonic() + LOGOUT_TIMEOUT)
            if monotonic() >= deadline:
                raise TimeoutError
        return line

    def _read_line(self) -> bytes:
        """The next line, or nothing if it is not complete within a tick."""
        # A byte at a time, so as to take nothing that is meant for imapclient.
        while not self._line.endswith(b"\n"):
            try:
                byte = self._socket.recv(1)
            except TimeoutError:
                return b""
            if not byte:
                raise ConnectionError("the server hung up")
            if len(self._line) > _MAX_LINE:
                raise ConnectionError("the server sent an endless line")
            self._line += byte
        line = bytes(self._line)
        self._line.clear()
        if notice := _NOTICE.match(line):
            if notice[2].upper() == b"EXISTS":
                self.counted(int(notice[1]))
            else:
                self.expunged()
        return line
