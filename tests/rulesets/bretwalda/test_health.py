from tests.support.bretwalda import in_public, typed


def test_harm_and_healing_stay_within_bounds(game):
    game.qm("[[harm all 1d6: the roof]]", dice=[2, 5])
    assert (game.sheet("Aelfstan").hp, game.sheet("Hild").hp) == (22, 13)
    game.qm("[[heal Aelfstan 50]] [[harm Hild 50]]")
    assert (game.sheet("Aelfstan").hp, game.sheet("Hild").hp) == (24, 0)
    game.qm("[[heal all]]")
    assert game.sheet("Hild").hp == 18
    assert "has lost any hit points" in game.refused("qm", "[[heal all 1d6]]")


def test_a_hero_who_is_down_awaits_the_qms_ruling(game):
    assert "Hild is down" in game.qm("[[harm Hild 18]]")
    assert "ruling on Hild" in game.qm("[[status]]")
    assert "is down" in game.refused("Bob", "[[check hunt]]")
    game.qm("[[call Hild save physical]]")
    game.post("Bob", "[[save physical]]")
    game.qm("[[retire dead as Hild]]")
    assert "ruling on Hild" not in game.qm("[[status]]")


def test_hit_points_never_pass_the_maximum(game):
    harm = game.qm("[[harm Hild 5]] [[heal Hild]]")
    game.qm(f"[[undo {harm.id}]]")
    assert game.sheet("Hild").hp == 18
    game.qm("[[set Hild con 7: a wasting sickness]]")
    assert (game.sheet("Hild").hp, game.sheet("Hild").max_hp) == (15, 15)


def test_what_befalls_an_npc_offstage_is_secret(game):
    game.import_sheet("npc", typed("Cynric"))
    assert "Cynric" not in in_public(game, game.qm("[[harm Cynric 3]] [[harm Cynric 30]]"))
