"""A game that lives on a mailing list."""

from email import message_from_bytes

import pytest

from pbp.email.inbound import processing
from pbp.email.protocol import lists, tokens
from pbp.refusal import Refusal
from pbp.store.facts import Fact
from pbp.store.tables import InboundStatus
from tests.support.dns import GMAIL, OUTLOOK
from tests.support.game import ADDRESS, address_of
from tests.support.lists import (
    KINDS,
    PASSED,
    POLICY,
    GoogleGroups,
    GroupsIo,
    Mailman,
    MailmanToList,
    MailmanWrapping,
)

ROLL = "I leap. [[1d20]]"
LIST = Mailman.address

each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def start(new_game, nameserver, monkeypatch):
    """Gives a game, and the list that it lives on."""
    monkeypatch.setenv("PBP_NAMESERVER", nameserver.address)

    def start(kind=Mailman, rewrites=True, **settings):
        return new_game(list={"address": kind.address, **settings}), kind(nameserver, rewrites)

    return start


def by_list(game, list_, name="Ann", text=ROLL, signs=None, checked=PASSED, **headers):
    raw = game.letter(name, text, **{"To": list_.address, **headers})
    return list_.carry(raw, signs=signs, checked=checked)


def rolls(game):
    with game.campaign.read() as tx:
        return tx.chain.length


def kinds(mails):
    return [(mail.kind, mail.member) for mail in mails]


def held(game):
    with game.campaign.read() as tx:
        return tx.inbox.count(InboundStatus.UNPROVEN, InboundStatus.WAITING)


RECEIPT_AND_BULLETIN = [("receipt", "ann"), ("bulletin", "")]


@pytest.mark.parametrize(
    ("kind", "rewrites"),
    [*((kind, True) for kind in KINDS), (Mailman, False), (GoogleGroups, False)],
)
def test_a_post_is_its_authors_without_footer_or_tag(start, kind, rewrites):
    game, list_ = start(kind, rewrites)
    raw = by_list(game, list_, Subject="Re: [Test] The ford", Message_ID="<1@players.test>")
    assert game.receive(raw) == "played"
    receipt, bulletin = mails = game.sent()
    assert kinds(mails) == RECEIPT_AND_BULLETIN
    assert [mail.message["To"].addresses[0].addr_spec for mail in mails] == [
        address_of("Ann"),
        kind.address,
    ]
    for mail in (receipt, bulletin):
        assert mail.message["Subject"] == "Re: [Test] The ford"
        assert mail.message["In-Reply-To"] == "<1@players.test>"
        assert "I leap." in mail.text
        assert "nsubscribe" not in mail.text


def test_talk_that_the_list_has_carried_is_not_sent_to_it_again(start):
    game, list_ = start()
    game.receive(by_list(game, list_, text="I wait."))
    assert kinds(game.sent()) == [("receipt", "ann")]
    game.mail("Ann", "I wait no longer.", Subject="My own title", Message_ID="<2@players.test>")
    (bulletin,) = game.sent(kind="bulletin")
    assert b"My own title" not in bulletin.raw
    assert b"2@players.test" not in bulletin.raw


# Who wrote it


@each_kind
def test_list_headers_without_the_lists_signature_prove_nothing(start, kind):
    game, list_ = start(kind)
    assert game.receive(by_list(game, list_, signs=())) == "unproven"
    (asked,) = game.sent()
    assert (asked.kind, asked.member, rolls(game)) == ("confirm", "ann", 0)
    game.receive(game.letter("Ann", "yes", replying_to=asked))
    assert rolls(game) == 1


@pytest.mark.parametrize(
    ("kind", "unsigned"),
    [
        (Mailman, {"reply-to"}),
        (Mailman, {"list-id"}),
        (MailmanToList, {"cc"}),
        (GoogleGroups, {"x-original-sender"}),
        (GroupsIo, {"list-id", "mailing-list"}),
    ],
)
def test_the_signature_must_cover_what_is_believed(start, kind, unsigned):
    game, list_ = start(kind)
    signs = [name for name in kind.signs if name not in unsigned]
    assert game.receive(by_list(game, list_, signs=signs)) == "unproven"


