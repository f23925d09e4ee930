"""Taking a post back."""

import pytest

from pbp.schedule.deadlines import keep_time
from pbp.schedule.digest import nightly
from tests.support.bretwalda import AELFSTAN
from tests.support.chronicle import post_picture
from tests.support.pictures import with_picture


def everything_later(game, pbp, tmp_path):
    nightly.send_now(game.campaign)
    pbp("-C", game.folder, "export", "html", tmp_path / "site")
    pbp("-C", game.folder, "export", "ledger", tmp_path / "dice.json")
    return " ".join(
        [
            *(mail.text + mail.html for mail in game.sent()),
            *(page.read_text() for page in (tmp_path / "site").glob("*.html")),
            (tmp_path / "dice.json").read_text(),
            pbp("-C", game.folder, "export", "bbcode", "-", "--all").output,
            pbp("-C", game.folder, "log", "--as", "Ann").output,
        ]
    )


def test_a_retracted_post_leaves_only_its_dice(game, pbp, tmp_path):
    game.post("Ann", "I stab the reeve. [[1d100 # murder]] [[ooc: spite]]", dice=[77])
    nightly.send_now(game.campaign)
    assert "Its dice stand" in game.post("Ann", "[[retract]]")
    shown = everything_later(game, pbp, tmp_path)
    assert "(77)" in shown
    assert not [word for word in ("stab", "murder", "spite") if word in shown]
    assert "I stab the reeve" in pbp("-C", game.folder, "log").output


def test_an_edit_changes_unsent_mail_and_mails_no_one(game, pbp, tmp_path):
    number = game.post("Ann", "I go left. [[1d100]]", dice=[77]).post.id
    game.qm(f"[[edit {number}: I go right.]]")
    relay = game.sent("bob")[-1]
    assert "I go right." in relay.text and "edited" in relay.text and "(77)" in relay.text
    game.post("Ann", "[[edit: I stay.]]")
    assert {mail.member for mail in game.sent()} == {"ann"}
    shown = everything_later(game, pbp, tmp_path)
    assert "I stay." in shown and "go left" not in shown and "go right" not in shown


def test_a_retracted_picture_is_not_sent(game):
    game.sent()
    game.receive(with_picture(game.letter("Ann", "")), trust=True)
    game.post("Ann", "[[retract]]")
    assert game.sent("bob") == []


def test_a_receipt_gives_the_posts_number(game):
    game.mail("Ann", "Hello.")
    with game.campaign.read() as tx:
        number = tx.ledger.last_post
    assert f"post {number}" in game.sent("ann")[-1].text


def test_a_second_retract_takes_back_nothing_more(game):
    game.post("Ann", "One.")
    game.post("Ann", "Two.")
    game.post("Ann", "[[retract]]")
    assert "retracted already" in game.refused("Ann", "[[retract]]")


def test_only_the_author_or_a_qm_may(game):
    number = game.post("Ann", "Mine.").post.id
    assert "You have no post" in game.refused("Bob", f"[[edit {number}: Ours.]]")


@pytest.mark.parametrize("words", ["I hit [[1d20]]", "I hit [dice]1d20[/dice]", "(to the GM: x)"])
def test_an_edit_runs_no_command(game, words):
    game.post("Ann", "I miss.")
    reason = game.refused("Ann", f"[[edit: {words} ]]")
    assert "only prose" in reason or "inside another" in reason


def test_an_edit_cannot_carry_words_out_of_a_private_thread(game):
    number = game.post("Ann", "I wait.").post.id
    game.qm("[[scene Ann: The Mere]]")
    assert "not in this private thread" in game.refused("Ann", f"[[edit {number}: I betray.]]")


@pytest.mark.parametrize("said", ["[[whisper qm: I take the ring]]", "[[ooc: back on Monday]]"])
@pytest.mark.parametrize("by_number", [False, True])
def test_an_edit_of_a_whisper_becomes_no_ones_story(game, pbp, said, by_number):
    game.post("Ann", "I wade in.")
    number = game.post("Ann", said).post.id
    game.mail("Ann", f"[[edit {number if by_number else ''}: I take the cup]]")
    (refusal,) = (mail for mail in game.sent() if "the cup" in mail.text)
    assert "has no prose" in refusal.text and "Private" in refusal.message["Subject"]
    assert "I wade in." in pbp("-C", game.folder, "log", "--as", "Bob").output


