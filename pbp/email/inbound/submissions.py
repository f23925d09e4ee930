"""A member's letter becomes a post that is ready to play."""

from pbp.campaign.campaign import Transaction
from pbp.email.inbound.parsing import ParsedMail, hashed
from pbp.email.inbound.senders import other_recipients
from pbp.email.protocol.limits import MAX_BYTES
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.routing import games_named
from pbp.game.members import Member
from pbp.game.names import fold
from pbp.game.splitting import Typed
from pbp.posting.submission import Answering, Submission
from pbp.refusal import Refusal
from pbp.store.tables import Inbound


def answering(tx: Transaction, letter: Letter) -> Answering:
    return Answering(
        letter.sender or "",
        letter.subject,
        letter.message_id,
        letter.references,
        on_list=tx.settings.list.address in letter.recipients,
    )


def submission_from(
    tx: Transaction, mail: Inbound, parsed: ParsedMail, member: Member
) -> Submission:
    letter = parsed.letter
    if mail.size > MAX_BYTES:
        raise Refusal(
            f"It is {mail.size / 10**6:.1f} MB, and the limit is {MAX_BYTES // 10**6} MB. "
            "Send it again with smaller attachments."
        )
    # The QM's own address may be the mailbox that the game's plus address belongs to.
    recipients = letter.recipients - tx.address_book.addresses.keys()
    if len(games := games_named(recipients, tx.settings.address)) > 1:
        raise Refusal(f"It is addressed to {' and '.join(sorted(games))}. Send it to one game.")
    body, parts = letter.body(), parsed.parts
    answered = answering(tx, letter)
    # A mail client's button may write its own body. Sent to the list, it means the list.
    if fold(letter.subject) == "unsubscribe" and not answered.on_list:
        parts = [Typed("leave")]

    # The key goes into the dice, so it has nothing in it that the host controls.
    name = letter.message_id or f"{letter.headers('date')} {letter.subject} {parsed.fingerprint}"
    return Submission(
        author=member,
        parts=parts,
        source="mail",
        key=hashed(f"{member.key}\n{name}"),
        fingerprint=parsed.fingerprint,
        at=mail.arrived,
        pictures=[(each.name, each.content_type, each.content) for each in body.pictures],
        other_files=body.other_files,
        answering=answered,
        also_sent_to_others=bool(other_recipients(tx, letter, member.key)),
        quoted_commands="[[" in body.quoted,
    )
