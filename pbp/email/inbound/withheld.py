"""Mail that the server lists but will not hand over. It is set aside, and asked for again."""

import json

from pbp.campaign.campaign import Transaction
from pbp.email.protocol.transport.imap import Withheld
from pbp.store.inbox import RawDelivery
from pbp.store.tables import InboundStatus

WHY = "the mail server will not hand it over, and is asked again from time to time"


def set_aside(tx: Transaction, folder: str, message: Withheld) -> None:
    """Add a withheld mail to the held mail, storing its place on the server instead of its text."""
    place = json.dumps([folder, message.uidvalidity, message.uid]).encode()
    (number,) = tx.inbox.add([RawDelivery(place, 0, tx.now)], tx.now)
    if mail := number and tx.inbox.get(number):
        mail.status, mail.why = InboundStatus.WITHHELD, WHY
        if tx.inbox.count(InboundStatus.WITHHELD) == 1:
            tx.notify_qms("notices.withheld", number=number, folder=folder)


def outstanding(tx: Transaction, folder: str) -> dict[int, Withheld]:
    """Return the mails of this folder that are still withheld, keyed by their inbox numbers."""
    numbers = [mail.id for mail in tx.inbox.having(InboundStatus.WITHHELD)]
    places = {number: json.loads(raw) for number, raw in tx.inbox.raw(numbers).items()}
    return {n: Withheld(*message) for n, (where, *message) in places.items() if where == folder}


def close(tx: Transaction, number: int) -> None:
    """Stop asking for a withheld mail, since the server has handed it over or no longer has it."""
    if mail := tx.inbox.get(number):
        mail.status, mail.why = InboundStatus.DUPLICATE, ""
