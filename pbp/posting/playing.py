"""The one way in for a post, whether it came by mail, from the shell or from a forum."""

from pbp.campaign.campaign import Transaction
from pbp.dice.roll import Source
from pbp.dice.seeded import seeded
from pbp.game import engine
from pbp.game.audience import QM
from pbp.game.echoes import withhold_echoes
from pbp.game.ledger import Post
from pbp.game.members import Role
from pbp.game.scene import current_scene
from pbp.game.table import Dice
from pbp.posting.submission import Submission

SECRETS_REMEMBERED = 200


def play(tx: Transaction, submission: Submission, dice: Dice | None = None) -> Post:
    """Run a post's commands, and put it on the record."""
    author, parts = submission.author, submission.parts
    if (author.key, submission.source) != (QM, "shell"):  # nothing is quoted there by accident
        sent = tx.ledger.secrets_sent_to(author.key, SECRETS_REMEMBERED)
        parts = withhold_echoes(tx.campaign.ruleset, parts, sent)

    table = tx.table(author, dice or _dice(tx, submission))
    table.source, table.written = submission.source, submission.at
    table.rehearsed = submission.rehearsed
    played = engine.play(table, parts)
    if author.role is Role.READER:  # their votes count, but their talk is no part of the story
        played = [part for part in played if not isinstance(part, str)]
    own = table.characters_of(author.key) if author.key != QM else []
    post = Post(
        id=table.post,
        author=author.key,
        speaker=own[0].name if len(own) == 1 else author.name,
        at=submission.at if submission.at and submission.source == "forum" else tx.now,
        scene=current_scene(tx.state).number,
        source=submission.source,
        message_id=submission.answering.message_id if submission.answering else None,
        parts=tuple(played),
    )
    tx.ledger.add_post(post, submission.key, submission.fingerprint)
    tx.chain.add_rolls(post, submission.key, tx.seeds.open[0].number)
    return post


def _dice(tx: Transaction, submission: Submission) -> Dice:
    campaign, epoch = tx.campaign, tx.seeds.open[0]

    def dice(place: int, secret: bool) -> Source:
        return seeded(
            epoch.secret_seed if secret else epoch.seed,
            campaign=campaign.id,
            epoch=epoch.number,
            member=submission.author.key,
            post=submission.key,
            place=place,
        )

    return dice
