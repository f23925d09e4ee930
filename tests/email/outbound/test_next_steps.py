"""A reader who has seen only the mail in front of them can do what it asks."""

import re
from email import message_from_bytes, policy
from urllib.parse import parse_qs, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from pbp.game.audience import ANY_QM, TABLE
from pbp.schedule.deadlines import keep_time
from pbp.schedule.digest.nightly import send_now
from pbp.store import views
from pbp.store.tables import InboundStatus
from tests.support.bretwalda import AELFSTAN, HILD
from tests.support.game import ADDRESS
from tests.support.gritwit import HOB, ISOLDE


def latest(game, member, kind=None):
    return game.sent(member, kind)[-1]


def typed(mail):
    """The commands that a mail's text tells its reader to send."""
    return re.findall(r"(?m)^  (\[\[.*\]\])$", mail.text)


def taps(mail):
    """The subject of the new mail that each tap starts, by its body."""
    found = {}
    for link in LexborHTMLParser(mail.html).css("a.do"):
        target = urlsplit(link.attributes["href"])
        fields = parse_qs(target.query, keep_blank_values=True)
        assert (target.scheme, target.path, set(fields)) == ("mailto", ADDRESS, {"subject", "body"})
        found[fields["body"][0]] = fields["subject"][0]
    return found


def last_post(game):
    with game.campaign.read() as tx:
        return next(views.posts(tx.session, ANY_QM, views.Span(), newest_first=True))


def tap(game, name, mail, body, added=""):
    assert game.mail(name, body + added, Subject=taps(mail)[body]) == InboundStatus.PLAYED
    return last_post(game)


def test_each_kind_of_mail_has_the_roll_that_is_owed(game):
    game.qm("Hark. [[call Pip dare climbing vs 9]]")
    relay = latest(game, "ann")
    game.post("Ann", "One moment.")
    receipt = latest(game, "ann")
    send_now(game.campaign)
    digest = latest(game, "ann")
    game.wait(days=1)
    keep_time(game.campaign)
    for mail in (relay, receipt, digest, latest(game, "ann", "nudge")):
        assert typed(mail)[0] == next(iter(taps(mail))) == "[[dare climbing]]"
    (entry,) = tap(game, "Ann", relay, "[[dare climbing]]").entries
    assert entry.rolls[0].target == 9
    assert "You owe" not in latest(game, "ann").text


@pytest.mark.parametrize(
    ("rules", "sheets", "opening"),
    [
        ("bretwalda", (AELFSTAN, HILD), "[[foes 2 wolf hp 30 attack 1 damage 1d4]] [[fight]]"),
        ("bretwalda", (AELFSTAN, HILD), "[[harm Hild 99]]"),
        ("bretwalda", (AELFSTAN, HILD), "[[ballot: Where?]]\n[X] The ford\n[X] The hill: at dawn"),
        ("bretwalda", (AELFSTAN, HILD), "[[ballot: Ford or hill?]] [[call all save mental]]"),
        ("bretwalda", (AELFSTAN, HILD), "[[ballot ranked: Where?]]\n[X] Ford\n[X] Hill"),
        ("bretwalda", (), "Make your heroes."),
        ("gritwit", (HOB, ISOLDE), "[[fight 2 wolves grit 50 score 12]]"),
        ("gritwit", (), "Make your heroes."),
    ],
)
def test_whatever_a_mail_offers_runs_as_it_stands(new_game, rules, sheets, opening):
    game = new_game(rules)
    for player, sheet in zip(("Ann", "Bob"), sheets, strict=False):
        game.import_sheet(player, sheet)
    game.qm(opening)
    followed = []
    for name in ("Ann", "Bob", "qm") * 2:
        game.sent()
        game.wait(days=1)
        game.mail(name, "[[ooc: what now?]]")
        if offered := typed(receipt := latest(game, name.lower(), "receipt")):
            assert offered == list(taps(receipt))
            followed.append(game.post(name, offered[0]))
    assert len(followed) >= 3


def test_a_call_with_a_choice_offers_each_roll(new_game):
    game = new_game("bretwalda")
    game.import_sheet("Ann", AELFSTAN)
    game.qm("[[call all check hunt or shoot vs 8]]")
    assert typed(latest(game, "ann"))[:2] == ["[[check hunt]]", "[[check shoot]]"]


def test_beliefs_are_asked_for_one_at_a_time(game):
    for slot in ("goal", "comrade", "world"):
        game.wait(days=1)
        game.post("Ann", "Hm.")
        (example,) = typed(latest(game, "ann"))
        assert example.startswith(f"[[belief {slot}: ")
        game.post("Ann", example)
    assert not typed(latest(game, "ann"))


