"""Which posts are the story, and on which page each one stands."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from pbp.campaign.campaign import Transaction
from pbp.commands.outcomes import outcomes
from pbp.commands.scenes import NumberedScene, all_scenes, scene_of
from pbp.commands.undo import Standing, undone
from pbp.game.audience import Reader
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.store import views

POSTS_ON_A_PAGE = 40
WORDS_ON_A_PAGE = 8_000
_PROLOGUE = NumberedScene(0, 0, "", None)


@dataclass
class Page:
    file: str
    number: int
    posts: list[int] = field(default_factory=list)
    words: int = 0

    @property
    def is_full(self) -> bool:
        return len(self.posts) >= POSTS_ON_A_PAGE or self.words >= WORDS_ON_A_PAGE


@dataclass
class Chapter:
    """A scene. What comes before the first one is number 0, and has no title."""

    number: int
    title: str
    opened_by: int | None
    began: datetime
    ended: datetime
    first_words: str = ""
    pages: list[Page] = field(default_factory=list)

    @property
    def posts(self) -> int:
        return sum(len(page.posts) for page in self.pages)

    def add(self, post: Post, words: int) -> Page:
        if not self.pages or self.pages[-1].is_full:
            number = len(self.pages) + 1
            file = f"scene-{self.number}{f'-{number}' if self.pages else ''}.html"
            self.pages.append(Page(file, number))
        page = self.pages[-1]
        page.posts.append(post.id)
        page.words += words
        self.began, self.ended = min(self.began, post.at), max(self.ended, post.at)
        if not self.first_words:
            prose = (part.strip() for part in post.parts if isinstance(part, str))
            self.first_words = next(filter(None, prose), "").partition("\n\n")[0]
        return page


@dataclass(frozen=True)
class Award:
    entry: int
    at: datetime
    text: str


class Outline:
    """The story as one reader may see it. It keeps numbers, not posts, so that any length fits."""

    def __init__(self, tx: Transaction, reader: Reader, progress: Callable[[int], object]) -> None:
        self._tx = tx
        self._members = tx.state.read_all(Member)
        self._standings = tx.state.read_all(Standing)
        self.reader = reader
        self.undone = undone(tx.state)
        self._scenes = all_scenes(tx.table())
        self._chapters: dict[int, Chapter] = {}
        self.links: dict[int, str] = {}
        """To each entry that is shown, by its number."""
        self.awards: dict[str | None, list[Award]] = defaultdict(list)
        """Those that still stand, by character."""
        self.posts = self.words = self.rolls = 0

        read = 0
        for post in self.story():
            self._add(post)
            progress(post.id - read)
            read = post.id
        progress(tx.ledger.last_post - read)
        self.chapters = [self._chapters[number] for number in sorted(self._chapters)]

    def story(self, span: views.Span | None = None) -> Iterator[Post]:
        """Members' posts less their table talk and slips, and what forum readers brought about."""
        for whole in views.posts(self._tx.session, self.reader, span):
            if whole.author not in self._members:
                whole = outcomes(whole)
            told = [entry for entry in whole.entries if _is_story(entry)]
            post = whole if len(told) == len(whole.entries) else whole.only(told)
            shows_a_picture = post.has_pictures and not _is_table_talk(whole)
            if post.prose or post.entries or shows_a_picture:
                yield post

    def undone_by(self, entry: Entry) -> int | None:
        by = self.undone.get(entry.id)
        return by if by in self.links else None

    def ruled_by(self, entry: Entry) -> list[int]:
        """The rulings that replace this entry's reading, if the reader may know of them."""
        standing = self._standings.get(str(entry.rerules or entry.id))
        rulings = list(standing.ruled_by.values()) if standing else []
        if entry.id in rulings:
            return []
        return [number for number in rulings if number in self.links and number > entry.id]

    def _add(self, post: Post) -> None:
        scene = scene_of(self._scenes, post.thread, post.scene) or _PROLOGUE
        begun = Chapter(scene.number, scene.title, scene.opened_by, post.at, post.at)
        chapter = self._chapters.setdefault(scene.number, begun)
        words = len(post.prose.split())
        link = f"{chapter.add(post, words).file}#post-{post.id}"
        self.links |= {entry.id: link for entry in post.entries}
        for entry in (e for e in post.entries if e.is_award and e.id not in self.undone):
            paid = (note.text for note in entry.notes if note.category == "award")
            self.awards[entry.character] += (Award(entry.id, post.at, text) for text in paid)
        self.posts += 1
        self.words += words
        self.rolls += sum(len(entry.rolls) for entry in post.entries if not entry.rerules)


def _is_story(entry: Entry) -> bool:
    return bool(entry.notes) and entry.is_story


def _is_table_talk(post: Post) -> bool:
    return any(entry.verb == "ooc" for entry in post.entries)
