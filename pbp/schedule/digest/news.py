"""What has happened since the last digest, read once and then narrowed for each reader."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from pydantic import BaseModel, JsonValue

from pbp.campaign.campaign import Transaction
from pbp.campaign.notifications import Attachment
from pbp.commands.early import EarlyTurn
from pbp.commands.forum_readers import outcomes
from pbp.commands.undo import Standing
from pbp.game.audience import ANY_QM, EVERYONE, OUTSIDER
from pbp.game.ledger import Change, Entry, Post
from pbp.game.members import Member, Role
from pbp.game.scene import Scene, revealed_scenes
from pbp.game.sheet import Sheet
from pbp.schedule.digest.brief import without_bookkeeping
from pbp.store import views
from pbp.store.tables import OutboundStatus


@dataclass(frozen=True)
class Telling:
    """A post as one reader may see it."""

    post: Post
    in_full: bool
    pictures: list[Attachment]
    earlier: bool = False
    """Whether the post is from before this digest, and is here because its relay was never sent."""


@dataclass
class Crowd:
    """What forum readers did. They only vote and join pooled rolls."""

    names: set[str] = field(default_factory=set)
    posts: int = 0
    votes: int = 0
    rolls: int = 0


@dataclass
class Edit:
    """What became of one field of a sheet."""

    path: tuple[str, ...]
    titles: list[str]
    """What each step of the path is called."""
    before: JsonValue
    after: JsonValue

    @property
    def is_of_a_list(self) -> bool:
        return isinstance(self.before, list) and isinstance(self.after, list)

    @property
    def gained(self) -> list[JsonValue]:
        return [json.loads(each) for each in (_bag(self.after) - _bag(self.before)).elements()]

    @property
    def lost(self) -> list[JsonValue]:
        return [json.loads(each) for each in (_bag(self.before) - _bag(self.after)).elements()]


def _bag(items: JsonValue) -> Counter[str]:
    """Count a list's items. Each is turned into JSON first, since a dict cannot be hashed."""
    return Counter(map(json.dumps, items if isinstance(items, list) else ()))


