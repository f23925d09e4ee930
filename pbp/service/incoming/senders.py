"""Who really sent a mail. A rival player knows every address and can forge any header."""

from enum import Enum, auto

from pbp.game.audience import QM
from pbp.game.splitting import Typed
from pbp.mail import tokens
from pbp.mail.lists import ListLetter
from pbp.mail.reading import Letter
from pbp.mail.signatures import Signature
from pbp.service.incoming.arrivals import Arrival
from pbp.service.incoming.copies import Copies
from pbp.service.outgoing import bulletins
from pbp.service.sitting import Sitting
from pbp.service.submission import Submission
from pbp.store.tables import Address, Inbound


class Proof(Enum):
    NONE = auto()
    KEY = auto()
    LIST = auto()
    """The list's signed word, which is only as good as the list's own checks."""
    SIGNATURE = auto()
    VOUCHED = auto()
    """The word of the QM, or of the member when asked."""
    REPLAY = auto()
    """A signature that has been accepted once already."""


def prove(sitting: Sitting, mail: Inbound, arrival: Arrival, address: Address) -> Proof:
    """Weigh a mail, once: its signature is used up, and what it shows of its sender is kept."""
    letter, proof = arrival.letter, _own_proof(sitting, arrival, address)
    by_list = letter if isinstance(letter, ListLetter) else None
    signed_by_list = bool(_lists_word(arrival))
    if by_list and (signed_by_list or mail.released):  # a forger can bring about neither
        bulletins.note_signing(sitting, signs=signed_by_list)
    if mail.released:
        return Proof.VOUCHED
    if mail.vouched and not letter.doubled:
        # What was vouched for is its From, which may be the list's.
        return Proof.LIST if by_list and by_list.rewritten else Proof.VOUCHED
    return proof


def discount_if_resent(copies: Copies, arrival: Arrival, proof: Proof) -> Proof:
    """Every subscriber holds a signed copy, and could send it again under another Message-ID."""
    letter, signature = arrival.letter, _lists_word(arrival)
    if proof is Proof.VOUCHED or not (signature and isinstance(letter, ListLetter)):
        return proof
    resent = not letter.has_id_signed_by(signature) and copies.any_was_played()
    return Proof.NONE if resent else proof


def _own_proof(sitting: Sitting, arrival: Arrival, address: Address) -> Proof:
    letter, game = arrival.letter, {sitting.settings.address, sitting.settings.list.address}
    has_key = address.member in sitting.book.holders(tokens.keys_in(letter.references))

    def meant_for_the_game(signature: Signature) -> bool:
        # Otherwise a signed mail to a rival could be passed on to us as a post.
        if signature.signed & {"to", "cc"}:
            return not game.isdisjoint(signature.recipients)
        return has_key

    signatures = list(filter(meant_for_the_game, arrival.signatures))
    label_is_signed = any("content-type" in signature.signed for signature in signatures)
    if signatures and (label_is_signed or arrival.label_fits):
        address.verified = True
        fresh = sitting.book.first_sight(each.fingerprint for each in arrival.signatures)
        return Proof.SIGNATURE if fresh else Proof.REPLAY
    if has_key and not (address.verified or letter.doubled):
        return Proof.KEY
    return Proof.LIST if sitting.settings.list.trust and _lists_word(arrival) else Proof.NONE


def is_enough(proof: Proof, post: Submission) -> bool:
    """A reply key can leak and a list can be lied to, so neither runs the QM's commands."""
    commands = any(isinstance(part, Typed) for part in post.parts)
    return proof in (Proof.SIGNATURE, Proof.VOUCHED) or (
        proof in (Proof.KEY, Proof.LIST) and not (commands and post.author.key == QM)
    )


def _lists_word(arrival: Arrival) -> Signature | None:
    """The signature by which the game's list vouches for the author."""
    if not isinstance(letter := arrival.letter, ListLetter):
        return None
    return next(filter(letter.is_vouched_by, arrival.list_signatures), None)


def retire_exposed_keys(sitting: Sitting, letter: Letter, sender: str | None) -> None:
    """A key is no secret once it has gone to others, or come back from someone else."""
    for holder in sitting.book.holders(tokens.keys_in(letter.references)):
        if holder != sender or other_recipients(sitting, letter, holder):
            sitting.book.rotate_key(holder)
            sitting.events.append(f"the reply key of {sitting.member(holder).name} is retired")


def other_recipients(sitting: Sitting, letter: Letter, member: str) -> frozenset[str]:
    return letter.recipients - {sitting.settings.address, *sitting.book.of(member)}
