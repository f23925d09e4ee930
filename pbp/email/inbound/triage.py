"""What becomes of one received mail.

A member's mail is played, or else its author or the QMs are told why not. The only mail that is
passed over in silence is a machine's, a stranger's, or a second copy of a post.
"""

from dataclasses import replace
from datetime import timedelta

from pbp.campaign.campaign import Transaction
from pbp.email.inbound import answers, auto_replies, confirmations, loops, questions, unplayed
from pbp.email.inbound.authors import probable_authors, registered
from pbp.email.inbound.bounces import note_bounce
from pbp.email.inbound.learned_signatures import Closing
from pbp.email.inbound.left_out import with_remarks
from pbp.email.inbound.list_copies import AWAITS_TWIN, Copies
from pbp.email.inbound.parsing import ParsedMail
from pbp.email.inbound.senders import (
    Proof,
    discount_if_resent,
    is_enough,
    prove,
    retire_exposed_keys,
)
from pbp.email.inbound.submissions import origin_of, submission_from
from pbp.email.protocol.lists import ListLetter
from pbp.email.protocol.reading import Letter, MachineEvidence
from pbp.game.audience import Thread
from pbp.game.members import Member
from pbp.posting.accepting import accept
from pbp.posting.submission import Submission
from pbp.posting.unsent import Unsent
from pbp.refusal import Refusal
from pbp.store.tables import Inbound, InboundStatus

DNS_RETRY = timedelta(minutes=1)
DNS_PATIENCE = timedelta(hours=6)
"""After this the mail is treated as unsigned."""


def triage(tx: Transaction, mail: Inbound, parsed: ParsedMail, put_off: list[Inbound]) -> None:
    """Decide what to do with one received mail, and do it.

    `put_off` lists the mails that wait for a later try. This mail is added if it must wait too.
    """
    letter = parsed.letter
    address = registered(tx.address_book.addresses, letter.sender)
    member = tx.member(address.member) if address else None
    is_a_members = bool(member and not member.left)
    mail.sender = address.address if address else letter.sender
    mail.subject, mail.why = letter.subject[:200], ""

    if _is_a_machines(tx, letter, is_a_members) and not mail.released:
        mail.status = InboundStatus.AUTOMATIC
        note_bounce(tx, letter)
        if isinstance(letter, ListLetter):
            retire_exposed_keys(tx, letter, None)
            confirmations.retire_codes(tx, letter)
    elif not (address and member and is_a_members):
        mail.status = InboundStatus.STRANGER
        unplayed.note_probable_author(tx, mail, letter)
        retire_exposed_keys(tx, letter, None)
    elif parsed.passed_over and not mail.vouched:  # its sender has joined within this batch
        mail.attempts = 0
    elif _put_off(tx, mail, parsed, member, put_off):
        put_off.append(mail)
    else:
        proof = prove(tx, mail, parsed, address)
        retire_exposed_keys(tx, letter, member.key)
        _from_member(tx, mail, parsed, member, proof)

    if mail.status != InboundStatus.PLAYED:
        tx.events.append(f"mail {mail.id} from {mail.sender or 'no one'}: {mail.status}")


def _is_a_machines(tx: Transaction, letter: Letter, is_a_members: bool) -> bool:
    """Whether to ignore a mail as automatic.

    That takes proof for a member, but a hint for others.
    """
    if letter.certainly_automatic or auto_replies.is_ours(letter, tx.settings.address):
        return True
    if is_a_members or letter.machine is MachineEvidence.NONE:
        return False
    # A bounce, or an out-of-office from where their mail is forwarded, has a member's key too.
    return bool(letter.sender and letter.automatic) or not probable_authors(tx, letter)


def _put_off(
    tx: Transaction, mail: Inbound, parsed: ParsedMail, member: Member, put_off: list[Inbound]
) -> bool:
    """Leave the mail for later if it cannot be judged yet, or would overtake one that cannot."""
    ahead = (
        other
        for other in put_off
        if other.sender in tx.address_book.of(member.key)
        and other.why != AWAITS_TWIN
        and (other.arrived, other.id) < (mail.arrived, mail.id)
    )
    if first := next(ahead, None):
        mail.not_before, mail.why = first.not_before, f"its sender's mail {first.id} comes first"
    elif parsed.dns_trouble and abs(tx.now - mail.received) < DNS_PATIENCE:
        mail.not_before, mail.why = tx.now + DNS_RETRY, parsed.dns_trouble
    elif later := loops.next_free_moment(tx, member.key):
        mail.not_before, mail.why = later, "its sender is at the hourly cap"
    else:
        return False
    mail.attempts = 0
    return True