def test_a_retracted_question_is_not_asked_again(game, pbp, tmp_path):
    game.qm("[[turn 48h: who killed the reeve?]] [[call Pip 1d20: the reeve's ghost]]")
    assert "What its commands did stands" in game.qm("[[retract]]")
    game.post("Bob", "Hm. [[status]]")
    game.wait(hours=25)
    keep_time(game.campaign)
    game.wait(hours=25)
    keep_time(game.campaign)
    shown = everything_later(game, pbp, tmp_path)
    assert "You owe a post" in shown and "reeve" not in shown


def test_a_retracted_check_keeps_its_skill_but_not_its_purpose(new_game, pbp, tmp_path):
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.post("Ann", "[[check hunt # for the traitor]]")
    game.post("Ann", "[[retract]]")
    shown = everything_later(game, pbp, tmp_path)
    assert "Hunt: " in shown and "traitor" not in shown


@pytest.mark.parametrize("retract_first", [True, False])
@pytest.mark.parametrize(
    ("said", "ruling"),
    [
        ("1d20 vs 5 # stab the reeve", "rule {} vs 10"),
        ("1d20 # stab the reeve", "undo {}"),
        ("call Pip 1d20: the reeve " + "waits and " * 20, "undo {}"),
        ("call Pip 1d20: the reeve", "deny {}"),
        ("lore Osric: He is the reeve.\n\nOf Wantage", "undo {}"),
    ],
)
def test_a_ruling_does_not_repeat_retracted_words(game, pbp, tmp_path, said, ruling, retract_first):
    first = game.qm(f"[[{said}]]", dice=[7] if said.startswith("1d20") else [])
    steps = [f"[[retract {first.post.id}]]", f"[[{ruling.format(first.id)}]]"]
    for step in steps if retract_first else reversed(steps):
        game.qm(step)
    assert "reeve" not in everything_later(game, pbp, tmp_path)


def test_a_recap_that_has_not_gone_yet_loses_retracted_words(game):
    game.post("Ann", "I stab the reeve.")
    game.mail("Bob", "Where were we? [[recap]]")
    game.post("Ann", "[[retract]]")
    (receipt,) = game.sent("bob")
    assert "send “recap” again" in receipt.text and "stab" not in receipt.text + receipt.html


def test_a_map_that_has_not_gone_yet_is_retracted_with_its_post(game):
    post_picture(game, "The map of the traitor's hall.")
    game.sent()
    game.mail("Bob", "[[map]]")
    game.qm("[[retract]]")
    mails = game.sent("bob")
    assert any("send “map” again" in mail.text for mail in mails)
    assert not any(b"image/png" in mail.raw for mail in mails)


def test_an_edit_needs_no_colon_if_it_is_much_like_the_post(game, pbp):
    game.post("Ann", "I slip out by the east door.")
    assert "replaces all the story" in game.refused("Ann", "[[edit east to west]]")
    game.post("Ann", "[[edit I slip out by the west door.]]")
    assert "by the west door" in pbp("-C", game.folder, "log", "--as", "Bob").output


def test_the_edit_that_a_private_refusal_suggests_works_in_private(game, pbp):
    number = game.post("Ann", "I wait.").post.id
    game.qm("[[scene Ann: The Mere]]")
    ready = f"[[edit {number} anyway: I go home.]]"
    assert ready in game.refused("Ann", "[[edit I go home.]]")
    assert ready in game.refused("Ann", "[[edit: I go home.]]")
    game.post("Ann", ready)
    assert "I go home." in pbp("-C", game.folder, "log", "--as", "Bob").output


def test_a_private_refusal_says_where_a_command_for_the_table_goes(game):
    game.mail("Ann", "[[rolll 1d6: luck]]")
    assert "Is it for the table? Send it in reply" in game.sent("ann")[-1].text
    game.mail("Ann", "[[wisper qm: luck]]")
    assert "Is it for the table?" not in game.sent("ann")[-1].text


def test_a_players_undo_takes_back_words_but_not_dice(game):
    number = game.post("Ann", "I throw my cup.").post.id
    assert f"Post {number} is retracted" in game.post("Ann", "[[undo]]")
    rolled = game.post("Ann", "I throw it again. [[1d20]]")
    assert f"please undo #{rolled.id}" in game.refused("Ann", "[[undo]]")
