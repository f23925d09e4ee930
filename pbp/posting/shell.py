"""Posting from the command line."""

from collections.abc import Sequence

from pbp.campaign.campaign import Campaign
from pbp.campaign.notifications import Attachment, PicturesSent
from pbp.commands.scenes import split_scene
from pbp.game.ledger import Post
from pbp.game.members import FIRST_QM
from pbp.game.scene import thread_of
from pbp.game.splitting import Part
from pbp.posting import readers
from pbp.posting.accepting import accept
from pbp.posting.pictures import MAX_PICTURE_BYTES
from pbp.posting.submission import Submission
from pbp.refusal import Refusal


def post_from_shell(
    campaign: Campaign,
    parts: Sequence[Part],
    name: str = FIRST_QM,
    pictures: Sequence[Attachment] = (),
    *,
    scene: str | None = None,
    to: str | None = None,
) -> tuple[Post, PicturesSent]:
    """Post for the member of this name, in a split party's `scene` or only `to` some readers."""
    if not parts and not pictures:
        raise Refusal("The post is empty, so nothing was sent.")
    with campaign.write() as tx:
        author = tx.named(name)
        table = tx.table(author)
        table.thread = (
            split_scene(table, scene).thread if scene else thread_of(tx.state, author.key)
        )
        table.require_here(author.key)
        if to is not None:
            if not (named := readers.named_in(table, to)):
                raise Refusal(f"--to takes “everyone”, “qm” or players' names, and not “{to}”.")
            table.thread = readers.within(table.thread, named)
        submission = Submission(
            author,
            parts,
            "shell",
            thread=table.thread,
            pictures=pictures,
            wants_receipt=not author.is_qm,  # the QM reads the result on the screen
            addressed=to is not None,
        )
        try:
            post, sent = accept(tx, submission)
        except readers.Unaddressed as unclear:
            raise Refusal(
                f"{unclear} Say who reads the post, with “--to qm”, “--to Ann,Bob” or "
                "“--to everyone”. For one roll, use “secret”."
            ) from None
        if sent.left_out and author.is_qm:  # a player is told by their receipt
            raise Refusal(
                f"Nothing was sent, since {sent.left_out[0]} is damaged or does not fit. "
                f"A post can carry {MAX_PICTURE_BYTES // 10**6} MB of pictures."
            )
        return post, sent
