"""Exporting from the shell, into folders that are not empty."""

import pytest

from tests.support.chronicle import post_picture


@pytest.fixture
def export(game, pbp, tmp_path):
    return lambda *args, **expected: pbp(
        "-C", game.folder, "export", "html", tmp_path / "site", *args, **expected
    )


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    return tmp_path / "site"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def test_the_public_copy_leaves_nothing_of_a_players(game, export, site):
    game.post("Ann", "[[whisper qm: I ate the cheese]]")
    game.qm("[[scene: The Larder]] The cheese is gone.")
    assert "Ann’s own copy" in export("--as", "ann").output
    assert b"I ate" in contents(site)["scene-0.html"]

    assert "Wrote 1 post in 1 scene." in export().output
    assert "scene-0.html" not in contents(site)
    assert not any(b"I ate" in content for content in contents(site).values())


def test_another_games_pages_and_pictures_are_cleared(game, new_game, pbp, export, site, tmp_path):
    post_picture(game, "A map.")
    export()
    other = new_game()
    for folder in site, tmp_path / "new" / "folder":
        pbp("-C", other.folder, "export", "html", folder)
    assert contents(site) == contents(tmp_path / "new" / "folder")


def test_other_files_are_left_alone(export, site):
    theirs = {"CNAME": b"example.org", "scene-9.html": b"<p>Mine", "map.png": b"\x89PNG"}
    for name, content in theirs.items():
        (site / name).write_bytes(content)
    (site / "about.html").mkdir()
    export()
    theirs["saved.html"] = contents(site)["index.html"]
    (site / "saved.html").write_bytes(theirs["saved.html"])
    export()
    assert theirs.items() < contents(site).items()


@pytest.mark.parametrize("name", ["index.html", "Index.HTML"])
def test_a_file_in_the_way_stops_the_export_and_nothing_changes(export, site, name):
    export()
    (site / "index.html").unlink()
    (site / name).write_text("My home page")
    before = contents(site)
    assert f"{name} is not part of a chronicle" in export(status=1).stderr
    assert contents(site) == before


def test_a_link_in_the_way_is_not_written_through(export, site, tmp_path):
    (site / "index.html").symlink_to(tmp_path / "elsewhere")
    export(status=1)
    assert not (tmp_path / "elsewhere").exists()


def test_an_unknown_reader_is_refused(export, site):
    assert "Zed" in export("--as", "Zed", status=1).stderr
    assert not contents(site)
