import resource
import shutil
from functools import partial
from itertools import count
from signal import SIGKILL

import pytest

from pbp.email.inbound import processing
from pbp.store.tables import InboundStatus
from tests.support import sabotage
from tests.support.forks import until
from tests.support.live import repeats, text_of


@pytest.fixture
def rewind(live, smtp, tmp_path):
    """Plays one post undisturbed. Each call then puts the game back to before it was fetched."""
    live.write("[[4d20 # leap]]")
    live.campaign.database.close()
    shutil.copytree(live.folder, tmp_path / "before")
    live.poll()

    def rewind():
        live.campaign.database.close()
        shutil.rmtree(live.folder)
        shutil.copytree(tmp_path / "before", live.folder)
        smtp.received.clear()

    return rewind


def test_killed_at_every_boundary(live, smtp, start, rewind):
    rolls, repeated = live.rolls(), []
    for boundary in count(1):
        rewind()
        kill = partial(sabotage.die_at_boundary, boundary)
        if (status := start("-C", live.folder, "poll", sabotage=kill).wait()) == 0:
            break
        assert status == -SIGKILL
        live.poll()
        assert live.rolls() == rolls, boundary
        assert len({mail.raw for mail in smtp.received}) == 3, boundary
        repeated.append(repeats(smtp.received))
    # Only a kill between the server's yes and our note of it repeats a mail.
    assert boundary > 16 and max(repeated) == 1 and sum(repeated) == 3


def test_a_disk_that_fills_at_any_point_repeats_no_mail(live, smtp, start, rewind):
    rolls, sent_while_full = live.rolls(), set()
    for room in count(0, 20_000):
        rewind()
        full = partial(sabotage.fill_disk, room + 1000)
        poll = start("-C", live.folder, "poll", sabotage=full)
        if poll.wait() == 0:
            break
        assert "free space" in poll.log
        sent_while_full.add(len(smtp.received))
        live.poll()
        assert live.rolls() == rolls and len(smtp.received) == 3, room
    assert sent_while_full >= {0, 3}  # it filled both before the sending and after it


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_server_outlives_a_full_disk(live, smtp, serve):
    server = serve(live)
    live.write("[[1d6 # before]]")
    smtp.wait_for(3)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (40_000, resource.RLIM_INFINITY))
    live.write("[[1d6 # during]]")
    server.says("free space")
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    smtp.wait_for(6)
    server.says("works again")
    server.stop()
    assert live.labels() == ["before", "during"] and len(smtp.received) == 6


def test_a_mail_that_kills_is_parked_and_its_neighbours_run(live, smtp, start, status):
    live.write("[[1d6 # before]]", "[[1d6 # poison]]", "[[1d6 # after]]")
    poisoned = partial(sabotage.die_reading, b"poison")
    ends = [start("-C", live.folder, "poll", sabotage=poisoned).wait() for _ in range(4)]
    assert ends == [-SIGKILL] * 3 + [0]
    assert live.labels() == ["before", "after"]
    assert sum("stopped 3 times" in text_of(mail) for mail in smtp.received) == 1
    assert "retry 2" in status(live)

    live.qm("[[retry 2]]")
    live.poll()
    assert live.labels() == ["before", "after", "poison"]


def test_a_bug_parks_only_its_post(live, smtp, monkeypatch):
    def buggy(tx, mail, parsed, put_off):
        triage(tx, mail, parsed, put_off)
        if b"cursed" in parsed.letter.raw:
            raise KeyError("oops")

    triage = processing.triage
    monkeypatch.setattr(processing, "triage", buggy)
    live.write("[[1d6 # before]]", "[[1d6 # cursed]]", "[[1d6 # after]]")
    live.poll()
    assert live.labels() == ["before", "after"]
    (notice,) = [mail for mail in smtp.received if "KeyError" in text_of(mail)]
    assert notice.recipient == "qm@players.test" and len(smtp.received) == 5


def test_a_fault_that_breaks_every_mail_parks_nothing(live, smtp, start, status, tmp_path):
    (fault := tmp_path / "fault").touch()
    live.write("[[1d6 # one]]", "[[1d6 # two]]")
    server = start("serve", live.folder, sabotage=partial(sabotage.break_mail, fault))
    server.says("playing posts failed")
    until(lambda: "no_such_thing" in status(live))

    fault.unlink()
    smtp.wait_for(4)
    assert live.labels() == ["one", "two"]
    with live.campaign.read() as tx:
        assert not tx.inbox.count(InboundStatus.PARKED)
