"""Writing a mail to a member, or to the game's list. Nothing goes to any other address."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment
from pbp.email.outbound import examples
from pbp.email.outbound.origin import MailOrigin
from pbp.email.protocol import marks, tokens
from pbp.email.protocol.composing import compose
from pbp.game.audience import OUTSIDER, TABLE, Thread
from pbp.game.members import Member
from pbp.game.scene import Scene, scene_in
from pbp.posting.readers import readers_of
from pbp.store.tables import Outbound, OutboundStatus

REFERENCES_KEPT = 10


@dataclass(frozen=True)
class Draft:
    """A mail's words."""

    kind: str
    thread: Thread
    scene: Scene
    subject: str
    text: str
    html: str


@dataclass(frozen=True)
class Envelope:
    """All of a mail but its words and its reader."""

    answering: MailOrigin | None = None
    topic: str | None = None
    """Groups public mail in a mail client. By default it goes by the table's scene."""
    post: int | None = None
    code: str | None = None
    speaker: str | None = None
    reply_to: str | None = None
    attachments: Sequence[Attachment] = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    replacing: Outbound | None = None
    """An unsent mail whose place in the queue this one takes."""


class Mailer:
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def draft(
        self,
        kind: str,
        subject: str | None = None,
        /,
        *,
        thread: Thread = TABLE,
        reader: Member | None = None,
        scene: Scene | None = None,
        **context: Any,
    ) -> Draft:
        """Render mail/KIND.txt and mail/KIND.html. A private draft is for its one `reader`."""
        scene = scene or scene_in(self._tx.state, thread)
        context |= self._context(thread, scene, reader)
        render = self._tx.campaign.templates.render
        text, html = (render(f"mail/{kind}.{form}", **context) for form in ("txt", "html"))
        return Draft(kind, thread, scene, self._subject(thread, scene, subject), text, html)

    def body(self, kind: str, thread: Thread, scene: Scene, **context: Any) -> tuple[str, str]:
        """The text and the HTML of a mail without its frame, to go inside another mail."""
        context |= self._context(thread, scene, None) | {"opening": "", "closing": ""}
        render = self._tx.campaign.templates.render_body
        return render(f"mail/{kind}.txt", **context), render(f"mail/{kind}.html", **context)

    def number_of(self, thread: Thread) -> int:
        """The number by which mail that comes back names a thread."""
        subject = self._subject(thread, scene_in(self._tx.state, thread), None)
        return self._tx.outbox.thread_number(thread, subject)

    def address_of(self, member: Member, wrote_from: str | None = None) -> str | None:
        """Where a member's mail goes: to the address that they wrote from, or else their first."""
        tx = self._tx
        if not tx.settings.has_mailbox:
            return None
        addresses = [at for at in tx.address_book.of(member.key) if at != tx.settings.list.address]
        return wrote_from if wrote_from in addresses else next(iter(addresses), None)

    def queue(self, member: Member, draft: Draft, envelope: Envelope | None = None) -> None:
        envelope = envelope or Envelope()
        if to := self.address_of(member, envelope.answering.sender if envelope.answering else None):
            self._file(draft, envelope, member, to)

    def publish(self, draft: Draft, envelope: Envelope) -> None:
        """Write to the game's list."""
        address = self._tx.settings.list.address
        assert address and not draft.thread.is_private
        envelope = replace(envelope, headers={"X-Auto-Response-Suppress": "All"})
        self._file(draft, envelope, None, address)

    def compose(self, mail: Outbound, draft: Draft, envelope: Envelope) -> bytes:
        """The bytes of a mail in the outbox."""
        member = self._tx.member(mail.member) if mail.member != OUTSIDER.key else None
        return self._compose(draft, envelope, member, mail.recipient, mail.token, mail.queued)

    def _file(self, draft: Draft, envelope: Envelope, member: Member | None, to: str) -> None:
        tx = self._tx
        if old := envelope.replacing:
            old.raw, old.thread = self.compose(old, draft, envelope), draft.thread
            return
        token = secrets.token_hex(8)
        tx.outbox.add(
            kind=draft.kind,
            member=(member or OUTSIDER).key,
            recipient=to,
            token=token,
            post=envelope.post,
            thread=draft.thread,
            queued=tx.now,
            raw=self._compose(draft, envelope, member, to, token, tx.now),
        )

    def _compose(
        self,
        draft: Draft,
        envelope: Envelope,
        member: Member | None,
        to: str,
        token: str,
        date: datetime,
    ) -> bytes:
        """Build a mail's bytes. Mail to the list has no reply key, and no Auto-Submitted header.

        Lists drop mail that has that header.
        """
        tx, answering = self._tx, envelope.answering
        key = tx.address_book.reply_key(member.key) if member else None
        if member:
            examples.note_shown(tx, member.key, draft.text)
        domain = tx.settings.address.partition("@")[2]
        # Outlook replaces a Message-ID but keeps References, so the secrets ride in both.
        references = [tokens.message_id(self._anchor(draft, envelope), key, domain, envelope.code)]
        if answering:
            earlier = filter(None, [*answering.references, answering.message_id])
            references += [id_ for id_ in earlier if not tokens.is_ours(id_)][-REFERENCES_KEPT:]
        return compose(
            sender=tx.settings.address,
            sender_name=tx.phrase(
                "mail.sender", campaign=tx.settings.name, speaker=envelope.speaker
            ),
            to=to,
            to_name=member.name if member else "",
            # Gmail takes the +tag out of From, and without this no reply would reach the game.
            reply_to=envelope.reply_to or tx.settings.address,
            subject=self._reply_subject(draft, answering) if answering else draft.subject,
            text=draft.text,
            html=draft.html,
            message_id=tokens.message_id(token, key, domain, envelope.code),
            date=date.astimezone(tx.settings.zone),
            in_reply_to=answering.message_id if answering else None,
            references=references,
            headers=envelope.headers,
            attachments=envelope.attachments,
            automatic=member is not None,
        )

    def _context(self, thread: Thread, scene: Scene, reader: Member | None) -> dict[str, Any]:
        tx = self._tx
        return {
            "campaign": tx.settings,
            "scene": scene,
            "reader": reader,
            "private": thread.is_private,
            "reply_reaches": tx.phrase(
                "threads.reply_reaches", readers=readers_of(tx, thread, reader)
            ),
            "opening": marks.opening(tx.settings.name),
            "closing": marks.CLOSING,
        }

    def _anchor(self, draft: Draft, envelope: Envelope) -> str:
        """Return the token for a mail's first References id, by which a reply finds its thread."""
        if draft.thread == TABLE:
            return envelope.topic or f"scene{draft.scene.number}"
        return thread_token(self.number_of(draft.thread))

    def _subject(self, thread: Thread, scene: Scene, topic: str | None) -> str:
        tx, title = self._tx, scene.title
        if not thread.is_private:
            return tx.phrase("mail.subject", campaign=tx.settings.name, topic=topic or title)
        names = [tx.member(player).name for player in thread.players or ()]
        topic = topic or (title if thread.scene else None)
        return tx.phrase("threads.subject", campaign=tx.settings.name, topic=topic, names=names)

    def _reply_subject(self, draft: Draft, answering: MailOrigin) -> str:
        """Return a reply's subject.

        A private one keeps ours, so clients do not file it as public.
        """
        if draft.thread.is_private and draft.subject not in answering.subject:
            return draft.subject
        return self._tx.phrase("mail.reply", subject=answering.subject or draft.subject)


def thread_token(number: int) -> str:
    return f"thread{number}"


def report_undelivered(tx: Transaction, mail: Outbound, status: OutboundStatus) -> None:
    """Tell the QMs of undelivered mail, once for each member. Call this before setting `status`."""
    if not any(old.member == mail.member for old in tx.outbox.at(status)):
        for qm in set(tx.table().qms()) - {mail.member}:
            tx.send_notice(qm, "notices.undelivered", mail=mail)
