"""The servers, campaigns and mail that the benchmark runs on."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, make_msgid
from itertools import count, islice
from pathlib import Path

import trustme

from pbp.app import create_campaign
from pbp.campaign.bundled import bundled
from pbp.game.splitting import Typed, split_post
from pbp.posting.accepting import accept
from pbp.posting.playing import play
from pbp.posting.submission import Submission
from pbp.schedule.digest import nightly
from pbp.store.tables import OutboundStatus
from tests.support.dns import GMAIL, Nameserver
from tests.support.dovecot import Dovecot
from tests.support.smtp import SmtpSink

PBP = Path(sys.executable).with_name("pbp")
WORDS = "the boar ford hall spear night rain track oak mead hound and of to a in under".split()  # noqa: SIM905
SHEET = (bundled("campaigns") / "bretwalda/sheets/eadgyth.txt").read_text().split("\n", 1)[1]


class Rig(ExitStack):
    def __enter__(self):
        super().__enter__()
        self.root = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="pbp-bench-")))
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.root / "ca.pem")
        many = "protocol imap {\n mail_max_userip_connections = 1000\n}\n"
        many += "default_process_limit = 1000\ndefault_client_limit = 4000\n"
        self.dovecot = self.enter_context(Dovecot(authority, extra=many))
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

    def campaign(self, players=4, **settings):
        """Founded an hour ago, its digest far off. The players take only receipts and digests."""
        now = datetime.now(UTC)
        campaign = create_campaign(
            self.root / f"game{next(self._numbers)}",
            lambda: now - timedelta(hours=1),
            rules="bretwalda",
            address=self.dovecot.new_user(),
            qm="qm@players.test",
            digest_time=f"{now + timedelta(hours=12):%H:%M}",
            **settings,
        )
        commands = ["player set qm delivery digest"]
        for number in range(players):
            commands.append(f"player add P{number} p{number}@players.test delivery digest")
            commands.append(f"sheet import P{number}: Hero{number}\n{SHEET}")
        with campaign.write() as tx:
            accept(tx, Submission(tx.member("qm"), [*map(Typed, commands)], "shell"))
            for mail in tx.outbox.at(OutboundStatus.QUEUED):
                mail.status, mail.raw = OutboundStatus.CLOSED, None
        self.callback(campaign.database.close)
        campaign.database.close()
        return campaign

    def story(self, size):
        """About so many bytes of wrapped prose, with some emphasis and two rolls."""
        paragraphs = [
            " ".join(self.random.choices(WORDS, k=size // 24)).capitalize() + "." for _ in range(5)
        ]
        paragraphs[1] += " I *must* find it. [[check hunt vs 8]]"
        paragraphs[3] += " [[2d6+1 vs 8 # leap the ditch]]"
        return "\n\n".join(textwrap.fill(paragraph, 72) for paragraph in paragraphs)

    def letters(self, campaign, how_many, players=4):
        """Signed posts of 4 KB."""
        for number in range(how_many):
            text = (
                f"From: p{number % players}@players.test\nTo: {campaign.settings.address}\n"
                f"Subject: Re: The hunt\nDate: {format_datetime(datetime.now(UTC))}\n"
                f"Message-ID: {make_msgid(domain='players.test')}\nMIME-Version: 1.0\n"
                f"Content-Type: text/plain; charset=utf-8\n\n{self.story(4000)}\n"
            )
            yield self.dns.sign(text.replace("\n", "\r\n").encode(), "players.test", headers=GMAIL)

    def age(self, campaign, posts):
        """Give a campaign a past: posts of two entries each, with awards and scenes among them."""
        numbers = iter(range(posts))
        while batch := list(islice(numbers, 1000)):
            with campaign.write(durable=False) as tx:
                for number in batch:
                    author, text = f"p{number % 4}", self.story(400)
                    if number % 4 == 3:
                        scene = f"scene: Day {number}" if number % 200 == 3 else "1d6"
                        author, text = "qm", f"Night falls. [[{scene}]] [[award Hero0 dice 1]]"
                    parts = split_post(campaign.ruleset, text)
                    play(tx, Submission(tx.member(author), parts, "shell"))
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


def seconds(*command, **environment):
    """A whole process, by the wall clock."""
    start = time.perf_counter()
    subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.DEVNULL, env=os.environ | environment
    )
    return time.perf_counter() - start


def pbp(campaign, *args, **environment):
    return seconds(PBP, "-C", campaign.folder, *args, **environment)


def medians(*measures, runs=5):
    """Taken in turn, so that a busy moment falls on all alike."""
    samples = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024
