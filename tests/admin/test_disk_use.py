import os
import signal
import sqlite3
from contextlib import closing
from email import message_from_bytes, policy
from random import Random

import pytest

from pbp.admin import backups, restoring
from pbp.admin.scratch import scratch_folder, sweep
from pbp.app import open_campaign
from pbp.email.outbound import sending
from pbp.store.tables import OutboundStatus


def test_sent_mail_is_kept_three_days(new_game, smtp):
    game = new_game(mail={"smtp": smtp.url})
    game.mail("Ann", "Onward.")
    sending.deliver(game.campaign)
    for days, kept in ((2, True), (2, False)):
        game.wait(days=days)
        backups.keep_nightly(game.campaign)
        with game.campaign.read() as tx:
            assert any(mail.raw for mail in tx.outbox.at(OutboundStatus.SENT)) == kept


def test_an_attachment_is_stored_once_and_leaves_no_free_pages(game):
    pdf = b"%PDF-" + Random(1).randbytes(1_000_000)
    letter = message_from_bytes(game.letter("Ann", "The map."), policy=policy.SMTP)
    letter.add_attachment(pdf, "application", "pdf", filename="map.pdf")
    game.receive(letter.as_bytes(), trust=True)
    game.campaign.database.close()
    assert game.campaign.database.path.stat().st_size < 1.4 * len(pdf)
    with closing(sqlite3.connect(game.campaign.database.path)) as db:
        assert db.execute("PRAGMA freelist_count").fetchone() == (0,)
    (relayed,) = game.sent("bob")[0].message.iter_attachments()
    assert relayed.get_content() == pdf


def test_a_backup_or_restore_that_is_told_to_stop_leaves_nothing(game, tmp_path):
    def stop(_):
        os.kill(os.getpid(), signal.SIGTERM)

    (place := tmp_path / "place").mkdir()
    with pytest.raises(SystemExit):
        backups.back_up(game.campaign, place / "saga.zip", stop)
    assert not any(place.iterdir())
    backups.back_up(game.campaign, tmp_path / "saga.zip")
    with pytest.raises(SystemExit):
        restoring.restore(tmp_path / "saga.zip", place / "twin", open_campaign, stop)
    assert not any(place.iterdir())


def test_what_a_kill_left_is_swept_up_and_work_in_hand_is_not(tmp_path):
    (left := tmp_path / ".pbp-unfinished-abc").mkdir()
    (left / "packed").touch()
    with scratch_folder(tmp_path) as in_hand:
        sweep(tmp_path)
        assert list(tmp_path.iterdir()) == [in_hand]
