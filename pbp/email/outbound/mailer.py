"""Writing a mail to a member, or to the game's list. Nothing goes to any other address."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

from pbp.campaign.settings import CampaignSettings
from pbp.campaign.templates import Templates
from pbp.email.protocol import marks, tokens
from pbp.email.protocol.composing import compose
from pbp.game.audience import OUTSIDER, QM
from pbp.game.members import Member
from pbp.game.scene import current_scene
from pbp.game.state import State
from pbp.posting.submission import Answering, Attachment
from pbp.store.addresses import AddressBook
from pbp.store.outbox import Outbox
from pbp.store.tables import Outbound, OutboundStatus

REFERENCES_KEPT = 10


@dataclass(frozen=True)
class Draft:
    """Rendered only when it is needed, so its context must not change in the meantime."""

    kind: str
    subject: str
    templates: Templates
    context: Mapping[str, Any]

    @cached_property
    def text(self) -> str:
        return self.templates.render(f"mail/{self.kind}.txt", **self.context)

    @cached_property
    def html(self) -> str:
        return self.templates.render(f"mail/{self.kind}.html", **self.context)


class _Reader(NamedTuple):
    member: str
    name: str
    address: str
    key: str | None = None
    code: str | None = None


@dataclass
class Mailer:
    game: CampaignSettings
    templates: Templates
    state: State
    address_book: AddressBook
    outbox: Outbox
    now: datetime
    _unwritten: list[Draft] = field(default_factory=list)

    def draft(self, kind: str, subject: str | None = None, /, **context: Any) -> Draft:
        """From mail/KIND.txt and mail/KIND.html. The subject defaults to the scene's."""
        name = self.game.name
        scene = current_scene(self.state)
        context |= {
            "campaign": self.game,
            "scene": scene,
            "opening": marks.opening(name),
            "closing": marks.CLOSING,
        }
        subject = self._phrase("mail.subject", campaign=name, topic=subject or scene.title)
        return Draft(kind, subject, self.templates, context)

    def notify(
        self, member: str, kind: str, /, *, answering: Answering | None = None, **facts: Any
    ) -> None:
        """Send a short notice. The first line of its words is its subject."""
        subject, _, words = self._phrase(kind, **facts).partition("\n")
        draft = self.draft("notice", subject, title=subject, words=words.strip())
        self.queue(
            self.state.read_all(Member)[member], draft, answering=answering, thread="notices"
        )

    def report_undelivered(self, mail: Outbound, status: OutboundStatus) -> None:
        """Tell the QM, once for each member. Call it before the mail is put at that status."""
        told = any(old.member == mail.member for old in self.outbox.at(status))
        if not told and mail.member != QM:
            self.notify(QM, "notices.undelivered", mail=mail)

    def queue(
        self,
        member: Member,
        draft: Draft,
        *,
        answering: Answering | None = None,
        thread: str | None = None,
        post: int | None = None,
        code: str | None = None,
        speaker: str | None = None,
        attachments: Sequence[Attachment] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        game = self.game
        addresses = [each for each in self.address_book.of(member.key) if each != game.list.address]
        if not addresses:
            return
        recipient = (
            answering.sender if answering and answering.sender in addresses else addresses[0]
        )
        key = self.address_book.reply_key(member.key)
        self._file(
            draft,
            _Reader(member.key, member.name, recipient, key, code),
            answering,
            thread,
            post,
            speaker,
            headers=headers or {},
            attachments=attachments,
        )

    def publish(
        self,
        draft: Draft,
        *,
        reply_to: str,
        answering: Answering | None,
        post: int,
        speaker: str,
        attachments: Sequence[Attachment],
    ) -> None:
        """Write to the list: with no key, and with no Auto-Submitted, for which lists drop mail."""
        address = self.game.list.address
        assert address
        self._file(
            draft,
            _Reader(OUTSIDER, "", address),
            answering,
            None,
            post,
            speaker,
            reply_to=reply_to,
            automatic=False,
            headers={"X-Auto-Response-Suppress": "All"},
            attachments=attachments,
        )

    def _file(
        self,
        draft: Draft,
        reader: _Reader,
        answering: Answering | None,
        thread: str | None,
        post: int | None,
        speaker: str | None,
        **composing: Any,
    ) -> None:
        game = self.game
        token, domain = secrets.token_hex(8), game.address.partition("@")[2]
        thread = thread or f"scene{current_scene(self.state).number}"
        # Outlook replaces a Message-ID but keeps References, so the secrets ride in both.
        references = [tokens.message_id(thread, reader.key, domain, reader.code)]
        subject, parent = draft.subject, answering.message_id if answering else None
        if answering:
            earlier = [*answering.references, parent]
            references += [id_ for id_ in earlier if id_ and not tokens.is_ours(id_)][
                -REFERENCES_KEPT:
            ]
            subject = self._phrase("mail.reply", subject=answering.subject or subject)

        write = partial(
            compose,
            sender=game.address,
            sender_name=self._phrase("mail.sender", campaign=game.name, speaker=speaker),
            to=reader.address,
            to_name=reader.name,
            subject=subject,
            message_id=tokens.message_id(token, reader.key, domain, reader.code),
            date=self.now,
            in_reply_to=parent,
            references=references,
            **composing,
        )
        self._unwritten.append(draft)
        self.outbox.add(
            partial(self._written, draft, write),
            kind=draft.kind,
            member=reader.member,
            recipient=reader.address,
            token=token,
            post=post,
            queued=self.now,
        )

    def _written(self, draft: Draft, write: Callable[..., bytes]) -> bytes:
        """The first of a batch renders them all, a form at a time, which is quicker."""
        drafts, self._unwritten = self._unwritten, []
        for form, each in product(("text", "html"), drafts):
            getattr(each, form)
        return write(text=draft.text, html=draft.html)

    def _phrase(self, kind: str, /, **facts: Any) -> str:
        return self.templates.phrase(kind, facts)
