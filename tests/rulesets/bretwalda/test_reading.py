import json

import pytest

from pbp.commands.characters import sheet_text
from pbp.game.splitting import Typed
from pbp.game.typed_sheet import TypedSheet
from pbp.refusal import Refusal
from pbp.rulesets.bretwalda.reading import SECTIONS, read_sheet
from tests.support.bretwalda import AELFSTAN, HOUSE, typed


def read(text):
    lines = TypedSheet(text, SECTIONS)
    return read_sheet(lines, HOUSE), [line.typed for line in lines.left_over()], lines.disagreements


def shown(game, name):
    with game.campaign.read() as tx:
        return sheet_text(tx.table(), game.sheet(name))


def test_a_forum_sheet_gives_the_rulebooks_figures(game, pbp):
    sheet = json.loads(pbp("-C", game.folder, "sheet", "show", "elfstan", "--json").stdout)
    expected = {
        "name": "Ælfstan the Tall",
        "age": 18,
        "epithet": "The Ferryman's Boy",
        "level": 1,
        "glory": 1,
        "shame": 0,
        "hp": 24,
        "max_hp": 24,
        "golden_child": "str",
        "modifiers": {"str": 3, "con": 2, "dex": 1, "int": 0, "wis": 0, "cha": 0},
        "saves": {"physical": 12, "mental": 15, "evasion": 14},
        "initiative": "1d8+1",
        "skills": {"battle-craft": 0, "exert": 1, "talk": 0},
        "talents": [],
        "inventory": {"Seax": 1, "Sword": 1, "Two days of eel pie": 1},
    }
    assert {name: sheet[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("clean", "varied"),
    [
        ("\n", "\r\n"),
        ("\n", "  \n\n"),
        (": ", ":\t"),
        (": ", " : "),
        (": ", " "),
        (": ", " - "),
        ("\n-S", "\n• S"),
        ("\n-S", "\nS"),
        ("----------\n", ""),
        ("Skills", "[b]SKILLS:[/b]"),
        ("Skills", "## Ælfstan's Skills"),
        ("Strength", "STR"),
        ("Strength", "**Strength (STR)**"),
        ("16+2 ->18 [+3]", "16 + 2 = 18 (+3)"),
        ("16+2 ->18 [+3]", "16 +2 → 18"),
        ("16+2 ->18 [+3]", "16+2 [+3]"),
        ("16 [+2]", "16 +2"),
        ("14 [+1]", "14+1"),
        ("14 [+1]\nIntelligence: 10 [+0]", "14, INT 10"),
        ("Battle-Craft: 0", "battle craft"),
        ("Exert: 1", "Exert-1"),
        ("Exert: 1", "Exert (level 1)"),
        ("Exert: 1", "Exert: +1\nSneak: -1"),
        ("Skills\nBattle-Craft: 0\nExert: 1\nTalk: 0", "Skills: Battlecraft 0, Exert 1, Talk 0"),
        ("1 of 4", "1/4"),
        ("(18)\nThe", "(age 18) - The"),
        ("-Sword\n", "-Sword\n-\n"),
        ("HP = 8 + [CON] = 24", "Hit points: 24/24"),
        ("HP = 8 + [CON] = 24", "HP = 8 + CON"),
        ("Ælfstan the Tall (18)", "Name: Ælfstan the Tall\nAge: 18"),
    ],
)
def test_a_sheet_reads_the_same_however_it_is_typed(clean, varied):
    sheet, notes, disagreements = read(AELFSTAN.replace(clean, varied))
    assert sheet.dump() == read(AELFSTAN)[0].dump()
    assert (notes, disagreements) == ([], [])


@pytest.mark.parametrize("title", ["Bretwalda Rules / Char Sheet", "The Fens, spring", "BRETWALDA"])
def test_a_title_is_not_the_name(title):
    sheet, notes, _ = read(f"{title}\n\n{AELFSTAN}")
    assert (sheet.name, sheet.epithet, notes) == ("Ælfstan the Tall", "The Ferryman's Boy", [title])


def test_rules_pasted_under_a_sheet_are_notes_but_its_talent_is_found():
    talk = "A hero has one such gift or another, as the QM sees fit, and never two in one level."
    rules = ["Hunt: For taking game.", "Physical: Against poison", talk]
    sheet, notes, _ = read(
        f"{AELFSTAN}-----\n{rules[0]}\n{rules[1]}\n-----\nTalents\n{talk}\n"
        "Elfstan’s Talents\nSwift of Hand: He strikes first."
    )
    assert (sheet.talent_names, sheet.swift, notes) == (["Swift of Hand"], True, rules)
    assert "hunt" not in sheet.skills


@pytest.mark.parametrize(
    ("right", "wrong", "report"),
    [
        (
            "14 [+1]",
            "14 [+2]",
            "Line 9 gives the Dexterity modifier as +2, but the rules make it +1",
        ),
        ("14 [+1]", "14 -1", "the Dexterity modifier as -1"),
        ("->18", "->17", "Strength as 17, but the rules make it 18"),
        ("= 24", "= 10", "full hit points as 10, but the rules make it 24"),
        ("1 of 4", "1 of 5", "for level 2 as 5, but the rules make it 4"),
        ("Skills", "Saves: Physical 11\nSkills", "Physical save as 11, but the rules make it 12"),
        ("Skills", "Initiative: +3\nSkills", "initiative as 1d8+3, but the rules make it 1d8+1"),
    ],
)
def test_a_figure_that_disagrees_is_reported_and_the_rules_win(right, wrong, report):
    sheet, _, (disagreement,) = read(AELFSTAN.replace(right, wrong))
    assert report in disagreement
    assert sheet.dump() == read(AELFSTAN)[0].dump()


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("Wisdom: 9 [+0]\n", "", "no score for Wisdom"),
        ("Wisdom: 9 [+0]", "Wisdom: 9\nWIS: 12", "already given as 9"),
        ("16 [+2]", "16+2", "the modifier or Golden child"),
        ("Exert: 1", "Exret: 1", "Line 17 .* Did you mean “exert”"),
        ("Exert: 1", "Exert: 1 or 2", "its level alone"),
        ("1 of 4", "lots", "should have a number"),
        ("Ælfstan the Tall (18)\nThe Ferryman's Boy\n", "", "has no name"),
    ],
)
def test_a_sheet_that_cannot_be_read_names_the_cause(right, wrong, words):
    with pytest.raises(Refusal, match=words):
        read(AELFSTAN.replace(right, wrong))


