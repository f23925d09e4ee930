"""Who sent it: a signature, else the reply key, else hold and confirm."""

import pytest

from pbp.email.inbound import processing, saved_mail
from pbp.email.protocol import tokens
from pbp.schedule import wrong_clock
from pbp.schedule.unread_mail import Unread
from tests.support.dns import GMAIL, OUTLOOK, Nameserver
from tests.support.game import ADDRESS

ROLL = "I leap. [[1d20]]"


def reply(game, name="Ann", text=ROLL, to=None, **headers):
    return game.letter(name, text, replying_to=to or game.welcomes[name.lower()], **headers)


def rolls(game):
    with game.campaign.read() as tx:
        return tx.chain.length


def test_pressing_reply_is_enough_and_keeps_being_enough(game):
    assert game.receive(reply(game)) == "played"
    (receipt,) = game.sent("ann")
    assert game.receive(reply(game, to=receipt)) == "played"


def test_a_key_survives_outlook_replacing_our_message_id(game):
    root = game.welcomes["ann"].message["References"]
    raw = game.letter("Ann", ROLL, References=f"{root} <new@outlook.test>")
    assert game.receive(raw) == "played"


def test_a_signed_mail_needs_no_key_and_any_case_of_address(game, sign):
    raw = game.letter("Ann", ROLL, From="Ann <ANN@Players.Test>")
    assert game.receive(sign(raw, headers=GMAIL)) == "played"


def test_a_signed_post_may_come_in_the_batch_that_adds_its_sender(game, sign):
    letters = [game.letter("qm", "[[player add Cy cy@players.test]]"), game.letter("Cy", ROLL)]
    saved_mail.receive(game.campaign, map(sign, letters))
    processing.resolve(game.campaign)
    assert [mail.kind for mail in game.sent("cy")] == ["welcome", "receipt"]


def test_a_forgery_rolls_nothing_and_only_the_real_member_is_asked(game):
    forged = game.letter("Ann", ROLL, Reply_To="bob@players.test")
    assert game.receive(forged) == "unproven"
    (asked,) = game.sent()
    assert (asked.kind, asked.message["To"].addresses[0].username) == ("confirm", "ann")
    assert "1d20" in asked.text
    assert "[[" not in asked.text
    assert rolls(game) == 0


@pytest.mark.parametrize(("answer", "rolled"), [("Yes.", 1), ("YES\n\nAnn", 1), ("no", 0)])
def test_the_members_answer_settles_a_held_mail_once(game, answer, rolled):
    game.receive(game.letter("Ann", ROLL))
    (asked,) = game.sent()
    for _ in range(2):
        assert game.receive(reply(game, text=answer, to=asked)) == "confirmation"
    assert rolls(game) == rolled


def test_a_yes_without_the_code_or_from_another_confirms_nothing(game):
    game.receive(game.letter("Ann", ROLL))
    (asked,) = game.sent()
    game.receive(reply(game, text="yes"))
    game.receive(reply(game, "Bob", "yes", to=asked))
    assert rolls(game) == 0


def test_past_five_requests_one_covers_them_all(game):
    for number in range(8):
        game.receive(game.letter("Ann", f"[[1d20 # leap {number}]]"))
    mails = game.sent()
    *singles, gathered = (mail for mail in mails if mail.member == "ann")
    assert len(singles) == 5 and all(f"leap {n}" in gathered.text for n in range(6))
    assert ["mail 7 is really" in mail.text for mail in mails if mail.member == "qm"] == [True]

    game.receive(reply(game, text="no", to=singles[0]))
    game.receive(reply(game, text="yes", to=gathered))
    assert rolls(game) == 5  # neither the one that she disowned, nor two that she has not seen
    (rest,) = game.sent("ann", "confirm")
    game.receive(reply(game, text="yes", to=rest))
    assert rolls(game) == 7


def test_a_forger_cannot_flood_a_member_and_no_mail_goes_unasked(game):
    for number in range(30):
        game.receive(game.letter("Ann", f"[[1d20 # leap {number}.]]"))
    asked = game.sent("ann")
    assert len(asked) == 6
    for _ in range(3):
        game.wait(hours=3)
        processing.resolve(game.campaign)
        asked += game.sent("ann")
    assert len(asked) == 8
    assert all(any(f"leap {n}." in mail.text for mail in asked) for n in range(30))


