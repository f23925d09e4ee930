"""Whether each mail server is working, kept for the status screen and for those who wait on it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pbp.campaign.campaign import Campaign, Transaction
from pbp.email.protocol.transport.account import Outage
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


def last_worked(tx: Transaction, service: Service) -> datetime | None:
    worked = tx.facts[_worked(service)]
    return worked and worked.astimezone(tx.settings.zone)


def trouble(tx: Transaction, service: Service) -> Trouble | None:
    if not (noted := tx.facts[_failing(service)]):
        return None
    return Trouble(service, noted.since.astimezone(tx.settings.zone), noted.problem)


@contextmanager
def watching(campaign: Campaign, service: Service) -> Iterator[None]:
    """Keep an outage of this service on the status screen until the service works again."""
    try:
        yield
    except Outage as outage:
        note_outage(campaign, service, outage)
        raise
    with campaign.write(durable=False) as tx:
        note_working(tx, service)


def note_outage(campaign: Campaign, service: Service, outage: Outage) -> None:
    # A failure to record the outage must not hide the outage itself.
    with suppress(StorageFault), campaign.write(durable=False) as tx:
        before = trouble(tx, service)
        if not before or before.problem != str(outage):
            since = before.since if before else tx.now
            tx.facts[_failing(service)] = _Noted(since, str(outage))


def note_working(tx: Transaction, service: Service) -> None:
    tx.facts[_worked(service)] = tx.now
    tx.facts[_failing(service)] = None


def forget_working(tx: Transaction, service: Service) -> None:
    tx.facts[_worked(service)] = None


def _worked(service: Service) -> Fact[datetime]:
    return Fact(f"{service}.worked", datetime)


def _failing(service: Service) -> Fact[_Noted]:
    return Fact(f"{service}.trouble", _Noted)
