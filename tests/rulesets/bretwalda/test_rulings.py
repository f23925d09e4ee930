from itertools import product

from pbp.rulesets.bretwalda.battle.blows import corrected
from tests.support.bretwalda import in_public
from tests.support.game import reader

MISS, HIT = [1, 1], [6, 6]


def test_another_skill_on_the_same_dice(game):
    check = game.post("Bob", "[[check shoot mod +1 vs 9]]", dice=[3, 4])
    ruled = game.qm(f"[[rule {check.id} skill hunt near]]", dice=[])
    assert "Hunt: 2d6 (3, 4) +0 skill -1 near fit +1 WIS +1 Bob’s own = 8 vs 9: failure" in ruled
    assert game.qm(f"[[rule {check.id} apt]]", dice=[]).roll.total == 9
    assert game.qm(f"[[rule {ruled.id} attribute dex mod 0 vs 7]]", dice=[]).roll.total == 9


def test_a_named_attribute_outlasts_a_change_of_skill(game):
    check = game.post("Ann", "[[check talk str]]", dice=[3, 4])
    assert game.qm(f"[[rule {check.id} skill lead]]").roll.total == 9


def test_a_ruling_sees_the_sheet_as_it_was(game):
    check = game.post("Ann", "[[check talk]]", dice=[3, 4])
    game.qm("[[set Aelfstan skills.hunt 4: years pass]]")
    assert game.qm(f"[[rule {check.id} skill hunt]]").roll.total == 6


def test_plain_dice_have_no_skill_but_can_be_ruled_on(game):
    roll = game.post("Ann", "[[2d6]]", dice=[3, 4])
    assert "not a skill check" in game.refused("qm", f"[[rule {roll.id} skill hunt]]")
    assert game.qm(f"[[rule {roll.id} vs 7]]").roll.success


def test_damage_follows_the_verdict_and_is_rolled_only_once(battle):
    attack = battle.post("Ann", "[[attack wolf seax]]", dice=[2, 2])
    for ruling, dice, hp in [
        ("mod 1", [4], 2),
        ("vs 12", [], 9),
        ("vs 5", [], 2),
        ("attribute dex", [], 4),
        ("void", [], 9),
    ]:
        battle.qm(f"[[rule {attack.id} {ruling}]]", dice=dice)
        assert battle.sheet("Wolf 1").hp == hp, ruling


def test_an_undone_ruling_keeps_the_damage_die(battle):
    attack = battle.post("Ann", "[[attack wolf seax]]", dice=MISS)
    ruled = battle.qm(f"[[rule {attack.id} vs 2]]", dice=[4])
    battle.qm(f"[[undo {ruled.id}]] [[rule {attack.id} vs 3]]", dice=[])
    assert battle.sheet("Wolf 1").hp == 2


def test_a_void_takes_the_damage_back_after_the_turn_has_passed(battle):
    attack = battle.post("Ann", "[[attack wolf seax]]", dice=[*HIT, 1])
    battle.qm(f"[[harm Wolf 1 2]] [[rule {attack.id} void]]", dice=[])
    assert battle.sheet("Wolf 1").hp == 7


def test_a_felled_foe_stands_again_with_only_what_it_had(battle):
    battle.qm("[[harm Wolf 1 7]]")
    attack = battle.post("Ann", "[[attack wolf 1]]", dice=[*HIT, 8])
    assert "Wolf 1 stands again" in battle.qm(f"[[rule {attack.id} vs 20]]")
    assert battle.sheet("Wolf 1").hp == 2


def test_what_is_not_safe_is_named_for_the_qm(battle):
    attack = battle.post("Ann", "[[attack wolf seax]]", dice=[*HIT, 1])
    battle.qm("[[harm Wolf 1 30]]")
    assert "“heal Wolf 1 4”" in battle.qm(f"[[rule {attack.id} vs 20]]")
    assert battle.sheet("Wolf 1").hp == 0
    battle.qm("[[peace]]")
    assert "that fight is over" in battle.qm(f"[[rule {attack.id} vs 2]]", dice=[])