@pytest.mark.parametrize(
    "checked",
    [
        None,
        "dkim=none; dmarc=fail header.from=players.test",
        "dkim=pass header.d=rival.test; spf=pass smtp.mailfrom=players.test",
        "dkim=fail (dkim=pass header.d=players.test) header.d=players.test",
    ],
)
def test_a_list_that_shows_no_check_is_not_believed(start, checked):
    game, list_ = start(trust=True)  # as every campaign.toml of 0.2.0 says
    assert game.receive(by_list(game, list_, checked=checked)) == "unproven"
    assert (kinds(game.sent()), rolls(game)) == ([("confirm", "ann")], 0)


def test_a_checked_mail_that_was_written_to_a_rival_is_no_post(start):
    game, list_ = start()
    assert game.receive(by_list(game, list_, To=address_of("Bob"))) == "unproven"


@pytest.mark.parametrize("kind", [Mailman, MailmanWrapping, GoogleGroups])
@pytest.mark.parametrize(
    ("signs", "added"), [(("from", "to"), "Cc"), (GMAIL, "To"), (OUTLOOK, "To")]
)
def test_a_rival_cannot_address_anns_signed_mail_to_the_list(start, kind, signs, added):
    game, list_ = start(kind)
    to_bob = game.letter("Ann", ROLL, To=None if signs is OUTLOOK else address_of("Bob"))
    signed = list_.nameserver.sign(to_bob, "players.test", headers=signs)
    passed_on = f"{added}: {kind.address}\r\n".encode() + signed
    assert game.receive(list_.carry(passed_on)) == "unproven"


@pytest.mark.parametrize(("signs", "envelope"), [(GMAIL, "bounces"), (OUTLOOK, "ann")])
def test_the_list_may_be_in_cc_if_ann_signed_that_or_handed_it_over_herself(start, signs, envelope):
    game, list_ = start()
    raw = game.letter("Ann", ROLL, To=address_of("Bob"), Cc=LIST)
    signed = list_.nameserver.sign(raw, "players.test", headers=signs)
    checked = PASSED.replace("someone@", f"{envelope}@")
    assert game.receive(list_.carry(signed, checked=checked)) == "played"


def test_a_qm_may_trust_a_list_that_shows_no_check(start):
    game, list_ = start(trust_unchecked=True)
    assert game.receive(by_list(game, list_, checked=None)) == "played"
    assert game.receive(by_list(game, list_, signs=())) == "unproven"


def test_only_the_lists_own_record_of_this_mail_counts(start):
    game, list_ = start()
    seal, failed = list_.nameserver.seal, "dkim=fail header.d=players.test"
    honest = by_list(game, list_, text="I wait.")
    forgeries = [
        seal(by_list(game, list_, checked=None), "rival.test", PASSED, list_.signs),
        honest[: honest.index(b"DKIM-Signature")] + by_list(game, list_, checked=None),
        by_list(game, list_, checked=failed).replace(b"dkim=fail", b"dkim=pass"),
        seal(by_list(game, list_, checked=failed), "lists.test", PASSED, list_.signs),
    ]
    assert [game.receive(raw) for raw in forgeries] == ["unproven"] * 4
    assert game.receive(seal(honest, "pbp.test", "dkim=none", list_.signs)) == "played"


def test_google_seals_under_another_name_than_it_signs(start, monkeypatch):
    monkeypatch.setitem(lists._SEALERS, "googlegroups.test", "google.test")
    game, list_ = start(GoogleGroups)
    for signs, fate in [((), "unproven"), (None, "played")]:
        raw = by_list(game, list_, signs=signs, checked=None)
        assert game.receive(list_.nameserver.seal(raw, "google.test", PASSED, list_.signs)) == fate


def test_the_authors_own_signature_needs_no_word_from_the_list(start):
    game, list_ = start()
    raw = list_.nameserver.sign(game.letter("Ann", ROLL, To=LIST), "players.test", headers=GMAIL)
    assert game.receive(b"List-Id: <fens.lists.test>\r\n" + raw) == "played"


