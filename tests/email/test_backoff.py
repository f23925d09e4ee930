from pbp.email.backoff import Backoffs
from pbp.email.protocol.transport.account import LoginRefused, Outage


def pauses(backoffs, problem, tries):
    for _ in range(tries):
        backoffs.fail("reading mail", problem)
        yield round(backoffs.pause("reading mail"))


def test_the_pause_grows_to_a_minute_and_the_outage_is_logged_once(caplog):
    backoffs = Backoffs("Fens")
    assert list(pauses(backoffs, Outage("It is\ndown."), 8)) == [1, 2, 4, 8, 15, 30, 60, 60]
    backoffs.succeed("reading mail")
    backoffs.succeed("reading mail")
    assert backoffs.pause("reading mail") == 0
    assert caplog.messages == [
        "Fens: reading mail failed. It is down. pbp will try again by itself.",
        "Fens: reading mail works again",
    ]


def test_a_refused_login_waits_far_longer_until_the_settings_are_edited():
    backoffs = Backoffs("Fens")
    assert list(pauses(backoffs, LoginRefused("No."), 4)) == [60, 300, 900, 900]
    backoffs.start_afresh()
    assert backoffs.pause("reading mail") == 0
