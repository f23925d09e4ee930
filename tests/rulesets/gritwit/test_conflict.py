import re
from itertools import product

import pytest

from pbp.rulesets.gritwit.conflict import Fray, absorb
from tests.support.gritwit import VARN, seen

HIT, MISS = 1, 20


def up(game):
    return re.search(r"round (\d+)\. Up now: (.*)\.", game.qm("[[round]]").text).expand(r"\1: \2")


def wounds_and_status(game):
    return game.sheet("Hob").wounds, game.sheet("Hob").status


def test_harm_comes_off_the_pool_and_only_harm_beyond_it_hurts():
    for pool, harm in product(range(19), range(21)):
        assert absorb(pool, harm) == ((pool - harm, False) if harm <= pool else (0, True))


# Beginning and ending


def test_one_command_rolls_every_pool_and_place(fight):
    summary = fight.post("Ann", "[[round]]")
    assert "Before the foes: Isolde (3 Grit, 0 of 1 Wound)" in summary
    assert "The foes: Wolf 1, Wolf 2\n" in summary
    assert "After the foes: Hob Tanner (9 Grit, 0 of 4 Wounds)" in summary


def test_each_band_has_its_own_figures(game):
    result = game.qm("[[fight an ogre, grit 20 wounds 3 harm d10 and rat x2 only Hob]]")
    assert "Ogre: 20 Grit, Wound limit 3, score 10, harm d10" in result
    assert "Wound limit 1, score 10, harm 1d6" in result
    assert "Ogre, Rat 1 and Rat 2" in result
    assert "Isolde" not in result


@pytest.mark.parametrize(
    ("foes", "cause"),
    [
        ("wolf gritt 7", "[[fight wolf grit 7]]"),
        ("wolf hp 7", "no figure called"),
        ("wolf grit lots", "should be dice"),
        ("wolf 2d6", "will not do"),
        ("wolf wounds 0", "from 1 to 99"),
        ("0 wolves", "will not do"),
        ("wolf harm 1d6 + 1", "will not do"),
        ("wolf harm 1d6vs3", "dice alone"),
        ("41 rats", "over 40"),
    ],
)
def test_unclear_foes_are_refused_before_any_roll(game, foes, cause):
    assert cause in game.refused("qm", f"[[fight {foes}]]")


def test_figures_and_harm_take_any_dice(game):
    dice = [HIT, 1, 1, 1, 2, 6]
    begun = game.qm("[[fight ogre grit 2d6kh1 harm 1d6+1d4 only Hob]]", dice=dice)
    assert "Ogre: 6 Grit, Wound limit 1, score 10, harm 1d6+1d4" in begun
    assert "takes 5 harm" in game.qm("[[harm ogre 1d6+1d4]]", dice=[2, 3])


def test_an_undone_fight_is_begun_again_on_the_heroes_same_dice(game):
    first = game.qm("[[fight wolf grit 5]]")
    game.qm(f"[[undo {first.id}]]")
    again = game.qm("[[fight bear grit 9]]", dice=[])
    assert [roll.faces for roll in again.rolls] == [roll.faces for roll in first.rolls]


def test_latecomers_whose_place_has_gone_by_wait_for_the_next_round(game):
    game.qm("[[fight wolf grit 5 only Hob]] [[next]]", dice=[MISS, 1, 1, 1])
    assert "[[join]]" in game.refused("Ann", "[[attack]]")
    game.post("Ann", "[[join]]", dice=[HIT, 4])
    assert "Wolf 2 joins" in game.qm("[[fight wolf grit 5]]")
    assert up(game) == "1: Hob Tanner"
    game.post("Bob", "[[done]]")
    assert up(game) == "2: Isolde"


def test_one_who_flees_and_returns_keeps_their_dice(fight):
    fight.post("Ann", "[[flee]]")
    assert up(fight) == "1: Wolf 1 and Wolf 2"
    assert "3 Grit" in fight.post("Ann", "[[join]]", dice=[])