def test_googles_unsigned_original_from_names_no_one(start):
    game, list_ = start(GoogleGroups)
    game.receive(by_list(game, list_, "Bob").replace(b"Someone <bob@", b"Someone <ann@"))
    assert kinds(game.sent(kind="receipt")) == [("receipt", "bob")]


@pytest.mark.parametrize(
    ("kind", "headers"),
    [
        (Mailman, {"Reply_To": "bob@players.test, ann@players.test"}),
        (Mailman, {"Reply_To": LIST, "Cc": "ann@players.test"}),
        (MailmanToList, {"Cc": "bob@players.test, ann@players.test"}),
        (MailmanWrapping, {"Reply_To": "bob@players.test, ann@players.test"}),
    ],
)
def test_a_rival_cannot_steer_mailman_into_naming_ann(start, kind, headers):
    game, list_ = start(kind)
    assert game.receive(by_list(game, list_, "Bob", **headers)) == "unproven"


def test_a_list_that_points_replies_at_a_member_does_not_make_them_the_author(start):
    game, list_ = start(MailmanToList)
    raw = list_.carry(game.letter("Ann", "I wait.", To=LIST), Reply_To=address_of("qm"))
    assert (game.receive(raw), kinds(game.sent())) == ("unproven", [("confirm", "ann")])


def test_reply_to_all_on_mailman_names_the_author(start):
    game, list_ = start()
    assert game.receive(by_list(game, list_, Cc="Bob <bob@players.test>")) == "played"
    assert kinds(game.sent()) == RECEIPT_AND_BULLETIN


def test_an_attached_mail_is_not_taken_for_a_wrapped_post(start):
    game, list_ = start()
    anns = by_list(game, Mailman(list_.nameserver, rewrites=False))
    bobs = message_from_bytes(game.letter("Bob", "See this.", To=LIST), policy=POLICY)
    bobs.add_attachment(message_from_bytes(anns, policy=POLICY))
    assert game.receive(list_.carry(bobs.as_bytes())) == "played"
    assert (kinds(game.sent()), rolls(game)) == ([("receipt", "bob")], 0)


@each_kind
def test_another_list_on_the_same_domain_is_ignored(start, kind):
    game, list_ = start(kind)
    list_.address = kind.address.replace("fens", "bogs")
    raw = by_list(game, list_, Cc=kind.address)
    assert game.receive(raw) == "automatic"
    ours = f"List-Id: <{kind.address.replace('@', '.')}>\r\n".encode()
    assert game.receive(ours + raw) != "played"
    assert rolls(game) == 0


@pytest.mark.parametrize("trust", [False, True])
def test_the_list_never_speaks_for_the_qms_commands(start, trust):
    game, list_ = start()
    assert game.receive(by_list(game, list_, "qm", "Rain falls."), trust) == "played"
    assert game.receive(by_list(game, list_, "qm"), trust) == "unproven"
    game.receive(game.letter("qm", "yes", replying_to=game.sent("qm", "confirm")[0]))
    assert rolls(game) == 1


def test_a_list_that_is_not_trusted_vouches_for_no_one(start):
    game, list_ = start(trust=False)
    assert game.receive(by_list(game, list_)) == "unproven"
    game.qm("Rain falls.")
    assert game.sent(kind="bulletin")[0].message["Reply-To"] == ADDRESS


def test_a_subscriber_who_is_no_member_gets_silence(start):
    game, list_ = start()
    assert (game.receive(by_list(game, list_, "Eve")), game.sent()) == ("stranger", [])
    assert "eve@players.test" in game.qm("[[held]]")


def test_a_signed_copy_sent_again_under_another_id_rolls_nothing(start):
    game, list_ = start()
    raw = by_list(game, list_, Message_ID="<1@players.test>")
    assert game.receive(raw) == "played"
    assert game.receive(b"X-Orig-Message-Id: <2@players.test>\r\n" + raw) == "unproven"
    assert game.receive(by_list(game, list_)) == "played"
    assert rolls(game) == 2


# Pressing Reply


def test_replies_are_pointed_at_the_game_until_the_list_shows_that_it_checks(start):
    game, list_ = start()
    with game.campaign.write() as tx:
        tx.facts[Fact("signs", bool).of(LIST)] = True  # as 0.2.0 leaves it
    game.qm("Rain falls.")
    game.receive(by_list(game, list_))
    assert [mail.message["Reply-To"] for mail in game.sent(kind="bulletin")] == [ADDRESS, LIST]


