import pytest

from pbp.reports.chronicle.masking import MASK
from tests.support.chronicle import Chronicle, post_picture


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("Write to ann.lee+rpg@hidden.example.org.", f"Write to {MASK}."),
        ("(ANN@HIDDEN.EXAMPLE)", f"({MASK})"),
        ("'o'brien@hidden.example'", f"'{MASK}'"),
        ("zoë@hidden.exämple", MASK),
        ("<ann@hidden.example>", MASK),
        ("[write](mailto:ann@hidden.example)", "write"),
        ("[list](https://lists.example/?who=ann%40hidden.example)", "list"),
        (r"ann\@hidden.example or ann&#64;hidden.example", f"{MASK} or {MASK}"),
        ("**ann**@hidden.example", f"ann{MASK}"),
        ("x" * 140 + " ann@hidden.example.org.uk and on", "x" * 140 + f" {MASK} and on"),
        ("@Bob.Smith, 3@1.50 and a@b", "@Bob.Smith, 3@1.50 and a@b"),
    ],
)
def test_addresses_in_prose_are_masked(game, typed, shown):
    game.post("Ann", typed)
    book = Chronicle(game, "Ann")
    assert book.words("scene-0.html", ".story") == [shown]
    assert "@hid" not in book
    assert "hidden.ex" not in book


def test_addresses_are_masked_wherever_else_they_were_typed(game):
    address = "ann@hidden.example"
    game.import_sheet("Bob", f"Tansy\nNotes\n- ask {address}")
    game.qm(f"[[scene: To {address}]] [[award Pip glory 1: {address}]]")
    game.post("Ann", f"[[belief goal: {address}]] [[1d6 # {address}]] [[aloud: {address}]]")
    post_picture(game, "", name=f"{address}.png")
    assert "hidden.example" not in Chronicle(game)


def test_only_links_to_the_web_are_kept(game):
    game.post("Ann", "[a](https://example.org/a) [b](notes.html) [c](//example.org) [d](tel:1)")
    book = Chronicle(game)
    assert book.words("scene-0.html", ".story") == ["a b c d"]
    assert book.words("scene-0.html", ".story a") == ["a"]
