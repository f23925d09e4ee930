"""An export over an earlier one does less, and comes to the same as a first export would."""

import pytest

from pbp.campaign.templates import Templates
from pbp.reports.chronicle import last_export, outline
from tests.support.chronicle import Chronicle, post_picture


@pytest.fixture
def story(game, monkeypatch):
    """Posts 5 to 10. Entry 6 is a roll."""
    monkeypatch.setattr(outline, "POSTS_ON_A_PAGE", 2)
    game.qm("[[scene: The Larder]] One.")
    game.post("Ann", "Two. [[1d20 vs 10]]")
    post_picture(game, "Three. [[award Pip glory 1]]")
    game.qm("[[scene Bob: The Mere]] Four.")
    game.qm("Five. [[scene: The Attic]] Six.")
    game.post("Ann", "Seven.")
    return Chronicle(game)


def contents(book):
    return {file.name: file.read_bytes() for file in book.folder.iterdir()}


def afresh(game, monkeypatch):
    monkeypatch.setattr(last_export, "recall", lambda tx, reader: last_export.LastExport())
    return contents(Chronicle(game))


@pytest.mark.parametrize(
    "post",
    [
        "Eight. [[award Pip glory 1]]",
        "Eight. [[scene: The Roof]] Nine.",
        "[[edit 6: Deux.]]",
        "[[retract 7]]",
        "[[undo 6]]",
        "[[undo 9]]",
        "[[rule 6 vs 1]]",
        "[[reveal 2]]",
        "[[set Pip name Pippin: a new name]]",
        "[[lore Ford: deep]]",
    ],
)
def test_old_pages_follow_what_has_happened_since(game, story, monkeypatch, post):
    before = contents(story)
    game.qm(post)
    again = contents(Chronicle(game))
    assert before != again == afresh(game, monkeypatch)


def test_one_more_post_prints_and_writes_only_the_pages_that_it_changes(game, story, monkeypatch):
    def inodes():
        return {
            file.name: (file.stat().st_ino, file.stat().st_mtime_ns)
            for file in story.folder.iterdir()
        }

    printed, render, before = [], Templates.render, inodes()
    game.post("Ann", "Eight.")

    def noting(self, name, /, **context):
        printed.append(context["file"])
        return render(self, name, **context)

    monkeypatch.setattr(Templates, "render", noting)
    Chronicle(game)
    pages = {"scene-3.html", "scene-3-2.html"}
    assert {file for file in printed if file.startswith("scene")} == pages
    written = {name for name, _ in inodes().items() - before.items()}
    assert written == {*pages, "scene-3-2.js", "index.html", "search.html"}


def test_a_page_that_was_changed_or_lost_is_put_back(game, story):
    before = contents(story)
    (story.folder / "scene-1.html").write_bytes(before["scene-1.html"] + b"!")
    next(story.folder.glob("*.png")).unlink()
    assert contents(Chronicle(game)) == before


def test_a_changed_template_reaches_old_pages(game, story):
    (parts := game.folder / "templates" / "parts").mkdir()
    (parts / "results.html").write_text("{% macro entry(entry, speaker) %}DICE{% endmacro %}")
    game.reopen()
    assert Chronicle(game).words("scene-1.html", ".story")[1] == "Two. DICE"
