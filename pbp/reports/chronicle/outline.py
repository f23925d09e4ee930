"""Which posts are the story, and on which page each one stands."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial

from pbp.campaign.campaign import Transaction
from pbp.commands.forum_readers import outcomes
from pbp.commands.scenes import NumberedScene, all_scenes, scene_of
from pbp.commands.undo import Standing, undone
from pbp.game.audience import EVERYONE, TABLE, Reader
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.store import views

POSTS_ON_A_PAGE = 40
WORDS_ON_A_PAGE = 8_000
_PROLOGUE = NumberedScene(0, 0, "", None)


@dataclass
class ScenePage:
    file: str
    number: int
    began: datetime
    ended: datetime
    posts: list[int] = field(default_factory=list)
    entries: dict[int, int] = field(default_factory=dict)
    """The number of each entry that is shown, mapped to the number of its post."""
    public_posts: int = 0
    public_words: int = 0

    @property
    def is_full(self) -> bool:
        return self.public_posts >= POSTS_ON_A_PAGE or self.public_words >= WORDS_ON_A_PAGE


@dataclass
class Chapter:
    """A scene. What comes before the first one is number 0, and has no title."""

    number: int
    title: str
    opened_by: int | None
    first_words: str = ""
    pages: list[ScenePage] = field(default_factory=list)

    @property
    def posts(self) -> int:
        return sum(len(page.posts) for page in self.pages)

    @property
    def began(self) -> datetime:
        return min(page.began for page in self.pages)

    @property
    def ended(self) -> datetime:
        return max(page.ended for page in self.pages)

    def add(self, post: Post, words: int) -> None:
        """Put a post on the scene's last page, or on a new one.

        Only what all the scene's readers see counts towards filling a page, so every copy has the
        same pages.
        """
        prose_counts = bool(words) and (bool(post.thread.scene) or not post.thread.is_private)
        counts = prose_counts or _has_open_note(post)
        if not self.pages or (counts and self.pages[-1].is_full):
            number = len(self.pages) + 1
            file = f"scene-{self.number}{f'-{number}' if self.pages else ''}.html"
            self.pages.append(ScenePage(file, number, post.at, post.at))
        page = self.pages[-1]
        page.posts.append(post.id)
        page.entries |= {entry.id: post.id for entry in post.entries}
        page.public_posts += counts
        page.public_words += words * prose_counts
        page.began, page.ended = min(page.began, post.at), max(page.ended, post.at)
        if not self.first_words:
            prose = (part.strip() for part in post.parts if isinstance(part, str))
            self.first_words = next(filter(None, prose), "").partition("\n\n")[0]


@dataclass(frozen=True)
class EarnedAward:
    entry: int
    at: datetime
    text: str


@dataclass
class Contents:
    """Which page each post up to `through` is on. A later export carries on from here."""

    through: int = 0
    chapters: dict[int, Chapter] = field(default_factory=dict)
    awards: dict[str, list[EarnedAward]] = field(default_factory=dict)
    """The awards that have not been undone, by character."""
    posts: int = 0
    words: int = 0
    rolls: int = 0


class Outline:
    """The story as one reader may see it."""

    def __init__(
        self, tx: Transaction, reader: Reader, contents: Contents, progress: Callable[[int], object]
    ) -> None:
        self._tx = tx
        self._members = tx.state.read_all(Member)
        self._standings = tx.state.read_all(Standing)
        self.reader = reader
        self.undone = undone(tx.state)
        scenes = all_scenes(tx.table())
        self._scene_of = cache(partial(scene_of, scenes))
        self._openings = {scene.opened_by for scene in scenes if not scene.split}

        self.contents, read = contents, 0
        for post in self.story(views.Span(after=contents.through)):
            self._add(post)
            progress(post.id - read)
            read = post.id
        progress(tx.ledger.last_post - read)
        contents.through = tx.ledger.last_post

        self.posts, self.words, self.rolls = contents.posts, contents.words, contents.rolls
        self.chapters = [contents.chapters[number] for number in sorted(contents.chapters)]
        self.links = {
            entry: f"{page.file}#post-{post}"
            for chapter in self.chapters
            for page in chapter.pages
            for entry, post in page.entries.items()
        }
        """The link to each entry that is shown, by the entry's number."""

    def story(self, span: views.Span) -> Iterator[Post]:
        """Yield the posts of the story, without table talk or refused commands.

        Of a forum reader's post, only what it set off is kept.
        """
        for whole in views.posts(self._tx.session, self.reader, span):
            if whole.author not in self._members:
                whole = outcomes(whole)
            told = [entry for entry in whole.entries if entry.notes and entry.is_story]
            post = whole if len(told) == len(whole.entries) else whole.only(told)
            shows_a_picture = post.has_pictures and not _is_table_talk(whole)
            if post.prose or post.entries or shows_a_picture:
                yield post

    def posts_on(self, chapter: Chapter, page: ScenePage) -> list[Post]:
        """Return a page's posts, cut to this scene and without the entry that opened it."""
        # Reading them again costs no more time than holding every post, and half the memory.
        story = self.story(views.Span(numbers=tuple(page.posts)))
        placed = (each for post in story for each in self._by_scene(post))
        posts = [piece for scene, piece in placed if scene.number == chapter.number]
        return [
            post.only(entry for entry in post.entries if entry.id != chapter.opened_by)
            if page.entries.get(chapter.opened_by or 0) == post.id
            else post
            for post in posts
        ]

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
        contents = self.contents
        for scene, piece in self._by_scene(post):
            if scene.number not in contents.chapters:
                contents.chapters[scene.number] = Chapter(
                    scene.number, scene.title, scene.opened_by
                )
            words = len(piece.prose.split())
            contents.chapters[scene.number].add(piece, words)
            contents.words += words
        contents.posts += 1
        for entry in post.entries:
            contents.rolls += 0 if entry.rerules else len(entry.rolls)
            if entry.character and entry.is_award and entry.id not in self.undone:
                paid = (note.text for note in entry.notes if note.category == "award")
                awards = contents.awards.setdefault(entry.character, [])
                awards += (EarnedAward(entry.id, post.at, text) for text in paid)

    def _by_scene(self, post: Post) -> list[tuple[NumberedScene, Post]]:
        """A post's part in each scene. What comes before a `[[scene]]` belongs to the old one."""
        own = self._scene_of(post.thread, post.scene) or _PROLOGUE
        if own.split:  # a post in a private scene may also have notes for the table
            at_table = replace(post.in_threads(TABLE.__eq__), thread=TABLE, has_pictures=False)
            inside = post.in_threads(lambda thread: thread != TABLE)
            has_words = inside.prose or inside.entries or inside.has_pictures
            return [(own, inside)] * bool(has_words) + (
                self._by_scene(at_table) if at_table.entries else []
            )
        opened = [entry for entry in post.entries if entry.id in self._openings]
        # edited prose is no longer interleaved with commands, so cannot be cut
        if not opened or post.edited:
            return [(own, post)]
        cuts = [0, *map(post.parts.index, opened), len(post.parts)]
        scenes = [opened[0].id - 1, *(entry.id for entry in opened)]
        pieces = [
            (self._scene_of(TABLE, scene) or _PROLOGUE, replace(post, parts=post.parts[start:end]))
            for scene, start, end in zip(scenes, cuts, cuts[1:], strict=False)
        ]
        *earlier, last = (each for each in pieces if each[1].prose or each[1].entries)
        return [*((scene, replace(each, has_pictures=False)) for scene, each in earlier), last]


def _has_open_note(post: Post) -> bool:
    """Whether it has a result that is shown to everyone who reads its scene."""
    return any(
        note.audience == EVERYONE or (note.revealable and note.thread == post.thread)
        for entry in post.entries
        for note in entry.notes
    )


def _is_table_talk(post: Post) -> bool:
    return any(entry.verb == "ooc" for entry in post.entries)