def test_a_vote_is_owed_until_it_is_cast(game):
    game.qm("[[ballot: Which way?]]\n[X] Ford\n[X] Hill")
    game.post("Bob", "[[vote hill]]")
    send_now(game.campaign)
    ann, bob = (mail for mail in game.sent(kind="digest") if mail.member != "qm")
    assert typed(ann)[:2] == ["[[vote: Ford]]", "[[vote: Hill]]"]
    assert "You owe nothing" not in ann.text
    assert "a vote" not in bob.text


@pytest.mark.parametrize(
    "quoting",
    [
        lambda text: "On 1 Mar 2027, <game@pbp.test> wrote:\n" + re.sub(r"(?m)^", "> ", text),
        lambda text: f"-----Original Message-----\nFrom: {ADDRESS}\nSent: Monday\n\n{text}",
        lambda text: text,
        lambda text: re.sub(r"(?m)^", "> ", text[text.index("You owe") :]),
    ],
    ids=["marked", "under a banner", "unmarked", "only a part"],
)
def test_nothing_offered_runs_from_a_quote(game, quoting):
    game.qm("[[call Pip dare climbing]] [[ballot: Which way?]]\n[X] Ford")
    relay = latest(game, "ann")
    game.mail("Ann", f"Pip dithers.\n\n{quoting(relay.text)}", replying_to=relay)
    assert last_post(game).parts == ("Pip dithers.",)


def test_a_tap_in_a_private_mail_stays_in_its_thread(game):
    game.qm("[[scene Ann, Bob: The Mere]] [[turn 48h: who dives?]]")
    private, thread = latest(game, "ann"), last_post(game).thread
    assert tap(game, "Ann", private, "", "Pip dives.").thread == thread

    game.qm("[[call Pip dare climbing privately]]")
    private, thread = latest(game, "ann"), last_post(game).entries[0].thread
    assert thread.is_private
    assert tap(game, "Ann", private, "[[dare climbing]]", " Unseen.").thread == thread


def test_an_unsigned_tap_is_played_in_its_thread_once_it_is_confirmed(game):
    game.qm("[[call Pip dare climbing privately]]")
    subject = taps(latest(game, "ann"))["[[dare climbing]]"]
    unsigned = game.letter("Ann", "Unseen. [[dare climbing]]", Subject=subject)
    assert game.receive(unsigned) == InboundStatus.UNPROVEN
    game.receive(game.letter("Ann", "yes", replying_to=latest(game, "ann", "confirm")))
    assert (last_post(game).prose, last_post(game).thread.players) == ("Unseen.", ("ann",))


def test_nothing_offered_runs_from_a_quote_in_html(game):
    game.qm("[[call Pip dare climbing]]")
    relay = latest(game, "ann")
    reply = message_from_bytes(game.letter("Ann", "", replying_to=relay), policy=policy.SMTP)
    reply.set_content(f"<div>Pip dithers.</div><hr>{relay.html}", subtype="html")
    game.receive(reply.as_bytes())
    assert (last_post(game).prose[:12], last_post(game).entries) == ("Pip dithers.", [])


def test_a_threads_number_admits_no_one_else(game):
    game.qm("[[call Pip dare climbing privately]]")
    tap(game, "Bob", latest(game, "ann"), "[[dare climbing]]", " I listen in.")
    assert last_post(game).thread.players == ("bob",)


def test_a_tap_in_the_tables_mail_reaches_the_table_from_a_split_party(game):
    game.qm("[[scene: A Private War]]")
    game.qm("[[scene Ann: The Mere]]")
    game.qm("[[ballot: Which way?]]\n[X] Ford")
    post = tap(game, "Ann", latest(game, "ann"), "[[vote: Ford]]")
    assert (post.thread, post.entries[0].refused) == (TABLE, False)


def test_a_mail_has_commands_and_secret_words_only_for_its_own_thread(game):
    game.qm("[[call Pip 1d6 privately: MARK]]")
    game.qm("[[call Pip dare climbing]]")
    private, public = game.sent("ann")
    assert (list(taps(private)), next(iter(taps(public)))) == (["[[1d6]]"], "[[dare climbing]]")
    assert "reply to one of the table’s mails" in private.text
    assert "an answer in a private thread" in public.text
    assert not re.search("MARK|1d6", public.text + public.html)


def test_no_reply_key_is_in_a_mails_words(game):
    game.qm("[[call Pip dare climbing]]")
    mail = latest(game, "ann")
    (key,) = re.findall(r"\.k(\w{24})", mail.message["Message-ID"])
    assert key not in mail.text + mail.html


def test_the_qm_is_offered_a_ruling_and_told_of_rolls_still_owed(game):
    game.post("Ann", "[[belief goal: Cheese]]")
    game.qm("[[turn Ann 48h]] [[call Tansy 1d6]]")
    claim = game.post("Ann", "[[claim goal fulfilled]]").id
    assert typed(latest(game, "qm")) == [f"[[approve {claim}]]", f"[[deny {claim}]]"]
    keep_time(game.campaign)
    summary = latest(game, "qm", "notice").text
    assert "Bob still owes a roll" in summary
    assert "The story is yours" not in summary
