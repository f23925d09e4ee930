"""Which member an address belongs to, however its provider lets it be spelt."""

from collections.abc import Mapping

from pbp.campaign.campaign import Transaction
from pbp.email.protocol import tokens
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.routing import canonical
from pbp.store.facts import Fact
from pbp.store.tables import Address, Inbound

PROBABLE_AUTHOR = Fact("probable.author", str)
"""For a stranger's mail, by its number: the member whose reply key it carries."""


def registered(addresses: Mapping[str, Address], spelling: str | None) -> Address | None:
    """The registered address that this one is or, if only one member has such, is the same as."""
    if not spelling or spelling in addresses:
        return addresses.get(spelling or "")
    alike = [row for at, row in addresses.items() if canonical(at) == canonical(spelling)]
    return alike[0] if len({row.member for row in alike}) == 1 else None


def key_holders(tx: Transaction, letter: Letter) -> set[str]:
    """The members whose current reply keys are in this mail."""
    return tx.address_book.holders(tokens.keys_in(letter.references))


def note_probable_author(tx: Transaction, mail: Inbound, letter: Letter) -> None:
    """A stranger who answers a member's mail is usually that member at another address."""
    for member in map(tx.member, key_holders(tx, letter)):
        if mail.sender and not member.left:
            mail.why = f"not a member's address, but probably {member.name}'s"
            tx.facts[PROBABLE_AUTHOR.of(mail.id)] = member.key
            tx.notify_qms(
                "notices.probable_member", number=mail.id, sender=mail.sender, name=member.name
            )
