from tests.support.bretwalda import fight_of, who_is_up
from tests.support.game import reader

MISS, HIT = [1, 1], [6, 6]


def test_the_summary_says_who_is_up(battle):
    battle.qm("[[harm Hild 3]] [[harm Wolf 2 9]]")
    battle.post("Ann", "[[attack wolf]]", dice=MISS)
    assert battle.post("Bob", "[[round]]").post.entries[0].notes[0].text.splitlines() == [
        "Round 1. Wolf 1 is up.",
        "· Ælfstan the Tall, 24 of 24 hit points, in melee with Wolf 1",
        "→ Wolf 1, in melee with Ælfstan the Tall",
        "· Hild, 15 of 18 hit points",
        "· Wolf 2, down",
    ]


def test_status_says_whose_turn_is_owed(battle):
    assert "Ælfstan the Tall’s turn" in battle.post("Ann", "[[status]]")
    assert "You owe nothing" in battle.post("Bob", "[[status]]")
    battle.post("Ann", "[[done]]")
    assert "attack as Wolf 1" in battle.qm("[[status]]")


def test_a_whole_round_posted_early_plays_out_in_order(battle):
    battle.post("Bob", "[[attack wolf 2]] [[move]]", dice=[])
    battle.qm("[[attack Hild as Wolf 2]] [[attack Aelfstan as Wolf 1]]", dice=[])
    result = battle.post("Ann", "[[attack wolf]]", dice=MISS * 4)
    attackers = [entry.who for entry in result.post.entries if entry.verb == "attack"]
    assert attackers == ["Ælfstan the Tall", "Wolf 1", "Hild", "Wolf 2"]
    assert (fight_of(battle).round, who_is_up(battle)) == (2, ["Ælfstan"])


def test_an_early_turn_is_checked_when_posted_and_can_be_withdrawn(battle):
    assert "carries no spear" in battle.refused("Bob", "[[attack wolf spear]]")
    battle.post("Bob", "[[attack wolf]]")
    assert "[[withdraw]]" in battle.attempt("Bob", "[[attack wolf]] [[act: I climb a tree]]")
    assert "Posted early for Hild: “attack wolf”" in battle.post("Bob", "[[round]]")
    assert "Posted early" not in battle.post("Ann", "[[round]]")
    battle.post("Bob", "[[withdraw]] [[act: I climb a tree]]")
    assert "I climb a tree" in battle.qm("[[next Aelfstan, Wolf 1]]", dice=[])


def test_an_early_attack_on_a_foe_who_has_fallen_keeps_the_turn(battle):
    battle.post("Bob", "[[attack wolf 1]]")
    battle.attempt("Ann", "[[attack wolf 1]]", dice=[*HIT, 8])
    assert who_is_up(battle) == ["Hild"]


def test_done_after_a_turn_has_ended_does_not_give_up_the_next(battle):
    battle.post("Ann", "[[attack]]", dice=MISS)
    assert "already ended" in battle.refused("Ann", "[[done]]")


def test_foes_told_to_attack_spread_out_and_do_so_once(battle):
    battle.qm("[[foes attack]]", dice=[])
    assert "Wolf 1 misses Ælfstan" in battle.post("Ann", "[[done]]", dice=MISS)
    assert "Wolf 2 misses Hild" in battle.post("Bob", "[[done]]", dice=MISS)
    battle.post("Ann", "[[done]]", dice=[])
    assert who_is_up(battle) == ["Wolf 1"]


def test_foes_who_always_attack_need_no_qm_until_told_otherwise(battle):
    battle.qm("[[foes attack always]]")
    for name in ("Ann", "Bob") * 2:
        battle.post(name, "[[done]]", dice=MISS)
    battle.qm("[[act as Wolf 1: it howls]]")
    assert "it howls" in battle.post("Ann", "[[done]]", dice=[])
    battle.qm("[[foes wait]]")
    battle.post("Bob", "[[done]]", dice=[])
    assert (fight_of(battle).round, who_is_up(battle)) == (3, ["Wolf 2"])


def test_the_qm_skips_or_plays_an_absent_hero(battle):
    battle.qm("[[attack wolf as Aelfstan]] [[next Wolf 1]]", dice=MISS)
    battle.qm("[[next]]")
    assert who_is_up(battle) == ["Wolf 2"]


def test_no_turn_waits_for_a_player_who_is_away_unless_all_are(battle):
    battle.qm("[[foes attack always]]")
    assert "Tall is away, so the turn passes" in battle.post("Ann", "[[away]]", dice=MISS)
    assert who_is_up(battle) == ["Hild"]
    battle.post("Bob", "[[away]]", dice=[])
    assert who_is_up(battle) == ["Hild"]


def test_no_turn_waits_for_a_player_who_has_left_and_the_last_is_the_qms(battle):
    battle.qm("[[foes attack always]]")
    battle.post("Ann", "[[leave]]", dice=MISS)
    assert who_is_up(battle) == ["Hild"]
    battle.post("Bob", "[[leave]]", dice=[])
    assert "Hild" in battle.qm("[[status]]")
    assert "Hild" not in battle.qm("[[peace]] [[status]]")


def test_the_fallen_and_the_retired_lose_their_turns(battle):
    battle.qm("[[harm Wolf 1 9]]")
    battle.post("Ann", "[[retire]]")
    assert who_is_up(battle) == ["Hild"]


def test_the_qm_may_overrule_the_order(battle):
    assert "misses" in battle.qm("[[overrule attack wolf as Hild: she was ready]]", dice=MISS)
    assert who_is_up(battle) == ["Ælfstan"]


def test_the_fight_ends_when_a_side_is_beaten_and_leaves_nothing_waiting(battle):
    battle.post("Bob", "[[attack wolf]] [[attack wolf instant]]")
    battle.qm("[[harm Wolf 2 9]]")
    assert "The fight is over" in battle.post("Ann", "[[attack wolf]]", dice=[*HIT, 8])
    assert fight_of(battle) is None
    assert "out of turn" not in battle.qm("[[status]]")
    battle.qm("[[foes wolf]] [[fight]]", dice=[1, 8, 1])
    assert who_is_up(battle) == ["Hild"]


def test_a_fight_can_be_undone_one_step_at_a_time(battle):
    battle.qm("[[harm Wolf 2 9]]")
    before = fight_of(battle)
    blow, ending = battle.post("Ann", "[[attack wolf]]", dice=[*HIT, 8]).post.entries
    assert f"[[undo {ending.id}]]" in battle.refused("qm", f"[[undo {blow.id}]]")
    battle.qm(f"[[undo {ending.id}]]")
    battle.qm(f"[[undo {blow.id}]]")
    assert (fight_of(battle), battle.sheet("Wolf 1").hp) == (before, 9)


def test_a_blow_is_one_note_and_the_rest_is_marked_as_bookkeeping(battle):
    post = battle.qm("[[next]] [[attack Hild as Wolf 1]]", dice=[6, 6, 3]).post.seen_by(
        reader("ann")
    )
    notes = [note for entry in post.entries for note in entry.notes if note.category != "turn"]
    assert [n.text for n in notes] == [
        "Wolf 1 hits Hild for 3 damage. Hild has 15 of 18 hit points."
    ]


def test_status_tells_the_qm_how_to_pass_a_turn(battle):
    assert "“next” passes it" in battle.qm("[[status]]")
