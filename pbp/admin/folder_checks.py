"""Whether a campaign's folder is a safe place for it: private, and on this computer alone."""

import re
import sys
from pathlib import Path

import psutil

from pbp import private_files
from pbp.admin import backups
from pbp.campaign import settings
from pbp.refusal import Refusal

_SYNCED_NAMES = re.compile(
    r"(OneDrive|Dropbox|Google ?Drive|My Drive|iCloud ?Drive|Nextcloud|ownCloud|pCloud ?Drive)"
    r"( ?[-(].*)?",  # as in “OneDrive - Work” and “Dropbox (Personal)”
    re.IGNORECASE,
)
_SYNCED_MARKERS = {".dropbox.cache": "Dropbox", ".stfolder": "Syncthing"}
_NETWORK_DISKS = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|webdav|davfs|9p|fuse\.(sshfs|rclone|gvfsd-fuse)"
)


class RiskyFolder(Refusal):
    """The game can run in this folder, but its database may come to harm."""


def check_privacy(folder: Path) -> str:
    if exposed := [path for path in _secrets(folder) if not private_files.is_private(path)]:
        raise Refusal(
            f"Others on this computer may be able to read {', '.join(map(str, exposed))}. "
            "Run “pbp doctor --make-private”. If that does not help, this disk keeps no "
            "permissions, so move the campaign to another."
        )
    return "Only you can read the database and the nightly backups."


def make_private(folder: Path) -> None:
    settings.load(folder)  # refuse to change the permissions of a folder that is not a campaign
    for path in _secrets(folder):
        private_files.restrict(path)


def check_location(folder: Path) -> str:
    """Refuse a synced or network folder, where SQLite's files and locks cannot be relied on."""
    folder = folder.resolve()
    if service := _synced_by(folder):
        danger = f"is synced by {service}, which can damage a database that is in use"
    elif _is_on_network(folder):
        danger = "is on a network drive, where a database can be damaged"
    else:
        return "It is on this computer's own disk, and does not seem to be synced."
    raise RiskyFolder(
        f"{folder} {danger}. While the game is stopped, move the folder to this computer's own "
        f"disk, such as into {Path.home() / 'games'}. A file from “pbp backup” is safe anywhere."
    )


def _secrets(folder: Path) -> list[Path]:
    files = [*sorted(folder.glob("campaign*.sqlite*")), *backups.nightly(folder)]
    # On Windows, SQLite's journals take the folder's permissions and not the database's.
    return [folder.resolve(), *files] if sys.platform == "win32" else files


def _synced_by(folder: Path) -> str | None:
    library = Path.home().resolve() / "Library"
    icloud = library / "Mobile Documents"
    for place in (folder, *folder.parents):
        if named := _SYNCED_NAMES.fullmatch(place.name):
            return named[1]
        if place.parent == library / "CloudStorage":
            return place.name.partition("-")[0]
        # A Mac can sync Desktop and Documents, which then appear in iCloud Drive too.
        mirrored = place in (library.with_name("Desktop"), library.with_name("Documents"))
        if place == icloud or (mirrored and (icloud / "com~apple~CloudDocs" / place.name).exists()):
            return "iCloud"
        for marker, service in _SYNCED_MARKERS.items():
            if (place / marker).exists():
                return service
    return None


def _is_on_network(folder: Path) -> bool:
    if sys.platform == "win32":  # a mapped drive has been resolved to \\server\share
        return folder.drive.startswith("\\\\")
    mounts = {Path(disk.mountpoint): disk.fstype for disk in psutil.disk_partitions(all=True)}
    kind = next((mounts[place] for place in (folder, *folder.parents) if place in mounts), "")
    return bool(_NETWORK_DISKS.fullmatch(kind))
