"""The files that a QM gives to `pbp import`: saved pages, a folder of them, or a pasted post."""

import sys
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from pbp.forum.bbcode import read_bbcode
from pbp.forum.limits import MAX_PAGE_BYTES
from pbp.forum.pages import ThreadPage, is_page, read_page
from pbp.forum.posts import ForumPost
from pbp.refusal import Refusal

_STANDARD_INPUT = Path("-")
_PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".php")


def files_in(name: str) -> list[Path]:
    """List the saved pages in a folder, not its subfolders, or else just the file named."""
    if not (path := Path(name)).is_dir():
        return [path]
    pages = [each for each in path.iterdir() if each.suffix.lower() in _PAGE_ENDINGS]
    if not (pages := [each for each in pages if each.is_file() and each.name[0] != "."]):
        raise Refusal(f"There are no saved pages in {path}. Their names end in .html.")
    return sorted(pages)


def read_file(
    path: Path, zone: tzinfo, now: datetime, author: str, written: datetime | None
) -> ThreadPage | ForumPost:
    """Read a saved page or a pasted post. `author` and `written` apply to a pasted post."""
    with sys.stdin.buffer if path == _STANDARD_INPUT else path.open("rb") as file:
        content = file.read(MAX_PAGE_BYTES + 1)
    text = content.decode("utf-8-sig", "replace")
    try:
        if len(content) > MAX_PAGE_BYTES:
            raise Refusal(f"It is over the limit of {MAX_PAGE_BYTES // 10**6} MB.")
        # BBCode may show some HTML, but does not start with it.
        if is_page(text) and (not author or text.lstrip().startswith("<")):
            return read_page(content, zone, min(_saved(path) or now, now))
        if not text.strip():
            raise Refusal("It is empty.")
        if not author:
            raise Refusal(
                "It is not a saved page. If it is one post's BBCode, say whose it is, with "
                "--author FORUM-NAME or --as MEMBER."
            )
        if "\ufffd" in text:
            raise Refusal("It is not UTF-8 text. Save it again as UTF-8.")
        html, quotes = read_bbcode(text)
    except Refusal as refusal:
        raise Refusal(f"Nothing was imported, because of {path}. {refusal}") from None
    return ForumPost("the forum", None, author, html, written, quotes=quotes)


def _saved(path: Path) -> datetime | None:
    return None if path == _STANDARD_INPUT else datetime.fromtimestamp(path.stat().st_mtime, UTC)
