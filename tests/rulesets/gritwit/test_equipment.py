import pytest

from pbp.rulesets.gritwit.items import lot
from tests.support.gritwit import VARN, party


def test_buying_spends_silver_and_fills_slots(game):
    result = game.post("Bob", "[[buy rope]] [[buy a Lantern, 3 torches]] [[buy torch x2]]")
    hob = game.sheet("Hob")
    assert hob.silver == 40
    assert hob.inventory == {"Rusty sword": 1, "Dagger": 1, "Rope": 1, "Lantern": 1, "Torch": 5}
    assert "Load 10 of 15" in result


def test_there_is_no_overspending(game):
    assert "costs 61 silver" in game.refused("Bob", "[[buy 2 swords, torch]]")
    assert "only 60" in game.refused("Bob", "[[pay 61]]")
    game.post("Bob", "[[buy 2 swords]]")
    assert game.sheet("Hob").silver == 0


@pytest.mark.parametrize(
    ("things", "why"),
    [
        ("0 rope", "should be a thing"),
        ("-1 rope", "should be a thing"),
        ("castle", "not for sale"),
        ("rope, castle", "not for sale"),
        ("100 silver", "not for sale"),
    ],
)
def test_a_bad_purchase_changes_nothing(game, things, why):
    before = game.sheet("Hob")
    assert why in game.refused("Bob", f"[[buy {things}]]")
    assert game.sheet("Hob") == before


def test_a_misspelt_item_gets_the_nearest(game):
    assert "[[buy 2 lantern]]" in game.refused("Bob", "[[buy 2 lanturn]]")


def test_the_price_list_is_the_houses(new_game):
    game = party(new_game, prices={"Pony": 55})
    assert "pony 55" in game.post("Bob", "[[prices]] [[buy pony]]")
    assert game.sheet("Hob").silver == 5


def test_things_are_taken_given_and_dropped(game):
    game.post("Bob", "[[take iron key]] [[give key, 10 silver to Isolde]] [[drop sword]]")
    assert (game.sheet("Hob").inventory, game.sheet("Hob").silver) == ({"Dagger": 1}, 50)
    assert game.sheet("Isolde").inventory == {"Fiddle": 1, "Iron key": 1}
    assert game.sheet("Isolde").silver == 10
    assert "only 1" in game.refused("Bob", "[[drop 2 daggers]]")


def test_only_the_qm_makes_silver(game):
    assert "Only the QM" in game.refused("Bob", "[[take 500 silver]]")
    assert "Haggle" in game.refused("Bob", "[[return dagger]]")
    game.qm("[[take 41 silver as Hob]]")
    assert game.sheet("Hob").purses(game.campaign.settings.house) == 2


def test_an_undone_purchase_is_refunded_whatever_was_spent_since(game):
    bought = game.post("Bob", "[[buy rope]] [[pay 7 silver: ale]]")
    game.qm(f"[[undo {bought.id}]]")
    assert game.sheet("Hob").silver == 53
    assert "Rope" not in game.sheet("Hob").inventory


@pytest.mark.parametrize(
    ("typed", "name", "quantity"),
    [
        ("3 torches", "torches", 3),
        ("3x Torch", "Torch", 3),
        ("Torch x3", "Torch", 3),
        ("Torch (3)", "Torch", 3),
        ("Torch: 3", "Torch", 3),
        ("50 ft rope", "50 ft rope", 1),
        ("Rope (50 ft)", "Rope (50 ft)", 1),
        ("50 ft rope x2", "50 ft rope", 2),
        ("Box", "Box", 1),
    ],
)
def test_quantities(typed, name, quantity):
    assert lot(typed) == (name, quantity)
    assert lot(lot(typed).as_listed) == (name, quantity)


def test_lists_as_people_write_them(game):
    game.post("Bob", "[[drop sword and dagger]] [[buy a sword, shield and 3 torches]]")
    game.qm("[[take 1,000 silver, three torches and flint and steel as Hob]]")
    hob = game.sheet("Hob")
    assert hob.inventory == {"Sword": 1, "Shield": 1, "Torch": 6, "Flint and steel": 1}
    assert hob.silver == 1012


def test_a_sheet_counts_things_as_a_command_does(game):
    game.import_sheet("npc", f"{VARN}Gear: Three torches, 1,000 silver, Bow and 2 arrows")
    varn = game.sheet("Varn")
    assert (varn.inventory, varn.silver) == ({"torches": 3, "Bow": 1, "arrows": 2}, 1000)


def test_a_sword_belt_is_no_sword(fight):
    fight.post("Ann", "[[take sword belt]]")
    assert "carries no sword" in fight.refused("Ann", "[[attack wolf sword]]")
