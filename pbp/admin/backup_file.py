"""A backup's file: a zip of the settings, rules, template overrides, database and a manifest."""

import errno
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import AwareDatetime, BaseModel, ValidationError

from pbp import private_files
from pbp.campaign import rules_file, settings
from pbp.campaign.campaign import DATABASE
from pbp.refusal import Refusal
from pbp.store.database import SCHEMA

MANIFEST = "pbp-backup.json"
MAX_MANIFEST_BYTES = 1_000_000
MEGABYTE = 1_000_000

Progress = Callable[[int], object]
"""Called with 1 for each megabyte."""

_TEMPLATE = re.compile(r"templates(/[^./\\:\0][^/\\:\0]*)+")


class Stamp(BaseModel):
    """The part of a manifest that every version of pbp is sure to write."""

    schema_version: str = SCHEMA


class Manifest(Stamp):
    campaign: str
    made: AwareDatetime
    files: list[str]


def belongs(name: str) -> bool:
    """Whether a backup may hold a file of this name. None of them leads out of the folder."""
    return name in (settings.FILE, DATABASE, *rules_file.FILES) or bool(_TEMPLATE.fullmatch(name))


def pack(path: Path, manifest: Manifest, files: Mapping[str, Path], progress: Progress) -> None:
    private_files.create(path)
    with path.open("wb") as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
            for name, source in files.items():
                with source.open("rb") as old, archive.open(name, "w", force_zip64=True) as new:
                    _copy(old, new, progress)
        file.flush()
        os.fsync(file.fileno())


def manifest_of(path: Path) -> Manifest:
    with _reading(path) as archive:
        if MANIFEST not in archive.namelist():
            raise Refusal(f"{path} is not a pbp backup. Give a file made by “pbp backup”.")
        with archive.open(MANIFEST) as file:
            text = file.read(MAX_MANIFEST_BYTES)
        if Stamp.model_validate_json(text).schema_version > SCHEMA:
            raise Refusal(f"{path} was made by a newer version of pbp. Upgrade pbp to restore it.")
        return Manifest.model_validate_json(text)


def unpack(path: Path, manifest: Manifest, folder: Path, progress: Progress) -> None:
    with _reading(path) as archive:
        if stray := next((name for name in manifest.files if not belongs(name)), None):
            raise Refusal(f"{path} holds {stray[:80]!r}, which no pbp backup does. Do not use it.")
        listed = {*manifest.files, MANIFEST, settings.FILE, DATABASE}
        if not set(archive.namelist()) == listed == {*manifest.files, MANIFEST}:
            raise damaged(path, "its files are not those that were backed up")
        size = sum(each.file_size for each in archive.infolist())
        if size > shutil.disk_usage(folder).free:
            raise Refusal(f"{path} needs {size // MEGABYTE:,} MB, and the disk has less room.")
        for name in manifest.files:
            (target := folder / name).parent.mkdir(parents=True, exist_ok=True)
            private_files.create(target)
            with archive.open(name) as old, target.open("wb") as new:
                _copy(old, new, progress)


def damaged(path: Path, how: str) -> Refusal:
    return Refusal(f"{path} is damaged, or is not a pbp backup ({how}). Try another backup.")


@contextmanager
def _reading(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except ValidationError:
        raise damaged(path, "its manifest cannot be read") from None
    except (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise damaged(path, str(error)[:80] or "it is cut short") from None
    except OSError as error:
        if error.errno not in (errno.EINVAL, None):  # a fault of the disk, and not a damaged backup
            raise
        raise damaged(path, "a part of it is missing") from None


def _copy(old: IO[bytes], new: IO[bytes], progress: Progress) -> None:
    while chunk := old.read(MEGABYTE):
        new.write(chunk)
        progress(len(chunk) // MEGABYTE)
