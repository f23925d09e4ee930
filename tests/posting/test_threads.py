"""A reply goes to the people who were being spoken to."""

import pytest


@pytest.fixture
def game(game):
    game.qm("[[player add Cat cat@players.test]]")
    game.sent()
    return game


def readers_of(game, words):
    return {mail.member for mail in game.sent() if words in mail.text}


def whispered(game, to):
    game.mail("Ann", "[[whisper qm: I pocket the ring]]")
    (mail,) = game.sent(to)
    return mail


@pytest.mark.parametrize("who", ["qm", "ann"])
def test_a_reply_to_a_whisper_stays_private(game, who):
    game.mail(who, "It is cursed. [[1d6]]", replying_to=whispered(game, who))
    assert readers_of(game, "It is cursed") == {"ann", "qm"}


def test_the_thread_survives_a_replaced_message_id(game):
    references = f"{whispered(game, 'qm').message['References']} <replaced@outlook.test>"
    game.mail("qm", "It is cursed.", References=references)
    assert readers_of(game, "It is cursed") == {"ann", "qm"}


def test_with_only_the_subject_left_a_reply_goes_to_the_qms(game):
    game.mail("qm", "It is cursed.", Subject=f"Re: {whispered(game, 'qm').message['Subject']}")
    assert readers_of(game, "It is cursed") == {"qm"}


def test_adding_to_ones_own_sent_whisper_stays_private(game):
    game.mail("Ann", "[[whisper qm: I pocket the ring]]", Message_ID="<own@players.test>")
    game.mail("Ann", "And the purse.", In_Reply_To="<own@players.test>")
    assert readers_of(game, "the purse") == {"ann", "qm"}


def test_reply_all_on_a_copy_of_a_whisper_stays_private(game):
    game.mail("Ann", "[[whisper qm: I lie]]", Message_ID="<own@players.test>", Cc="qm@players.test")
    game.mail("qm", "They believe you.", In_Reply_To="<own@players.test>", Cc="ann@players.test")
    assert readers_of(game, "They believe") == {"ann", "qm"}


@pytest.mark.parametrize(
    ("players", "author", "subject", "readers"),
    [
        ("Ann, Bob", "ann", "GM only", {"ann", "qm"}),
        ("Ann, Bob", "ann", "Re: {} (just between us)", {"ann", "qm"}),
        ("Ann, Bob", "qm", "Re: {} - Ann only", {"qm"}),
        ("Ann, Bob", "ann", "AW: {}", {"ann", "bob", "qm"}),
        ("Ann, Bob", "ann", "Re: [Test] Private: Your post is due", {"ann", "bob", "qm"}),
        ("Ann, Bob", "ann", "My plan", {"ann", "bob", "qm"}),
        ("Ann", "qm", "Private: about the ring", {"ann", "qm"}),
        ("Ann", "qm", "Notes, GMs only", {"qm"}),
    ],
)
def test_a_changed_subject_can_narrow_a_private_thread(game, players, author, subject, readers):
    game.mail("qm", f"[[scene {players}: A Word for the GM]] Mist.")
    (mail,) = game.sent(author)
    game.mail(author, "I lie.", replying_to=mail, Subject=subject.format(mail.message["Subject"]))
    assert readers_of(game, "I lie") == readers


def test_a_forwarded_private_mail_does_not_let_another_in(game):
    game.mail("Bob", "I heard that.", replying_to=whispered(game, "ann"))
    assert readers_of(game, "I heard") == {"bob", "qm"}


@pytest.mark.parametrize(
    "subject",
    [
        *("Private - for the GM only", "gm only", "Re: [Test] The story (PRIVATE)", "Secret"),
        *("For Bob only", "Just for Tansy", "Don’t tell the others", "Between you and me"),
    ],
)
def test_a_subject_can_ask_for_privacy(game, subject):
    game.mail("Ann", "I am the traitor.", Subject=subject)
    assert readers_of(game, "traitor") == {"ann", "qm"}


@pytest.mark.parametrize("title", ["A Private War", "The Secret Door"])
def test_a_scenes_own_title_asks_for_nothing(game, title):
    game.qm(f"[[scene: {title}]] Dusk.")
    (relay,) = game.sent("ann")
    game.mail("Ann", "I knock.", replying_to=relay, Subject=f"Re: {relay.message['Subject']}")
    assert readers_of(game, "I knock") == {"ann", "bob", "cat", "qm"}


