"""The QM sees a post as a player would, before sending it."""

from dataclasses import replace

from pbp.campaign.campaign import CampaignTable, Transaction
from pbp.game.dry_run import trial_table
from pbp.game.grammar import read_command
from pbp.game.ledger import Post
from pbp.game.members import Member, Role
from pbp.game.splitting import Part, Typed
from pbp.game.verbs import verb
from pbp.posting.recording import play_on
from pbp.posting.submission import Submission
from pbp.refusal import Refusal


@verb(by=Role.QM, aside=True)
def preview(table: CampaignTable, player: Member) -> None:
    """Put this anywhere in a post to get it back as that player would see it. Nothing is sent.

    The dice in a preview are not the real ones.

    [[preview Ann]]
    """
    if not (post := table.previewed):
        raise Refusal("“preview” goes in the post that it is to show.")
    has_secrets = any(thread.is_private for thread in post.threads)
    refusals = [note.text for entry in post.entries if entry.refused for note in entry.notes]
    shown = table.tx.campaign.templates.render("shell/post.txt", post=post.seen_by(player))
    table.reply(
        "host.preview", player=player, shown=shown.strip(), refusals=refusals, secret=has_secrets
    )


def requests_in(tx: Transaction, submission: Submission) -> list[Part]:
    """Return a QM's `preview` commands. If a post has any, the rest of it is only tried out."""
    return [part for part in submission.parts if submission.author.is_qm and _asks(tx, part)]


def try_out(tx: Transaction, submission: Submission, requests: list[Part]) -> Post:
    rest = [part for part in submission.parts if part not in requests]
    return play_on(trial_table(tx.table(submission.author)), replace(submission, parts=rest))


def _asks(tx: Transaction, part: Part) -> bool:
    """Whether a part is a `preview`. A misspelt one counts, so the post is not sent by mistake."""
    if not isinstance(part, Typed):
        return False
    try:
        return read_command(tx.campaign.ruleset, part.text).verb.name == preview.name
    except Refusal as refusal:
        return getattr(refusal, "meant", None) == preview.name
