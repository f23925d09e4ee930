import pytest


def asked(game, name, command):
    return game.post(name, f"[[{command}]]").text


def test_lore_is_written_added_to_read_and_listed(game):
    game.qm("[[lore Wantage: a market town]] [[npc Osric the Reeve: sour]]")
    game.post("Ann", "[[lore wantage: has a good inn]]")
    assert "a market town\nhas a good inn" in asked(game, "Bob", "lore WANTAGE")
    assert "sour" in asked(game, "Bob", "lore the reeve")
    assert "market" in asked(game, "Bob", "lore Wantige")
    assert "- Osric the Reeve (NPC): sour\n- Wantage: a market town" in asked(game, "Bob", "lore")
    assert "Wantage" not in asked(game, "Bob", "npc")
    assert "put a colon" in game.refused("Ann", "[[lore Ely is an island]]")


def test_a_player_replaces_and_crosses_out_only_their_own_words(game):
    game.qm("[[lore Wantage: a market town]]")
    game.post("Ann", "[[lore Wantage: dull]] [[lore Wantage replace: lively]]")
    assert "a market town\nlively" in asked(game, "Bob", "lore Wantage")
    assert "Only the QM" in game.refused("Bob", "[[cross out Wantage]]")
    game.qm("[[lore Wantage replace: a ruin]]")
    assert "Wantage:\na ruin" in asked(game, "Bob", "lore Wantage")
    crossed = game.qm("[[lore remove Wantage]]")
    assert "is empty" in asked(game, "Bob", "lore")
    game.qm(f"[[undo {crossed.id}]]")
    assert "a ruin" in asked(game, "Bob", "lore")


def test_retracted_words_leave_the_notebook_and_the_log(game, pbp):
    game.qm("[[premise: mice at war]]")
    slip = game.qm("[[lore Reeve: the\ntraitor]] [[premise: the traitor wins]]")
    game.qm(f"[[retract {slip.post.id}]]")
    assert "traitor" not in pbp("-C", game.folder, "log", "--as", "Ann").output
    assert "is empty" in asked(game, "Ann", "lore")
    assert "mice at war" in asked(game, "Ann", "premise")


def test_secret_lore_goes_to_the_qm_in_a_private_mail_of_its_own(game):
    game.qm("[[lore Reeve: sour]] [[secret lore Reeve: a traitor]] [[secret lore Reef: hidden]]")
    assert "traitor" not in asked(game, "Ann", "lore Reeve") + asked(game, "Ann", "lore")
    assert "nothing called" in game.refused("Ann", "[[lore Reef]]")
    game.sent()
    game.mail("qm", "[[lore Reeve]]")
    public, private = game.sent()
    assert "sour" in public.text and "traitor" not in public.text + public.html
    assert "traitor" in private.text and "Private" in private.message["Subject"]


@pytest.mark.parametrize(
    "command",
    [
        "lore secret Reeve: a traitor",
        "lore Reeve (secret): a traitor",
        "npc Reeve, QM only: a traitor",
        "clock hidden traitor 4",
        "say Reeve privately: a traitor",
        "say to Ann: a traitor",
    ],
)
def test_secrecy_asked_for_in_the_wrong_place_publishes_nothing(game, command):
    (entry,) = game.attempt("qm", f"[[{command}]]", to="everyone").post.entries
    assert entry.refused and entry.thread.is_private


def test_a_name_in_quotes_may_say_secret(game):
    game.qm('[[lore "Secret Door": behind the altar]]')
    assert "altar" in asked(game, "Ann", "lore secret door")


def test_what_is_written_in_a_private_scene_waits_for_its_reveal(game):
    game.qm("[[loot: 30 pennies]]")
    game.qm("[[scene Ann: The Mere]] [[lore Mere: haunted]] [[date: midnight]]")
    game.post("Ann", "[[loot take 10 pennies]] [[condition: cursed]] [[describe: dripping]]")
    questions = "[[lore]] [[date]] [[party]]"
    known = ["haunted", "midnight", "20 pennies", "cursed", "dripping"]
    assert [word for word in known if word in game.post("Bob", questions)] == []
    assert [word for word in known if word in game.post("Ann", questions)] == known
    game.qm("[[reveal 1]]")
    assert [word for word in known if word in game.post("Bob", questions)] == known


def test_a_clock_fills_and_no_further(game):
    started = game.qm("[[clock Alarm 4]]")
    assert "Alarm ●○○○ 1 of 4" in game.qm("[[tick alarm]]")
    last = game.qm("[[tick 9: the dogs bark]]")
    assert "4 of 4, full: the dogs bark." in last
    assert "already" in game.refused("qm", "[[tick Alarm]]")
    assert "depends on" in game.refused("qm", f"[[undo {started.id}]]")
    game.qm(f"[[undo {last.id}]] [[clock Alarm 6]] [[tick Alarm 2]] [[tick Alarm -1]]")
    assert "2 of 6" in asked(game, "Ann", "clock")
    assert "Only the QM" in game.refused("Ann", "[[clock Mine 3]]")


def test_a_secret_clock_ticks_in_secret(game):
    game.qm("[[secret clock Doom 4]]")
    game.sent()
    game.qm("Night falls. [[tick Doom]]")
    assert "Doom" not in game.sent("ann")[0].text + asked(game, "Ann", "clock")
    assert "1 of 4" in asked(game, "qm", "clock Doom")


def test_loot_is_counted(game):
    game.qm("[[loot: 1,000 pennies, a silver cup and 2 torches]]")
    game.post("Ann", "[[loot 1 penny]] [[loot take one torch]] [[loot take cup]]")
    assert "loot:\n- 1,001 pennies\n- 1 × torches" in asked(game, "Bob", "loot")
    assert "only 1,001" in game.refused("Bob", "[[loot take 2000 pennies]]")


def test_the_party_is_shown_with_descriptions_and_conditions(game):
    game.post("Ann", "[[describe: small and brown]] [[condition soaked]]")
    game.qm("[[condition Pip: lame, cold]] [[condition Bob: lame]] [[condition Reeve: drunk]]")
    assert "Pip Underleaf lame or Tansy lame" in game.refused("qm", "[[cross out lame]]")
    game.post("Ann", "[[cross out Pip: lame]]")
    assert "not your character" in game.refused("Ann", "[[describe Tansy: ugly]]")
    shown = asked(game, "Bob", "party")
    assert "Pip Underleaf, played by Ann\n  small and brown\n" in shown
    assert "Condition: soaked and cold" in shown and "Condition: lame" in shown
    assert "Reeve: drunk" in asked(game, "Bob", "conditions")


def test_the_qm_speaks_as_anyone_and_a_player_as_their_hero(game):
    assert "Reeve: “Halt!”" in game.qm('[[say Reeve: "Halt!"]]')
    assert "Pip Underleaf: “Who, me?”" in game.post("Ann", "[[say: Who, me?]]")
    assert "is the speaker's" in game.refused("Ann", "[[say Reeve: Go in peace]]")


def test_a_players_note_is_mailed_to_no_one_else(game):
    game.sent()
    game.mail("Ann", "[[note: I distrust Tansy]]")
    (mail,) = game.sent()
    assert mail.member == "ann" and "Private" in mail.message["Subject"]
