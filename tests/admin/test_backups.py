import json
import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest

from pbp.admin import backup_file, backups
from pbp.admin.restoring import restore
from pbp.app import open_campaign
from pbp.refusal import Refusal


@pytest.fixture
def backup(game, tmp_path):
    backups.back_up(game.campaign, path := tmp_path / "backup.zip")
    return path


def repack(path, edit):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files.pop(backup_file.MANIFEST))
    edit(files, manifest)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {backup_file.MANIFEST: json.dumps(manifest), **files}.items():
            archive.writestr(name, content)


def spoil_database(game):
    game.campaign.database.close()
    with closing(sqlite3.connect(path := game.folder / "campaign.sqlite")) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'link'").fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


def test_a_backup_brings_back_the_whole_campaign(pbp, game, tmp_path):
    game.post("Ann", "Up I go. [[dare climbing]] [[whisper qm: I am scared]]")
    pbp("-C", game.folder, "backup", file := tmp_path / "any name")
    said = pbp("restore", file, copy := tmp_path / "new" / "copy").output
    assert "Stop the original" in said
    for name in ("campaign.toml", "templates/notes/toy.txt"):
        assert (copy / name).read_bytes() == (game.folder / name).read_bytes()
    for command in (("log", "--json"), ("sheet", "show", "Pip")):
        assert pbp("-C", copy, *command).output == pbp("-C", game.folder, *command).output
    assert not any(path.stat().st_mode & 0o077 for path in (file, copy, copy / "campaign.sqlite"))


def test_a_backup_taken_during_play_is_consistent(game, tmp_path):
    def play():
        while not done.is_set():
            game.post("Ann", "[[1d6]] [[1d8]]")

    done = threading.Event()
    game.post("Ann", "[[1d6]] [[1d8]]")
    (player := threading.Thread(target=play)).start()
    try:
        for number in range(3):
            backups.back_up(game.campaign, tmp_path / f"{number}.zip")
    finally:
        done.set()
        player.join()
    for number in range(3):
        with zipfile.ZipFile(tmp_path / f"{number}.zip") as archive:
            path = archive.extract("campaign.sqlite", tmp_path / str(number))
        with closing(sqlite3.connect(path)) as db:
            posts, rolls, receipts = (
                db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
                for rows in ("post WHERE author = 'ann'", "link", "outbound WHERE kind = 'receipt'")
            )
        assert rolls == 2 * posts == 2 * receipts > 0


def test_a_backup_replaces_only_a_backup_of_the_same_game(game, new_game, backup):
    backups.back_up(game.campaign, backup)
    other = new_game()
    for path in (backup, other.folder / "campaign.toml"):
        before = path.read_bytes()
        with pytest.raises(Refusal, match="not a backup of this campaign"):
            backups.back_up(other.campaign, path)
        assert path.read_bytes() == before


def test_a_damaged_game_does_not_spoil_a_good_backup(game, backup):
    before, beside = backup.read_bytes(), set(backup.parent.iterdir())
    spoil_database(game)
    with pytest.raises(Refusal, match="is damaged"):
        backups.back_up(game.campaign, backup)
    assert (backup.read_bytes(), set(backup.parent.iterdir())) == (before, beside)


def test_one_backup_a_night_and_the_latest_are_kept(game):
    backups.keep_nightly(game.campaign)
    assert backups.nightly(game.folder) == []
    game.wait(hours=10)
    for _ in range(9):
        backups.keep_nightly(game.campaign)
        latest = backups.nightly(game.folder)[-1].stat()
        game.wait(hours=12)
        backups.keep_nightly(game.campaign)
        assert backups.nightly(game.folder)[-1].stat() == latest
        game.wait(hours=12)
    kept = sorted(path.name for path in (game.folder / "backups").iterdir())
    assert kept == [f"nightly-2027-03-{day:02}.zip" for day in range(3, 10)]


def test_another_games_nightly_backups_are_never_pruned(game, new_game):
    (game.folder / "backups").mkdir()
    backups.back_up(new_game().campaign, lost := game.folder / "backups/nightly-2020-01-01.zip")
    for _ in range(backups.NIGHTS_KEPT + 1):
        game.wait(days=1)
        backups.keep_nightly(game.campaign)
    assert lost.exists()


def test_the_qm_is_told_once_of_a_nightly_backup_that_fails(game):
    (game.folder / "backups").write_text("in the way")
    game.sent()
    game.wait(hours=10)
    for _ in range(2):
        backups.keep_nightly(game.campaign)
    (notice,) = game.sent()
    assert (notice.member, notice.message["Subject"]) == ("qm", "[Test] The nightly backup failed")


def test_a_restore_never_overwrites_a_game(game, backup):
    game.post("Ann", "Later.")
    with pytest.raises(Refusal, match="already a campaign"):
        restore(backup, game.folder, open_campaign)
    (game.folder / "campaign.toml").unlink()
    with pytest.raises(Refusal, match="already a campaign"):
        restore(backup, game.folder, open_campaign)
    with game.campaign.read() as tx:
        assert tx.ledger.last_post == 5


def adding(name):
    return lambda files, manifest: (files.update({name: "x"}), manifest["files"].append(name))


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (adding("../escaped"), "which no pbp backup does"),
        (adding("templates/../../escaped"), "which no pbp backup does"),
        (adding("templates\\..\\..\\escaped"), "which no pbp backup does"),
        (adding("campaign.sqlite-wal"), "which no pbp backup does"),
        (lambda files, manifest: files.update({"../escaped": "x"}), "not those that were backed"),
        (lambda files, manifest: files.pop("templates/notes/toy.txt"), "not those that were"),
        (
            lambda files, manifest: manifest.update(schema_version="9999", made="in a new form"),
            "newer",
        ),
        (lambda files, manifest: manifest.clear(), "manifest cannot be read"),
        (lambda files, manifest: files.update({"campaign.sqlite": "x" * 999}), "not a database"),
        (lambda files, manifest: files.update({"campaign.sqlite": ""}), "is empty"),
        (lambda files, manifest: files.update({"campaign.toml": "?"}), "its campaign.toml: "),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(backup, tmp_path, edit, says):
    repack(backup, edit)
    before = set(tmp_path.rglob("*"))
    with pytest.raises(Refusal, match=says):
        restore(backup, tmp_path / "new" / "copy", open_campaign)
    assert set(tmp_path.rglob("*")) == before


def test_a_file_that_is_cut_short_altered_or_foreign_is_refused(backup, tmp_path):
    whole = backup.read_bytes()
    with zipfile.ZipFile(backup, "w") as foreign:
        foreign.writestr("holiday.jpg", "")
    middle = len(whole) // 2
    altered = whole[:middle] + b"x" * 64 + whole[middle + 64 :]
    for content in (backup.read_bytes(), b"", b"Dear Ann", whole[:middle], whole[middle:], altered):
        backup.write_bytes(content)
        with pytest.raises(Refusal, match="not a pbp backup"):
            restore(backup, tmp_path / "copy", open_campaign)
        assert not (tmp_path / "copy").exists()
