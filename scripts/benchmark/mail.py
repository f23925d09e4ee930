"""Mail in and out, under `pbp poll`."""

import shutil
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta

from pbp.app import open_campaign
from pbp.email.inbound import processing, saved_mail
from pbp.email.outbound import sending
from pbp.game.audience import ANY_QM
from pbp.schedule.digest import nightly
from pbp.store import views
from pbp.store.tables import InboundStatus, OutboundStatus
from scripts.benchmark import letters
from scripts.benchmark.rig import PBP, PLAYERS, disk_used, medians, pbp, timed

MEGABYTE = 1_000_000
READERS = ["qm", *(f"p{number}" for number in range(PLAYERS))]


def backlog(rig, posts=800):
    campaign = rig.campaign()
    rig.fill(campaign, letters.session(rig.random, campaign.settings.address, posts, PLAYERS))
    ours, obvious, mails = _race(rig, campaign, posts, READERS)
    _check_everyone_has_every_post(mails, posts)
    yield f"`pbp poll` on a backlog of {posts} posts", _against(ours, obvious)
    yield "Mails sent for that backlog", f"{len(mails) / posts:.2f} a post"


def digest_only(rig, posts=2000, players=40):
    campaign = rig.campaign(players, delivery="digest")
    to, texts = campaign.settings.address, (letters.story(rig.random, 4000) for _ in range(posts))
    rig.fill(campaign, (letters.plain(f"p{n % players}", to, t) for n, t in enumerate(texts)))
    ours, obvious, _ = _race(rig, campaign, posts, readers=[])
    yield f"`pbp poll` on {posts:,} plain posts, with no relays", _against(ours, obvious)


def _race(rig, campaign, posts, readers):
    """The time taken by pbp and by the baseline, and the mails that pbp sent."""
    scratch = rig.root / "scratch"

    def ours():
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copytree(campaign.folder, scratch)
        rig.smtp.received.clear()
        return timed(PBP, "-C", scratch, "poll")

    first = ours()
    rig.smtp.received.clear()
    script = (sys.executable, "-m", "scripts.benchmark.obvious")
    obvious = timed(*script, campaign.settings.address, rig.root / "obvious.sqlite", *readers)
    assert len(rig.smtp.received) == posts * max(len(readers), 1)
    _, taken, _ = sorted([first, ours(), ours()])
    with open_campaign(scratch).read() as tx:
        assert tx.inbox.count(InboundStatus.PLAYED) == posts and not tx.outbox.count_queued()
    return taken, obvious, rig.smtp.received


def _check_everyone_has_every_post(mails, posts):
    """Each post names the white hart once. Its author finds it in the receipt."""
    found = Counter()
    for mail in mails:
        if "digest" not in mail.message["Subject"].lower():
            html = mail.message.get_body(["html"]).get_content()
            found[mail.recipient.partition("@")[0]] += html.count(">white hart</strong>")
    assert found == dict.fromkeys(READERS, posts), found


def _against(ours, obvious):
    return (
        f"{obvious.clock / ours.clock:.1f}x the baseline: {ours.clock:.1f} s against "
        f"{obvious.clock:.1f} s. In processor time, {obvious.processor / ours.processor:.1f}x: "
        f"{ours.processor:.1f} s against {obvious.processor:.1f} s"
    )


def day(rig, posts=200):
    """On a clock that jumps, with a poll every five minutes and after each post."""
    for hours in (24, 12):
        campaign = rig.campaign(mail={"daily_cap": 500})
        began = now = campaign.clock() + timedelta(days=1)
        campaign.clock = lambda: now  # noqa: B023
        with campaign.write() as tx:
            nightly.queue_if_due(tx)
        rig.close_outbox(campaign)
        written = letters.session(rig.random, campaign.settings.address, posts, PLAYERS)
        arrivals = {rig.random.uniform(0, hours * 60): mail.as_bytes() for mail in written}
        in_order = iter(list(arrivals.values()))
        rig.smtp.received.clear()
        for minute in sorted([*arrivals, *range(0, 25 * 60, 5)]):
            now = began + timedelta(minutes=minute)
            if minute in arrivals:
                saved_mail.receive(campaign, [next(in_order)], trust=True)
                processing.resolve(campaign)
            nightly.send_if_due(campaign)
            sending.deliver(campaign)
        _check_everyone_has_every_post(rig.smtp.received, posts)
        yield (
            f"{posts} posts in {hours} hours, under a cap of 500",
            f"{len(rig.smtp.received)} mails; the longest wait {_longest_wait(campaign)} minutes",
        )


def _longest_wait(campaign):
    with campaign.read() as tx:
        assert not tx.outbox.at(OutboundStatus.QUEUED, OutboundStatus.FOLDED)
        posted = {post.id: post.at for post in views.posts(tx.session, ANY_QM)}
        sent = [mail for mail in tx.outbox.at(OutboundStatus.SENT) if mail.kind == "relay"]
        waits = (mail.sent - posted[n] for mail in sent for n in mail.posts if n in posted)
        return round(max(waits) / timedelta(minutes=1))


def photos(rig):
    for count in (4, 32):
        campaign = rig.campaign()
        to, before = campaign.settings.address, disk_used(campaign)
        rig.fill(campaign, letters.with_photos(rig.random, to, count, PLAYERS))
        pbp(campaign, "poll")
        grown, size = disk_used(campaign) - before, len(letters.photo())
        yield (
            f"Disk used by {count} photos of {size / MEGABYTE:.1f} MB, once they are sent",
            f"{grown / size / count:.2f}x their size: {grown / MEGABYTE:.0f} MB",
        )
        rig.smtp.received.clear()


def mailbox(rig):
    empty, full = rig.campaign(), rig.campaign()
    old = (f"From: a@b.test\r\nSubject: {n}\r\n\r\nOld.\r\n".encode() for n in range(50_000))
    rig.dovecot.fill(full.settings.address, old, received=datetime(2020, 1, 1, tzinfo=UTC))
    pbp(full, "poll")
    light, heavy = medians(lambda: pbp(empty, "poll"), lambda: pbp(full, "poll"), runs=3)
    yield "An idle poll, 50,000 old messages against none", f"{heavy / light:.2f}x ({heavy:.2f} s)"
