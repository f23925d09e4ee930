"""The full-text index of posts, in SQLite's FTS5.

It holds every word that a post was sent with, secret or not, and only says which posts are worth
reading. Whether a post matches is decided on what its reader is shown of it today, so a retraction
or a reveal needs no change here.
"""

import json
from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import Connection

from pbp.game.ledger import Entry
from pbp.game.names import fold
from pbp.regex import Regex
from pbp.store import sql

_WRITTEN_WITHOUT_SPACES = Regex("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def search_words(text: str) -> list[str]:
    """The words of a text, without case or accents. A Chinese character is a word by itself."""
    return _spaced(text).split()


def _spaced(text: str) -> str:
    return _WRITTEN_WITHOUT_SPACES.sub(r" \g<0> ", fold(text))


def mentions(words: Sequence[str], *texts: str | None) -> bool:
    """Whether each of these words starts some word of the texts."""
    held = " ".join(["", *search_words(" ".join(filter(None, texts)))]) if words else ""
    return all(f" {word}" in held for word in words)


def is_lookup(entry: Entry) -> bool:
    return any(note.category == "lookup" for note in entry.notes)


def texts_of(entry: Entry) -> list[str | None]:
    """What is searched in an entry. A look-up only repeats older words, so it is left out."""
    if is_lookup(entry):
        return []
    notes = (note.text for note in entry.notes)
    return [entry.command, *notes, *(roll.label for roll in entry.rolls)]


def add(db: Connection, post: int, prose: str, entries: Iterable[Entry]) -> None:
    texts = [prose, *(text for entry in entries for text in texts_of(entry) if text)]
    words = _spaced(" ".join(texts))
    sql.execute(db, "INSERT INTO post_words (rowid, words) VALUES (?, ?)", post, words)


def rebuild(db: Connection) -> None:
    db.exec_driver_sql("INSERT INTO post_words (post_words) VALUES ('delete-all')")
    for post, parts in db.exec_driver_sql("SELECT id, parts FROM post ORDER BY id"):
        prose = "".join(part for part in json.loads(parts) if isinstance(part, str))
        stored = db.exec_driver_sql("SELECT entry FROM entry WHERE post = ?", (post,)).scalars()
        add(db, post, prose, map(Entry.model_validate_json, stored))


def posts_with(db: Connection, words: Sequence[str], *, newest_first: bool) -> Iterator[int]:
    """The posts that were sent with all of these words, each of which is from `search_words`."""
    query = "SELECT rowid FROM post_words WHERE post_words MATCH ? ORDER BY rowid"
    wanted = " ".join(f'"{word}"*' for word in words)
    return iter(db.exec_driver_sql(query + " DESC" * newest_first, (wanted,)).scalars())
