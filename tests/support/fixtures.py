"""Fixtures for playing."""

import os
import secrets
from random import Random

import pytest
from click.testing import CliRunner

from pbp.cli.main import main
from tests.support.game import Game


@pytest.fixture(autouse=True)
def _clean_environment(monkeypatch):
    for name in ("CAMPAIGN", "IMAP", "SMTP", "PASSWORD", "DEBUG"):
        monkeypatch.delenv(f"PBP_{name}", raising=False)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    # A test that wants DNS starts its own. No look-up may leave the machine.
    monkeypatch.setenv("PBP_NAMESERVER", "127.0.0.1:9")


@pytest.fixture(autouse=True)
def _seeded(monkeypatch, request):
    """Dice follow from seeds, keys and ids, all made by `secrets`. PBP_TEST_SEED varies them."""
    chance = Random(f"{request.node.nodeid} {os.environ.get('PBP_TEST_SEED', '')}")
    monkeypatch.setattr(secrets, "token_bytes", lambda size=None: chance.randbytes(size or 32))


@pytest.fixture
def new_game(tmp_path):
    """Makes a Game, taking its arguments."""
    games = []

    def make(*args, **settings):
        games.append(Game(tmp_path / f"game{len(games)}", *args, **settings))
        return games[-1]

    yield make
    for game in games:
        game.campaign.database.close()


@pytest.fixture
def game(new_game):
    """The toy ruleset: Ann plays Pip, who can climb, and Bob plays Tansy."""
    game = new_game()
    game.import_sheet("Ann", "Pip Underleaf\nKnacks\n- climbing")
    game.import_sheet("Bob", "Tansy")
    return game


@pytest.fixture
def pbp():
    """Runs the command line, and checks its exit status."""

    def run(*args, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, args)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        assert "pbp has a fault" not in result.output
        return result

    return run
