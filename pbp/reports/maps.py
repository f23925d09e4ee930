"""Finding the map again, among the pictures that have been posted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlmodel import select

from pbp.campaign.campaign import CampaignTable, Transaction
from pbp.commands.notebook.answers import answer, fits_here
from pbp.game.audience import Reader, Thread
from pbp.game.ledger import Post
from pbp.game.scene import as_it_is_now
from pbp.game.verbs import verb
from pbp.posting.old_pictures import asked_for
from pbp.posting.pictures import MAX_PICTURE_BYTES, weight
from pbp.refusal import Refusal
from pbp.regex import Regex
from pbp.store import views
from pbp.store.search_index import mentions, search_words
from pbp.store.tables import Picture

FOLDER = "maps"
_PADDING = Regex(r"^(?:(?:of|the|please)\b\s*)+|\bplease\W*$", re.I)


@dataclass(frozen=True)
class Map:
    post: int
    pictures: list[Picture]
    thread: Thread

    @property
    def weight(self) -> int:
        return sum(len(each.content) for each in self.pictures)


@verb("map", aside=True, aliases=("maps", "picture"))
def map_(table: CampaignTable, words: str = "") -> None:
    """Have the latest map sent to you again, or the picture that some words describe.

    The map is the latest picture with “map” in its name or its post, or else the QM's latest.

    [[map]] [[map wantage]]
    """
    tx = table.tx
    found = _find(tx, table.author, words)
    if weight(asked_for(tx, table.author, tx.ledger.in_play)) + found.weight > MAX_PICTURE_BYTES:
        raise Refusal("That is more pictures than fit in one mail. Ask again in another.")
    answer(
        table,
        "lookups.map",
        secret=not fits_here(table, found.thread),
        names=[each.name for each in found.pictures],
        post=found.post,
        saved=_save(tx.campaign.folder / FOLDER, found) if table.source == "shell" else [],
    )
    table.entry.notes[-1].pictures_of = found.post


def _find(tx: Transaction, reader: Reader, words: str) -> Map:
    wanted, by_qm = search_words(_PADDING.sub("", words)) or ["map"], None
    for post, names in _posted(tx, reader):
        said = (note.text for entry in post.entries for note in entry.notes)
        if mentions(wanted, post.prose, *names, *said):
            return _map_in(tx, reader, post)
        by_qm = by_qm or (post if post.by_qm else None)
    if wanted != ["map"]:
        raise Refusal(f"No picture has “{words}” in its name or its post.")
    if not by_qm:
        raise Refusal("No map has been posted yet. The QM attaches one to any post.")
    return _map_in(tx, reader, by_qm)


def _posted(tx: Transaction, reader: Reader) -> Iterator[tuple[Post, list[str]]]:
    """The posts whose pictures this reader may see, newest first, with the pictures' names."""
    names: dict[int, list[str]] = {}
    for number, name in tx.session.exec(select(Picture.post, Picture.name)):
        names.setdefault(number, []).append(name)
    span = views.Span(numbers=tuple(names))
    for post in views.posts(tx.session, reader, span, newest_first=True):
        if post.has_pictures and not any(entry.verb == "draft" for entry in post.entries):
            yield post, names[post.id]


def _map_in(tx: Transaction, reader: Reader, post: Post) -> Map:
    pictures = views.pictures(tx.session, post.id, reader)
    return Map(post.id, pictures, as_it_is_now(tx.state, pictures[0].thread))


def _save(folder: Path, found: Map) -> list[str]:
    """Save a map's pictures and return their paths. The senders' file names are not trusted."""
    folder.mkdir(mode=0o700, exist_ok=True)
    saved = []
    for place, each in enumerate(found.pictures, 1):
        name = f"post-{found.post}-{place}.{each.content_type.partition('/')[2]}"
        (folder / name).write_bytes(each.content)
        saved.append(f"{FOLDER}/{name}")
    return saved
