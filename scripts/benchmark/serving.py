"""Mail in and out, under `pbp serve`."""

import ssl
import time
from contextlib import contextmanager
from datetime import timedelta
from statistics import median
from typing import NamedTuple

from imapclient import IMAPClient

from pbp.admin import backups
from scripts.benchmark import letters
from scripts.benchmark.rig import PLAYERS, disk_used, megabytes, pbp

PATIENCE = 60
"""Seconds."""


class Wait(NamedTuple):
    """Seconds until a post's receipt came, from its arrival and from the IMAP server's notice."""

    in_all: float
    after_notice: float

    @classmethod
    def usual(cls, waits):
        return cls(*map(median, zip(*waits, strict=True)))

    def __str__(self):
        return f"{self.in_all:.2f} s, of which {self.after_notice:.3f} s after the notice"


def reply(rig):
    young, old = (rig.age(rig.campaign(founded=timedelta(hours=2)), n) for n in (50, 10_000))
    with rig.serving(young), rig.serving(old):
        _, *waits = ([_answer(rig, young), _answer(rig, old)] for _ in range(12))
    in_young, in_old = map(Wait.usual, zip(*waits, strict=True))
    yield "From a post's arrival to its receipt", in_young
    yield "The same after 10,000 posts", in_old


def backup(rig):
    campaign = rig.campaign(founded=timedelta(days=1))
    rig.fill(campaign, letters.with_photos(rig.random, campaign.settings.address, 40, PLAYERS))
    pbp(campaign, "poll")

    def is_backing_up():
        return any((campaign.folder / "backups").glob(".pbp-*"))

    def during_a_backup():
        with campaign.write() as tx:
            tx.facts[backups.LAST_NIGHT] = None
        _wait_until(is_backing_up)
        wait = _answer(rig, campaign, at_notice=lambda: overlaps.append(is_backing_up()))
        _wait_until(lambda: not backups.is_due(campaign))
        return wait

    overlaps = []
    with rig.serving(campaign):
        _answer(rig, campaign)
        waits = [(_answer(rig, campaign), during_a_backup()) for _ in range(5)]
    usual, busy = map(Wait.usual, zip(*waits, strict=True))
    yield "From arrival to receipt in a game with 40 photos", usual
    yield f"The same during its backup, still running at {sum(overlaps)} of 5 notices", busy


def memory(rig):
    campaign = rig.campaign()
    to = campaign.settings.address

    def after(written):
        for mail in written:
            rig.smtp.received.clear()
            rig.dovecot.append(to, rig.signed(mail))
            rig.smtp.wait_for(PLAYERS + 1, PATIENCE)
        return f"{megabytes(server, 'VmRSS'):.0f} MB, and {megabytes(server, 'VmHWM'):.0f} at most"

    with rig.serving(campaign) as server:
        posts = (letters.reply(rig.random, f"p{n % PLAYERS}", to) for n in range(12))
        yield "Memory under `pbp serve`", after(posts)
        before = disk_used(campaign)
        yield "The same after four photos", after(letters.with_photos(rig.random, to, 4, PLAYERS))
        grown = (disk_used(campaign) - before) / len(letters.photo()) / 4
        yield "Disk used by those photos, with the server still running", f"{grown:.2f}x their size"
        heics = letters.with_photos(rig.random, to, 2, PLAYERS, letters.iphone_photo())
        yield "Memory after two more, as HEIC", after(heics)


def _answer(rig, campaign, at_notice=lambda: None):
    """A second connection waits beside pbp's, and hears the server's notice when pbp does."""
    address = campaign.settings.address
    letter = rig.signed(letters.reply(rig.random, "p0", address))
    rig.smtp.received.clear()
    with _idling(rig, address) as mailbox:
        rig.dovecot.append(address, letter)
        arrived = time.perf_counter()
        assert mailbox.idle_check(PATIENCE)
        noticed = time.perf_counter()
        at_notice()
        receipt, *_ = rig.smtp.wait_for(1, PATIENCE)
        answered = time.perf_counter()
    assert receipt.recipient == "p0@players.test"
    rig.smtp.wait_for(PLAYERS + 1, PATIENCE)
    time.sleep(0.3)  # for pbp to come to rest
    return Wait(answered - arrived, answered - noticed)


@contextmanager
def _idling(rig, address):
    secure = ssl.create_default_context()
    with IMAPClient("127.0.0.1", rig.dovecot.tls_port, ssl_context=secure) as mailbox:
        mailbox.login(address, rig.dovecot.password)
        mailbox.select_folder("INBOX", readonly=True)
        mailbox.idle()
        yield mailbox
        mailbox.idle_done()


def _wait_until(condition):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.005)
