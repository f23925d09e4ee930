"""Opening a campaign's folder: campaign.toml, one SQLite file, and any template overrides."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pbp.game.audience import QM
from pbp.game.members import Member, Role
from pbp.refusal import Refusal
from pbp.service import settings
from pbp.service.campaign import BACKUPS, DATABASE, Campaign, Clock, now
from pbp.service.rulebook import rulebook
from pbp.service.sitting import Sitting
from pbp.service.templates import Templates
from pbp.store.database import Database
from pbp.store.facts import Fact


@dataclass
class Founding:
    id: str
    at: datetime
    rules: str
    qm: str | None
    """The QM's address, as the settings last had it."""


FOUNDING = Fact("campaign", Founding)


def open_campaign(folder: Path, clock: Clock = now) -> Campaign:
    chosen = settings.load(folder)
    ruleset = rulebook(chosen.rules)
    overrides = folder / "templates"
    templates = Templates(overrides if overrides.is_dir() else None)
    _refuse_if_lost(folder)
    campaign = Campaign(folder, chosen, ruleset, templates, Database(folder / DATABASE), clock)

    with campaign.looking() as sitting:
        founding = sitting.facts[FOUNDING]
    if not founding or founding.qm != chosen.qm:
        with campaign.sitting() as sitting:
            founding = _seat_the_qm(sitting, sitting.facts[FOUNDING] or _begin(sitting))
    if founding.rules != chosen.rules:
        raise Refusal(
            f"This campaign began under the {founding.rules} rules, which its sheets "
            f"follow. Set rules back to that in {folder / settings.FILE}."
        )
    campaign.id, campaign.founded = founding.id, founding.at
    return campaign


def _begin(sitting: Sitting) -> Founding:
    sitting.state.put(Member(key=QM, name="QM", role=Role.QM))
    sitting.state.settle()
    sitting.seeds.begin()
    return Founding(secrets.token_hex(8), sitting.now, sitting.settings.rules, qm=None)


def _seat_the_qm(sitting: Sitting, founding: Founding) -> Founding:
    """On first opening, and whenever the QM's address is changed in the settings."""
    book, address = sitting.book, sitting.settings.qm
    if address in book.addresses and book.addresses[address].member != QM:
        raise Refusal(f"In {settings.FILE}, qm is {address}, which is a player's address.")
    if founding.qm and founding.qm in book.of(QM):
        book.unlink(founding.qm)
        book.rotate_key(QM)
    book.link(QM, address, first=True)
    founding.qm = address
    sitting.facts[FOUNDING] = founding
    return founding


def _refuse_if_lost(folder: Path) -> None:
    """A folder with no database starts a game, but a game that has lost its own must not."""
    path = folder / DATABASE
    if path.exists() and not path.stat().st_size:
        raise Refusal(f"{path} is empty, so the game that it held is gone. Use “pbp restore”.")
    if not path.exists() and any((folder / BACKUPS).glob("*.zip")):
        raise Refusal(
            f"{path} is missing, though this game has been played. "
            f"Bring it back from {folder / BACKUPS} with “pbp restore”."
        )
