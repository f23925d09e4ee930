"""Mail that came through a game's list, read as its author sent it.

Anyone can write a list's headers. All that is read here is a claim, until `is_vouched_by` says
that the list signed it.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pbp.email.protocol import machines
from pbp.email.protocol.headers import MESSAGE_ID, addresses, decoded
from pbp.email.protocol.reading import Letter, MachineEvidence
from pbp.email.protocol.relabelling import label_fits_body
from pbp.email.protocol.text import mime
from pbp.email.protocol.text.footers import without_footers
from pbp.email.protocol.text.subjects import topic
from pbp.refusal import Refusal
from pbp.regex import Regex

if TYPE_CHECKING:  # settings import this file, and DKIM is slow to load
    from pbp.email.protocol.signatures import Signature

# Google Groups signs as googlegroups.com, and seals as google.com.
_SEALERS = {"googlegroups.com": "google.com"}
_TAG = Regex(r"\[[^\[\]]{1,60}\] ?")
_TAGS = Regex(rf"^(?:{_TAG.pattern})+")
_ROBOT = Regex(r"-(?:bounces|confirm|join|leave|owner|request)(?:\+.*)?|\+.*")


@dataclass(frozen=True)
class MailingList:
    address: str
    game: str
    """The subscribed address at which we read it."""
    own_tag: str
    """What our own subjects begin with, as opposed to the list's tag."""
    footer: str | None = None

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]

    @property
    def sealer(self) -> str:
        """The domain whose ARC set records how the list checked a post."""
        return _SEALERS.get(self.domain, self.domain)

    def named_by(self, letter: Letter) -> set[str]:
        """Those of a letter's fields which say that it came through this list."""
        marks = {
            "list-id": f"<{self.address.replace('@', '.')}>",
            "mailing-list": f"list {self.address};",
        }
        return {name for name, mark in marks.items() if mark in _field(letter, name).lower()}

    def is_own(self, address: str) -> bool:
        """Whether this is the list's address, or one that its notices and digests come from."""
        name, (local, _, domain) = self.address.partition("@")[0], address.partition("@")
        if domain != self.domain or not local.startswith(name):
            return False
        return local == name or _ROBOT.fullmatch(local, len(name)) is not None


class Claim(NamedTuple):
    """Who a list says wrote a mail."""

    author: str | None
    fields: tuple[str, ...] = ()
    """The headers, besides From, in which the list names the author."""
    certain: bool = True


def read(raw: bytes, mailing_list: MailingList | None) -> Letter:
    """Read a mail, and undo the list's changes if it came through the game's list."""
    letter = Letter(raw)
    if not mailing_list:
        return letter
    if mailing_list.named_by(letter) or letter.sender == mailing_list.address:
        return ListLetter(letter, mailing_list)
    return _FootedLetter(raw, mailing_list)


class _FootedLetter(Letter):
    """A mail read without the list's footer, which even a direct reply may quote."""

    def __init__(self, raw: bytes, mailing_list: MailingList) -> None:
        super().__init__(raw)
        self._list = mailing_list

    def _trimmed(self, text: str) -> str:
        return without_footers(text, self._list.address, self._list.footer)


