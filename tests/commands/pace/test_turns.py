import pytest


def status(game, name="qm"):
    return game.post(name, "[[status]]").text


def test_a_turn_is_owed_until_a_real_post(game):
    assert "Everyone, please post by Wed 3 Mar 12:00 UTC: what now?" in game.qm(
        "[[turn 48h: what now?]]"
    )
    game.post("Ann", "[[ooc: soon]] [[sheet]]")
    assert "You owe a post by Wed 3 Mar 12:00 UTC.\nThe QM asks: what now?" in status(game, "Ann")
    game.post("Ann", "I run.")
    assert "You owe nothing" in status(game, "Ann")
    assert "Ann has posted" in status(game)
    assert "Bob owes a post by Wed 3 Mar 12:00" in status(game)


@pytest.mark.parametrize(
    "typed",
    [
        "turn Ann friday 6:30pm",
        "Turn for Pip, by Friday 18:30",
        "turn friday 18:30 for ann",
        "turn Pip Underleaf fri 6.30 pm: well?",
        "deadline Ann 5 March 18:30",
    ],
)
def test_a_turn_for_one_player(game, typed):
    assert "Ann, please post by Fri 5 Mar 18:30" in game.qm(f"[[{typed}]]")
    assert "You owe nothing" in status(game, "Bob")


@pytest.mark.parametrize("names", ["Ann, Bob", "Ann and Tansy", "Ann Bob", "Ann & Bob,"])
def test_a_turn_for_several(new_game, names):
    game = new_game(players=("Ann", "Bob", "May"))
    game.import_sheet("Bob", "Tansy")
    assert "Ann and Bob, please post by Thu 4 Mar" in game.qm(f"[[turn {names} 3 days]]")
    assert "May, please post by Thu 4 Mar" in game.qm("[[turn May 3 days]]")


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("turn fridya 18:00", "Did you mean [[turn friday 18:00]]?"),
        ("turn Ann tomorow", "Did you mean [[turn Ann tomorrow]]?"),
        ("turn Anne 48h", "Did you mean [[turn Ann 48h]]?"),
        ("turn Zebedee 48h", "no player or character called “Zebedee”"),
        ("turn Ann", "Give a deadline"),
        ("turn Ann soon", "“soon” is not a time"),
        ("turn friday 6pm EST", "your own time zone, UTC"),
        ("turn 48", "hours or days"),
        ("turn 48h what now?", "after a colon"),
        ("turn friday for Zebedee", "called “Zebedee”"),
        ("turn: what now?", "[[turn 48h: what do you do?]]"),
        ("turn extend 24h", "No turn is open"),
    ],
)
def test_a_mistyped_turn_gets_the_cure(game, typed, advice):
    assert advice in game.refused("qm", f"[[{typed}]]")


def test_times_are_typed_and_shown_in_each_ones_own_zone(game):
    game.qm("[[timezone Paris]] [[turn friday 18:00]]")
    game.post("Ann", "[[timezone Chicago]]")
    assert "by Fri 5 Mar 11:00 CST" in status(game, "Ann")
    assert "by Fri 5 Mar 17:00 UTC" in status(game, "Bob")
    assert "Ann owes a post by Fri 5 Mar 18:00 CET" in status(game)


def test_weekends_can_be_left_out(new_game):
    game = new_game(pause_at_weekends=True)
    game.wait(days=4)
    assert "Tue 9 Mar 12:00" in game.qm("[[turn 48h]]")


def test_a_split_party_has_two_turns_and_a_new_one_replaces_them(game):
    game.qm("[[turn Ann 24h]] [[turn Bob 48h]] [[turn extend Bob 1 day]]")
    assert "Tue 2 Mar" in status(game, "Ann")
    assert "Thu 4 Mar" in status(game, "Bob")
    game.qm("[[turn friday]]")
    assert status(game).count("The turn ends") == 1


def test_extending_ending_and_opening_can_be_undone(game):
    opened = game.qm("[[turn 48h]]")
    extended = game.qm("[[extend turn by 24h]]")
    ended = game.qm("[[end turn]]")
    assert "You owe nothing" in status(game, "Ann")
    for entry, owed in ((ended, "Thu 4 Mar"), (extended, "Wed 3 Mar"), (opened, "owe nothing")):
        game.qm(f"[[undo {entry.id}]]")
        assert owed in status(game, "Ann")


def test_a_player_cannot_tell_that_another_has_whispered(game):
    game.qm("[[turn 48h]]")
    game.post("Ann", "[[whisper qm: I slip away]] [[order: I hide]]")
    game.qm("[[turn extend 24h]]")
    heard = status(game, "Bob") + "".join(mail.text for mail in game.sent("bob")[-3:])
    assert "Ann" not in heard


@pytest.mark.parametrize("typed", ["away until wednesday", "away: until Wednesday", "away 45h"])
def test_an_absence_ends_by_itself(game, typed):
    game.qm("[[turn friday]]")
    assert "Ann is away until Wed 3 Mar 09:00" in game.post("Ann", f"[[{typed}]]")
    assert "Ann owes" not in status(game)
    game.wait(days=2)
    assert "Ann owes" in status(game)


def test_an_absence_with_no_date_ends_with_a_post_or_with_back(game):
    game.post("Ann", "Off to Wales. [[away]]")
    game.qm("[[away as Bob]]")
    assert status(game).count("away until their next post") == 2
    game.post("Ann", "I wake.")
    game.post("Bob", "[[back]]")
    assert "away" not in status(game)
    assert "Only the QM" in game.refused("Ann", "[[away as Bob]]")


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("I watch {drae climbing}", "Did you mean [[order: I watch {dare climbing}]]?"),
        ("I watch {dare climbing", "pair of braces"),
        ("{dare climbing as Tansy}", "not your character"),
        ("{claim goal fulfilled}", "has no goal belief"),
        ("{award Pip glory 5}", "Only the QM"),
        ("{leave}", "Send it by itself"),
        ("{whisper Zed: psst}", "no player or character"),
        ("I watch [[dare climbing]] ", "braces"),
    ],
)
def test_an_order_is_checked_when_filed(game, words, advice):
    assert advice in game.refused("Ann", f"[[order: {words}]]", unknown=True)
    assert "no standing order" in game.post("Ann", "[[order]]")


def test_filing_an_order_rolls_nothing_changes_nothing_and_tells_only_the_qm(game):
    game.qm("[[call Pip dare climbing]]")
    game.sent()
    game.post("Ann", "[[order: I lurk {dare climbing} {belief goal: Cheese}]]", dice=[])
    assert game.sheet("Pip").beliefs == {}
    assert "You owe a roll" in status(game, "Ann")
    assert {mail.member for mail in game.sent() if "I lurk" in mail.text} == {"ann", "qm"}
    assert "I lurk" in game.post("Ann", "[[order]]")
    game.post("Ann", "[[order cancel]]")
    assert "no standing order" in game.post("Ann", "[[order]]")


def test_the_table_hears_of_an_absence_and_only_the_qm_of_its_reason(game):
    game.sent()
    game.post("Ann", "Sorry all, [[away till thursday: the dentist]]")
    mails = {mail.member: mail for mail in game.sent(kind="relay")}
    assert "Sorry all, «Ann is away until Thu 4 Mar 09:00" in mails["bob"].text
    assert b"dentist" not in mails["bob"].raw
    assert "dentist" in mails["qm"].text
    game.post("Ann", "[[back]]")
    assert "Ann is back" in game.sent("qm")[0].text
