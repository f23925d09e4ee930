"""What untaught players and QMs type, under both rulebooks."""

import re

import pytest

from pbp.posting.unsent import Unsent
from tests.support.bretwalda import HILD, typed
from tests.support.game import loaded_dice
from tests.support.gritwit import party
from tests.support.systems import sample_sheet

CUTHBERT = typed("Brother Cuthbert", "Inventory: Hammer, Oak staff, 12 pennies")
MIRA = """\
Mira
Class: Magic-User
Silver: 20
STR 9, DEX 14, CON 9, CHA 10, INT 15, WIS 13
Spells: Witchlight
Inventory: Staff, Bow, Knife
"""


@pytest.fixture
def bretwalda(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", CUTHBERT)
    game.import_sheet("Bob", HILD)
    return game


@pytest.fixture
def gritwit(new_game):
    game = party(new_game)
    game.qm("[[player add Cy cy@players.test]]")
    game.import_sheet("Cy", MIRA)
    return game


def run(game, who, meanings):
    for command, result in meanings.items():
        assert result in game.post(who, f"[[{command}]]"), command


def refuse(game, who, advice):
    for command, words in advice.items():
        assert words in game.refused(who, f"[[{command}]]", unknown=True), command


def test_a_bretwalda_player_is_obeyed(bretwalda):
    meanings = {
        "roll notice": "Notice: 2d6",
        "sneak": "Sneak: 2d6",
        "roll perception": "Notice: 2d6",
        "check persuade": "Talk: 2d6",
        "persuade Botolph": "Talk (persuade Botolph): 2d6",
        "roll to persuade with wis": "WIS",
        "climb the wall vs 9": "Exert (climb the wall): 2d6",
        "check talk dc 9": "vs 9",
        "check strength": "Exert: 2d6",
        "check sneak adv": "Sneak (asking for a bonus): 2d6",
        "check exert with oak staff": "Exert (with oak staff): 2d6",
        "pennies -1": "1 gone, 11 left",
        "help glory": "never spent",
        "classes": "no classes",
        "deadline": "You owe nothing",
        "note Miller: he limps": "Miller: he limps",
        "hp": "HP: 18 of 18",
        "inventory": "Hammer",
        "my sheet": "Hammer",
        "Hild's sheet": "Yew bow",
        "what do I owe?": "You owe nothing",
        "?": "double square brackets",
        "pay 2 pennies": "pays 2 pennies.",
        "pay the ferryman 1 penny": "pays 1 penny to the ferryman",
        "pay Hild 2 pennies": "gives 2 pennies to Hild",
        "goal: find the boar": "goal belief: “find the boar”",
        "bind Hild's wounds": "Heal (bind Hild's wounds)",
    }
    run(bretwalda, "Ann", meanings)


def test_a_grit_and_wit_player_is_obeyed(gritwit):
    meanings = {
        "dex": "DEX check",
        "roll stealth": "Stealth test",
        "spell Witchlight": "Mira casts Witchlight",
        "hp": "Wounds: 0",
        "buy a flask of oil": "buys oil",
        "lend Hob 5 silver": "gives 5 silver to Hob",
        "pay Hob 2 pennies": "gives 2 silver to Hob",
        "belief comrade: Hob is brave": "comrade belief",
    }
    run(gritwit, "Cy", meanings)
    assert gritwit.sheet("Mira").specials == ["Witchlight"]


def test_the_qm_is_obeyed(bretwalda):
    meanings = {
        "award all glory 1": "Hild earns 1 Glory",
        "award Cuthbert and Hild 1 xp": "Hild earns 1 experience",
        "give Hild rope": "Hild is given rope",
        "call all notice 9": "[[check notice]] vs 9",
        "ask Hild for hunt or shoot": "[[check hunt]] or [[check shoot]]",
    }
    run(bretwalda, "qm", meanings)


@pytest.mark.parametrize(("rules", "hero"), [("bretwalda", "Hild"), ("gritwit", "Mira")])
def test_glory_that_the_qm_gives_is_an_award_and_no_item(request, rules, hero):
    game = request.getfixturevalue(rules)
    game.qm("[[give all 2 glory: for the ford]]")
    assert game.sheet(hero).glory == 2
    assert "glory" not in game.sheet(hero).inventory


@pytest.mark.parametrize("text", ["[[roll]]", "[[save]]", "[[con save]]", "save physical"])
def test_the_one_open_call_is_answered(bretwalda, text):
    call = bretwalda.qm("[[call Cuthbert save physical]]")
    assert f"answers #{call.id}" in bretwalda.post("Ann", text, dice=[12])


def test_two_meanings_are_asked_about_and_nothing_is_rolled(bretwalda):
    bretwalda.qm("[[call Hild check hunt or shoot]]")
    either = "[[check hunt]] or [[check shoot]]"
    refuse(bretwalda, "Bob", {"roll": either, "check hunt or shoot": either})


def test_a_deed_is_offered_a_roll_and_never_a_command_that_only_looks_like_it(bretwalda, gritwit):
    advice = {
        "look around": "Did you mean [[check notice]]?",
        "roll charisma": "[[check talk cha]] or [[check lead cha]]",
        "look at wolf 1": "write what you do",
        "level up": "[[help train]]",
        "rest": "write what you do",
    }
    refuse(bretwalda, "Ann", advice)
    advice = {
        "creep past": "Did you mean [[test stealth]]?",
        "sell knife": "write what you do",
        "save": "write what you do",
        "use knife": "[[drop knife]]",
        "deed: Smash": "A Magic-User has spells",
        "belief comrade: Mira is great": "Isolde or Hob Tanner",
    }
    refuse(gritwit, "Cy", advice)


@pytest.mark.parametrize(
    ("who", "command", "result"),
    [
        ("Bob", "shoot Ketil", "Ketil with the bow"),
        ("Bob", "attack the chief with my bow", "Chief with the bow"),
        ("Bob", "charge Ketil", "Ketil with the knife"),
        ("Bob", "end my turn", "Hild does no more"),
        ("Bob", "run away", "Hild flees"),
        ("Bob", "bind Cuthbert's wounds", "Brother Cuthbert is up"),
        ("Ann", "hit the chief with my staff", "will be played"),
    ],
)
def test_a_turn_in_plain_words(bretwalda, who, command, result):
    bretwalda.qm("[[foes Ketil hp 30, chief hp 30]] [[fight]]", dice=[7, 8, 2, 1])
    assert result in bretwalda.post(who, f"[[{command}]]")


def test_advice_in_a_fight_would_run(bretwalda):
    bretwalda.qm("[[foes Ketil hp 30]] [[fight]]", dice=[7, 8, 2])
    refuse(bretwalda, "Bob", {"parry": "[[act: I parry]]", "attack Ketl": "[[attack Ketil]]"})
    assert bretwalda.refused("Bob", "[[attack cuthbrt]]").endswith("Choose from: Ketil.")


def test_create_character_names_no_one_character(new_game):
    game = new_game("bretwalda")
    assert "[[create character" not in game.post("Ann", "[[Create character]]").text.lower()


def test_a_command_without_its_brackets_is_never_published_without_a_word(bretwalda):
    assert "Notice: 2d6" in bretwalda.post("Ann", "[check notice]")
    assert "2d6 (" in bretwalda.post("Ann", "roll 2d6")
    assert "was posted as story" in bretwalda.post("Ann", "I creep up to it [check sneak] slowly")
    assert "It looks like a command" in bretwalda.refused("qm", "approve 178")
    for story in ("Look around, Hild. Check the barn.", "what now", "?", "...", "Wait."):
        assert not bretwalda.post("Ann", story).post.entries


def test_brackets_with_only_spaces_in_them_are_story(bretwalda):
    assert "[  ] Rope" in bretwalda.post("Ann", "[  ] Rope")


def test_a_vote_in_plain_words(bretwalda):
    assert "outside the command" in bretwalda.refused("qm", "[[ballot: Way? [ ] Ford [ ] Hill]]")
    bretwalda.qm("[ ] Ford\n[ ] Hill\n[[ballot: Way?]]")
    assert "is counted" not in bretwalda.post("Ann", "Hill folk are never to be trusted.")
    assert "is counted in ballot #6: “Hill”" in bretwalda.post("Ann", "Hill gets my vote.")
    assert "is counted" in bretwalda.post("Ann", "vote Ford")
    assert "is counted" in bretwalda.post("Bob", "[[I vote Hill]]")


def test_a_qms_story_with_a_refused_command_is_not_sent(bretwalda, pbp):
    bretwalda.sent()
    story = "Dawn comes. [[1d6]] [[call Nobody check hunt]]"
    with pytest.raises(Unsent):
        bretwalda.qm(story)
    assert "unsent.md" in pbp("-C", bretwalda.folder, "post", "-", input=story, status=1).output
    assert (bretwalda.folder / "unsent.md").read_text() == story
    assert bretwalda.sent() == []


def test_the_shell_keeps_a_quoted_name_whole(bretwalda, pbp):
    bretwalda.qm("[[set Hild name Morning Glory: a byname]]")
    awarded = pbp("-C", bretwalda.folder, "award", "Morning Glory", "--dice", 1).output
    assert "Morning Glory earns" in awarded
    assert bretwalda.sheet("Morning Glory").xp > 0


@pytest.mark.parametrize("command", ["2d6 vs 5", "roll 2d6+1", "roll 2d6 for notice"])
def test_bare_dice_are_no_free_try_at_a_called_check(bretwalda, command):
    bretwalda.post("qm", "[[call Hild check notice vs 9]]")
    assert "send [[check notice]]" in bretwalda.refused("Bob", f"[[{command}]]")
    for author, other in [("Bob", "2d6 # luck"), ("Bob", "1d20"), ("Ann", "2d6")]:
        assert bretwalda.post(author, f"[[{other}]]").post.entries[0].rolls


def test_two_things_owed_in_one_private_thread_are_mentioned_once(bretwalda):
    bretwalda.post("qm", "[[call Hild check notice privately]] [[call Hild save mental privately]]")
    bretwalda.post("qm", "Night falls.")
    assert bretwalda.sent("bob")[-1].text.count("in a private thread") == 1


def test_a_secret_call_is_told_of_the_private_kind(bretwalda):
    assert "add “privately”" in bretwalda.refused("qm", "[[secret call Hild check notice]]")


def test_money_and_skills_are_ones_own(bretwalda, gritwit):
    run(bretwalda, "Bob", {"money": "Hild has no money", "skills": "Any other skill is untrained"})
    money = bretwalda.post("Ann", "[[money]]")
    assert "12 pennies" in money and "Hammer" not in money
    run(gritwit, "Ann", {"skills": "Isolde\nSkills"})


@pytest.mark.parametrize(("rules", "comrade"), [("bretwalda", "Hild"), ("gritwit", "Hob")])
def test_things_come_and_go_in_everyday_words(request, rules, comrade):
    game = request.getfixturevalue(rules)
    before = game.sheet("Ann").inventory
    game.post("Ann", "[[take oil, healing potion, chalk]] [[gain silver key]]")
    game.post("Ann", "[[use flask of oil]] [[drink potion of healing]] [[throw away chalk]]")
    refuse(game, "Ann", {"take 2 xp": "[[claim]]"})
    assert f"key to {comrade}" in game.post("Ann", f"[[lend {comrade} the silver key]]")
    assert game.sheet("Ann").inventory == before


@pytest.mark.parametrize("command", ["status", "fight", "combat status"])
@pytest.mark.parametrize(
    ("rules", "start"),
    [("bretwalda", "[[foes wolf hp 9]] [[fight]]"), ("gritwit", "[[fight wolf]]")],
)
def test_a_player_is_shown_how_the_fight_stands(request, rules, start, command):
    game = request.getfixturevalue(rules)
    game.qm(start)
    shown = game.post("Ann", f"[[{command}]]", dice=[])
    assert "wolf" in shown.text.lower() and not shown.post.entries[0].changes


def test_a_belief_needs_no_slot_when_only_one_is_empty(bretwalda):
    bretwalda.post("Ann", "[[belief goal: Find the boar]]")
    refuse(bretwalda, "Ann", {"vow: Hild is dear": "[[belief comrade: Hild is dear]]"})
    bretwalda.post("Ann", "[[belief comrade: Hild is dear]] [[conviction: Only God is just]]")
    assert bretwalda.sheet("Ann").beliefs["world"].declaration == "Only God is just"
    ready = {
        "claim xp": "[[claim goal]] for “Find the boar”",
        "belief the sea is wide": ": the sea",
    }
    refuse(bretwalda, "Ann", ready)
    assert "comrade belief" in bretwalda.post("Ann", "I stood by Hild. [[claim xp]]")


def test_a_receipt_has_the_command_to_make_a_hero_once(new_game):
    game = new_game("bretwalda")
    game.mail("Ann", "[[create]]")
    assert game.sent("ann", "receipt")[-1].text.count("[[create ") == 1


def test_a_claim_does_not_fall_on_the_old_belief_while_the_new_one_waits(bretwalda):
    bretwalda.post("Bob", "[[belief world: The wood gives]]")
    bretwalda.mail("Bob", "[[whisper qm: Hm.]]")
    private = bretwalda.sent("bob")[-1]
    bretwalda.mail("Bob", "[[worldview: Old gods walk]] [[claim world]]", replying_to=private)
    assert "would claim the old one" in bretwalda.sent("bob")[-1].text
    bretwalda.mail("Bob", "[[reveal sheet]] [[claim world]]", replying_to=private)
    assert "claims the world belief “Old gods walk”" in bretwalda.sent("bob")[-1].text


def test_a_roll_may_repeat_its_own_target_but_no_other_number(gritwit):
    assert "vs 14 or under" in gritwit.post("Cy", "[[check dex 14]]")
    refuse(
        gritwit,
        "Cy",
        {"check dex 12": "“12” does not belong", "check dex with advantge": "does not belong"},
    )


def test_repeating_a_hidden_difficulty_does_not_confirm_it(bretwalda):
    bretwalda.qm("[[call Cuthbert check notice vs 9 hidden]]")
    right, wrong = (bretwalda.refused("Ann", f"[[check notice {n}]]") for n in (9, 8))
    assert right.replace("9", "8") == wrong


def test_a_roll_inside_a_whisper_is_rolled_in_secret(bretwalda):
    post = bretwalda.post("Ann", "I yawn. [[whisper qm: I lift it [[check sneak]] softly]]").post
    whisper, roll = post.entries
    assert "I lift it (check sneak) softly" in whisper.notes[0].text and roll.rolls
    assert whisper.thread == roll.thread and roll.thread.players == ("ann",)
    assert post.prose == "I yawn."


def test_dodging_is_the_turns_action(gritwit):
    gritwit.qm("[[fight wolf]]")
    gritwit.post("Cy", "[[walk to wolf 1]] [[dodge]]")
    gritwit.qm("[[next]]")
    gritwit.qm("[[next]]")
    assert "Mira acts: I dodge" in gritwit.qm("[[search dodge]]")


def test_a_character_is_retired_by_name_but_only_by_their_player(bretwalda):
    assert "not your character" in bretwalda.refused("Ann", "[[retire Hild]]")
    bretwalda.post("Ann", "[[retire Cuthbert]]")
    assert bretwalda.sheet("Cuthbert").status == "retired"


def test_every_command_that_the_glossary_offers_is_one_that_a_player_has(bretwalda, gritwit):
    for game, who in ((bretwalda, "Ann"), (gritwit, "Cy")):
        for terms in game.campaign.ruleset.glossary:
            answer = game.post(who, f"[[help {terms.split(', ')[0]}]]").text
            for command in re.findall(r"\[\[(.+?)\]\]", answer):
                tried = game.attempt(who, f"[[{command}]]").text
                assert "There is no" not in tried and "Only the QM" not in tried


@pytest.mark.parametrize("deed", ["take cover", "take a seat by the fire", "take first watch"])
def test_a_deed_is_not_put_in_the_inventory(bretwalda, gritwit, deed):
    refuse(bretwalda, "Ann", {deed: "That is a deed"})
    refuse(gritwit, "Cy", {deed: "That is a deed"})


def test_things_with_the_names_of_deeds_can_still_be_taken(bretwalda):
    run(bretwalda, "Ann", {"take gold watch": "takes", "take 3 lead weights": "takes"})


def test_words_after_a_comma_are_a_remark_unless_they_could_change_the_roll(bretwalda):
    assert "(I am very quiet)" in bretwalda.post("Ann", "[[check sneak, I am very quiet]]")
    refuse(bretwalda, "Ann", {"check sneak, I have some advantage": "There is no attribute"})
    assert "+2 Ann" in bretwalda.post("Ann", "[[check sneak +2, it is very dark]]")


def test_passing_outside_a_fight_is_the_post_that_was_owed(bretwalda, gritwit):
    for game, who in ((bretwalda, "Ann"), (gritwit, "Cy")):
        assert "no fight" in game.refused(who, "[[pass]]").lower()
        game.qm("[[turn 48h]]")
        assert "has nothing to add" in game.post(who, "[[pass]]")
        assert "You owe a post" not in game.post(who, "[[status]]")


def test_a_vote_with_its_reason_or_with_a_comrade_is_no_write_in(bretwalda):
    bretwalda.qm("[ ] Take the ford\n[ ] Climb the hill\n[[ballot: Way?]]")
    assert "“Take the ford”" in bretwalda.post("Bob", "[[vote: ford, because it is quick]]")
    bretwalda.post("Ann", "[[vote the same as Hild]]")
    assert "2 voters" in (tally := bretwalda.qm("[[tally]]")) and "Hild" not in tally


def test_a_player_is_told_of_a_character_that_the_qm_imports_and_only_once(new_game):
    game = new_game("bretwalda")
    game.qm(f"[[sheet import Ann: {CUTHBERT}]]")
    (notice,) = game.sent()
    assert notice.member == "ann" and "playing Brother Cuthbert" in notice.message["Subject"]
    assert "Oak staff" in notice.text
    game.qm(f"[[sheet import Ann: {CUTHBERT}]] [[sheet import npc: {HILD}]]")
    assert game.sent() == []


def test_retracting_a_post_withdraws_what_still_waits_in_it(bretwalda):
    assert "who plays Brother Cuthbert" in bretwalda.post("Ann", "Hello. [[create]]")
    assert "is withdrawn" in bretwalda.post("Ann", "[[retract]]")
    assert "leave to play" not in bretwalda.qm("[[status]]")
    bretwalda.qm("[[foes Ketil hp 30]] [[fight]]", dice=[7, 8, 2])
    bretwalda.post("Ann", "[[move: to the door]]")
    bretwalda.post("Ann", "I swing. [[attack Ketil]]")
    assert "is withdrawn" in bretwalda.post("Ann", "[[retract]]")
    played = bretwalda.post("Bob", "[[done]]", dice=[])
    assert "to the door" in played and "Ketil with" not in played


def test_help_explains_a_skill_and_a_talent(bretwalda):
    assert "Notice (WIS)" in bretwalda.post("Ann", "[[help notice]]")
    bretwalda.qm("[[talent Cuthbert: Iron Gut: never sick at sea]]")
    assert "never sick at sea" in bretwalda.post("Ann", "[[help iron gut]]")


def test_an_order_that_is_only_an_attack_is_rolled(bretwalda):
    bretwalda.qm("[[foes Ketil hp 30]] [[fight]]", dice=[7, 8, 2])
    assert "{attack Ketil}" in bretwalda.post("Ann", "[[order: attack Ketil]]")
    assert "“take the high road”" in bretwalda.post("Ann", "[[order: take the high road]]")


def test_a_belief_is_suggested_once_a_day_and_whenever_asked(bretwalda):
    def suggested(text):
        bretwalda.mail("Ann", text)
        return "belief goal" in bretwalda.sent("ann", "receipt")[0].text

    assert [suggested(each) for each in ("I sit.", "I stand.", "[[status]]")] == [True, False, True]
    bretwalda.wait(days=1)
    assert suggested("I yawn.")


def test_a_later_early_action_takes_the_place_of_an_earlier_one(bretwalda):
    bretwalda.qm("[[foes Ketil hp 30]] [[fight]]", dice=[7, 8, 2])
    bretwalda.post("Ann", "[[move: to the door]] [[attack Ketil]]")
    assert "takes the place of “attack Ketil”" in bretwalda.post("Ann", "[[act: I bar it]]")
    played = bretwalda.post("Bob", "[[done]]", dice=[])
    assert "to the door" in played and "I bar it" in played


def test_a_bare_done_leaves_an_early_action_but_another_action_replaces_it(gritwit):
    with loaded_dice(lambda sides: sides):  # every hero goes after the wolf
        gritwit.qm("[[fight wolf]]")
    gritwit.post("Cy", "[[cast Witchlight]]")
    assert "takes the place" not in gritwit.post("Cy", "[[walk: back]] [[done]]")
    assert "place of “cast Witchlight” and “done”" in gritwit.post("Cy", "[[attack wolf]]")


def test_the_called_dice_alone_answer_the_call(bretwalda):
    bretwalda.qm("[[call all check notice vs 8]]")
    assert "Notice: 2d6 (3, 4) -1 untrained" in bretwalda.post("Ann", "[[2d6]]", dice=[3, 4])
    assert "a roll" not in bretwalda.post("Ann", "[[status]]")
    refuse(bretwalda, "Bob", {"2d6+1": "[[check notice]]", "secret 2d6": "[[check notice]]"})


def test_dice_are_rolled_as_many_times_as_is_said(bretwalda):
    assert len(bretwalda.post("Ann", "[[roll 3d6 six times]]").rolls) == 6
    refuse(bretwalda, "Ann", {"3d6 six times for my scores": "a repeat"})


def test_a_roll_in_single_brackets_and_an_offered_command_run_amid_story(bretwalda):
    assert bretwalda.post("Ann", "I creep up the long stair. [roll sneak]").rolls
    bretwalda.qm("[[foes Ketil hp 30]] [[fight]]", dice=[7, 8, 2])
    assert "does no more" in bretwalda.post("Bob", "I stand very still and wait.\ndone")


def test_an_order_after_a_comma_keeps_its_words(bretwalda):
    assert "“I hide”" in bretwalda.post("Ann", "[[if I don't post in time, I hide]]")


def test_someone_who_is_not_in_the_notebook_is_found_in_the_story_or_on_the_sheet(gritwit):
    gritwit.qm("The keeper's wife, Agnes, is afraid.")
    gritwit.post("Cy", "[[follower add Wren]]")
    assert "The keeper's wife" in gritwit.post("Cy", "[[who is Agnes]]")
    assert "under Followers: Wren" in gritwit.post("Cy", "[[sheet Wren]]")
    assert "is a Wound" in gritwit.post("Cy", "[[what happens when my Grit runs out?]]")
    assert "nothing called" in gritwit.refused("Cy", "[[who is Zed]]")


def test_a_roll_inside_a_refused_whisper_is_not_made(bretwalda):
    too_long = "look " * 11_000
    result = bretwalda.attempt("Ann", f"[[whisper qm: {too_long}[[check sneak]] [[1d6]]]]", dice=[])
    assert [entry.refused for entry in result.post.entries] == [True] * 3


@pytest.mark.parametrize(
    "text",
    [
        "[[2d6]] [[check notice]]",
        "check notice\n[[check notice]]",
        "I look. [roll notice] [[notice]]",
    ],
)
def test_a_roll_that_is_asked_for_in_two_ways_is_made_once(bretwalda, text):
    bretwalda.qm("[[call all check notice vs 8]]")
    assert bretwalda.attempt("Ann", text, dice=[3, 4]).roll.label == "Notice"


@pytest.mark.parametrize(
    "text", ["Should I [roll sneak] here, or wait?", "If you like I can [roll sneak]."]
)
def test_a_roll_that_is_only_spoken_of_is_not_made(bretwalda, text):
    assert "was posted as story" in bretwalda.post("Ann", text, dice=[])


def test_bare_dice_for_one_hero_do_not_answer_the_call_on_another(bretwalda):
    bretwalda.import_sheet("Ann", typed("Wulf"))
    bretwalda.qm("[[call Cuthbert check notice vs 8]]")
    assert "check notice as Brother Cuthbert" in bretwalda.refused("Ann", "[[2d6 as Wulf]]")


@pytest.mark.parametrize(
    ("options", "said", "chosen"),
    [
        ("👍 👎", "👎", "👎"),
        ("+1 -1", "-1", "-1"),
        ("Yes No", '"No!"', None),
        ("Yes No", "No?", None),
    ],
)
def test_a_post_is_a_vote_only_for_the_very_option_that_it_says(bretwalda, options, said, chosen):
    lines = "".join(f"[ ] {option}\n" for option in options.split())
    bretwalda.qm(f"{lines}[[ballot: Well?]]")
    result = bretwalda.post("Ann", said)
    assert f": “{chosen}”" in result if chosen else result.post.prose == said


def test_retracting_a_change_of_mind_says_that_no_action_waits(bretwalda):
    bretwalda.qm("[[foes Ketil hp 30]] [[fight]]", dice=[7, 8, 2])
    bretwalda.post("Ann", "[[attack Ketil]]")
    bretwalda.post("Ann", "[[act: I bar the door]]")
    assert "does not come back" in bretwalda.post("Ann", "[[retract]]")


def test_an_import_that_is_undone_in_the_same_post_mails_no_sheet(new_game):
    game = new_game("bretwalda")
    number = game.qm("[[status]]").id + 1
    game.qm(f"[[sheet import Ann: {CUTHBERT}]] [[undo {number}]]")
    assert not any("Oak staff" in mail.text for mail in game.sent("ann"))


def test_a_secret_roll_before_any_open_one_has_no_line_about_the_chain(new_game):
    game = new_game("bretwalda")
    game.mail("Ann", "[[secret 1d20]]")
    (receipt,) = game.sent("ann")
    assert "1d20" in receipt.text and "Dice c" not in receipt.text


@pytest.mark.parametrize("rules", ["bretwalda", "gritwit", "old-school"])
def test_loot_that_a_player_takes_is_on_their_sheet_until_it_is_undone(new_game, rules):
    game = new_game(rules)
    game.import_sheet("Ann", sample_sheet(rules))
    game.qm("[[loot: 60 silver, a healing salve]]")
    before = game.post("Ann", "[[sheet]]").post.entries[0].notes
    taking = game.post("Ann", "[[take 20 silver, healing salve from the loot]]")
    game.post("Ann", "[[drop 20 silver]] [[drop healing salve]]")
    assert "40 silver" in game.post("Ann", "[[loot]]")
    game.qm("".join(f"[[undo {taking.id + later}]]" for later in (2, 1, 0)))
    assert game.post("Ann", "[[sheet]]").post.entries[0].notes == before


def test_loot_that_is_spent_or_taken_in_private_reaches_no_sheet(bretwalda):
    bretwalda.qm("[[loot: 3 gilt cups]]")
    before = bretwalda.sheet("Ann")
    bretwalda.post("Ann", "[[loot spend 1 gilt cup]]")
    assert "not put on your sheet" in bretwalda.post("Ann", "[[loot take 1 gilt cup]]", to="qm")
    assert bretwalda.sheet("Ann") == before


def test_a_player_cannot_mint_silver_through_the_loot(gritwit):
    gritwit.post("Cy", "[[loot: 500 silver]]")
    assert "Only the QM hands out silver" in gritwit.refused("Cy", "[[loot take silver]]")


def test_a_turn_is_not_ended_beside_a_command_that_went_wrong(bretwalda):
    bretwalda.qm("[[foes Ketil hp 30]] [[fight]]", dice=[7, 8, 2])
    assert "the turn is kept" in bretwalda.attempt("Bob", "[[atack Ketil]] [[done]]", dice=[])
    bretwalda.mail("Bob", "[[surrender]] [[done]]")
    assert "does no more" in bretwalda.sent("bob")[-1].text


@pytest.mark.parametrize(
    "command",
    ["rename Osric", "rename Cuthbert to Osric", "name: Osric", "change my name to Osric"],
)
def test_a_player_renames_their_hero(bretwalda, command):
    assert "Brother Cuthbert is now called Osric" in bretwalda.post("Ann", f"[[{command}]]")
    assert "already a character called Osric" in bretwalda.refused("Bob", "[[rename osric]]")


def test_a_new_name_keeps_to_the_rules(gritwit):
    rival = gritwit.sheet("Ann").name
    assert "same letter" in gritwit.refused("Cy", f"[[rename {rival[0]}yx]]")


def test_the_name_on_a_system_sheet_is_updated_like_any_other_line(new_game):
    game = new_game("pbta")
    game.import_sheet("Ann", sample_sheet("pbta"))
    game.post("Ann", "[[update: Name: Maud; Look: tall]]")
    assert (game.sheet("Ann").name, game.sheet("Ann").stored["look"]) == ("Maud", "tall")


def reply_with_a_quote(game, words):
    welcome = game.welcomes["ann"]
    quote = "".join(f"> {each}\n" for each in welcome.text.splitlines())
    subject = f"Re: {welcome.message['Subject']}"
    game.mail("Ann", f"{words}\n{quote}", replying_to=welcome, Subject=subject)


@pytest.mark.parametrize(
    "line", ["Cuthbert takes the chalk and writes:", "So the abbot wrote:", "Hild wrote:"]
)
def test_a_story_that_ends_like_an_attribution_is_kept(bretwalda, line):
    reply_with_a_quote(bretwalda, line)
    assert line in bretwalda.sent("bob")[-1].text


@pytest.mark.parametrize("line", ["Test wrote:", "On Monday, QM · Test wrote:", "Test a écrit :"])
def test_an_attribution_with_no_date_is_left_out_above_our_own_mail(bretwalda, line):
    reply_with_a_quote(bretwalda, f"On the door he wrote:\nGo home\n\n{line}")
    text = bretwalda.sent("bob")[-1].text
    assert "On the door he wrote:" in text and line not in text


def test_words_after_a_roll_are_its_label_unless_they_could_change_it(bretwalda):
    assert "(to scare Wolf 1 off)" in bretwalda.post("Ann", "[[check talk to scare Wolf 1 off]]")
    for command in ("check talk to beat 8", "check talk for Difficulty 8", "check talk vs nine"):
        assert "Talk (" not in bretwalda.attempt("Ann", f"[[{command}]]"), command
    for danger in ("vs poison", "against the poison"):
        bretwalda.qm("[[call Ann save physical]]")
        assert f"Physical save ({danger})" in bretwalda.post("Ann", f"[[save {danger}]]")


@pytest.mark.parametrize("command", ["trusty item grey cloak", "use my cloak", "special: cloak"])
def test_a_known_special_is_found_by_some_of_its_words(new_game, command):
    game = new_game("gritwit")
    thief = MIRA.replace("Magic-User", "Specialist")
    game.import_sheet("Ann", thief.replace("Spells: Witchlight", "Trusty items: a grey cloak"))
    assert "uses the trusty item a grey cloak" in game.post("Ann", f"[[{command}]]")
    assert game.sheet("Ann").specials == ["a grey cloak"]


def test_a_player_speaks_for_a_follower_but_not_for_a_comrade(gritwit):
    gritwit.post("Cy", "[[follower add Wren]] [[follower add Hob]]")
    assert "Wren" in gritwit.post("Cy", "[[say Wren: This way!]]")
    assert "speaker" in gritwit.refused("Cy", "[[say Hob: I stole it]]")


@pytest.mark.parametrize("rules", ["bretwalda", "gritwit", "old-school"])
def test_loot_is_never_doubled_or_lost_on_its_way_to_a_sheet_and_back(new_game, rules):
    game = new_game(rules)
    game.import_sheet("Ann", sample_sheet(rules))
    game.qm("[[loot: 40 silver, a brass lantern, 9 candles]]")
    game.post("Ann", "[[take brass lantern, 20 silver, iron key]]")
    game.post("Ann", "[[take candle: from the altar]]")
    assert "- 20 silver\n- 9 candles\n" in game.post("Ann", "[[loot]]").text + "\n"
    game.post("Ann", "[[give iron key to the party]] [[spend 6 silver from the loot]]")
    game.post("Ann", "[[loot take half the candles and the silver]]")
    left, sheet = (game.post("Ann", f"[[{each}]]").text.lower() for each in ("loot", "sheet"))
    assert "5 candles" in left and "iron key" in left and "silver" not in left
    assert "brass lantern" in sheet and "iron key" not in sheet
    game.post("Ann", "[[loot take the candle]]")
    assert "4 candles" in game.post("Ann", "[[loot]]").text


def test_a_remark_may_say_with_whom_but_not_with_what(bretwalda):
    haggling = bretwalda.post("Ann", "[[check talk to haggle with Godric]]")
    assert "Talk (to haggle with Godric)" in haggling
    for means in ("wisdom", "my wisdm"):
        tried = bretwalda.attempt("Ann", f"[[check talk to haggle with {means}]]")
        assert "CHA" not in tried


def test_a_plan_needs_no_bar_before_it(bretwalda):
    bretwalda.post("Ann", "[[belief comrade: Hild is slow. I will think for her]]")
    belief = bretwalda.sheet("Ann").beliefs["comrade"]
    assert (belief.declaration, belief.plan) == ("Hild is slow", "I will think for her")


def test_a_receipt_says_when_the_qm_is_to_judge_a_roll(bretwalda):
    for command, is_said in {"check heal": True, "check heal vs 8": False, "2d6": False}.items():
        bretwalda.mail("Ann", f"[[{command}]]")
        assert ("QM will say what comes" in bretwalda.sent("ann")[0].text) == is_said


def test_roll_plus_a_stat_answers_a_call_and_a_far_off_verb_is_not_offered(new_game):
    game = new_game("pbta")
    game.import_sheet("Ann", sample_sheet("pbta"))
    game.qm("[[call Ann move sharp]]")
    assert "answers #" in game.post("Ann", "[[roll +sharp]]")
    game.mail("Ann", "[[pay 2 coins to the innkeeper]]")
    receipt = game.sent("ann")[-1].text
    assert "passed on" in receipt and "[[party]]" not in receipt


@pytest.mark.parametrize("remark", [": +2 for my dog", ":+2 for my dog", " # +2 for my dog"])
def test_a_modifier_in_the_remark_costs_no_dice(bretwalda, remark):
    assert "[[check hunt +2: for my dog]]" in bretwalda.refused("Ann", f"[[check hunt{remark}]]")


def test_a_phones_minus_in_the_remark_costs_no_dice(bretwalda):
    assert "would not count" in bretwalda.refused("Ann", "[[check hunt: −1 for the dark]]")


def test_a_remark_may_explain_a_modifier(bretwalda):
    rolled = bretwalda.post("Bob", "[[check hunt +2: +2 for my dog]]", dice=[3, 3])
    assert rolled.roll.total == 3 + 3 + 1 + 2


def test_what_is_paid_to_the_party_joins_the_loot(bretwalda):
    bretwalda.post("Ann", "[[pay 2 pennies to the party]]")
    assert "2 pennies" in bretwalda.post("Ann", "[[loot]]")
    assert "10 pennies" in bretwalda.post("Ann", "[[inventory]]")


def test_silver_paid_to_the_party_joins_the_loot(gritwit):
    gritwit.post("Cy", "[[pay 3 silver to the party]]")
    assert "3 silver" in gritwit.post("Cy", "[[loot]]")
    assert gritwit.sheet("Mira").silver == 17
