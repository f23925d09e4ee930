import pytest


@pytest.mark.parametrize("roll", ["100x 1d6", "1000d6"])
def test_a_post_stops_rolling_at_its_limit_and_the_next_starts_afresh(game, roll):
    entries = game.attempt("Ann", f"[[{roll}]] " * 7).post.entries
    assert [entry.refused for entry in entries] == [False] * 5 + [True] * 2
    assert "500 rolls, with 5,000 dice" in entries[-1].notes[0].text
    assert not entries[-1].draws
    assert game.post("Ann", "[[1d6]]").post.entries[0].rolls
