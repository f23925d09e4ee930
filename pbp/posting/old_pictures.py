"""The pictures of earlier posts that someone has asked to be sent again."""

from collections.abc import Iterable

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment
from pbp.game.audience import Reader
from pbp.game.ledger import Entry
from pbp.store import views


def asked_for(tx: Transaction, reader: Reader, entries: Iterable[Entry]) -> list[Attachment]:
    posts = {note.pictures_of for entry in entries for note in entry.notes if note.pictures_of}
    return [
        Attachment(each.name, each.content_type, each.content)
        for post in sorted(posts)
        for each in views.pictures(tx.session, post, reader)
    ]
