import pytest

from pbp.game.things import counted, item_called, kinds_in, listing, lots, singular
from pbp.refusal import Refusal


@pytest.mark.parametrize("text", ["12 arrows", "12x arrows", "arrows x12", "arrows (12)"])
def test_ways_to_write_a_number_of_things(text):
    assert counted(text) == ("arrows", 12)


@pytest.mark.parametrize("item", ["rope", "10 foot pole", "Rope (50)", "Seax 2"])
@pytest.mark.parametrize("count", [1, 3])
def test_a_listing_reads_back(item, count):
    read, number = counted(listing(item, count))
    assert (read, number or 1) == (item, count)


def test_plurals():
    pairs = (
        "wolves wolf, knives knife, thieves thief, loaves loaf, gloves glove, spearmen spearman, "
        "pennies penny, pies pie, torches torch, foxes fox, axes axe, seaxes seax, Danes Dane, "
        "glass glass, horses horse"
    )
    for plural, one in (pair.split() for pair in pairs.split(", ")):
        assert singular(plural) == one


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a bow and 12 arrows", [("bow", 1), ("arrows", 12)]),
        ("chalk,mirror;100 nails", [("chalk", 1), ("mirror", 1), ("nails", 100)]),
        ("1,000 silver, 2,500,000 ants", [("silver", 1000), ("ants", 2_500_000)]),
        ("a sword, shield, and three torches", [("sword", 1), ("shield", 1), ("torches", 3)]),
        ("Flint & Steel and a dozen eggs", [("Flint & Steel", 1), ("eggs", 12)]),
        ("two hundred nails AND twenty-four pegs", [("nails", 200), ("pegs", 24)]),
        ("a black and white cloak", [("black and white cloak", 1)]),
        ("sword, 1,000 silver", [("sword", 1), ("silver", 1000)]),
        ("bread-and-butter", [("bread-and-butter", 1)]),
        ("pack (rope, hook and nails) x2", [("pack (rope, hook and nails)", 2)]),
        ("50 ft rope, ten foot pole", [("50 ft rope", 1), ("ten foot pole", 1)]),
        ("two handed sword, two hand axes", [("two handed sword", 1), ("hand axes", 2)]),
    ],
)
def test_a_list_of_things(text, expected):
    assert lots(text) == expected


def test_a_known_name_is_not_cut_up():
    assert lots("cup and ball and rope", known=["Cup and ball"]) == [
        ("cup and ball", 1),
        ("rope", 1),
    ]


@pytest.mark.parametrize(
    ("typed", "item"),
    [
        ("sword", "Rusty sword"),
        ("belt", "Sword belt"),
        ("cookie", "Cookies"),
        ("rope", "50 ft rope"),
    ],
)
def test_an_item_goes_by_its_noun(typed, item):
    assert item_called(typed, ["Sword belt", "Rusty sword", "Cookies", "50 ft rope"], "Ann") == item


@pytest.mark.parametrize("item", ["Bow and arrows", "Quiver of 12 arrows", "Arrow case"])
def test_a_part_is_not_taken_for_the_whole(item):
    with pytest.raises(Refusal, match="no item"):
        item_called("arrow", [item], "Ann")


@pytest.mark.parametrize("item", ["Sword +1", "Pair of swords", "Sword called Biter", "Longsword"])
def test_what_counts_as_a_kind(item):
    assert kinds_in(item, ["sword"]) == ["sword"]
