import signal
import subprocess
import sys
from datetime import timedelta

from tests.support.forks import until
from tests.support.live import repeats, text_of


def play_a_day(game, smtp, pbp, turn):
    """`turn` lets the game do its work."""

    def next_mails(count):
        turn()
        fresh = smtp.wait_for(len(read) + count)[len(read) :]
        read.extend(fresh)
        return {mail.recipient.partition("@")[0]: mail for mail in fresh}

    read = []
    pbp("-C", game.folder, "player", "add", "Ann", "ann@players.test")
    pbp("-C", game.folder, "player", "add", "Bob", "bob@players.test")
    welcomes = next_mails(2)
    assert "[[" in text_of(welcomes["ann"])

    reply = game.letter(
        "Ann",
        "I leap the ditch. [[2d6 # leap]] [[whisper qm: I have the ring]]",
        replying_to=welcomes["ann"],
        Message_ID="<leap@players.test>",
    )
    game.arrive(reply)
    mails = next_mails(5)  # the whisper has a receipt and a relay of its own
    assert mails["ann"].message["In-Reply-To"] == "<leap@players.test>"
    assert "I leap the ditch" in text_of(mails["bob"])
    assert "the ring" in text_of(mails["qm"]) and "the ring" not in text_of(mails["bob"])

    game.arrive(game.signed("Bob", "I follow. [[1d20 # follow]]", Message_ID="<f@players.test>"))
    mails = next_mails(3)
    assert mails["bob"].message["In-Reply-To"] == "<f@players.test>"
    assert "I follow" in text_of(mails["ann"])

    game.edit(digest_time=f"{game.now - timedelta(minutes=30):%H:%M}")
    digests = next_mails(3)
    assert all("I leap" in text_of(d) and "I follow" in text_of(d) for d in digests.values())
    assert "the ring" not in text_of(digests["bob"])

    assert game.labels() == ["leap", "follow"]
    assert len(smtp.received) == 13 and not repeats(smtp.received)
    assert all(mail.encrypted for mail in smtp.received)


def test_a_day_by_poll(new_live, smtp, pbp):
    game = new_live(players=())
    play_a_day(game, smtp, pbp, lambda: pbp("-C", game.folder, "poll"))


def test_a_day_by_serve(new_live, smtp, pbp, serve):
    game = new_live(players=(), poll_seconds=3600)  # so only IDLE can bring the mail
    server = serve(game)
    play_a_day(game, smtp, pbp, lambda: None)
    server.stop(signal.SIGINT)
    assert "receipt sent to ann@players.test" in server.log
    assert "failed" not in server.log and "leap" not in server.log


def test_serve_keeps_deadlines_and_backups(live, serve, status):
    live.post("Ann", "[[order: I keep watch {1d20 # listening}]]")
    live.qm("[[turn 48h]]")
    server = serve(live)
    until(lambda: "Last read" in status(live))
    live.qm("[[turn end]]")
    server.says("the QM is told how the turn stands")
    assert live.labels() == ["listening"]
    assert list(live.folder.glob("backups/*")) == []

    live.edit(digest_time=f"{live.now - timedelta(minutes=30):%H:%M}")
    until(lambda: list(live.folder.glob("backups/*.zip")))


def test_the_real_command_answers_and_stops(live, smtp):
    live.write("[[1d6 # cold]]")
    command = [sys.executable, "-m", "pbp", "-C", live.folder, "serve"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            smtp.wait_for(3, seconds=60)
        finally:
            server.terminate()
        log = server.communicate(timeout=20)[1]
    assert server.returncode == 0 and log.endswith("Stopped.\n")
    assert live.labels() == ["cold"]
