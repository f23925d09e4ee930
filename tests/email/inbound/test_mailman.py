"""A game on a real Mailman 3. Its mail server would sign what it sends; here the test does."""

from email import message_from_bytes

import pytest

from tests.support.dns import GMAIL
from tests.support.game import ADDRESS, Mail, address_of
from tests.support.lists import POLICY
from tests.support.mailman import DOMAIN, PROGRAM, Mailman
from tests.support.smtp import SmtpSink

pytestmark = pytest.mark.skipif(not PROGRAM, reason="needs mailman on PATH or in PBP_MAILMAN")

LISTS = {
    "plain": ("no_mitigation", "no_munging"),
    "munged": ("munge_from", "no_munging"),
    "munged-cc": ("munge_from", "point_to_list"),
    "wrapped": ("wrap_message", "no_munging"),
    "wrapped-cc": ("wrap_message", "point_to_list"),
}
SUBSCRIBERS = [ADDRESS, *map(address_of, ["qm", "Ann", "Bob"])]
SIGNED = ("from", "to", "cc", "reply-to", "subject", "date", "message-id", "list-id")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mailman")
    with SmtpSink() as sink, Mailman(folder, sink.port, LISTS, SUBSCRIBERS) as mailman:
        yield mailman, sink


@pytest.mark.parametrize("name", LISTS)
def test_a_round_of_play(server, name, new_game, nameserver, monkeypatch):
    monkeypatch.setenv("PBP_NAMESERVER", nameserver.address)
    (mailman, sink), address = server, f"{name}@{DOMAIN}"
    game = new_game(list={"address": address, "trust_unchecked": True})

    def carried(sender, raw):
        """What each subscriber gets."""
        before = len(sink.received)
        mailman.post(sender, address, raw)
        (copy,) = {m.raw for m in sink.wait_for(before + len(SUBSCRIBERS), seconds=60)[before:]}
        signed = [field for field in SIGNED if field in message_from_bytes(copy)]
        return nameserver.sign(copy, DOMAIN, headers=signed)

    # Mailman would hold this line as a command for itself, but for the game's "accept".
    game.qm("Rain falls.\n\nWho goes there?")
    (bulletin,) = game.sent()
    ours = carried(ADDRESS, bulletin.raw)
    assert (game.receive(ours), game.sent()) == ("automatic", [])

    # Ann presses Reply in a client that writes HTML, and her provider signs nothing.
    seen = Mail("bulletin", "", ours)
    assert address in seen.message["Reply-To"]
    headers = {"To": seen.message["Reply-To"], "Subject": f"Re: {seen.message['Subject']}"}
    raw = game.letter("Ann", "Ælf leaps. [[1d20]]", replying_to=seen, **headers)
    reply = message_from_bytes(raw, policy=POLICY)
    reply.add_alternative("<div>Ælf leaps. [[1d20]]</div>", subtype="html")
    assert game.receive(carried(address_of("Ann"), reply.as_bytes())) == "played"
    receipt, bulletin = game.sent()
    assert (receipt.member, receipt.message["Subject"]) == ("ann", "Re: [Test] The story")
    assert "Ælf leaps." in bulletin.text
    assert "mailing list" not in bulletin.text + receipt.text
    assert game.receive(carried(ADDRESS, bulletin.raw)) == "automatic"

    # Bob writes to both.
    raw = game.letter("Bob", "I follow. [[1d6]]", To=address, Cc=ADDRESS)
    assert game.receive(carried(address_of("Bob"), raw)) == "played"
    assert game.receive(nameserver.sign(raw, "players.test", headers=GMAIL)) == "duplicate"
    receipt, bulletin = game.sent()
    assert "mailing list" not in bulletin.text

    away = game.letter("Bob", "Back soon. [[1d6]]", To=address, Auto_Submitted="auto-replied")
    assert (game.receive(carried(address_of("Bob"), away)), game.sent()) == ("automatic", [])

    award = game.letter("qm", "[[1d6]]", To=address)
    assert game.receive(carried(address_of("qm"), award)) == "unproven"
