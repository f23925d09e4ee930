import pytest

from tests.support.systems import HILLFOLK, WYN


@pytest.fixture
def playing(new_game, tmp_path):
    """Makes a game from the text of a system, in which Ann has this sheet."""

    def make(text=HILLFOLK, sheet=WYN):
        (path := tmp_path / "mine.toml").write_text(text, encoding="utf-8")
        game = new_game(str(path))
        game.import_sheet("Ann", sheet)
        return game

    return make


@pytest.fixture
def game(playing):
    return playing()
