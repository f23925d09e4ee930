"""The digest as a channel. It is written at night, so only a change to the past concerns it."""

from collections.abc import Sequence

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Notification, Revised


def rewrite_unsent_digests(tx: Transaction, notifications: Sequence[Notification]) -> None:
    """A digest that is still in the outbox must not carry words that have been taken back."""
    for each in notifications:
        if isinstance(each, Revised):
            from pbp.schedule.digest import nightly  # slow to load, and few posts need it

            nightly.rewrite_unsent(tx, each.post)
