import pytest

from pbp.email.protocol.reading import read
from pbp.email.protocol.routing import is_for

GAMES = ("me@x.test", "me+fens@x.test", "me+hills@x.test")


@pytest.mark.parametrize(
    ("fields", "taker"),
    [
        ("To: Fens <ME+Fens@x.test>", "me+fens@x.test"),
        ("To: ann@y.test\nCc: me+hills@x.test\nDelivered-To: me@x.test", "me+hills@x.test"),
        ("To: alias@y.test", "me@x.test"),
        ("Delivered-To: me@x.test\nX-Original-To: me+fens@x.test", "me+fens@x.test"),
        ("Delivered-To: me+hills@x.test\nDelivered-To: me+fens@x.test", "me+hills@x.test"),
        ("To: me+shopping@x.test", None),
    ],
)
def test_at_most_one_game_takes_a_mail(fields, taker):
    letter = read(f"From: ann@y.test\n{fields}\n\nHail".encode())
    assert [game for game in GAMES if is_for(letter, game)] == ([taker] if taker else [])