def test_a_qm_who_confirms_each_mail_is_not_locked_out(game):
    for number in range(8):
        game.sent()
        assert game.receive(game.letter("qm", f"[[1d20 # {number}]]")) == "unproven"
        game.receive(reply(game, "qm", "yes", to=game.sent("qm", "confirm")[0]))
    assert rolls(game) == 8


def test_held_mail_reserves_no_message_id(game):
    assert game.receive(game.letter("Ann", "Forged.", Message_ID="<1@x.test>")) == "unproven"
    assert game.receive(reply(game, Message_ID="<1@x.test>")) == "played"


def test_a_rivals_key_does_not_speak_for_ann(game):
    assert game.receive(reply(game, "Ann", to=game.welcomes["bob"])) == "unproven"


@pytest.mark.parametrize(
    "exposure", [{"Cc": "bob@players.test"}, {"From": "bob@players.test"}, {"From": "eve@x.test"}]
)
def test_a_key_that_others_have_seen_is_retired(game, exposure):
    game.receive(reply(game, **exposure))
    assert game.receive(reply(game)) == "unproven"


def test_the_receipt_for_a_copied_mail_carries_the_new_key(game):
    game.receive(reply(game, text="[[whisper qm: hush]]", Cc="bob@players.test"))
    (receipt,) = game.sent("ann")
    assert "nothing in it is a secret" in receipt.text
    assert game.receive(reply(game, to=receipt)) == "played"


def test_once_an_address_has_signed_a_key_is_not_enough(game, sign):
    game.receive(sign(reply(game)))
    assert game.receive(reply(game)) == "unproven"


def test_a_signature_from_another_domain_proves_nothing(game, sign):
    assert game.receive(sign(game.letter("Ann", ROLL), "rival.test")) == "unproven"


def test_a_signed_mail_to_a_rival_cannot_be_passed_on_as_a_post(game, sign):
    private = sign(game.letter("Ann", ROLL, To="bob@players.test"), headers=GMAIL[:1] + GMAIL[2:])
    assert game.receive(f"Cc: {ADDRESS}\r\n".encode() + private) == "unproven"


def test_outlook_signs_no_recipient_so_needs_the_key_too(game, sign):
    assert game.receive(sign(game.letter("Ann", ROLL), headers=OUTLOOK)) == "unproven"
    assert game.receive(sign(reply(game), headers=OUTLOOK)) == "played"


def test_a_signature_is_accepted_once_whatever_the_message_id(game, sign):
    raw = sign(game.letter("Ann", ROLL, Message_ID="<1@x.test>"), headers=("from", "to"))
    assert game.receive(raw) == "played"
    assert game.receive(raw.replace(b"<1@x.test>", b"<2@x.test>")) == "duplicate"


@pytest.mark.parametrize("header", ["Subject: x", "Content-Type: text/html"])
def test_a_doubled_header_is_never_taken_on_trust(game, sign, header):
    raw = f"{header}\r\n".encode() + sign(reply(game))
    assert game.receive(raw, trust=True) == "unproven"


def test_a_signed_body_under_another_label_is_held(game, sign):
    head = f"From: ann@players.test\r\nTo: {ADDRESS}\r\nContent-Type: text/html\r\n\r\n"
    raw = sign(f"{head}<div>No.<blockquote>[[1d20]]</blockquote></div>\r\n".encode(), headers=GMAIL)
    assert game.receive(raw.replace(b"text/html", b"text/plain")) == "unproven"
    assert game.receive(raw) == "played"
    assert rolls(game) == 0


def test_a_dns_failure_means_later(game, sign, nameserver, monkeypatch):
    raw = sign(game.letter("Ann", ROLL))
    with Nameserver() as broken:
        broken.failing = True
        monkeypatch.setenv("PBP_NAMESERVER", broken.address)
        assert game.receive(raw) == "waiting"
    monkeypatch.setenv("PBP_NAMESERVER", nameserver.address)
    game.wait(minutes=2)
    assert game.receive(raw) == "played"


