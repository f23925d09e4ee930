"""A third channel, a chat room, to prove that one needs only its own code and a place in app.py."""

import pytest

from pbp import app
from pbp.campaign.notifications import Notice, Receipt, Relay
from pbp.game.audience import TABLE
from pbp.game.splitting import split_post
from pbp.posting.accepting import accept
from pbp.posting.submission import Submission
from pbp.refusal import Refusal


class Chat:
    def __init__(self):
        self.lines = []

    def say(self, campaign, name, text, thread=TABLE):
        with campaign.write() as tx:
            parts = split_post(campaign.ruleset, text)
            accept(tx, Submission(tx.named(name), parts, "chat", thread=thread))

    def deliver(self, tx, notifications):
        for each in notifications:
            if isinstance(each, Receipt | Relay):
                words = tx.campaign.templates.render("shell/post.txt", post=each.post)
                self.lines.append((each.reader.name, each.thread, words))
            elif isinstance(each, Notice):
                self.lines.append((each.reader.name, each.thread, each.words))

    def heard(self, words):
        return {name: thread for name, thread, line in self.lines if words in line}


@pytest.fixture
def chat(monkeypatch):
    chat = Chat()
    monkeypatch.setattr(app, "CHANNELS", [*app.CHANNELS, chat.deliver])
    return chat


def test_it_carries_posts_both_ways_and_keeps_their_threads(chat, game):
    chat.say(game.campaign, "Ann", "I wave. [[whisper qm: I have the ring]]")
    assert chat.heard("I wave.") == {"Ann": TABLE, "Bob": TABLE, "QM": TABLE}
    assert "I wave." in game.sent("bob")[-1].text

    chat.say(game.campaign, "qm", "It is cursed.", thread=chat.heard("the ring")["QM"])
    assert chat.heard("cursed").keys() == {"Ann", "QM"}

    game.mail("Bob", "I wave back.")
    assert "Ann" in chat.heard("I wave back.")


@pytest.mark.parametrize(
    ("name", "text"), [("Ann", "QM only: I steal the ring"), ("qm", "The ring. [[drfat x]]")]
)
def test_it_has_the_guards_against_a_slip_without_asking(chat, game, name, text):
    with pytest.raises(Refusal, match="nothing was"):
        chat.say(game.campaign, name, text)
    assert chat.heard("ring") == {}
