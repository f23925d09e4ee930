import pytest

from pbp.commands.homebrew.table_rows import typed_table
from pbp.refusal import Refusal


def test_rows_are_read_as_people_type_them():
    for text in [
        "1-2 Fog, thick; 3-5 Rain; 6 3 suns",
        "Roll d6\n1–2: Fog,\nthick\n3 to 5 - Rain\n\n6. 3 suns",
        "| d6 | Sky |\n|---|:--|\n| 1-2 | Fog, thick |\n| 3-5 | Rain |\n| 6 | 3 suns |",
        "1d6\n- 2 or less: Fog, thick\n- 3-5) Rain\n- 6+ 3 suns",
    ]:
        table = typed_table("sky", None, text)
        rows = [table.row_for(total).words for total in (2, 3, 6)]
        assert (table.dice, rows) == ("1d6", ["Fog, thick", "Rain", "3 suns"]), text
    assert typed_table("x", None, "Fog, Rain, 3 suns").dice == "1d3"
    assert typed_table("x", None, "2-6 Low; 7-12 High").dice == "2d6"
    assert typed_table("x", None, "01-50 Low; 51-00 High").dice == "1d100"
    assert typed_table("x", "d66", "11-36 Low; 41-66 High").row_for(41).words == "High"
    with pytest.raises(Refusal, match="can come to 3"):
        typed_table("x", None, "1-2 Fog; 4-6 Rain")


def test_a_table_names_another_and_its_dice_are_on_the_record(game):
    game.sent()
    game.qm("[[table gem: ruby; opal]] [[table loot: 1-5 dust; 6 {2d4} of {gem}]]")
    assert not any("opal" in mail.text for mail in game.sent("ann"))
    reply = game.post("Ann", "[[table loot +1]]", [5, 1, 2, 2])
    assert "3 of opal." in reply and [roll.faces for roll in reply.rolls] == [[5], [1, 2], [2]]
    assert "Only the QM" in game.refused("Ann", "[[table loot: gold; gold]]")
    assert "circle" in game.refused("qm", "[[table gem: {loot}; opal]]")
    game.sent()
    game.qm("[[secret table gem]]", [1])
    assert game.sent("ann") == []


def test_its_dice_are_verified_like_any_others(game, pbp, tmp_path):
    game.qm("[[table loot: {1d4} gems; {1d6} coins]] [[table loot]]")
    pbp("-C", game.folder, "export", "ledger", tmp_path / "dice.json")
    assert "2 rolls" in pbp("verify", tmp_path / "dice.json").output


def test_depth_and_breadth_are_refused_before_any_dice(game):
    game.qm("[[table a: x; y]] [[table b: {a}; y]] [[table c: {b}; y]] [[table e: {c}; y]]")
    game.qm("[[table f: {e}; y]]")
    assert "5 deep" in game.refused("qm", "[[table g: {f}; y]]")
    assert "over 50 rolls" in game.refused("qm", f"[[table g: {'{e}' * 13}; y]]")


def test_a_table_written_in_private_stays_private_until_the_qm_says(game):
    game.qm("[[table traitor: Osric; Osric]]", to="qm")
    game.qm("[[table rumour: It is {traitor}; So is {traitor}]] [[table rumour]] [[table traitor]]")
    game.attempt("Ann", "[[table]] [[table traitr]] [[table rumour]]", [])
    for mail in game.sent("ann"):
        assert "Osric" not in mail.text and "traitor" not in mail.text
    game.qm("[[table traitor openly]]")
    assert "Osric" in game.sent("ann")[0].text
