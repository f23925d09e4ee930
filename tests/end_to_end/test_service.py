"""`pbp service`, with a stand-in for the system that really starts and stops its command."""

import os
import subprocess

import pytest

from pbp.admin.service import managers, service
from pbp.refusal import Refusal


class Supervisor:
    name = "The supervisor"
    process = None

    def install(self, command):
        bare = {"HOME": os.environ["HOME"]}
        self.process = subprocess.Popen(command, env=bare, cwd="/", stderr=subprocess.DEVNULL)
        return "It runs."

    def remove(self):
        if self.process:
            self.process.terminate()
            self.process.wait()


@pytest.fixture(autouse=True)
def supervisor(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "my config"))
    monkeypatch.setattr(managers, "for_this_system", lambda folder: supervisor)
    yield (supervisor := Supervisor())
    supervisor.remove()


@pytest.fixture
def new_hosted(new_live, tmp_path, dovecot):
    (tmp_path / "password").write_text(dovecot.password)
    return lambda name: new_live(name, password_command="cat password")


def test_games_are_added_served_and_removed(pbp, new_hosted, supervisor, smtp):
    fens, saga = new_hosted("the fens"), new_hosted("saga")
    pbp("-C", fens.folder, "service", "install")
    said = pbp("service", "install", saga.folder).output
    assert f"is running:\n  {saga.folder}\n  {fens.folder}\n" in said
    fens.write("[[1d6 # leap]]")
    assert any(b"leap" in mail.raw for mail in smtp.wait_for(3, 30))
    assert "the fens: " in pbp("service", "status").output  # the end of its log

    supervisor.remove()
    assert supervisor.process.returncode == 0
    assert "It is not running" in pbp("service", "status", status=1).output
    assert "does not run" in pbp("service", "remove", "elsewhere", status=1).output
    assert "running only:\n  " + str(fens.folder) in pbp("service", "remove", saga.folder).output
    assert "stopped and removed" in pbp("-C", fens.folder, "service", "remove").output
    assert supervisor.process.poll() == 0
    assert "No game runs" in pbp("service", "status", status=1).output


def test_a_game_that_depends_on_this_shell_is_refused(pbp, live, supervisor, monkeypatch):
    assert "cannot see PBP_PASSWORD" in pbp("service", "install", live.folder, status=1).output
    monkeypatch.setenv("PBP_SMTP", "smtp://127.0.0.1:1")
    assert "cannot see PBP_SMTP" in pbp("service", "install", live.folder, status=1).output
    assert supervisor.process is None


def test_a_copy_of_a_game_is_refused(pbp, new_hosted, supervisor, tmp_path):
    game = new_hosted("saga")
    (copy := tmp_path / "copy").mkdir()
    (copy / "campaign.toml").write_bytes((game.folder / "campaign.toml").read_bytes())
    assert "both have the address" in pbp("service", "install", game.folder, copy, status=1).output
    assert supervisor.process is None


def test_a_service_that_cannot_start_says_why(pbp, new_hosted, supervisor, monkeypatch):
    game = new_hosted("saga")
    game.campaign.database.close()
    (game.folder / "campaign.sqlite").write_bytes(b"")
    start = supervisor.install
    monkeypatch.setattr(supervisor, "install", lambda run: start(run) and supervisor.process.wait())
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 0)
    assert "campaign.sqlite is empty" in pbp("service", "install", game.folder, status=1).output


def test_nothing_is_left_if_the_system_refuses(pbp, new_hosted, supervisor, monkeypatch):
    def refuse(command):
        raise Refusal("This computer has no systemctl.")

    monkeypatch.setattr(supervisor, "install", refuse)
    assert "no systemctl" in pbp("service", "install", new_hosted("saga").folder, status=1).output
    assert "No game runs" in pbp("service", "status", status=1).output