def test_the_qms_commands_need_more_than_the_key(game, sign):
    game.sent()
    game.post("Ann", "Hello.")
    (relay,) = game.sent("qm")
    assert game.receive(reply(game, "qm", "The cat stirs.", to=relay)) == "played"
    assert game.receive(reply(game, "qm", "[[award Pip glory 1]]", to=relay)) == "unproven"
    game.receive(reply(game, "qm", "yes", to=game.sent("qm", "confirm")[0]))
    game.receive(sign(game.letter("qm", "[[award Pip glory 2]]")))
    assert game.sheet("Pip").glory == 3


def test_a_stranger_gets_silence_until_the_qm_links_and_releases(game):
    assert game.receive(game.letter("Ann", ROLL, From="ann@work.test")) == "stranger"
    assert game.sent() == []
    assert "Mail 1 from ann@work.test" in game.qm("[[held]]")
    assert "player link" in game.refused("qm", "[[release 1]]")
    game.mail("qm", "[[player link Ann ann@work.test]] [[release 1]]")
    assert rolls(game) == 1
    assert "ann@work.test" in game.sent("ann")[0].message["To"]


def test_the_qm_can_discard_and_rotate(game):
    game.receive(game.letter("Ann", ROLL))
    game.qm("[[discard 1]] [[player rotate Ann]]")
    (notice,) = game.sent("ann", "notice")
    assert "No mail is held" in game.qm("[[held]]")
    assert game.receive(reply(game)) == "unproven"
    assert game.receive(reply(game, to=notice)) == "played"


def test_no_key_reaches_another_member_or_the_log(game, pbp):
    (key,) = set(tokens.keys_in([game.welcomes["ann"].message["Message-ID"]]))
    game.receive(reply(game))
    others = b"".join(mail.raw for mail in game.sent() if mail.member != "ann")
    assert others
    assert key not in others.decode() + pbp("-C", game.folder, "log", "--json").output


@pytest.mark.parametrize(
    ("answer", "rolled", "told"),
    [
        ("Hi,\n\nyes", 1, "«1d20"),
        ("Okay", 1, "«1d20"),
        ("Yes. And then I run for the ford.", 1, "And then I run for the ford"),
        ("Nope", 0, "is dropped"),
        ("No problem, yes that was me", 0, "not a plain yes or no"),
        ("Who is this?", 0, "not a plain yes or no"),
    ],
)
def test_no_answer_is_relayed_or_lost_in_silence(game, answer, rolled, told):
    game.receive(game.letter("Ann", ROLL))
    game.receive(reply(game, text=answer, to=game.sent()[0]))
    mails = game.sent()
    assert rolls(game) == rolled
    assert told in " ".join(mail.text for mail in mails if mail.member == "ann")
    assert not any(answer in mail.text for mail in mails if mail.member == "bob")


@pytest.mark.parametrize(
    ("text", "fate", "told"),
    [
        ("No, wait, I stay by the gate.", "played", "I stay by the gate"),
        ("No, I stay here.", "played", "I stay here"),
        ("Yes, my lord.", "played", "my lord"),
        ("Yes, thanks.\n\nAnn", "confirmation", "already settled"),
    ],
)
def test_a_later_reply_to_a_settled_request_is_a_post(game, text, fate, told):
    game.receive(game.letter("Ann", ROLL))
    (asked,) = game.sent()
    game.receive(reply(game, text="yes", to=asked))
    game.sent()
    assert game.receive(reply(game, text=text, to=asked)) == fate
    assert told in game.sent("ann")[0].text


