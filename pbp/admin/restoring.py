"""Restoring a backup, so that the game does not replay or resend anything until the QM says."""

import os
from contextlib import closing
from datetime import datetime
from pathlib import Path

from pbp.admin import backup_file
from pbp.admin.backup_file import Manifest, Progress
from pbp.admin.scratch import scratch_folder, sweep
from pbp.campaign import rules_file, settings
from pbp.campaign.campaign import DATABASE, Campaign, Opener, Transaction
from pbp.campaign.folders import making
from pbp.dice.seeded import commitment
from pbp.email.inbound import restore_gap
from pbp.email.inbound.restore_gap import Holding
from pbp.refusal import Refusal
from pbp.schedule import deadlines, timed_drafts
from pbp.schedule.digest import nightly
from pbp.store import maintenance


def restore(path: Path, folder: Path, open_campaign: Opener, progress: Progress = int) -> Holding:
    manifest = backup_file.manifest_of(path)
    sweep(folder)  # first, so that a folder with nothing else in it is made private
    with making(folder), scratch_folder(folder) as stage:
        if (folder / "templates").exists():
            raise Refusal(f"{folder} has templates of its own. Choose another folder.")
        if (folder / rules_file.FILE).exists():
            raise Refusal(f"{folder} has a {rules_file.FILE} of its own. Choose another folder.")
        backup_file.unpack(path, manifest, stage, progress)
        if damage := maintenance.damage(stage / DATABASE):
            raise backup_file.damaged(path, damage)
        try:
            held = _make_safe(open_campaign(stage), manifest)
        except Refusal as refusal:
            problem = str(refusal).replace(f"{stage}{os.sep}", "its ")
            raise Refusal(f"{path} cannot be restored: {problem}") from None
        # The settings go last. Until then the folder is no campaign, so none is ever half-made.
        for name in ("templates", *rules_file.FILES, DATABASE, settings.FILE):
            if (stage / name).exists():
                (stage / name).rename(folder / name)
    return held


def _make_safe(campaign: Campaign, manifest: Manifest) -> Holding:
    with closing(campaign.database):
        if campaign.id != manifest.campaign:
            raise Refusal("its database is not the one that was backed up. Try another backup.")
        with campaign.write() as tx:
            deadlines.skip_missed(tx)
            timed_drafts.skip_missed_drafts(tx)
            nightly.queue_if_due(tx)  # now, so that it is held with the rest of the outbox
            held = restore_gap.begin_holding(tx, manifest.made)
            _reseed(tx, held.backed_up)
    return held


def _reseed(tx: Transaction, backed_up: datetime) -> None:
    """Start new dice seeds and tell the members, since the old ones may have been revealed."""
    for _ in list(tx.seeds.open):
        tx.seeds.retire()
    tx.chain.mark_break()
    commitments = {epoch.number: commitment(epoch.seed) for epoch in tx.seeds.open}
    for member in tx.table().members():
        tx.send_notice(
            member.key, "keeping.restore_notice", backed_up=backed_up, commitments=commitments
        )
