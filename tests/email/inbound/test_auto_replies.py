"""A guard against machines swallows no honest post."""

import pytest

UNSUBSCRIBE = {"List_Unsubscribe": "<mailto:stop@players.test>"}
AWAY = {"Subject": "Out of office: back on Monday"}


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("[[away until monday]]", AWAY),
        ("I am out of the office. [[away until monday]]", {}),
        ("I leap. [[1d20]]", UNSUBSCRIBE),
        ("I leap.", UNSUBSCRIBE),
        ("She storms out of the office.", {}),
        ("“I am out of the office,” I tell the caller.", {}),
    ],
)
def test_a_signed_post_that_looks_like_a_machines_is_played(game, sign, text, headers):
    assert game.receive(sign(game.letter("Ann", text, **headers))) == "played"


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("Back soon.", AWAY),
        ("Dear [[first_name]], back soon.", AWAY),
        ("Thank you for your email. I am currently out\nof the office until 9 March.", {}),
        ("I'm on annual leave, with limited access to email.", {}),
        ("[[1d20]]", {"List_Id": "<choir.lists.test>", "Precedence": "list"}),
    ],
)
def test_one_that_may_be_a_machines_is_held_and_the_qm_is_told_once(game, sign, text, headers):
    game.qm("[[turn 48h]]")
    game.sent()
    for _ in range(3):
        assert game.receive(sign(game.letter("Ann", text, **headers))) == "echo"
        game.wait(hours=10)
    (notice,) = game.sent()
    assert notice.member == "qm" and "release 1" in notice.text
    assert "You owe a post" in game.post("Ann", "[[status]]")

    game.mail("qm", "[[release 1]]")
    assert game.sent("ann", "receipt")


def test_an_unproven_one_is_not_asked_about_since_a_machine_would_answer(game):
    assert game.receive(game.letter("Ann", "[[1d20]]", **AWAY)) == "echo"
    (notice,) = game.sent()
    assert notice.member == "qm" and "nothing shows" in notice.text


def test_an_out_of_office_does_not_answer_a_request_to_confirm(game):
    game.receive(game.letter("Ann", "[[1d20]]"))
    (asked,) = game.sent()
    game.receive(game.letter("Ann", "I am not in the office.", replying_to=asked))
    game.receive(game.letter("Ann", "yes", replying_to=asked))
    assert "1d20" in game.sent("bob")[0].text


def test_a_held_mail_that_is_tried_again_is_not_taken_for_a_replay(game, sign):
    for _ in range(4):
        fate = game.receive(sign(game.letter("Ann", "CHARGE!")))
    assert fate == "echo"
    game.wait(days=5)
    game.mail("Ann", "I catch my breath.")
    game.sent()
    game.mail("qm", "[[retry 4]]")
    assert "CHARGE!" in game.sent("bob")[0].text


@pytest.mark.parametrize("form", ["{}!", "I shout {}!"])
def test_battle_cries_are_not_all_the_same_words(game, form):
    cries = ["CHARGE", "ATTACK", "RETREAT", "SHIELDS", "FORWARD"]
    assert {game.mail("Ann", form.format(cry)) for cry in cries} == {"played"}


@pytest.mark.parametrize(
    ("text", "fate"), [("CHARGE!", "played"), ("We have your note, and will be in touch.", "echo")]
)
def test_days_later_only_a_machines_notice_is_still_held(game, text, fate):
    assert [game.mail("Ann", text) for _ in range(4)][-1] == "echo"
    game.wait(days=5)
    assert game.mail("Ann", text) == fate


def test_past_the_cap_on_refusals_the_qm_is_told_instead(game, monkeypatch):
    monkeypatch.setattr("pbp.email.inbound.unplayed.NOTICES_A_DAY", 1)
    fates = [game.mail("Ann", "[[1d6]]\n" * 101) for _ in range(3)]
    assert fates == ["refused", "echo", "echo"]
    assert [mail.member for mail in game.sent()] == ["ann", "qm"]
