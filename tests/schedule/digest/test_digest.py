import re
from datetime import UTC, datetime

import pytest
from pydantic import Field
from sqlalchemy import event

from pbp.campaign.notifications import Attachment
from pbp.dice.chain import verify
from pbp.email.outages import watching
from pbp.email.protocol.limits import MAX_BYTES
from pbp.game.members import Member, Role
from pbp.game.splitting import split_post
from pbp.posting.shell import accept, post_from_shell
from pbp.posting.submission import Submission
from pbp.reports.dice_ledger import dice_ledger
from pbp.schedule.deadlines import keep_time
from pbp.schedule.digest import nightly
from pbp.schedule.digest.news import Edit
from pbp.store.tables import OutboundStatus
from tests.support.toy import Mouse

LONG = "The road winds on. " * 30 + "At last, the gate."


def parts(game):
    """Tonight's digests, by reader."""
    game.sent()
    nightly.send_now(game.campaign)
    found = {}
    for mail in game.sent(kind="digest"):
        found.setdefault(mail.member, []).append(mail)
    return found


def digests(game):
    return {member: mail for member, (mail,) in parts(game).items()}


def in_order(text, *pieces):
    places = [text.index(piece) for piece in pieces]
    return places == sorted(places)


def attached(mail):
    return [(p.get_filename(), p.get_content()) for p in mail.message.iter_attachments()]


def test_a_readers_own_vote_stays_beside_their_words(game):
    game.qm("[ ] The ford\n[ ] The hill\n\n[[ballot: Which way?]]")
    game.post("Ann", "Sorry, changed my mind. [[vote: The hill]]")
    for mail in digests(game).values():
        assert in_order(mail.text, "changed my mind", "Ann’s vote is counted")


def test_it_opens_with_what_is_owed_and_ends_with_the_dice(game):
    game.post("Ann", "[[timezone Chicago]]")
    game.qm("[[scene: The Mill]] Dusk. [[turn 48h: what now?]] [[whisper Ann: a cat!]]")
    game.post("Bob", "I leap [[dare leaping vs 7]]", dice=[9])
    game.qm("[[award Pip glory 1 dice 1: bold]]", dice=[4])
    mail = digests(game)["ann"]
    story = ("a post by Wed 3 Mar 06:00 CST", "The Mill", "Dusk.", "Mon 06:00", "Leaping")
    rest = (
        "earns 4 experience",
        "1 post had something private",
        "0 → 4",
        "1 Glory, 4 experience",
        "Dice chain after roll",
    )
    assert in_order(mail.text[mail.text.index("You owe") :].replace("Mon 06:00", "", 1), *story)
    assert in_order(mail.text, story[-1], *rest)
    assert in_order(mail.html, *story[:3], story[-1], *rest)
    assert mail.text.count("[[") == mail.html.count("[[") == 1  # the empty belief
    assert mail.text.count("what now?") == mail.text.count("earns 4 experience") == 1
    assert "a cat!" not in mail.text + mail.html


def test_the_story_is_in_full_only_for_those_who_had_no_relay(game):
    game.post("Bob", "[[delivery digest]]")
    parts(game)
    game.qm(LONG)
    mails = digests(game)
    assert "At last, the gate." in mails["bob"].text
    assert "The road winds on." in mails["ann"].text
    assert "At last" not in mails["ann"].text

    game.qm(LONG)
    game.post("Bob", "[[delivery each]]")
    assert "At last, the gate." in digests(game)["bob"].text


@pytest.mark.parametrize("delivery", ["each", "digest"])
def test_no_secret_words_are_in_a_digest(game, delivery):
    for name in ("Ann", "Bob", "qm"):
        game.qm(f"[[player set {name} delivery {delivery}]]")
    parts(game)
    game.post("Ann", "I smile. [[whisper qm: MARK1]] [[secret 1d6 # MARK2]]")
    game.post("Ann", "[[blind 1d6 # MARK3]] [[order: MARK4]] [[away: MARK5]]")
    game.qm("[[note: MARK6]] [[call Tansy 1d100 vs 77 hidden]]")
    game.post("Bob", "[[1d100]]", dice=[80])
    mails = digests(game)
    for shown in ("text", "html"):
        ann, bob, qm = (getattr(mails[key], shown) for key in ("ann", "bob", "qm"))
        assert "MARK" not in ann + qm
        assert "1 post had something private" in ann
        assert not re.search(r"MARK|vs\W+(nbsp;)?77|success", bob)
        assert re.search(r"vs\W+(nbsp;)?77", qm)


