"""Which of the campaigns that share a mailbox a fetched mail belongs to."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from pbp.campaign.campaign import Campaign, Transaction
from pbp.email.inbound.authors import key_holders, registered
from pbp.email.protocol import probes, tokens
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.routing import games_for, mailbox_of

CLOCK_ERROR = timedelta(days=1)
"""How long before a campaign's founding we look, since the clock may have been fast just then."""
CLOCK_DRIFT = timedelta(minutes=5)


def earliest(campaign: Campaign) -> datetime:
    """No mail that arrived before this moment is the campaign's."""
    return min(campaign.founded, campaign.clock()) - CLOCK_ERROR


class Sorter:
    """Sorts the mail of one folder among these campaigns."""

    def __init__(self, campaigns: Collection[Campaign], *, in_junk: bool) -> None:
        self._addresses = {campaign.settings.address for campaign in campaigns}
        self._mailboxes = set(map(mailbox_of, self._addresses))  # an account may have aliases
        self._in_junk = in_junk
        self._named: dict[Letter, set[str]] = {}

    def belongs(self, letter: Letter, arrived: datetime, campaign: Campaign) -> bool:
        address, named = campaign.settings.address, self._games_named(letter)
        lost_its_tag = mailbox_of(address) in named and named.isdisjoint(self._addresses)
        return (
            (address in named or (lost_its_tag and _is_stray_reply(campaign, letter)))
            and not probes.is_probe(letter)
            and _is_new_to(campaign, letter, arrived)
            and (not self._in_junk or _may_be_a_members(campaign, letter))
        )

    def _games_named(self, letter: Letter) -> set[str]:
        """Return the game addresses that a mail is for.

        With none, as by Bcc, it is for the mailbox.
        """
        if letter not in self._named:
            named = (games_for(letter, mailbox) for mailbox in self._mailboxes)
            self._named[letter] = set().union(*named) or self._mailboxes
        return self._named[letter]


def _is_stray_reply(campaign: Campaign, letter: Letter) -> bool:
    """Whether mail to the bare mailbox is a bounce of this campaign's mail, or a reply to it.

    Gmail takes the +tag out of our From, so bounces and some replies come back without it.
    """
    if bounce := letter.bounce():
        with campaign.read() as tx:
            return _names_our_mail(tx, bounce.message_ids)
    if not _answers(campaign, letter):
        return False
    with campaign.read() as tx:
        # If the mailbox is a member's own, as the QM's often is, the mail may be meant for them.
        return mailbox_of(campaign.settings.address) not in tx.address_book.addresses


def _is_new_to(campaign: Campaign, letter: Letter, arrived: datetime) -> bool:
    """Whether it arrived after the campaign was made, whatever the clock then said."""
    if arrived >= campaign.founded.replace(microsecond=0):  # servers keep whole seconds
        return True
    now = campaign.clock()
    clock_was_fast = now + CLOCK_DRIFT < campaign.founded
    is_recent = now - CLOCK_ERROR <= arrived <= now + CLOCK_DRIFT
    return (clock_was_fast and is_recent) or _answers(campaign, letter)


def _may_be_a_members(campaign: Campaign, letter: Letter) -> bool:
    with campaign.read() as tx:
        by_list = bool(letter.sender and letter.sender == tx.settings.list.address)
        by_member = registered(tx.address_book.addresses, letter.sender)
        return bool(by_list or by_member or key_holders(tx, letter))


def _answers(campaign: Campaign, letter: Letter) -> bool:
    """Whether this is a reply to a mail that the campaign sent."""
    if not tokens.keys_in(letter.references) or tokens.is_ours(letter.message_id or ""):
        return False
    with campaign.read() as tx:
        return bool(key_holders(tx, letter)) or _names_our_mail(tx, letter.references)


def _names_our_mail(tx: Transaction, message_ids: Iterable[str]) -> bool:
    return any(tx.outbox.thread_of(token) is not None for token in tokens.tokens_in(message_ids))
