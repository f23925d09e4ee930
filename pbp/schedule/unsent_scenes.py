"""Whether a player who seems late was ever sent the scene.

The daily cap, an outage or a bounce can keep it from them. So can a turn that ends before the
digest, if that is all they take.
"""

from pbp.campaign.campaign import Transaction
from pbp.commands.pace.absence import absence_of
from pbp.commands.pace.turns import Turn
from pbp.email.outbound.channel import is_on_list
from pbp.game.audience import OUTSIDER
from pbp.game.members import Member
from pbp.schedule.reminders import time_to_write
from pbp.store.tables import Outbound


def had_no_chance(tx: Transaction, turn: Turn, member: Member) -> bool:
    """Whether the player would have answered this turn by mail, but was not sent it in time."""
    plays_by_mail = tx.settings.has_mailbox and tx.address_book.of(member.key)
    # A QM who ends a turn asks for the orders, and so does a player who is away.
    if turn.ended or absence_of(tx.table(), member.key) or not plays_by_mail:
        return False
    readers = [member.key, OUTSIDER.key] if is_on_list(tx, member) else [member.key]
    sent = tx.outbox.sent_to(readers, turn.opened, turn.deadline - time_to_write(turn))
    has_gap = tx.outbox.is_any_left_to_digest(member.key, turn.post)
    return has_gap or not any(_opens(turn, mail) for mail in sent)


def _opens(turn: Turn, mail: Outbound) -> bool:
    """Whether this mail carries the post that opened the turn."""
    if mail.kind == "digest":
        return (mail.post or 0) >= turn.post
    return turn.post == mail.post or turn.post in (mail.posts or ())
