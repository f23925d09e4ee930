"""Each post takes effect once, and no machine is answered."""

from datetime import timedelta
from email import message_from_bytes, policy

import pytest

from pbp.email.inbound import processing, saved_mail
from pbp.email.protocol.limits import MAX_BYTES
from pbp.store.inbox import RawDelivery
from pbp.store.tables import OutboundStatus
from tests.support.game import ADDRESS

ROLL = "I leap. [[1d20]]"


def test_a_post_gets_one_threaded_receipt_and_the_others_a_relay(game):
    long_id = f"<{'x' * 100}@players.test>"
    assert game.mail("Ann", ROLL, Message_ID=long_id, Subject="The leap") == "played"
    mails = game.sent()
    assert [(m.kind, m.member) for m in mails] == [
        ("receipt", "ann"),
        ("relay", "qm"),
        ("relay", "bob"),
    ]
    assert long_id.encode() in mails[0].raw
    assert mails[0].message["In-Reply-To"].strip() == long_id
    assert mails[0].message["Subject"] == "Re: The leap"
    assert all("I leap. «1d20 (" in mail.text and "[[1d" not in mail.text for mail in mails)


def test_digest_delivery_means_no_relays(game):
    game.post("Bob", "[[delivery digest]]")
    game.sent()
    game.mail("Ann", ROLL)
    assert game.sent("bob") == []


def test_a_question_or_a_slip_troubles_no_one_else(game):
    game.mail("Ann", "[[help]] [[daer climbing]]")
    assert [mail.member for mail in game.sent()] == ["ann"]


def test_a_scene_starts_a_thread(game):
    threads = []
    for text in ("[[scene: The Larder]] Dark.", "Still dark.", "[[scene: The Yard]] Light."):
        game.qm(text)
        message = game.sent("ann")[0].message
        threads.append((message["Subject"], message["References"]))
    assert threads[0] == threads[1]
    assert threads[2][0] == "[Test] The Yard"
    assert threads[2][1] != threads[0][1]


@pytest.mark.parametrize("message_id", [{}, {"Message_ID": None}])
def test_the_same_mail_by_another_route_runs_once(game, message_id):
    raw = game.letter("Ann", ROLL, **message_id)
    assert game.receive(raw, trust=True) == "played"
    game.sent()
    assert game.receive(b"Received: by relay.test\r\n" + raw, trust=True) == "duplicate"
    assert game.sent() == []


def test_the_same_words_next_round_roll_again(game):
    game.mail("Ann", ROLL, Message_ID=None)
    game.wait(days=1)
    assert game.mail("Ann", ROLL, Message_ID=None) == "played"


def test_the_same_id_with_other_words_is_refused_and_said_so(game):
    game.mail("Ann", ROLL, Message_ID="<1@x.test>")
    game.sent()
    assert game.mail("Ann", "[[1d20+5]]", Message_ID="<1@x.test>") == "refused"
    assert "same Message-ID" in game.sent("ann")[0].text
    assert game.mail("Bob", ROLL, Message_ID="<1@x.test>") == "played"


@pytest.mark.parametrize(
    ("header", "fate"),
    [
        (b"Message-ID: <[a]@b>\r\nFrom: ann@players.test", "played"),
        (b"From: ann@players.test\r\nContent-Type: text/plain; charset=iso-8859-8-i", "played"),
        (b"From: a@", "stranger"),
        (b"From: ann@players.test, bob@players.test", "stranger"),
    ],
)
def test_odd_headers_crash_nothing(game, header, fate):
    assert game.receive(header + b"\r\n\r\n[[1d6]]\r\n", trust=True) == fate


def test_the_receipt_says_when_the_only_commands_were_quoted(game):
    game.mail("Ann", "Like this?\n\n> [[1d20]]")
    assert "were in quoted text" in game.sent("ann")[0].text


@pytest.mark.parametrize(
    "headers",
    [{"Auto_Submitted": "auto-replied"}, {"Precedence": "bulk"}, {"From": ADDRESS}],
)
def test_machines_are_never_run_relayed_or_answered(game, headers):
    assert game.mail("Ann", ROLL, **headers) == "automatic"
    assert game.sent() == []


def test_asking_for_no_auto_response_is_not_being_a_machine(game):
    assert game.mail("Ann", ROLL, X_Auto_Response_Suppress="All") == "played"


def test_an_auto_responder_with_no_headers_falls_silent(game):
    fates = [game.mail("Ann", f"I am away. Ticket {n}.", Subject="Re: x") for n in range(6)]
    assert fates == ["played"] * 3 + ["echo"] * 3
    mails = game.sent()
    assert sum(mail.member == "ann" for mail in mails) == 3
    assert sum(mail.kind == "notice" for mail in mails) == 1
    assert game.mail("Ann", "Back, and I open the door.") == "played"


def test_posts_past_the_hourly_cap_wait_and_then_run(new_game):
    game = new_game(mail={"posts_per_hour": 2})
    fates = [game.mail("Ann", f"[[1d6 # {n}]]") for n in range(3)]
    assert fates == ["played", "played", "waiting"]
    assert "hourly cap" in game.qm("[[status]]")
    game.sent()
    game.wait(hours=1, seconds=1)
    processing.resolve(game.campaign)
    assert len(game.sent("ann")) == 1


