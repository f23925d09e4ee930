"""What is remembered of each forum post, so that it runs once however often it is imported."""

from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from pbp.commands.votes.forum_names import reader_key
from pbp.forum.posts import UNKNOWN_SITE, ForumPost
from pbp.store.facts import Fact, Facts

_NEVER = datetime.min.replace(tzinfo=UTC)


class Sighting(BaseModel):
    key: str
    """The key that it is played under."""
    written: datetime
    versions: list[str]
    """A fingerprint of each version that has been seen, with the current one last."""
    edited: datetime | None = None
    """When it was last edited, according to its page."""
    edits: int | None = None
    """How many times it was edited, according to its page."""
    changed: datetime | None = None
    """When an edit that we saw was made or, if its page does not say, noticed."""
    spent: bool = False
    """Whether it has rolled in a pool or is our own export, and so must not be played again."""
    vote: str = ""
    """A fingerprint of the vote that was cast from it."""

    def is_edited_to(self, post: ForumPost, fingerprint: str) -> bool:
        """Whether `post` is a new edit, as opposed to the same words or an older copy of them."""
        if post.edited != self.edited:
            is_newer = (post.edited or _NEVER) > (self.edited or _NEVER)
            return is_newer and fingerprint != self.versions[-1]
        if self.edits is not None and post.edits > self.edits:  # perhaps back to earlier words
            return fingerprint != self.versions[-1]
        return fingerprint not in self.versions


_SIGHTING = Fact("forum.post", Sighting)


class Sightings:
    def __init__(self, facts: Facts, now: datetime) -> None:
        self._facts, self._now = facts, now

    def find(self, post: ForumPost, fingerprint: str) -> Sighting | None:
        """Find what is remembered of a post: by its number, or else by its author and words."""
        if known := self._load(_key(post, fingerprint)):
            return known
        if post.number is not None and (known := self._load(f"{UNKNOWN_SITE} {post.number}")):
            self.keep(post, known)  # it was first read from a file that did not name its site
            return known
        if not (twin := self._facts[_words(post, fingerprint)]):
            return None
        if post.number is None:
            return self._load(twin)
        if not twin.startswith("pasted ") or not (pasted := self._load(twin)):
            return None
        self.keep(post, pasted)
        self.note_words(post, fingerprint)
        return pasted

    def first(self, post: ForumPost, fingerprint: str) -> Sighting:
        # A forum may give only the minute, so the post's number settles the order within it.
        place = timedelta(microseconds=(post.number or 0) % 10**6)
        written = (post.written or self._now) + place
        key = _key(post, fingerprint)
        return Sighting(key=key, written=written, versions=[fingerprint], edited=post.edited)

    def keep(self, post: ForumPost, sighting: Sighting) -> None:
        self._facts[_SIGHTING.of(_key(post, sighting.versions[-1]))] = sighting

    def note_words(self, post: ForumPost, fingerprint: str) -> None:
        self._facts[_words(post, fingerprint)] = _key(post, fingerprint)

    def _load(self, key: str) -> Sighting | None:
        return self._facts[_SIGHTING.of(key)]


def _key(post: ForumPost, fingerprint: str) -> str:
    if post.number is None:
        return f"pasted {reader_key(post.author)} {fingerprint}"
    return f"{post.site} {post.number}"


def _words(post: ForumPost, fingerprint: str) -> Fact[str]:
    """The key of the post in which this author wrote these words."""
    return Fact("forum.words", str).of(reader_key(post.author), fingerprint)