@pytest.mark.parametrize("line", ["STR: 81", "STR: 10\nLevel: 0", "STR: 10\nDamage: claws"])
def test_an_impossible_figure_is_refused(game, line):
    text = typed("Odd").replace("STR: 10", line)
    assert "cannot be right" in game.refused("qm", f"[[sheet import npc: {text}]]")


@pytest.mark.parametrize(
    ("lines", "level", "hp", "max_hp"),
    [
        (["Glory: 9", "HP: 12 of 25"], 3, 12, 25),
        (["Glory: 4 of 10", "Shame: 2 of 2", "HP: 21"], 2, 21, 21),
        (["Glory: 5 of 6", "Shame: 2 of 2"], 1, 18, 18),
        (["Level 4", "Max HP: 30", "HP: 7"], 4, 7, 30),
        (["Level: 3"], 3, 20, 20),
    ],
)
def test_the_level_and_its_hit_points(lines, level, hp, max_hp):
    sheet, _, _ = read(typed("Oswin", *lines))
    assert (sheet.level, sheet.hp, sheet.max_hp) == (level, hp, max_hp)


def test_prose_under_a_list_is_a_note():
    story = "He was found in the reeds as a child."
    for sheet in (AELFSTAN, AELFSTAN.replace("\n-S", "\nS").replace("-Two", "Two")):
        hero, notes, _ = read(sheet + story)
        assert (len(hero.inventory), notes) == (3, [story])


def test_quantities_are_counted():
    items = ["12 arrows", "Torch x3", "Eggs (6)", "Nails: 40", "Rope", "Rope", "Strength: a charm"]
    sheet, _, _ = read(typed("Oswin", "Gear", *(f"- {item}" for item in items)))
    assert list(sheet.inventory.values()) == [12, 3, 6, 40, 2, 1]


