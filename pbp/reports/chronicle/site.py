"""Writing the chronicle's pages."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from pbp.campaign import markdown
from pbp.campaign.campaign import Transaction
from pbp.commands.notebook.pages import latest_words, pages, subject_of
from pbp.commands.votes.ballots import all_ballots
from pbp.commands.votes.tallying import tally
from pbp.game.audience import OUTSIDER
from pbp.game.ledger import Post
from pbp.game.members import Member
from pbp.game.names import fold
from pbp.reports.chronicle import last_export, searching
from pbp.reports.chronicle.cast import cast
from pbp.reports.chronicle.charts import timeline
from pbp.reports.chronicle.folder import SiteFiles, replacing
from pbp.reports.chronicle.last_export import LastExport, Printed
from pbp.reports.chronicle.luck import luck
from pbp.reports.chronicle.masking import only_web_links, without_addresses
from pbp.reports.chronicle.numbering import numbers_linked
from pbp.reports.chronicle.outline import Chapter, Outline, ScenePage
from pbp.store import views

CONTENTS = "index.html"

Progress = Callable[[int], object]
Placed = tuple[Chapter, ScenePage]


def steps(tx: Transaction) -> int:
    """Return the total progress that `write` reports: two steps for each post."""
    return 2 * tx.ledger.last_post


def write(tx: Transaction, reader: Member | None, folder: Path, progress: Progress) -> Outline:
    """Write the public chronicle or, given a reader, that reader's own copy."""
    export = last_export.recall(tx, reader or OUTSIDER)
    with replacing(folder) as files:
        outline = Outline(tx, reader or OUTSIDER, export.contents, progress)
        site = _Site(tx, reader, outline, files)
        site.write_story(export, progress)
        site.write_the_rest()
    last_export.remember(tx, reader or OUTSIDER, export)
    return outline


class _Site:
    def __init__(
        self, tx: Transaction, reader: Member | None, outline: Outline, files: SiteFiles
    ) -> None:
        self._tx, self._outline, self._files = tx, outline, files
        self._cast = cast(tx, outline)
        closed = (ballot for ballot in all_ballots(tx.state) if ballot.closed)
        self._tallies = [tally(tx.table(), ballot) for ballot in closed]
        self._notebook = pages(
            tx.state, outline.reader, "date", "lore", "clock", "loot", "condition"
        )
        self._searched: list[str] = []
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
            "has_notebook": bool(self._notebook),
            "timeline": partial(timeline, until=until),
            "only_web_links": only_web_links,
        }

    def write_story(self, export: LastExport, progress: Progress) -> None:
        """Print the pages that differ from the last export's, and note them in `export`."""
        earlier = export.printed if export.frame == self._frame() and self._is_stock() else {}
        export.frame, export.printed = self._frame(), {}
        placed = [(chapter, page) for chapter in self._outline.chapters for page in chapter.pages]
        left = self._tx.ledger.last_post
        for before, here, after in zip([None, *placed], placed, [*placed[1:], None], strict=False):
            page = here[1]
            shape = repr([len(page.posts), *(each and each[1].file for each in (before, after))])
            printed = earlier.get(page.file)
            if not (printed and printed.shape == shape and self._files.keep(printed.files)):
                printed = Printed(shape, self._print(before, here, after))
            export.printed[page.file] = printed
            self._searched.append(searching.script_of(page.file))
            progress(done := min(left, len(page.posts)))
            left -= done
        progress(left)

    def write_the_rest(self) -> None:
        state = self._tx.state
        premise = latest_words(state, self._outline.reader, "premise")
        self._render("contents.html", CONTENTS, plain=_plain, premise=premise)
        for character in self._cast:
            self._render("character.html", character.file, character=character)
        self._render("fortunes.html", luck=luck(self._tx))
        if self._tallies:
            self._render("ballots.html")
        if self._notebook:
            in_order = sorted(self._notebook, key=lambda page: fold(page.name))
            html = self._render("notebook.html", pages=in_order, subject=partial(subject_of, state))
            self._searched.append(self._add_words("notebook.html", html))
        self._render("search.html", scripts=self._searched)
        self._render("search.js")
        self._render("chronicle.css")

    def _frame(self) -> str:
        """All that a page of the story shows besides its posts and its neighbours."""
        shown = [self._on_every_page[name] for name in ("name", "rules", "zone", "has_notebook")]
        cast = [(each.sheet.key, each.sheet.name) for each in self._cast]
        return repr([*map(str, shown), cast, bool(self._tallies), len(self._outline.chapters) > 1])

    def _is_stock(self) -> bool:
        """Whether the bundled templates are in use. With a QM's own, every page is rewritten."""
        return not any((self._tx.campaign.folder / "templates" / "chronicle").glob("*.html"))

    def _print(self, before: Placed | None, here: Placed, after: Placed | None) -> dict[str, str]:
        """Write one page of the story, and return the digests of the files that it needs."""
        chapter, page = here
        posts = self._outline.posts_on(chapter, page)
        pictures = {post.id: self._pictures(post) for post in posts}
        html = self._render(
            "scene.html",
            page.file,
            chapter=chapter,
            page=page,
            before=before,
            after=after,
            posts=posts,
            pictures=pictures,
            characters={character.sheet.key: character for character in self._cast},
            speakers={character.sheet.name: character for character in self._cast},
            numbers_linked=partial(numbers_linked, self._outline.links),
        )
        posts.clear()  # or Jinja would keep them long after the page is written
        shown = (picture["file"] for each in pictures.values() for picture in each)
        names = [page.file, self._add_words(page.file, html), *shown]
        return {name: self._files.digests[name] for name in names}

    def _pictures(self, post: Post) -> list[dict[str, str]]:
        if not post.has_pictures:
            return []
        return [
            {
                "name": each.name,
                "type": each.content_type,
                "file": self._files.add_picture(each.content, each.content_type),
            }
            for each in views.pictures(self._tx.session, post.id, self._outline.reader)
        ]

    def _add_words(self, file: str, html: str) -> str:
        self._files.add_page(script := searching.script_of(file), searching.words_of(file, html))
        return script

    def _render(self, template: str, file: str | None = None, **context: Any) -> str:
        file = file or template
        context |= self._on_every_page | {"file": file}
        text = self._tx.campaign.templates.render(f"chronicle/{template}", **context)
        self._files.add_page(file, text := without_addresses(text))
        return text


def _plain(text: str) -> str:
    """Turn Markdown into plain text, masking addresses before any cut can leave half of one."""
    return without_addresses(Markup(markdown.to_html(text)).striptags())
