"""The mail that a new member gets: the game so far, and how to play."""

from pbp.campaign.campaign import Transaction
from pbp.campaign.markdown import excerpt
from pbp.commands.help import crib
from pbp.commands.notebook.pages import latest_words
from pbp.dice.seeded import commitment
from pbp.email.outbound.mailer import Envelope, Mailer
from pbp.email.outbound.next_steps import next_steps
from pbp.game.audience import OUTSIDER, TABLE
from pbp.game.members import Member
from pbp.store import views

EXCERPT = 500
LOOK_BACK = 100
"""How many of the latest posts are searched for the QM's last piece of story."""


def send_welcome(tx: Transaction, member: Member) -> None:
    mailer, table = Mailer(tx), tx.table(member)
    draft = mailer.draft(
        "welcome",
        tx.phrase("mail.welcome", member=member),
        member=member,
        rules=table.ruleset.title,
        qms=[table.name_of(qm) for qm in table.qms() if qm != member.key],
        premise=latest_words(tx.state, OUTSIDER, "premise"),
        cast=[(hero.name, list(map(table.name_of, hero.players))) for hero in table.heroes()],
        latest=_latest_story(tx),
        crib=crib(table),
        next=next_steps(tx, member, TABLE),
        commitments={epoch.number: commitment(epoch.seed) for epoch in tx.seeds.open},
    )
    mailer.queue(member, draft, Envelope(topic="welcome"))


def _latest_story(tx: Transaction) -> str:
    """The last words that a QM wrote to the whole table."""
    span = views.Span(after=tx.ledger.last_post - LOOK_BACK)
    posts = views.posts(tx.session, OUTSIDER, span, newest_first=True)
    return excerpt(next((post.prose for post in posts if post.by_qm and post.prose), ""), EXCERPT)
