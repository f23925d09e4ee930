"""Backing a campaign up, by hand and each night."""

import logging
from contextlib import suppress
from datetime import date, timedelta
from glob import glob
from pathlib import Path

from filelock import FileLock, Timeout

from pbp.admin import backup_file, erasing
from pbp.admin.backup_file import Manifest, Progress
from pbp.admin.scratch import scratch_folder
from pbp.campaign import rules_file, settings
from pbp.campaign.campaign import BACKUPS, DATABASE, Campaign, Transaction
from pbp.refusal import Refusal
from pbp.schedule.digest.nightly import latest_night
from pbp.store import maintenance
from pbp.store.facts import Fact

NIGHTS_KEPT = 7
SENT_MAIL_KEPT = timedelta(days=3)
"""How long a sent mail's bytes are kept, so that it can be sent again if it bounces."""
TROUBLE = Fact("backup.trouble", str)
LAST_NIGHT = Fact("backup.night", date)


def back_up(campaign: Campaign, path: Path, progress: Progress = int) -> None:
    """Write a backup atomically. It will replace only an earlier backup of this game."""
    _check_replaceable(campaign, path)
    # refuse broken settings now, or the backup could not be restored
    settings.load(campaign.folder)
    erasing.carry_out(campaign)
    with scratch_folder(path.parent) as scratch:
        made, copy, packed = campaign.clock(), scratch / DATABASE, scratch / "packed"
        campaign.database.copy_to(copy)
        if damage := maintenance.damage(copy):
            raise Refusal(
                f"{campaign.database.path} is damaged ({damage}), so it was not backed up. "
                "Bring back an earlier backup with “pbp restore”."
            )
        files = {name: campaign.folder / name for name in (settings.FILE, *_overrides(campaign))}
        files |= {n: own for n in rules_file.FILES if (own := campaign.folder / n).is_file()}
        files[DATABASE] = copy
        manifest = Manifest(campaign=campaign.id, made=made, files=list(files))
        backup_file.pack(packed, manifest, files, progress)
        packed.replace(path)


def is_due(campaign: Campaign) -> bool:
    with campaign.read() as tx:
        return bool(_night_due(tx))


def keep_nightly(campaign: Campaign, progress: Progress = int) -> None:
    """Take tonight's backup if it is due. If it fails, the QM is told and the game goes on."""
    if not is_due(campaign):
        return
    with suppress(Timeout), FileLock(campaign.folder / ".backup.lock", blocking=False):
        with campaign.read() as tx:
            if not (night := _night_due(tx)):
                return
        with campaign.write(durable=False) as tx:
            tx.outbox.forget_sent(before=tx.now - SENT_MAIL_KEPT)
        problem = None
        try:
            _back_up_night(campaign, night, progress)
        except (Refusal, OSError) as error:
            problem = str(error) if isinstance(error, Refusal) else f"{error}. Check the disk."
            campaign.log(f"the nightly backup failed: {problem}", logging.WARNING)
        with campaign.write() as tx:
            tx.facts[LAST_NIGHT] = night
            tx.facts[TROUBLE] = problem
            if problem:
                tx.notify_qms("keeping.backup_failed", reason=problem)


def nightly(folder: Path) -> list[Path]:
    """List a campaign's nightly backups, oldest first."""
    return sorted((folder / BACKUPS).glob("nightly-????-??-??.zip"))


def _night_due(tx: Transaction) -> date | None:
    night = latest_night(tx)
    return night if night and night != tx.facts[LAST_NIGHT] else None


def _back_up_night(campaign: Campaign, night: date, progress: Progress) -> None:
    path = campaign.folder / BACKUPS / f"nightly-{night}.zip"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    back_up(campaign, path, progress)
    campaign.log(f"backed up to {BACKUPS}/{path.name}")
    earlier = [other for other in nightly(campaign.folder) if other != path]
    for old in earlier[: 1 - NIGHTS_KEPT]:
        if _is_backup_of(campaign, old):  # keep the backups of any earlier game in this folder
            old.unlink()


def _overrides(campaign: Campaign) -> list[str]:
    # Unlike Path.glob, this follows linked folders as the templates' loader does.
    found = glob("templates/**", root_dir=campaign.folder, recursive=True)  # noqa: PTH207
    names = sorted(Path(name).as_posix() for name in found if (campaign.folder / name).is_file())
    return list(filter(backup_file.belongs, names))


def _check_replaceable(campaign: Campaign, path: Path) -> None:
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}. Make it, or choose another place.")
    empty = not path.exists() or (path.is_file() and not path.stat().st_size)
    if not (empty or _is_backup_of(campaign, path)):
        raise Refusal(f"{path} exists, and is not a backup of this campaign. Choose another name.")


def _is_backup_of(campaign: Campaign, path: Path) -> bool:
    with suppress(Refusal):
        return path.is_file() and backup_file.manifest_of(path).campaign == campaign.id
    return False
