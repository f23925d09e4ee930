"""Our mail that did not arrive."""

from pbp.campaign.campaign import Transaction
from pbp.email.outbound.failures import note_returned
from pbp.email.protocol import tokens
from pbp.email.protocol.reading import Letter
from pbp.store.tables import OutboundStatus


def note_bounce(tx: Transaction, letter: Letter) -> None:
    """Only a bounce of mail that we really sent counts: its id cannot be guessed."""
    if not (bounce := letter.bounce()):
        return
    # It also names the earlier mails of the thread, which did arrive.
    named = filter(None, map(tx.outbox.with_token, tokens.tokens_in(bounce.message_ids)))
    ours = max(named, key=lambda mail: mail.id, default=None)
    if ours and ours.status == OutboundStatus.SENT:
        note_returned(tx, ours, bounce.reason)