def test_a_days_changes_to_a_field_are_one_line(game):
    game.qm("[[set Pip xp 1: a]] [[set Pip xp 2: b]]")
    game.qm("[[set Pip knacks swimming: e]] [[belief goal as Pip: Cheese | Steal it]]")
    sheet = digests(game)["ann"].text.partition("SHEET\n")[2].partition("\n\n")[0]
    assert [line.strip() for line in sheet.splitlines()] == [
        "Experience: 0 → 2",
        "Knacks: + swimming − climbing",
    ]


def test_a_lists_change_counts_repeats_and_ignores_order():
    axe = {"name": "axe"}
    edit = Edit(("pack",), ["pack"], ["rope", axe, axe, "pie"], ["pie", axe, "rope", "rope"])
    assert (edit.gained, edit.lost) == (["rope"], [axe])


@pytest.mark.parametrize(
    ("declared", "line"),
    [(Field(title="Tricks"), "Tricks: +"), (Field(json_schema_extra={"quiet": True}), None)],
)
def test_a_field_goes_by_its_title_unless_it_is_quiet(game, monkeypatch, declared, line):
    game.qm("[[set Pip knacks swimming: e]]")
    monkeypatch.setitem(Mouse.model_fields, "knacks", declared)
    sheet = digests(game)["ann"].text.partition("SHEET\n")[2]
    assert line in sheet if line else not sheet


def test_an_undone_scene_is_no_heading(game):
    game.qm("[[scene: The Mill]]")
    slip = game.qm("[[scene: Oops]] Dusk.")
    game.qm(f"[[undo {slip.id}]] Dawn.")
    assert re.findall("<h2 class=.chapter[^>]*>(.*?)<", digests(game)["ann"].html) == ["The Mill"]


def test_what_was_undone_or_ruled_on_is_marked(game):
    award = game.qm("[[award Pip glory 1]]")
    undo = game.qm(f"[[undo {award.id}]]")
    roll = game.post("Ann", "[[dare climbing vs 7]]")
    ruling = game.qm(f"[[rule {roll.id} vs 3]]")
    mail = digests(game)["ann"]
    assert f"#{award.id} was undone by #{undo.id}" in mail.text
    assert f"#{roll.id} was ruled on in #{ruling.id}" in mail.text
    assert re.search(r'<s class="undone".*earns 1 Glory', mail.html)
    assert "SHEET" not in mail.text


@pytest.mark.parametrize("delivery", ["each", "digest"])
def test_nothing_is_printed_twice(game, delivery):
    for name in ("Ann", "Bob", "qm"):
        game.qm(f"[[player set {name} delivery {delivery}]]")
    parts(game)
    game.post("Ann", "[[belief world: MARK1]]")
    game.post("Bob", "[[belief goal: Cheese]] [[claim goal upheld: MARK2]]")
    game.qm("[[award Pip glory 1 dice 1: MARK3]] [[turn 48h: MARK4]] [[ballot: MARK5]]")
    game.qm("[[call all 1d6: MARK6]]")
    for mail in digests(game).values():
        for shown in (mail.text, mail.html):
            assert sorted(re.findall(r"MARK(\d)", shown)) == list("123456")


def test_players_text_stays_text(game):
    game.post("Ann", "<script>x</script> [[belief goal: <img src=x> | <b>]] [[1d6 # <i>hi]]")
    game.qm("[[scene: <u>Mill]] [[turn 2d: <u>well]] [[set Pip knacks <u>: a & b]]")
    for mail in digests(game).values():
        assert not re.search("<script|<img|<u>|<i>hi|&amp;lt;", mail.html)


def test_nobody_gets_an_empty_one(game):
    game.post("Ann", "[[help]] [[status]] [[sheet]] [[timezone Paris]]")
    assert "no command called" in game.refused("Bob", "[[nonsense]]", unknown=True)
    game.qm("[[note: hmm]] [[player add Cy cy@players.test]]")
    assert parts(game) == {}
    game.qm("[[turn 5 days]] [[call all 1d6]]")
    assert len(parts(game)) == 4
    game.wait(days=1)
    assert parts(game) == {}
    game.post("Ann", "[[whisper qm: psst]]")
    assert parts(game) == {}  # it went at once, in a mail of its own


def test_a_new_players_first_does_not_reach_back(game):
    game.qm("Before.")
    game.qm("[[player add Cy cy@players.test delivery digest]]")
    game.qm("After.")
    text = digests(game)["cy"].text
    assert "After." in text
    assert "Before." not in text