def test_it_is_over_when_a_side_has_no_one_left(fight):
    assert "party has won" in fight.qm("[[harm wolf 6]] [[flee as wolf]]")
    assert "No Fight" in fight.refused("Ann", "[[attack]]")


def test_ending_drops_early_turns(fight):
    fight.post("Bob", "[[attack]]")
    assert "Close it first" in fight.refused("qm", "[[parley wolf]]")
    fight.qm("[[end]] [[fight bear grit 5]]", dice=[HIT, 1, HIT, 1, 1, 1])
    assert up(fight) == "1: Isolde and Hob Tanner"


# Turns


def test_a_round_runs_before_foes_after(fight):
    assert "a turn for Isolde" in fight.post("Ann", "[[status]]")
    assert "Up now: Wolf 1 and Wolf 2" in fight.post("Ann", "[[done]]")
    assert "The foes’ turn" in fight.qm("[[status]]")
    assert "Up now: Hob Tanner" in fight.qm("[[next]]")
    assert "round 2. Up now: Isolde" in fight.post("Bob", "[[done: I roar]]")


def test_a_turn_has_one_action_and_one_move_in_either_order(fight):
    result = fight.attempt("Ann", "[[attack]] [[run]] [[shift]] [[attack]]", dice=[MISS, 1])
    assert [entry.refused for entry in result.post.entries[:4]] == [False, False, True, True]
    assert "runs 12 units" in result


def test_a_move_alone_leaves_the_turn_open(fight):
    fight.post("Ann", "[[walk 2: to the door]]")
    assert up(fight) == "1: Isolde"


@pytest.mark.parametrize(("pace", "most"), [("walk", 6), ("run", 12), ("shift", 3)])
def test_each_pace_has_its_limit(fight, pace, most):
    assert f"{most} units" in fight.refused("Ann", f"[[{pace} {most + 1}]]")
    fight.post("Ann", f"[[{pace} {most}]]")


def test_over_twice_strength_there_is_no_moving(fight):
    fight.post("Ann", "[[take 8 bricks]]")
    assert "cannot move" in fight.refused("Ann", "[[shift]]")
    assert "cannot move" in fight.refused("Ann", "[[flee]]")
    fight.post("Ann", "[[drop brick]] [[shift]]")


def test_early_turns_and_the_foes_orders_resolve_in_order(fight):
    fight.post("Bob", "[[walk]] [[attack wolf 2: for the dog]]", dice=[])
    fight.qm("[[foes attack Hob]]", dice=[])
    result = fight.post("Ann", "[[done]]", dice=[MISS, 1, HIT, 2, HIT, 6])
    assert re.search("Wolf 1 misses.*Wolf 2 hits.*walks.*Wolf 2 dies.*round 2", result.text, re.S)


def test_an_early_turn_is_checked_at_once_and_can_be_withdrawn(fight):
    assert "Did you mean" in fight.refused("Bob", "[[attack wlof]]")
    assert "carries no axe" in fight.refused("Bob", "[[attack wolf axe]]")
    fight.post("Bob", "[[attack]] [[withdraw]]")
    fight.qm("[[next]] [[next]]", dice=[])
    assert up(fight) == "1: Hob Tanner"


def test_an_early_attack_on_one_who_has_fallen_leaves_the_turn_open(fight):
    fight.post("Bob", "[[attack wolf 1]]")
    fight.attempt("qm", "[[harm wolf 1 6]] [[next]] [[next]]", dice=[])
    assert up(fight) == "1: Hob Tanner"
    assert "Wolf 2" in fight.post("Bob", "[[attack wolves]]", dice=[MISS, 1]).text.split("\n")[0]


