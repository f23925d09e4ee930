"""Who really sent a mail. A rival player knows every address and can forge any header."""

from enum import Enum, auto

from pbp.campaign.campaign import Transaction
from pbp.email.inbound.authors import key_holders, registered
from pbp.email.inbound.list_copies import Copies
from pbp.email.inbound.parsing import ParsedMail
from pbp.email.lists import bulletins
from pbp.email.protocol.lists import ListLetter
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.relabelling import label_fits_body
from pbp.email.protocol.routing import mailbox_of
from pbp.email.protocol.signatures import Signature
from pbp.email.protocol.transport.providers import alters_mail
from pbp.game.splitting import Typed
from pbp.posting.submission import Submission
from pbp.store.facts import Fact
from pbp.store.tables import Address, Inbound

_KEEPS_TO_KEYS = Fact("keeps.to.keys", bool)


class Proof(Enum):
    NONE = auto()
    KEY = auto()
    LIST = auto()
    """The mailing list signed it, which is only as good as the list's own checks."""
    SIGNATURE = auto()
    VOUCHED = auto()
    """The QM released the mail, or its sender confirmed it."""
    ALTERED = auto()
    """The reply key and a broken signature, from an address whose signatures have held before."""
    REPLAY = auto()
    """A signature that has been accepted once already."""


def prove(tx: Transaction, mail: Inbound, parsed: ParsedMail, address: Address) -> Proof:
    """Return the proof of who sent a mail. Call this only once, as it marks signatures as used."""
    letter, proof = parsed.letter, _own_proof(tx, parsed, address)
    by_list = letter if isinstance(letter, ListLetter) else None
    believed = _list_is_believed(tx, parsed)
    # Only these cases are recorded, since a forger can cause neither.
    if by_list and (believed or mail.released):
        bulletins.note_vouching(tx, vouches=believed)
    if mail.released:
        return Proof.VOUCHED
    if mail.vouched and not letter.doubled:
        # What was vouched for is its From, which may be the list's.
        return Proof.LIST if by_list and by_list.rewritten else Proof.VOUCHED
    return proof


def discount_if_resent(copies: Copies, parsed: ParsedMail, proof: Proof) -> Proof:
    """Withdraw the proof of a list's mail that may be a played post sent again.

    Every subscriber holds a signed copy, and could resend it under another Message-ID.
    """
    letter, signature = parsed.letter, _lists_word(parsed)
    if proof is Proof.VOUCHED or not (signature and isinstance(letter, ListLetter)):
        return proof
    resent = not letter.has_id_signed_by(signature) and copies.any_was_played()
    return Proof.NONE if resent else proof


def _own_proof(tx: Transaction, parsed: ParsedMail, address: Address) -> Proof:
    letter, game = parsed.letter, {tx.settings.address, tx.settings.list.address}
    has_key = address.member in key_holders(tx, letter)
    if has_key:  # a reply may go to the bare mailbox, if our From lost its +tag
        game |= _own_addresses(tx)

    def meant_for_the_game(signature: Signature) -> bool:
        # Otherwise a signed mail to a rival could be passed on to us as a post.
        if signature.signed & {"to", "cc"}:
            return not game.isdisjoint(signature.recipients)
        return has_key

    signatures = list(filter(meant_for_the_game, parsed.signatures))
    label_is_signed = any("content-type" in signature.signed for signature in signatures)
    if signatures and (label_is_signed or label_fits_body(letter)):
        address.verified = True
        fresh = tx.address_book.first_sight(each.fingerprint for each in parsed.signatures)
        return Proof.SIGNATURE if fresh else Proof.REPLAY
    has_key &= not letter.doubled
    if has_key and (not address.verified or _signatures_break(tx, address)):
        return Proof.KEY
    if _list_is_believed(tx, parsed):
        return Proof.LIST
    is_broken = letter.headers("dkim-signature") and not parsed.signatures
    is_direct = not (parsed.dns_trouble or isinstance(letter, ListLetter))
    return Proof.ALTERED if has_key and is_broken and is_direct else Proof.NONE


def _signatures_break(tx: Transaction, address: Address) -> bool:
    """Whether signatures are known to break on the way here, so that a reply key must be enough."""
    settings = tx.settings
    return alters_mail(settings.address, settings.mail.imap or "") or bool(
        tx.facts[_KEEPS_TO_KEYS.of(address.member)]
    )


def is_enough(proof: Proof, post: Submission) -> bool:
    """Whether this proof of its sender is enough to play a post.

    A reply key can leak and a list can be lied to, so neither is enough for a QM's commands.
    """
    commands = any(isinstance(part, Typed) for part in post.parts)
    return proof in (Proof.SIGNATURE, Proof.VOUCHED) or (
        proof in (Proof.KEY, Proof.LIST) and not (commands and post.author.is_qm)
    )


def _list_is_believed(tx: Transaction, parsed: ParsedMail) -> bool:
    """Whether to trust the list about the author.

    By default it must show that it checked the From.
    """
    listed = tx.settings.list
    enough = listed.trust and (parsed.list_checked or listed.trust_unchecked)
    return enough and _lists_word(parsed) is not None


def _lists_word(parsed: ParsedMail) -> Signature | None:
    """The signature by which the game's list vouches for the author."""
    if not isinstance(letter := parsed.letter, ListLetter):
        return None
    return next(filter(letter.is_vouched_by, parsed.list_signatures), None)


def retire_exposed_keys(tx: Transaction, letter: Letter, sender: str | None) -> None:
    """Replace any reply key in this mail if it also went to others or came from someone else."""
    for holder in key_holders(tx, letter):
        if holder != sender or other_recipients(tx, letter, holder):
            tx.address_book.rotate_key(holder)
            tx.events.append(f"the reply key of {tx.member(holder).name} is retired")


def keep_to_keys(tx: Transaction, member: str) -> None:
    """Accept a member's reply key as proof again, since their real mail had a broken signature."""
    tx.facts[_KEEPS_TO_KEYS.of(member)] = True


def other_recipients(tx: Transaction, letter: Letter, member: str) -> frozenset[str]:
    """Who got the mail besides the game and the member."""
    addresses = tx.address_book.addresses
    return frozenset(
        at
        for at in letter.recipients - _own_addresses(tx)
        if not ((row := registered(addresses, at)) and row.member == member)
    )


def _own_addresses(tx: Transaction) -> set[str]:
    """The game's address, and that of its mailbox unless a member reads their own mail there."""
    address = tx.settings.address
    return {address} | ({mailbox_of(address)} - tx.address_book.addresses.keys())
