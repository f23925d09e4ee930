"""Bringing a backup back as a game that repeats nothing by itself."""

import os
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from pbp.dice.seeded import commitment
from pbp.refusal import Refusal
from pbp.service import lost_stretch, settings
from pbp.service.campaign import DATABASE, Campaign, Clock, now
from pbp.service.clock import deadlines
from pbp.service.keeping import archives
from pbp.service.keeping.archives import Manifest, Progress
from pbp.service.keeping.folders import making
from pbp.service.lost_stretch import Holding
from pbp.service.nightly import digest
from pbp.service.opening import open_campaign
from pbp.service.sitting import Sitting
from pbp.store import upkeep


def restore(path: Path, folder: Path, progress: Progress = int, clock: Clock = now) -> Holding:
    manifest = archives.manifest_of(path)
    with making(folder), TemporaryDirectory(prefix=".pbp-restore-", dir=folder) as scratch:
        if (folder / "templates").exists():
            raise Refusal(f"{folder} has templates of its own. Choose another folder.")
        stage = Path(scratch)
        archives.unpack(path, manifest, stage, progress)
        if damage := upkeep.damage(stage / DATABASE):
            raise archives.damaged(path, damage)
        try:
            held = _make_safe(open_campaign(stage, clock), manifest)
        except Refusal as refusal:
            problem = str(refusal).replace(f"{stage}{os.sep}", "its ")
            raise Refusal(f"{path} cannot be restored: {problem}") from None
        # Without its settings a folder is no campaign, so even a power cut leaves none half-made.
        for name in ("templates", DATABASE, settings.FILE):
            if (stage / name).exists():
                (stage / name).rename(folder / name)
    return held


def _make_safe(campaign: Campaign, manifest: Manifest) -> Holding:
    with closing(campaign.database):
        if campaign.id != manifest.campaign:
            raise Refusal("its database is not the one that was backed up. Try another backup.")
        with campaign.sitting() as sitting:
            deadlines.skip_missed(sitting)
            digest.queue_if_due(sitting)  # now, so that it is held with the rest of the outbox
            held = lost_stretch.begin_holding(sitting, manifest.made)
            _reseed(sitting, held.backed_up)
    return held


def _reseed(sitting: Sitting, backed_up: datetime) -> None:
    """The original may have revealed any seed that was open, so that players know its dice."""
    for _ in list(sitting.seeds.open):
        sitting.seeds.retire()
    sitting.chain.mark_break()
    commitments = {epoch.number: commitment(epoch.seed) for epoch in sitting.seeds.open}
    for member in sitting.table().members():
        sitting.postman.notify(
            member.key, "keeping.restore_notice", backed_up=backed_up, commitments=commitments
        )