def test_only_players_can_unsubscribe(game):
    game.qm("Dusk.")
    mails = digests(game)
    assert mails["ann"].message["List-Unsubscribe"].strip() == (
        "<mailto:game@pbp.test?subject=unsubscribe&body=%5B%5Bleave%5D%5D>"
    )
    assert "List-Unsubscribe" not in mails["qm"].message
    game.post("Ann", "[[leave]]")
    game.qm("Dawn.")
    assert "ann" not in parts(game)


def test_each_seed_is_revealed_against_a_commitment_that_the_player_holds(game):
    held = game.welcomes["bob"].text
    for epoch in (1, 2, 3):
        game.post("Ann", "[[whisper qm: a night of secrets ends no epoch]]")
        assert digests(game) == {}
        game.post("Ann", "[[1d6]]")
        text = digests(game)["bob"].text
        (head,) = re.findall(rf"after roll {epoch}: (\w+)", text)
        promised = re.search(rf"epoch {epoch}: (\w+)", held)[1]
        with game.campaign.read() as tx:
            report = verify(dice_ledger(tx, int), commitments=[promised], heads=[head])
            assert (report.checked, report.anchored_rolls) == (epoch, epoch)
            assert list(report.anchored_epochs) == [epoch]
            assert not any(e.secret_seed.hex() in text for e in tx.seeds.epochs())
        held += text


def test_the_qms_has_the_queue_and_tells_of_mail_trouble_once(game):
    game.post("Ann", "[[belief goal: Cheese]]")
    claim = game.post("Ann", "[[claim goal fulfilled]]")
    mail = digests(game)["qm"]
    assert f"→ [[approve {claim.id}]]  ·  [[deny {claim.id}]]" in mail.text
    assert f"body=%5B%5Bapprove%20{claim.id}%5D%5D" in mail.html

    game.receive(game.letter("Bob", "[[1d6]]", Subject="[[award Tansy glory 9]]"))
    ((reader, mail),) = digests(game).items()
    assert reader == "qm"
    assert "→ [[release 1]]  ·  [[discard 1]]" in mail.text
    assert "[[award" not in mail.text
    assert parts(game) == {}


def test_a_player_carried_by_a_standing_order_is_fading_and_one_away_is_not(game):
    game.post("Ann", "I nod. [[order: I wait.]]")
    game.post("Bob", "[[away 3 weeks]]")
    game.wait(days=5)
    game.qm("[[turn 1h]] [[player add Cy cy@players.test]]")
    game.wait(hours=1)
    keep_time(game.campaign)
    assert "fading" not in digests(game)["qm"].text
    game.wait(days=3)
    assert re.findall(r"\w+ is fading.*days", digests(game)["qm"].text) == [
        "Ann is fading: no post for 8 days"
    ]
    game.wait(days=1)
    assert parts(game) == {}


def test_a_folded_relay_is_given_in_full_whichever_day_it_is_from(game):
    parts(game)
    post_from_shell(game.campaign, [LONG], pictures=[Attachment("map.png", "image/png", b"map")])
    nightly.send_now(game.campaign)
    with game.campaign.write() as tx:
        for relay in tx.outbox.queued("relay"):
            relay.status = OutboundStatus.FOLDED if relay.member == "ann" else OutboundStatus.SENT
    ((reader, mail),) = digests(game).items()
    assert reader == "ann"
    assert "At last, the gate." in mail.text
    assert attached(mail) == [("map.png", b"map")]
    with game.campaign.read() as tx:
        assert [row.member for row in tx.outbox.at(OutboundStatus.CLOSED)] == ["ann"]
    assert parts(game) == {}


def test_pictures_are_shared_out_within_the_size_limit(game):
    game.post("Bob", "[[delivery digest]]")
    maps = [(f"{n}.png", "image/png", bytes([n]) * 3_600_000) for n in range(2)]
    for picture in maps:
        post_from_shell(game.campaign, [], pictures=[Attachment(*picture)])
    mails = parts(game)
    assert [attached(mail) for mail in mails["bob"]] == [[(n, raw)] for n, _, raw in maps]
    assert all(len(mail.raw) < MAX_BYTES for mail in mails["bob"])
    assert [attached(mail) for mail in mails["ann"]] == [[]]


