import pytest

from pbp.schedule.digest.nightly import send_now


@pytest.mark.parametrize(
    ("author", "text", "mailed"),
    [
        ("Ann", "[[belief world: Owls lie]]", []),
        ("Ann", "[[vote: Ford]]", []),
        ("Ann", "[[away until friday]]", ["qm"]),
        ("Ann", "[[claim goal upheld]]", ["qm"]),
        ("qm", "[[set Pip xp 3: a slip]]", ["ann"]),
        ("Ann", "I swear it. [[belief world: Owls lie]]", ["bob", "qm"]),
        ("Ann", "[[1d6]]", ["bob", "qm"]),
        ("Ann", "[[ooc: tea]]", ["bob", "qm"]),
        ("qm", "[[retire dead as Pip]]", ["ann", "bob"]),
    ],
)
def test_housekeeping_is_relayed_only_to_those_whom_it_touches(game, author, text, mailed):
    game.qm("[[ballot: Which way?]] [[belief goal as Pip: Cheese]]")
    game.sent()
    game.post(author, text)
    assert sorted(mail.member for mail in game.sent(kind="relay")) == mailed


def test_a_claimant_hears_of_a_denial_and_the_others_in_the_digest(game):
    claim = game.post("Ann", "[[belief goal: Cheese]] [[claim goal upheld]]").post.entries[1]
    game.sent()
    game.qm(f"[[deny {claim.id}: not yet]]")
    assert [mail.member for mail in game.sent()] == ["ann"]
    send_now(game.campaign)
    assert "not yet" in game.sent("bob")[0].text
