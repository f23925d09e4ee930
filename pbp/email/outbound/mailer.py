"""Writing a mail to a member, or to the game's list. Nothing goes to any other address."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment
from pbp.email.outbound import examples
from pbp.email.outbound.origin import MailOrigin
from pbp.email.protocol import marks, tokens
from pbp.email.protocol.composing import compose
from pbp.game.audience import OUTSIDER, TABLE, Thread
from pbp.game.members import Member
from pbp.game.scene import current_scene, scene_in
from pbp.posting.readers import readers_of
from pbp.store.tables import Outbound, OutboundStatus

REFERENCES_KEPT = 10


@dataclass(frozen=True)
class Draft:
    """A mail's words, which several readers may share."""

    kind: str
    thread: Thread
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
        **context: Any,
    ) -> Draft:
        """Render mail/KIND.txt and mail/KIND.html. A private draft is for its one `reader`."""
        tx = self._tx
        context |= {
            "campaign": tx.settings,
            "scene": scene_in(tx.state, thread),
            "reader": reader,
            "private": thread.is_private,
            "reply_reaches": tx.phrase(
                "threads.reply_reaches", readers=readers_of(tx, thread, reader)
            ),
            "opening": marks.opening(tx.settings.name),
            "closing": marks.CLOSING,
        }
        render = tx.campaign.templates.render
        text, html = (render(f"mail/{kind}.{form}", **context) for form in ("txt", "html"))
        return Draft(kind, thread, self._subject(thread, subject), text, html)

    def queue(self, member: Member, draft: Draft, envelope: Envelope | None = None) -> None:
        tx, envelope = self._tx, envelope or Envelope()
        addresses = [at for at in tx.address_book.of(member.key) if at != tx.settings.list.address]
        if addresses:
            sender = envelope.answering.sender if envelope.answering else None
            recipient = sender if sender and sender in addresses else addresses[0]
            key = tx.address_book.reply_key(member.key)
            examples.note_shown(tx, member.key, draft.text)
            self._file(draft, envelope, member.key, key, to=recipient, to_name=member.name)

    def publish(self, draft: Draft, envelope: Envelope, *, reply_to: str) -> None:
        """Write to the list: with no key, and with no Auto-Submitted, for which lists drop mail."""
        address = self._tx.settings.list.address
        assert address and not draft.thread.is_private
        envelope = replace(envelope, headers={"X-Auto-Response-Suppress": "All"})
        self._file(
            draft,
            envelope,
            OUTSIDER.key,
            None,
            to=address,
            to_name="",
            reply_to=reply_to,
            automatic=False,
        )

    def _file(
        self, draft: Draft, envelope: Envelope, member: str, key: str | None, **composing: Any
    ) -> None:
        tx, answering, old = self._tx, envelope.answering, envelope.replacing
        token = old.token if old else secrets.token_hex(8)
        domain = tx.settings.address.partition("@")[2]
        # Outlook replaces a Message-ID but keeps References, so the secrets ride in both.
        references = [tokens.message_id(self._anchor(draft, envelope), key, domain, envelope.code)]
        if answering:
            earlier = filter(None, [*answering.references, answering.message_id])
            references += [id_ for id_ in earlier if not tokens.is_ours(id_)][-REFERENCES_KEPT:]
        raw = compose(
            sender=tx.settings.address,
            sender_name=tx.phrase(
                "mail.sender", campaign=tx.settings.name, speaker=envelope.speaker
            ),
            subject=self._reply_subject(draft, answering) if answering else draft.subject,
            text=draft.text,
            html=draft.html,
            message_id=tokens.message_id(token, key, domain, envelope.code),
            date=tx.now,
            in_reply_to=answering.message_id if answering else None,
            references=references,
            headers=envelope.headers,
            attachments=envelope.attachments,
            **composing,
        )
        if old:
            old.raw, old.thread = raw, draft.thread
            return
        tx.outbox.add(
            kind=draft.kind,
            member=member,
            recipient=composing["to"],
            token=token,
            post=envelope.post,
            thread=draft.thread,
            queued=tx.now,
            raw=raw,
        )

    def _anchor(self, draft: Draft, envelope: Envelope) -> str:
        """What the first of the References names, by which a reply finds its thread."""
        if draft.thread == TABLE:
            return envelope.topic or f"scene{current_scene(self._tx.state).number}"
        number = self._tx.outbox.thread_number(draft.thread, self._subject(draft.thread, None))
        return thread_token(number)

    def _subject(self, thread: Thread, topic: str | None) -> str:
        tx = self._tx
        title = scene_in(tx.state, thread).title
        if not thread.is_private:
            return tx.phrase("mail.subject", campaign=tx.settings.name, topic=topic or title)
        names = [tx.member(player).name for player in thread.players or ()]
        topic = topic or (title if thread.scene else None)
        return tx.phrase("threads.subject", campaign=tx.settings.name, topic=topic, names=names)

    def _reply_subject(self, draft: Draft, answering: MailOrigin) -> str:
        """A private mail keeps its own subject, so that no client files it with the table's."""
        if draft.thread.is_private and draft.subject not in answering.subject:
            return draft.subject
        return self._tx.phrase("mail.reply", subject=answering.subject or draft.subject)


def thread_token(number: int) -> str:
    return f"thread{number}"


def report_undelivered(tx: Transaction, mail: Outbound, status: OutboundStatus) -> None:
    """Tell the QMs, once for each member. Call it before the mail is given that status."""
    if not any(old.member == mail.member for old in tx.outbox.at(status)):
        for qm in set(tx.table().qms()) - {mail.member}:
            tx.send_notice(qm, "notices.undelivered", mail=mail)
