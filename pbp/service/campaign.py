"""An open campaign, at which sittings are held."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pbp.dice.roll import Source
from pbp.game.ruleset import Ruleset
from pbp.service.settings import CampaignSettings
from pbp.service.sitting import Sitting
from pbp.service.templates import Templates
from pbp.store.database import Database

DATABASE = "campaign.sqlite"
BACKUPS = "backups"

Clock = Callable[[], datetime]


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(eq=False)
class Campaign:
    folder: Path
    settings: CampaignSettings
    ruleset: Ruleset
    templates: Templates
    database: Database
    clock: Clock
    id: str = field(init=False)
    founded: datetime = field(init=False)
    loaded_dice: Source | None = None
    """Stands in for the seeded dice, in tests and the demo."""

    @contextmanager
    def sitting(self, *, durable: bool = True) -> Iterator[Sitting]:
        """One transaction: state, ledger and queued mail commit together, or not at all."""
        with self.database.writing(durable=durable) as session:
            sitting = Sitting(self, session)
            yield sitting
            sitting.save()
        for event in sitting.events:
            self.log(event)
        for work in sitting.afterwards:
            work()

    @contextmanager
    def looking(self) -> Iterator[Sitting]:
        """The campaign as it stands, only for reading."""
        with self.database.reading() as session:
            yield Sitting(self, session)

    def log(self, event: str, level: int = logging.INFO) -> None:
        logging.getLogger("pbp").log(level, "%s: %s", self.settings.name, event)