def test_foes_on_auto_need_no_qm_and_share_out_the_heroes(game):
    game.qm("[[fight 2 wolves grit 5 auto]]", dice=[HIT, 3, HIT, 3, 3, 3])
    game.post("Bob", "[[done]]", dice=[])
    result = game.post("Ann", "[[done]]", dice=[MISS, 1, MISS, 1])
    assert "Wolf 1 misses Isolde" in result
    assert "Wolf 2 misses Hob" in result
    game.qm("[[foes wait]] [[next]]", dice=[])
    assert up(game) == "2: Wolf 1 and Wolf 2"


def test_an_undone_automatic_attack_is_not_rolled_again(game):
    result = game.qm("[[fight wolf grit 5 auto only Hob]]", dice=[MISS, 3, 3, 3, HIT, 2])
    attack = next(entry for entry in result.post.entries if entry.verb == "attack")
    game.qm(f"[[undo {attack.id}]]", dice=[])
    assert up(game) == "1: Wolf"


def test_no_turn_waits_for_one_who_is_away_unless_all_are(fight):
    assert "Isolde is away, so the turn passes" in fight.post("Ann", "[[away]]")
    fight.post("Bob", "[[away]]")
    fight.qm("[[next]]")
    assert up(fight) == "1: Hob Tanner"


def test_no_turn_waits_for_a_player_who_has_left_and_the_last_is_the_qms(fight):
    fight.post("Ann", "[[leave]]")
    fight.qm("[[next]] [[player remove Bob]]")
    assert "attack Wolf 1 as Hob Tanner" in fight.qm("[[status]]")


@pytest.mark.parametrize(
    ("orders", "verbs"),
    [
        ("[[walk as wolf 1]] [[attack as wolf 1]]", ["walk", "attack"]),
        ("[[attack as wolf 1]] [[run as wolf 1]]", ["attack", "run"]),
        (
            "[[done as wolf 1]] [[run as wolf]] [[walk as wolf]] [[attack as wolf]]",
            ["walk", "attack"],
        ),
        ("[[shift as wolf 1]] [[foes attack]]", ["shift", "attack", "attack"]),
    ],
)
def test_a_foe_keeps_its_latest_move_and_its_latest_action(fight, orders, verbs):
    fight.qm(orders, dice=[])
    result = fight.post("Ann", "[[done]]", dice=[MISS, 1] * verbs.count("attack"))
    assert [entry.verb for entry in result.post.entries[1:] if entry.verb] == verbs


def test_the_qm_can_play_an_absent_hero_or_allow_an_extra_action(fight):
    fight.qm("[[overrule attack as Hob]] [[attack as Isolde]]", dice=[MISS, 1, MISS, 1])
    fight.qm("[[next wolf]] [[next wolf]]")
    assert up(fight) == "1: Hob Tanner"


def test_undoing_an_attack_gives_back_the_harm_and_the_turn(fight):
    attack = fight.post("Ann", "[[attack]]", dice=[HIT, 2])
    assert "Wolf 1: 5 Grit" in fight.qm(f"[[undo {attack.id}]]")
    assert up(fight) == "1: Isolde"


def test_a_reaction_costs_one_grit_at_any_time(fight):
    assert "8 Grit left" in fight.post("Bob", "[[react: I duck]]")
    fight.qm("[[adjust Hob grit 0]]")
    assert "costs 1 Grit" in fight.refused("Bob", "[[react: again]]")


# Harm


def test_an_attack_uses_the_better_score_and_the_best_weapon(fight):
    check, harm = fight.post("Ann", "[[attack]]", dice=[14, 2]).rolls
    assert (check.target, check.success, harm.notation) == (14, True, "1d2")
    fight.qm("[[next]]")
    check, harm = fight.post("Bob", "[[attack]]", dice=[16, 8]).rolls
    assert (check.target, check.success, harm.notation) == (15, False, "1d8")
    assert "Wolf 1: 3 Grit" in fight.qm("[[round]]")


