"""What becomes of one received mail."""

from datetime import timedelta

from pbp.game.members import Member
from pbp.mail.lists import ListLetter
from pbp.mail.reading import Letter
from pbp.refusal import Refusal
from pbp.service.incoming import confirmations, loops
from pbp.service.incoming.arrivals import Arrival
from pbp.service.incoming.bounces import note_bounce
from pbp.service.incoming.copies import Copies
from pbp.service.incoming.letters import answering, submission_from
from pbp.service.incoming.senders import (
    Proof,
    discount_if_resent,
    is_enough,
    prove,
    retire_exposed_keys,
)
from pbp.service.posting import accept
from pbp.service.sitting import Sitting
from pbp.store.tables import Fate, Inbound

DNS_RETRY = timedelta(minutes=1)
DNS_PATIENCE = timedelta(hours=6)
"""After this the mail is treated as unsigned."""
NOTICES_A_DAY = 20


def triage(sitting: Sitting, mail: Inbound, arrival: Arrival) -> None:
    letter = arrival.letter
    mail.sender, mail.subject, mail.why = letter.sender, letter.subject[:200], ""
    address = sitting.book.addresses.get(letter.sender or "")
    member = sitting.member(address.member) if address else None

    if _is_from_a_machine(sitting, letter) and not mail.released:
        mail.fate = Fate.AUTOMATIC
        note_bounce(sitting, letter)
        if isinstance(letter, ListLetter):
            retire_exposed_keys(sitting, letter, None)
            confirmations.retire_codes(sitting, letter)
    elif not address or not member or member.left:
        mail.fate = Fate.STRANGER
        retire_exposed_keys(sitting, letter, None)
    elif arrival.passed_over and not mail.vouched:  # its sender has joined within this batch
        mail.attempts = 0
    elif arrival.dns_trouble and sitting.now - mail.received < DNS_PATIENCE:
        mail.attempts, mail.not_before, mail.why = 0, sitting.now + DNS_RETRY, arrival.dns_trouble
    elif later := loops.next_free_moment(sitting, member.key):
        mail.attempts, mail.not_before, mail.why = 0, later, "its sender is at the hourly cap"
    else:
        proof = prove(sitting, mail, arrival, address)
        retire_exposed_keys(sitting, letter, member.key)
        _from_member(sitting, mail, arrival, member, proof)

    if mail.fate != Fate.PLAYED:
        sitting.events.append(f"mail {mail.id} from {mail.sender or 'no one'}: {mail.fate}")


def _from_member(
    sitting: Sitting, mail: Inbound, arrival: Arrival, member: Member, proof: Proof
) -> None:
    letter = arrival.letter
    try:
        post = submission_from(sitting, mail, arrival, member)
    except Refusal as refusal:
        _refuse(sitting, mail, letter, member, "notices.unreadable", reason=str(refusal))
        return

    copies = Copies.noting(sitting, mail, letter, post) if sitting.settings.list.address else None
    if copies:
        proof = discount_if_resent(copies, arrival, proof)

    played = sitting.ledger.fingerprint_of(post.key)
    repeat = played == post.fingerprint or (copies and copies.twin_was_played())
    if repeat or proof is Proof.REPLAY:
        mail.fate = Fate.DUPLICATE
    elif confirmations.take_answer(sitting, letter, post):
        mail.fate = Fate.CONFIRMATION
    elif not is_enough(proof, post):
        if not (copies and copies.leave_to_twin()):
            confirmations.hold(sitting, mail, post)
    elif played is not None:
        _refuse(sitting, mail, letter, member, "notices.same_id")
    elif mail.released or not loops.hold_if_looping(sitting, mail, post):
        mail.fate = Fate.PLAYED
        if copies:
            copies.supersede()
        loops.note_played(sitting, post, accept(sitting, post))


def _refuse(
    sitting: Sitting, mail: Inbound, letter: Letter, member: Member, kind: str, **facts: str
) -> None:
    mail.fate = Fate.REFUSED
    yesterday = sitting.now - timedelta(days=1)
    if sitting.outtray.count_written(member.key, "notice", yesterday) < NOTICES_A_DAY:
        sitting.postman.notify(member.key, kind, answering=answering(sitting, letter), **facts)


def _is_from_a_machine(sitting: Sitting, letter: Letter) -> bool:
    return letter.automatic or letter.bulk or letter.sender == sitting.settings.address