@pytest.mark.parametrize("glory", [0, 5, 130])
def test_a_shown_sheet_imports_back_unchanged_even_into_a_new_game(game, new_game, glory):
    game.import_sheet("Ann", f"A title for the sheet\n{AELFSTAN}Notes\nLevel 9 one day\n-Seax")
    game.qm(
        "[[talent Aelfstan wary: Owl's Eyes: sees at night]] [[shame Aelfstan 3]] "
        "[[atone Aelfstan]] [[harm Aelfstan 5]] [[set Aelfstan defence 9: mail]] "
        f"[[set Aelfstan glory {glory}: sagas]] [[award Aelfstan dice 2]] "
        "[[set Aelfstan aliases Alf: short]] [[set Aelfstan damage 1d4: fists]]"
    )
    game.post("Ann", "[[take 9 arrows, 1 10 foot pole, skills]] [[belief goal: Cross | Swim]]")
    before, text = game.sheet("Alf"), shown(game, "Alf")
    for table in (game, new_game("bretwalda")):
        result = table.import_sheet("Ann", text)
        assert len(result.post.entries[0].notes) == 1, result.text
        assert table.sheet("Alf").dump() == before.dump()
        assert shown(table, "Alf") == text


def test_an_empty_sheet_imports_back_too(game):
    game.import_sheet("npc", typed("Name: Old Ceorl: the sheet-maker"))
    before = game.sheet("Old Ceorl")
    game.import_sheet("npc", shown(game, "Old Ceorl"))
    assert game.sheet("Old Ceorl") == before


# Importing again


@pytest.fixture
def veteran(game):
    """Ælfstan at level 3, with 31 of 35 hit points, 1 Shame, a Talent and two beliefs."""
    game.qm("[[talent Aelfstan: Iron Will]] [[award Aelfstan glory 7]]", dice=[3, 4])
    game.qm("[[shame Aelfstan]] [[harm Aelfstan 4]] [[set Aelfstan defence 9: mail]]")
    game.post("Ann", "[[belief goal: The boar must die]] [[belief world: Wyrd is fickle]]")
    return game


def import_again(game, text):
    return game.qm([Typed(f"sheet import Ann: {text}")], dice=[])


@pytest.mark.parametrize(
    "lines",
    ["", "Glory: 8", "Level: 1", "Level: 3", "HP = 8 + [CON] = 24", "HP: 35", "Talents: Iron Will"],
)
def test_importing_again_rolls_nothing_and_keeps_what_is_not_mentioned(veteran, lines):
    before = veteran.sheet("Aelfstan")
    import_again(veteran, typed(before.name, lines, **before.attributes))
    assert veteran.sheet("Aelfstan").dump() == before.dump()
    assert (before.level, before.hp, before.max_hp, before.shame) == (3, 31, 35, 1)


def test_importing_again_changes_what_is_mentioned(veteran):
    lines = ["Shame: 0", "Comrade: Hild is true", "World: none", "Goal: (none yet)", "Gear: none"]
    import_again(veteran, typed("Ælfstan the Tall", *lines, con=17))
    hero = veteran.sheet("Aelfstan")
    assert (hero.level, hero.hp, hero.max_hp) == (3, 32, 36)
    assert (hero.shame, hero.lifetime_shame, hero.inventory) == (0, 1, {})
    assert set(hero.beliefs) == {"goal", "comrade"}


def test_a_sheet_with_less_glory_takes_back_the_levels(veteran):
    import_again(veteran, AELFSTAN)
    hero = veteran.sheet("Aelfstan")
    assert (hero.level, hero.glory, hero.max_hp) == (1, 1, 24)


def test_stray_lines_join_the_notes_and_a_section_replaces_them(game):
    for lines in ("Eyes: grey", "Hair: red", "Eyes: grey"):
        import_again(game, typed("Ælfstan the Tall", lines))
    assert game.sheet("Aelfstan").notes == ["Eyes: grey", "Hair: red"]
    import_again(game, typed("Ælfstan the Tall", "Notes", "Owes a pig"))
    assert game.sheet("Aelfstan").notes == ["Owes a pig"]


def test_a_line_set_apart_over_a_name_with_no_age_is_asked_about():
    rest = AELFSTAN.split("\n", 1)[1]
    with pytest.raises(Refusal, match="could be this or line 4"):
        read(f"The Boar of Ashdown\n=====\n\nÆlfstan\n{rest}")
    assert read(f"Ælfstan\nAge: 17\n{rest}")[0].name == "Ælfstan"
