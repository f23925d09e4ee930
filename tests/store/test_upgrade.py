"""A game that 0.2.0 left in mid-play, with its mail still in the players' inboxes."""

import json
import re
import sqlite3
from collections import deque
from contextlib import closing
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from pbp.app import open_campaign
from tests.support.game import MONDAY_NOON, Game
from tests.support.pictures import HOME
from tests.support.storing import STORED

MAILS = json.loads((STORED / "mid-play" / "0001-mails.json").read_text())


@pytest.fixture
def stored(tmp_path):
    with ZipFile(STORED / "mid-play" / "0001.zip") as archive:
        archive.extractall(tmp_path / "game")


@pytest.fixture
def with_digests(stored, tmp_path):
    """The rows that 0.2.0 writes when it queues a digest of all the game so far."""
    with closing(sqlite3.connect(tmp_path / "game" / "campaign.sqlite")) as db, db:
        db.execute("INSERT INTO fact SELECT 'digest.through', max(id) FROM post")
        db.execute(
            """INSERT INTO outbound
            (kind, member, recipient, token, queued, stage, attempts, why, raw)
            VALUES ('digest', 'ann', 'ann@players.test', 'd1', ?, 'queued', 0, '', ?)""",
            ("2027-03-01 12:00:00.000000", b"Subject: Digest\r\n\r\nMy garden."),
        )


@pytest.fixture
def game(stored, tmp_path):
    game = Game.__new__(Game)
    game.folder, game.now, game.faces = tmp_path / "game", MONDAY_NOON, deque()
    game.campaign = open_campaign(game.folder, lambda: game.now)
    yield game
    game.campaign.database.close()


@pytest.mark.parametrize(
    ("author", "mail", "readers"),
    [
        ("Ann", "story-to-ann", {"ann", "bob", "qm"}),
        ("Ann", "whisper-receipt", {"ann", "qm"}),
        ("qm", "whisper-to-qm", {"ann", "qm"}),
        ("Ann", "story-and-whisper-to-ann", {"ann", "qm"}),
        ("Ann", "call-to-ann", {"ann", "qm"}),
        ("Bob", "story-and-secret-roll-to-bob", {"ann", "bob", "qm"}),
    ],
)
def test_a_reply_is_known_by_its_old_key_and_stays_as_private(game, author, mail, readers):
    game.post("Ann", "[[delivery each]]")
    reply = game.letter(author, "My answer.", replying_to=SimpleNamespace(message=MAILS[mail]))
    assert game.receive(reply) == "played"
    assert {mail.member for mail in game.sent() if "My answer." in mail.text} == readers


def test_queued_mail_still_goes_and_no_stored_picture_keeps_its_tags(game, pbp, tmp_path):
    relays = [mail for mail in game.sent(kind="relay") if "dawn" not in mail.text]
    pictures = [each.get_content() for mail in relays for each in mail.message.iter_attachments()]
    pbp("-C", game.folder, "export", "html", tmp_path / "site")
    pictures += [path.read_bytes() for path in (tmp_path / "site").rglob("*.jpg")]
    assert len(pictures) == 3
    assert all(picture.startswith(b"\xff\xd8") and HOME not in picture for picture in pictures)
    assert [m.text for m in relays if "My garden." not in m.text] == []


def test_the_room_that_played_mail_took_is_given_back(game):
    with game.campaign.read() as tx:
        pragma = tx.session.connection().exec_driver_sql
        assert pragma("PRAGMA auto_vacuum").scalar() == 1
        assert pragma("PRAGMA freelist_count").scalar() == 0


def test_a_whisper_that_was_waiting_for_the_digest_is_sent(game):
    (mail,) = (mail for mail in game.sent("ann") if "meet me at dawn" in mail.text)
    assert "Private" in mail.message["Subject"]


def test_an_early_attack_that_was_stored_as_text_is_played(game):
    game.qm("[[set Hild name Ebba: again]]")
    game.qm("[[next]]")
    game.qm("[[next]]")
    assert any("Ebba hits" in m.text or "Ebba misses" in m.text for m in game.sent("bob"))


def test_a_private_call_is_still_answered_in_private(game):
    game.mail("Ann", "[[check notice]]")
    answers = [mail for mail in game.sent() if "answers #" in mail.text]
    assert {mail.member for mail in answers} == {"ann", "qm"}
    assert all("Private" in mail.message["Subject"] for mail in answers)


def test_a_renamed_heros_old_posts_are_still_hers(game, pbp):
    assert "I pocket the ring" in pbp("-C", game.folder, "log", "--character", "Hild").output


def test_a_reply_to_a_digest_that_held_a_whisper_stays_private(with_digests, game):
    game.mail("Ann", "My answer.", In_Reply_To="<pbp.d1@pbp.test>")
    mails = [mail for mail in game.sent() if mail.kind != "digest"]
    assert {mail.member for mail in mails if "My answer." in mail.text} == {"ann", "qm"}


def test_a_retraction_reaches_a_queued_digest_and_its_whispers_still_go(with_digests, game, pbp):
    log = pbp("-C", game.folder, "log", "--search", "garden").output
    number = re.search(r"post (\d+)", log)[1]
    game.qm(f"[[retract {number}]]")
    mails = game.sent("ann")
    (digest,) = (mail for mail in mails if mail.kind == "digest")
    assert "The Ford" in digest.text and "My garden" not in digest.text
    assert any("meet me at dawn" in mail.text for mail in mails)
