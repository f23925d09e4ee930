"""Whether each mail server is working, kept for the status screen and for those who wait on it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pbp.mail.transport.account import Outage
from pbp.service.campaign import Campaign
from pbp.service.sitting import Sitting
from pbp.store.database import StorageFault
from pbp.store.facts import Fact

Service = Literal["imap", "smtp"]


@dataclass(frozen=True)
class Trouble:
    service: Service
    since: datetime
    problem: str


@dataclass(frozen=True)
class _Noted:
    since: datetime
    problem: str


def last_worked(sitting: Sitting, service: Service) -> datetime | None:
    worked = sitting.facts[_worked(service)]
    return worked and worked.astimezone(sitting.settings.zone)


def trouble(sitting: Sitting, service: Service) -> Trouble | None:
    if not (noted := sitting.facts[_failing(service)]):
        return None
    return Trouble(service, noted.since.astimezone(sitting.settings.zone), noted.problem)


@contextmanager
def watching(campaign: Campaign, service: Service) -> Iterator[None]:
    """Keep an outage of this service on the status screen until the service works again."""
    try:
        yield
    except Outage as outage:
        note_outage(campaign, service, outage)
        raise
    with campaign.sitting(durable=False) as sitting:
        note_working(sitting, service)


def note_outage(campaign: Campaign, service: Service, outage: Outage) -> None:
    # The outage is the news to pass on, even if it cannot be written down.
    with suppress(StorageFault), campaign.sitting(durable=False) as sitting:
        before = trouble(sitting, service)
        if not before or before.problem != str(outage):
            since = before.since if before else sitting.now
            sitting.facts[_failing(service)] = _Noted(since, str(outage))


def note_working(sitting: Sitting, service: Service) -> None:
    sitting.facts[_worked(service)] = sitting.now
    sitting.facts[_failing(service)] = None


def forget_working(sitting: Sitting, service: Service) -> None:
    sitting.facts[_worked(service)] = None


def _worked(service: Service) -> Fact[datetime]:
    return Fact(f"{service}.worked", datetime)


def _failing(service: Service) -> Fact[_Noted]:
    return Fact(f"{service}.trouble", _Noted)
