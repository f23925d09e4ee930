"""Saving an export so that a mistyped path cannot overwrite the campaign or any other file."""

import re
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path

from pbp.refusal import Refusal

GLIMPSE = 1_500
"""How many bytes are read from each end of a file to recognise it."""


@dataclass(frozen=True)
class ExportFile:
    """A kind of export. Its files are recognised by how their text starts and ends."""

    name: str
    starts: re.Pattern[str]
    ends: re.Pattern[str]

    def save(self, text: str, path: Path) -> None:
        """Write the export atomically. It replaces only an empty file or an earlier export."""
        if path.exists() and not self._may_replace(path):
            raise Refusal(f"{path} exists and is not {self.name}. Choose another name.")
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".pbp-{secrets.token_hex(8)}")
        try:
            draft.write_text(text, encoding="utf-8")
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        except OSError as error:
            raise Refusal(f"{path} could not be written: {error.strerror}.") from None
        finally:
            draft.unlink(missing_ok=True)

    def _may_replace(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(GLIMPSE).decode("utf-8-sig", errors="replace")
            file.seek(max(0, path.stat().st_size - GLIMPSE))
            end = file.read().decode(errors="replace")
        return not start or bool(self.starts.match(start) and self.ends.search(end))
