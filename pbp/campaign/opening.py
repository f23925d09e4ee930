"""Opening a campaign's folder: campaign.toml, one SQLite file, and any template overrides."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pbp.campaign import settings
from pbp.campaign.campaign import BACKUPS, DATABASE, Campaign, Channel, Clock, Transaction
from pbp.campaign.settings import CampaignSettings
from pbp.campaign.templates import Templates
from pbp.game.members import FIRST_QM, Member, Role
from pbp.game.ruleset import Ruleset
from pbp.refusal import Refusal
from pbp.store.database import Database
from pbp.store.facts import Fact


@dataclass
class Identity:
    """What is fixed when a campaign is created."""

    id: str
    at: datetime
    rules: str
    qm: str | None
    """The QM's address, as the settings last had it."""


IDENTITY = Fact("campaign", Identity)


def open_folder(
    folder: Path,
    chosen: CampaignSettings,
    ruleset: Ruleset,
    channels: Sequence[Channel],
    clock: Clock,
) -> Campaign:
    overrides = folder / "templates"
    templates = Templates(overrides if overrides.is_dir() else None)
    _refuse_if_lost(folder)
    campaign = Campaign(
        folder, chosen, ruleset, templates, Database(folder / DATABASE), clock, channels
    )

    with campaign.read() as tx:
        identity = tx.facts[IDENTITY]
    if not identity or identity.qm != chosen.qm:
        with campaign.write() as tx:
            identity = _link_qm_address(tx, tx.facts[IDENTITY] or _begin(tx))
    if identity.rules != chosen.rules:
        raise Refusal(
            f"This campaign began under the {identity.rules} rules, which its sheets "
            f"follow. Set rules back to that in {folder / settings.FILE}."
        )
    campaign.id, campaign.founded = identity.id, identity.at
    return campaign


def backdate_founding(tx: Transaction, moment: datetime) -> None:
    """Move the campaign's creation back to `moment`, when earlier mail shows its clock was fast."""
    if identity := tx.facts[IDENTITY]:
        identity.at = tx.campaign.founded = moment
        tx.facts[IDENTITY] = identity


def _begin(tx: Transaction) -> Identity:
    tx.state.put(Member(key=FIRST_QM, name="QM", role=Role.QM))
    tx.state.settle()
    tx.seeds.begin()
    return Identity(secrets.token_hex(8), tx.now, tx.settings.rules, qm=None)


def _link_qm_address(tx: Transaction, identity: Identity) -> Identity:
    """Give the first QM the address in the settings, in place of any that they had there before."""
    book, address = tx.address_book, tx.settings.qm
    if address in book.addresses and book.addresses[address].member != FIRST_QM:
        raise Refusal(f"In {settings.FILE}, qm is {address}, which is a player's address.")
    if identity.qm and identity.qm in book.of(FIRST_QM):
        book.unlink(identity.qm)
        book.rotate_key(FIRST_QM)
    book.link(FIRST_QM, address, first=True)
    identity.qm = address
    tx.facts[IDENTITY] = identity
    return identity


def _refuse_if_lost(folder: Path) -> None:
    """Refuse to open a game whose database is empty or lost, rather than start a new game."""
    path = folder / DATABASE
    if path.exists() and not path.stat().st_size:
        raise Refusal(f"{path} is empty, so the game that it held is gone. Use “pbp restore”.")
    if not path.exists() and any((folder / BACKUPS).glob("*.zip")):
        raise Refusal(
            f"{path} is missing, though this game has been played. "
            f"Bring it back from {folder / BACKUPS} with “pbp restore”."
        )
