"""An account's line to its SMTP server. The campaigns that share the account take turns on it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock, Thread
from time import monotonic, sleep
from typing import Self

from pbp.campaign.settings import CampaignSettings
from pbp.email import credentials
from pbp.email.backoff import Backoff
from pbp.email.protocol.transport.account import Outage
from pbp.email.protocol.transport.smtp import SmtpClient

BURST = 20
SECONDS_APART = 1
"""Providers throttle a long burst, so after the first few, mails go this far apart."""
MOST_UNANSWERED = 5


class SmtpConnection:
    def __init__(self) -> None:
        self.sent_today: dict[str, int] = {}
        """How many mails each campaign has sent, by its id. A provider caps the whole account."""
        self._turn = Lock()
        self._callers: list[None] = []
        self._connection = ExitStack()
        self._client: SmtpClient | None = None
        self._backoff: Backoff | None = None
        self._unanswered: list[Thread] = []
        self._paced_until = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        """Wait for the server's late answers, unless the user has pressed Ctrl-C."""
        for waiting in self._unanswered if error is not KeyboardInterrupt else ():
            waiting.join()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Take a turn on the connection.

        It stays open while others wait, so they share one login.
        """
        self._callers.append(None)
        with self._turn:
            try:
                yield
            except Outage:
                self._hang_up()
                raise
            finally:
                self._callers.pop()
                if not self._callers:
                    self._hang_up()

    def client(self, settings: CampaignSettings) -> SmtpClient:
        """Return a connected client for the next mail. Call this only during a `turn`.

        After a failure to connect, every campaign gets the same error until the backoff ends.
        """
        self._unanswered = [waiting for waiting in self._unanswered if waiting.is_alive()]
        if len(self._unanswered) >= MOST_UNANSWERED:
            raise Outage("The SMTP server takes mail and does not answer, so the rest is waiting.")
        if not credentials.server(settings, "smtp").loopback:
            self.pace()
        if self._client:
            return self._client
        if self._backoff and self._backoff.left:
            raise type(self._backoff.problem)(str(self._backoff.problem))
        try:
            client = SmtpClient(credentials.server(settings, "smtp"), credentials.login(settings))
            self._client = self._connection.enter_context(client)
        except Outage as outage:
            self._backoff = Backoff.after(self._backoff, outage)
            raise
        self._backoff = None
        return client

    def pace(self) -> None:
        now = monotonic()
        self._paced_until = max(self._paced_until, now) + SECONDS_APART
        sleep(max(self._paced_until - now - BURST * SECONDS_APART, 0))

    def wait_aside(self, for_answer: Callable[[], None]) -> None:
        """Wait for a late answer on its own connection, while other mail goes on a new one."""
        self._unanswered.append(waiting := Thread(target=for_answer, daemon=True))
        waiting.start()

    def sent_by_others(self, campaign: str) -> int:
        return sum(count for other, count in list(self.sent_today.items()) if other != campaign)

    def start_afresh(self) -> None:
        self._backoff = None

    def _hang_up(self) -> None:
        self._client = None
        self._connection.close()
