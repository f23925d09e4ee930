"""One short game, played through a stand-in for each provider."""

import pytest

from pbp.store.inbox import HELD
from pbp.store.tables import InboundStatus
from tests.support.providers import PROVIDERS, Gmail, SpamFilter, Yahoo

BOB, QM = "bob@players.test", "qm@players.test"


@pytest.fixture
def host(new_live, dovecot, smtp, nameserver, start_proxy):
    """Starts a game for Ann and Bob at a provider, and returns both."""

    def start(kind):
        provider = kind(dovecot, smtp, start_proxy(dovecot.port), nameserver)
        at = provider.mailbox, provider.address
        game = new_live(players=["Bob"], at=at, imap=provider.proxy.url("imap"))
        game.qm(f"[[player add Ann {provider.anns_addresses[0]}]]")
        return game, provider

    return start


def press_reply(game, provider, text, reader, sender=None, heeding=("Reply-To", "From")):
    latest = provider.mail_for(reader)[-1]
    to = next(filter(None, map(latest.message.get, heeding)))
    provider.carry(game, game.letter("", text, replying_to=latest, From=sender or reader, To=to))


def statuses(game):
    with game.campaign.read() as tx:
        return [mail.status for mail in tx.inbox.having(*InboundStatus)]


@pytest.mark.parametrize("kind", PROVIDERS)
def test_a_short_game(host, kind):
    game, provider = host(kind)
    ann = provider.anns_addresses
    game.post("Bob", "[[order: I flee. {1d6 # fled}]]")
    game.qm("Wolves circle the fold. [[turn 48h]]")
    game.poll()
    press_reply(game, provider, "I light a torch. [[1d6 # torch]]", *ann)
    press_reply(game, provider, "I stand fast. [[1d6 # stand]]", BOB)
    game.wait(hours=49)
    game.poll()

    press_reply(game, provider, "I thrust it at them. [[1d6 # thrust]]", *ann)
    provider.throttle(game)
    game.wait(hours=2)
    game.poll()

    assert game.labels() == ["torch", "stand", "thrust"]
    for reader in (ann[0], BOB, QM):
        mails = [m for m in provider.mail_for(reader) if "digest" not in m.message["References"]]
        told = "".join(mail.text for mail in mails)
        assert [told.count(f"«{label}: ") for label in game.labels()] == [1, 1, 1], reader
        assert "Did you send" not in told and "Check the address" not in told
    assert [s for s in statuses(game) if s in HELD] == (["withheld"] if kind is Yahoo else [])


def test_a_reply_to_gmails_rewritten_from_is_played_too(host):
    game, provider = host(Gmail)
    game.qm("Dawn.")
    game.poll()
    for label in ("one", "two"):
        press_reply(game, provider, f"[[1d6 # {label}]]", BOB, heeding=["From"])
        provider.carry(game, game.letter("Bob", "Dinner on Friday?", To=provider.mailbox))
        game.poll()
    assert statuses(game) == ["played", "played"]


def test_a_forgery_in_the_spam_folder_needs_the_usual_proof(host, dovecot):
    game, provider = host(SpamFilter)
    dovecot.append(provider.mailbox, game.letter("Bob", "[[1d6]]"), folder="Unwanted")
    for _ in range(2):
        game.poll()
    assert statuses(game) == ["unproven"]


def test_the_qm_is_told_of_a_withheld_mail_and_it_is_taken_when_it_can_be(host, status):
    game, provider = host(Yahoo)
    game.arrive(game.signed("Bob", "[[1d6 # stuck]]"), game.signed("Bob", "[[1d6 # later]]"))
    for _ in range(2):
        game.poll()
    assert sum("will not hand over" in mail.text for mail in provider.mail_for(QM)) == 1
    assert game.labels() == ["later"] and "will not hand it over" in status(game)
    assert "has not handed over" in game.refused("qm", "[[release 2]]")

    provider.withholds = False
    game.poll()
    assert game.labels() == ["later", "stuck"] and "hand it over" not in status(game)