def _from_member(
    tx: Transaction, mail: Inbound, parsed: ParsedMail, member: Member, proof: Proof
) -> None:
    letter = parsed.letter
    try:
        post = submission_from(tx, mail, parsed, member)
    except Refusal as refusal:
        if letter.automatic and not mail.released:
            unplayed.hold_for_qms(tx, mail, member, auto_replies.AUTOMATIC)
        else:
            _refuse(tx, mail, letter, member, "notices.unreadable", reason=str(refusal))
        return
    closing = Closing(tx, member.key, post.parts)
    post = replace(post, parts=closing.story)

    copies = Copies.noting(tx, mail, letter, post) if tx.settings.list.address else None
    if copies:
        proof = discount_if_resent(copies, parsed, proof)
    proven = is_enough(proof, post)
    # A signature is accepted only once, and the QM may have this mail tried again.
    mail.vouched |= proven and proof is Proof.SIGNATURE

    played = tx.ledger.fingerprint_of(post.key)
    repeat = played == post.fingerprint or (copies and copies.twin_was_played())
    if repeat or proof is Proof.REPLAY:
        mail.status = InboundStatus.DUPLICATE
    elif why := not mail.released and auto_replies.suspicion(parsed, proven=proven):
        unplayed.hold_for_qms(tx, mail, member, why, " ".join(loops.words_of(post)))
        note_bounce(tx, letter)
    elif _is_an_answer(tx, mail, letter, post):
        if mail.status == InboundStatus.WAITING:
            mail.status = InboundStatus.CONFIRMATION
    elif not proven:
        if not (copies and copies.leave_to_twin()):
            why = confirmations.ALTERED if proof is Proof.ALTERED else confirmations.UNPROVEN
            confirmations.hold(tx, mail, post, why)
    elif played is not None:
        _refuse(tx, mail, letter, member, "notices.same_id")
    elif questions.hold_if_unclear(tx, mail, post):
        if copies:
            copies.supersede()
    elif mail.released or not loops.hold_if_looping(tx, mail, post):
        if copies:
            copies.supersede()
        try:
            _play(tx, mail, with_remarks(tx, post, letter.body(), closing))
        except Unsent as unsent:
            _send_back(tx, mail, letter, post, unsent)


def _play(tx: Transaction, mail: Inbound, post: Submission) -> None:
    mail.status = InboundStatus.PLAYED
    # an unclear post was held before it got here
    accepted, _ = accept(tx, replace(post, addressed=True))
    mail.post = accepted.id
    loops.note_played(tx, post, accepted)


def _is_an_answer(tx: Transaction, mail: Inbound, letter: Letter, post: Submission) -> bool:
    """Act on a mail that answers a question of ours, and return whether it was only an answer."""
    if asked := questions.asked_about(tx, letter, post.author.key):
        return questions.take_answer(tx, asked, post)
    return not mail.released and answers.take_answer(tx, mail, letter, post)


def _refuse(
    tx: Transaction, mail: Inbound, letter: Letter, member: Member, kind: str, **facts: str
) -> None:
    mail.status = InboundStatus.REFUSED
    unplayed.tell_author(tx, mail, letter, member, kind, **facts)


def _send_back(
    tx: Transaction, mail: Inbound, letter: Letter, post: Submission, unsent: Unsent
) -> None:
    mail.status = InboundStatus.REFUSED
    thread = Thread.with_qms(post.author) if unsent.has_secrets else post.thread
    tx.send_notice(
        post.author.key,
        "table.unsent",
        thread=thread,
        origin=origin_of(tx, mail, letter, thread) if thread == post.thread else None,
        reasons=unsent.reasons,
        text=letter.body().text,
        has_secrets=thread != post.thread,
    )
