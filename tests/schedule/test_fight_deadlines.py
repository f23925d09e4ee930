import pytest

from pbp.schedule.deadlines import keep_time
from tests.support.bretwalda import AELFSTAN, HILD
from tests.support.gritwit import party

PASSED = "The deadline has come with no move from"


def bretwalda(new_game, **settings):
    game = new_game("bretwalda", **settings)
    game.import_sheet("Ann", AELFSTAN)
    game.import_sheet("Bob", HILD)
    game.qm("[[foes wolf hp 90 damage 1d2]] [[fight]] [[foes attack always]]", dice=[8, 4, 1])
    return game


def gritwit(new_game):
    game = party(new_game)
    game.qm("[[fight wolf grit 90 score 1 harm 1 auto]]", dice=[14, 3, 10, 3, 3, 3])
    return game


@pytest.fixture(params=[bretwalda, gritwit])
def fight(request, new_game):
    """It is Monday noon. Ann is up, and Bob comes after her."""
    return request.param(new_game)


def mails_after(game, days):
    mails = []
    for _ in range(days + 1):
        keep_time(game.campaign)
        mails += game.sent()
        game.wait(days=1)
    game.wait(days=-1)
    return mails


def passed(mails):
    return [mail.member for mail in mails if mail.kind == "receipt" and PASSED in mail.text]


def test_a_silent_players_turn_passes_when_the_nudge_said_it_would(fight):
    fight.post("Bob", "[[attack wolf]]")
    (nudge,) = (mail for mail in mails_after(fight, days=1) if mail.kind == "nudge")
    assert "turn in the fight by Wed 3 Mar" in nudge.text
    mails = mails_after(fight, days=1)
    assert passed(mails) == ["ann"]
    assert any("posted early by Bob" in mail.text for mail in mails if mail.member == "bob")
    assert "ound 2" in fight.qm("[[round]]")


def test_a_standing_order_takes_the_turn(fight):
    fight.post("Ann", "[[order: I lash out {attack wolf}]]")
    mails = mails_after(fight, days=2)
    assert any("I lash out" in mail.text for mail in mails if mail.member == "bob")
    assert passed(mails) == []


def test_an_order_with_no_action_does_not_stall_the_fight(fight):
    fight.post("Ann", "[[order: I keep watch]]")
    assert passed(mails_after(fight, days=2)) == ["ann"]


def test_the_qms_own_deadline_passes_each_silent_player_once(fight):
    fight.qm("[[turn 24h]]")
    assert passed(mails_after(fight, days=1)) == ["ann", "bob"]
    assert "ound 2" in fight.qm("[[round]]")


def test_a_longer_turn_gives_more_time(new_game):
    game = bretwalda(new_game)
    game.qm("[[turn 5 days]]")
    assert passed(mails_after(game, days=4)) == []


def test_a_fight_waits_once_the_whole_table_is_silent(new_game):
    assert passed(mails_after(bretwalda(new_game), days=9)) == ["ann", "bob"]


def test_a_host_that_was_off_warns_before_it_passes_a_turn(new_game):
    game = bretwalda(new_game)
    keep_time(game.campaign)
    game.wait(days=7)
    assert passed(mails_after(game, days=0)) == []
    assert passed(mails_after(game, days=1)) == ["ann"]


def test_a_turn_does_not_pass_while_its_nudge_is_unsent(new_game):
    game = bretwalda(new_game)
    for _ in range(4):
        keep_time(game.campaign)
        game.wait(days=1)
    assert passed(game.sent()) == []


def test_a_campaign_can_let_fights_wait(new_game):
    assert passed(mails_after(bretwalda(new_game, fight_turn_days=0), days=3)) == []


def test_a_turn_passes_in_a_qms_own_system_too(new_game):
    game = new_game("freeform")
    game.import_sheet("Ann", "Maud")
    game.qm("[[fight wolf]]")
    assert passed(mails_after(game, days=2)) == ["ann"]
    assert "Up now: wolf" in game.qm("[[round]]")
