"""Writing the chronicle's pages."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from pbp.campaign import markdown
from pbp.campaign.campaign import Transaction
from pbp.commands.votes.ballots import all_ballots
from pbp.commands.votes.tallying import tally
from pbp.game.audience import OUTSIDER
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.reports.chronicle.cast import cast
from pbp.reports.chronicle.charts import timeline
from pbp.reports.chronicle.folder import Draft, replacing
from pbp.reports.chronicle.luck import luck
from pbp.reports.chronicle.masking import only_web_links, without_addresses
from pbp.reports.chronicle.outline import Chapter, Outline, Page
from pbp.store import views

CONTENTS = "index.html"

Progress = Callable[[int], object]


def steps(tx: Transaction) -> int:
    """What `write` reports in all. It reads each post twice: to place it, and to print it."""
    return 2 * tx.ledger.last_post


def write(tx: Transaction, reader: Member | None, folder: Path, progress: Progress) -> Outline:
    """The public chronicle, or with a reader their own copy."""
    with replacing(folder) as draft:
        outline = Outline(tx, reader or OUTSIDER, progress)
        site = _Site(tx, reader, outline, draft)
        site.write_story(progress)
        site.write_the_rest()
    return outline


class _Site:
    def __init__(
        self, tx: Transaction, reader: Member | None, outline: Outline, draft: Draft
    ) -> None:
        self._tx, self._outline, self._draft = tx, outline, draft
        self._cast = cast(tx, outline)
        closed = (ballot for ballot in all_ballots(tx.state) if ballot.closed)
        self._tallies = [tally(tx.table(), ballot) for ballot in closed]
        until = max((chapter.ended for chapter in outline.chapters), default=tx.now)
        self._on_every_page = {
            "name": tx.settings.name,
            "rules": tx.campaign.ruleset.title,
            "zone": tx.settings.zone,
            "members": tx.state.read_all(Member),
            "reader": reader,
            "outline": outline,
            "cast": self._cast,
            "tallies": self._tallies,
            "timeline": partial(timeline, until=until),
        }

    def write_story(self, progress: Progress) -> None:
        pages = [(chapter, page) for chapter in self._outline.chapters for page in chapter.pages]
        characters = {character.sheet.key: character for character in self._cast}
        speakers = {character.sheet.name: character for character in self._cast}
        written = 0
        for before, (chapter, page), after in zip(
            [None, *pages], pages, [*pages[1:], None], strict=False
        ):
            posts = self._posts(chapter, page)
            self._render(
                "scene.html",
                page.file,
                chapter=chapter,
                page=page,
                before=before,
                after=after,
                posts=posts,
                pictures={post.id: self._pictures(post) for post in posts},
                characters=characters,
                speakers=speakers,
                only_web_links=only_web_links,
            )
            progress(len(posts))
            written += len(posts)
        progress(self._tx.ledger.last_post - written)

    def write_the_rest(self) -> None:
        self._render("contents.html", CONTENTS, plain=_plain)
        for character in self._cast:
            self._render("character.html", character.file, character=character)
        self._render("fortunes.html", luck=luck(self._tx))
        if self._tallies:
            self._render("ballots.html")
        self._render("chronicle.css")

    def _posts(self, chapter: Chapter, page: Page) -> list[Post]:
        first, *others = self._outline.story(views.Span(numbers=tuple(page.posts)))
        opening = next((p for p in first.parts if isinstance(p, Entry) or p.strip()), None)
        if isinstance(opening, Entry) and opening.id == chapter.opened_by:
            first = first.only(first.entries[1:])  # the page's heading has just said it
        return [first, *others]

    def _pictures(self, post: Post) -> list[dict[str, str]]:
        if not post.has_pictures:
            return []
        return [
            {"name": each.name, "type": each.content_type, "file": self._draft.add_picture(each)}
            for each in views.pictures(self._tx.session, post.id, self._outline.reader)
        ]

    def _render(self, template: str, file: str | None = None, **context: Any) -> None:
        file = file or template
        context |= self._on_every_page | {"file": file}
        text = self._tx.campaign.templates.render(f"chronicle/{template}", **context)
        self._draft.add_page(file, without_addresses(text))


def _plain(text: str) -> str:
    """Masked now, since half an address would not be recognised once it is cut short."""
    return without_addresses(Markup(markdown.to_html(text)).striptags())
