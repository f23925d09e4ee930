"""The connections to mail servers, which campaigns with one login share."""

from collections import defaultdict
from collections.abc import Hashable
from threading import Lock
from typing import Literal

from apscheduler.schedulers.base import BaseScheduler

from pbp.campaign.settings import CampaignSettings
from pbp.email import credentials
from pbp.email.outbound.connection import SmtpConnection
from pbp.email.protocol.routing import mailbox_of
from pbp.server.listener import Listener, Subscriber


class Connections:
    """One listener for each mailbox, and one SMTP connection for each account."""

    def __init__(self, timers: BaseScheduler, tick: float) -> None:
        self._timers = timers
        self._tick = tick
        self._listeners: dict[Hashable, Listener] = {}
        self._smtp: dict[Hashable, SmtpConnection] = defaultdict(SmtpConnection)
        self._lock = Lock()

    @property
    def listeners(self) -> list[Listener]:
        return list(self._listeners.values())

    def smtp(self, settings: CampaignSettings) -> SmtpConnection:
        with self._lock:
            return self._smtp[_account(settings, "smtp")]

    def subscribe(self, subscriber: Subscriber, settings: CampaignSettings) -> Listener:
        """Put a campaign on the listener for its mailbox, and take it off any other."""
        mailbox = (_account(settings, "imap"), settings.mail.folder)
        with self._lock:
            for other in self._listeners.keys() - {mailbox}:
                self._listeners[other].subscribers.discard(subscriber)
            if mailbox not in self._listeners:
                self._listeners[mailbox] = Listener(mailbox_of(settings.address), self._tick)
            listener = self._listeners[mailbox]
            listener.subscribers.add(subscriber)
            self._time_polls(listener, settings.mail.poll_seconds)
        return listener

    def _time_polls(self, listener: Listener, seconds: int) -> None:
        """Schedule a mailbox's polls, at the shortest interval that its campaigns ask for."""
        campaigns = filter(None, (each.campaign for each in listener.subscribers.copy()))
        seconds = min([seconds, *(campaign.settings.mail.poll_seconds for campaign in campaigns)])
        job = str(id(listener))
        if self._timers.get_job(job):
            self._timers.remove_job(job)
        self._timers.add_job(listener.nudge, "interval", seconds=seconds, id=job)


def _account(settings: CampaignSettings, protocol: Literal["imap", "smtp"]) -> Hashable:
    """A value that is equal for campaigns that log in as one user, in one way."""
    server, login = credentials.server(settings, protocol), credentials.login(settings)
    return server, server.user or login.name, login.oauth, settings.mail.password_command
