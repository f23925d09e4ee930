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


def test_near_the_cap_receipts_go_first_and_relays_join_the_digest(game, smtp):
    for number in range(8):
        game.mail("Ann", f"Step {number}. [[1d6]]")
    assert sending.deliver(game.campaign) == 17
    assert [mail.recipient for mail in smtp.received[:8]] == ["ann@players.test"] * 8
    assert "Step 3." in words_to("bob", smtp) and "Step 4." not in words_to("bob", smtp)

    nightly.send_now(game.campaign)
    assert sending.deliver(game.campaign) == 3
    assert all(f"Step {number}." in words_to("bob", smtp) for number in range(8))
    assert words_to("qm", smtp).count("close to its cap") == 1


def test_at_the_cap_receipts_wait_for_room_without_a_connection(game, smtp):
    for number in range(22):
        game.mail("Ann", f"Step {number}. [[1d6]]")
    assert sending.deliver(game.campaign) == 20
    assert sending.deliver(game.campaign) == 0 and smtp.connections == 1
    game.wait(hours=25)
    assert sending.deliver(game.campaign) == 3
    assert all(f"Step {number}." in words_to("ann", smtp) for number in range(22))
    assert words_to("qm", smtp).count("close to its cap") == 1


def test_a_picture_is_not_left_to_the_digest(game, smtp):
    for number in range(9):
        game.qm(f"Day {number}.")
    post_from_shell(
        game.campaign, ["The map."], pictures=[Attachment("map.png", "image/png", b"\x89PNG")]
    )
    sending.deliver(game.campaign)
    assert "Day 8." not in words_to("bob", smtp) and "The map." in words_to("bob", smtp)
