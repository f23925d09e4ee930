"""Commands as players really type them."""

from tests.support.systems import HILLFOLK, numbers, sample_sheet


def test_dice_and_a_name_make_the_roll_that_was_called(game):
    assert "[[risk bold]]" in game.qm("[[call Ann 2d6+bold]]")
    reply = game.post("Ann", "[[roll 2d6 + Bold-1]]", [4, 4])
    assert reply.roll.total == 8 and "answers #" in reply and "Messy" in reply
    assert game.post("Ann", "[[1d20+bold+rank]]", [10]).roll.total == 13
    game.post("Ann", "[[macro jab: 1d4+rank]] [[macro dare: bold]]")
    reply = game.post("Ann", "[[jab]] [[dare]]", [1, 5, 5])
    assert [roll.total for roll in reply.rolls] == [3, 11]


def test_a_meter_is_kept_in_everyday_words(game):
    for command, name, now in [
        ("hurt 2", "hurt", 2),
        ("take 2 hurt", "hurt", 4),
        ("heal 3 hurt", "hurt", 1),
        ("take 3 points of damage", "hurt", 4),
        ("heal 3", "hurt", 1),
        ("use charm", "charms", 1),
        ("charms +1", "charms", 2),
        ("set sly 2", "sly", 2),
    ]:
        game.post("Ann", f"[[{command}]]", [])
        assert numbers(game)[name] == now, command
    assert "Hurt: 1 of 5" in game.post("Ann", "[[hurt]]")
    assert "[[mark hurt 2]]" in game.refused("Ann", "[[take 2 stress]]")
    assert game.sheet("Ann").words("pack") == ["sling", "12 stones"]


def test_things_and_numbers_change_hands(game):
    game.import_sheet("Bob", "Cole")
    game.post("Ann", "[[give 2 stones and 1 rank to Cole]]")
    game.qm("[[give Cole a stone]]")
    assert [game.sheet(each).words("pack")[-1] for each in ("Ann", "Bob")] == [
        "10 stones",
        "3 stones",
    ]
    assert (numbers(game)["rank"], numbers(game, "Bob")["rank"]) == (1, 2)


def test_a_remark_is_never_taken_for_an_untrained_skill(new_game):
    game = new_game("percentile", players=["Ann"])
    game.import_sheet("Ann", sample_sheet("percentile"))
    for command, target in {"check latin to read it": 55, "latin": 55, "check swim up": 5}.items():
        assert game.post("Ann", f"[[{command}]]", [50]).roll.target == target, command
    assert "[[check library use]]" in game.refused("Ann", "[[check library]]")
    assert "[[check luck -5]] or [[mark luck -5]]" in game.refused("Ann", "[[luck -5]]")


def test_a_roll_that_picks_nothing_takes_other_words_for_its_label(playing):
    game = playing(HILLFOLK + '[rolls.attack]\ndice = "1d20"\noutcomes = [{ when = "total > vs" }]')
    assert "Attack (the troll): 1d20 (9) = 9 vs 8" in game.post(
        "Ann", "[[stab the troll vs 8]]", [9]
    )
    reply = game.post("Ann", "[[attack troll]]", [9])
    assert "The QM will say whether" in reply
    assert "does not belong" in game.refused("Ann", "[[attack 14]]")


def test_a_table_is_rolled_by_its_name(game):
    assert "Cloud" in game.qm("[[roll on the sky table]]", [1])
    assert "Snow" in game.post("Ann", "[[sky +1]]", [4, 2])
    game.qm("[[table bold: yes; no]]")
    assert "Risk bold" in game.post("Ann", "[[bold]]", [3, 4])


def test_a_roll_with_no_brackets_is_made_if_it_is_the_whole_post(game):
    game.mail("Ann", "risk bold")
    game.mail("Ann", "They say that fortune favours those who\nrisk bold\ndeeds by night.")
    assert ["2d6" in mail.text for mail in game.sent("bob")] == [True, False]


def test_a_turn_is_ended_in_other_words(game):
    game.qm("[[fight wolf]]")
    assert "[[done: I parry]]" in game.refused("Ann", "[[parry]]")
    assert "Up now: wolf" in game.post("Ann", "[[end my turn]]")


def test_damage_comes_off_a_meter_that_runs_down(new_game):
    game = new_game("old-school")
    game.import_sheet("Ann", "Bram\nHP: 9 of 12")
    game.post("Ann", "[[take 1d4 damage]]", [3])
    assert numbers(game)["hp"] == 6


def test_a_thing_is_gained_and_lost_but_a_misspelt_number_is_no_thing(game):
    game.post("Ann", "[[gain silver key]] [[lose 2 stones]]")
    for command in ("gain 2 chrams", "gain 2 health", "gain 3"):
        game.refused("Ann", f"[[{command}]]")
    assert game.sheet("Ann").words("pack") == ["sling", "10 stones", "silver key"]


def test_a_name_ends_where_a_description_or_a_field_begins(new_game):
    game = new_game("pbta")
    assert "Rook joins" in game.post("Ann", "[[create Rook, playbook: The Driver]]")
    assert "Playbook: The Driver" in game.post("Ann", "[[sheet]]")
    assert "Rosa Finch joins" in game.post("Bob", "[[create: Rosa Finch, a mechanic]]")


def test_a_player_changes_a_text_in_plain_words(new_game):
    game = new_game("pbta")
    game.post("Ann", "[[create Rook]]")
    game.post("Ann", "[[change my look to goggles]]")
    assert "Look: goggles" in game.post("Ann", "[[sheet]]")


def test_a_long_line_of_a_form_is_not_joined_to_the_next_and_a_skill_can_be_added(new_game):
    game = new_game("percentile")
    skills = "Skills: Dodge 25, Listen 40, Notice 45, First Aid 60, Medicine 65"
    game.mail("Ann", f"[[create:\nName: Tom\nLuck: 50\n{skills}\nOccupation: Doctor\n]]")
    game.post("Ann", "[[add skill Old Norse 30]]")
    sheet = game.post("Ann", "[[sheet]]")
    assert "Occupation: Doctor" in sheet and "Medicine: 65" in sheet and "Old Norse: 30" in sheet