def test_a_secret_has_a_mail_of_its_own_which_says_who_reads_a_reply(game):
    game.post("Bob", "[[delivery digest]]")
    game.mail("Ann", "I yawn. [[whisper Bob: run]]")
    mails = game.sent()
    public, private = (mail for mail in mails if mail.member == "ann")
    assert "goes to everyone" in public.text and "run" not in public.text + public.html
    assert "goes to only you, Bob and the QM" in private.text and "I yawn" not in private.text
    assert "reply to one of the table’s mails" in private.text
    assert private.message["Subject"] == "[Test] Private: Ann, Bob and the QM"
    assert [m.kind for m in mails if m.member == "bob" and "run" in m.text] == ["relay"]


def test_a_command_cannot_widen_a_thread(game):
    game.mail("Ann", "[[whisper Bob: psst]] [[ooc: aside]]", replying_to=whispered(game, "ann"))
    mails = game.sent()
    assert {mail.member for mail in mails} == {"ann", "qm"}
    assert "Bob is not in this private thread" in "".join(mail.text for mail in mails)


def test_words_once_whispered_may_be_posted(game):
    game.mail("Ann", "[[whisper qm: What do I see?]]")
    game.mail("qm", "[[note: The reeve is lying about the ford and has been for years]]")
    game.sent()
    game.mail("Ann", "I climb the hill. What do I see?")
    game.mail("qm", "The reeve is lying about the ford and has been for years")
    to_bob = "".join(mail.text for mail in game.sent("bob"))
    assert "What do I see?" in to_bob and "The reeve is lying" in to_bob


def test_a_private_call_is_answered_in_private_wherever_the_roll_is_typed(game):
    game.qm("[[call Pip 1d20 privately: a shadow]]")
    game.sent()
    game.mail("Ann", "I look up. [[1d20 # glimpse]]")
    assert {"Private" in m.message["Subject"] for m in game.sent() if "glimpse" in m.text} == {True}


UNKNOWN_FORMS = [
    "[[private Ann, Bob]] kiwi",
    "[[secret scene: The Mere]] kiwi",
    "[[to qm]] kiwi",
    "(private to Bob: kiwi)",
    "(to the GM: kiwi)",
    "Dear QM, just between us, is it kiwi?",
    "GM: don't tell the others about kiwi",
    "[to QM: kiwi]",
    "<whisper qm: kiwi>",
    "«whisper qm: kiwi»",
    "\nWhisper to Cat: kiwi",
    "[[1d20 # kiwi, QM only]]",
    "\n/br 1d20 kiwi",
    "\nwhisper Bob: kiwi\n\nand more kiwi]]",
    "\n\nFor the GM only - kiwi",
    "\n\nPrivate: kiwi",
    "(GM only) kiwi",
    "\n\n*To the DM:* kiwi",
    "{aside to Tansy: kiwi}",
    "PS for the GM: kiwi",
    "[[gm only]] kiwi",
    "[[to the qm]] kiwi",
    "\n\nOOC to GM: kiwi",
    "(OOC, GM only: kiwi)",
    "[[ooc: (GM only) kiwi]]",
    "\n\n@GM privately: kiwi",
    "\n\n--- GM only ---\nkiwi",
    "\n\n# Private\nkiwi",
    "(Just for Bob: kiwi)",
    "(whispers to Bob: kiwi)",
    "This bit is just for the GM: kiwi",
    "[hide]kiwi[/hide]",
]


@pytest.mark.parametrize("form", UNKNOWN_FORMS)
def test_an_unknown_request_for_privacy_is_held_whole(game, form):
    assert game.mail("Ann", f"[[1d6]] I smile. {form}") == "unaddressed"
    (question,) = game.sent()
    assert question.member == "ann" and "Who should read" in question.message["Subject"]
    with game.campaign.read() as tx:
        assert tx.chain.length == 0


@pytest.mark.parametrize(
    "story",
    [
        "She whispers to the horse.",
        "A private word with the reeve.",
        "(whispers to the horse: good lad)",
        "To the horse: easy, now.",
        "I say to Bob: run!",
        "It was a secret. Only Bob knew.",
        "[[1d20 # secret door]]",
        "Thanks to the GM for the map.",
        "She whispers to Bob: run!",
        "I bought it just for Bob.",
        "[[ooc: the GM only said so once]]",
        "# The secret door",
    ],
)
def test_story_stays_story(game, story):
    assert game.mail("Ann", story) == "played"
    assert game.sent("bob")


