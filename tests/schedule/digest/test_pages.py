import re

import pytest

from pbp.schedule.digest import nightly, pages, sections


@pytest.mark.parametrize("text", ["[[100x 10d6]] " * 5, "龍 " * 100_000], ids=["dice", "prose"])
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


def test_after_a_busy_day_only_the_latest_of_the_mailed_posts_are_repeated(game, monkeypatch):
    monkeypatch.setattr(sections, "BUSY_DAY", 3)
    monkeypatch.setattr(sections, "LATEST", 2)
    game.post("Bob", "[[delivery digest]]")
    game.qm("[[aloud: Hear ye.]]")
    for number in range(4):
        game.qm(f"Tale {number}.")
    game.sent()
    nightly.send_now(game.campaign)
    told = {mail.member: mail.text for mail in game.sent()}
    assert re.findall(r"Tale (\d)", told["ann"]) == ["2", "3"]
    assert "The first 2 posts" in told["ann"] and "Hear ye." in told["ann"]
    assert re.findall(r"Tale (\d)", told["bob"]) == ["0", "1", "2", "3"]
