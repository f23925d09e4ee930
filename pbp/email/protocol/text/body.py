"""The body of a mail: its new text, what was quoted, and the pictures that came with it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.errors import InvalidBase64CharactersDefect, InvalidBase64LengthDefect
from itertools import islice
from urllib.parse import unquote

from pbp.email.protocol.limits import MAX_HTML_TAGS, MAX_LINES, MAX_TEXT
from pbp.email.protocol.text import mime, quotes, signed
from pbp.email.protocol.text.brackets import has_brackets
from pbp.email.protocol.text.flowed import mend_commands, unflow
from pbp.email.protocol.text.markup import PICTURE, REACTION, Page
from pbp.email.protocol.text.mime import Part
from pbp.email.protocol.text.omissions import Omission, Place
from pbp.email.protocol.text.signoffs import cut_signoff
from pbp.email.protocol.text.subjects import SubjectLine
from pbp.images import picture_type
from pbp.refusal import Refusal

_SMIME_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_GMAIL_REACTION = "text/vnd.google.email-reaction+json"
_DAMAGED = "This mail is damaged and its text cannot be read. Please send it again."
_RICH_TEXT = "This mail is in a format only Outlook reads. Send it again as HTML or plain text."
_TOO_MANY_TAGS = (
    f"This mail's formatting has too many tags: over {MAX_HTML_TAGS:,}. "
    "Delete what it quotes, or send it as plain text."
)
_TEXT_TYPES = ("text/plain", "text/html", "text/markdown", "application/pgp")
# Exchange turns the text that follows a picture into an attachment with such a name.
_CONTINUATION = re.compile(r"ATT\d+\.(?:txt|html?)", re.IGNORECASE)
_BROKEN_BASE64 = (InvalidBase64CharactersDefect, InvalidBase64LengthDefect)
_INVISIBLE = "\x00\xad\u200b\u2060\ufeff\ufffc"
_BLANK_LINES = re.compile(r"\n\n\n+")
_CLIENTS_OWN = re.compile("signature|pgp-keys|vcard|ms-tnef")
_WRAPPED_COUNT = re.compile(r"\n(?=>=\d)")  # the end of 6d10>=8 is no quote
_CID = re.compile(r"cid:([^\s\"'<>)\]]+)")
# Clients label files carelessly and senders falsely, so a picture is known by its first bytes.


@dataclass(frozen=True, slots=True)
class AttachedPicture:
    name: str
    content_type: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Body:
    text: str
    """The new text, as Markdown. A quote in the middle leaves a paragraph break."""
    signature: str = ""
    """The author's signature and any footer. Commands in it run, but it is not relayed."""
    quoted: str = ""
    pictures: tuple[AttachedPicture, ...] = ()
    other_files: tuple[str, ...] = ()
    """The names of new attachments that are not pictures."""
    omissions: tuple[Omission, ...] = ()
    """What was left out of `text`, though the author may have meant it."""
    reaction: bool = False
    """Whether a mail program wrote the text, to carry an emoji that was put on an earlier mail."""


def read_body(raw: bytes, subject: SubjectLine, trim: Callable[[str], str] = str) -> Body:
    """Read a mail's body. `trim` removes a list's footer, which could pass for a quote."""
    contents = _Contents()
    contents.add(mime.parse(raw))
    return contents.body(subject, trim)


