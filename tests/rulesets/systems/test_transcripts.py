"""A short session of each ready system."""

import pytest

from tests.support.systems import numbers, sample_sheet


@pytest.fixture
def start(new_game):
    def make(rules):
        game = new_game(rules, players=["Ann"])
        game.import_sheet("Ann", sample_sheet(rules))
        return game

    return make


def test_freeform(start):
    game = start("freeform")
    assert not (game.folder / "system.toml").exists()
    assert game.post("Ann", "[[1d20+{dex}+{Sleight of Hand}]]", [10]).roll.total == 17
    assert "HP -3, now 4 of 9" in game.post("Ann", "[[lose 1d6 hp]]", [3])
    assert game.post("Ann", "[[update: Luck 2]] [[{luck}d6]]", [1, 2]).roll.total == 3


def test_moves(start):
    game = start("pbta")
    game.qm("The bridge sags. [[call Juniper move cool -1]]")
    assert "A weak hit" in game.post("Ann", "[[move cool]]", [3, 4])
    assert "XP +1, now 1" in game.post("Ann", "[[move weird adv]]", [1, 2, 3])
    assert "Worse is coming, in 2 hours" in game.qm("[[table trouble]]", [3, 2])
    assert "Hold -1, now 2" in game.post("Ann", "[[study]] [[spend hold]]", [5, 5])


def test_old_school(start):
    game = start("old-school")
    assert "Up now: Bram Oxley" in game.qm("[[fight goblins]]", [4, 3])
    reply = game.post("Ann", "[[attack vs 14: the big one]] [[done]]", [11, 7])
    assert [roll.total for roll in reply.rolls] == [14, 9] and "Up now: goblins" in reply
    assert "A miss" in game.qm(f"[[rule {reply.id} vs 15]]", [])
    assert game.qm(f"[[rule {reply.id} vs 13]]", []).rolls[1].faces == [7]
    assert "HP -4, now 5 of 12" in game.qm("[[lose 1d6 hp as Bram]] [[peace]]", [4])
    assert "= 13 vs 13 or under: success" in game.post("Ann", "[[check dexterity +1]]", [14])
    assert not game.post("Ann", "[[save]]", [13]).roll.success
    game.qm("[[player add Bob bob@players.test]]")
    assert "[[update: HP 6 of 6]]" in game.post("Bob", "[[create: Cole]]")
    game.post("Bob", "[[update: HP 6 of 6]]")
    assert numbers(game, "Cole").items() >= {"hp": 6, "max_hp": 6}.items()


def test_percentile(start):
    game = start("percentile")
    assert "A good success" in game.post("Ann", "[[check library use]]", [35])
    assert "only when not success" in game.refused("Ann", "[[push]]")
    assert "Did you mean [[check latin]]" in game.refused("Ann", "[[check latn]]")
    assert game.post("Ann", "[[check swimming]]", [50]).roll.target == 5
    assert "the worst happens" in game.post("Ann", "[[push]]", [90])
    reply = game.post("Ann", "[[check latin]] [[lucky]]", [61])
    assert reply.rolls[1].success and numbers(game)["luck"] == 34
    assert "Sanity -4, now 61 of 65" in game.post("Ann", "[[horror]]", [80, 4])
    assert "Latin +7, now 62" in game.post("Ann", "[[improve latin]]", [56, 7])


def test_fudge(start):
    game = start("fudge")
    game.qm("[[call Ilsa try sail vs 5]]")
    assert "You fail" in game.post("Ann", "[[try sail]]", [1, 1, 2, 2])
    game.qm("[[secret try notice as Ilsa]]")  # which she can neither change nor learn of
    assert "= 4 vs 5: failure" in game.post("Ann", "[[invoke: Last Honest Smuggler]]", [])
    reply = game.post("Ann", "[[reroll: I Owe the Harbourmaster]]", [3, 3, 2, 2])
    assert reply.roll.total == 8 and "with style" in reply and "Fate -1, now 1" in reply
    game.post("Ann", "[[invoke]]", [])
    assert "has 0" in game.refused("Ann", "[[invoke]]")


def test_pools(start):
    game = start("dice-pool")
    reply = game.post("Ann", "[[test haggling vs 2]]", [5, 1, 3])
    assert "Lessons +1" in reply
    reply = game.post("Ann", "[[persist]]", [4, 2])
    assert reply.roll.faces == [5, 4, 2] and "Lessons -1, now 0" in reply
    assert "already" in game.refused("Ann", "[[persist]]")
    assert "carries you" in game.post("Ann", "[[strive wits vs 3]]", [6, 4, 4, 1, 1, 1])
    claim = game.post("Ann", "[[claim goal fulfilled]]")
    game.qm(f"[[approve {claim.id}]]", [2, 3])
    assert numbers(game).items() >= {"xp": 5, "glory": 1, "resolve": 2}.items()
