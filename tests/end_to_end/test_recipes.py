"""The cron recipe, as docs/hosting.md prints it."""

import os
import re
import subprocess
import sys
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from pbp.admin import backup_file
from tests.support import game as games

PAGE = Path(__file__).parents[2] / "docs" / "hosting.md"


def recipe(language):
    (block,) = re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    return block


@pytest.fixture
def home(tmp_path, dovecot, smtp, monkeypatch):
    """A home laid out as the page supposes, with a post waiting in the game's mailbox."""
    for folder in (".local/bin", ".config/pbp", "usb"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / ".local/bin/pbp").symlink_to(Path(sys.executable).with_name("pbp"))
    (tmp_path / ".config/pbp/saga.password").write_text(f"{dovecot.password}\n")
    monkeypatch.setattr(games, "MONDAY_NOON", now := datetime.now(UTC) - timedelta(minutes=1))
    game = games.Game(
        tmp_path / "games/saga",
        "bretwalda",
        ["Ann"],
        address=(address := dovecot.new_user()),
        digest_time=f"{now + timedelta(hours=1):%H:%M}",
        mail={"imap": dovecot.url, "smtp": smtp.url, **tomllib.loads(recipe("toml"))["mail"]},
    )
    dovecot.append(address, game.letter("Ann", "[[1d6 # leap]]", replying_to=game.welcomes["ann"]))
    game.campaign.database.close()
    return tmp_path


def bare_environment(home):
    kept = {name: os.environ[name] for name in ("SSL_CERT_FILE", "PBP_NAMESERVER")}
    return {"HOME": str(home), "PATH": "/usr/bin:/bin", **kept}


def was_answered(smtp):
    return any(m.recipient == "ann@players.test" and b"leap" in m.raw for m in smtp.wait_for(2, 30))


def test_the_cron_lines_answer_a_post_and_back_up_in_silence(home, smtp):
    for line in recipe("crontab").splitlines():
        command = re.fullmatch(r"(?:[\d*/,-]+ ){5}([^%]+)", line)[1]  # to cron, % is a new line
        ran = subprocess.run(
            command, shell=True, env=bare_environment(home), cwd=home, capture_output=True
        )
        assert (ran.returncode, ran.stdout, ran.stderr) == (0, b"", b"")
    assert was_answered(smtp)
    assert "campaign.sqlite" in backup_file.manifest_of(home / "usb/saga.zip").files
