"""A member's letter becomes a post that is ready to play."""

from pbp.game.members import Member
from pbp.game.names import fold
from pbp.game.splitting import Typed
from pbp.mail.limits import MAX_BYTES
from pbp.mail.reading import Letter
from pbp.mail.routing import games_named
from pbp.refusal import Refusal
from pbp.service.incoming.arrivals import Arrival, hashed
from pbp.service.incoming.senders import other_recipients
from pbp.service.sitting import Sitting
from pbp.service.submission import Answering, Submission
from pbp.store.tables import Inbound


def answering(sitting: Sitting, letter: Letter) -> Answering:
    return Answering(
        letter.sender or "",
        letter.subject,
        letter.message_id,
        letter.references,
        on_list=sitting.settings.list.address in letter.recipients,
    )


def submission_from(
    sitting: Sitting, mail: Inbound, arrival: Arrival, member: Member
) -> Submission:
    letter = arrival.letter
    if mail.size > MAX_BYTES:
        raise Refusal(
            f"It is {mail.size / 10**6:.1f} MB, and the limit is {MAX_BYTES // 10**6} MB. "
            "Send it again with smaller attachments."
        )
    # The QM's own address may be the mailbox that the game's plus address belongs to.
    recipients = letter.recipients - sitting.book.addresses.keys()
    if len(games := games_named(recipients, sitting.settings.address)) > 1:
        raise Refusal(f"It is addressed to {' and '.join(sorted(games))}. Send it to one game.")
    body, parts = letter.body(), arrival.parts
    answered = answering(sitting, letter)
    # A mail client's button may write its own body. Sent to the list, it means the list.
    if fold(letter.subject) == "unsubscribe" and not answered.on_list:
        parts = [Typed("leave")]

    # The key goes into the dice, so it has nothing in it that the host controls.
    name = letter.message_id or f"{letter.headers('date')} {letter.subject} {arrival.fingerprint}"
    return Submission(
        author=member,
        parts=parts,
        source="mail",
        key=hashed(f"{member.key}\n{name}"),
        fingerprint=arrival.fingerprint,
        at=mail.arrived,
        pictures=[(each.name, each.content_type, each.content) for each in body.pictures],
        other_files=body.other_files,
        answering=answered,
        also_sent_to_others=bool(other_recipients(sitting, letter, member.key)),
        quoted_commands="[[" in body.quoted,
    )
