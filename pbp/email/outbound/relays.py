"""Relays. One that waits is only a row, and its mail is written from the record when it goes.

So an edit or a retraction reaches it, and the outbox holds no copies of words or pictures.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.next_steps import next_steps
from pbp.email.outbound.sizes import MAX_HTML, size_as_sent
from pbp.game.audience import OUTSIDER, Reader, Thread, may_see
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.game.scene import Scene, current_scene, revealed_scenes, scene_in
from pbp.posting.notifying import is_news
from pbp.posting.pictures import MAX_PICTURE_BYTES
from pbp.store import views
from pbp.store.tables import Outbound

ROOM = MAX_HTML - 15_000
"""Bytes of posts in one mail. The rest is for its frame."""


@dataclass(frozen=True)
class _Body:
    """A post as some readers see it, rendered."""

    post: Post
    text: str
    html: Markup
    size: int


class RelayWriter:
    """Renders a post once for all who see the same."""

    def __init__(self, tx: Transaction) -> None:
        self._tx, self._mailer = tx, Mailer(tx)
        self._posts: dict[str, dict[int, Post | None]] = defaultdict(dict)
        self._bodies: dict[tuple[int, Thread], list[_Body]] = defaultdict(list)
        self._seen: dict[tuple[int, Thread, str], _Body | None] = {}

    def gather(self, waiting: Sequence[Outbound]) -> None:
        """Join the relays that wait for one reader in one thread, into as few mails as will do.

        A mail's posts are settled before it is sent. If it were repeated with more in it, a mail
        client would know its Message-ID and drop it.
        """
        groups: dict[tuple[str, Thread], list[Outbound]] = defaultdict(list)
        for relay in waiting:
            groups[relay.member, relay.thread].append(relay)
        for group in groups.values():
            for page in self._pages(group):
                self._tx.outbox.join(page, secrets.token_hex(8))

    def compose(self, mail: Outbound) -> bytes | None:
        """The mail as its posts now stand. None if nothing is left of them."""
        reader, thread = self._tx.member(mail.member), thread_now(self._tx, mail.thread)
        self._read(mail.posts or (), reader)
        bodies = [body for n in mail.posts or () if (body := self._body(n, reader, thread))]
        if not bodies:
            return None
        last = bodies[-1].post
        is_custom = len(bodies) == 1 and self._tx.campaign.templates.overrides("mail/relay")
        draft = self._mailer.draft(
            "relay" if is_custom else "gathered",
            thread=thread,
            reader=reader,
            scene=self._scene_of(last, thread),
            post=last,
            bodies=bodies,
            next=next_steps(self._tx, reader, thread, (body.post for body in bodies)),
        )
        envelope = Envelope(
            speaker=last.speaker if all(b.post.speaker == last.speaker for b in bodies) else None,
            attachments=[p for b in bodies for p in pictures_in(self._tx, b.post, reader, thread)],
        )
        return self._mailer.compose(mail, draft, envelope)

    def _pages(self, group: list[Outbound]) -> Iterator[list[Outbound]]:
        reader, thread = self._tx.member(group[0].member), thread_now(self._tx, group[0].thread)
        self._read([relay.post for relay in group if relay.post], reader)
        page: list[Outbound] = []
        size = weight = 0
        for relay in group:
            try:
                body = self._body(relay.post or 0, reader, thread)
            except Exception:  # it goes alone, and the fault is reported when it is composed
                yield [relay]
                continue
            length = body.size if body else 0
            pictured = body and body.post.has_pictures
            load = self._tx.outbox.weight_of_pictures(relay) if pictured else 0
            if page and (size + length > ROOM or weight + load > MAX_PICTURE_BYTES):
                yield page
                page, size, weight = [], 0, 0
            page.append(relay)
            size, weight = size + length, weight + load
        if page:
            yield page

    def _read(self, numbers: Sequence[int], reader: Member) -> None:
        known = self._posts[reader.key]
        if unread := tuple(set(numbers) - known.keys()):
            found = views.posts(self._tx.session, reader, views.Span(numbers=unread))
            known |= dict.fromkeys(unread) | {post.id: post for post in found}

    def _body(self, number: int, reader: Member, thread: Thread) -> _Body | None:
        """None if this reader would learn nothing from the post."""
        if (key := (number, thread, reader.key)) not in self._seen:
            post, body = self._posts[reader.key][number], None
            if post and may_see(reader, thread.audience):
                seen = post.in_threads(thread.__eq__)
                if is_news(seen, reader) or pictures_in(self._tx, seen, reader, thread):
                    body = self._rendered(seen, thread)
            self._seen[key] = body
        return self._seen[key]

    def _rendered(self, seen: Post, thread: Thread) -> _Body:
        known = self._bodies[seen.id, thread]
        if not (body := next((each for each in known if each.post == seen), None)):
            text, html = self._mailer.body("relay", thread, self._scene_of(seen, thread), post=seen)
            size = size_as_sent(self._tx.campaign.templates.styled(html))
            known.append(body := _Body(seen, text, Markup(html), size))
        return body

    def _scene_of(self, post: Post, thread: Thread) -> Scene:
        """The table may have moved on while the post waited."""
        tx = self._tx
        if thread.scene or post.scene == current_scene(tx.state).number:
            return scene_in(tx.state, thread)
        opening = tx.ledger.entry(post.scene)
        seen = opening and opening.seen_by(OUTSIDER)
        return Scene(number=post.scene, title=seen.notes[0].text if seen else "")


def thread_now(tx: Transaction, thread: Thread) -> Thread:
    """The thread of an unsent mail, whose scene may since have been revealed."""
    return replace(thread, players=None) if thread.scene in revealed_scenes(tx.state) else thread


def pictures_in(tx: Transaction, post: Post, reader: Reader, thread: Thread) -> list[Attachment]:
    """Those of a post's pictures that go to this reader in this thread."""
    stored = views.pictures(tx.session, post.id, reader) if post.has_pictures else []
    return [
        Attachment(each.name, each.content_type, each.content)
        for each in stored
        if each.thread.key == thread.key
    ]
