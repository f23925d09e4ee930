import pytest

from tests.support.systems import sample_sheet


@pytest.fixture
def game(new_game):
    game = new_game("freeform")
    game.import_sheet("Ann", sample_sheet("freeform"))
    return game


def test_a_saved_roll_uses_the_sheet_as_it_is_now(game, pbp):
    game.post("Ann", "[[macro Axe: 1d8+{str}]] [[update: str 4]]")
    assert "axe: 1d8 (2) + 4 = 6" in game.post("Ann", "[[axe]]", [2])
    assert "wolf: 1d8 (2) + 4 + 1 = 7 vs 7" in game.post("Ann", "[[roll axe +1 vs 7: wolf]]", [2])
    assert "private #" in game.post("Ann", "[[secret axe]]", [2])
    assert "+ 4 =" in pbp("-C", game.folder, "axe", "--as", "Ann").output
    assert game.attempt("Bob", "[[axe]]", []).post.entries[0].refused
    game.post("Ann", "[[macro axe forget]]")
    assert "no saved rolls" in game.post("Ann", "[[macro]]")


def test_what_cannot_be_saved(game):
    game.post("Ann", "[[macro axe: 1d8]]")
    for command, cause in {
        "macro whisper: 1d6": "already means",
        "macro player: 1d6": "already means",
        "macro d6: 1d6": "already means",
        "macro twice: secret axe": "cannot use another",
        "macro bye: retire": "Only a roll",
        "macro bow: 1d6+{dxe}": "1d6+{dex}",
    }.items():
        assert cause in game.refused("Ann", f"[[{command}]]")


def test_a_label_saved_in_private_is_never_rolled_in_the_open(game):
    game.post("Ann", "[[macro jab: 1d4 # poisoned]]", to="qm")
    assert "poisoned" not in game.post("Ann", "[[jab]]", [1])
    assert game.attempt("Ann", "[[macro jab: 1d4 poisoned]]", to="qm").post.entries[0].refused


def test_a_call_and_a_standing_order_take_a_sheets_values(game):
    game.qm("[[call all 1d20+{dex} vs 12]]")
    assert "= 12 vs 12: success" in game.post("Ann", "[[1d20+{dex}]]", [9])
    game.post("Ann", "[[macro axe: 1d8]]")
    game.post("Ann", "[[order: I watch {1d20+{wits}} {{str}d6} {1d6+{str}+{dex} # x} {axe}]]")


def test_the_rulebooks_have_them_too(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", sample_sheet("bretwalda"))
    modifier = game.sheet("Ann").modifier("dex", game.campaign.settings.house)
    game.post("Ann", "[[macro bow: 1d8+{dex}]] [[macro track: check hunt +1]]")
    assert game.post("Ann", "[[bow]]", [4]).roll.total == 4 + modifier
    assert "Hunt" in game.post("Ann", "[[track vs 8]]", [4, 4])
