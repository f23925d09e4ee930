"""Running a post's commands, and putting it on the record."""

import secrets

from pbp.campaign.campaign import Transaction
from pbp.commands.votes.ballots import latest_ballot
from pbp.commands.votes.vote_lines import unticked
from pbp.dice.roll import Source
from pbp.dice.seeded import seeded
from pbp.game import engine
from pbp.game.ledger import Post
from pbp.game.members import Role
from pbp.game.quoted_secrets import withhold_tagged
from pbp.game.scene import current_scene
from pbp.game.table import Dice, Table
from pbp.posting.submission import Submission


def play_and_record(tx: Transaction, submission: Submission, previewed: Post | None = None) -> Post:
    key = submission.key or secrets.token_hex(16)
    table = tx.table(submission.author, _dice(tx, submission.author.key, key))
    table.previewed = previewed
    post = play_on(table, submission)
    tx.ledger.add_post(post, key, submission.fingerprint)
    tx.chain.add_rolls(post, key, tx.seeds.open[0].number, by_host=not submission.key)
    return post


def play_on(table: Table, submission: Submission) -> Post:
    author = submission.author
    table.source, table.written, table.thread = submission.source, submission.at, submission.thread
    table.in_person = submission.in_person
    played = engine.play(table, withhold_tagged(submission.parts))
    if author.role is Role.READER:  # a forum reader's votes count, but their prose is dropped
        played = [part for part in played if not isinstance(part, str)]
    by_qm = author.key in table.qms()
    if by_qm and (ballot := latest_ballot(table.state)) and not ballot.closed:
        played = [unticked(part) if isinstance(part, str) else part for part in played]
    own = [] if by_qm else table.characters_of(author.key)
    return Post(
        id=table.post,
        author=author.key,
        speaker=own[0].name if len(own) == 1 else author.name,
        character=own[0].key if len(own) == 1 else None,
        by_qm=by_qm,
        at=submission.at if submission.at and submission.backdated else table.now,
        scene=current_scene(table.state).number,
        thread=table.thread,
        source=submission.source,
        message_id=submission.message_id,
        parts=tuple(played),
    )


def _dice(tx: Transaction, member: str, key: str) -> Dice:
    epoch = tx.seeds.open[0]

    def dice(place: int, secret: bool) -> Source:
        return seeded(
            epoch.secret_seed if secret else epoch.seed,
            campaign=tx.campaign.id,
            epoch=epoch.number,
            member=member,
            post=key,
            place=place,
        )

    return dice
