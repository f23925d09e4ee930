"""The folder that a chronicle goes into, which may also hold files that are not ours."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pbp.refusal import Refusal
from pbp.store.tables import Picture

# Each file says for itself that it is ours. A list of them could be lost, or fall out of date.
_MARK = "Written by pbp export html, and replaced by the next export."
_OPENINGS = {".html": f"<!-- {_MARK} -->", ".css": f"/* {_MARK} */"}
_PAGE = re.compile(r"(index|ballots|fortunes|(scene|character)(-\d+)+)\.html|chronicle\.css")
_PICTURE = re.compile(r"pbp-picture-[0-9a-f]{20}\.[a-z]+")
_SUFFIXES = {
    "image/png": "png",
    "image/jpeg": "jpg",
    "image/gif": "gif",
    "image/webp": "webp",
    "application/pdf": "pdf",
}


@dataclass(frozen=True)
class Draft:
    """A chronicle that is still being written."""

    folder: Path

    def add_page(self, name: str, text: str) -> None:
        assert _PAGE.fullmatch(name), name
        path = self.folder / name
        path.write_text(f"{_OPENINGS[path.suffix]}\n{text}", encoding="utf-8")

    def add_picture(self, picture: Picture) -> str:
        """Returns its file's name, which owes nothing to the name that its sender gave it."""
        digest = hashlib.sha256(picture.content).hexdigest()[:20]
        name = f"pbp-picture-{digest}.{_SUFFIXES.get(picture.content_type, 'bin')}"
        (self.folder / name).write_bytes(picture.content)
        return name


@contextmanager
def replacing(folder: Path) -> Iterator[Draft]:
    """Once the draft is whole, it takes the place of any chronicle in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="pbp-chronicle-") as scratch:
        yield Draft(Path(scratch))

        new = sorted(Path(scratch).iterdir())
        old = [path for path in folder.iterdir() if _is_ours(path)]
        # Some disks ignore letter case.
        theirs = {path.name.lower(): path for path in set(folder.iterdir()) - set(old)}
        if in_the_way := next((theirs[path.name] for path in new if path.name in theirs), None):
            raise Refusal(
                f"{in_the_way} is not part of a chronicle, so nothing was changed. "
                "Move it, or export to another folder."
            )
        for path in old:
            path.unlink()
        for path in new:
            shutil.move(path, folder / path.name)


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if not _PAGE.fullmatch(path.name):
        return bool(_PICTURE.fullmatch(path.name))
    with path.open("rb") as file:
        return _MARK.encode() in file.read(100)
