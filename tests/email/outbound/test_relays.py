import re
from unittest.mock import patch

import pytest

from pbp.campaign.notifications import Attachment
from pbp.campaign.templates import Templates
from pbp.email.outbound import sending
from pbp.email.outbound.sizes import MAX_HTML, size_as_sent
from pbp.email.protocol.transport.account import Outage
from pbp.posting.shell import post_from_shell
from pbp.store.tables import OutboundStatus
from tests.support.live import text_of


def relays(game, member):
    return game.sent(member, "relay", gathered=True)


def override(game, name, source):
    path = game.folder / "templates/mail" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(source)
    game.reopen()


def test_posts_that_wait_go_in_one_mail_and_each_has_its_receipt(game):
    for number in range(3):
        game.mail("Ann", f"Step {number}. [[1d6]]")
    mails = game.sent(gathered=True)
    assert sorted((m.kind, m.member) for m in mails) == [
        *[("receipt", "ann")] * 3,
        ("relay", "bob"),
        ("relay", "qm"),
    ]
    for body in (mails[-1].text, mails[-1].html):
        assert re.findall(r"Step (\d)", body) == ["0", "1", "2"]
    assert mails[-1].html.count("<html") == 1


def test_a_private_thread_is_never_gathered_with_another(game):
    game.qm("Dawn. [[whisper Bob: the key is yours]]")
    game.qm("Noon. [[whisper Bob: and the lock]]")
    public, private = sorted(relays(game, "bob"), key=lambda mail: "PRIVATE" in mail.text)
    assert "Dawn." in public.text and "Noon." in public.text
    assert "the key is" not in public.text and "the lock" not in public.text
    assert "the key is" in private.text and "the lock" in private.text


def test_an_edit_and_a_retraction_reach_a_gathered_mail(game):
    first, second = game.post("Ann", "I lie."), game.post("Ann", "I cheat.")
    game.post("Ann", f"[[edit {first.post.id}: I tell all.]] [[retract {second.post.id}]]")
    (mail,) = relays(game, "bob")
    assert "I tell all." in mail.text
    assert "I lie" not in mail.text and "I cheat" not in mail.text


def test_a_post_keeps_its_own_scene_however_long_it_waits(game):
    game.qm("[[scene: The Ford]] Water.")
    game.qm("[[scene: The Hill]] Stones.")
    subjects = [mail.message["Subject"] for mail in game.sent("bob")]
    assert subjects == ["[Test] The Ford", "[Test] The Hill"]


def test_no_gathered_mail_is_long_enough_to_be_clipped(game):
    for number in range(12):
        game.qm(f"Tale {number}. " + "Word after word. " * 800)
    mails = relays(game, "bob")
    assert 1 < len(mails) < 5
    assert all(size_as_sent(mail.html) < MAX_HTML for mail in mails)
    told = re.findall(r"Tale (\d+)", "".join(mail.text for mail in mails))
    assert told == [str(number) for number in range(12)]


def test_pictures_are_gathered_only_while_they_fit(game, monkeypatch):
    monkeypatch.setattr("pbp.email.outbound.relays.MAX_PICTURE_BYTES", 25)
    for name in "abc":
        post_from_shell(game.campaign, [], pictures=[Attachment(name, "text/plain", b"ten bytes.")])
    mails = relays(game, "bob")
    names = [[part.get_filename() for part in m.message.iter_attachments()] for m in mails]
    assert names == [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    "source",
    [
        '{% extends "mail/base.txt" %}{% block body %}Hark: {{ post.prose }}{% endblock %}',
        "{{ opening }}\nHark: {{ post.prose }}\n{{ closing }}",
    ],
)
def test_a_qms_own_relay_template_gives_every_post_its_words(game, source):
    override(game, "relay.txt", source)
    game.qm("One.")
    assert "Hark: One." in relays(game, "bob")[0].text
    game.qm("Two.")
    game.qm("Three.")
    (mail,) = relays(game, "bob")
    assert re.findall(r"Hark: (\w+)", mail.text) == ["Two", "Three"]
    assert mail.text.count(mail.text.splitlines()[0]) == 1


def test_a_relay_that_cannot_be_written_holds_up_no_other_mail_and_is_not_lost(new_game, smtp):
    def broken(templates, name, **context):
        return render(templates, "no_such_thing" if name == "mail/relay.txt" else name, **context)

    game, render = new_game(mail={"smtp": smtp.url}), Templates.render_body
    with patch.object(Templates, "render_body", broken):
        game.mail("Ann", "Onward. [[1d6]]")
        sending.deliver(game.campaign)
    assert "Onward." in text_of(smtp.received[0])
    assert "no_such_thing" in text_of(smtp.received[-1])
    game.qm("[[retry]]")
    assert "Onward." in game.sent("bob")[0].text


def test_a_mail_that_is_tried_again_gains_no_posts(new_game, smtp):
    """A client drops a second mail with the same Message-ID, and the new posts with it."""
    game = new_game(players=["Ann"], mail={"smtp": smtp.url})
    game.qm("One.")
    smtp.answer("MAIL", "421 Not now", times=None)
    with pytest.raises(Outage):
        sending.deliver(game.campaign)
    with game.campaign.read() as tx:
        (settled,) = tx.outbox.at(OutboundStatus.QUEUED)
    smtp.heal()
    game.qm("Two.")
    sending.deliver(game.campaign)
    first, second = smtp.received
    assert settled.token in first.message["Message-ID"]
    assert "Two." not in text_of(first) and "Two." in text_of(second)


def test_every_mail_says_where_to_reply(new_game):
    game = new_game(address="qm+saga@pbp.test")
    game.mail("Ann", "Onward.")
    mails = [*game.welcomes.values(), *game.sent()]
    assert {mail.message["Reply-To"] for mail in mails} == {"qm+saga@pbp.test"}
