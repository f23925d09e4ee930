"""The servers, campaigns and mail that the benchmark runs on."""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import trustme

from pbp.app import create_campaign
from pbp.campaign.bundled import bundled
from pbp.game.splitting import Typed, split_post
from pbp.posting.accepting import accept
from pbp.posting.recording import play_and_record
from pbp.posting.submission import Submission
from pbp.schedule.digest import nightly
from pbp.store.tables import OutboundStatus
from scripts.benchmark.letters import TWO_ROLLS, story
from tests.support.dns import GMAIL, Nameserver
from tests.support.dovecot import Dovecot
from tests.support.smtp import SmtpSink

PBP = Path(sys.executable).with_name("pbp")
PLAYERS = 8
SHEET = (bundled("campaigns") / "bretwalda/sheets/eadgyth.txt").read_text().split("\n", 1)[1]


class Rig(ExitStack):
    def __enter__(self):
        super().__enter__()
        self.root = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="pbp-bench-")))
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.root / "ca.pem")
        self.dovecot = self.enter_context(Dovecot(authority))
        self.smtp = self.enter_context(SmtpSink(authority))
        self.dns = self.enter_context(Nameserver())
        self.random = random.Random(1)
        self._numbers = count()
        os.environ.update(
            SSL_CERT_FILE=str(self.root / "ca.pem"),
            PBP_IMAP=self.dovecot.url,
            PBP_SMTP=self.smtp.url,
            PBP_PASSWORD=self.dovecot.password,
            PBP_NAMESERVER=self.dns.address,
        )
        return self

    def campaign(self, players=PLAYERS, delivery="each", founded=timedelta(hours=1), **settings):
        """A QM and players with heroes. The next digest is twelve hours away."""
        now = datetime.now(UTC)
        campaign = create_campaign(
            self.root / f"game{next(self._numbers)}",
            lambda: now - founded,
            rules="bretwalda",
            address=self.dovecot.new_user(),
            qm="qm@players.test",
            digest_time=f"{now + timedelta(hours=12):%H:%M}",
            **settings,
        )
        commands = [f"player set qm delivery {delivery}"]
        for number in range(players):
            commands.append(f"player add P{number} p{number}@players.test delivery {delivery}")
            commands.append(f"sheet import P{number}: Hero{number}\n{SHEET}")
        with campaign.write() as tx:
            accept(tx, Submission(tx.member("qm"), [*map(Typed, commands)], "shell"))
        self.close_outbox(campaign)
        self.callback(campaign.database.close)
        campaign.database.close()
        return campaign

    def close_outbox(self, campaign):
        with campaign.write() as tx:
            for mail in tx.outbox.at(OutboundStatus.QUEUED):
                mail.status, mail.raw = OutboundStatus.CLOSED, None

    def signed(self, message):
        return self.dns.sign(message.as_bytes(), "players.test", headers=GMAIL)

    def fill(self, campaign, messages):
        self.dovecot.fill(campaign.settings.address, map(self.signed, messages))

    def age(self, campaign, posts, rolls=1):
        """Give a campaign a past: posts of twice `rolls` entries, with awards and scenes."""
        numbers = iter(range(posts))
        # All differ, since the QM would be asked about each roll that is repeated.
        more = "".join(f"[[2d{sides}]]" for sides in range(7, 5 + 2 * rolls))
        while batch := list(islice(numbers, 1000)):
            with campaign.write(durable=False) as tx:
                for number in batch:
                    author, text = f"p{number % 4}", story(self.random, 400, TWO_ROLLS + more)
                    if number % 4 == 3:
                        scene = f"scene: Day {number}" if number % 200 == 3 else "1d6"
                        author, text = "qm", f"Night falls. [[{scene}]] [[award Hero0 dice 1]]"
                        text += more
                    parts = split_post(campaign.ruleset, text)
                    play_and_record(tx, Submission(tx.member(author), parts, "shell"))
                tx.facts[nightly.THROUGH] = tx.ledger.last_post
        campaign.database.close()
        return campaign

    @contextmanager
    def serving(self, *campaigns):
        command = [PBP, "serve", *(campaign.folder for campaign in campaigns)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            try:
                yield run
            finally:
                run.terminate()


class Seconds(NamedTuple):
    clock: float
    processor: float


def timed(*command, typed=b""):
    """How long a whole process takes."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(list(map(str, command)), input=typed, check=True, stdout=subprocess.DEVNULL)
    after, end = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    return Seconds(end - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def pbp(campaign, *args):
    return timed(PBP, "-C", campaign.folder, *args).clock


def medians(*measures, runs=5):
    """Taken in turn, so that a busy moment falls on all alike."""
    samples = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def megabytes(process, measure):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition(f"{measure}:")[2].split()[0]) / 1024


def disk_used(campaign):
    return sum(path.stat().st_size for path in campaign.folder.rglob("*") if path.is_file())