def test_reply_to_a_trusted_lists_bulletin_goes_by_the_list_and_needs_no_confirming(start):
    game, list_ = start(trust_unchecked=True)
    game.qm("Rain falls.")
    for _ in range(2):
        (bulletin,) = game.sent(kind="bulletin")
        assert bulletin.message["Reply-To"] == LIST
        assert game.receive(by_list(game, list_, replying_to=bulletin)) == "played"


def test_once_the_list_is_known_to_sign_nothing_replies_are_pointed_at_the_game(start):
    game, list_ = start(trust_unchecked=True)
    game.receive(by_list(game, list_, signs=()))
    game.receive(game.letter("Ann", "yes", replying_to=game.sent("ann")[0]))
    (bulletin,) = game.sent(kind="bulletin")
    assert bulletin.message["Reply-To"] == ADDRESS
    reply = game.letter("Ann", "I land.", replying_to=bulletin)
    assert game.receive(list_.nameserver.sign(reply, "players.test", headers=GMAIL)) == "played"


@pytest.mark.parametrize("kind", [Mailman, MailmanWrapping, GoogleGroups, GroupsIo])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("signed", [True, False])
def test_a_post_sent_both_ways_runs_once_and_nobody_is_asked(start, kind, order, signed):
    game, list_ = start(kind)
    raw = game.letter("Ann", ROLL, To=kind.address, Cc=ADDRESS)
    direct = list_.nameserver.sign(raw, "players.test", headers=GMAIL) if signed else raw
    for copy in [direct, list_.carry(raw)][::order]:
        game.receive(copy)
    assert (kinds(game.sent()), rolls(game), held(game)) == (RECEIPT_AND_BULLETIN, 1, 0)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("change", [(b"<1@", b"<list.9@"), (b"I leap.", b"*I* leap.")])
def test_a_copy_with_another_id_or_other_formatting_is_the_same_post(start, order, change):
    game, list_ = start()
    raw = game.letter("Ann", ROLL, To=LIST, Cc=ADDRESS, Message_ID="<1@players.test>")
    direct = list_.nameserver.sign(raw, "players.test", headers=GMAIL)
    fates = [game.receive(copy) for copy in [direct, list_.carry(raw.replace(*change))][::order]]
    assert (fates, kinds(game.sent())) == (["played", "duplicate"], RECEIPT_AND_BULLETIN)


@pytest.mark.parametrize("order", [1, -1])
def test_two_unproven_copies_bring_one_question(start, order):
    game, list_ = start()
    raw = game.letter("Ann", ROLL, To=LIST, Cc=ADDRESS)
    for copy in [raw, list_.carry(raw, signs=())][::order]:
        game.receive(copy)
    assert (kinds(game.sent()), held(game)) == ([("confirm", "ann")], 1)


def test_a_copy_does_not_wait_for_ever_and_a_late_twin_settles_it(start):
    game, list_ = start()
    raw = game.letter("Ann", ROLL, To=LIST, Cc=ADDRESS)
    assert (game.receive(raw), game.sent()) == ("waiting", [])
    game.wait(minutes=10)
    processing.resolve(game.campaign)
    assert kinds(game.sent()) == [("confirm", "ann")]
    assert (game.receive(list_.carry(raw)), held(game)) == ("played", 0)


# Secrets


def test_secrets_go_only_to_their_owners(start):
    game, _ = start()
    game.qm("[[player add Cat cat@players.test]]")
    game.sent()
    game.mail("Ann", f"{ROLL} [[whisper Bob: the ring is mine]] [[secret 1d6 # sleight]]")
    mails = game.sent()
    assert kinds(mails) == [
        *[("receipt", "ann")] * 3,
        *[("relay", "qm")] * 2,
        ("relay", "bob"),
        ("bulletin", ""),
    ]
    bulletin = mails[-1]
    assert "I leap." in bulletin.text
    assert not any(word in bulletin.text + bulletin.html for word in ("ring is", "sleight"))
    assert "the ring is mine" in mails[-2].text


