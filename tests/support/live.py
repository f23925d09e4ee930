"""A game on real mail servers and the real clock."""

from datetime import UTC, datetime, timedelta

import tomlkit

from pbp.game.audience import ANY_QM
from pbp.server import tasks
from pbp.store import views
from tests.support.game import Game


class LiveGame(Game):
    """It was founded two hours ago, and its digest is an hour away."""

    def __init__(self, folder, dovecot, nameserver, mailbox, address, players, **mail):
        self.dovecot, self.nameserver, self.mailbox = dovecot, nameserver, mailbox
        super().__init__(
            folder,
            "bretwalda",
            players,
            name=folder.name,
            address=address,
            digest_time=f"{datetime.now(UTC) + timedelta(hours=1):%H:%M}",
            mail={"login": mailbox, **mail},
        )
        self._ahead = timedelta()

    @property
    def now(self):
        return datetime.now(UTC) + self._ahead

    @now.setter
    def now(self, _):
        self._ahead = timedelta(hours=-2)

    def wait(self, **time):
        self._ahead += timedelta(**time)

    def edit(self, mail=(), **settings):
        path = self.folder / "campaign.toml"
        document = tomlkit.parse(path.read_text())
        document.update(settings)
        document["mail"].update(mail)
        save(path, tomlkit.dumps(document).encode())
        self.reopen()

    def signed(self, name, text, **headers):
        return self.nameserver.sign(self.letter(name, text, **headers), "players.test")

    def arrive(self, *raws, **options):
        self.dovecot.append(self.mailbox, *raws, **options)

    def write(self, *texts):
        """Ann sends these signed posts."""
        self.arrive(*(self.signed("Ann", text) for text in texts))

    def poll(self):
        tasks.poll(self.campaign)

    def rolls(self):
        """Each roll's label and faces, in order."""
        with self.campaign.read() as tx:
            posts = views.posts(tx.session, ANY_QM, views.Span())
            rolls = [roll for post in posts for entry in post.entries for roll in entry.rolls]
        return [(roll.label, tuple(roll.faces)) for roll in rolls]

    def labels(self):
        return [label for label, _ in self.rolls()]


def save(path, content):
    """All at once, as an editor does, so that a server never sees half of it."""
    path.with_name(".draft").write_bytes(content)
    path.with_name(".draft").replace(path)


def text_of(received):
    return received.message.get_body(["plain"]).get_content()


def repeats(received):
    """How many of these mails are a second copy."""
    return len(received) - len({mail.raw for mail in received})
