import pytest

from pbp.posting.unsent import Unsent
from pbp.schedule.timed_drafts import post_due_drafts, skip_missed_drafts
from pbp.store.tables import InboundStatus
from tests.support.chronicle import post_picture


@pytest.mark.parametrize("command", ["draft ambush", "Draft: Ambush"])
def test_a_draft_is_kept_whole_and_rolled_only_when_it_is_posted(game, command):
    game.sent()
    game.qm(f"ARROWS fly. [[1d6]] [[{command}]] [[whisper Ann: DUCK]]", dice=[])
    assert game.sent() == []
    assert "ARROWS fly. [[1d6]]  [[whisper Ann: DUCK]]" in game.qm("[[draft ambush]] [[help]]")
    assert "Nothing" in game.post("Ann", "[[search arrows]]")
    game.sent()
    game.qm("[[draft post ambush]]", dice=[4])
    (mail,) = game.sent("bob")
    assert "ARROWS fly." in mail.text and "= 4" in mail.text and "DUCK" not in mail.text
    assert "no drafts" in game.qm("[[drafts]]")


@pytest.mark.parametrize("when", [": tomorrow 18:00", " at 6pm tomorrow", " in 30 hours"])
def test_a_draft_is_posted_once_at_its_time(game, when):
    post_picture(game, f"ARROWS fly. [[draft at the ford]] [[draft post at the ford{when}]]")
    for hours, expected in ((29, 0), (1, 1), (1, 0)):
        game.wait(hours=hours)
        post_due_drafts(game.campaign)
        posted = [mail for mail in game.sent("bob") if "ARROWS" in mail.text]
        assert len(posted) == expected
        assert all(b"map.png" in mail.raw for mail in posted)


def test_a_draft_goes_to_the_scene_that_it_was_written_in(game):
    game.qm("[[scene Ann: The Mere]]")
    game.qm("[[draft wisp: A LIGHT]]", scene="1")
    game.sent()
    game.qm("[[draft post wisp]]")
    assert {mail.member for mail in game.sent() if "A LIGHT" in mail.text} == {"ann", "qm"}


def test_a_draft_that_no_longer_runs_is_kept_and_the_qm_is_told(game):
    game.qm("[[clock Alarm 1]]")
    game.qm("BELLS ring. [[tick Alarm]] [[draft bells]] [[draft post bells: 1h]]")
    game.qm("[[tick Alarm]]")
    game.sent()
    game.wait(hours=2)
    post_due_drafts(game.campaign)
    (mail,) = game.sent()
    assert mail.member == "qm" and "1 of 1 already" in mail.text
    assert "has no time set" in game.qm("[[draft bells]]")


def test_a_cancelled_draft_or_one_missed_in_a_restore_waits(game):
    game.qm("[[draft one: ONE]] [[draft two: TWO]] [[draft post one: 1h]] [[draft post two: 1h]]")
    game.qm("[[draft cancel one]]")
    game.wait(hours=2)
    with game.campaign.write() as tx:
        skip_missed_drafts(tx)
    game.sent()
    post_due_drafts(game.campaign)
    assert game.sent() == []
    assert game.qm("[[drafts]]").text.count("has no time set") == 2


@pytest.mark.parametrize(
    "slip",
    [
        "[draft ambush]",
        "\ndraft ambush",
        "\nDraft the ambush",
        "[[draft ambush: for later]]",
        "[[draft ambush]] [[whisper Ann]] duck",
    ],
)
def test_a_slip_in_saving_a_draft_sends_nothing_and_keeps_the_old_one(game, slip):
    game.qm("[[draft ambush: OLD words]]")
    game.sent()
    with pytest.raises(Unsent):
        game.qm(f"The reeve is the traitor, and has been all along. {slip}")
    assert game.sent() == []
    assert "OLD words" in game.qm("[[draft ambush]]")


def test_a_sentence_about_draft_horses_is_story(game):
    game.qm("The yard is full of noise.\nDraft horses stamp about.")
    assert "Draft horses" in game.sent("bob")[-1].text


def test_saving_a_draft_again_says_that_its_pictures_have_gone(game):
    post_picture(game, "Arows fly. [[draft ambush]]")
    assert "earlier draft had pictures" in game.qm("Arrows fly. [[draft ambush]]")
    assert "had pictures" not in game.qm("Arrows fly again. [[draft ambush]]")


def test_a_mail_that_was_played_is_not_parked_by_a_later_bug(game, monkeypatch):
    game.qm("[[draft ambush: Arrows fly]]")
    monkeypatch.setattr("pbp.schedule.timed_drafts._post", lambda *_: 1 / 0)
    game.mail("qm", "[[1d6]] [[draft post ambush]]")
    with game.campaign.read() as tx:
        assert [mail.id for mail in tx.inbox.having(InboundStatus.PLAYED)] == [1]
