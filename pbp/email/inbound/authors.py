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
"""The member who probably wrote a mail from an unknown address, keyed by the mail's number."""


def registered(addresses: Mapping[str, Address], spelling: str | None) -> Address | None:
    """Find a registered address, by this exact spelling or by an equivalent of one member's."""
    if not spelling or spelling in addresses:
        return addresses.get(spelling or "")
    alike = [row for at, row in addresses.items() if canonical(at) == canonical(spelling)]
    return alike[0] if len({row.member for row in alike}) == 1 else None


def key_holders(tx: Transaction, letter: Letter) -> set[str]:
    """The members whose current reply keys are in this mail."""
    return tx.address_book.holders(tokens.keys_in(letter.references))


def probable_authors(tx: Transaction, letter: Letter) -> list[Member]:
    """Guess who sent a stranger's mail, from its reply key or the addresses in a garbled From."""
    named = () if letter.sender else mentioned(letter.headers("from"))
    rows = filter(None, (registered(tx.address_book.addresses, address) for address in named))
    keys = key_holders(tx, letter) or {row.member for row in rows}
    return [member for member in map(tx.member, sorted(keys)) if not member.left]
