"""A split party."""

import pytest

from pbp.campaign.bundled import bundled
from pbp.schedule.deadlines import keep_time
from tests.support.chronicle import Chronicle


@pytest.fixture
def split(game):
    game.qm("[[scene: The Ford]] Dusk.")
    game.qm("Mist rises. [[scene Ann: The Mere]]")
    return game


def shown_to_bob(game, pbp):
    mails = "".join(mail.text for mail in game.sent("bob"))
    return mails + pbp("-C", game.folder, "log", "--as", "Bob").output


def test_the_whole_post_and_later_mail_stay_in_the_scene(split, pbp):
    split.mail("Ann", "I wade in. [[1d20 # swim]]")
    pbp("-C", split.folder, "post", "--scene", 2, "An eel bites.")
    split.qm("Meanwhile, at the ford.")
    seen = shown_to_bob(split, pbp)
    assert "Meanwhile" in seen
    assert not [word for word in ("Mist", "Mere", "wade", "swim", "eel") if word in seen]
    assert "An eel bites" in pbp("-C", split.folder, "log", "--as", "Ann", "--scene", 2).output
    with split.campaign.read() as tx:
        assert tx.chain.length == 0


@pytest.mark.parametrize(
    "opening", ["[[scene Anm: Mere]]", "[[scnee Ann: Mere]]", "[[scene Ann: A]] [[scene Bob: B]]"]
)
def test_if_the_scene_cannot_open_no_player_reads_its_post(game, opening):
    game.sent()
    game.mail("qm", f"Mist rises. {opening} [[1d6]]")
    (receipt,) = game.sent()
    assert receipt.member == "qm" and "Mist rises." in receipt.text


def test_revealing_publishes_the_scene_but_not_its_secrets(split, pbp):
    split.post("Ann", "I wade in. [[1d20 # swim]] [[whisper qm: I am afraid]] [[secret 1d6 # sly]]")
    split.qm("[[reveal 2]]")
    seen = shown_to_bob(split, pbp)
    assert "I wade in." in seen and "swim" in seen
    assert "afraid" not in seen and "sly" not in seen
    assert Chronicle(split).words("index.html", ".contents h3") == ["The Ford", "The Mere"]


def test_after_it_ends_a_new_mail_goes_to_the_table(split, pbp):
    pbp("-C", split.folder, "scene", "end")
    split.mail("Ann", "I am back.")
    seen = shown_to_bob(split, pbp)
    assert "I am back." in seen and "Mist" not in seen


def test_each_has_its_own_turn_and_calls(split):
    split.qm("[[turn 4h: the eel?]] [[call all 1d6]]", scene="2")
    split.qm("[[turn 4h: the ford?]] [[call all 1d8]]")
    assert "the eel?" in split.post("Ann", "[[status]]")
    assert "1d8" not in split.post("Ann", "[[status]]").text.partition("#")[0]
    split.sent()
    split.wait(hours=3)
    keep_time(split.campaign)
    nudges = {mail.member: mail for mail in split.sent(kind="nudge")}
    assert "Private" in nudges["ann"].message["Subject"] and "the eel?" in nudges["ann"].text
    assert "the ford?" in nudges["bob"].text and "eel" not in nudges["bob"].text


def test_a_claim_is_settled_where_it_was_made(game):
    game.post("Ann", "[[belief goal: Cheese]]")
    game.qm("[[scene Ann: The Mere]]")
    claim = game.post("Ann", "[[claim goal upheld: I drowned the reeve]]")
    game.qm(f"[[approve {claim.id}]]", dice=[4])
    assert game.sheet("Pip").xp == 4
    assert {mail.member for mail in game.sent() if "reeve" in mail.text} == {"ann", "qm"}


@pytest.mark.parametrize(("who", "command"), [("qm", "reveal 2"), ("Ann", "reveal sheet")])
def test_words_wait_before_going_on_a_sheet_and_numbers_do_not(split, who, command):
    assert "waits" in split.post("Ann", "[[belief goal: Drown the reeve]]")
    split.qm("[[award Pip glory 2]]", scene="2")
    assert (split.sheet("Pip").beliefs, split.sheet("Pip").glory) == ({}, 2)
    split.post(who, f"[[{command}]]")
    assert split.sheet("Pip").beliefs["goal"].declaration == "Drown the reeve"


@pytest.mark.parametrize(
    ("rules", "fight"),
    [("bretwalda", "[[foes {} hp 90]] [[fight]]"), ("gritwit", "[[fight {} wounds 9]]")],
)
def test_two_fights_run_at_once(new_game, pbp, rules, fight):
    game = new_game(rules)
    sheets = sorted((bundled("campaigns") / rules / "sheets").iterdir())
    for player, sheet in zip(("Ann", "Bob"), sheets, strict=True):
        game.import_sheet(player, sheet.read_text())
    game.qm(f"[[scene Ann: The Mere]] {fight.format('nicor')}")
    game.qm(fight.format("boar"))
    game.post("Ann", "[[attack nicor]]")
    game.post("Bob", "[[attack boar]]")
    assert "boar" not in game.post("Ann", "[[round]]").text.lower()
    assert "no character called" in game.refused("Bob", "[[sheet nikor]]")
    assert "nicor" not in shown_to_bob(game, pbp).lower()
    game.qm("[[peace]]" if rules == "bretwalda" else "[[end]]")
    assert "nicor" in game.post("Ann", "[[round]]").text.lower()


def test_a_player_cannot_let_through_words_that_they_were_never_shown(game):
    game.qm("[[belief world as Pip: The king is a fraud]]", to="qm")
    assert "No change to your sheet is waiting" in game.refused("Ann", "[[reveal sheet]]")


def test_the_receipt_of_a_post_that_reveals_its_own_scene_promises_no_privacy(game):
    game.mail("qm", "[[scene Ann: The Mere]] Mist.")
    (mail,) = game.sent("qm")
    subject = f"Re: {mail.message['Subject']}"
    game.mail("qm", "The hag laughs. [[reveal]]", replying_to=mail, Subject=subject)
    mails = [mail for mail in game.sent() if "The hag laughs" in mail.text]
    assert {mail.member for mail in mails} == {"qm", "ann", "bob"}
    assert not [m for m in mails if "private" in f"{m.message['Subject']} {m.text}".lower()]


def test_a_scene_opened_from_a_private_thread_must_say_whose_it_is(game):
    game.mail("qm", "[[scene Ann: The Mere]] Mist.")
    (mail,) = game.sent("qm")
    assert game.mail("qm", "A bell rings. [[scene: The Hall]]", replying_to=mail) == "refused"
    assert "reply to one of the table’s mails" in game.sent("qm")[-1].text
