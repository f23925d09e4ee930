import pytest

from pbp.schedule.digest import nightly, pages


@pytest.mark.parametrize("text", ["[[100x 10d6]] " * 6, "龍 " * 100_000], ids=["dice", "prose"])
def test_one_huge_post_is_cut_short_and_the_others_are_whole(game, monkeypatch, text):
    monkeypatch.setattr(pages, "MOST_PAGES", 1)
    game.post("Bob", "[[delivery digest]]")
    game.post("Ann", text)
    game.qm("The last word.")
    game.sent()
    nightly.send_now(game.campaign)
    digests = game.sent("bob")
    assert len(digests) <= 2
    told = "".join(mail.text for mail in digests)
    assert "too long for a digest" in told and "The last word." in told