def test_a_weapon_and_a_foe_can_be_named(fight):
    fight.qm("[[next]] [[next]]")
    assert "own side" in fight.refused("Bob", "[[attack Isolde]]")
    result = fight.post("Bob", "[[attack the wolf 2 with my dagger adv]]", dice=[MISS, HIT, 4])
    assert "hits Wolf 2 (dagger)" in result


def test_any_harm_past_the_pool_is_one_wound_and_the_limit_is_death(fight):
    fight.qm("[[harm Hob 9]]")
    assert wounds_and_status(fight) == (0, "active")
    fight.qm("[[harm Hob 99]] [[harm Hob 1]] [[harm Hob 1d4]]", dice=[1])
    assert wounds_and_status(fight) == (3, "active")
    assert "Hob Tanner dies" in fight.qm("[[harm Hob 1]]")
    assert wounds_and_status(fight) == (4, "dead")
    assert "begins a Bard" in fight.post("Bob", "[[create bard]]")


def test_wounds_outlast_the_fight_until_the_qm_heals_them(fight):
    fight.qm("[[harm Hob 10]] [[end]] [[wound Hob 2]] [[heal Hob 1]]")
    assert wounds_and_status(fight) == (2, "active")
    assert "Only the QM" in fight.refused("Bob", "[[heal Hob]]")
    fight.qm("[[wound Hob 2]]")
    assert "is dead" in fight.refused("qm", "[[heal Hob]]")
    fight.qm("[[overrule heal Hob: a miracle]]")
    assert wounds_and_status(fight) == (0, "active")


@pytest.mark.parametrize("field", ["wounds 4", "wounds 9", "con 6"])
def test_a_limit_reached_by_set_is_death(game, field):
    game.qm("[[set Hob wounds 2: a fall]]")
    assert "dies" in game.qm(f"[[set Hob {field}: a curse]]")
    game.qm("[[set Hob status active: a miracle]] [[set Hob silver 1: the fee]]")
    assert game.sheet("Hob").status == "active"


def test_healing_never_kills(game):
    game.qm("[[overrule set Hob wounds 6: too proud to fall]] [[heal Hob 1]]")
    assert wounds_and_status(game) == (3, "active")


def test_one_who_concedes_stays_out_of_the_parley(game):
    game.qm("[[parley reeve]]")
    game.post("Ann", "[[concede]]")
    assert "has conceded" in game.refused("Ann", "[[join]]")
    assert "is back" in game.qm("[[overrule join as Isolde]]")


def test_a_parley_uses_int_wit_and_concessions_which_clear(game):
    begun = game.qm("[[parley with the reeve wit 4]]", dice=[13, 1, 1, 1, 8, 2])
    assert [roll.target for roll in begun.rolls] == [13, None, 7, None]
    assert "Parley" in game.refused("Ann", "[[attack]]")
    assert "only in a Fight" in game.refused("Ann", "[[run]]")
    assert "2 Wit left" in game.post("Ann", "[[react: objection]]")
    assert "1 of 4 Concessions" in game.qm("[[harm Isolde 3]]")
    assert "Hob Tanner concedes" in game.qm("[[harm Hob 3]]")
    assert wounds_and_status(game) == (0, "active")
    assert "party has won" in game.post("Ann", "[[argue: it is our bridge]]", dice=[17, 5])
    assert "0 of 4 Concessions" in game.qm("[[parley miller]]")


# Secrets


def test_players_are_never_shown_a_foes_figures(game):
    posts = [
        game.qm(
            "[[fight ogre grit 777 wounds 88 score 66 harm 1d55]]", dice=[MISS, 6] * 2 + [6, 6]
        ),
        game.qm("[[attack Hob as ogre]] [[react as ogre: roars]] [[walk as ogre]]", dice=[9, 4]),
        game.qm("[[adjust ogre grit 777]] [[round]]"),
        game.attempt("Ann", "[[attack ogre]] [[round]] [[status]] [[sheet ogre]]", dice=[HIT, 1]),
    ]
    shown = "".join(seen(game, "ann", post) for post in posts)
    assert "Ogre hits Hob" in shown
    mailed = "".join(mail.text for mail in game.sent("ann"))
    assert not re.search(r"(?<![0-9a-f])(777|88|66)\b|d55", shown + mailed)


