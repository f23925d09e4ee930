"""Quotes of our mail are withheld however they are mangled, and people's own words are not."""

import re
from textwrap import wrap

import pytest
from selectolax.lexbor import LexborHTMLParser

from pbp.game.echoes import withhold_echoes
from pbp.game.splitting import Typed, split_post
from pbp.schedule.deadlines import keep_time
from pbp.schedule.digest import nightly

SECRETS = [
    ("qm", "[[whisper Ann: the old zqmill]]"),
    ("qm", "Dusk. [[whisper Ann, Bob: zqtreachery]] The fire dies."),
    ("qm", "[[whisper Ann: Listen.\n\nTrust no zqone here.\n\nBurn this zqletter tonight.]] So."),
    ("qm", "[[call Pip 1d8 privately: a zqshadow moves]]"),
    ("qm", "[[note: zqreeve lies]]"),
    ("Ann", "I look. [[secret 1d20+2 # zqperception]]"),
    ("Ann", "[[whisper Nobody: zqunknown road]]"),
    ("Ann", "[[wisper Bob: zqmisspelt road]]"),
    ("Ann", "[[order: I wait. {whisper qm: zqpurse taken}]]"),
]


def rewrapped(text, width, between="\n"):
    paragraphs = text.split("\n\n")
    return "\n\n".join(between.join(wrap(p, width, break_long_words=False)) for p in paragraphs)


def manglings(mail):
    body = LexborHTMLParser(re.sub("<br>", "\n", mail.html).replace("</p>", "\n\n")).body
    for whole in (mail.text, body.text()):
        untagged = re.sub(r"(· )?private #\d+", "", whole)
        for text in (whole, untagged, re.sub("[«»·“”]", "", untagged)):
            yield from (text, " ".join(text.split()), *text.splitlines())
            yield from (rewrapped(text, width) for width in (20, 33, 72))
            yield from (rewrapped(text, 72, "\n> "), rewrapped(text, 72, "\n\n"))


def shown(ruleset, text, secrets):
    parts = withhold_echoes(ruleset, split_post(ruleset, text), secrets)
    return "".join(part for part in parts if isinstance(part, str))


@pytest.mark.parametrize(("author", "text"), SECRETS)
def test_no_mangled_receipt_relay_or_digest_gives_its_secret_away(game, author, text):
    game.sent()
    game.mail(author, text)
    nightly.send_now(game.campaign)
    mails = [mail for mail in game.sent() if "zq" in mail.text]
    assert mails
    for mail in mails:
        with game.campaign.read() as tx:
            secrets = tx.ledger.secrets_sent_to(mail.member, 200)
        for quote in manglings(mail):
            assert "zq" not in shown(game.campaign.ruleset, f"Aye.\n\n{quote}", secrets), quote


@pytest.mark.parametrize(
    "quote",
    [
        "«Bob whispers to Ann:\n\nthe old mill\n\n· private #5»",
        "Bob whispers to Ann: the old\n\nmill",
        "Bob whispers\n\nto Ann: the old mill",
        "Ann: the old mill»",
        "the old mill\n\nprivate #5",
        "the old mill · priv",
        "«the old mill",
        "**the old mill** 1d20 **4** = **4**",
        "the old mill:\n\n1d20 (4) = 4",
        "Well.\n> So, the reeve has the key\nAnd on we go to the ford.",
        "the reeve has\n\nthe key",
        "You wrote: the reeve has the key. Thanks, I will look.",
        "Aye.\nthe old mill",
    ],
)
def test_a_scrap_of_a_quote_is_withheld(game, quote):
    assert "the" not in shown(
        game.campaign.ruleset, quote, ["the old mill", "the reeve has the key"]
    )


@pytest.mark.parametrize(
    "own",
    [
        "My perception of the reeve has changed.",
        "You come at dusk to the old mill. Three men wait there.",
        "“Well, listen: the old mill is ours,” I say. «The old mill!» he cries.",
        "[X] Take the lower ford",
        "[[vote: take the lower ford]]",
        "[[1d20 # perception]]",
    ],
)
def test_a_short_secret_does_not_gag_its_words(game, own):
    parts = split_post(game.campaign.ruleset, own)
    secrets = ["perception", "the old mill", "take the lower ford"]
    assert withhold_echoes(game.campaign.ruleset, parts, secrets) == parts


def test_a_paragraph_beside_a_quote_is_kept(game):
    text = "To the old mill!\n\n«Bob whispers to Ann: the old mill · private #5»\n\nWhich old mill?"
    kept = shown(game.campaign.ruleset, text, ["the old mill"])
    assert kept.split("\n\n") == ["To the old mill!", "", "Which old mill?"]


@pytest.mark.parametrize("already_secret", [False, True])
def test_a_standing_order_does_not_block_itself(game, already_secret):
    words = "with all my strength I hold the line"
    if already_secret:  # as in an order that was filed with all its commands' words kept secret
        game.post("Ann", [Typed(f"whisper qm: {words}\nI eye the purse")])
    game.post("Ann", f"[[order: Stand! {{aloud: {words}}} {{whisper qm: I eye the purse}}]]")
    game.qm("[[turn Ann 1h]]")
    game.sent()
    game.wait(hours=2)
    keep_time(game.campaign)
    (relay,) = game.sent("bob")
    assert words in relay.text
    assert "purse" not in relay.text


def test_an_order_makes_a_secret_only_of_its_whispers(game):
    game.post("Ann", "[[order: {aloud: with all my strength} {whisper qm: I eye the purse}]]")
    game.post("Ann", "[[aloud: with all my strength]]")
    assert "repeats a secret" in game.refused("Ann", "[[aloud: I eye the purse]]")


def test_a_vote_counts_though_the_line_above_it_is_withheld(game):
    game.qm("[[ballot: Which way?]] [[whisper Ann: Take the north road]]")
    game.sent()
    game.mail("Ann", "We should take the north road, friends.\n[X] Take the north road")
    assert "friends" not in game.sent("bob")[0].text
    assert "Ann" in game.qm("[[tally]]")
