import pytest

from pbp.campaign.notifications import Attachment
from pbp.email.outbound import sending
from pbp.posting.shell import post_from_shell
from pbp.schedule.digest import nightly
from tests.support.live import text_of


@pytest.fixture
def game(new_game, smtp):
    game = new_game(mail={"smtp": smtp.url, "daily_cap": 20})
    game.wait(days=2)  # so that the welcomes no longer count
    return game


def words_to(name, smtp):
    return "".join(text_of(mail) for mail in smtp.received if mail.recipient.startswith(name))


def use_up(game, receipts):
    for _ in range(receipts):
        game.mail("Ann", "[[help]]")
    sending.deliver(game.campaign)


def test_relays_go_at_once_until_the_allowance_runs_down_and_then_within_the_hour(game, smtp):
    game.qm("Day 0.")
    assert sending.deliver(game.campaign) == 2
    for number in range(1, 6):
        game.qm(f"Day {number}.")
        sending.deliver(game.campaign)
    assert "Day 1." in words_to("bob", smtp) and "Day 2." not in words_to("bob", smtp)
    game.wait(minutes=55)
    assert sending.deliver(game.campaign) == 2
    assert all(f"Day {number}." in words_to("bob", smtp) for number in range(6))

    game.wait(hours=20)
    game.qm("A quiet day.")
    assert sending.deliver(game.campaign) == 2


def test_near_the_cap_receipts_go_first_and_relays_join_the_digest(game, smtp):
    use_up(game, 15)
    for number in range(2):
        game.mail("Ann", f"Step {number}. [[1d6]]")
    sending.deliver(game.campaign)
    game.wait(hours=1)
    sending.deliver(game.campaign)
    assert "Step 1." in words_to("ann", smtp) and not words_to("bob", smtp)

    game.wait(hours=24)
    nightly.send_now(game.campaign)
    assert sending.deliver(game.campaign) == 3
    assert all(f"Step {number}." in words_to("bob", smtp) for number in range(2))
    assert words_to("qm", smtp).count("close to its cap") == 1


def test_at_the_cap_receipts_wait_for_room_without_a_connection(game, smtp):
    for number in range(22):
        game.mail("Ann", f"Step {number}. [[1d6]]")
    assert sending.deliver(game.campaign) == 20
    assert sending.deliver(game.campaign) == 0 and smtp.connections == 1
    game.wait(hours=25)
    sending.deliver(game.campaign)
    assert all(f"Step {number}." in words_to("ann", smtp) for number in range(22))
    assert words_to("qm", smtp).count("close to its cap") == 1


def test_neither_a_picture_nor_a_whisper_is_left_to_the_digest(game, smtp):
    use_up(game, 17)
    game.qm("Plain words.")
    game.qm("[[whisper Bob: hush]]")
    map_ = Attachment("map.png", "image/png", b"\x89PNG")
    post_from_shell(game.campaign, ["The map."], pictures=[map_])
    for hours in (1, 24):
        game.wait(hours=hours)
        sending.deliver(game.campaign)
    told = words_to("bob", smtp)
    assert "Plain words." not in told and "The map." in told and "hush" in told
