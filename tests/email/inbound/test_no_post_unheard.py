"""Every mail from a member is played, or else its author or the QM is told why not."""

import secrets
from random import Random

import pytest

from pbp.email.inbound import processing, saved_mail
from pbp.store.inbox import HELD
from pbp.store.tables import InboundStatus

ANN = "ann@players.test"
TEXTS = [
    "I leap. [[1d20]]",
    "I wait.",
    "CHARGE!",
    "yes",
    "No, I stay here.",
    "everyone",
    "",
    "[[daer climbing]]",
    "[[whisper Nobody: hush",
    "/br 1d20 lifting his purse",
    "> [[1d20]]",
    "GM> may I climb?",
    "-- \nI creep out.",
    "Sent from my iPhone",
    "[[away until monday]]",
    "I am out of the office until 9 March.",
    f"He said: 500 men could not deliver it. Tell {ANN}.",
    "[[1d6]]\n" * 101,
]
HEADERS = [
    *[{}] * 6,
    {"Subject": "Out of office: back on Monday"},
    {"Subject": "Undeliverable: my oath"},
    {"Subject": "Fwd: The Fens"},
    {"Subject": None, "Message_ID": None},
    {"List_Unsubscribe": "<mailto:stop@players.test>"},
    {"List_Id": "<choir.lists.test>", "Precedence": "list"},
    {"X_Auto_Response_Suppress": "All"},
    {"Cc": "bob@players.test"},
    {"To": "undisclosed-recipients:;"},
]
DAMAGE = [
    *[(b"", b"")] * 6,
    (b"From: ann@players.test", b"From: Ann [GM] <ann@players.test>"),
    (b"From: ann@players.test", b"From: Ann :) <ann@players.test>"),
    (b"MIME-Version", b"Subject: Twice\r\nMIME-Version"),
    (b"text/plain", b"multipart/mixed"),
    (b"text/plain", b"multipart/encrypted"),
    (b'"utf-8"', b'"klingon"'),
]


class Ann:
    """Writes whatever comes into her head, in answer to any mail that she has had."""

    def __init__(self, game, sign):
        self.game, self.sign, self.chance = game, sign, Random(secrets.token_bytes())
        self.mailbox = [game.welcomes["ann"]]
        game.sent()

    def write(self, text):
        game, pick = self.game, self.chance.choice
        answering = pick([None, self.mailbox[-1], pick(self.mailbox)])
        raw = game.letter("Ann", text, replying_to=answering, **pick(HEADERS))
        raw = raw.replace(*pick(DAMAGE), 1)
        raw = pick([self.sign, self.sign, bytes, lambda raw: self.sign(raw) + b"\r\n."])(raw)
        ((number, _),) = saved_mail.receive(game.campaign, [raw])
        processing.resolve(game.campaign)
        return number

    def told(self):
        """The mail that she and the QM have been sent since this was last asked."""
        mails = [mail for mail in self.game.sent() if mail.member != "bob"]
        self.mailbox += [mail for mail in mails if mail.member == "ann"]
        return mails

    def fate(self, number):
        with self.game.campaign.read() as tx:
            return tx.inbox.get(number).status


@pytest.mark.parametrize("round_", range(3))
def test_each_mail_brings_a_receipt_or_a_reason(game, sign, round_):
    ann = Ann(game, sign)
    for text in ann.chance.sample(TEXTS, len(TEXTS)):
        game.wait(weeks=3)  # so that no limit on notices applies
        number = ann.write(text)
        fate, told = ann.fate(number), ann.told()
        to_ann = {mail.kind for mail in told if mail.member == "ann"}
        to_qm = any(f"held {number}”" in mail.text for mail in told if mail.member == "qm")
        assert "receipt" in to_ann if fate == "played" else to_ann or to_qm, (text, fate)
        assert fate not in ("automatic", "duplicate", "parked", "waiting"), text


def test_in_a_flood_whatever_gets_no_answer_is_held_for_the_qm(game, sign):
    ann, unanswered = Ann(game, sign), []
    for text in ann.chance.choices(TEXTS, k=40):
        game.wait(minutes=1)
        number = ann.write(text)
        if not any(mail.member == "ann" for mail in ann.told()):
            unanswered.append(number)
    settled = (InboundStatus.PLAYED, InboundStatus.DISCARDED)  # by her answer to a later question
    held = [number for number in unanswered if ann.fate(number) not in settled]
    assert held and all(ann.fate(number) in HELD for number in held)
    assert f"Mail {held[-1]} " in game.qm("[[held]]")
