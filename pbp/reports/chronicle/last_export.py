"""What an export remembers, so that the next one prints only the pages that have changed."""

import hashlib
from dataclasses import dataclass, field
from importlib.metadata import version

from sqlmodel import col, select

from pbp.campaign.bundled import bundled
from pbp.campaign.campaign import Transaction
from pbp.commands.undo import Standing
from pbp.game.audience import Reader
from pbp.game.members import Member
from pbp.game.revisions import Revision
from pbp.game.scene import revealed_scenes
from pbp.reports.chronicle.outline import Contents
from pbp.store.facts import Fact
from pbp.store.tables import Picture


@dataclass
class Printed:
    """A page of the story as it was last printed."""

    shape: str
    """A summary of the page's posts and neighbours. The page is written again if this changes."""
    files: dict[str, str]
    """The digests of the page, its words for searching, and its pictures."""


@dataclass
class LastExport:
    contents: Contents = field(default_factory=Contents)
    next_entry: int = 0
    history: str = ""
    """A digest of all that can change how the posts in `contents` read."""
    frame: str = ""
    """What every page had around its posts, such as the menu and the names of the cast."""
    printed: dict[str, Printed] = field(default_factory=dict)


_LAST_EXPORT = Fact("chronicle", LastExport)


def recall(tx: Transaction, reader: Reader) -> LastExport:
    """This reader's last export, or a blank one if any of its posts may now read differently."""
    last = tx.facts[_LAST_EXPORT.of(reader.key)]
    return last if last and last.history == _history(tx, last) else LastExport()


def remember(tx: Transaction, reader: Reader, export: LastExport) -> None:
    """Save a record of this export. `tx` is read-only, so this opens its own transaction."""
    export.next_entry = tx.ledger.next_entry
    export.history = _history(tx, export)
    with tx.campaign.write(durable=False) as writing:
        writing.facts[_LAST_EXPORT.of(reader.key)] = export


def _history(tx: Transaction, export: LastExport) -> str:
    def records_before(kind: str, number: int) -> list[object]:
        return [fields for key, fields in tx.state.records(kind).items() if int(key) < number]

    through = export.contents.through
    pictures = select(col(Picture.id), col(Picture.thread)).where(Picture.post <= through)
    facts = [
        records_before(Revision.kind, through + 1),
        records_before(Standing.kind, export.next_entry),
        sorted(scene for scene in revealed_scenes(tx.state) if scene < export.next_entry),
        [
            (each.key, each.name, each.role, each.left)
            for each in tx.state.read_all(Member).values()
        ],
        len(tx.address_book.addresses),  # an erasure rewords old posts
        tx.session.exec(pictures).all(),
        version("pbp"),
    ]
    digest = hashlib.sha256(repr(facts).encode())
    for templates in (bundled("templates"), tx.campaign.folder / "templates"):
        for path in sorted(filter(lambda path: path.is_file(), templates.rglob("*"))):
            digest.update(path.relative_to(templates).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()
