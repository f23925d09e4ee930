"""How a fight reads in the mail, under both rulebooks."""

from selectolax.lexbor import LexborHTMLParser

from tests.support.bretwalda import AELFSTAN, HILD
from tests.support.gritwit import party


def looks(game, member):
    """The class of each blow, and of each early turn's byline, in one reader's mail."""
    pages = (LexborHTMLParser(mail.html) for mail in game.sent(member))
    found = (node for page in pages for node in page.css(".hit, .miss, .fall, .early"))
    return [node.attributes["class"].split()[-1] for node in found]


def wolves(new_game, *talents):
    """The dice put Ælfstan before Hild, and her before the wolves."""
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.import_sheet("Bob", "\n".join([HILD, *talents]))
    return game, game.qm("[[foes 2 wolves hp 9]] [[fight]]", dice=[8, 4, 2, 1])


def test_bretwaldas_hits_misses_and_falls_look_different(new_game):
    game, _ = wolves(new_game)
    game.post("Bob", "[[attack wolf 1]]")
    game.post("Ann", "[[attack wolf 1]]", dice=[6, 6, 1, 6, 6, 6])
    game.qm("[[attack Hild as wolf 2]]", dice=[1, 1])
    assert looks(game, "bob") == ["hit", "early", "fall", "miss"]


def test_grit_and_wits_hits_misses_and_falls_look_different(new_game):
    game = party(new_game)
    game.qm("[[fight wolf grit 2 score 12]]", dice=[14, 3, 10, 3, 3, 3])
    game.post("Bob", "[[attack]]")
    game.post("Ann", "[[attack]]", dice=[1, 1])
    game.qm("[[foes attack]]", dice=[20, 1, 1, 6])
    assert looks(game, "ann") == ["hit", "miss", "early", "fall"]


def test_the_order_says_why_swift_of_hand_goes_first(new_game):
    _, begun = wolves(new_game, "Talents: Swift of Hand")
    assert "→ Hild (Swift of Hand, so ahead whatever the dice)" in begun


def test_an_archer_keeps_her_bow_and_is_told_when_a_free_blow_takes_her_knife(new_game):
    game, _ = wolves(new_game)
    game.qm("[[next]] [[next Hild]]")
    game.qm("[[attack Hild as wolf 1]]", dice=[1, 1])
    game.qm("[[next]]")
    game.qm("[[next]]")
    assert "with the bow" in game.post("Bob", "[[attack wolf 1]]", dice=[1, 1])
    fled = game.qm("[[move 30 as wolf 1]]", dice=[1, 1])
    assert "with the knife (too close for the bow)" in fled


def test_an_early_attack_survives_its_heros_rename(new_game):
    game, _ = wolves(new_game)
    game.qm("[[attack wolf 1 as Hild]]")
    game.qm("[[set Hild name Mildred: she takes the veil]]")
    assert "Mildred hits Wolf 1" in game.post("Ann", "[[done]]", dice=[6, 6, 1])
