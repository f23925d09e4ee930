"""A Grit and Wit party, for tests."""

from pbp.rulesets.gritwit.sheet import Adventurer
from tests.support.game import reader

# Grit 3d6, Wit 1d6, speed 4, 4 Wounds, 1 Concession, 3 skills, 5 Deeds; a load of 3.
HOB = """\
Hob Tanner
Class: Fighter
Silver: 60
STR 15, DEX 9, CON 14, CHA 8, INT 7, WIS 6
Skills: Climbing 2
Inventory: Rusty sword, Dagger
"""
# Grit 1d6, Wit 3d6, speed 6, 1 Wound, 4 Concessions, 5 skills, 6 Polemics; a load of 1.
ISOLDE = """\
Isolde
Class: Bard
STR 4, DEX 14, CON 6, CHA 17, INT 13, WIS 13
Skills: Stealth 3, Musicianship 4
Inventory: Fiddle
"""
# An NPC, whose figures and surname are secrets.
VARN = """\
Varn the Poisoner
Class: Specialist
STR 5, DEX 17, CON 5, CHA 11, INT 11, WIS 11
Skills: Venomcraft 5
"""


def party(new_game, **house):
    """Ann plays Isolde, and Bob plays Hob."""
    game = new_game("gritwit", house=house)
    game.import_sheet("Ann", ISOLDE)
    game.import_sheet("Bob", HOB)
    return game


def adventurer(class_="specialist", silver=0, items=0, **scores):
    """A bare sheet, with 10 in every score that is not given."""
    attributes = dict.fromkeys(("str", "dex", "con", "cha", "int", "wis"), 10) | scores
    inventory = {"Brick": items} if items else {}
    return Adventurer(
        name="Anyone", class_=class_, attributes=attributes, silver=silver, inventory=inventory
    )


def seen(game, who, result):
    """A post as someone other than its author is shown it."""
    return game.campaign.templates.render("shell/post.txt", post=result.post.seen_by(reader(who)))