@pytest.mark.parametrize(
    ("answer", "readers"),
    [
        ("Everyone", {"ann", "bob", "cat", "qm"}),
        ("Just the GM, please.\n\nAnn", {"ann", "qm"}),
        ("Tansy and the QM", {"ann", "bob", "qm"}),
        ("no one", set()),
        ("everyone but Cat", set()),
    ],
)
def test_one_reply_settles_who_reads_it(game, answer, readers):
    game.mail("Ann", "I smile.\n/br 1d20 lifting his purse")
    game.mail("Ann", answer, replying_to=game.sent()[0])
    assert readers_of(game, "lifting his purse: 1d20") == readers


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("secretly note: the key", "the key"),
        ("secretly pocket the key", "“pocket the key” is for the QM"),
        ("hide the key: under the mat", "hide the key: under the mat"),
        ("privately 1d6 # the key", "the key: 1d6"),
    ],
)
def test_a_command_that_asked_for_privacy_is_not_lost(game, command, shown):
    assert game.mail("Ann", f"I smile. [[{command}]]") == "unaddressed"
    game.mail("Ann", "the QM", replying_to=game.sent()[0])
    mails = game.sent()
    assert {mail.member for mail in mails} <= {"ann", "qm"}
    assert shown in "".join(mail.text for mail in mails if mail.member == "ann")


@pytest.mark.parametrize("heading", ["private Ann, Bob", "to the QM", "for Tansy's eyes only"])
def test_a_command_that_only_says_who_reads_is_dropped(game, heading):
    game.mail("Ann", f"[[{heading}]] I smile.")
    game.mail("Ann", "the QM", replying_to=game.sent()[0])
    (receipt,) = game.sent("ann")
    assert "I smile." in receipt.text and heading not in receipt.text


def test_after_an_unclear_answer_the_question_stands(game):
    game.mail("Ann", "[[to qm]] I am the traitor.")
    game.mail("Ann", "Hm, what do you mean?", replying_to=game.sent()[0])
    (receipt,) = game.sent("ann")
    assert "still held" in receipt.text
    game.mail("Ann", "qm", replying_to=receipt)
    assert readers_of(game, "traitor") == {"ann", "qm"}


def test_adding_to_ones_own_held_mail_stays_private(game):
    game.mail("Ann", "(to the GM: I am the traitor)", Message_ID="<own@players.test>")
    game.mail("Ann", "And I poison the well.", In_Reply_To="<own@players.test>")
    assert readers_of(game, "poison") == {"ann", "qm"}


def test_the_shell_asks_too(game, pbp):
    post = ("-C", game.folder, "post", "(private to Ann: beware)")
    assert "--to" in pbp(*post, status=1).stderr
    assert "for only Ann and the QM" in pbp(*post, "--to", "Ann").output
    assert readers_of(game, "beware") == {"ann"}


def test_a_second_qm_sees_and_does_all_that_the_first_does(game, pbp):
    pbp("-C", game.folder, "player", "add", "Mo", "mo@players.test", "--qm")
    game.mail("Ann", "[[whisper Mo: psst]]")
    assert readers_of(game, "psst") == {"ann", "qm", "mo"}
    game.mail("Mo", "[[note: plot]] [[award Pip glory 1]] [[turn 2h]]")
    mails = game.sent()
    assert {mail.member for mail in mails if "plot" in mail.text} == {"qm", "mo"}
    assert game.sheet("Pip").glory == 1
    assert "Mo: " not in game.post("Mo", "[[status]]")
    by_key_alone = game.letter("Mo", "[[award Pip glory 1]]", replying_to=mails[0])
    assert game.receive(by_key_alone) == "unproven"


@pytest.mark.parametrize("again", ["1d20", "1d20+0", "(1d20)", "1d20*1", "d20+1-1", "0+1d20"])
def test_a_repeat_is_a_repeat(game, again):
    game.post("Ann", "[[1d20]]")
    game.post("Ann", f"[[{again}]]")
    assert "repeated roll" in game.sent("qm")[-1].text
