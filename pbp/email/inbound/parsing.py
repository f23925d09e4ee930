"""What can be learnt from mail before the campaign is locked: its signatures and its words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from hashlib import sha256
from os import environ

from pbp.campaign.campaign import Campaign
from pbp.email.inbound.authors import registered
from pbp.email.protocol import arc, lists
from pbp.email.protocol.lists import ListLetter, MailingList
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.signatures import Signature, TryLater, Verifier
from pbp.game.ruleset import Ruleset
from pbp.game.splitting import Part, split_post
from pbp.store.tables import Address

Batch = Mapping[int, tuple[bytes, bool]]
"""Each mail's bytes and whether its sender is vouched for, keyed by the mail's number."""


@dataclass
class ParsedMail:
    """A mail, with the results of checking its signatures."""

    letter: Letter
    ruleset: Ruleset
    signatures: Sequence[Signature] = ()
    """The valid signatures of its From domain."""
    list_signatures: Sequence[Signature] = ()
    """The valid signatures of the game's list, if the mail says that it came that way."""
    list_checked: bool = False
    """The list's ARC set shows that the mail did come from its author's domain."""
    dns_trouble: str | None = None
    passed_over: bool = True
    """Whether its signatures went unchecked, since it did not seem to be a member's post."""

    @cached_property
    def parts(self) -> list[Part]:
        """Its new text as prose and commands. Raises Refusal if that cannot be read."""
        body = self.letter.body()
        return split_post(self.ruleset, body.text, body.signature)

    @cached_property
    def fingerprint(self) -> str:
        return hashed(" ".join(self.letter.body().text.split()))


def examine(batch: Batch, campaign: Campaign) -> dict[int, ParsedMail]:
    """Read each mail, and check the signatures of those that may be a member's post."""
    with campaign.read() as tx:
        addresses = tx.address_book.addresses
        arrived = {mail.id: mail.arrived for mail in tx.inbox.numbered(list(batch))}
    mailing_list = campaign.settings.mailing_list
    parsed_mails = {}
    # keyed by domain, so that a batch waits for each DNS time-out only once
    troubles: dict[str, str] = {}
    for number, (raw, vouched) in batch.items():
        letter = lists.read(raw, mailing_list)
        parsed = parsed_mails[number] = ParsedMail(letter, campaign.ruleset)
        parsed.passed_over = not _may_be_a_post(letter, addresses)
        if parsed.passed_over or vouched or letter.doubled:
            continue
        domain = (letter.sender or "").rpartition("@")[2]
        if domain not in troubles:
            try:
                _verify(parsed, raw, domain, arrived[number], mailing_list)
            except TryLater as trouble:
                troubles[domain] = str(trouble)
        parsed.dns_trouble = troubles.get(domain)
    return parsed_mails


def hashed(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def _may_be_a_post(letter: Letter, addresses: Mapping[str, Address]) -> bool:
    """Whether a member may have typed this. No other mail is worth a DNS look-up."""
    return bool(registered(addresses, letter.sender)) and not letter.certainly_automatic


def _verify(
    parsed: ParsedMail, raw: bytes, domain: str, arrived: datetime, mailing_list: MailingList | None
) -> None:
    letter, verify = parsed.letter, verifier().verify
    if not (mailing_list and isinstance(letter, ListLetter)):
        parsed.signatures = verify(raw, domain, arrived)
        return
    # The author's own signature survives a list that changes nothing.
    own = () if letter.rewritten or domain == mailing_list.domain else verify(raw, domain, arrived)
    by_list = verify(raw, mailing_list.domain, arrived)
    if sealed := arc.sealed_by(verifier(), raw, mailing_list.sealer):
        sent_to_us = sealed.shows_sent_to(letter, {mailing_list.address, mailing_list.game})
        parsed.list_checked = sent_to_us and letter.is_vouched_by(sealed.signature)
        if mailing_list.sealer == mailing_list.domain:
            by_list.append(sealed.signature)
    parsed.signatures, parsed.list_signatures = own, by_list


def verifier() -> Verifier:
    """The process's one Verifier, which caches keys. Raises Refusal for a bad nameserver."""
    return _verifier(environ.get("PBP_NAMESERVER"))


_verifier = cache(Verifier)
