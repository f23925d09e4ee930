"""Every verb, by mail and by shell, in a young campaign and in an old one.

The files in sessions/ use each verb in turn. An old campaign has played them many times between
ordinary posts, so that ballots, fights, edits, lore and former players have all piled up.
"""

import statistics
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import product
from math import nan
from pathlib import Path
from string import ascii_lowercase

from sqlmodel import update

from pbp.campaign.bundled import bundled
from pbp.campaign.notifications import Attachment
from pbp.commands.scenes import all_scenes
from pbp.game.splitting import split_post
from pbp.posting.recording import play_and_record
from pbp.posting.submission import Submission
from pbp.schedule.digest import nightly
from pbp.store.tables import InboundStatus, Outbound, OutboundStatus
from scripts.benchmark.letters import story
from tests.support.game import Game, loaded_dice
from tests.support.pictures import photo

SESSIONS = Path(__file__).with_name("sessions")
PLAYERS = ("Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gil", "Hal")
LAPS, ROUNDS_A_LAP = 20, 25
SLOWEST = 3


class Session:
    """A campaign, and the lines that are played in it."""

    def __init__(self, folder, rules, random):
        self.game, self.random = Game(folder, rules, PLAYERS), random
        self._laps = map("".join, product(ascii_lowercase, repeat=2))  # a name has no digits
        self.game.now = datetime.now(UTC) - timedelta(days=1500)
        sheets = [
            path.read_text() for path in sorted(bundled("campaigns").glob(f"{rules}/*/*.txt"))
        ]
        self.game.import_sheet("Ann", sheets[0])
        self.game.import_sheet("Bob", f"Second\n{_after_name(sheets[-1])}")
        self.guest = _after_name(sheets[0])
        self.lines = [
            line
            for name in ("shared", rules)
            for line in (SESSIONS / f"{name}.txt").read_text().splitlines()
        ]

    def age(self, laps):
        for _ in range(laps):
            self._tell_story()
            for author, text in self.commands():
                self.game.attempt(author, text)
            with self.game.campaign.write() as tx:
                tx.session.exec(update(Outbound).values(status=OutboundStatus.CLOSED, raw=None))
                tx.facts[nightly.THROUGH] = tx.ledger.last_post
        return self

    def commands(self):
        """Who sends each line, and what they send."""
        lap = next(self._laps)
        self.game.qm("A map.", pictures=[Attachment("map.jpg", "image/jpeg", photo())])
        self._hold_mail()
        for line in self.lines:
            self.game.wait(hours=2)
            with self.game.campaign.read() as tx:
                post = tx.ledger.post(tx.ledger.last_post)
                scene = len(all_scenes(tx.table()))
                held = _first(tx.inbox.having(InboundStatus.UNPROVEN, most=1))
                unsent = _first(tx.outbox.at(OutboundStatus.HELD, most=1))
            entry = post.entries[0].id if post.entries else 0
            sheet = f"Guest{lap}\n{self.guest}"
            filled = line.format(
                lap=lap, entry=entry, scene=scene, sheet=sheet, held=held, unsent=unsent
            )
            author, command = filled.split("> ", 1)
            with loaded_dice(lambda sides: (sides + 1) // 2):  # so that every lap goes alike
                yield author, f"[[{command}]]"

    def best_of_two(self, route):
        """Once, a verb may pay for a template's first use or for a garbage collection."""
        first, second = self.timed(route), self.timed(route)
        return {verb: min(first.get(verb, taken), taken) for verb, taken in second.items()}

    def timed(self, route):
        """Each verb that ran, with the processor seconds of its slowest line."""
        taken = defaultdict(float)
        for author, text in self.commands():
            self.game.sent()
            with self.game.campaign.read() as tx:
                number = tx.ledger.last_post + 1
            start = time.process_time()
            route(self.game, author, text)
            seconds = time.process_time() - start
            with self.game.campaign.read() as tx:
                entries = post.entries if (post := tx.ledger.post(number)) else []
            if entries and not entries[0].refused:
                taken[entries[0].verb] = max(taken[entries[0].verb], seconds)
        return taken

    def _hold_mail(self):
        """Leave three unsigned mails for the QM to judge, and hold two of ours, like a restore."""
        for name in PLAYERS[-3:]:
            self.game.receive(self.game.letter(name, story(self.random, 600, "")))
        with self.game.campaign.write() as tx:
            for mail in tx.outbox.at(OutboundStatus.QUEUED, most=2):
                mail.status = OutboundStatus.HELD

    def _tell_story(self):
        with self.game.campaign.write(durable=False) as tx:
            for name in ("qm", *PLAYERS) * ROUNDS_A_LAP:
                text = story(self.random, 600, "[[2d6+1 vs 8 # leap the ditch]]")
                play_and_record(
                    tx, Submission(tx.named(name), split_post(tx.campaign.ruleset, text), "shell")
                )


def _first(mails):
    return mails[0].id if mails else 0


def _after_name(sheet):
    return sheet.split("\n", 1)[1]


def by_shell(game, author, text):
    game.attempt(author, text)


def by_mail(game, author, text):
    """From the raw mail in, to the bytes of every mail out."""
    game.mail(author, text)
    game.sent()


def commands(rig):
    """The time is the processor's, within one process, so it leaves out starting Python."""
    for rules in ("bretwalda", "gritwit", "pbta"):
        young = Session(rig.root / f"young-{rules}", rules, rig.random)
        old = Session(rig.root / f"old-{rules}", rules, rig.random).age(LAPS)
        for session in (young, old):
            rig.callback(session.game.campaign.database.close)
        for route in (by_shell, by_mail):
            before, after = young.best_of_two(route), old.best_of_two(route)
            work = f"{rules}, {route.__name__.replace('_', ' ')}"
            yield f"{work}: the median of {len(after)} verbs, young; old", _medians(before, after)
            yield f"{work}: the slowest when old", _slowest(before, after)
        verbs = [verb.name for verb in old.game.campaign.ruleset.verbs]
        yield f"{rules}: not timed", ", ".join(verb for verb in verbs if verb not in after)


def systems(rig, posts=60):
    """One mailed roll from a sheet. The games take turns, so that they meet the same load."""
    rolls = {"bretwalda": "check hunt", "pbta": "move cool"}
    games = {rules: Session(rig.root / rules, rules, rig.random).game for rules in rolls}
    taken = defaultdict(list)
    for game in games.values():
        rig.callback(game.campaign.database.close)
    for _, (rules, game) in product(range(posts), games.items()):
        game.wait(hours=2)
        text = story(rig.random, 600, f"[[{rolls[rules]}]]")
        start = time.process_time()
        by_mail(game, "Ann", text)
        taken[rules].append(time.process_time() - start)
        with game.campaign.read() as tx:
            assert tx.ledger.post(tx.ledger.last_post).entries[0].rolls
    usual = statistics.median(taken.pop("bretwalda"))
    for rules, seconds in taken.items():
        work = f"A mailed roll in `{rules}`, against one in Bretwalda"
        yield work, f"{statistics.median(seconds) / usual:.2f}x of {usual * 1000:.0f} ms"


def _medians(*timings):
    return "; ".join(f"{statistics.median(each.values()) * 1000:.0f} ms" for each in timings)


def _slowest(young, old):
    return ", ".join(
        f"`{verb}` {old[verb] * 1000:.0f} ms ({young.get(verb, nan) * 1000:.0f} when young)"
        for verb in sorted(old, key=old.get, reverse=True)[:SLOWEST]
    )
