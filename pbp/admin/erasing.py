"""Erasing a former member's addresses and raw mail, down to the bytes of the file."""

import json
import re
from collections.abc import Callable, Collection
from functools import partial

from markupsafe import escape
from sqlmodel import col, select

from pbp.campaign.campaign import Campaign, Transaction
from pbp.email.protocol import headers
from pbp.email.protocol.reading import read
from pbp.email.protocol.redacting import redacted
from pbp.email.protocol.wire import wire_address
from pbp.store import maintenance
from pbp.store.facts import Fact
from pbp.store.tables import Inbound, InboundStatus, Outbound, OutboundStatus, RawMail

STAND_IN = "address@erased.invalid"
_ORDERED = Fact("erasing", list[str])
_UNLINKED = Fact("unlinked", list[str])

# Erasing ann@example.org leaves jo.ann@example.org and ann@example.org.uk alone. In the ledger's
# JSON, what comes before may be an escape such as \n.
_START = r"(?:(?<![a-z0-9])(?<![a-z0-9][._+-])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4}))"
_END = r"(?![a-z0-9]|[.-][a-z0-9])"


def remember_unlinked(tx: Transaction, member: str, address: str) -> None:
    """Remember a member's old address, which the ledger still holds, in case it must be erased."""
    fact = _UNLINKED.of(member)
    tx.facts[fact] = [*(tx.facts[fact] or ()), address]


def order(tx: Transaction, member: str) -> None:
    """Schedule an erasure for after the commit, since the current post may hold the address too."""
    tx.facts[_ORDERED] = [*(tx.facts[_ORDERED] or ()), member]
    tx.after_commit.append(partial(carry_out, tx.campaign))


def carry_out(campaign: Campaign) -> None:
    """Finish any erasure that was ordered. The order stands until the file is wiped."""
    with campaign.read() as tx:
        if not (members := tx.facts[_ORDERED]):
            return
    with campaign.write() as tx:
        for member in members:
            if tx.member(member).left:
                _erase(tx, member)
    maintenance.wipe_deleted(campaign.database.path)
    with campaign.write() as tx:
        later = [member for member in tx.facts[_ORDERED] or () if member not in members]
        tx.facts[_ORDERED] = later or None


def _erase(tx: Transaction, member: str) -> None:
    book = tx.address_book
    addresses = {*book.of(member), *(tx.facts[_UNLINKED.of(member)] or ())}
    for address in book.of(member):
        book.unlink(address)
    book.rotate_key(member)
    tx.facts[_UNLINKED.of(member)] = None
    for ours in tx.session.exec(select(Outbound).where(Outbound.member == member)):
        ours.recipient, ours.status, ours.raw, ours.why = STAND_IN, OutboundStatus.CLOSED, None, ""

    addresses -= book.addresses.keys()  # an old address may belong to someone else by now
    if addresses:
        edit = _eraser(addresses)
        _erase_from_mail(tx, addresses, edit)
        tx.session.flush()
        maintenance.reword(tx.session, edit)


def _erase_from_mail(tx: Transaction, addresses: set[str], edit: Callable[[str], str]) -> None:
    """Delete the mail that came from these addresses, and take them out of all other mail."""
    session = tx.session
    kept = select(Inbound, RawMail).join(RawMail).where(Inbound.status != InboundStatus.ERASED)
    for mail, stored in session.exec(kept.execution_options(yield_per=20)):
        authors = {mail.sender, *headers.addresses(read(stored.raw).headers("from"))}
        if authors & addresses:
            # The row stays for its digest, so that a rescan of the mailbox does not fetch it again.
            mail.status, mail.sender, mail.code = InboundStatus.ERASED, None, None
            mail.subject, mail.why, stored.raw = "", "", b""
        elif (edited := redacted(stored.raw, edit)) != stored.raw:
            stored.raw = edited
    for ours in session.exec(select(Outbound).where(col(Outbound.raw).is_not(None))):
        ours.raw = ours.raw and redacted(ours.raw, edit)


def _eraser(addresses: Collection[str]) -> Callable[[str], str]:
    forms = {
        form
        for address in addresses
        for form in (address, wire_address(address), json.dumps(address)[1:-1], escape(address))
    }
    pattern = re.compile(f"{_START}(?:{'|'.join(map(re.escape, forms))}){_END}", re.IGNORECASE)

    def edit(text: str) -> str:
        lower = text.lower()  # the pattern is too slow to run over years of play
        return pattern.sub(STAND_IN, text) if any(form in lower for form in forms) else text

    return edit