class News:
    def __init__(self, tx: Transaction, after: int, through: int | None = None) -> None:
        self._tx, self.after = tx, after
        self._members = tx.state.read_all(Member)
        # A QM sees everything, so read the posts once as a QM and narrow them for each reader.
        self._posts = list(
            views.posts(tx.session, ANY_QM, views.Span(after=after, through=through))
        )
        self._pictures: dict[int, list[Attachment]] = {}

        self.folded = tx.outbox.at(OutboundStatus.FOLDED)
        earlier = tuple({row.post for row in self.folded if row.post and row.post <= after})
        span = views.Span(numbers=earlier)
        self._earlier = list(views.posts(tx.session, ANY_QM, span)) if earlier else []

        self.joined: dict[str, Post] = {}
        self._switched: set[str] = set()
        for post, change in self._changes(Member.kind):
            if not change.path or (change.path, change.after) == (("left",), False):
                self.joined[change.key] = post
            elif change.path == ("delivery",):
                self._switched.add(change.key)

    def tellings(self, reader: Member) -> list[Telling]:
        folded = {row.post for row in self.folded if row.member == reader.key}
        # Whoever changed their delivery today has missed some relays.
        in_full = reader.delivery == "digest" or reader.key in self._switched
        tellings = []
        for post in chain(
            (p for p in self._earlier if p.id in folded), self._since_joining(reader)
        ):
            seen = self._view(post, reader, unrelayed=post.id in folded)
            if not (whole := in_full or post.id in folded):
                seen = self._in_brief(seen)
            pictures = self._pictures_of(post)
            if seen.prose or seen.entries or pictures:
                tellings.append(Telling(seen, whole, pictures, earlier=post.id <= self.after))
        return tellings

    def private_posts(self, reader: Member) -> int:
        """How many posts had something private for this reader, which went in mail of its own."""
        seen = (post.seen_by(reader) for post in self._since_joining(reader))
        private = (post.in_threads(lambda thread: thread.is_private) for post in seen)
        return sum(bool(post.prose) or any(e.is_story for e in post.entries) for post in private)

    def crowd(self, reader: Member) -> Crowd:
        crowd = Crowd()
        for post in filter(self._is_a_readers, self._since_joining(reader)):
            if entries := [e for e in post.entries if e.notes and not e.refused]:
                crowd.names.add(post.author)
                crowd.posts += 1
                crowd.votes += any(entry.verb == "vote" for entry in entries)
                crowd.rolls += sum(len(entry.rolls) for entry in entries)
        return crowd

    def edits(self, reader: Member) -> dict[str, list[Edit]]:
        """Return the changes to each of the reader's characters, keyed by the character's name."""
        sheets = self._tx.state.read_all(Sheet)
        by_sheet: dict[str, dict[tuple[str, ...], Edit]] = defaultdict(dict)
        for change in (each.change for each in self._sheet_changes):
            sheet, path = sheets[change.key], change.path
            if reader.key not in sheet.players or path in ((), ("players",)):
                continue
            if path[0] == "beliefs":  # changes to beliefs are told in the story section
                continue
            if titles := _titles(sheet, path):
                first = Edit(path, titles, change.before, change.after)
                by_sheet[sheet.name].setdefault(path, first).after = change.after
        return {
            name: edits
            for name, paths in by_sheet.items()
            if (edits := [e for e in paths.values() if e.before != e.after])
        }

    @cached_property
    def is_public(self) -> bool:
        """Whether there is any news for the whole table."""
        outsider = Member(key=OUTSIDER.key, name="")
        return bool(self.tellings(outsider) or self.crowd(outsider).posts)

    @cached_property
    def standings(self) -> dict[int, Standing]:
        """The current standing, such as undone, of each entry whose standing may have changed."""
        keys = {change.key for _, change in self._changes(Standing.kind)}
        keys |= {str(entry.id) for post in self._earlier for entry in post.entries}
        found = (self._tx.state.get(Standing, key) for key in keys)
        return {int(standing.key): standing for standing in found if standing}

    def scene_of(self, post: Post) -> int:
        """Return the number of a post's scene or, if that scene was undone, of the one before."""
        number = post.scene if post.thread.is_private else post.thread.scene or post.scene
        while (standing := self.standings.get(number)) and standing.undone_by:
            opening = self._tx.ledger.entry(number)
            assert opening
            changes = (change for change in opening.changes if change.kind == Scene.kind)
            number = next((int(str(c.before)) for c in changes if c.path == ("number",)), 0)
        return number

    def scene_title(self, number: int) -> str:
        opening = self._tx.ledger.entry(number)
        seen = opening and opening.revealing(revealed_scenes(self._tx.state)).seen_by(OUTSIDER)
        return seen.notes[0].text if seen else ""

    @cached_property
    def _sheet_changes(self) -> list[views.SheetChange]:
        return views.sheet_changes(self._tx.session, self.after)

    @cached_property
    def _still_held(self) -> set[int]:
        """The entries whose commands still wait for their character's turn."""
        held: dict[str, list[int]] = defaultdict(list)
        for entry in (entry for post in self._posts for entry in post.entries):
            for change in (change for change in entry.changes if change.kind == EarlyTurn.kind):
                held[change.key] = [*held[change.key], entry.id] if change.after else []
        return set(chain.from_iterable(held.values()))

    def _in_brief(self, post: Post) -> Post:
        parts = (
            part if isinstance(part, str) else without_bookkeeping(part, self._still_held)
            for part in post.parts
        )
        post = replace(post, parts=tuple(parts))
        return post.only(entry for entry in post.entries if entry.notes)

    def _changes(self, kind: str) -> Iterator[tuple[Post, Change]]:
        for post in self._posts:
            for entry in post.entries:
                yield from ((post, change) for change in entry.changes if change.kind == kind)

    def _since_joining(self, reader: Member) -> list[Post]:
        joined = self.joined.get(reader.key)
        return [post for post in self._posts if not joined or post.id >= joined.id]

    def _is_a_readers(self, post: Post) -> bool:
        member = self._members.get(post.author)
        return not member or member.role is Role.READER

    def _view(self, post: Post, reader: Member, *, unrelayed: bool) -> Post:
        if self._is_a_readers(post):
            post = outcomes(post)
        seen = post.seen_by(reader).in_threads(lambda thread: not thread.is_private)
        return seen.only(
            entry
            for entry in seen.entries
            if (entry.notes and not entry.refused if unrelayed else _is_news(entry, reader, seen))
        )

    def _pictures_of(self, post: Post) -> list[Attachment]:
        if post.id not in self._pictures:
            found = views.pictures(self._tx.session, post.id, OUTSIDER) if post.has_pictures else []
            self._pictures[post.id] = [Attachment(p.name, p.content_type, p.content) for p in found]
        return self._pictures[post.id]


def _is_news(entry: Entry, reader: Member, post: Post) -> bool:
    # Without its vote, “Sorry, I have changed my mind” would mean nothing.
    explains_prose = post.prose and any(note.audience == EVERYONE for note in entry.notes)
    is_kept = entry.verb == "ooc" or explains_prose
    own_admin = entry.aside and entry.author == reader.key and not is_kept
    return not entry.refused and not own_admin and entry.is_news_to(reader)


def _titles(sheet: Sheet, path: tuple[str, ...]) -> list[str] | None:
    """What each step of a path is called. None for a field that the ruleset marks as quiet."""
    titles = []
    holder: object = sheet
    for step in path:
        declared = type(holder).model_fields.get(step) if isinstance(holder, BaseModel) else None
        extra = declared.json_schema_extra if declared else None
        if isinstance(extra, dict) and "quiet" in extra:
            return None
        titles.append((declared and declared.title) or sheet.title_of(step))
        holder = holder.get(step) if isinstance(holder, dict) else getattr(holder, step, None)
    return list(filter(None, titles))