class ListLetter(_FootedLetter):
    """A mail with the list's changes undone."""

    def __init__(self, delivered: Letter, mailing_list: MailingList) -> None:
        self.delivered = delivered
        self._claim = _claim(delivered, mailing_list)
        self._enclosed = _enclosed(delivered, self._claim.author, mailing_list)
        super().__init__(self._enclosed or delivered.raw, mailing_list)

    @property
    def sender(self) -> str | None:
        return self._claim.author

    @property
    def rewritten(self) -> bool:
        return self.sender != self.delivered.sender

    @cached_property
    def subject(self) -> str:
        subject = self.delivered.subject
        for tag in _TAG.finditer(subject):
            before = subject[: tag.start()]
            if topic(before.removesuffix(f"{self._list.own_tag} ")):
                break  # it is part of the topic
            if tag[0].strip() != self._list.own_tag:
                return (before + subject[tag.end() :]).strip()
        return subject

    @cached_property
    def message_id(self) -> str | None:
        original = MESSAGE_ID.search(_field(self, "x-orig-message-id"))  # groups.io
        return original[0] if original else Letter(self.raw).message_id

    @cached_property
    def recipients(self) -> frozenset[str]:
        """The mail's recipients, including the list even if the author put it in Bcc."""
        return self.delivered.recipients | {self._list.address}

    @property
    def doubled(self) -> bool:
        return self.delivered.doubled or super().doubled

    @cached_property
    def _evidence(self) -> MachineEvidence:
        if not self.sender or self._list.is_own(self.sender):
            return MachineEvidence.PROVEN
        return machines.weigh(self.raw, self._headers, _TAGS.sub("", self.subject))

    @property
    def bulk(self) -> bool:
        return False

    def is_vouched_by(self, signature: "Signature") -> bool:
        """Whether a signature of the list's domain covers this list's name and the author's.

        The name matters: anyone can start another list on the same domain.
        """
        signed = signature.signed
        return (
            self._claim.certain
            and signed >= {"from", "date", "subject", *self._claim.fields}
            and not signed.isdisjoint(self._list.named_by(self.delivered))
            and ("content-type" in signed or label_fits_body(self.delivered))
        )

    def has_id_signed_by(self, signature: "Signature") -> bool:
        field = "x-orig-message-id" if self.headers("x-orig-message-id") else "message-id"
        return bool(self._enclosed) or field in signature.signed


def _claim(letter: Letter, mailing_list: MailingList) -> Claim:
    if letter.sender != mailing_list.address:
        return Claim(letter.sender and _groups_io_author(letter.sender, mailing_list))
    if not letter.headers("x-mailman-version"):
        # Google Groups writes both of these, and signs only the first.
        for field in ("x-original-sender", "x-original-from"):
            if len(authors := addresses(letter.headers(field))) == 1:
                return Claim(min(authors), (field,))
    return _mailman_claim(letter, mailing_list)


def _groups_io_author(sender: str, mailing_list: MailingList) -> str:
    """groups.io writes ann@example.org as ann=example.org@groups.io."""
    local, _, domain = sender.partition("@")
    name, equals, home = local.rpartition("=")
    folded = equals and f".{mailing_list.domain}".endswith(f".{domain}")
    return f"{name}@{home}" if folded and not mailing_list.is_own(sender) else sender


def _mailman_claim(letter: Letter, mailing_list: MailingList) -> Claim:
    """Mailman adds the author to Reply-To or, if the list sets that itself, to Cc.

    The author may have put others there too, in any order, and then it could be any of them.
    """
    ours = {mailing_list.address, mailing_list.game}
    name = letter.sender_name.partition(" via ")[0]
    shown_in = [field for field in ("reply-to", "cc") if name in decoded(_field(letter, field))]
    set_by_list = shown_in == ["cc"] or not ours.isdisjoint(addresses(letter.headers("reply-to")))
    fields = ("reply-to", "cc") if set_by_list else ("reply-to",)
    named = [addresses(letter.headers(field)) - ours for field in fields]
    if not (candidates := frozenset().union(*named)):
        return Claim(None)  # it is our own mail, or the list is anonymous
    written = " ".join(_field(letter, field) for field in fields).lower()
    return Claim(max(candidates, key=written.rfind), fields, certain=len(candidates) == 1)


def _enclosed(letter: Letter, author: str | None, mailing_list: MailingList) -> bytes | None:
    """The post inside Mailman's wrapper, which is told from an attached mail by its date."""
    if letter.sender != mailing_list.address:
        return None
    with suppress(Refusal):
        parts = [mime.parse(letter.raw)]
        for _ in range(2):  # a footer can add a level to the one that a notice adds
            parts = [each for part in parts for each in part.children or [part]]
        for raw in (part.content for part in parts if part.get_content_type() == mime.ENCLOSED):
            inner = Letter(raw)
            same = inner.sender == author and inner.headers("date") == letter.headers("date")
            if same and mailing_list.named_by(inner):
                return raw
    return None


def _field(letter: Letter, name: str) -> str:
    return " ".join(letter.headers(name))