class _Contents:
    """What a mail program would show of a mail, gathered part by part."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.signatures: list[str] = []
        self.enclosed: list[str] = []
        self.tags = 0
        self.files: list[Part] = []
        self.embedded: set[str] = set()  # ids of the files that HTML shows, wherever it does
        self.shown: list[str] = []  # those of them that are numbered in the text
        self.reaction = False
        self.unwrapped = False

    def add(self, part: Part) -> None:
        kind = part.get_content_type()
        if kind == "multipart/encrypted":
            raise Refusal(signed.ENCRYPTED)
        if kind in _SMIME_TYPES or (part.depth == 1 and part.filename == "smime.p7m"):
            self._add_smime(part)
        elif kind == mime.ENCLOSED:
            with suppress(Refusal):
                texts = filter(_is_text, mime.parse(part.content).walk())
                self.enclosed += [first.text() for first in islice(texts, 1)]
        elif kind.startswith("multipart/"):
            if not part.children:
                raise Refusal(_DAMAGED)
            self.reaction |= any(map(_is_reaction, part.children))
            if kind == "multipart/alternative":
                self._add_best(part.children)
            else:
                for child in part.children:
                    self.add(child)
        elif _is_reaction(part):
            self.reaction = True
        elif _is_continuation(part) or (_is_text(part) and not (part.filename and self.texts)):
            self._add_text(part)
        else:
            self.files.append(part)

    def _add_smime(self, part: Part) -> None:
        if self.unwrapped:  # a second S/MIME layer means that the mail is encrypted
            raise Refusal(signed.ENCRYPTED)
        self.unwrapped = True
        self.add(mime.parse(signed.inside_smime(part.content)))

    def _add_best(self, alternatives: list[Part]) -> None:
        """Add the best readable alternative. HTML is preferred, as it marks its quotes clearly."""
        before, refusal = len(self.texts), None
        for part in sorted(alternatives, key=lambda part: part.get_content_type() == "text/plain"):
            try:
                self.add(part)
            except Refusal as unreadable:
                refusal = refusal or unreadable
                del self.texts[before:]
                self.embedded.clear()
                self.files += [p for p in part.walk() if p not in self.files and _picture(p)]
            if len(self.texts) > before:
                return
        if refusal:
            raise refusal

    def _add_text(self, part: Part) -> None:
        text = part.text()
        if any(isinstance(defect, _BROKEN_BASE64) for defect in part.defects):
            raise Refusal(_DAMAGED)
        if part.get_content_type() == "text/html":
            self.tags += text.count("<")
            if self.tags > MAX_HTML_TAGS:
                raise Refusal(_TOO_MANY_TAGS)
            self.embedded.update(map(unquote, _CID.findall(text)))
            page = Page(text, self.shown)
            text = page.text
            self.signatures += page.signatures
        elif part.parameter("format") == "flowed":
            _check_length(text)
            text = unflow(text, delete_space=part.parameter("delsp") == "yes")
        if text.strip():
            self.texts.append(signed.without_pgp_armour(text))

    def body(self, subject: SubjectLine, trim: Callable[[str], str]) -> Body:
        if not self.texts and any("ms-tnef" in part.get_content_type() for part in self.files):
            raise Refusal(_RICH_TEXT)
        whole = "\n\n".join(self.texts).replace("\xa0", " ")
        _check_length(whole)
        for character in _INVISIBLE:
            whole = whole.replace(character, "")
        passages, quoted, omissions = quotes.split(trim(_WRAPPED_COUNT.sub(" ", whole)), subject)
        parted = [cut_signoff(passage) for passage in passages]
        story = "\n\n".join(each.story for each in parted)
        footers = [text for place, text in omissions if place is Place.BELOW_QUOTE]
        signoffs = [text for each in parted for text in (each.advert, each.signature)]
        omissions += [Omission(Place.AFTER_DASHES, each.signature) for each in parted]
        omissions += [Omission(Place.IN_SIGNATURE, text) for text in self.signatures]
        new_files = self._new_files(story, forwarded=subject.forwards and bool(quoted))
        files = [(part, _picture(part)) for part in new_files]
        return Body(
            text=mend_commands(_tidy(story)),
            signature=_tidy("\n\n".join(signoffs + self.signatures + footers)),
            quoted=_without_placeholders("\n\n".join([quoted, *self.enclosed])).strip(),
            pictures=tuple(picture for _, picture in files if picture),
            other_files=tuple(
                part.filename
                for part, picture in files
                if part.filename and not (picture or _CLIENTS_OWN.search(part.get_content_type()))
            ),
            omissions=tuple(
                Omission(place, words) for place, text in omissions if (words := _tidy(text))
            ),
            reaction=(self.reaction or REACTION in story) and not has_brackets(story),
        )

    def _new_files(self, story: str, forwarded: bool) -> Iterator[Part]:
        """The files that the new text embeds, and any attachments unless they were forwarded."""
        numbers = set(PICTURE.findall(story)) if self.files else set()
        in_story = {cid for number, cid in enumerate(self.shown) if str(number) in numbers}
        for part in self.files:
            cid = part.get("Content-ID", "").strip("<> \t\r\n")
            if cid in in_story if cid in self.embedded else not forwarded:
                yield part


def _is_text(part: Part) -> bool:
    return part.get_content_type() in _TEXT_TYPES and part.get_content_disposition() != "attachment"


def _is_continuation(part: Part) -> bool:
    return part.get_content_type() in _TEXT_TYPES and bool(_CONTINUATION.fullmatch(part.filename))


def _is_reaction(part: Part) -> bool:
    """Whether a part is an emoji reaction, in Gmail's form or in that of RFC 9078."""
    kind, disposition = part.get_content_type(), part.get_content_disposition()
    return disposition == "reaction" or (kind == _GMAIL_REACTION and disposition != "attachment")


def _picture(part: Part) -> AttachedPicture | None:
    content = part.content
    if not (content_type := picture_type(content)):
        return None
    return AttachedPicture(
        part.filename or f"picture.{content_type.split('/')[1]}", content_type, content
    )


def _check_length(text: str) -> None:
    if len(text) > MAX_TEXT or text.count("\n") > MAX_LINES:
        raise Refusal(
            f"This mail's text is longer than {MAX_TEXT:,} characters or {MAX_LINES:,} lines. "
            "Delete what it quotes, or send it as several posts."
        )


def _without_placeholders(text: str) -> str:
    return PICTURE.sub("", text).replace(REACTION, "")


def _tidy(text: str) -> str:
    lines = [line.rstrip() for line in _without_placeholders(text).split("\n")]
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()
