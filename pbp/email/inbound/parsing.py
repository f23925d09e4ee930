"""What can be learnt from mail before the campaign is locked: its signatures and its words."""

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from itertools import product
from os import environ

from pbp.campaign.campaign import Campaign
from pbp.email.protocol import lists
from pbp.email.protocol.lists import ListLetter, MailingList
from pbp.email.protocol.reading import Letter
from pbp.email.protocol.relabelling import label_fits_body
from pbp.email.protocol.signatures import Signature, TryLater, Verifier
from pbp.game.ruleset import Ruleset
from pbp.game.splitting import Part, split_post
from pbp.refusal import Refusal

Batch = Mapping[int, tuple[bytes, bool]]
"""By each mail's number: its bytes, and whether it is vouched for."""


@dataclass
class ParsedMail:
    """A mail, with what the network had to say about it."""

    letter: Letter
    ruleset: Ruleset
    signatures: Sequence[Signature] = ()
    """The good ones that are aligned with its From."""
    list_signatures: Sequence[Signature] = ()
    """The good ones that are aligned with the game's list, if the mail says that it came by it."""
    dns_trouble: str | None = None
    passed_over: bool = True
    """It seemed to be no member's post, so nothing was checked."""
    label_fits: bool = False
    """Its Content-Type, which a signature may leave out, is true to its body."""

    @cached_property
    def parts(self) -> list[Part]:
        """Its new text as prose and commands. Raises Refusal if that cannot be read."""
        body = self.letter.body()
        return split_post(self.ruleset, body.text, body.signature)

    @cached_property
    def fingerprint(self) -> str:
        return hashed(" ".join(self.letter.body().text.split()))


def examine(batch: Batch, campaign: Campaign) -> dict[int, ParsedMail]:
    """Each step is taken for the whole batch, which is much quicker than mail by mail."""
    with campaign.read() as tx:
        members = set(tx.address_book.addresses)
    mailing_list = campaign.settings.mailing_list
    parsed_mails = {
        number: ParsedMail(lists.read(raw, mailing_list), campaign.ruleset)
        for number, (raw, _) in batch.items()
    }
    posts = {n: each for n, each in parsed_mails.items() if _may_be_a_post(each.letter, members)}
    for number, parsed in posts.items():
        raw, vouched = batch[number]
        parsed.passed_over = False
        if not (vouched or parsed.letter.doubled):
            _verify(parsed, raw, mailing_list)
    for parsed in posts.values():
        parsed.label_fits = bool(parsed.signatures) and label_fits_body(parsed.letter)
    for ahead, parsed in product(("fingerprint", "parts"), posts.values()):
        with suppress(Refusal):  # it is refused again, to its author, in triage
            getattr(parsed, ahead)
    return parsed_mails


def hashed(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def _may_be_a_post(letter: Letter, members: Container[str]) -> bool:
    """No other mail is worth reading, or a DNS look-up."""
    return letter.sender in members and not letter.automatic


def _verify(parsed: ParsedMail, raw: bytes, mailing_list: MailingList | None) -> None:
    letter, verify = parsed.letter, verifier().verify
    domain = (letter.sender or "").rpartition("@")[2]
    try:
        if not (mailing_list and isinstance(letter, ListLetter)):
            parsed.signatures = verify(raw, domain)
            return
        # The author's own signature survives a list that changes nothing.
        own = () if letter.rewritten or domain == mailing_list.domain else verify(raw, domain)
        parsed.signatures, parsed.list_signatures = own, verify(raw, mailing_list.domain)
    except TryLater as trouble:
        parsed.dns_trouble = str(trouble)


def verifier() -> Verifier:
    """One for the process, so that keys stay cached. Refuses a malformed nameserver."""
    return _verifier(environ.get("PBP_NAMESERVER"))


_verifier = cache(Verifier)
