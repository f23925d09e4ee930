"""Who really sent a mail. A rival player knows every address and can forge any header."""

from enum import Enum, auto

from pbp.game.audience import QM
from pbp.game.splitting import Typed
from pbp.mail import tokens
from pbp.mail.arrivals import Arrival
from pbp.mail.lists import ListLetter
from pbp.mail.reading import Letter
from pbp.mail.signatures import Signature
from pbp.service.sitting import Sitting
from pbp.service.submission import Submission
from pbp.store.tables import Address


class Proof(Enum):
    NONE = auto()
    KEY = auto()
    LIST = auto()
    """The list's signed word, which is only as good as the list's own checks."""
    SIGNATURE = auto()
    REPLAY = auto()
    """A signature that has been accepted once already."""


def prove(sitting: Sitting, arrival: Arrival, address: Address) -> Proof:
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
    return Proof.LIST if sitting.settings.list.trust and lists_word(arrival) else Proof.NONE


def is_enough(proof: Proof, post: Submission) -> bool:
    """A reply key can leak and a list can be lied to, so neither runs the QM's commands."""
    commands = any(isinstance(part, Typed) for part in post.parts)
    return proof is Proof.SIGNATURE or (
        proof in (Proof.KEY, Proof.LIST) and not (commands and post.author.key == QM)
    )


def lists_word(arrival: Arrival) -> Signature | None:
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
