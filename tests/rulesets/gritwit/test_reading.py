import json

import pytest

from pbp.game.splitting import Typed
from tests.support.gritwit import party

SHEET = """\
Odile Marsh
Class: Magic-User
Silver: 1200

Attributes
STR: 16
DEX: 11
CON: 9
CHA: 7
INT: 15
WIS: 12

Skills
Arcana: 3
Herb lore: 2

Spells
- Speed: the hare’s own
- Witchlight

Beliefs
Goal: The well is cursed | I will go down it

Inventory
- Staff
- Candle x2
- 50 ft rope
"""
ATTRIBUTES = "STR: 16\nDEX: 11\nCON: 9\nCHA: 7\nINT: 15\nWIS: 12"
SKILLS = "Skills\nArcana: 3\nHerb lore: 2"
INVENTORY = "Inventory\n- Staff\n- Candle x2\n- 50 ft rope"


@pytest.fixture
def game(new_game):
    return new_game("gritwit")


def refusal(game, text):
    return game.refused("qm", [Typed(f"sheet import Ann: {text}")])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("Odile Marsh", "The Salt Road\n=====\n\nOdile Marsh"),
        ("Odile Marsh", "Character sheet\nName: Odile Marsh"),
        ("\n", "  \r\n\r\n"),
        ("Class: Magic-User", "[b]CLASS :[/b]  magic user"),
        ("Silver: 1200", "Silver 1,200"),
        (ATTRIBUTES, "str 16  dex 11  con 9\ncha 7 | int 15 | wis 12"),
        ("Attributes\nSTR: 16", "STATS:\n* Strength (STR) - 16"),
        (SKILLS, "Skills: Arcana 3, Herb Lore"),
        (SKILLS, "## Skills\n- ARCANA (3)\n- Herb lore, rank 2"),
        (SKILLS, "Skills\nArcana 3-in-6, Herb lore 2/6"),
        (INVENTORY, "Equipment: Staff, 2 Candle, 50 ft rope"),
        (INVENTORY, "Gear\nStaff\nCandle (2)\n50 ft rope\n12 coin purses\nSilver: 1200\nGlory: 0"),
    ],
)
def test_a_sheet_reads_the_same_however_it_is_typed(game, old, new):
    result = game.import_sheet("Ann", SHEET.replace(old, new))
    odile = game.sheet("Odile Marsh")
    assert (odile.class_, odile.silver) == ("magic-user", 1200)
    assert list(odile.attributes.values()) == [16, 11, 9, 7, 15, 12]
    assert odile.skills == {"arcana": 3, "herb lore": 2}
    assert odile.specials == ["Speed: the hare’s own", "Witchlight"]
    assert odile.inventory == {"Staff": 1, "Candle": 2, "50 ft rope": 1}
    assert "disagrees" not in result


def test_other_lines_are_kept_as_notes(game):
    result = game.import_sheet("Ann", SHEET.replace("Silver", "Age: 61\nSilver") + "Drawn by Ann")
    assert game.sheet("Odile").notes == ["Age: 61", "Drawn by Ann"]
    assert "Line 3: Age: 61" in result


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("Silver", "Grit: 3d6\nSilver", "Line 3 gives Grit as 3d6, but the rules make it 2d6"),
        ("Silver", "Speed: 3\nSilver", "gives the speed as 3, but the rules make it 4"),
        ("Silver", "Wounds: 1/3\nSilver", "Wound limit as 3, but the rules make it 2"),
        ("Silver", "Wounds: 2\nSilver", "which is death"),
        ("Silver", "Prime Requisite: STR\nSilver", "not a Prime Requisite"),
        ("INT: 15", "INT: 3", "2 skills, and the skill limit is 1"),
        ("Arcana: 3", "Arcana: 6", "outside 2 to 5"),
        ("Magic-User", "Hopeless", "special limit is 0"),
        ("Magic-User", "Hopeless", "2d6 cannot roll"),
        ("1200", "1201", "load is 17, over the capacity of 16: disadvantage"),
    ],
)
def test_figures_that_disagree_and_limits_passed_are_reported(game, old, new, report):
    assert report in game.import_sheet("Ann", SHEET.replace(old, new))


def test_a_shared_initial_is_reported(game):
    game.import_sheet("Ann", SHEET)
    assert "same letter" not in game.import_sheet("Ann", SHEET)
    assert "same letter" in game.import_sheet("Bob", SHEET.replace("Odile", "Osk"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Odile Marsh\n", "", "no name"),
        ("Class: Magic-User\n", "", "no class"),
        ("Magic-User", "Bardd", "Did you mean “bard”"),
        ("CON: 9\n", "", "lacks CON"),
        ("CON: 9", "CON: 90", "from 1 to 30"),
        ("CON: 9", "CON: 9\nCON: 10", "already given"),
        ("Arcana: 3", "Arcana: 30", "a rank should be"),
        ("Arcana: 3", "Arcana: good", "a skill and its rank"),
        ("1200", "-5", "whole number"),
        ("1200", "12.5", "whole number"),
        ("- Staff", "- 30 silver", "other silver"),
    ],
)
def test_a_sheet_that_cannot_be_read_names_the_cause(game, old, new, cause):
    assert cause in refusal(game, SHEET.replace(old, new))


def test_a_played_sheet_imports_back_into_a_fresh_campaign(game, new_game, pbp):
    game.import_sheet("Ann", SHEET + "Owes the miller.")
    game.post("Ann", '[[hire Tam]] [[pay 900]] [[take "Book: old songs", map (2 of 3)]]')
    game.qm("[[wound Odile]] [[award Odile goal fulfilled]] [[set Odile prime_requisite wis: vow]]")
    fresh = new_game("gritwit")
    shown = pbp("-C", game.folder, "sheet", "show", "Odile").output
    assert "disagrees" not in fresh.import_sheet("Ann", shown)
    assert fresh.sheet("Odile") == game.sheet("Odile")


def test_the_json_has_the_derived_values(game, pbp):
    game.import_sheet("Ann", SHEET)
    shown = json.loads(pbp("-C", game.folder, "sheet", "show", "Odile", "--json").output)
    expected = {
        "class": "magic-user",
        "skills": {"arcana": 3, "herb lore": 2},
        "grit_dice": 2,
        "wit_dice": 2,
        "capacity": 16,
        "speed": 4,
        "wound_limit": 2,
        "concession_limit": 2,
        "skill_limit": 5,
        "special_limit": 5,
    }
    assert {name: shown[name] for name in expected} == expected


def test_importing_again_changes_only_what_is_mentioned(new_game):
    game = party(new_game)
    game.qm("[[wound Hob]] [[hire Wat as Hob]] [[special as Hob: Hold the Door]]")
    game.qm("[[set Hob prime_requisite dex: by choice]]")
    before = game.sheet("Hob").dump()
    bare = "Hob Tanner\nClass: Fighter\nSTR 15, DEX 9, CON 14, CHA 8, INT 7, WIS 6\n"
    game.import_sheet("Bob", bare)
    assert game.sheet("Hob").dump() == before
    game.import_sheet("Bob", bare + "Followers: none\nWounds: 0\nSilver: 0")
    assert game.sheet("Hob").dump() == before | {"followers": [], "wounds": 0, "silver": 0}
