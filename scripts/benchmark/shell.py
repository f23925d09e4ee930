"""The command line, on young campaigns and old.

Each figure is the processor time of a whole process, which other work on the computer disturbs
less than it does the clock.
"""

import sys
from threading import Thread

from pbp.game.audience import ANY_QM
from pbp.store import views
from scripts.benchmark import letters
from scripts.benchmark.rig import PBP, SHEET, medians, timed


def startup(rig):
    campaign = rig.age(rig.campaign(), 50)
    everyday = [("status",), ("log",), ("award", "Hero0", "--dice", 1)]
    helped, floor, *commands = medians(
        lambda: _used(PBP, "--help"),
        lambda: _used(sys.executable, "-c", "import sqlmodel"),
        *(lambda args=args: _pbp(campaign, *args) for args in everyday),
        runs=7,
    )
    yield "`pbp --help`", f"{helped:.2f} s"
    for args, taken in zip(everyday, commands, strict=True):
        yield f"`pbp {args[0]}` against `import sqlmodel`", f"{taken / floor:.2f}x ({taken:.2f} s)"


def age(rig):
    young, old = rig.age(rig.campaign(), 50), rig.age(rig.campaign(), 10_000)
    site = old.folder / "site"
    whole = _pbp(old, "export", "html", site)
    _pbp(old, "post", "Dawn.")
    again = _pbp(old, "export", "html", site)
    yield "The chronicle of 10,000 posts; again after one more", f"{whole:.1f} s; {again:.1f} s"

    rig.age(old, 4_000, rolls=10)
    work = {
        "`search` for a word in no post": lambda campaign: _pbp(campaign, "search", "dragon"),
        "`search` for a word in most": lambda campaign: _pbp(campaign, "search", "boar"),
        "Undoing the oldest award": lambda campaign: _pbp(campaign, "undo", next(awards[campaign])),
        "A post": lambda c: _pbp(c, "post", "--as", "P0", letters.story(rig.random, 400)),
        "`status`": lambda campaign: _pbp(campaign, "status"),
    }
    awards = {campaign: iter(_oldest_awards(campaign)) for campaign in (young, old)}
    for name, measure in work.items():
        before, after = medians(lambda m=measure: m(young), lambda m=measure: m(old), runs=5)
        yield f"{name}, 100,000 entries against 100", f"{after / before:.2f}x ({after:.2f} s)"


def chores(rig):
    """The shell's own commands, which no verb stands behind. Each is run once, in this order."""
    campaigns = [rig.age(rig.campaign(), posts) for posts in (50, 10_000)]
    young, old = (dict(_chores(rig, campaign)) for campaign in campaigns)
    for name in young:
        yield f"`{name}` after 50 posts; after 10,000", f"{young[name]:.2f} s; {old[name]:.2f} s"


def _chores(rig, campaign):
    here = campaign.folder.with_suffix(".files")
    here.mkdir()
    (sheet := here / "sheet.txt").write_text(f"Newcomer\n{SHEET}")
    (pasted := here / "post.txt").write_text(letters.story(rig.random, 400))
    reply = letters.reply(rig.random, "p0", campaign.settings.address)
    (saved := here / "reply.eml").write_bytes(rig.signed(reply))
    commands = {
        "player add": ["New", "new@players.test"],
        "sheet import": [sheet, "--player", "New"],
        "sheet show": ["Newcomer"],
        "receive": [saved],
        "import": [pasted, "--as", "P1"],
        "ballot": ["48h: Ford or hill?"],
        "tally": [],
        "log --search dragon": [],
        "log --character Newcomer": [],
        "log --kind belief": [],
        "log --json": [],
        "digest": [],
        "poll": [],
        "export bbcode": [here / "new.txt"],
        "export bbcode --all": [here / "all.txt"],
        "export ledger": [here / "ledger.json"],
        "verify": [here / "ledger.json"],
        "backup": [here / "backup.zip"],
        "restore": [here / "backup.zip", here / "restored"],
    }
    for name, args in commands.items():
        yield name, _pbp(campaign, *name.split(), *args)
    yield "review", timed(PBP, "-C", campaign.folder, "review", typed=b"q\n").processor
    rig.smtp.received.clear()
    Thread(target=_bring_back_test_mail, args=(rig, campaign)).start()
    yield "doctor", _pbp(campaign, "doctor")


def _bring_back_test_mail(rig, campaign):
    (probe,) = rig.smtp.wait_for(1, 60)
    rig.dovecot.append(campaign.settings.address, probe.raw)


def _oldest_awards(campaign):
    with campaign.read() as tx:
        posts = views.posts(tx.session, ANY_QM, views.Span(verb="award", through=50))
        return [entry.id for post in posts for entry in post.entries if entry.verb == "award"]


def _pbp(campaign, *args):
    return _used(PBP, "-C", campaign.folder, *args)


def _used(*command):
    return timed(*command).processor
