"""A week of five players in three time zones, by mail, on a simulated clock.

Britain's clocks go forward on the Sunday, and the host is switched off for all of the Tuesday.
"""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from pbp.email.inbound import saved_mail
from pbp.email.outages import watching
from pbp.game.audience import ANY_QM
from pbp.server import tasks
from pbp.store import views
from tests.support.game import Mail, address_of

LONDON = ZoneInfo("Europe/London")
CAST = {"Ann": "Pip", "Bob": "Tansy", "Cy": "Moss", "Di": "Fern", "Ed": "Burr"}


def tend(campaign):
    for duty in tasks.of(campaign, int).values():
        duty()


class Week:
    """Stands in for the mailbox. What the game sends goes through a real SMTP server."""

    def __init__(self, game, smtp):
        self.game, self.smtp = game, smtp
        self.mailbox, self.delivered, self.host_is_on = [], [], True

    def until(self, moment):
        """Run the clock to this time in London, with a round each hour."""
        while f"{self.game.now.astimezone(LONDON):%a %H:%M}" != moment:
            self.game.wait(hours=1)
            self.round()

    def writes(self, name, text):
        self.mailbox.append(self.game.letter(name, text))
        self.round()

    def round(self):
        if not self.host_is_on:
            return
        campaign = self.game.campaign
        with watching(campaign, "imap"):
            saved_mail.receive(campaign, self.mailbox, trust=True)
        self.mailbox.clear()
        tend(campaign)
        at = f"{self.game.now.astimezone(LONDON):%a %H:%M}"
        self.delivered += [(at, mail) for mail in self.smtp.received[len(self.delivered) :]]

    def got(self, name, subject):
        """The text of each such mail, by the time at which it came."""
        found = {}
        for at, delivery in self.delivered:
            mail = Mail("", name, delivery.raw)
            if delivery.recipient == address_of(name) and subject in mail.message["Subject"]:
                assert at not in found
                found[at] = mail.text
        return found


def test_a_week(new_game, smtp):
    mail = {"imap": "imap://127.0.0.1:9", "smtp": smtp.url}
    game = new_game(players=CAST, timezone="Europe/London", mail=mail)
    game.now = datetime(2027, 3, 25, 9, tzinfo=UTC)
    for player, mouse in CAST.items():
        game.import_sheet(player, mouse)
    week = Week(game, smtp)

    # Thursday: everyone settles in, and the first turn is over by the evening.
    week.writes("Bob", "[[timezone Chicago]]")
    week.writes("Cy", "[[timezone Sydney]]")
    week.writes("Di", "[[delivery digest]]")
    week.writes("qm", "[[scene: The Mill]] The wheel has stopped. [[turn 24h: who goes in?]]")
    week.until("Thu 18:00")
    for player, mouse in CAST.items():
        week.writes(player, f"{mouse} creeps in. [[dare sneaking vs 6]]")
    assert list(week.got("qm", "Everyone has posted")) == ["Thu 18:00"]

    # Friday: 48 real hours end at 19:00, since the clocks go forward. Ed leaves an order.
    week.until("Fri 18:00")
    week.writes("qm", "A cat sleeps on the sacks. [[turn 48h: what do you do?]]")
    week.writes("Ed", "[[away until wednesday]] [[order: Burr guards the door {dare watching}]]")
    week.writes("Ann", "Pip holds her breath. [[whisper qm: I pocket the key]]")
    week.until("Sun 10:00")
    week.writes("Bob", "Tansy backs away.")
    week.until("Mon 09:00")
    assert "You owe a post by Sun 28 Mar 19:00 BST" in week.got("Di", "Digest")["Fri 21:00"]
    assert "by Sun 28 Mar 13:00 CDT" in week.got("Bob", "is due")["Sat 18:00"]
    assert "by Mon 29 Mar 05:00 AEDT" in week.got("Cy", "is due")["Sat 22:00"]
    summary = week.got("qm", "The turn is over")["Sun 19:00"]
    assert "Ann and Bob have posted.\nCy has not.\nDi has not.\nEd is away" in summary
    assert "Burr, Sun 19:00, by standing order" in week.got("Di", "Digest")["Sun 21:00"]

    # Monday's deadline falls in the downtime. Cy's post waits in the mailbox; Bob has none.
    week.writes("qm", "[[scene: The Loft]] The cat wakes. [[turn tuesday 18:00]]")
    week.writes("Cy", "[[order: Moss freezes]]")
    week.writes("Bob", "[[order: Tansy bolts {dare running}]]")
    week.writes("Ann", "Pip climbs. [[dare climbing vs 7]]")
    week.writes("Di", "Fern follows.")
    week.until("Mon 23:00")
    week.host_is_on = False
    week.until("Tue 10:00")
    week.writes("Cy", "Moss throws flour in its face.")
    week.until("Wed 06:00")
    game.reopen()
    week.host_is_on = True
    tend(game.campaign)  # before the mailbox has been read
    week.until("Wed 12:00")
    summary = week.got("qm", "The turn is over")["Wed 07:00"]
    assert "Ann, Cy and Di have posted.\nBob has not. Their standing order was played." in summary

    week.writes("qm", "You are out. [[award Moss glory 1: the flour]]")
    week.until("Thu 09:00")

    with game.campaign.read() as tx:
        posts = list(views.posts(tx.session, ANY_QM))
    assert [post.speaker for post in posts if post.source == "order"] == ["Burr", "Tansy", "Burr"]
    assert {name: list(week.got(name, "is due")) for name in CAST} == {
        "Ann": [],
        "Bob": ["Sat 18:00"],
        "Cy": ["Sat 22:00"],
        "Di": ["Sat 18:00"],
        "Ed": [],
    }
    digests = week.got("Di", "Digest")
    nights = ["Thu 21:00", "Fri 21:00", "Sun 21:00", "Mon 21:00"]
    assert list(digests) == [*nights, "Wed 07:00", "Wed 21:00"]
    assert "You owe" not in week.got("Cy", "Digest for Tuesday")["Wed 07:00"]
    told = "".join(digests.values())
    for words in ("The wheel has stopped", "Tansy backs away", "throws flour", "You are out"):
        assert told.count(words) == 1
    for name in ("Bob", "Cy", "Di", "Ed"):
        assert "pocket" not in "".join(week.got(name, "Digest").values())
    assert "I pocket the key" not in week.got("Ann", "Digest")["Fri 21:00"]
