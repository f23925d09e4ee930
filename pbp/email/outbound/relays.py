"""Relays: the mails that pass a post on to the other members.

A waiting relay is only a row, and is rendered when it is sent. So an edit or a retraction reaches
it, and the outbox holds no copies of words or pictures.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from markupsafe import Markup

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.next_steps import debts_of, offer_steps
from pbp.email.outbound.sizes import MAX_HTML, size_as_sent
from pbp.game.audience import OUTSIDER, Reader, Thread, may_see
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.game.scene import Scene, current_scene, revealed_scenes, scene_in
from pbp.posting.notifying import is_news
from pbp.posting.pictures import MAX_PICTURE_BYTES
from pbp.store import views
from pbp.store.outbox import BATCH_BYTES, WaitingRelay
from pbp.store.tables import Outbound

ROOM = MAX_HTML - 15_000
"""Bytes of posts in one mail. The rest is for its frame."""
GATHERED_BYTES = BATCH_BYTES * 0.6
"""The most bytes of HTML and pictures gathered at once: about one batch, so each renders once."""
READ_AHEAD = 150
"""How many relays have their posts read together. Gathering may stop long before the last."""


@dataclass(frozen=True)
class _Body:
    """A post as some readers see it, rendered."""

    post: Post
    text: str
    html: Markup
    size: int


@dataclass
class _Page:
    """The relays that will make one mail, with the bytes of their HTML and of their pictures."""

    relays: list[WaitingRelay] = field(default_factory=list)
    size: int = 0
    weight: int = 0

    def has_room_for(self, other: "_Page") -> bool:
        return self.size + other.size <= ROOM and self.weight + other.weight <= MAX_PICTURE_BYTES

    def add(self, other: "_Page") -> None:
        self.relays += other.relays
        self.size += other.size
        self.weight += other.weight


class RelayWriter:
    """Renders relays. Each post is read once, and rendered once for all who see the same of it."""

    def __init__(self, tx: Transaction) -> None:
        self._tx, self._mailer = tx, Mailer(tx)
        self._posts = views.SharedPosts(tx.session)
        self._bodies: dict[tuple[int, Thread], list[_Body]] = defaultdict(list)
        self._seen: dict[tuple[int, Thread, str], _Body | None] = {}
        self._past_scene = cache(partial(_past_scene, tx))
        self._debts = cache(lambda member, thread: debts_of(tx, tx.member(member), thread))

    def gather(self, waiting: Sequence[WaitingRelay]) -> None:
        """Join the relays that wait for one reader in one thread, into as few mails as will do.

        A mail's posts are settled before it is sent. If it were repeated with more in it, a mail
        client would know its Message-ID and drop it.
        """
        room = GATHERED_BYTES
        for page in self._pages(waiting):
            self._tx.outbox.join(page.relays, secrets.token_hex(8))
            if (room := room - page.size - page.weight) < 0:
                break

    def compose(self, mail: Outbound) -> bytes | None:
        """Render a relay from its posts as they now stand, or return None if nothing is left."""
        reader, thread = self._tx.member(mail.member), thread_now(self._tx, mail.thread)
        self._posts.read(mail.posts or ())
        bodies = [body for n in mail.posts or () if (body := self._body(n, reader, thread))]
        if not bodies:
            return None
        last, debts = bodies[-1].post, self._debts(reader.key, thread)
        is_custom = len(bodies) == 1 and self._tx.campaign.templates.overrides("mail/relay")
        draft = self._mailer.draft(
            "relay" if is_custom else "gathered",
            thread=thread,
            reader=reader,
            scene=self._scene_of(last, thread),
            post=last,
            bodies=bodies,
            next=offer_steps(self._tx, reader, thread, [body.post for body in bodies], debts),
        )
        envelope = Envelope(
            speaker=last.speaker if all(b.post.speaker == last.speaker for b in bodies) else None,
            attachments=[p for b in bodies for p in pictures_in(self._tx, b.post, reader, thread)],
        )
        return self._mailer.compose(mail, draft, envelope)

    def _pages(self, waiting: Sequence[WaitingRelay]) -> Iterator[_Page]:
        """Group waiting relays into pages, each of which will be one mail.

        Full pages come first.
        """
        filling: dict[tuple[str, Thread], _Page] = defaultdict(_Page)
        for at, relay in enumerate(waiting):
            if at % READ_AHEAD == 0:
                self._posts.read(each.post for each in waiting[at : at + READ_AHEAD])
            try:
                alone = self._page_of(relay)
            except Exception:  # it goes alone, and the fault is reported when it is composed
                yield _Page([relay])
                continue
            key = relay.member, relay.thread
            if key in filling and not filling[key].has_room_for(alone):
                yield filling.pop(key)
            filling[key].add(alone)
        yield from filling.values()

    def _page_of(self, relay: WaitingRelay) -> _Page:
        reader, thread = self._tx.member(relay.member), thread_now(self._tx, relay.thread)
        if not (body := self._body(relay.post, reader, thread)):
            return _Page([relay])
        weight = self._tx.outbox.weight_of_pictures(relay.post) if body.post.has_pictures else 0
        return _Page([relay], body.size, weight)

    def _body(self, number: int, reader: Member, thread: Thread) -> _Body | None:
        """Render a post for a reader, or return None if it would tell them nothing."""
        if not may_see(reader, thread.audience):
            return None
        viewer = self._posts.viewpoint(reader, number)
        if (key := (number, thread, viewer.key)) not in self._seen:
            post, body = self._posts.seen_by(viewer, number), None
            if post:
                seen = post.in_threads(thread.__eq__)
                if is_news(seen, viewer) or pictures_in(self._tx, seen, viewer, thread):
                    body = self._rendered(_as_told(seen), thread)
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
        """Return the scene in which a post was made, since the table may have moved on."""
        tx = self._tx
        if thread.scene or post.scene == current_scene(tx.state).number:
            return scene_in(tx.state, thread)
        return self._past_scene(post.scene)


def _as_told(post: Post) -> Post:
    """Drop a post's draws and changes, which no mail shows, so all can share one rendering."""
    workings: dict[str, list[object]] = {"draws": [], "changes": [], "relies_on": []}
    parts = (
        p.model_copy(update=workings) if isinstance(p, Entry) and (p.draws or p.changes) else p
        for p in post.parts
    )
    return replace(post, parts=tuple(parts))


def _past_scene(tx: Transaction, number: int) -> Scene:
    opening = tx.ledger.entry(number)
    seen = opening and opening.seen_by(OUTSIDER)
    return Scene(number=number, title=seen.notes[0].text if seen else "")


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
