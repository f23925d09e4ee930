"""The body of a mail: its new text, what was quoted, and the pictures that came with it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from fast_mail_parser import ParseError, walk

from pbp.email.protocol.headers import decoded
from pbp.email.protocol.limits import MAX_HTML_TAGS, MAX_LINES, MAX_TEXT
from pbp.email.protocol.text import mime, quotes
from pbp.email.protocol.text.flowed import mend_commands, unflow
from pbp.email.protocol.text.markup import PICTURE, Page
from pbp.email.protocol.text.mime import Part
from pbp.email.protocol.text.signoffs import cut_signoff
from pbp.email.protocol.text.subjects import Thread
from pbp.refusal import Refusal

_ENCRYPTED_TYPES = {"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"}
_ENCRYPTED = "This mail is encrypted or sealed. Turn that off for the game and send it again."
_DAMAGED = "This mail is damaged and its text cannot be read. Please send it again."
_RICH_TEXT = "This mail is in a format only Outlook reads. Send it again as HTML or plain text."
_TOO_MANY_TAGS = (
    f"This mail's formatting has too many tags: over {MAX_HTML_TAGS:,}. "
    "Delete what it quotes, or send it as plain text."
)
_TEXT_TYPE = re.compile(r"text(?:/plain|/html|/markdown|$)")
_INVISIBLE = "\x00\xad\u200b\u2060\ufeff\ufffc"
_BLANK_LINES = re.compile(r"\n\n\n+")
_CLIENTS_OWN = re.compile("signature|pgp-keys|vcard|ms-tnef")
_WRAPPED_COUNT = re.compile(r"\n(?=>=\d)")  # the end of 6d10>=8 is no quote
_CID = re.compile(r"cid:([^\s\"'<>)\]]+)")
# Clients label files carelessly and senders falsely, so a picture is known by its first bytes.
_PICTURE_TYPES = {
    "image/png": re.compile(rb"\x89PNG"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "application/pdf": re.compile(rb"%PDF-"),
}


@dataclass(frozen=True, slots=True)
class Picture:
    name: str
    content_type: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Body:
    text: str
    """The new text, as Markdown. A quote in the middle leaves a paragraph break."""
    signature: str = ""
    """New too, so its commands count, but no part of the story."""
    quoted: str = ""
    pictures: tuple[Picture, ...] = ()
    other_files: tuple[str, ...] = ()
    """The names of new attachments that are not pictures."""


def read_body(raw: bytes, thread: Thread, trim: Callable[[str], str] = str) -> Body:
    """`trim` takes out a list's footer, which could pass for a quote or a signature."""
    try:
        contents = _Contents()
        contents.add(mime.parse(raw))
        return contents.body(thread, trim)
    except ParseError:
        raise Refusal(_DAMAGED) from None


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

    def add(self, part: Part) -> None:
        kind = part.content_type
        if kind in _ENCRYPTED_TYPES:
            raise Refusal(_ENCRYPTED)
        if part.is_message:
            with suppress(ParseError):
                self.enclosed += map(mime.text_of, [*filter(_is_text, walk(part))][:1])
        elif kind.startswith("multipart/") and not part.children:
            raise Refusal(_DAMAGED)
        elif kind == "multipart/alternative":
            self._add_best(part.children)
        elif kind.startswith("multipart/"):
            for child in part.children:
                self.add(child)
        elif _is_text(part) and not (part.filename and self.texts):
            self._add_text(part)
        else:
            self.files.append(part)

    def _add_best(self, alternatives: list[Part]) -> None:
        """HTML is best: it marks quotes surely, and its lines were never wrapped."""
        before = len(self.texts)
        for part in sorted(alternatives, key=lambda part: part.content_type == "text/plain"):
            self.add(part)
            if len(self.texts) > before:
                return

    def _add_text(self, part: Part) -> None:
        parameters = mime.content_parameters(part)
        text = mime.text_of(part)
        if part.content_type == "text/html":
            self.tags += text.count("<")
            if self.tags > MAX_HTML_TAGS:
                raise Refusal(_TOO_MANY_TAGS)
            self.embedded.update(map(unquote, _CID.findall(text)))
            page = Page(text, self.shown)
            text = page.text
            self.signatures += page.signatures
        elif parameters.get("format") == "flowed":
            _check_length(text)
            text = unflow(text, delete_space=parameters.get("delsp") == "yes")
        if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
            raise Refusal(_ENCRYPTED)
        if text.strip():
            self.texts.append(text)

    def body(self, thread: Thread, trim: Callable[[str], str]) -> Body:
        if not self.texts and any("ms-tnef" in part.content_type for part in self.files):
            raise Refusal(_RICH_TEXT)
        whole = "\n\n".join(self.texts).replace("\xa0", " ")
        _check_length(whole)
        for character in _INVISIBLE:
            whole = whole.replace(character, "")
        passages, quoted = quotes.split(trim(_WRAPPED_COUNT.sub(" ", whole)), thread)
        parted = [cut_signoff(passage) for passage in passages]
        story = "\n\n".join(story for story, _ in parted)
        new_files = self._new_files(story, forwarded=thread.forwards and bool(quoted))
        files = [(part, _picture(part)) for part in new_files]
        return Body(
            text=mend_commands(_tidy(story)),
            signature=_tidy("\n\n".join([signoff for _, signoff in parted] + self.signatures)),
            quoted=PICTURE.sub("", "\n\n".join([quoted, *self.enclosed])).strip(),
            pictures=tuple(picture for _, picture in files if picture),
            other_files=tuple(
                _name(part)
                for part, picture in files
                if part.filename and not picture and not _CLIENTS_OWN.search(part.content_type)
            ),
        )

    def _new_files(self, story: str, forwarded: bool) -> Iterator[Part]:
        """A picture goes with the text that shows it. Only a forward brings old attachments."""
        numbers = set(PICTURE.findall(story)) if self.files else set()
        in_story = {cid for number, cid in enumerate(self.shown) if str(number) in numbers}
        for part in self.files:
            cid = (part.content_id or "").strip("<>")
            if cid in in_story if cid in self.embedded else not forwarded:
                yield part


def _is_text(part: Part) -> bool:
    return bool(_TEXT_TYPE.match(part.content_type)) and part.disposition != "attachment"


def _picture(part: Part) -> Picture | None:
    try:
        content = part.content or b""
    except ParseError:
        return None  # a damaged attachment is no reason to lose the post
    for content_type, magic in _PICTURE_TYPES.items():
        if magic.match(content):
            return Picture(
                _name(part) or f"picture.{content_type.split('/')[1]}", content_type, content
            )
    return None


def _name(part: Part) -> str:
    return decoded(re.split(r"[/\\]", part.filename)[-1])[-100:].strip(". ")


def _check_length(text: str) -> None:
    if len(text) > MAX_TEXT or text.count("\n") > MAX_LINES:
        raise Refusal(
            f"This mail's text is longer than {MAX_TEXT:,} characters or {MAX_LINES:,} lines. "
            "Delete what it quotes, or send it as several posts."
        )


def _tidy(text: str) -> str:
    lines = [line.rstrip() for line in PICTURE.sub("", text).split("\n")]
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()