def test_a_post_that_is_all_private_sends_the_list_nothing(start):
    game, _ = start()
    game.mail("Ann", "[[whisper qm: hush]] [[nonsense]]")
    assert game.sent(kind="bulletin") == []


def test_a_member_who_is_not_on_the_list_is_still_relayed_to(start):
    game, list_ = start(unsubscribed=["Bob@players.test"])
    game.receive(by_list(game, list_, text="I wait."))
    assert kinds(game.sent()) == [("receipt", "ann"), ("relay", "bob")]


@pytest.mark.parametrize("to", [LIST, ADDRESS])
def test_a_whisper_by_the_list_is_no_secret_even_by_bcc(start, to):
    game, list_ = start()
    raw = game.letter("Ann", "[[whisper qm: hush]]", To=to)
    game.receive(list_.carry(raw))
    (receipt,) = game.sent("ann")
    assert "through the list, so nothing that you typed is a secret" in receipt.text
    assert "Only you" not in receipt.text


@pytest.mark.parametrize("headers", [{}, {"Auto_Submitted": "auto-replied"}])
def test_a_key_that_comes_by_the_list_is_retired_and_not_passed_on(start, headers):
    game, list_ = start()
    welcome = game.welcomes["ann"]
    game.receive(by_list(game, list_, replying_to=welcome, **headers))
    for bulletin in game.sent(kind="bulletin"):
        assert tokens.keys_in(bulletin.raw.decode().split()) == []
    assert game.receive(game.letter("Ann", "Again.", replying_to=welcome)) == "unproven"


def test_a_code_that_comes_by_the_list_confirms_nothing_afterwards(start):
    game, list_ = start()
    game.receive(game.letter("Ann", ROLL))
    (asked,) = game.sent()
    game.receive(by_list(game, list_, text="What is this?", replying_to=asked))
    game.receive(game.letter("Ann", "yes", replying_to=asked))
    assert rolls(game) == 0


@pytest.mark.parametrize("address", [ADDRESS, address_of("qm")])
def test_the_list_cannot_be_the_qm_or_the_game(new_game, address):
    with pytest.raises(Refusal, match="secrets would go to the list"):
        new_game(list={"address": address})


# Machines


@each_kind
def test_our_own_mail_comes_back_unheeded(start, kind):
    game, list_ = start(kind)
    game.post("Ann", ROLL)
    (bulletin,) = game.sent(kind="bulletin")
    assert "Auto-Submitted" not in bulletin.message
    ours = message_from_bytes(bulletin.raw, policy=POLICY)
    del ours["X-Auto-Response-Suppress"], ours["References"]
    ours.replace_header("Message-ID", "<new@lists.test>")
    assert (game.receive(list_.carry(ours.as_bytes())), game.sent()) == ("automatic", [])


@each_kind
def test_machines_on_the_list_are_not_answered(start, kind):
    game, list_ = start(kind)
    plain = Mailman(list_.nameserver, rewrites=False)
    plain.address = kind.address
    mails = [
        by_list(game, list_, Auto_Submitted="auto-replied"),
        by_list(game, list_, Subject="Automatic reply: The ford"),
        *(
            by_list(game, plain, From=kind.address.replace("@", f"{suffix}@"), Subject="Digest")
            for suffix in ("", "-request", "+owner")
        ),
    ]
    assert {game.receive(raw) for raw in mails} == {"automatic"}
    assert game.sent() == []


def test_unsubscribe_sent_to_the_list_does_not_leave_the_game(start):
    game, list_ = start()
    game.receive(by_list(game, list_, text="Please.", Subject="unsubscribe"))
    assert game.receive(by_list(game, list_)) == "played"


def test_the_qm_hears_when_the_list_bounces_a_bulletin(start):
    game, _ = start()
    game.qm("Rain falls.")
    (bulletin,) = game.sent()
    report = f"550 5.7.1 Not a member\n\nMessage-ID: {bulletin.message['Message-ID']}"
    game.receive(game.letter("Mailer-Daemon", report))
    assert f"A bulletin for {LIST} could not be delivered" in game.sent("qm")[0].text
