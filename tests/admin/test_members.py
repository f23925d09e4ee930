def test_a_qms_crib_may_have_gaps_and_bare_commands(game):
    crib = "{% macro crib() %}\n  2d6 = a = b\n\nhelp\n{% endmacro %}"
    (game.folder / "templates/notes/toy.txt").write_text(crib)
    game.reopen()
    game.qm("[[player add Cy cy@players.test]]")
    (welcome,) = game.sent("cy", "welcome")
    lines = [line.strip() for line in welcome.text.splitlines() if line.startswith("  [[")]
    assert lines == ["[[2d6]]  a = b", "[[help]]", "[[create]]"]
