"""Which member an address belongs to, however its provider lets it be spelt."""

from collections.abc import Mapping

from pbp.campaign.campaign import Transaction
from pbp.email.protocol import tokens
from pbp.email.protocol.headers import mentioned
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.routing import canonical
from pbp.game.members import Member
from pbp.store.facts import Fact
from pbp.store.tables import Address

PROBABLE_AUTHOR = Fact("probable.author", str)
"""For a stranger's mail, by its number: the member who probably wrote it."""


def registered(addresses: Mapping[str, Address], spelling: str | None) -> Address | None:
    """The registered address that this one is or, if only one member has such, is the same as."""
    if not spelling or spelling in addresses:
        return addresses.get(spelling or "")
    alike = [row for at, row in addresses.items() if canonical(at) == canonical(spelling)]
    return alike[0] if len({row.member for row in alike}) == 1 else None


def key_holders(tx: Transaction, letter: Letter) -> set[str]:
    """The members whose current reply keys are in this mail."""
    return tx.address_book.holders(tokens.keys_in(letter.references))


def probable_authors(tx: Transaction, letter: Letter) -> list[Member]:
    """The members whose reply key a stranger's mail has, or whom its unreadable From mentions."""
    named = () if letter.sender else mentioned(letter.headers("from"))
    rows = filter(None, (registered(tx.address_book.addresses, address) for address in named))
    keys = key_holders(tx, letter) or {row.member for row in rows}
    return [member for member in map(tx.member, sorted(keys)) if not member.left]
