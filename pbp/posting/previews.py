"""The QM sees a post as a player would, before sending it."""

import secrets
from dataclasses import replace

from pbp.campaign.campaign import CampaignTable, Transaction
from pbp.game.grammar import read_command
from pbp.game.ledger import Post
from pbp.game.members import Member, Role
from pbp.game.splitting import Part, Typed
from pbp.game.verbs import verb
from pbp.posting.playing import play
from pbp.posting.submission import Submission
from pbp.refusal import Refusal


@verb(by=Role.QM, aside=True)
def preview(table: CampaignTable, player: Member) -> None:
    """Put this anywhere in a post to get it back as that player would see it. Nothing is sent.

    The dice in a preview are not the real ones.

    [[preview Ann]]
    """
    if not (post := table.rehearsed):
        raise Refusal("“preview” goes in the post that it is to show.")
    refusals = [note.text for entry in post.entries if entry.refused for note in entry.notes]
    shown = table.tx.campaign.templates.render("shell/post.txt", post=post.seen_by(player.key))
    table.reply("host.preview", player=player, shown=shown.strip(), refusals=refusals)


def rehearsed_if_asked(tx: Transaction, submission: Submission) -> Submission:
    """A post with `preview` in it is played and rolled back. Only the asking is left to accept."""
    if submission.author.role is not Role.QM:
        return submission
    if not (asks := [part for part in submission.parts if _asks(tx, part)]):
        return submission
    rest = [part for part in submission.parts if part not in asks]
    rehearsed = _rehearse(tx, replace(submission, parts=rest))
    return replace(submission, parts=asks, pictures=(), rehearsed=rehearsed)


def _rehearse(tx: Transaction, submission: Submission) -> Post:
    tx.save()
    with tx.session.begin_nested() as savepoint:
        rehearsal = Transaction(tx.campaign, tx.session)
        post = play(rehearsal, submission, lambda place, secret: _any_die)
        savepoint.rollback()
    return post


def _asks(tx: Transaction, part: Part) -> bool:
    """A misspelt `preview` counts, or the post would go out by mistake."""
    if not isinstance(part, Typed):
        return False
    try:
        return read_command(tx.campaign.ruleset, part.text).verb is preview
    except Refusal as refusal:
        return getattr(refusal, "meant", None) == preview.name


def _any_die(sides: int) -> int:
    return secrets.randbelow(sides) + 1
