import zipfile
from email import message_from_bytes, policy

import pytest

from pbp.admin import backups
from pbp.email.inbound import saved_mail
from pbp.email.protocol.reading import read
from pbp.store import maintenance
from pbp.store.database import Database, StorageFault


@pytest.fixture(autouse=True)
def _sqlite_keeps_what_is_deleted(monkeypatch):
    """As most builds of it do, though not Debian's."""
    connect = Database._connect

    def leaving_traces(database):
        (db := connect(database)).execute("PRAGMA secure_delete = OFF")
        return db

    monkeypatch.setattr(Database, "_connect", leaving_traces)


def files_with(game, words):
    files = (path for path in game.folder.rglob("*") if path.is_file())
    return [path.name for path in files if words.encode() in path.read_bytes().lower()]


def in_base64(raw):
    message = message_from_bytes(raw, policy=policy.SMTP)
    message.set_content(message.get_content(), cte="base64")
    return message.as_bytes()


def test_no_byte_of_the_address_or_the_raw_mail_is_left(game):
    game.qm("[[player link Ann ann@work.test]] [[player link Ann ann@old.test]] [[player list]]")
    game.mail("Ann", "Write to\nAnn@Players.test. [[1d6]]", X_Mailer="quill-9", Subject="ink-blot")
    game.mail("Ann", "From my old desk.", From="ann@old.test", X_Mailer="quill-9")
    game.qm("[[player unlink ann@old.test]]")
    game.mail("Bob", "[[whisper qm: I asked ann@work.test]]", Cc="ann@players.test")
    game.receive(game.letter("Ann", "Unproven, and held.", X_Mailer="quill-9"))
    saved_mail.receive(game.campaign, [game.letter("Ann", "Not yet read.", X_Mailer="quill-9")])
    traces = ("ann@players.test", "ann@work.test", "ann@old.test", "quill-9", "ink-blot")
    assert all(files_with(game, trace) for trace in traces)

    result = game.qm("[[player list]] [[player remove Ann erase]]")
    assert "Older backups still hold them" in result
    assert [trace for trace in traces if files_with(game, trace)] == []
    assert game.sent("ann") == []
    assert game.sheet("Pip").knacks == ["climbing"]
    assert game.mail("Bob", "[[1d6]]") == "played"


def test_it_works_by_mail_on_someone_who_has_left(pbp, game):
    game.post("Ann", "I go over the hill. [[leave]]")
    assert "Add “erase”" in game.refused("qm", "[[player remove Ann]]")
    assert game.mail("qm", "[[player remove Ann erase]] [[ooc: bye, ann@players.test]]") == "played"
    assert files_with(game, "ann@players.test") == []
    assert "over the hill" in pbp("-C", game.folder, "log").output
    assert "Ann joins" in game.qm("[[player add Ann ann@new.test]]")


def test_others_mail_loses_only_the_address_however_it_is_encoded(game):
    game.sent()
    game.qm("é" + "x" * 62 + " ann@players.test is where she lives.")
    held = in_base64(game.letter("Bob", "Ask ann@players.test. [[1d6]]"))
    untouched = game.letter("Bob", "Nothing about her.")
    for raw in (held, untouched):
        assert game.receive(raw) == "unproven"
    game.qm("[[player remove Ann erase]]")

    assert "address@erased.invalid is where" in game.sent("bob", "relay")[0].text
    with game.campaign.read() as tx:
        stored = tx.inbox.raw([1, 2])
    assert read(stored[1]).body().text.strip() == "Ask address@erased.invalid. [[1d6]]"
    assert stored[2] == untouched


def test_addresses_that_only_look_like_theirs_are_left(pbp, game):
    alike = ["joann@players.test", "jo.ann@players.test", "ann@players.test.uk"]
    for address in alike:
        game.qm(f"[[player link Bob {address}]]")
    pbp("-C", game.folder, "player", "remove", "Ann", "--erase")
    log = pbp("-C", game.folder, "log").output
    assert all(address in log for address in alike)
    assert game.mail("Bob", "[[1d6]]", From=alike[0]) == "played"


def test_erased_mail_is_not_taken_again_from_the_mailbox(game):
    raw = game.letter("Ann", "Hello.")
    game.receive(raw, trust=True)
    game.qm("[[player remove Ann erase]]")
    assert game.receive(raw, trust=True) == "erased"
    assert files_with(game, "ann@players.test") == []


def test_a_preview_erases_nothing(game):
    game.qm("[[preview Bob]] [[player remove Ann erase]]")
    assert game.mail("Ann", "[[1d6]]") == "played"


def test_an_erasure_that_was_cut_short_is_finished_before_a_backup(game, tmp_path, monkeypatch):
    def full_disk(*_):
        raise StorageFault("The disk is full.")

    with monkeypatch.context() as failing, pytest.raises(StorageFault):
        failing.setattr(maintenance, "reword", full_disk)
        game.qm("[[player remove Ann erase]]")
    backups.back_up(game.campaign, tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        assert b"ann@players.test" not in backup.read("campaign.sqlite")
    assert files_with(game, "ann@players.test") == []


def test_a_player_cannot_be_added_at_an_address_that_no_server_would_take(game):
    assert "not a mail address" in game.refused("qm", "[[player add Cy cy@é_é.test]]")
