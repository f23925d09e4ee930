"""A real campaign in a temporary folder, with loaded dice and a clock that tests move."""

import secrets
import shutil
from collections import deque
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from email.message import EmailMessage
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from pbp import private_files, rulesets
from pbp.app import create_campaign, open_campaign
from pbp.campaign.templates import Templates
from pbp.email.inbound import processing, saved_mail
from pbp.email.outbound.relays import RelayWriter
from pbp.game.ledger import Post
from pbp.game.members import Member, Role
from pbp.game.splitting import Typed, split_post
from pbp.posting.shell import post_from_shell
from pbp.store.database import Database
from pbp.store.tables import OutboundStatus

ADDRESS = "game@pbp.test"
MONDAY_NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)
TOY_TEMPLATES = Path(__file__).with_name("toy_templates")

rulesets.MODULES["toy"] = "tests.support.toy"


@cache
def _empty_database():
    with TemporaryDirectory() as scratch:
        Database(path := Path(scratch, "empty.sqlite")).close()
        return path.read_bytes()


def _ready_made(path):
    """Running the migrations for each game would take as long as many a test."""
    private_files.create(path)
    path.write_bytes(_empty_database())
    return Database(path)


_toy_templates = cache(lambda: Templates(TOY_TEMPLATES))


def _loaded_once(overrides):
    return _toy_templates() if overrides else Templates(None)


def loaded_dice(face):
    """Within this, each die shows what `face(sides)` gives."""
    return patch("pbp.posting.recording.seeded", lambda seed, **place: face)


def reader(key):
    return Member(key=key, name=key, role=Role.QM if key == "qm" else Role.PLAYER)


def address_of(name):
    return f"{name.lower()}@players.test"


@dataclass
class Result:
    """A post as its author sees it."""

    post: Post
    text: str

    @property
    def id(self):
        return self.post.entries[0].id

    @property
    def rolls(self):
        return [roll for entry in self.post.entries for roll in entry.rolls]

    @property
    def roll(self):
        (roll,) = self.rolls
        return roll

    def __contains__(self, words):
        return words in self.text


@dataclass
class Mail:
    """One of ours."""

    kind: str
    member: str
    raw: bytes

    @property
    def message(self):
        return message_from_bytes(self.raw, policy=policy.default)

    @property
    def text(self):
        return self.message.get_body(["plain"]).get_content().replace("\r\n", "\n")

    @property
    def html(self):
        return self.message.get_body(["html"]).get_content()


class Game:
    def __init__(self, folder, rules="toy", players=("Ann", "Bob"), **settings):
        self.folder = folder
        self.now = MONDAY_NOON
        self.faces = deque()
        if rules == "toy":
            shutil.copytree(TOY_TEMPLATES, folder / "templates")
            private_files.restrict(folder)
        written = {"name": "Test", "address": ADDRESS, "qm": address_of("qm"), **settings}
        with patch.multiple("pbp.campaign.opening", Database=_ready_made, Templates=_loaded_once):
            self.campaign = create_campaign(folder, lambda: self.now, rules=rules, **written)
        for name in players:
            self.qm(f"[[player add {name} {address_of(name)}]]")
        self.welcomes = {mail.member: mail for mail in self.sent()}

    def reopen(self):
        self.campaign.database.close()
        self.campaign = open_campaign(self.folder, lambda: self.now)

    def wait(self, **time):
        self.now += timedelta(**time)

    # Playing from the shell

    def attempt(self, name, text, dice=None, **options):
        """Post. With `dice`, exactly those faces must be drawn; without, the dice are real."""
        parts = split_post(self.campaign.ruleset, text) if isinstance(text, str) else text
        self.faces = deque(dice or ())
        with nullcontext() if dice is None else loaded_dice(self._next_face):
            post, _ = post_from_shell(self.campaign, parts, name, **options)
        result = Result(post, self.campaign.templates.render("shell/post.txt", post=post))
        assert not self.faces, f"dice left over: {result.text}"
        return result

    def post(self, name, text, dice=None, **options):
        """Post, and expect nothing to be refused."""
        result = self.attempt(name, text, dice, **options)
        assert not any(entry.refused for entry in result.post.entries), result.text
        return result

    def qm(self, text, dice=None, **options):
        return self.post("qm", text, dice, **options)

    def refused(self, name, text, *, unknown=False):
        """Post one command, expect it to be refused with no dice drawn, and return why.

        A test's own typo would be refused too, so one that means its verb to be `unknown` says so.
        """
        (entry,) = self.attempt(name, text, dice=[]).post.entries
        assert entry.refused, entry
        assert unknown or "There is no command called" not in entry.notes[0].text, entry
        return entry.notes[0].text

    def import_sheet(self, player, text):
        """`player` may be "npc". They are not mailed the sheet, so tests start with no mail."""
        with patch("pbp.posting.accepting.introduce_characters"):
            return self.post("qm", [Typed(f"sheet import {player}: {text}")])

    def sheet(self, name):
        with self.campaign.read() as tx:
            return tx.table().character(name)

    def _next_face(self, sides):
        assert self.faces, f"a d{sides} was drawn that the test did not load"
        assert 1 <= self.faces[0] <= sides, f"{self.faces[0]} is not a face of a d{sides}"
        return self.faces.popleft()

    # Playing by mail

    def letter(self, name, text, *, replying_to=None, **headers):
        """A raw mail from a member. Header names take _ for -, and None leaves one out."""
        usual = {
            "From": address_of(name),
            "To": self.campaign.settings.address,
            "Subject": "A post",
            "Date": self.now,
            "Message-ID": f"<{secrets.token_hex(12)}@players.test>",
        }
        if replying_to:
            ours = replying_to.message
            usual["In-Reply-To"] = ours["Message-ID"]
            usual["References"] = f"{ours['References']} {ours['Message-ID']}"
        message = EmailMessage(policy.SMTP.clone(max_line_length=998))
        for header, value in (usual | {k.replace("_", "-"): v for k, v in headers.items()}).items():
            if value is not None:
                message[header] = value
        message.set_content(text)
        return message.as_bytes()

    def receive(self, raw, trust=False):
        """Take a raw mail, and return its fate."""
        ((number, _),) = saved_mail.receive(self.campaign, [raw], trust=trust)
        processing.resolve(self.campaign)
        with self.campaign.read() as tx:
            return number and tx.inbox.get(number).status

    def mail(self, name, text, **headers):
        """Post by a mail whose sender is vouched for."""
        return self.receive(self.letter(name, text, **headers), trust=True)

    def sent(self, member=None, kind=None, *, gathered=False):
        """Take all the queued mail, as if it were sent, and return what matches.

        Each post has a relay of its own, unless they are `gathered` as in a backlog.
        """
        with self.campaign.write() as tx:
            writer, waiting = RelayWriter(tx), tx.outbox.waiting(datetime.max.replace(tzinfo=UTC))
            for relays in [waiting] if gathered else ([relay] for relay in waiting):
                writer.gather(relays)
            mails = []
            for row in tx.outbox.at(OutboundStatus.QUEUED):
                if raw := row.raw or writer.compose(row):
                    mails.append(Mail(row.kind, row.member, raw))
                row.status, row.sent = OutboundStatus.SENT, self.now
        return [m for m in mails if member in (None, m.member) and kind in (None, m.kind)]