def test_a_dns_blip_does_not_let_a_second_post_overtake_the_first(
    game, sign, nameserver, monkeypatch
):
    first = sign(game.letter("Ann", "First."))
    with Nameserver() as broken:
        broken.failing = True
        monkeypatch.setenv("PBP_NAMESERVER", broken.address)
        game.receive(first)
    monkeypatch.setenv("PBP_NAMESERVER", nameserver.address)
    game.wait(seconds=10)
    assert game.receive(sign(game.letter("Ann", "Second."))) == "waiting"
    assert game.receive(sign(game.letter("Bob", "Meanwhile."))) == "played"
    game.wait(minutes=1)
    processing.resolve(game.campaign)
    told = " ".join(mail.text for mail in game.sent("qm"))
    assert told.index("Meanwhile.") < told.index("First.") < told.index("Second.")


def test_mail_put_off_while_the_clock_was_fast_does_not_wait_for_that_date(game, sign, monkeypatch):
    raw = sign(reply(game))
    with Nameserver() as broken, monkeypatch.context() as blip:
        broken.failing = True
        blip.setenv("PBP_NAMESERVER", broken.address)
        game.wait(days=365)
        assert game.receive(raw) == "waiting"
    game.wait(days=-365)
    wrong_clock.mend_dates(game.campaign)
    processing.resolve(game.campaign)
    assert rolls(game) == 1


@pytest.mark.parametrize("spelling", ["c.y@gmail.com", "cy+pbp@gmail.com", "Cy@googlemail.com"])
def test_gmails_spellings_of_an_address_are_one_member(game, sign, spelling):
    game.qm("[[player add Cy cy@gmail.com]]")
    game.sent()
    raw = sign(game.letter("Cy", ROLL, From=spelling), spelling.partition("@")[2])
    assert game.receive(raw) == "played"
    assert "<cy@gmail.com>" in game.sent("cy")[0].message["To"]


def test_a_spelling_that_could_be_either_of_two_members_is_neither(game):
    game.qm("[[player add Cy us+cy@gmail.com]] [[player add Di us+di@gmail.com]]")
    assert game.mail("Cy", ROLL, From="us@gmail.com") == "stranger"
    assert game.mail("Cy", ROLL, From="us+cy@gmail.com") == "played"
    assert game.mail("Ann", ROLL, From="a.nn@players.test") == "stranger"


def test_a_stranger_with_a_members_key_is_shown_to_the_qm_as_probably_them(game):
    assert game.receive(reply(game, From="ann@work.test")) == "stranger"
    (notice,) = game.sent()
    assert notice.member == "qm" and "player link Ann ann@work.test" in notice.text
    assert "probably Ann" in game.qm("[[held]]")
    with game.campaign.read() as tx:
        assert [bool(Unread(tx).held(key, game.now)) for key in ("ann", "bob")] == [True, False]


@pytest.mark.parametrize(
    "host",
    [
        {"address": "saga@outlook.com"},
        {"address": "saga@proton.me"},
        {"mail": {"imap": "imaps://outlook.office365.com"}},
    ],
)
def test_a_host_that_alters_mail_keeps_to_keys(new_game, sign, host):
    game = new_game(**host)
    assert game.receive(sign(reply(game))) == "played"
    assert game.receive(sign(reply(game)) + b"Altered.\r\n") == "played"
    assert game.receive(sign(game.letter("Ann", ROLL)) + b"Altered.\r\n") == "unproven"


@pytest.mark.parametrize(("answer", "fate"), [("yes", "played"), ("no", "unproven")])
def test_another_host_is_known_to_alter_mail_once_a_member_owns_a_broken_one(
    game, sign, answer, fate
):
    game.receive(sign(reply(game)))
    assert game.receive(sign(reply(game)) + b"Altered.\r\n") == "unproven"
    game.receive(reply(game, text=answer, to=game.sent("ann", "confirm")[0]))
    game.receive(sign(reply(game)))
    assert game.receive(sign(reply(game)) + b"Altered.\r\n") == fate


@pytest.mark.parametrize("name", [b"Ann :)", b"Ann @ home", b"eve@players.test("])
def test_the_qm_is_told_once_of_a_from_that_cannot_be_read(game, name):
    for _ in range(2):
        raw = game.letter("Ann", ROLL).replace(b"ann@players.test", name + b" <ann@players.test>")
        assert game.receive(raw, trust=True) == "stranger"
    (notice,) = game.sent()
    assert notice.member == "qm" and "may be Ann’s" in notice.text
