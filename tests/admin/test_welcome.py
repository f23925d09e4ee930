def test_a_late_joiner_is_told_of_the_game_so_far(game):
    game.qm("[[player set qm name Sam]] [[premise: Mice hold the <mill>]]")
    game.qm("[[scene: The Loft]] The owl **wakes**. <img src=x>")
    game.qm("[[scene Ann: MARK]] MARK")
    game.qm("[[player add Cy cy@players.test]]")
    (mail,) = game.sent("cy", "welcome")
    for words in ("run by Sam", "Mice hold", "Pip Underleaf (Ann)", "The Loft", "The owl wakes."):
        assert words in mail.text
        assert words in mail.html
    assert "MARK" not in mail.text + mail.html
    assert "<img" not in mail.html
    assert "<mill>" not in mail.html


def test_two_members_cannot_share_a_name(game):
    assert "already a member called Ann" in game.refused("qm", "[[player set qm called ann]]")
    game.qm("[[player set qm called Sam]]")
    assert "already a member called Sam" in game.refused("qm", "[[player add Sam s@players.test]]")
    assert "whispers to the QM" in game.post("Ann", "[[whisper Sam: psst]]")
