"""Mail in and out."""

import shutil
import statistics
import sys
import time
from datetime import UTC, datetime
from types import SimpleNamespace

from scripts.benchmark.rig import medians, megabytes, pbp, seconds
from tests.support.proxy import Proxy

UNCAPPED = {"posts_per_hour": 100_000}


def backlog(rig, posts=2000, players=40):
    campaign = rig.campaign(players)
    address = campaign.settings.address
    rig.dovecot.fill(address, rig.letters(campaign, posts, players))
    scratch = rig.root / "scratch"

    def answered(measure):
        def run():
            shutil.rmtree(scratch, ignore_errors=True)
            shutil.copytree(campaign.folder, scratch)
            rig.smtp.received.clear()
            taken = measure()
            assert len(rig.smtp.received) == posts, len(rig.smtp.received)
            return posts / taken

        return run

    script = (sys.executable, "-m")
    ours, obvious, floor = medians(
        answered(lambda: pbp(SimpleNamespace(folder=scratch), "poll")),
        answered(lambda: seconds(*script, "scripts.benchmark.obvious", address, scratch / "db")),
        answered(lambda: seconds(*script, "scripts.benchmark.transport", address)),
    )
    yield (
        f"`pbp poll` on {posts:,} signed posts",
        f"{ours:.0f}/s, {ours / obvious:.1f}x the baseline",
    )
    yield "The baseline; transport alone", f"{obvious:.0f}/s; {floor:.0f}/s"


def reply(rig):
    campaign = rig.campaign()
    address = campaign.settings.address
    first, *letters = rig.letters(campaign, 16)
    rig.smtp.received.clear()
    times = []
    with rig.serving(campaign):
        rig.dovecot.append(address, first)
        rig.smtp.wait_for(1, 30)
        for number, letter in enumerate(letters, start=2):
            time.sleep(1 + rig.random.random() / 2)
            rig.dovecot.append(address, letter)
            arrived = time.perf_counter()
            rig.smtp.wait_for(number)
            times.append(time.perf_counter() - arrived)
    yield (
        "ParsedMail to reply under `pbp serve`",
        f"{statistics.median(times):.2f} s, worst {max(times):.2f} s",
    )


def memory(rig):
    campaign = rig.campaign(mail=UNCAPPED)
    sizes = []
    with rig.serving(campaign) as server:
        for _ in range(10):
            rig.smtp.received.clear()
            rig.dovecot.fill(campaign.settings.address, rig.letters(campaign, 2000))
            rig.smtp.wait_for(2000, 300)
            sizes.append(megabytes(server))
    yield (
        "Memory after 2,000, 10,000 and 20,000 posts",
        f"{sizes[0]:.0f}, {sizes[4]:.0f} and {sizes[-1]:.0f} MB",
    )

    campaigns = [rig.campaign(1) for _ in range(200)]
    rig.smtp.received.clear()
    for each in campaigns:
        rig.dovecot.append(each.settings.address, *rig.letters(each, 1, 1))
    with rig.serving(*campaigns) as server:
        rig.smtp.wait_for(200, 300)
        time.sleep(5)
        yield (
            "Memory with 200 campaigns, each having answered a post",
            f"{megabytes(server):.0f} MB",
        )


def mailbox(rig):
    empty, full = rig.campaign(), rig.campaign()
    old = (f"From: a@b.test\r\nSubject: {n}\r\n\r\nOld.\r\n".encode() for n in range(50_000))
    rig.dovecot.fill(full.settings.address, old, received=datetime(2020, 1, 1, tzinfo=UTC))
    pbp(full, "poll")
    light, heavy = medians(lambda: pbp(empty, "poll"), lambda: pbp(full, "poll"))
    yield "An idle poll, 50,000 old messages against none", f"{heavy / light:.2f}x ({heavy:.2f} s)"

    trips = []
    for posts in (2, 200):
        campaign = rig.campaign()
        rig.dovecot.fill(campaign.settings.address, rig.letters(campaign, posts))
        with Proxy(int(rig.dovecot.url.rpartition(":")[2]), delay=0.05) as proxy:
            taken = pbp(campaign, "poll", PBP_IMAP=proxy.url("imaps"))
            trips.append(proxy.round_trips)
    yield (
        "IMAP round trips of 50 ms, for 2 and 200 posts",
        f"{trips[0]} and {trips[1]} ({taken:.1f} s in all)",
    )


def long_post(rig):
    campaign = rig.campaign()
    path = rig.root / "long.eml"
    times = []
    for size in (4_000, 1_000_000):
        head = f"From: p0@players.test\nTo: {campaign.settings.address}\n"

        def receive(size=size, head=head):
            path.write_text(f"{head}Message-ID: <{time.time_ns()}@x.test>\n\n{rig.story(size)}")
            return pbp(campaign, "receive", "--trust", path)

        times += medians(receive, runs=3)
    yield "`pbp receive` on a 1 MB post; on a 4 KB one", f"{times[1]:.2f} s; {times[0]:.2f} s"