def test_a_ruling_on_a_foes_attack_shows_players_only_the_outcome(battle):
    battle.post("Ann", "[[done]]")
    attack = battle.qm("[[attack Hild as Wolf 1]]", dice=MISS)
    public = in_public(battle, battle.qm(f"[[rule {attack.id} mod 5]]", dice=[3]))
    assert "now hits, for 3 damage" in public
    assert "d4" not in public
    assert "2d6" not in public


def test_a_correction_agrees_with_playing_it_all_again():
    def after(hp, *changes):
        for change in changes:
            hp = min(max(hp + change, 0), 10)
        return hp

    known = 0
    for before, was, now, since in product(range(1, 11), range(8), range(8), range(-6, 7)):
        hp = after(before, -was, since)
        # A later change that left no trace, such as a blow on the fallen, cannot be seen.
        if since and hp == after(before, -was):
            continue
        if (answer := corrected(hp, 10, before, was, now)) is not None:
            assert answer == after(before, -now, since)
            known += 1
    assert known > 1000


def test_a_roll_ruled_to_match_a_call_answers_it_at_the_hidden_difficulty(game):
    call = game.qm("[[call all check notice vs 10 hidden]]")
    rolled = game.post("Bob", "[[check hunt]]", dice=[5, 5])
    ruled = game.qm(f"[[rule {rolled.id} skill notice]]", dice=[])
    assert (ruled.roll.total, ruled.roll.target, ruled.roll.success) == (10, 10, True)
    assert ruled.post.seen_by(reader("bob")).entries[0].rolls[0].target is None
    assert "owe nothing" in game.post("Bob", "[[status]]")
    assert game.qm(f"[[approve {call.id}]]", dice=[1, 2]).roll.faces == [1, 2]  # Ælfstan's alone


def test_the_calls_terms_apply_and_undo_opens_it_again(game):
    game.qm("[[call Hild check notice dex near mod +3 vs 9]]")
    rolled = game.post("Bob", "[[check hunt]]", dice=[3, 3])
    ruled = game.qm(f"[[rule {rolled.id} skill notice]]")
    assert ruled.roll.total == 6 - 1 - 1 + 2 + 3
    game.qm(f"[[undo {ruled.id}]]")
    assert "check notice" in game.post("Bob", "[[status]]")


def test_a_call_made_after_the_roll_is_not_answered_by_it(game):
    rolled = game.post("Bob", "[[check hunt]]")
    game.qm("[[call Hild check notice vs 9]]")
    assert game.qm(f"[[rule {rolled.id} skill notice]]").roll.target is None
    assert "check notice" in game.post("Bob", "[[status]]")


def test_a_private_calls_difficulty_stays_private_through_later_rulings(game):
    game.qm("[[call Hild check notice vs 9 privately]]")
    rolled = game.post("Bob", "[[check hunt]]")
    for ruling in ("skill notice", "mod +1"):
        assert not game.qm(f"[[rule {rolled.id} {ruling}]]").post.seen_by(reader("ann")).entries


def test_an_opposed_roll_weighs_the_latest_ruling(game):
    game.qm("[[call Hild check notice against Aelfstan check sneak]]")
    rolled = game.post("Bob", "[[check hunt]]", dice=[1, 1])
    game.qm(f"[[rule {rolled.id} skill notice]] [[rule {rolled.id} attribute dex mod +9]]")
    assert "goes to Hild" in game.post("Ann", "[[check sneak]]", dice=[4, 4])


def test_a_roll_answers_one_call(game):
    game.qm("[[call all check notice vs 9]] [[call all check hunt vs 5]]")
    rolled = game.post("Bob", "[[check hunt]]")
    assert game.qm(f"[[rule {rolled.id} skill notice]]").roll.target == 9
    assert "You owe a roll, “check hunt”." in game.post("Bob", "[[status]]")


def test_a_ruling_can_put_a_roll_in_a_pool(game):
    game.qm("[[call Hild check notice best 2]]")
    rolled = game.post("Bob", "[[check hunt]]", dice=[6, 6])
    game.qm(f"[[rule {rolled.id} skill notice]]")
    assert "is Bob’s 12" in game.post("Ann", "[[check notice]]", dice=[1, 1])