def bounce_of(message_id):
    return (
        f"From: MAILER-DAEMON@players.test\r\nTo: {ADDRESS}\r\nSubject: Undelivered Mail\r\n"
        'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\r\n\r\n'
        "--b\r\nContent-Type: message/delivery-status\r\n\r\n"
        "Action: failed\r\nStatus: 5.1.1\r\nDiagnostic-Code: smtp; 550 No such user\r\n"
        f"--b\r\nContent-Type: text/rfc822-headers\r\n\r\nMessage-ID: {message_id}\r\n--b--\r\n"
    ).encode()


def test_a_bounce_of_our_mail_shows_in_status_and_a_forged_one_does_not(game):
    game.receive(bounce_of(f"<pbp.{'0' * 16}.k{'0' * 24}@pbp.test>"))
    assert "bounced" not in game.qm("[[status]]")
    game.receive(bounce_of(game.welcomes["ann"].message["Message-ID"].strip()))
    assert "ann@players.test bounced" in game.qm("[[status]]")
    assert [mail.member for mail in game.sent()] == ["qm"]
    game.qm("[[dismiss]]")
    assert "bounced" not in game.qm("[[status]]")


def test_a_bounce_does_not_count_for_earlier_mails_of_its_thread(game):
    welcome = game.welcomes["ann"]
    game.mail("Ann", ROLL, replying_to=welcome)
    (receipt,) = game.sent("ann")
    ids = [mail.message["Message-ID"].strip() for mail in (receipt, welcome)]
    game.receive(bounce_of("\r\nReferences: ".join(ids)))
    with game.campaign.read() as tx:
        assert [mail.kind for mail in tx.outbox.at(OutboundStatus.BOUNCED)] == ["receipt"]


@pytest.mark.parametrize(
    ("text", "why"),
    [("[[1d6]]\n" * 101, "100 commands"), (("x" * 70 + "\n") * (MAX_BYTES // 70), "10 MB")],
    ids=["commands", "size"],
)
def test_past_a_limit_the_author_is_told_and_nothing_runs(game, text, why):
    assert game.mail("Ann", text) == "refused"
    (notice,) = game.sent()
    assert why in notice.text


def test_a_player_can_leave_by_the_unsubscribe_button(game):
    game.mail("Bob", "My mail client wrote this.", Subject="Unsubscribe")
    assert "Bob has left" in game.sent("qm")[0].text
    game.mail("Ann", ROLL)
    assert game.sent("bob") == []
    assert game.mail("Bob", ROLL) == "stranger"


@pytest.mark.parametrize(
    "text", ["Dear [[first_name]], I am away.", "[[#100{}]] We got it.", "Ticket ABCD{} is open."]
)
def test_brackets_and_tickets_do_not_keep_a_loop_going(game, text):
    marks = "EFGHJ" if "ABCD" in text else "12345"
    assert [game.mail("Ann", text.format(mark)) for mark in marks][2:] == ["played", "echo", "echo"]


def test_real_play_that_repeats_itself_is_not_held(game):
    for _ in range(5):
        game.wait(days=1)
        assert game.mail("Ann", "I keep watch.") == "played"
    for _ in range(5):
        game.qm("[[ballot: Go on?]]")
        assert game.mail("Bob", "[X] Yes") == "played"
    slips = ["daer climbing", "drae climbing", "dar climbing", "dare climbing"]
    assert {game.mail("Bob", f"Up I go. [[{slip}]]") for slip in slips} == {"played"}


def test_the_same_line_each_night_is_not_held_when_it_is_read_all_at_once(game):
    nights = [game.now + timedelta(days=night) for night in range(5)]
    mails = [RawDelivery(game.letter("Ann", "I keep watch."), 100, night) for night in nights]
    game.wait(days=5)
    with game.campaign.write() as tx:
        for mail in tx.inbox.numbered(tx.inbox.add(mails, game.now)):
            mail.vouched = True
    processing.resolve(game.campaign)
    assert len(game.sent("ann", "receipt")) == 5


def test_the_receipt_names_an_attachment_that_is_not_passed_on(game):
    message = message_from_bytes(game.letter("Ann", "A map."), policy=policy.default)
    message.add_attachment(b"<svg/>", "image", "svg+xml", filename="map.svg")
    game.receive(message.as_bytes(), trust=True)
    assert "Not passed on: map.svg" in game.sent("ann")[0].text


def test_a_count_wrapped_before_its_sign_still_rolls(game):
    game.mail("Ann", "I loose [[6d10\n>=8]] and go.")
    assert "6d10>=8 (" in game.sent("bob")[0].text


def test_a_qms_story_that_is_sent_back_in_the_middle_of_a_batch_leaves_no_trace(game):
    story = "Wolves come. [[1d20]] [[award Nobody dice 1]]"
    letters = [game.letter("Ann", "I look. [[1d6]]"), game.letter("qm", story)]
    saved_mail.receive(game.campaign, letters, trust=True)
    processing.resolve(game.campaign)
    with game.campaign.read() as tx:
        assert tx.inbox.get(2).status == "refused"
        assert tx.ledger.post(tx.ledger.last_post).prose == "I look."
        assert tx.chain.length == 1
