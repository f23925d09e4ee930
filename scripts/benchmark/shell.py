"""The command line, on young campaigns and old."""

import sys

from pbp.game.audience import ANY_QM
from pbp.game.members import Member, Role
from pbp.game.splitting import split_post
from pbp.posting.playing import play
from pbp.posting.submission import Submission
from pbp.store import views
from scripts.benchmark.rig import PBP, medians, pbp, seconds


def startup(rig):
    campaign = rig.campaign()
    everyday = [("status",), ("log",), ("sheet", "show", "Hero0"), ("award", "Hero0", "--dice", 1)]
    helped, floor, *commands = medians(
        lambda: seconds(PBP, "--help"),
        lambda: seconds(sys.executable, "-c", "import sqlmodel"),
        *(lambda args=args: pbp(campaign, *args) for args in everyday),
        runs=7,
    )
    yield "`pbp --help`", f"{helped:.2f} s"
    for args, taken in zip(everyday, commands, strict=True):
        yield f"`pbp {args[0]}` against `import sqlmodel`", f"{taken / floor:.2f}x ({taken:.2f} s)"


def age(rig):
    young, old = rig.age(rig.campaign(), 50), rig.age(rig.campaign(), 50_000)

    def digest(campaign):
        pbp(campaign, "post", "--as", "P1", rig.story(400))
        return pbp(campaign, "digest")

    work = {
        "A post": lambda campaign: pbp(campaign, "post", "--as", "P0", rig.story(400)),
        "`status`": lambda campaign: pbp(campaign, "status"),
        "A sheet": lambda campaign: pbp(campaign, "sheet", "show", "Hero0"),
        "A digest": digest,
        "`log`": lambda campaign: pbp(campaign, "log"),
        "`undo` and a fresh award": lambda c: pbp(
            c, "post", f"[[award Hero1 dice 1]] [[undo {_next(c)}]]"
        ),
    }
    for name, measure in work.items():
        before, after = medians(lambda m=measure: m(young), lambda m=measure: m(old))
        yield f"{name}, 100,000 entries against 100", f"{after / before:.2f}x ({after:.2f} s)"
    yield "`log --search` through 100,000 entries", f"{pbp(old, 'log', '--search', 'dragon'):.1f} s"
    with old.read() as tx:
        first = next(views.posts(tx.session, ANY_QM, views.Span(verb="award"))).entries[-1]
    yield "Undoing an award from 100,000 entries ago", f"{pbp(old, 'undo', first.id):.1f} s"


def _next(campaign):
    with campaign.read() as tx:
        return tx.ledger.next_entry


def bulk(rig):
    times = {
        "`pbp tally`, 5,000 votes": [],
        "The chronicle, 10,000 posts": [],
        "`pbp verify`, 10,000 posts": [],
    }
    tally, chronicle, verify = times.values()
    for scale in (1, 10):
        campaign = rig.age(rig.campaign(), 10_000 * scale)
        pbp(campaign, "post", "Dawn.")
        pbp(campaign, "digest")
        chronicle.append(pbp(campaign, "export", "html", campaign.folder / "site"))
        pbp(campaign, "export", "ledger", campaign.folder / "dice.json")
        verify.append(pbp(campaign, "verify", campaign.folder / "dice.json"))

        pbp(campaign, "ballot", ": Ford or hill?")
        with campaign.write() as tx:
            for number in range(5_000 * scale):
                reader = Member(key=f"reader:r{number}", name=f"R{number}", role=Role.READER)
                parts = split_post(campaign.ruleset, f"[X] Take ford {number % 30}")
                play(tx, Submission(reader, parts, "forum"))
        tally.append(pbp(campaign, "tally"))
    for name, (once, tenfold) in times.items():
        yield f"{name}; ten times that", f"{once:.1f} s; {tenfold:.1f} s"
