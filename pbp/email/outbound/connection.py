"""An account's line to its SMTP server. The campaigns that share the account take turns on it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from pbp.campaign.settings import CampaignSettings
from pbp.email import credentials
from pbp.email.backoff import Backoff
from pbp.email.protocol.transport.account import Outage
from pbp.email.protocol.transport.smtp import SmtpClient


class SmtpConnection:
    def __init__(self) -> None:
        self.sent_today: dict[str, int] = {}
        """By each campaign's id, since a provider's cap is on the whole account."""
        self._turn = Lock()
        self._callers: list[None] = []
        self._connection = ExitStack()
        self._client: SmtpClient | None = None
        self._backoff: Backoff | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """The last in the queue hangs up, so a night's digests share one login."""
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
        """For use during a turn. One campaign's failure to connect stands for the others' too."""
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

    def sent_by_others(self, campaign: str) -> int:
        return sum(count for other, count in list(self.sent_today.items()) if other != campaign)

    def start_afresh(self) -> None:
        self._backoff = None

    def _hang_up(self) -> None:
        self._client = None
        self._connection.close()
