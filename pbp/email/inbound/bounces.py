"""Our mail that did not arrive."""

from pbp.campaign.campaign import Transaction
from pbp.email.outbound.failures import note_returned
from pbp.email.protocol import tokens
from pbp.email.protocol.reading import Letter
from pbp.store.tables import OutboundStatus


def note_bounce(tx: Transaction, letter: Letter) -> None:
    """Record a bounce, if it names a mail that we really sent.

    Our Message-IDs cannot be guessed.
    """
    if not (bounce := letter.bounce()):
        return
    # A bounce also names the thread's earlier mails, which did arrive, so take the latest.
    named = filter(None, map(tx.outbox.with_token, tokens.tokens_in(bounce.message_ids)))
    ours = max(named, key=lambda mail: mail.id, default=None)
    if ours and ours.status == OutboundStatus.SENT:
        note_returned(tx, ours, bounce.reason)