@pytest.mark.parametrize(
    ("posts", "sought", "count"),
    [
        ([f"{'Þæt wæs gōd cyning. ' * 100} word{n}." for n in range(40)], r"word\d+", 40),
        ([" ".join(f"word{n}" for n in range(30_000))], r"word\d+", 30_000),
        (["龍" * 40_000], "龍", 40_000),
        ([f"[[aloud: {'<&> ' * 12_000}]]"], "<&>|&lt;&amp;&gt;", 12_000),
        (["".join(f"[[100d6 # word{n}]]" for n in range(50))], r"word\d+", 50),
    ],
    ids=["many posts", "one paragraph", "no spaces", "one whisper", "many dice"],
)
def test_a_long_one_comes_in_parts_that_are_not_clipped(game, posts, sought, count):
    game.post("Bob", "[[delivery digest]]")
    for text in posts:
        game.qm(text)
    mails = parts(game)["bob"]
    assert len(mails) > 1
    for number, mail in enumerate(mails, start=1):
        assert mail.message["Subject"].endswith(f"({number} of {len(mails)})")
        assert len(mail.raw.partition(b"text/html")[2]) < 90_000
    for shown in ("text", "html"):
        assert len(re.findall(sought, "".join(getattr(mail, shown) for mail in mails))) == count


def test_forum_readers_are_summed_up(game):
    game.qm("[[call Pip 1d100 best 3]] [[ballot: Ford or hill?]]")
    for name in ("Xan", "Yew", "Zed"):
        reader = Member(key=f"forum:{name}", name=name, role=Role.READER)
        text = "[[d100]]" + "\n[X] Ford" * (name == "Xan")
        with game.campaign.write() as tx:
            accept(tx, Submission(reader, split_post(game.campaign.ruleset, text), "forum"))
    text = digests(game)["ann"].text
    assert "3 readers took part, with 1 vote and 3 pooled rolls." in text
    assert sum(name in text for name in ("Xan", "Yew", "Zed")) == 1  # whose roll was taken


def test_one_a_day_across_a_change_of_clocks_with_one_catch_up(new_game):
    game = new_game(timezone="Europe/London", digest_time="01:30")
    game.now = datetime(2027, 10, 29, 22, tzinfo=UTC)
    nightly.send_if_due(game.campaign)
    days = []
    for hours in [0.5] * 8 + [20] + [0.5] * 8 + [96, 0.5]:
        game.qm("More.")
        game.wait(hours=hours)
        nightly.send_if_due(game.campaign)
        days += [mail.message["Subject"].split(" for ")[1] for mail in game.sent("ann", "digest")]
    assert days == ["Saturday 30 October", "Sunday 31 October", "Thursday 4 November"]


@pytest.mark.parametrize("mailbox", ["is read", "never answers"])
def test_a_catch_up_gives_the_mailbox_a_moment(new_game, mailbox):
    game = new_game(mail={"imap": "imap://127.0.0.1:9"})
    game.qm("Dusk.")
    game.wait(days=1)
    assert nightly.send_if_due(game.campaign) == 0
    if mailbox == "is read":
        with watching(game.campaign, "imap"):
            pass
    else:
        game.wait(minutes=3)
    assert nightly.send_if_due(game.campaign) == 3


def test_its_work_does_not_grow_with_history(game):
    def steps():
        """Of SQLite's virtual machine, for the digest of one post."""
        game.post("Ann", "I climb. [[secret 1d6]]")
        game.sent()
        taken = []

        def count(connection):
            connection.connection.driver_connection.set_progress_handler(lambda: taken.append(1), 1)

        event.listen(game.campaign.database._engine, "begin", count)
        nightly.send_now(game.campaign)
        event.remove(game.campaign.database._engine, "begin", count)
        return len(taken)

    parts(game)
    young = steps()
    for n in range(60):
        game.qm(f"[[scene: {n}]] [[undo {game.qm('[[1d6]]').id}]]")
    parts(game)
    game.wait(days=2)
    assert steps() < young * 1.2


def test_an_excerpt_leaves_out_what_was_struck_through(game):
    game.post("Ann", "The ~~near~~ far bank.")
    game.sent()
    nightly.send_now(game.campaign)
    assert "The far bank." in game.sent("bob", "digest")[0].text


def test_the_author_of_a_held_post_is_not_told_that_they_owe_nothing(game):
    game.qm("Dawn.")
    game.mail("Ann", "I smile. (Just for Bob: kiwi)")
    (question,) = game.sent("ann", "notice")
    mails, status = digests(game), game.post("Ann", "[[status]]").text
    for shown in (mails["ann"].text, mails["ann"].html, status):
        assert "No one has seen 1 post of yours" in shown
        assert "owe nothing" not in shown and "kiwi" not in shown
    assert "No one has seen" not in mails["bob"].text
    game.mail("Ann", "no one", replying_to=question)
    assert "No one has seen" not in game.post("Ann", "[[status]]")
