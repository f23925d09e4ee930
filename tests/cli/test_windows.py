"""What Windows needs of the command line, as far as any system can check it."""

import os
import subprocess
import sys

import pytest

from pbp.cli.main import main

AS_ON_WINDOWS = """
import os, types, click.core
click.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
from pbp.cli.main import run
run()
"""


def test_a_post_is_kept_as_typed_and_printed_in_utf_8(new_game):
    game = new_game("bretwalda")
    words = ["~", "$HOME", "%HOME%", "*", "Ōsƿald", "[[1d6 # Ōsƿald]]"]
    ran = subprocess.run(
        [sys.executable, "-c", AS_ON_WINDOWS, "-C", game.folder, "post", *words],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert "~ $HOME %HOME% * Ōsƿald" in ran.stdout.decode()


@pytest.mark.parametrize(
    ("typed", "passed"),
    [
        ("serve ~/games[1]/*", "HOME/games[1]/fens HOME/games[1]/saga"),
        ("service install ~/games[1]/s*", "install HOME/games[1]/saga"),
        ("receive --trust ~/none*.eml", "--trust HOME/none*.eml"),
        ("init ~/new --name ~", "HOME/new --name ~"),
        ("post --attach ~/map.png ~ * ~/", "--attach HOME/map.png ~ * ~/"),
        ("import https://forum.test/t/1?page=2", "https://forum.test/t/1?page=2"),
    ],
)
def test_only_paths_are_expanded(tmp_path, monkeypatch, typed, passed):
    for name in ("saga", "fens"):
        (tmp_path / "games[1]" / name).mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    ctx = main.make_context("pbp", typed.split())
    main.get_command(ctx, typed.split()[0])  # imported for the system that this really is
    monkeypatch.setattr(sys, "platform", "win32")
    *_, words = main.resolve_command(ctx, typed.split())
    assert [word.replace("\\", "/") for word in words] == [
        word.replace("HOME", tmp_path.as_posix()) for word in passed.split()
    ]


def test_the_campaigns_folder_may_start_with_a_tilde(game, pbp, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(game.folder.parent))
    assert "Ann" in pbp("-C", f"~/{game.folder.name}", "log").stdout
