"""What becomes of one received mail."""

from datetime import timedelta

from pbp.campaign.campaign import Transaction
from pbp.email.inbound import confirmations, loops, questions
from pbp.email.inbound.bounces import note_bounce
from pbp.email.inbound.list_copies import Copies
from pbp.email.inbound.parsing import ParsedMail
from pbp.email.inbound.senders import (
    Proof,
    discount_if_resent,
    is_enough,
    prove,
    retire_exposed_keys,
)
from pbp.email.inbound.submissions import origin_of, submission_from, thread_joined
from pbp.email.protocol.lists import ListLetter
from pbp.email.protocol.reading import Letter
from pbp.game.members import Member
from pbp.posting.accepting import accept
from pbp.posting.submission import Submission
from pbp.refusal import Refusal
from pbp.store.tables import Inbound, InboundStatus

DNS_RETRY = timedelta(minutes=1)
DNS_PATIENCE = timedelta(hours=6)
"""After this the mail is treated as unsigned."""
NOTICES_A_DAY = 20


def triage(tx: Transaction, mail: Inbound, parsed: ParsedMail) -> None:
    letter = parsed.letter
    mail.sender, mail.subject, mail.why = letter.sender, letter.subject[:200], ""
    address = tx.address_book.addresses.get(letter.sender or "")
    member = tx.member(address.member) if address else None

    if _is_from_a_machine(tx, letter) and not mail.released:
        mail.status = InboundStatus.AUTOMATIC
        note_bounce(tx, letter)
        if isinstance(letter, ListLetter):
            retire_exposed_keys(tx, letter, None)
            confirmations.retire_codes(tx, letter)
    elif not address or not member or member.left:
        mail.status = InboundStatus.STRANGER
        retire_exposed_keys(tx, letter, None)
    elif parsed.passed_over and not mail.vouched:  # its sender has joined within this batch
        mail.attempts = 0
    elif parsed.dns_trouble and tx.now - mail.received < DNS_PATIENCE:
        mail.attempts, mail.not_before, mail.why = 0, tx.now + DNS_RETRY, parsed.dns_trouble
    elif later := loops.next_free_moment(tx, member.key):
        mail.attempts, mail.not_before, mail.why = 0, later, "its sender is at the hourly cap"
    else:
        proof = prove(tx, mail, parsed, address)
        retire_exposed_keys(tx, letter, member.key)
        _from_member(tx, mail, parsed, member, proof)

    if mail.status != InboundStatus.PLAYED:
        tx.events.append(f"mail {mail.id} from {mail.sender or 'no one'}: {mail.status}")


def _from_member(
    tx: Transaction, mail: Inbound, parsed: ParsedMail, member: Member, proof: Proof
) -> None:
    letter = parsed.letter
    try:
        post = submission_from(tx, mail, parsed, member)
    except Refusal as refusal:
        _refuse(tx, mail, letter, member, "notices.unreadable", reason=str(refusal))
        return

    copies = Copies.noting(tx, mail, letter, post) if tx.settings.list.address else None
    if copies:
        proof = discount_if_resent(copies, parsed, proof)

    played = tx.ledger.fingerprint_of(post.key)
    repeat = played == post.fingerprint or (copies and copies.twin_was_played())
    if repeat or proof is Proof.REPLAY:
        mail.status = InboundStatus.DUPLICATE
    elif _is_an_answer(tx, letter, post):
        mail.status = InboundStatus.CONFIRMATION
    elif not is_enough(proof, post):
        if not (copies and copies.leave_to_twin()):
            confirmations.hold(tx, mail, post)
    elif played is not None:
        _refuse(tx, mail, letter, member, "notices.same_id")
    elif questions.hold_if_unclear(tx, mail, post):
        if copies:
            copies.supersede()
    elif mail.released or not loops.hold_if_looping(tx, mail, post):
        mail.status = InboundStatus.PLAYED
        if copies:
            copies.supersede()
        accepted, _ = accept(tx, post)
        mail.post = accepted.id
        loops.note_played(tx, post, accepted)


def _is_an_answer(tx: Transaction, letter: Letter, post: Submission) -> bool:
    """Act on it, if it answers a question of ours about an earlier mail."""
    if asked := questions.asked_about(tx, letter, post.author.key):
        return questions.take_answer(tx, asked, post)
    return confirmations.take_answer(tx, letter, post)


def _refuse(
    tx: Transaction, mail: Inbound, letter: Letter, member: Member, kind: str, **facts: str
) -> None:
    mail.status = InboundStatus.REFUSED
    yesterday = tx.now - timedelta(days=1)
    if tx.outbox.count_written(member.key, "notice", yesterday) < NOTICES_A_DAY:
        thread = thread_joined(tx, letter, member)
        origin = origin_of(tx, mail, letter, thread)
        tx.send_notice(member.key, kind, thread=thread, origin=origin, **facts)


def _is_from_a_machine(tx: Transaction, letter: Letter) -> bool:
    return letter.automatic or letter.bulk or letter.sender == tx.settings.address
