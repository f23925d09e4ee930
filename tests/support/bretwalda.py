"""Bretwalda heroes to test with."""

from pbp.game.audience import OUTSIDER
from pbp.rulesets.attributes import ATTRIBUTES
from pbp.rulesets.bretwalda.battle.fight import Fight
from pbp.rulesets.bretwalda.house import HouseRules

HOUSE = HouseRules()

# STR +3, CON +2, DEX +1
AELFSTAN = """\
Ælfstan the Tall (18)
The Ferryman's Boy
Glory: 1 of 4
Shame: 0 of 0
----------
Attributes
Strength: 16+2 ->18 [+3]
Constitution: 16 [+2]
Dexterity: 14 [+1]
Intelligence: 10 [+0]
Wisdom: 9 [+0]
Charisma: 11 [+0]
HP = 8 + [CON] = 24
----------
Skills
Battle-Craft: 0
Exert: 1
Talk: 0
----------
Inventory
-Seax
-Sword
-Two days of eel pie
"""


def typed(name, *lines, **scores):
    """A sheet whose scores are 10 unless given."""
    attributes = [f"{short.upper()}: {scores.get(short, 10)}" for short in ATTRIBUTES]
    return "\n".join([name, *attributes, *lines])


# DEX +2, WIS +1, and 18 hit points
HILD = typed(
    "Hild", "Skills: Shoot 1, Hunt 0", "Inventory: Yew bow, 12 arrows, Knife", dex=15, wis=13
)


def fight_of(game):
    with game.campaign.read() as tx:
        return tx.state.get(Fight)


def who_is_up(game):
    return [game.sheet(f"@{key}").name.split(" the ")[0] for key in fight_of(game).up]


def order_of(game):
    keys = [key for place in fight_of(game).order for key in place.who]
    return [game.sheet(f"@{key}").name.split(" the ")[0] for key in keys]


def in_public(game, result):
    """The post as the other players see it. Make it the QM's, or it is already narrowed."""
    return game.campaign.templates.render("shell/post.txt", post=result.post.seen_by(OUTSIDER))
