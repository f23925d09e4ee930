"""A small system of a QM's own, and a game of it."""

from pbp.campaign.bundled import bundled

HILLFOLK = """
name = "Hillfolk"

[fields]
stats = { kind = "group", names = ["bold", "sly"], default = 0 }
rank = { kind = "number", default = 1 }
hurt = { kind = "meter", max = "stamina" }
charms = { kind = "meter", max = 3, start = "full" }
scars = { kind = "number" }
pack = { kind = "list" }
manner = { kind = "text" }

[derived]
stamina = "3 + max(0, bold) + rank // 2"

[rolls.risk]
pick = "stats"
dice = "2d6+{it + mod}"
outcomes = [
  { when = "total >= 10", say = "Clean", success = true },
  { when = "total >= 7", say = "Messy", success = true },
  { say = "Scarred", success = false, add = { scars = 1 } },
]

[rolls.wish]
cost = { charms = 2 }
dice = "1d6"

[tables.sky]
rows = { "1-4" = "Cloud", "5-6" = "Snow for {1d4} days" }
"""
WYN = "Name: Wyn Ash\nBold: +1\nSly: -1\nRank: 2\nCharms: 2 of 3\n"
WYN += "Pack: sling, 12 stones\nManner: dour"


def sample_sheet(rules):
    path = min((bundled("campaigns") / rules / "sheets").iterdir())
    return path.read_text(encoding="utf-8")


def numbers(game, name="Ann"):
    return game.sheet(name).numbers()
