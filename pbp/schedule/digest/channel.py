"""The digest's channel, which only reacts to posts being edited or retracted."""

from collections.abc import Sequence

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Notification, Revised


def rewrite_unsent_digests(tx: Transaction, notifications: Sequence[Notification]) -> None:
    """Rewrite the digests in the outbox that tell of a post that was edited or retracted."""
    for each in notifications:
        if isinstance(each, Revised):
            from pbp.schedule.digest import nightly  # slow to load, and few posts need it

            nightly.rewrite_unsent(tx, each.post)
