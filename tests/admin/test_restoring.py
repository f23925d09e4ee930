import json
import re
from copy import copy
from datetime import UTC, datetime, timedelta

import pytest

from pbp.admin import backups
from pbp.admin.restoring import restore
from pbp.app import open_campaign
from pbp.dice.seeded import commitment
from pbp.email.inbound import processing, saved_mail
from pbp.email.outages import note_working
from pbp.schedule import deadlines
from pbp.schedule.digest import nightly
from pbp.server import tasks
from pbp.store.tables import InboundStatus
from tests.support import game as games


@pytest.fixture
def back_up(tmp_path):
    """Backs a game up, and returns a function that restores it at that game's present time."""
    copies = []

    def back_up(game):
        backups.back_up(game.campaign, tmp_path / "backup.zip")

        def bring_back():
            copies.append(twin := copy(game))
            twin.folder = tmp_path / "restored"
            restore(
                tmp_path / "backup.zip", twin.folder, lambda at: open_campaign(at, lambda: twin.now)
            )
            twin.campaign = open_campaign(twin.folder, lambda: twin.now)
            twin.wait(seconds=1)
            return twin

        return bring_back

    yield back_up
    for twin in copies:
        twin.campaign.database.close()


def rolled(pbp, game):
    entries = json.loads(pbp("-C", game.folder, "log", "--json").output)
    return [roll["label"] for entry in entries for roll in entry["rolls"]]


def test_mail_of_the_lost_stretch_waits_for_the_qm(
    pbp, new_game, back_up, dovecot, smtp, monkeypatch
):
    def arrive(name, text, **headers):
        game.wait(minutes=1)
        raw = game.letter(name, text, **{"replying_to": game.welcomes[name.lower()], **headers})
        dovecot.append(game.campaign.settings.address, raw, received=game.now)

    monkeypatch.setenv("PBP_PASSWORD", dovecot.password)
    monkeypatch.setattr(games, "MONDAY_NOON", datetime.now(UTC) - timedelta(hours=1))
    mail, never = {"imap": dovecot.url, "smtp": smtp.url}, datetime.now(UTC) + timedelta(hours=1)
    game = new_game(address=dovecot.new_user(), mail=mail, digest_time=f"{never:%H:%M}")
    arrive("Ann", "[[1d6 # before]]")
    tasks.poll(game.campaign)
    arrive("Ann", "[[1d6 # unfetched]]")
    game.wait(minutes=1)
    bring_back = back_up(game)
    arrive("Bob", "[[1d6 # between]]")
    arrive("Bob", "[[1d6 # forged]]", replying_to=None)
    tasks.poll(game.campaign)

    game, _ = bring_back(), smtp.received.clear()
    arrive("Ann", "[[1d6 # after]]")
    tasks.poll(game.campaign)
    assert rolled(pbp, game) == ["before", "after"]
    assert not any(re.search(b"unfetched|between|forged", mail.raw) for mail in smtp.received)
    status = pbp("-C", game.folder, "status").output
    assert "3 mails from before the restore" in status
    assert "release restored" in status

    pbp("-C", game.folder, "release", 3)
    assert rolled(pbp, game) == ["before", "after", "between"]
    pbp("-C", game.folder, "release", "--restored")
    assert rolled(pbp, game) == ["before", "after", "between", "unfetched"]
    assert "restore" not in pbp("-C", game.folder, "status").output
    with game.campaign.read() as tx:
        assert tx.inbox.get(4).status == InboundStatus.UNPROVEN


def test_mail_that_was_waiting_or_is_brought_in_as_a_file_is_held(pbp, game, back_up):
    saved_mail.receive(game.campaign, [game.letter("Ann", "[[1d6 # waiting]]")], trust=True)
    bring_back = back_up(game)
    game.wait(minutes=5)
    between = game.letter("Bob", "[[1d6 # between]]")
    twin = bring_back()
    assert twin.receive(between, trust=True) == "restored"
    assert twin.mail("Bob", "[[1d6 # after]]") == "played"
    assert "Mail 1 from ann@players.test" in twin.qm("[[held]]")
    assert "Discarded 2 mails" in twin.qm("[[discard restored]]")
    processing.resolve(twin.campaign)
    assert rolled(pbp, twin) == ["after"]


def test_the_outbox_is_held_until_the_qm_sends_or_drops_it(game, back_up):
    game.sent()
    game.post("Ann", "Hello.")
    twin = back_up(game)()
    assert {mail.kind for mail in twin.sent()} == {"notice"}
    assert "3 mails of ours may have been sent" in twin.qm("[[status]]")
    receipt = re.search(r"(\d+)\. Receipt to ann@players.test", twin.qm("[[outbox list]]").text)[1]

    twin.qm(f"[[retry]] [[outbox send {receipt}]]")
    assert [mail.raw for mail in twin.sent()] == [game.sent("ann")[0].raw]
    assert "not being held back" in twin.refused("qm", f"[[outbox send {receipt}]]")
    assert "or “all”" in twin.refused("qm", "[[outbox drop]]")
    assert "Dropped 2 mails" in twin.qm("[[outbox drop all]]")
    assert "Queued 0 mails" in twin.qm("[[outbox send all]]")


@pytest.mark.parametrize("mail", [{}, {"imap": "imap://127.0.0.1:9"}])
def test_the_clock_does_not_catch_up_by_itself(pbp, new_game, back_up, mail):
    game = new_game(mail=mail)
    game.post("Ann", "I wait. [[order: I keep watch {1d20 # listening}]]")
    game.qm("A noise. [[turn 24h]]")
    game.sent()
    bring_back = back_up(game)
    game.wait(days=2)
    twin = bring_back()
    twin.sent(kind="notice")

    for each in (game, twin):
        each.wait(minutes=3)
        with each.campaign.write() as tx:
            note_working(tx, "imap")
        deadlines.keep_time(each.campaign)
        nightly.send_if_due(each.campaign)
    assert (rolled(pbp, game), bool(game.sent(kind="digest"))) == (["listening"], True)
    assert (rolled(pbp, twin), twin.sent()) == ([], [])
    twin.qm("[[outbox send all]]")
    assert "A noise." in twin.sent("bob", "digest")[0].text


def test_the_dice_get_new_seeds_and_everyone_is_told(pbp, game, back_up, tmp_path):
    def open_seeds(game):
        with game.campaign.read() as tx:
            return [(epoch.seed, epoch.secret_seed) for epoch in tx.seeds.open]

    game.post("Ann", "[[1d6]]")
    twin = back_up(game)()
    old, new = ({seed for pair in open_seeds(each) for seed in pair} for each in (game, twin))
    assert (len(new), old & new) == (4, set())
    notices = twin.sent()
    assert [mail.member for mail in notices] == ["qm", "ann", "bob"]
    for notice in notices:
        assert all(commitment(seed)[:32] in notice.text for seed, _ in open_seeds(twin))
        assert not any(seed.hex() in notice.text for seed in old | new)

    twin.post("Ann", "[[1d6]]")
    pbp("-C", twin.folder, "export", "ledger", ledger := tmp_path / "ledger.json")
    assert [roll["after_break"] for roll in json.loads(ledger.read_text())["rolls"]] == [
        False,
        True,
    ]
    assert "restored" in pbp("verify", ledger).output
