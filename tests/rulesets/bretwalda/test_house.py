from pathlib import Path

import pytest

from pbp.campaign import settings
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.house import HouseRules
from tests.support.bretwalda import HOUSE

ROOT = Path(__file__).parents[3]


def house(**written):
    usual = {"name": "T", "rules": "bretwalda", "address": "g@x.test", "qm": "q@x.test"}
    return settings.validated({**usual, "house": written}).house


def test_the_modifier_of_every_score():
    modifiers = [HOUSE.modifier(score) for score in range(3, 19)]
    assert modifiers == [-3, -2, -2, -2, -1, -1, 0, 0, 0, 0, 1, 1, 2, 2, 2, 3]
    assert (HOUSE.modifier(1), HOUSE.modifier(25)) == (-3, 3)


def test_rules_are_read_in_any_letter_case_and_a_table_may_be_partial():
    rules = house(
        Skill_Attributes={"BattleCraft": "Dexterity"},
        WEAPONS={"War Hammer": "D10", "Sword": "2d4"},
        ambush_tie="FOES",
        missile_weapons=["Bow", "SLING"],
    )
    assert (rules.skill_attributes["battle-craft"], rules.skill_attributes["hunt"]) == (
        "dex",
        "wis",
    )
    assert [rules.weapons[kind] for kind in ("war hammer", "sword", "axe")] == [
        "1d10",
        "2d4",
        "1d6",
    ]
    assert (rules.ambush_tie, rules.missile_weapons) == ("foes", ["bow", "sling"])


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({"skill_attributes": {"hnut": "wis"}}, "Did you mean “hunt”"),
        ({"skill_attributes": {"hunt": "luck"}}, "no attribute called “luck”"),
        ({"weapons": {"axe": "sharp"}}, "house.weapons.axe"),
        ({"weapons": {"axe": "1d6 vs 4"}}, "dice alone"),
        ({"glory_for_levels": [8, 4]}, "should rise"),
        ({"creation_dice": "1d20"}, "from 3 to 18"),
        ({"modifiers": {}}, "house.modifiers"),
    ],
)
def test_a_bad_rule_is_named(written, words):
    with pytest.raises(Refusal, match=words):
        house(**written)


def test_every_house_rule_is_explained_in_the_settings_and_the_docs():
    docs = (ROOT / "docs/bretwalda.md").read_text(encoding="utf-8")
    for name, field in HouseRules.model_fields.items():
        assert field.description
        assert f"`{name}`" in docs


def test_the_example_campaign_has_the_usual_rules_and_sound_sheets(new_game):
    example = ROOT / "campaigns/bretwalda"
    assert settings.load(example).house == HOUSE
    game = new_game("bretwalda")
    for player, file in (("Ann", "eadgyth"), ("Bob", "wulfric")):
        result = game.import_sheet(player, (example / f"sheets/{file}.txt").read_text("utf-8"))
        assert [note.kind for note in result.post.entries[0].notes] == ["characters.imported"]
    assert game.sheet("Eadgyth").wary
    assert game.sheet("Wulfric").swift
