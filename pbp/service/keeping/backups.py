"""Backing a campaign up, by hand and each night."""

import logging
import shutil
from contextlib import suppress
from datetime import date
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from pbp.game.audience import QM
from pbp.refusal import Refusal
from pbp.service import erasure, settings
from pbp.service.campaign import BACKUPS, DATABASE, Campaign
from pbp.service.keeping import archives
from pbp.service.keeping.archives import Manifest, Progress
from pbp.service.nightly import digest
from pbp.service.sitting import Sitting
from pbp.store import upkeep
from pbp.store.facts import Fact

NIGHTS_KEPT = 7
TROUBLE = Fact("backup.trouble", str)
_LAST_NIGHT = Fact("backup.night", date)
_SCRATCH = ".pbp-backup-"


def back_up(campaign: Campaign, path: Path, progress: Progress = int) -> None:
    """The file appears whole or not at all, and replaces only an earlier backup of this game."""
    _check_replaceable(campaign, path)
    settings.load(campaign.folder)  # as it is now, or the backup could not be restored
    erasure.carry_out(campaign)
    with TemporaryDirectory(prefix=_SCRATCH, dir=path.parent) as scratch:
        made, copy, packed = campaign.clock(), Path(scratch, DATABASE), Path(scratch, "packed")
        campaign.database.copy_to(copy)
        if damage := upkeep.damage(copy):
            raise Refusal(
                f"{campaign.database.path} is damaged ({damage}), so it was not backed up. "
                "Bring back an earlier backup with “pbp restore”."
            )
        files = {name: campaign.folder / name for name in (settings.FILE, *_overrides(campaign))}
        files[DATABASE] = copy
        manifest = Manifest(campaign=campaign.id, made=made, files=list(files))
        archives.pack(packed, manifest, files, progress)
        packed.replace(path)


def keep_nightly(campaign: Campaign) -> None:
    """Take tonight's backup if it is due. If it fails, the QM is told and the game goes on."""
    with campaign.looking() as sitting:
        if not _night_due(sitting):
            return
    with suppress(Timeout), FileLock(campaign.folder / ".backup.lock", blocking=False):
        with campaign.looking() as sitting:
            if not (night := _night_due(sitting)):
                return
        problem = None
        try:
            _back_up_night(campaign, night)
        except (Refusal, OSError) as error:
            problem = str(error) if isinstance(error, Refusal) else f"{error}. Check the disk."
            campaign.log(f"the nightly backup failed: {problem}", logging.WARNING)
        with campaign.sitting() as sitting:
            sitting.facts[_LAST_NIGHT] = night
            sitting.facts[TROUBLE] = problem
            if problem:
                sitting.postman.notify(QM, "keeping.backup_failed", reason=problem)


def nightly(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted((folder / BACKUPS).glob("nightly-????-??-??.zip"))


def _night_due(sitting: Sitting) -> date | None:
    night = digest.latest_night(sitting)
    return night if night and night != sitting.facts[_LAST_NIGHT] else None


def _back_up_night(campaign: Campaign, night: date) -> None:
    path = campaign.folder / BACKUPS / f"nightly-{night}.zip"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    for unfinished in path.parent.glob(f"{_SCRATCH}*"):
        shutil.rmtree(unfinished)
    back_up(campaign, path)
    campaign.log(f"backed up to {BACKUPS}/{path.name}")
    earlier = [other for other in nightly(campaign.folder) if other != path]
    for old in earlier[: 1 - NIGHTS_KEPT]:
        if _is_backup_of(campaign, old):  # a game begun anew here must not displace a lost one
            old.unlink()


def _overrides(campaign: Campaign) -> list[str]:
    # Unlike Path.glob, this follows linked folders as the templates' loader does.
    found = glob("templates/**", root_dir=campaign.folder, recursive=True)  # noqa: PTH207
    names = sorted(Path(name).as_posix() for name in found if (campaign.folder / name).is_file())
    return list(filter(archives.belongs, names))


def _check_replaceable(campaign: Campaign, path: Path) -> None:
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}. Make it, or choose another place.")
    empty = not path.exists() or (path.is_file() and not path.stat().st_size)
    if not (empty or _is_backup_of(campaign, path)):
        raise Refusal(f"{path} exists, and is not a backup of this campaign. Choose another name.")


def _is_backup_of(campaign: Campaign, path: Path) -> bool:
    with suppress(Refusal):
        return path.is_file() and archives.manifest_of(path).campaign == campaign.id
    return False