def test_a_player_cannot_act_for_a_foe(fight):
    assert "no character" in fight.refused("Ann", "[[attack Hob as wolf 1]]")
    fight.import_sheet("npc", VARN)
    fight.qm("[[fight Varn]] [[assign Varn Ann]]")
    assert "among the foes" in fight.refused("Ann", "[[attack as Varn]]")


def test_an_npc_fights_from_its_sheet_which_stays_secret(game):
    game.import_sheet("npc", VARN)
    posts = [
        game.qm("[[fight Varn only Hob]]", dice=[MISS, 3, 3, 3, 2]),
        game.qm("[[run as Varn]] [[attack as Varn]]", dice=[16, 1]),
        game.post("Bob", "[[attack varn]]", dice=[HIT, 3]),
    ]
    assert posts[1].rolls[0].target == 17
    assert game.sheet("Varn").status == "dead"
    assert not re.search("Poisoner|17|12 units", "".join(seen(game, "bob", p) for p in posts))


def test_the_import_of_an_npc_who_is_fighting_is_not_undone(game):
    imported = game.import_sheet("npc", VARN)
    begun = game.qm("[[fight Varn]]")
    assert f"[[undo {begun.id}]]" in game.refused("qm", f"[[undo {imported.id}]]")


def test_a_fight_is_not_brought_back_without_its_npc(game):
    imported = game.import_sheet("npc", VARN)
    undo = game.qm(f"[[undo {game.qm('[[fight Varn]]').id}]]")
    gone = game.qm(f"[[undo {imported.id}]]")
    assert "taken back" in game.refused("qm", f"[[undo {undo.id}]]")
    game.qm(f"[[undo {gone.id}]] [[undo {undo.id}]]")


def test_a_foes_name_may_start_with_a_figures_word_or_hold_a_comma(game):
    begun = game.qm("[[fight Grit Hound, a pool spirit grit 4, wounds 2, ogre (big, green)]]")
    assert "Grit Hound, Pool spirit and Ogre (big, green)" in begun


def test_a_foes_figures_may_be_shell_options(game, pbp):
    assert "Wolf." in pbp("-C", game.folder, "fight", "wolf", "--grit", 6, "--score", 9).output
    assert "no option" in pbp("-C", game.folder, "fight", "wolf", "--hidden", status=1).output


@pytest.mark.parametrize(
    ("typed", "name"), [("boar 1", "Boar"), ("the second boar", "Boar 2"), ("boar2", "Boar 2")]
)
def test_one_of_two_foes_can_be_singled_out(game, typed, name):
    game.qm("[[fight boar, boar]]")
    with game.campaign.read() as tx:
        assert Fray.going_on(tx.table()).named(typed).name == name


def test_foes_are_counted_in_words_and_named_in_the_singular(game):
    named = "Wolf 1, Wolf 2, Wolf 3, Wolf of Kent 1 and Wolf of Kent 2."
    assert named in game.qm("[[fight three wolves and 2 wolves of Kent]]")


def test_a_blow_is_one_note_and_the_rest_is_marked_as_bookkeeping(fight):
    entries = fight.post("Ann", "[[attack]]", dice=[1, 2]).post.entries
    notes = [note for entry in entries for note in entry.notes if ".turn_" not in note.kind]
    assert [note.text for note in notes] == ["Isolde hits Wolf 1 (unarmed). Wolf 1 takes 2 harm."]


def test_status_tells_the_qm_how_to_pass_a_turn(fight):
    assert "“next” passes it" in fight.qm("[[status]]")


def test_a_deed_outside_a_conflict_needs_no_command(game):
    assert "Write it in your post" in game.refused("Ann", "[[act: I cast witchlight]]")
