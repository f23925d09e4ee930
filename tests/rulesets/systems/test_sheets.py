import json

import pytest

from tests.support.systems import WYN, numbers

SHOWN = {
    "stats": {"bold": 1, "sly": -1},
    "rank": 2,
    "hurt": {"now": 0, "max": 5},
    "charms": {"now": 2, "max": 3},
    "stamina": 5,
    "pack": ["sling", "12 stones"],
    "manner": "dour",
    "notes": [],
}
AS_TYPED = [
    WYN,
    "**Wyn Ash**\n\nSTATS: bold +1, SLY −1\nrank = 2\nCharms 2/3\nmanner: dour\n"
    "Pack\n* sling\n* 12 stones",
    "Wyn Ash\nPack:\nsling, 12 stones\n+1 Bold, -1 Sly\n| Rank | 2 |\nCharms: 2\nManner: dour",
]


def test_a_sheet_reads_the_same_however_it_is_typed(new_game, playing, pbp):
    for text in AS_TYPED:
        shown = json.loads(pbp("-C", playing(sheet=text).folder, "sheet", "Wyn", "--json").output)
        assert {name: shown[name] for name in SHOWN} == SHOWN, text


def test_a_line_that_cannot_be_right_is_named(game):
    for line, cause in {
        "Bold: high": "Bold should be a whole number",
        "Bold: 1.5": "Bold should be a whole number",
        "Charms: 4": "Charms can be at most 3",
        "Rank 2\nRank: 3": "line 2 says otherwise",
    }.items():
        assert cause in game.refused("qm", f"[[sheet import Bob: Cole\n{line}]]")
    reply = game.import_sheet("Bob", "Cole\nStamina: 9\nAge: 30")
    assert "gives Stamina as 9, but the rules make it 3" in reply and "Age: 30" in reply


def test_the_blank_sheet_can_be_filled_in_and_sent_back(game):
    blank = game.post("Bob", "[[create]]").post.entries[0].notes[0].text
    game.post(
        "Bob", blank[blank.index("[[") :].replace("Name:", "Name: Cole").replace("ld 0", "ld 2")
    )
    assert numbers(game, "Cole").items() >= {"bold": 2, "charms": 3, "stamina": 5}.items()


def test_a_player_makes_and_keeps_a_sheet_by_mail_in_the_open(game):
    assert game.mail("Bob", "[[create: Cole Reed; bold 2, sly 1; Pack: rope, 3 pies]]") == "played"
    game.sent()
    game.mail(
        "Bob", "Ow! [[mark hurt 9]] [[spend 1 charms]] [[drop pie]] [[update: Manner: sunny]]"
    )
    (mail,) = game.sent("ann")
    assert "Hurt +5, now 5 of 5" in mail.text and "manner is sunny" in mail.text
    game.post("Bob", "[[clear hurt]] [[take 2 pies, lamp]]")
    assert (numbers(game, "Bob")["hurt"], numbers(game, "Bob")["charms"]) == (0, 2)
    assert game.sheet("Bob").words("pack") == ["rope", "4 pies", "lamp"]
    for command, cause in {
        "mark charms 1": "say which way",
        "spend 3 charms": "has 2",
        "gain 5 xp": "Only the QM",
        "update: xp 5": "no place",
        "mark stamina": "work out stamina",
        "mark hurt as Wyn": "not your character",
    }.items():
        assert cause in game.refused("Bob", f"[[{command}]]")


@pytest.mark.parametrize("field", ["bold", "stats.bold"])
def test_the_qm_sets_a_value(game, field):
    assert "(it was 1)" in game.qm(
        f"[[set Wyn {field} 3: grew]] [[set Wyn pack axe, rope: robbed]]"
    )
    assert (numbers(game)["stamina"], game.sheet("Wyn").words("pack")) == (7, ["axe", "rope"])


def test_words_from_a_private_thread_wait_before_going_on_a_sheet(game):
    game.post("Ann", "[[take stolen crown]] [[update: Manner: guilty]]", to="qm")
    assert (game.sheet("Ann").words("pack")[-1], game.sheet("Ann").words("manner")) == (
        "12 stones",
        "dour",
    )
