"""Whatever is left out of a post, its author is told."""

import pytest

SIGNATURE = "Ann Archer\nSurveyor, Fenland Drainage\n01632 960 111"
STORY = ["I climb the wall.", "I drop into the yard.", "I try the door.", "I go in."]
OUTLOOK = (
    "\n\n-----Original Message-----\nFrom: Test <game@pbp.test>\nSent: Monday, March 1, 2027 "
    "12:00 PM\nTo: Ann <ann@players.test>\nSubject: A post\n\n"
)


def post(game, text, name="Ann", **headers):
    """Play it, and return the author's receipt and what Bob is sent."""
    assert game.mail(name, text, **headers) == "played"
    mails = game.sent()
    return ["\n".join(m.text for m in mails if m.member == key) for key in (name.lower(), "bob")]


def marked(text):
    return "\n\n" + "".join(f"> {line}\n" for line in text.split("\n"))


def in_outlook(text):
    return OUTLOOK + text


@pytest.mark.parametrize("form", ["{}\n\n{}", "{} [[1d6]]\n{}", "[[1d6 # {}]]\n\n{}"])
def test_a_closing_block_is_learned_and_its_author_told_once(game, form):
    receipts, relays = zip(*(post(game, form.format(s, SIGNATURE)) for s in STORY), strict=True)
    assert ["01632" in relay for relay in relays] == [True, True, False, False]
    assert ["as your signature" in each for each in receipts] == [False, False, True, False]
    assert all(line in relay for line, relay in zip(STORY, relays, strict=True))
    assert "01632" in post(game, f"{SIGNATURE}\nsays the card.")[1]
    assert "as your signature" in post(game, SIGNATURE)[0]


def test_a_signature_is_learned_among_mails_from_another_device(game):
    for line in STORY[:3]:
        post(game, f"Quickly, then. {line}")
        _, relay = post(game, f"{line}\n\n{SIGNATURE}")
    assert "01632" not in relay


@pytest.mark.parametrize(
    ("ending", "kept"),
    [
        ("What do you do?", "What do you do?"),
        ("What do you do?\n\nAnn", "What do you do?"),
        ("For Wessex!", "For Wessex!"),
        ("[X] Take the ford", "Take the ford"),
        ("[[1d20 # again]]", "again"),
    ],
)
def test_a_repeated_line_of_play_is_no_signature(game, ending, kept):
    assert all(kept in post(game, f"{line}\n\n{ending}")[1] for line in STORY)


def test_the_same_post_each_night_has_no_signature(game):
    for _ in range(4):
        game.wait(days=1)
        assert "and watch" in post(game, "I sit by the fire\nand watch")[1]


@pytest.mark.parametrize("quote", [marked, in_outlook])
def test_quoting_our_own_examples_earns_no_remark(game, quote):
    welcome = game.welcomes["ann"]
    assert "[[" in welcome.text
    for text in ("Glad to be here.", "I leap. [[1d6]]"):
        assert "quoted" not in post(game, text + quote(welcome.text), replying_to=welcome)[0]


@pytest.mark.parametrize("quote", [marked, in_outlook])
@pytest.mark.parametrize(
    ("above", "remark"), [("See below.", "were in quoted text"), ("[[1d6]]", "did not run")]
)
def test_a_roll_typed_inside_the_quote_is_remarked_on(game, quote, above, remark):
    welcome = game.welcomes["ann"]
    edited = welcome.text.replace("Welcome to", "I leap. [[1d20 # leap]]\nWelcome to")
    receipt, relay = post(game, above + quote(edited), replying_to=welcome)
    assert remark in receipt and "leap" not in relay


def test_a_line_after_initials_is_remarked_on(game):
    receipt, relay = post(game, "I look up.\n\nGM> may I climb?")
    assert "(“GM> may I climb?”)" in receipt and "climb" not in relay


def test_each_passage_after_dashes_is_remarked_on_once(game):
    passages = ["Ann, of the fens", "Ann, of the fens", "Later, I creep out."]
    receipts = [post(game, f"{s}\n-- \n{p}")[0] for s, p in zip(STORY, passages, strict=False)]
    assert [passage in receipt for passage, receipt in zip(passages, receipts, strict=True)] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize("passage", ["(private to Bob: the gold)", "[[whisper qm: the gold]]"])
def test_a_remark_repeats_no_secret(game, passage):
    game.mail("Ann", f"I look up.\n\nGM> {passage}")
    (receipt,) = game.sent("ann")
    assert "was left out" in receipt.text and "gold" not in receipt.text


def test_words_below_the_quote_that_pass_for_a_footer_are_remarked_on(game):
    welcome = game.welcomes["ann"]
    text = f"I wait.{marked(welcome.text)}\nI burn this message."
    receipt, relay = post(game, text, replying_to=welcome)
    assert "(“I burn this message.”) were left out" in receipt and "burn" not in relay


def test_words_typed_into_the_signatures_box_are_remarked_on(game):
    remarked = []
    for line, words in zip(STORY, ["Ann", "Ann", "Then I hide. Ann"], strict=False):
        raw = game.letter("Ann", f'{line}<div class="gmail_signature">{words}</div>')
        game.receive(raw.replace(b"text/plain", b"text/html"), trust=True)
        remarked.append(f"signature (“{words}”) was left out" in game.sent("ann")[0].text)
    assert remarked == [True, False, True]
