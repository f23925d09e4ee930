"""The folder that a chronicle goes into, which may also hold files that are not ours."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from pbp.refusal import Refusal

# Each of our files starts with this mark. A separate list of them could be lost or go stale.
_MARK = "Written by pbp export html, and replaced by the next export."
_OPENINGS = {".html": f"<!-- {_MARK} -->", ".css": f"/* {_MARK} */", ".js": f"/* {_MARK} */"}
_PAGE = re.compile(
    r"(index|ballots|fortunes|notebook|search|(scene|character)(-\d+)+)\.(html|js)|chronicle\.css"
)
_PICTURE = re.compile(r"pbp-picture-[0-9a-f]{20}\.[a-z]+")
_SUFFIXES = {
    "image/png": "png",
    "image/jpeg": "jpg",
    "image/gif": "gif",
    "image/webp": "webp",
    "application/pdf": "pdf",
}


class SiteFiles:
    """The files of a chronicle that is being written. Those that differ wait in `scratch`."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder, self._scratch = folder, scratch
        self.digests: dict[str, str] = {}
        """The digest of every file that the chronicle is to have, by file name."""

    def add_page(self, name: str, text: str) -> None:
        assert _PAGE.fullmatch(name), name
        self._add(name, f"{_OPENINGS[Path(name).suffix]}\n{text}".encode())

    def add_picture(self, content: bytes, content_type: str) -> str:
        """Add a picture and return its file name, which is a hash and not the sender's choice."""
        name = f"pbp-picture-{_digest(content)}.{_SUFFIXES.get(content_type, 'bin')}"
        self._add(name, content)
        return name

    def keep(self, digests: Mapping[str, str]) -> bool:
        """Keep some files of an earlier export, if they are all still as it left them."""
        if intact := all(self._is_there(name, digest) for name, digest in digests.items()):
            self.digests |= digests
        return intact

    def _add(self, name: str, content: bytes) -> None:
        self.digests[name] = _digest(content)
        if not self._is_there(name, self.digests[name]):
            (self._scratch / name).write_bytes(content)

    def _is_there(self, name: str, digest: str) -> bool:
        path = self._folder / name
        return _is_plain_file(path) and _digest(path.read_bytes()) == digest


@contextmanager
def replacing(folder: Path) -> Iterator[SiteFiles]:
    """Yield a place to write a chronicle, which replaces the old one only once it is complete."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="pbp-chronicle-") as scratch:
        yield (files := SiteFiles(folder, Path(scratch)))

        new = sorted(Path(scratch).iterdir())
        unchanged = files.digests.keys() - {path.name for path in new}
        others = {path for path in folder.iterdir() if path.name not in unchanged}
        old = set(filter(_is_ours, others))
        theirs = {path.name.lower(): path for path in others - old}  # some disks ignore case
        if in_the_way := next((theirs[path.name] for path in new if path.name in theirs), None):
            raise Refusal(
                f"{in_the_way} is not part of a chronicle, so nothing was changed. "
                "Move it, or export to another folder."
            )
        for path in old:
            path.unlink()
        for path in new:
            shutil.move(path, folder / path.name)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_ours(path: Path) -> bool:
    if not _is_plain_file(path):
        return False
    if not _PAGE.fullmatch(path.name):
        return bool(_PICTURE.fullmatch(path.name))
    with path.open("rb") as file:
        return _MARK.encode() in file.read(100)
